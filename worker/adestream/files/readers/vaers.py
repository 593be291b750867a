"""A yearly VAERS download: a zip whose `...VAERSDATA.csv` holds the narratives, in Windows-1252."""

import zlib
from collections.abc import Iterator
from io import BufferedReader, TextIOWrapper
from pathlib import PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from adestream.files.readers.base import Item, ReadOptions, UnreadableFileError
from adestream.files.readers.delimited import read_text


def read(file: BufferedReader, name: str, options: ReadOptions) -> Iterator[Item]:
    try:
        with ZipFile(file) as archive:
            members = [member for member in archive.namelist() if _holds_narratives(PurePosixPath(member).name)]
            if not members:
                raise UnreadableFileError(name, "the zip holds no VAERSDATA.csv; unpack it and give its files")
            for member in members:
                with archive.open(member) as data, _as_text(data, options) as text:
                    yield from read_text(text, f"{name}/{member}", options)
    except (BadZipFile, EOFError, zlib.error):
        raise UnreadableFileError(name, "the zip is damaged or cut short; download it again") from None
    except RuntimeError:
        raise UnreadableFileError(name, "the zip is encrypted or packed in an unusual way; unpack it first") from None


def _as_text(data: IO[bytes], options: ReadOptions) -> TextIOWrapper:
    # Python's cp1252 leaves five bytes undefined that Windows accepts; one of them must not cost a report.
    return options.as_text(data) if options.encoding else TextIOWrapper(data, "cp1252", errors="replace")


def _holds_narratives(file_name: str) -> bool:
    return file_name.lower().endswith("vaersdata.csv") and not file_name.startswith(".")
