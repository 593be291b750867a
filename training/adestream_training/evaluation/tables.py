"""Scores as tables: for a terminal, for a model card, and read back from a card to check it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import rich.box
import rich.table

from adestream_training.evaluation.counts import TYPE_MEASURES, Scores

TOLERANCE = 0.005
METRIC_HEADER = ("Set", "Metric", "Score")
TYPE_HEADER = ("Set", "Type", "Strict P", "Strict R", "Strict F1", "Lenient P", "Lenient R", "Lenient F1")
NAME_COLUMNS = 2


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]

    def markdown(self) -> str:
        rule = ["---"] * NAME_COLUMNS + ["---:"] * (len(self.header) - NAME_COLUMNS)
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (self.header, rule, *self.rows))

    def __rich__(self) -> rich.table.Table:
        table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for column, title in enumerate(self.header):
            table.add_column(title.replace(" ", "\n"), justify="left" if column < NAME_COLUMNS else "right")
        for row in self.rows:
            table.add_row(*row)
        return table


def tabulate(scores: dict[str, Scores]) -> list[Table]:
    """The table of metrics, then that of entity types if any set has them."""
    metrics, types = Table(METRIC_HEADER, []), Table(TYPE_HEADER, [])
    for name, values in scores.items():
        for stem, group in groupby(values, key=lambda metric: metric.partition("/")[0]):
            table = metrics if stem in values else types
            table.rows.append((name, stem, *(f"{values[metric]:.3f}" for metric in group)))
    return [table for table in (metrics, types) if table.rows]


def differences(scores: dict[str, Scores], card: str) -> list[str]:
    """Each measured score that the card lacks, or states otherwise."""
    stated: dict[tuple[str, str], list[str]] = {}
    for name, metric, cell in _stated(card):
        stated.setdefault((name, metric), []).append(cell)
    faults: list[str] = []
    for name, values in scores.items():
        for metric, value in values.items():
            cells = stated.get((name, metric), [""])
            said = [cell or "nothing" for cell in cells if not _agrees(cell, value)]
            faults += (f"{name} {metric}: measured {value:.3f}, but the card says {cell}" for cell in said)
    return faults


def _agrees(cell: str, value: float) -> bool:
    try:
        return round(abs(float(cell) - value), 9) <= TOLERANCE
    except ValueError:
        return False


def _stated(card: str) -> Iterator[tuple[str, str, str]]:
    """Columns are found by title, so a card may add its own, and may set a cell in bold or as code."""
    for is_table, lines in groupby(map(str.strip, card.splitlines()), key=lambda line: line.startswith("|")):
        if not is_table:
            continue
        header, *rows = ([" ".join(cell.split()).strip("*`") for cell in line.strip("|").split("|")] for line in lines)
        for row in (dict(zip(header, cells, strict=False)) for cells in rows):
            if row.keys() >= set(METRIC_HEADER):
                yield row["Set"], row["Metric"], row["Score"]
            elif row.keys() >= set(TYPE_HEADER):
                for measure, title in zip(TYPE_MEASURES, TYPE_HEADER[NAME_COLUMNS:], strict=True):
                    yield row["Set"], f"{row['Type']}/{measure}", row[title]
