"""The documents that a recipe names, by split."""

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from adestream.errors import AdestreamError
from adestream_training import formats
from adestream_training.corpora import labelled
from adestream_training.corpora.documents import Document, Split
from adestream_training.formats.settings import OwnCorpus

if TYPE_CHECKING:
    from adestream_training.recipes import Recipe

DEV_SHARE = 0.15


def documents(recipe: "Recipe", data: Path | None, split: Split) -> list[Document]:
    """The public corpora's documents, then the recipe's own. Generated sentences are left to the trainer."""
    own = own_documents(recipe, split)
    names = [name for name in recipe.public if name != "generated"]
    if not names:
        return own
    if data is None:
        raise AdestreamError(f"the recipe {recipe.name} lists public corpora: give their folder as --data")
    return labelled.read(data, split, names) + own


def own_documents(recipe: "Recipe", split: Split) -> list[Document]:
    """A corpus with no `test` path adds nothing to the test split."""
    return [document for corpus in recipe.corpora for document in _of_corpus(corpus, split)]


def _of_corpus(corpus: OwnCorpus, split: Split) -> list[Document]:
    if split == "test":
        return formats.read(corpus, corpus.test) if corpus.test else []
    if corpus.dev:
        return formats.read(corpus, corpus.dev if split == "dev" else corpus.path)
    everything = formats.read(corpus, corpus.path)
    # A label's sections repeat each other, so they stay together.
    draws = [_draw(each.id.rpartition("/")[0] if corpus.format == "tac" else each.id) for each in everything]
    lowest, highest = min(draws), max(draws)
    if lowest == highest:
        raise AdestreamError(f"{corpus.path} holds one document, too few to split: add more, or give a `dev` path")
    in_dev = [draw == lowest or (draw < DEV_SHARE and draw != highest) for draw in draws]
    return [document for document, is_dev in zip(everything, in_dev, strict=True) if is_dev == (split == "dev")]


def _draw(key: str) -> float:
    """A number from 0 to 1 that depends on the key alone, so that a growing corpus keeps its splits."""
    return int.from_bytes(sha256(key.encode()).digest()[:6]) / 2**48
