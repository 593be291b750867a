"""A narrative and its record in colour. Users' text is passed only as `Text`, which rich never reads as markup."""

from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from adestream.files.findings import (
    DRUG_DETAILS,
    Drug,
    Finding,
    case_facts,
    distinct,
    drug_details,
    findings,
    other_wordings,
    verdict,
)
from adestream.files.printable import printable
from adestream.records import Entity, Narrative, Record

MAX_WIDTH = 110
EVENT, DRUG, DETAIL, MODIFIER = "bold red", "bold blue", "cyan", "magenta"
STYLE_OF_TYPE = {"adverse_event": EVENT, "drug": DRUG} | dict.fromkeys(DRUG_DETAILS, DETAIL)
COLOUR_OF_VERDICT = {"serious": "red", "adverse event": "yellow", "no adverse event": "green", "not read": "magenta"}


def show(console: Console, narrative: Narrative, record: Record) -> None:
    """Print the highlighted narrative, then its reactions, drugs and case facts."""
    found = findings(record)
    text = _text(narrative.text)
    not_counted = set(map(id, found.not_counted))
    for entity in record.entities:
        style = "underline" if id(entity) in not_counted else STYLE_OF_TYPE.get(entity.type, MODIFIER)
        for start, end in entity.spans:
            text.stylize(style, start, end)

    sections = {
        "Reactions": [_reaction(reaction) for reaction in found.reactions],
        "Drugs": [_drug(drug) for drug in found.drugs],
        "Not counted": [_not_counted(event) for event in found.not_counted],
        "Case": [_text(", ".join(facts))] if (facts := case_facts(record)) else [],
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for heading, lines in sections.items():
        if lines:
            table.add_row(heading, Text("\n").join(lines))

    colour = COLOUR_OF_VERDICT[verdict(record)]
    title = Text.assemble(_text(record.id, "bold"), f" · {record.source} · ", (verdict(record), f"bold {colour}"))
    body = Group(text, "", table) if table.row_count else text
    console.print(
        Panel(body, title=title, title_align="left", border_style=colour, width=min(console.width, MAX_WIDTH))
    )


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _line(name: str, style: str, written: list[str], notes: list[str]) -> Text:
    aside = f" ({', '.join(written)})" if written else ""
    return Text.assemble(_text(name, style), _text(aside, "dim"), _text(f"  {', '.join(notes)}" if notes else ""))


def _reaction(reaction: Finding) -> Text:
    notes = reaction.severities + ([] if reaction.assertion == "present" else [reaction.assertion])
    if reaction.links:
        notes.append("linked to " + ", ".join(distinct(drug.name for drug in reaction.links)))
    return _line(reaction.name, EVENT, other_wordings(reaction), notes)


def _drug(drug: Drug) -> Text:
    return _line(drug.name, DRUG, other_wordings(drug), ([drug.role] if drug.role else []) + drug_details(drug))


def _not_counted(event: Entity) -> Text:
    return _line(event.text, "underline", [], [event.assertion] if event.assertion else [])
