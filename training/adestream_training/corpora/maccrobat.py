"""MACCROBAT: whole case reports in brat's format, with problems, medication and polarity."""

from dataclasses import dataclass, field
from pathlib import Path

from adestream.records import Assertion, Span
from adestream_training.corpora.documents import Document, Mention, Split, split_of
from adestream_training.corpora.labelling import (
    add_link,
    add_mention,
    doubt,
    overlap,
    sentence_around,
    settle,
    words_at,
)
from adestream_training.corpora.medication import (
    DOSE_PARTS,
    doubt_unmarked_doses,
    names_a_drug,
    split_administration,
    split_dose,
)
from adestream_training.corpora.sources import locate, reading
from adestream_training.corpora.wordings import NEGATION, OTHER_TIME_OR_PERSON, RELATIVE

POLARITIES: dict[str, Assertion] = {
    "NEG": "negated",
    "UNCERTAIN": "possible",
    "MAYBE_POS": "possible",
    "MAYBE_NEG": "possible",
}
HISTORIES: dict[str, Assertion] = {"Family_history": "family", "History": "historical"}
ATTRIBUTES = frozenset({"strength", "dosage", "route", "frequency", "duration"})


@dataclass
class Annotation:
    label: str
    spans: tuple[Span, ...]
    polarity: str = ""
    modifies: list[str] = field(default_factory=list)


@reading("maccrobat")
def read(data: Path, split: Split) -> list[Document]:
    """One document a case report. A `problem` is any sign, symptom or disease, whatever caused it."""
    paths = sorted(locate(data, "maccrobat").glob("*.txt"))
    return [_document(path) for path in paths if split_of(path.stem) == split]


def _parse_brat(path: Path) -> dict[str, Annotation]:
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if "\t" in line]
    annotations, trigger_of_event = {}, {}
    for key, body, *_ in rows:
        label, _, offsets = body.partition(" ")
        if key.startswith("T"):
            parts = (part.split() for part in offsets.split(";"))
            annotations[key] = Annotation(label, tuple(sorted((int(start), int(end)) for start, end in parts)))
        elif key.startswith("E"):
            trigger_of_event[key] = label.partition(":")[2]
    for _, body, *_ in rows:
        label, *arguments = body.split()
        keys = [trigger_of_event.get(key, key) for key in (argument.rpartition(":")[2] for argument in arguments)]
        if label == "POLARITY":
            annotations[keys[0]].polarity = keys[1]
        elif label == "MODIFY":
            annotations[keys[0]].modifies.append(keys[1])
    return annotations


def _document(path: Path) -> Document:
    text = path.read_text(encoding="utf-8")
    annotations = _parse_brat(path.with_suffix(".ann"))
    document = Document(path.stem, "maccrobat", "literature", text, complete=ATTRIBUTES | {"drug", "problem"})
    document.complete_links = ATTRIBUTES | {"form", "severity"}
    histories = [annotation for annotation in annotations.values() if annotation.label in HISTORIES]
    drugs, problems = {}, {}
    for key, annotation in annotations.items():
        spans = annotation.spans
        if annotation.label in ("Sign_symptom", "Disease_disorder"):
            problems[key] = add_mention(document, Mention("problem", spans, _assertion(text, annotation, histories)))
        elif annotation.label == "Medication" and names_a_drug(words_at(text, spans)):
            drugs[key] = add_mention(document, Mention("drug", spans))
        elif annotation.label in ("Medication", *HISTORIES):  # What a history holds is not always marked as well.
            doubt(document, "drug", spans)
            doubt(document, "problem", spans)
    for annotation in annotations.values():
        targets = problems if annotation.label == "Severity" else drugs
        heads = [targets[key] for key in annotation.modifies if key in targets]
        for mention in _attributes(document, annotation, bool(heads)):
            tail = add_mention(document, mention)
            for head in heads:
                add_link(document, mention.type, head, tail)
    doubt_unmarked_doses(document)
    return settle(document)


def _attributes(document: Document, annotation: Annotation, has_head: bool) -> list[Mention]:
    spans = annotation.spans
    extent = spans[0][0], spans[-1][1]
    match annotation.label:
        case "Dosage":
            parts = split_dose(document.text, extent)
            left = [at for at in range(*extent) if not any(overlap([(at, at + 1)], part.spans) for part in parts)]
            for kind in (*DOSE_PARTS, "route", "duration"):
                doubt(document, kind, ((at, at + 1) for at in left))
            return parts
        case "Administration":
            doubt(document, "route", spans)
            return split_administration(document.text, extent)
        case "Severity" | "Frequency" | "Duration" if has_head:
            return [Mention(annotation.label.lower(), spans)]
        case "Frequency" | "Duration" if _beside_a_drug(document, extent):
            doubt(document, annotation.label.lower(), spans)
    return []


def _beside_a_drug(document: Document, span: Span) -> bool:
    sentence = [sentence_around(document.text, span[0])]
    return any(mention.type == "drug" and overlap(mention.spans, sentence) for mention in document.mentions)


def _assertion(text: str, problem: Annotation, histories: list[Annotation]) -> Assertion | None:
    """None where the sentence has a cue that the corpus's labels leave unexplained."""
    if problem.polarity in POLARITIES:
        # Negative polarity also marks a problem that has resolved, which did happen.
        denied = problem.polarity != "NEG" or NEGATION.search(text, *sentence_around(text, problem.spans[0][0]))
        return POLARITIES[problem.polarity] if denied else None
    before = text[sentence_around(text, problem.spans[0][0])[0] : problem.spans[0][0]]
    if NEGATION.search(before):
        return None
    for history in histories:
        if overlap(history.spans, problem.spans):
            return HISTORIES[history.label]
    return None if OTHER_TIME_OR_PERSON.search(before) or RELATIVE.search(before) else "present"
