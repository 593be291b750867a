"""Scores on sentences from case reports."""

from pathlib import Path

from adestream.records import Span
from adestream_training.corpora import ade, phee
from adestream_training.corpora.documents import Split
from adestream_training.corpora.labelling import WORD, overlap
from adestream_training.evaluation.counts import ByType, Counts, Scores, Spans, flag, lenient, strict
from adestream_training.evaluation.records import Edge, Extracts, edges_of, extract, spans_of

DETAILS = ("dosage", "route", "frequency", "duration")


def score_ade(extractor: Extracts, data: Path, split: Split) -> Scores:
    """Entities and strict relations are scored on the positive sentences, as is usual for this corpus."""
    documents = ade.read(data, split)
    records = extract(extractor, (document.text for document in documents), "literature")
    types = ByType()
    sentences = exact_links = near_links = Counts()
    for document, record in zip(documents, records, strict=True):
        predicted, gold = edges_of(record, ["adverse_event"]), edges_of(document, ["adverse_event"])
        sentences += flag(record.ade.present, bool(gold))
        near_links += lenient(predicted, gold, Edge.is_near)
        if gold:
            exact_links += strict(predicted, gold)
            for kind in ("adverse_event", "drug"):
                types.add(kind, spans_of(record, kind), spans_of(document, kind))
    return {
        "sentence_f1": sentences.f1,
        "effect_f1": types.strict["adverse_event"].f1,
        "drug_recall": types.lenient["drug"].recall,
        "relation_f1": exact_links.f1,
        "relation_lenient_f1_with_negatives": near_links.f1,
        **types.scores(),
    }


def score_phee(extractor: Extracts, data: Path, split: Split) -> Scores:
    """PHEE has no strength of its own: ours counts as its dosage."""
    documents = phee.read(data, split)
    records = extract(extractor, (document.text for document in documents), "literature")
    types = ByType()
    reason_words = links = Counts()
    for document, record in zip(documents, records, strict=True):
        for kind in ("drug", "adverse_event", "reason", *DETAILS):
            ours = (kind, "strength") if kind == "dosage" else (kind,)
            types.add(kind, spans_of(record, *ours), spans_of(document, kind))
        reason_words += strict(*(_words(document.text, spans_of(side, "reason")) for side in (record, document)))
        predicted = edges_of(record, ("reason", *DETAILS))
        predicted += (edge._replace(type="dosage") for edge in edges_of(record, ["strength"]))
        links += lenient(predicted, edges_of(document, ("reason", *DETAILS)), Edge.is_near)
    return {
        "reason_word_f1": reason_words.f1,
        "reason_lenient_f1": types.lenient["reason"].f1,
        "attribute_lenient_f1": sum((types.lenient[kind] for kind in DETAILS), Counts()).f1,
        "link_lenient_f1": links.f1,
        **types.scores(),
    }


def _words(text: str, mentions: list[Spans]) -> list[Span]:
    marked = [span for spans in mentions for span in spans]
    return [word.span() for word in WORD.finditer(text) if overlap([word.span()], marked)]
