"""BioCreative V CDR: abstracts with every chemical and disease, and which chemicals induce which diseases."""

from itertools import product
from pathlib import Path

from adestream_training.corpora.documents import Document, Mention, Split, split_of
from adestream_training.corpora.labelling import add_link, add_mention, sentence_around
from adestream_training.corpora.sources import CORPORA, locate, reading

TYPES = {"Chemical": "drug", "Disease": "problem"}


@reading("bc5cdr")
def read(data: Path, split: Split) -> list[Document]:
    """One document an abstract, under our splits. A `problem` is any disease, whatever caused it."""
    folder = locate(data, "bc5cdr")
    files = ((folder / name).read_text(encoding="utf-8") for name in CORPORA["bc5cdr"].files)
    blocks = (block for text in files for block in text.strip().split("\n\n"))
    return [_document(block) for block in blocks if split_of(block.partition("|")[0]) == split]


def _document(block: str) -> Document:
    title, abstract, *rows = block.split("\n")
    text = " ".join(line.split("|", 2)[2] for line in (title, abstract))
    document = Document(title.partition("|")[0], "bc5cdr", "literature", text, complete=frozenset(TYPES.values()))
    mentions_of_concept: dict[str, list[int]] = {}
    for row in rows:
        match row.split("\t"):
            case [_, "CID", chemical, disease]:
                _link_within_sentences(document, *(mentions_of_concept.get(key, []) for key in (chemical, disease)))
            case [_, start, end, _, kind, concepts, *_]:
                index = add_mention(document, Mention(TYPES[kind], ((int(start), int(end)),)))
                for concept in concepts.split("|"):
                    mentions_of_concept.setdefault(concept, []).append(index)
    return document


def _link_within_sentences(document: Document, drugs: list[int], problems: list[int]) -> None:
    """The corpus relates concepts, not mentions. Two mentions in one sentence most likely state the relation."""
    sentence = {
        index: sentence_around(document.text, document.mentions[index].spans[0][0]) for index in drugs + problems
    }
    for drug, problem in product(drugs, problems):
        if sentence[drug] == sentence[problem]:
            add_link(document, "adverse_event", drug, problem)
