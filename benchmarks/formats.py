"""Write the same narratives in each format that `adestream extract` reads."""

import csv
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from xlsxwriter import Workbook  # type: ignore[import-untyped]

from adestream import Narrative

R2 = (
    "<safetyreport><safetyreportid>{}</safetyreportid><patient><summary>"
    "<narrativeincludeclinical>{}</narrativeincludeclinical></summary></patient></safetyreport>\n"
)
R3 = (
    '<PORR_IN049016UV><controlActProcess><subject><investigationEvent><id root="2.16.840.1.113883.3.989.2.1.3.1" '
    'extension="{}"/><text>{}</text></investigationEvent></subject></controlActProcess></PORR_IN049016UV>\n'
)
Narratives = Sequence[Narrative]


def _rows(narratives: Narratives) -> list[tuple[str | None, str]]:
    """XML, and so xlsx, cannot hold control codes."""
    return [(narrative.id, ILLEGAL_CHARACTERS_RE.sub(" ", narrative.text)) for narrative in narratives]


def _table(narratives: Narratives, delimiter: str = ",") -> str:
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("VAERS_ID", "SYMPTOM_TEXT"), *_rows(narratives)])
    return table.getvalue()


def _xml(narratives: Narratives, root: str, case: str) -> bytes:
    cases = "".join(case.format(case_id, escape(text)) for case_id, text in _rows(narratives))
    return f"<{root}>\n{cases}</{root.split()[0]}>\n".encode()


def _workbook(path: Path, narratives: Narratives) -> None:
    """Like Excel, and unlike openpyxl, XlsxWriter keeps the text in a shared table."""
    with Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([("id", "text"), *_rows(narratives)]):
            sheet.write_row(number, 0, row)


def _vaers_zip(path: Path, narratives: Narratives) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("2000VAERSDATA.csv", _table(narratives).encode("cp1252", "replace"))


def _folder(path: Path, narratives: Narratives) -> None:
    path.mkdir()
    for narrative in narratives:
        (path / f"{narrative.id}.txt").write_text(narrative.text, "utf-8")


WRITERS: dict[str, Callable[[Path, Narratives], object]] = {
    "jsonl": lambda path, narratives: path.write_bytes(msgspec.json.Encoder().encode_lines(narratives)),
    "json": lambda path, narratives: path.write_bytes(msgspec.json.encode(narratives)),
    "csv": lambda path, narratives: path.write_bytes(_table(narratives).encode()),
    "tsv": lambda path, narratives: path.write_bytes(_table(narratives, "\t").encode()),
    "xlsx": _workbook,
    "vaers.zip": _vaers_zip,
    "folder": _folder,
    "r2.xml": lambda path, narratives: path.write_bytes(_xml(narratives, "ichicsr", R2)),
    "r3.xml": lambda path, narratives: path.write_bytes(
        _xml(narratives, 'MCCI_IN200100UV01 xmlns="urn:hl7-org:v3"', R3)
    ),
}


def written(folder: Path, kind: str, narratives: Narratives) -> Path:
    path = folder / f"{len(narratives)}.{kind}"
    if not path.exists():
        WRITERS[kind](path, narratives)
    return path
