"""Give the tokens that the network cannot rule out to the stacked ensembles, which have the last word."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from adestream.extraction.heads import COLUMNS, TAG_HEADS, TagHead
from adestream.narratives import SOURCES
from adestream.text.arrays import Floats, Indexes, Mask
from adestream.text.features import Features
from adestream.text.tokens import Tokens
from adestream.text.windows import neighbours, window_features

_CANDIDATE_MARGIN = -4.5  # About 1 chance in 90.
_MARGIN_LIMIT = np.float32(9)
_HEAD_OF_COLUMN = np.repeat(np.arange(len(TAG_HEADS)), [head.class_count - 1 for head in TAG_HEADS])
_SERVES_SOURCE = np.array([[source in head.sources for source in SOURCES] for head in TAG_HEADS])


@dataclass(frozen=True, slots=True)
class StackInput:
    head: TagHead
    places: Indexes
    columns: Floats
    """The window's features, then the network's margins for the token before, the token and the token after."""


def find_candidates(margins: Floats, source_of_token: Indexes) -> Mask:
    """(heads, N)"""
    hits = (margins[:, : len(_HEAD_OF_COLUMN)] > _CANDIDATE_MARGIN).ravel().nonzero()[0]
    places, columns = np.divmod(hits, len(_HEAD_OF_COLUMN))
    heads = _HEAD_OF_COLUMN[columns]
    candidates = np.zeros((len(TAG_HEADS), len(margins)), np.bool_)
    candidates[heads, places] = _SERVES_SOURCE[heads, source_of_token[places]]
    return candidates


def stack_inputs(tokens: Tokens, features: Features, margins: Floats, candidates: Mask) -> Iterator[StackInput]:
    """One for each head that has a candidate."""
    places = candidates.any(axis=0).nonzero()[0]
    if not len(places):
        return
    around, inside = neighbours(tokens, places)
    windows = window_features(tokens, features, around, inside)
    near, beyond = around[1:-1].T.copy(), ~inside[1:-1].T
    for head, wanted in zip(TAG_HEADS, candidates.take(places, axis=1), strict=True):
        if len(rows := wanted.nonzero()[0]):
            seen = margins[near[rows], COLUMNS[head.name]]
            seen[beyond[rows]] = -_MARGIN_LIMIT
            seen = np.minimum(np.maximum(seen, -_MARGIN_LIMIT), _MARGIN_LIMIT).reshape(len(rows), -1)
            yield StackInput(head, places[rows], np.concatenate([windows.take(rows, axis=0), seen], axis=1))
