"""Find known phrases in a whole batch at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from adestream.text.arrays import Hashes, Indexes, mix
from adestream.text.table import HashTable
from adestream.text.tokens import Tokens, tokenize

_CONTINUES = 1  # The low bit of a stored value; the rest is the phrase's value plus 1, or 0 for a mere prefix.


@dataclass(frozen=True, slots=True)
class Matches:
    """Phrases at the tokens `first[i]:stop[i]`, in reading order."""

    first: Indexes
    stop: Indexes
    value: Indexes


class Lexicon:
    """Phrases with integer values, stored as the hashes of all their prefixes."""

    def __init__(self, keys: Hashes, values: Indexes) -> None:
        self.table = HashTable(keys, values)

    @classmethod
    def build(cls, phrases: Mapping[str, int]) -> Self:
        """Values are 0 or more. Of phrases that fold to the same tokens, the first wins."""
        tokens = tokenize(list(phrases))
        places, stops = tokens.narrative_bounds[:-1], tokens.narrative_bounds[1:]
        values = np.fromiter(phrases.values(), np.int64, len(phrases))
        keys = np.zeros(len(phrases), np.uint64)
        stored: dict[int, int] = {}
        while (unfinished := places < stops).any():
            places, stops, values = places[unfinished] + 1, stops[unfinished], values[unfinished]
            keys = mix(keys[unfinished]) + tokens.words[places - 1]
            for key, value, whole in zip(keys.tolist(), values.tolist(), (places == stops).tolist(), strict=True):
                known = stored.get(key, 0)
                stored[key] = known | (_CONTINUES if not whole else 0 if known >> 1 else (value + 1) << 1)
        return cls(np.fromiter(stored, np.uint64), np.fromiter(stored.values(), np.int64))

    def find(self, tokens: Tokens) -> Matches:
        """The longest phrase from each token, within its sentence, unless it lies inside an earlier match."""
        stored = self.table.get(tokens.words)
        first = stored.nonzero()[0]
        if not len(first):
            return Matches(first, first, first)
        stored = stored[first]
        value, stop = stored >> 1, first + 1

        growing = (stored & _CONTINUES).nonzero()[0]
        places = first[growing]
        keys, limits = tokens.words[places], tokens.sentence_bounds[tokens.sentence_of_token[places] + 1]
        while len(growing):
            places = places + 1
            keys = mix(keys) + tokens.words.take(places, mode="clip")
            stored = self.table.get(keys) * (places < limits)
            whole = (stored > _CONTINUES).nonzero()[0]
            value[growing[whole]], stop[growing[whole]] = stored[whole] >> 1, places[whole] + 1
            more = (stored & _CONTINUES).nonzero()[0]
            growing, places, keys, limits = growing[more], places[more], keys[more], limits[more]

        kept = value > 0
        kept[1:] &= stop[1:] > np.maximum.accumulate(stop * kept)[:-1]
        return Matches(first[kept], stop[kept], value[kept] - 1)
