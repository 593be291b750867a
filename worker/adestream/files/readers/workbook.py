"""Excel workbooks: every sheet that has a narrative column, with cells read as they are shown."""

import re
import warnings
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, count, islice
from tempfile import TemporaryFile
from typing import Any

from openpyxl.utils.escape import unescape

from adestream.errors import AdestreamError
from adestream.files.readers.base import Item, ReadOptions, Rejection, Remark, UnreadableFileError
from adestream.files.readers.shared_strings import worksheets
from adestream.files.readers.table import HEADER_SEARCH_ROWS, Table, header_rank, is_blank, no_header

ZERO_PADDED = re.compile(r"0+")
LINE_END = re.compile(r"\r\n?")
EXACT_DIGITS = 15


def read(file: BufferedReader, name: str, options: ReadOptions) -> Iterator[Item]:
    # openpyxl warns of styles that it drops, and some of its warnings quote a cell.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        with TemporaryFile() as spool:
            yield from _read_sheets(worksheets(file, spool), name, options)
    except AdestreamError:
        raise
    except Exception:  # Damage shows as almost any exception, whose message may quote a cell.
        raise UnreadableFileError(name, "not an xlsx workbook, or damaged, or locked with a password") from None


def _read_sheets(sheets: list[Any], name: str, options: ReadOptions) -> Iterator[Item]:
    chosen = [sheet for sheet in sheets if options.sheet in (None, sheet.title)]
    if not chosen:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise UnreadableFileError(name, f"no sheet is named {options.sheet!r}; it has {titles}")
    numbers, found_table = count(1), False
    for sheet in chosen:
        place = f"{name}, sheet {sheet.title!r}"
        sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
        rows = enumerate(sheet.iter_rows(), 1)
        head = list(islice(rows, HEADER_SEARCH_ROWS))
        shown = [list(map(_shown, cells)) for _, cells in head]
        ranks = [header_rank(row, options) for row in shown]
        if not any(ranks):
            if len(chosen) > 1 and not all(map(is_blank, shown)):
                yield Remark(place, "passed over, as it has no narrative column")
            continue
        header = ranks.index(max(ranks))
        table, found_table = Table.under(shown[header], shown[:header], place, options), True
        for row_number, cells in chain(head[header + 1 :], rows):
            row = list(map(_shown, cells))
            if not table.holds_data(row):
                continue
            number, row_place = next(numbers), f"{place}, row {row_number}"
            read_cells = [cell for column, cell in enumerate(cells) if column in (table.text_column, table.id_column)]
            if any(cell.data_type == "e" for cell in read_cells):
                yield Rejection(row_place, "the narrative or its id is a formula's error, such as #NAME?")
            else:
                yield table.narrative(row, row_place, f"{name}:{number}")
    if not found_table:
        raise UnreadableFileError(name, no_header(options))


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return LINE_END.sub("\n", unescape(value))
    if type(value) in (int, float) and value == int(value):
        if abs(value) >= 10**EXACT_DIGITS and value % 10 == 0:
            return f"{value:E}"  # Excel has zeroed the digits past the fifteenth.
        digits = len(cell.number_format) if ZERO_PADDED.fullmatch(cell.number_format) else 0
        return str(int(value)).zfill(digits)
    return str(value)
