"""Which columns of the one feature matrix each kind of member reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]
Indexes = NDArray[np.intp]

# Above this, float32 skips whole numbers.
MOST_BUCKETS = 2**24


@dataclass(frozen=True)
class Columns:
    """Indexes into the matrix, checked against its width."""

    hashed: Indexes
    dense: Indexes
    outside: Indexes
    n_buckets: int

    @classmethod
    def choose(
        cls, width: int, hashed: Sequence[int], dense: Sequence[int] | None, outside: Sequence[int], n_buckets: int
    ) -> Self:
        """With `dense` left as None, every column that has no other use is dense."""
        if dense is None:
            dense = sorted(set(range(width)) - set(hashed) - set(outside))
        named = [*hashed, *dense, *outside]
        if len(set(named)) < len(named) or not set(named) <= set(range(width)):
            raise ValueError(f"hashed, dense and outside must name different columns from 0 to {width - 1}")
        if not 1 <= n_buckets <= MOST_BUCKETS:
            raise ValueError(f"n_buckets is {n_buckets}; float32 holds from 1 to {MOST_BUCKETS} bucket ids exactly")
        return cls(np.array(hashed, np.intp), np.array(dense, np.intp), np.array(outside, np.intp), n_buckets)

    def for_linear_members(self, features: Floats) -> Any:
        """A sparse count of each row's buckets or, where nothing is hashed, the dense columns."""
        if not self.hashed.size:
            return features[:, self.dense].astype(np.float64)
        buckets = features[:, self.hashed].ravel()
        if np.any((buckets < 0) | (buckets >= self.n_buckets) | (buckets != np.floor(buckets))):
            raise ValueError(f"hashed columns must hold whole numbers from 0 to {self.n_buckets - 1}")
        row_bounds = np.arange(0, buckets.size + 1, self.hashed.size, dtype=np.int32)
        counts = sparse.csr_array(
            (np.ones(buckets.size), buckets.astype(np.int32), row_bounds), shape=(len(features), self.n_buckets)
        )
        counts.sum_duplicates()
        return counts
