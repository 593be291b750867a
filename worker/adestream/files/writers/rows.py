"""CSV: a row for each reaction and each drug that is linked to it or suspect, and at least one row a case."""

import codecs
import csv
import re
from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from msgspec import UNSET

from adestream.files.findings import DRUG_DETAILS, Drug, Finding, distinct, findings
from adestream.files.writers import Results
from adestream.records import Record, Term

TERM_FIELDS = tuple(field for field in Term.__struct_fields__ if field not in ("name", "score"))
CASE = ("id", "source", "ade", "ade_score", "serious", "serious_score", "criteria", "age_years", "sex", "outcome")
REACTION = (
    *("reaction_term", "reaction_text", "assertion", "severity", "reaction_score", "term_score"),
    *(f"reaction_{field}" for field in TERM_FIELDS),
)
DRUG = ("drug_term", "drug_text", "drug_code", "role", *DRUG_DETAILS)
PAIR = ("linked", "link_score")
REMARKS = ("warnings", "model", "meta")
COLUMNS = (*CASE, *REACTION, *DRUG, *PAIR, *REMARKS)
# A spreadsheet set to split at semicolons or tabs also starts a cell after each of those, quoted or not.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"']*+[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=\s)")

Cells = dict[str, object]


def write(results: Results, file: BinaryIO) -> None:
    """Starts with a byte-order mark, without which Excel garbles accents."""
    table = csv.writer(codecs.getwriter("utf-8-sig")(file))
    table.writerow(COLUMNS)
    for _, records in results:
        for record in records:
            table.writerows(_rows(record))
        file.flush()


def _rows(record: Record) -> Iterator[list[str]]:
    """Each part is written out once, however many rows repeat it."""
    found, of_case = findings(record), _case_cells(record)
    case, remarks = _written(of_case, CASE), _written(of_case, REMARKS)
    cells_of_drug = {drug: _written(_drug_cells(drug), DRUG) for drug in found.drugs}
    suspects = [drug for drug in found.drugs if drug.role == "suspect"]
    for reaction in found.reactions:
        start = case + _written(_reaction_cells(reaction), REACTION)
        drugs = dict.fromkeys([*reaction.links, *suspects])
        for drug in drugs:
            yield [
                *start,
                *cells_of_drug[drug],
                str(drug in reaction.links),
                str(reaction.links.get(drug, "")),
                *remarks,
            ]
        if not drugs:
            yield start + [""] * len(DRUG + PAIR) + remarks
    if not found.reactions:
        yield case + [""] * len(REACTION + DRUG + PAIR) + remarks


def _case_cells(record: Record) -> Cells:
    cells: Cells = {
        "id": record.id,
        "source": record.source,
        "ade": record.ade.present,
        "ade_score": record.ade.score,
        "warnings": record.warnings,
        "model": record.model,
        "meta": None if record.meta is UNSET else msgspec.json.encode(record.meta).decode(),
    }
    if case := record.case:
        cells |= {"serious": case.serious.present, "serious_score": case.serious.score, "criteria": case.criteria}
        cells |= {"age_years": case.age_years, "sex": case.sex, "outcome": case.outcome}
    return cells


def _reaction_cells(reaction: Finding) -> Cells:
    cells: Cells = {
        "reaction_text": [mention.text for mention in reaction.mentions],
        "assertion": reaction.assertion,
        "severity": reaction.severities,
        "reaction_score": max(mention.score for mention in reaction.mentions),
    }
    if term := reaction.term:
        cells |= {"reaction_term": term.name, "term_score": term.score}
        cells |= {f"reaction_{field}": getattr(term, field) or None for field in TERM_FIELDS}
    return cells


def _drug_cells(drug: Drug) -> Cells:
    cells: Cells = {"drug_text": [mention.text for mention in drug.mentions], "role": drug.role}
    if drug.term:
        cells |= {"drug_term": drug.term.name, "drug_code": drug.term.code or None}
    return cells | {kind: drug.details[kind] for kind in DRUG_DETAILS if kind in drug.details}


def _written(cells: Cells, columns: tuple[str, ...]) -> list[str]:
    return ["" if cell is None else _inert(cell) for cell in map(cells.get, columns)]


def _inert(cell: object) -> str:
    """Join a list, and put an apostrophe before text that a spreadsheet would run."""
    if isinstance(cell, list):
        cell = cell[0] if len(cell) == 1 else "; ".join(distinct(cell))
    return FORMULA_START.sub("'", cell) if isinstance(cell, str) else str(cell)
