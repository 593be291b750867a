"""Read the common annotation formats into documents."""

from pathlib import Path

from adestream_training.corpora.documents import Document
from adestream_training.formats.settings import OwnCorpus


def read(corpus: OwnCorpus, path: Path) -> list[Document]:
    raise NotImplementedError
