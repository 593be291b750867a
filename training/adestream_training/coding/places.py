"""Learn when reports' coders put a reaction at the injection site."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from adestream.extraction.coding.places import DISTANCES, Places
from adestream.extraction.coding.reactions import ReactionCoder
from adestream.extraction.coding.tables import PlaceTables
from adestream.text.tokens import tokenize
from adestream_training.coding.word_lists import read_settings
from adestream_training.corpora.vaers_cases import VaersCase

Event = tuple[str, int, int]
"""An adverse event's text, and where in its narrative it starts and ends."""

MOST_CASES = 25_000


def read_places() -> PlaceTables:
    tables = read_settings("places", PlaceTables)
    phrases = product(tables.cues["at_site"], ("", "the"), tables.cues["site"])
    return replace(tables, cues=tables.cues | {"at_site": [" ".join(filter(None, words)) for words in phrases]})


def fit_places(
    tables: PlaceTables, coder: ReactionCoder, cases: Sequence[VaersCase], events: Sequence[Sequence[Event]]
) -> PlaceTables:
    """From the newest cases whose terms hold either a mention's general term or its local one."""
    cases, events = cases[-MOST_CASES:], events[-MOST_CASES:]
    local_terms = {term: local for term, local in tables.local_terms.items() if {term, local} <= {*coder.names}}
    numbers = {term: number for number, term in enumerate(local_terms)}
    texts = sorted({text for found in events for text, _, _ in found})
    names = {text: term.name for text, term in zip(texts, coder(texts), strict=True) if term and term.name in numbers}
    rows = [
        (narrative, start, end, numbers[name], local_terms[name] in case.terms)
        for narrative, (case, found) in enumerate(zip(cases, events, strict=True))
        for text, start, end in found
        if (name := names.get(text)) and (name in case.terms) != (local_terms[name] in case.terms)
    ]
    narratives, starts, ends, terms, is_local = np.array(rows).T
    tokens = tokenize([case.text for case in cases])
    first, stop = tokens.starts.searchsorted(np.array([starts, ends]) + tokens.narrative_offsets[narratives])
    distances = Places(tables).distances(tokens, first, stop)
    columns = np.hstack([np.eye(len(numbers))[terms], *np.eye(len(DISTANCES))[distances]])
    weights = LogisticRegression(fit_intercept=False, max_iter=500).fit(columns, is_local).coef_[0].round(3)
    term_weights, cue_weights = weights[: len(numbers)], weights[len(numbers) :].reshape(-1, len(DISTANCES))
    return PlaceTables(tables.cues, local_terms, term_weights.tolist(), cue_weights.tolist())
