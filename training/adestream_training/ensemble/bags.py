"""Balancing that drops no example."""

import numpy as np

from adestream_training.ensemble.columns import Indexes


def bag_count(labels: Indexes, negative: int, max_bags: int | None) -> int:
    """N bags for N negatives a positive. Under a cap, each bag takes a larger share of the negatives."""
    n_negatives = int(np.count_nonzero(labels == negative))
    balanced = max(1, round(n_negatives / (len(labels) - n_negatives)))
    return balanced if max_bags is None else min(balanced, max_bags)


def deal_bags(labels: Indexes, negative: int, n_bags: int, random: np.random.RandomState) -> list[Indexes]:
    """The rows of each bag: every positive, and its own share of the negatives."""
    positives = np.flatnonzero(labels != negative)
    negatives = random.permutation(np.flatnonzero(labels == negative))
    return [np.sort(np.concatenate([positives, share])) for share in np.array_split(negatives, n_bags)]
