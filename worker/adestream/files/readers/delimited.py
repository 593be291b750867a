"""CSV and TSV. The delimiter is the one that splits a header out of the first lines."""

import csv
from collections import deque
from collections.abc import Iterator
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice
from typing import NamedTuple

from adestream.files.readers.base import (
    MAX_ENTRY_CHARACTERS,
    NOT_TEXT,
    Item,
    ReadOptions,
    Rejection,
    UnreadableFileError,
    lines_of,
)
from adestream.files.readers.table import HEADER_SEARCH_ROWS, Table, header_rank, no_header

# In a table of one column, commas and semicolons are text. The unit separator stands for that, and wins ties.
DELIMITERS = "\x1f,;\t|"
BAD_QUOTES = 'a quoted cell is not closed, or holds a quote that is not doubled ("")'


class Layout(NamedTuple):
    """Compares by how well the header was recognised, then by how early and how wide it is."""

    rank: int
    earliness: int
    width: int
    delimiter: str
    header: list[str]
    above: list[list[str]]
    last_line: int


def read(file: BufferedReader, name: str, options: ReadOptions) -> Iterator[Item]:
    with options.as_text(file) as text:
        yield from read_text(text, name, options)


def read_text(text: TextIOWrapper, name: str, options: ReadOptions) -> Iterator[Item]:
    csv.field_size_limit(MAX_ENTRY_CHARACTERS)
    lines = lines_of(text, name)
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    layout = _find_layout(head, options)
    if layout is None:
        raise UnreadableFileError(name, options.undecodable if NOT_TEXT.search("".join(head)) else no_header(options))
    table = Table.under(layout.header, layout.above, f"{name}, line {layout.last_line}", options)

    rows = _rows(chain(head[layout.last_line :], lines), layout, name)
    first_rows = list(islice(rows, HEADER_SEARCH_ROWS))
    widths = _widths(table, [row for _, row in first_rows if row and table.holds_data(row)])
    number = 0
    for place, row in chain(first_rows, rows):
        if row is not None and not table.holds_data(row):
            continue
        number += 1
        if row is None:
            yield Rejection(place, BAD_QUOTES)
        elif len(row) not in widths or any(map(str.strip, row[layout.width :])):
            cause = f"the header has {layout.width} cells and this row {len(row)}"
            yield Rejection(place, f"{cause}; a cell with {layout.delimiter!r} or a line break needs quotes")
        else:
            yield table.narrative(row, place, f"{name}:{number}")


def _find_layout(head: list[str], options: ReadOptions) -> Layout | None:
    layouts = []
    for delimiter in DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter)
        above: list[list[str]] = []
        try:
            for row in reader:
                rank, line = header_rank(row, options), reader.line_num
                # Under a wrong delimiter, a line such as "Narrative:" within a quoted cell is a row of its own.
                if rank and (rank > 1 or sum(text.count('"') for text in head[:line]) % 2 == 0):
                    layouts.append(Layout(rank, -line, len(row), delimiter, row, [*above], line))
                above.append(row)
        except csv.Error:
            continue  # A wrong delimiter can run cells together past the size limit.
    return max(layouts, key=lambda layout: layout[:3], default=None)


def _widths(table: Table, rows: list[list[str]]) -> set[int]:
    """The header's width, with or without its unnamed last cells; wider only where the rows all end in a delimiter.

    Any other width means that cells have shifted, and that a narrative may have been cut at a delimiter.
    """
    named = max(column for column, cell in enumerate(table.header, 1) if cell.strip())
    widths = {len(row) for row in rows}
    padded = len(widths) == 1 and max(widths) > named and (len(rows) > 1 or table.text_column == named - 1)
    return {len(table.header), named} | (widths if padded else set())


def _rows(lines: Iterator[str], layout: Layout, name: str) -> Iterator[tuple[str, list[str] | None]]:
    """Each row with its place; None where its quotes are broken.

    An unclosed quote swallows the lines after it. They get a second reading, but no third, which keeps time linear.
    """
    swallowed: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := swallowed.popleft() if swallowed else next(lines, ""):
            taken.append(line)
            yield line

    spaced = layout.width > 1 and all(cell.startswith(" ") for cell in layout.header[1:])
    line, read_twice_until = layout.last_line + 1, 0
    while True:
        try:
            for row in csv.reader(feed(), delimiter=layout.delimiter, skipinitialspace=spaced, strict=True):
                yield f"{name}, line {line}", row
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            if line >= read_twice_until:
                read_twice_until = line + len(taken) - 1
                swallowed.extendleft(reversed(taken[1:]))
                del taken[1:]
            last = line + len(taken) - 1
            yield f"{name}, line {line}" if last == line else f"{name}, lines {line} to {last}", None
            line = last + 1
            taken.clear()
