"""Array types, and the few moves that stand in for loops over a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.signedinteger[Any]]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Objects = NDArray[np.object_]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def mix(values: Hashes) -> Hashes:
    """Spread every input bit over the result. `mix(a) + b` hashes an ordered pair."""
    product = values * _GOLDEN_RATIO
    product ^= product >> np.uint64(32)
    return product


def bucket(values: Hashes, bits: int) -> Indexes:
    """Hash to `range(2**bits)`."""
    return ((values * _GOLDEN_RATIO) >> np.uint64(64 - bits)).view(np.int64)


def ranges(first: Indexes, stop: Indexes) -> tuple[Indexes, Indexes]:
    """Every member of each `range(first[i], stop[i])` in turn, and the `i` that it came from."""
    lengths = stop - first
    owners = np.arange(len(first)).repeat(lengths)
    return np.arange(len(owners)) + (stop - lengths.cumsum())[owners], owners


def latest(flags: Mask) -> Indexes:
    """For each place, the index of the last set flag at or before it; 0 where there is none."""
    return np.maximum.accumulate(np.arange(len(flags)) * flags)


def objects(items: Sequence[object]) -> Objects:
    """One entry an item, even where the items are sequences. Choosing among them then needs no Python loop."""
    return np.fromiter(items, object, len(items))


def shifted(values: NDArray[Any]) -> NDArray[Any]:
    """For each place, the value before it, or 0."""
    earlier = np.empty_like(values)
    earlier[:1], earlier[1:] = 0, values[:-1]
    return earlier


def bounds_of(sorted_groups: Indexes, group_count: int) -> Indexes:
    """Group `g` is at `bounds[g]:bounds[g + 1]`."""
    return sorted_groups.searchsorted(np.arange(group_count + 1))
