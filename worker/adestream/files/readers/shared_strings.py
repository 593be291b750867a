"""Open a workbook without loading its text. Excel keeps it all in one table, which openpyxl would load whole."""

from array import array
from typing import IO, Any

from defusedxml.ElementTree import iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

ITEM, TEXT, RUN = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("si", "t", "r"))


class SharedStrings:
    """The table, kept in `spool` and looked up by index."""

    def __init__(self, table: IO[bytes], spool: IO[bytes]) -> None:
        self._spool = spool
        self._edges = array("Q", [0])
        events = iterparse(table, ("start", "end"))
        _, root = next(events)
        for event, item in events:
            if event == "end" and item.tag == ITEM:
                # A cell with mixed formatting is a series of runs.
                text = "".join(part.findtext(TEXT, "") for part in (item, *item.iterfind(RUN)))
                self._edges.append(self._edges[-1] + spool.write(text.encode()))
                root.clear()

    def __getitem__(self, index: int) -> str:
        self._spool.seek(self._edges[index])
        return self._spool.read(self._edges[index + 1] - self._edges[index]).decode()


def worksheets(file: IO[bytes], spool: IO[bytes]) -> list[Any]:
    """Read-only sheets, with each formula's saved result."""
    reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)

    def read_strings() -> None:
        if (part := reader.package.find(SHARED_STRINGS)) is not None:
            with reader.archive.open(part.PartName.removeprefix("/")) as table:
                reader.shared_strings = SharedStrings(table, spool)

    reader.read_strings = read_strings
    reader.read()
    return list(reader.wb.worksheets)
