"""Score each candidate pair from the network's states at both mentions and from what lies between them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from adestream.bundle import Bundle
from adestream.extraction.mentions import Mentions
from adestream.extraction.pairs import candidate_pairs, pair_rows
from adestream.text.arrays import Floats, Indexes, Mask
from adestream.text.features import Features
from adestream.text.tokens import Tokens

FILE = "linker.onnx"
UNRELATED, RELATED, NEGATES = range(3)
_TILE_PAIRS = 1024


@dataclass(frozen=True, slots=True)
class Links:
    """One entry a pair; `heads` and `tails` index the mentions."""

    heads: Indexes
    tails: Indexes
    scores: Floats
    negates: Mask
    """A factor may negate its reaction ("in the placebo group") as well as make it hypothetical."""

    def take(self, chosen: Indexes | Mask) -> Self:
        return type(self)(self.heads[chosen], self.tails[chosen], self.scores[chosen], self.negates[chosen])


def mention_states(mentions: Mentions, states: Floats) -> Floats:
    """(mentions, 2 * width) The states of the first and last tokens."""
    edges = np.empty((len(mentions), 2), np.int64)
    edges[:, 0], edges[:, 1] = mentions.first, mentions.stop - 1
    return states.take(edges, axis=0).reshape(len(mentions), -1)


def linker_inputs(states: Floats, heads: Indexes, tails: Indexes, rows: NDArray[np.int32]) -> dict[str, NDArray[Any]]:
    """Only the mentions that these pairs use, each once."""
    inputs: dict[str, NDArray[Any]] = {"rows": rows}
    for name, chosen in (("head", heads), ("tail", tails)):
        used = np.zeros(len(states), np.bool_)
        used[chosen] = True
        inputs |= {f"{name}_states": states[used], f"{name}s": used.cumsum()[chosen] - 1}
    return inputs


class Linker:
    def __init__(self, bundle: Bundle) -> None:
        self._session = bundle.session(FILE)

    def __call__(
        self, tokens: Tokens, features: Features, states: Floats, mentions: Mentions, source_of_narrative: Indexes
    ) -> Links:
        heads, tails = candidate_pairs(tokens, mentions)
        probabilities = np.empty((len(heads), 3), np.float32)
        if len(heads):
            rows = pair_rows(tokens, features, mentions, heads, tails, source_of_narrative)
            states = mention_states(mentions, states)
            for start in range(0, len(heads), _TILE_PAIRS):
                tile = slice(start, start + _TILE_PAIRS)
                inputs = linker_inputs(states, heads[tile], tails[tile], rows[:, tile])
                probabilities[tile] = self._session.run(None, inputs)[0]
        negates = probabilities[:, NEGATES] > probabilities[:, RELATED]
        return Links(heads, tails, 1 - probabilities[:, UNRELATED], negates)
