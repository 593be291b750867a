"""What the tagger reads: the labelled corpora, roughened as people write, and generated sentences."""

import random
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from adestream.text.arrays import Floats
from adestream_training.corpora.documents import Document
from adestream_training.generation.augment import roughen, upper_case
from adestream_training.generation.sentences import generate_from

GENERATED_DOCUMENTS = 14_000
_ROUGHENED_SHARE = {"report": 0.35, "review": 0.5, "literature": 0.15, "label": 0.08}
_CAPITALISED_REPORTS = 0.1
# Times an epoch. These two corpora serve the drug head and little else.
_REPEATS_BY_CORPUS = {"bc5cdr": 0.35, "maccrobat": 0.7}


def versions(
    labelled: Sequence[Document], words: Mapping[str, Sequence[str]], count: int, seed: int
) -> Iterator[list[Document]]:
    """Each version has its own generated sentences and its own roughening."""
    rng = random.Random(seed)
    for _ in range(count):
        generated = generate_from(words, GENERATED_DOCUMENTS, rng.getrandbits(32))
        yield [_as_written(document, rng) for document in (*labelled, *generated)]


def _as_written(document: Document, rng: random.Random) -> Document:
    if document.source == "report" and rng.random() < _CAPITALISED_REPORTS:
        return upper_case(document, rng)
    return roughen(document, rng) if rng.random() < _ROUGHENED_SHARE[document.source] else document


def repeats(documents: Sequence[Document]) -> Floats:
    """How often an epoch shows each document. Few literature sentences tell of an event, so those come twice."""

    def times(document: Document) -> float:
        if document.source == "literature" and document.corpus not in _REPEATS_BY_CORPUS:
            return 2.0 if document.mentions else 0.8
        return _REPEATS_BY_CORPUS.get(document.corpus, 1.0)

    return np.array([times(document) for document in documents], np.float32)
