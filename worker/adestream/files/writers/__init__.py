"""One module a format. Each offers a `Writer`, which takes results as they come and never holds them all."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import BinaryIO

from adestream.records import Narrative, Record

Results = Iterable[tuple[list[Narrative], list[Record]]]
Writer = Callable[[Results, BinaryIO], None]

MODULE_OF_FORMAT = {"jsonl": "json_lines", "csv": "rows", "html": "page", "text": "view"}


def writer(output_format: str) -> Writer:
    write: Writer = import_module(f"{__name__}.{MODULE_OF_FORMAT[output_format]}").write
    return write
