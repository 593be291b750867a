"""Run the convolutional trunk once over a batch; every later stage reads its output."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from adestream.bundle import Bundle
from adestream.text.arrays import Floats, Indexes
from adestream.text.features import Features
from adestream.text.tokens import Tokens

FILE = "network.onnx"
DILATIONS = (1, 2, 4, 8)
_REACH = max(DILATIONS)
_TILE_TOKENS = 1024  # Small enough for a tile's activations to stay in cache.


@dataclass(frozen=True, slots=True)
class Reading:
    states: Floats
    """(N, width)"""
    margins: Floats
    """(N, columns) As `heads.COLUMNS` lays them out."""
    pooled: Floats
    """(S, filters) Each filter's maximum over the sentence."""


def _steps_by_room() -> NDArray[np.int32]:
    """(layers, room before * 9 + room after, 3) From a token to its window; far below 0 outside the sentence."""
    before, after = np.divmod(np.arange((_REACH + 1) ** 2)[:, None], _REACH + 1)
    steps = np.multiply.outer(DILATIONS, [[-1, 0, 1]])
    return np.where((-before <= steps) & (steps <= after), steps, -(2**30)).astype(np.int32)


_STEPS = _steps_by_room()


def room_around(tokens: Tokens) -> Indexes:
    """How far each token may look either way before its sentence ends, as one number."""
    places = np.arange(len(tokens))
    before = np.minimum(places - tokens.sentence_bounds[tokens.sentence_of_token], _REACH)
    after = np.minimum(tokens.sentence_bounds[1:][tokens.sentence_of_token] - places - 1, _REACH)
    room: Indexes = before * (_REACH + 1) + after
    return room


def network_inputs(rows: NDArray[np.int32], room: Indexes) -> dict[str, NDArray[np.int32]]:
    """For whole sentences. A padding token goes first, and every window that leaves its sentence reads it."""
    count = len(room) + 1
    padded_rows = np.zeros((len(rows), count), np.int32)
    padded_rows[:, 1:] = rows
    windows = _STEPS.take(np.append(0, room), axis=1).reshape(len(DILATIONS), -1)
    windows += np.arange(count, dtype=np.int32).repeat(3)
    return {"rows": padded_rows, "windows": np.maximum(windows, 0, out=windows)}


class Network:
    def __init__(self, bundle: Bundle) -> None:
        self._session = bundle.session(FILE)
        self._widths = [output.shape[1] for output in self._session.get_outputs()]

    def __call__(self, tokens: Tokens, features: Features) -> Reading:
        bounds, room = tokens.sentence_bounds, room_around(tokens)
        states, margins = (np.empty((len(tokens), width), np.float32) for width in self._widths[:2])
        pooled = np.empty((tokens.sentence_count, self._widths[2]), np.float32)
        cuts = tokens.sentence_of_token[::_TILE_TOKENS].tolist()
        for first, stop in pairwise([*cuts, tokens.sentence_count]):
            tile = slice(bounds[first], bounds[stop])
            outputs = self._session.run(None, network_inputs(features.rows[:, tile], room[tile]))
            states[tile], margins[tile], filters = (output[1:] for output in outputs)
            np.maximum.reduceat(filters, bounds[first:stop] - tile.start, out=pooled[first:stop])
        return Reading(states, margins, pooled)
