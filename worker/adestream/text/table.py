"""A read-only map from hashes to integers, looked up a whole array at a time."""

import numpy as np

from adestream.text.arrays import Hashes, Indexes

_FEW_KEYS = 64


class HashTable:
    """Keys are kept sorted; their top bits index a directory, so few look-ups need a binary search."""

    def __init__(self, keys: Hashes, values: Indexes) -> None:
        self.keys, firsts = np.unique(keys, return_index=True)
        self.values = values[firsts].astype(np.int32)
        self._keys = np.append(self.keys, np.iinfo(np.uint64).max)
        self._values = np.append(self.values, np.int32(0))
        bits = max(len(self.keys).bit_length() + 2, 15)
        self._shift = np.uint64(64 - bits)
        counts = np.bincount((self.keys >> self._shift).view(np.int64), minlength=2**bits)
        self._directory = (counts.cumsum() - counts).astype(np.int32)

    def get(self, keys: Hashes) -> Indexes:
        """Each key's value, or 0."""
        places = self._keys.searchsorted(keys) if len(keys) < _FEW_KEYS else self._through_directory(keys)
        values: Indexes = self._values[places] * (self._keys[places] == keys)
        return values

    def _through_directory(self, keys: Hashes) -> Indexes:
        places: Indexes = self._directory.take((keys >> self._shift).view(np.int64)).astype(np.intp)
        behind = (self._keys.take(places) < keys).nonzero()[0]
        places[behind] = self._keys.searchsorted(keys[behind])
        return places
