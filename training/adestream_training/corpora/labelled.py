"""Every labelled document that the tagger learns from."""

from pathlib import Path

from adestream_training.corpora import bc5cdr, literature, maccrobat, tac, vaers_spans
from adestream_training.corpora.documents import Document, Split
from adestream_training.corpora.sources import require

NEEDS = ("ade-corpus-v2", "phee", "drugbank", "tac2017", "vaers-fda", "bc5cdr", "maccrobat")


def read(data: Path, split: Split) -> list[Document]:
    """The corpora's documents, cleaned and merged, always in the same order."""
    require(data, NEEDS)
    readers = literature.read, tac.read, vaers_spans.read, bc5cdr.read, maccrobat.read
    return [document for reader in readers for document in reader(data, split)]
