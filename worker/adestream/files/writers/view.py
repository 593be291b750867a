"""The terminal view of each record in turn."""

from io import TextIOWrapper
from typing import BinaryIO

from rich.console import Console

from adestream.files.terminal import show
from adestream.files.writers import Results


def write(results: Results, file: BinaryIO) -> None:
    text_file = TextIOWrapper(file, "utf-8", write_through=True)
    console = Console(file=text_file)
    try:
        for narratives, records in results:
            for narrative, record in zip(narratives, records, strict=True):
                show(console, narrative, record)
    finally:
        text_file.detach()
