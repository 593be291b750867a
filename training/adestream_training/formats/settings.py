"""A user's own corpus, as a recipe's `[[corpus]]` table describes it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from adestream.records import Source

Format = Literal["brat", "i2b2", "tac", "pubtator", "csv", "jsonl"]


class OwnCorpus(Struct, frozen=True, forbid_unknown_fields=True):
    format: Format
    path: Path
    source: Source = "report"
    dev: Path | None = None
    test: Path | None = None
    types: dict[str, str] = {}
    """New names for entity types. An empty name drops the type."""
    relations: dict[str, str] = {}
    """New names for relation types, likewise."""
    texts: Path | None = None
    """Where the texts lie, for the formats that keep them apart from the labels: i2b2 and jsonl."""
    text_column: str = "text"
    label_column: str = "label"
    id_column: str = "id"
