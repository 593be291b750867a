"""What the models know of each token."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from adestream.text.arrays import Indexes, bucket, ranges, shifted
from adestream.text.cues import Cue, Cues, find_cues
from adestream.text.lexicon import Lexicon
from adestream.text.table import HashTable
from adestream.text.tokens import Tokens

FILE = "lexicons.npz"

_AFFIX_BITS = 12
_PLACES = 5  # In a lexicon's phrase: outside, inside, first, last, alone.
_LONGEST_SHAPE = 5
_GAPS = 3  # Before a token: none, a space or two, or more, as between the cells of a table.
_GAP_OF_WIDTH = np.array([0, 1, 1, 2])
# The network embeds these and adds them up. The word's own id comes last, as only its range depends on the bundle.
EMBEDDED = {
    "prefix": 2**_AFFIX_BITS,
    "suffix": 2**_AFFIX_BITS,
    "shape": 64 * (_LONGEST_SHAPE + 1) * _GAPS,
    "lexicons": _PLACES * _PLACES * len(Cue),
    "cues": len(Cue) ** 2,
}
PREFIX, SUFFIX, SHAPE, LEXICONS, CUES, WORD = range(len(EMBEDDED) + 1)
# All share one table. Its row 0 is the padding token's, and its row 1 adds nothing.
BLANK_ROW = 1
FIRST_ROWS = np.cumsum([2, *EMBEDDED.values()])


@dataclass(frozen=True, slots=True)
class Features:
    """One entry a token."""

    word_ids: Indexes
    """0 for a word outside the vocabulary."""
    word_classes: Indexes
    """A cluster of words that are used alike; it stands in for the part of speech."""
    drug_places: Indexes
    problem_places: Indexes
    cues: Cues
    rows: NDArray[np.int32]
    """(6, N) Rows of the network's embedding table."""


@dataclass(frozen=True)
class Featurizer:
    vocabulary: HashTable
    class_of_word: NDArray[np.uint8]
    drugs: Lexicon
    problems: Lexicon
    cues: Lexicon

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        words, *phrases = ((arrays[f"{name}_keys"], arrays[f"{name}_values"]) for name in _TABLES)
        return cls(HashTable(*words), arrays["class_of_word"], *(Lexicon(*table) for table in phrases))

    def to_arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {"class_of_word": self.class_of_word}
        tables = self.vocabulary, self.drugs.table, self.problems.table, self.cues.table
        for name, table in zip(_TABLES, tables, strict=True):
            arrays |= {f"{name}_keys": table.keys, f"{name}_values": table.values}
        return arrays

    def __call__(self, tokens: Tokens) -> Features:
        word_ids = self.vocabulary.get(tokens.words)
        drug_places, problem_places = _places(self.drugs, tokens), _places(self.problems, tokens)
        cues = find_cues(tokens, self.cues)
        lengths = np.minimum(tokens.ends - tokens.starts, _LONGEST_SHAPE)
        gaps = _GAP_OF_WIDTH.take(tokens.starts - shifted(tokens.ends), mode="clip")

        rows = np.empty((WORD + 1, len(tokens)), np.int32)
        rows[PREFIX] = bucket(tokens.heads << np.uint64(32), _AFFIX_BITS)
        rows[SUFFIX] = bucket(tokens.tails >> np.uint64(32), _AFFIX_BITS)
        rows[SHAPE] = (tokens.shapes * (_LONGEST_SHAPE + 1) + lengths) * _GAPS + gaps
        rows[LEXICONS] = (drug_places * _PLACES + problem_places) * len(Cue) + cues.here
        rows[CUES] = cues.before * len(Cue) + cues.after
        rows[WORD] = word_ids
        rows += FIRST_ROWS[:, None].astype(np.int32)
        return Features(
            word_ids, self.class_of_word[word_ids].astype(np.int64), drug_places, problem_places, cues, rows
        )


_TABLES = ("vocabulary", "drugs", "problems", "cues")


def _places(lexicon: Lexicon, tokens: Tokens) -> Indexes:
    matches = lexicon.find(tokens)
    places = np.zeros(len(tokens), np.int64)
    places[ranges(matches.first, matches.stop)[0]] = 1
    places[matches.first] += 1
    places[matches.stop - 1] += 2
    return places
