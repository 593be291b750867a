"""Train the coder, and write its files into a bundle's folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from adestream.extraction.coding.reactions import ReactionCoder
from adestream.extraction.coding.tables import DRUGS_FILE, PLACES_FILE, REACTIONS_FILE
from adestream_training.coding.drugs import fit_drugs
from adestream_training.coding.places import Event, fit_places, read_places
from adestream_training.coding.reactions import Material, fit_reactions
from adestream_training.corpora import plain, tac, vaers_cases, vocabularies
from adestream_training.corpora.sources import require

NEEDS = ("tac2017", "vaers", "ctcae", "symp", "hpo", "drugbank", "drugs-at-fda", *plain.NEEDS)


def train_coder(
    data: Path, folder: Path, find_events: Callable[[Sequence[str]], Sequence[Sequence[Event]]], seed: int
) -> None:
    """`find_events` gives each report's present and possible adverse events, as (text, start, end)."""
    require(data, NEEDS)
    cases = vaers_cases.read(data, "train")
    events = find_events([case.text for case in cases])
    material = Material(
        labels=tac.read_terms(data, "train"),
        cases=cases,
        events=[[text for text, _, _ in found] for found in events],
        concepts=[*vocabularies.ctcae(data), *vocabularies.symp(data), *vocabularies.hpo(data)],
        texts=list(plain.texts(data)),
    )
    places = read_places()
    reactions = fit_reactions(material, places.local_terms, seed)
    files = {
        REACTIONS_FILE: reactions,
        PLACES_FILE: fit_places(places, ReactionCoder(reactions, {}), cases, events),
        DRUGS_FILE: fit_drugs(vocabularies.drugbank(data), vocabularies.products(data)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, tables in files.items():
        (folder / name).write_bytes(msgspec.json.encode(tables))
