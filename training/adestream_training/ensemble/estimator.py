"""Members on balanced bags, under a logistic regression that weighs them."""

import math
from collections.abc import Sequence
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from adestream_training.ensemble.bags import bag_count, deal_bags
from adestream_training.ensemble.columns import Columns, Floats, Indexes
from adestream_training.ensemble.combiner import fit_combiner
from adestream_training.ensemble.members import (
    Learner,
    Member,
    TreeMember,
    fit_linear,
    fit_tree,
)


class TieredEnsemble(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A stack for classes that are rare beside one common class, such as entity tags beside "O".

    The most frequent class is the negative. Its rows are dealt into bags that each also get every other row, each
    learner is fitted on each bag, and a logistic regression over the members' out-of-fold margins decides.

    Parameters
    ----------
    hashed : columns that hold bucket ids below `n_buckets`. The linear members read them as one-hot features.
    dense : columns that the trees read, as do the linear members where nothing is hashed. None means all the rest.
    outside : columns that hold the margins of members fitted elsewhere. They go straight to the combiner.
    anchor : outside columns that hold one member's log odds of each class but the first, over the first. The combiner
        then learns a correction to that member, so a class with few held-out rows keeps that member's verdict.
    learners : any of "svm", "logistic" and "tree".
    max_bags : the most bags. None gives one for each negative a positive, as published.
    max_depth : of the trees.
    C, combiner_C : inverse regularisation of the linear members and of the combiner.
    cv : folds, a splitter or a list of splits, as scikit-learn takes them. Unused when `fit` is given `held_out`.

    Attributes
    ----------
    members_ : bag by bag, one member for each learner.
    combiner_weights_ : (members * classes + outside columns, classes). `combiner_bias_` is (classes,).
    """

    def __init__(
        self,
        *,
        hashed: Sequence[int] = (),
        dense: Sequence[int] | None = None,
        outside: Sequence[int] = (),
        anchor: Sequence[int] = (),
        n_buckets: int = 65_536,
        learners: Sequence[Learner] = ("svm", "logistic", "tree"),
        max_bags: int | None = 2,
        max_depth: int | None = 6,
        C: float = 1.0,
        combiner_C: float = 1.0,
        cv: Any = 3,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hashed = hashed
        self.dense = dense
        self.outside = outside
        self.anchor = anchor
        self.n_buckets = n_buckets
        self.learners = learners
        self.max_bags = max_bags
        self.max_depth = max_depth
        self.C = C
        self.combiner_C = combiner_C
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, held_out: ArrayLike | None = None) -> Self:
        """Fit both tiers.

        `held_out` is a mask of the rows that the outside members never saw. The combiner then learns from those, and
        the members from the others. For a class that has no held-out row, the combiner borrows a few of the others.
        """
        features, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.columns_ = Columns.choose(features.shape[1], self.hashed, self.dense, self.outside, self.n_buckets)
        self._check_settings()
        random = check_random_state(self.random_state)
        self.negative_ = int(np.bincount(labels).argmax())
        self.n_bags_ = bag_count(labels, self.negative_, self.max_bags)

        if held_out is None:
            folds = list(check_cv(self.cv, labels, classifier=True).split(features, labels))
            rows = np.concatenate([unseen for _, unseen in folds])
            margins = np.vstack(
                [
                    self._stack(self._fit_members(features[seen], labels[seen], random), features[unseen])
                    for seen, unseen in folds
                ]
            )
            self.members_ = self._fit_members(features, labels, random)
        else:
            is_held_out = _checked_mask(held_out, len(labels))
            self.members_ = self._fit_members(features[~is_held_out], labels[~is_held_out], random)
            rows = _with_every_class(np.flatnonzero(is_held_out), labels, random)
            margins = self._stack(self.members_, features[rows])
        self._fit_combiner(margins, labels[rows])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(rows, classes), in the order of `classes_`."""
        features = self._checked(X)
        logits = self._stack(self.members_, features) @ self.combiner_weights_ + self.combiner_bias_
        return np.asarray(softmax(logits, axis=1))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def member_margins(self, X: ArrayLike) -> Floats:
        """(rows, members, classes): what each of `members_` says by itself, for a vote or an ablation."""
        features = self._checked(X)
        return np.stack(self._margins(self.members_, features), axis=1)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "combiner_weights_")
        return np.asarray(validate_data(self, X, dtype=np.float32, reset=False))

    def _check_settings(self) -> None:
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class; at least two are needed")
        if not set(self.learners) <= set(get_args(Learner)):
            raise ValueError(f"learners is {self.learners!r}; choose among {get_args(Learner)}")
        if not self.learners and not self.columns_.outside.size:
            raise ValueError("there is nothing to combine: give learners or outside columns")
        if self.anchor and (len(self.anchor) != len(self.classes_) - 1 or not set(self.anchor) <= set(self.outside)):
            raise ValueError("anchor must name one outside column for each class but the first")
        if "tree" in self.learners and not self.columns_.dense.size:
            raise ValueError('trees read the dense columns, and there are none: leave "tree" out of learners')
        if self.max_bags is not None and self.max_bags < 1:
            raise ValueError(f"max_bags is {self.max_bags}; give 1 or more, or None")

    def _fit_members(self, features: Floats, labels: Indexes, random: np.random.RandomState) -> list[Member]:
        n_classes = len(self.classes_)
        members: list[Member] = []
        for bag in deal_bags(labels, self.negative_, self.n_bags_, random):
            linear_inputs = self.columns_.for_linear_members(features[bag])
            dense_inputs = features[np.ix_(bag, self.columns_.dense)]
            for learner in self.learners:
                seed = int(random.randint(2**31 - 1))
                if learner == "tree":
                    members.append(fit_tree(dense_inputs, labels[bag], n_classes, self.max_depth, seed))
                else:
                    members.append(fit_linear(learner, linear_inputs, labels[bag], n_classes, self.C, seed))
        return members

    def _margins(self, members: list[Member], features: Floats) -> list[Floats]:
        linear_inputs = self.columns_.for_linear_members(features)
        dense_inputs = features[:, self.columns_.dense]
        return [member.margins(dense_inputs if isinstance(member, TreeMember) else linear_inputs) for member in members]

    def _stack(self, members: list[Member], features: Floats) -> Floats:
        return np.hstack([*self._margins(members, features), features[:, self.columns_.outside]], dtype=np.float64)

    def _fit_combiner(self, margins: Floats, labels: Indexes) -> None:
        if len(np.unique(labels)) < len(self.classes_):
            raise ValueError("cv must leave every class out at least once")
        start = np.zeros((margins.shape[1], len(self.classes_)))
        for label, column in enumerate(self.anchor, 1):
            start[list(self.outside).index(column) - len(self.outside), label] = 1
        self.combiner_weights_, self.combiner_bias_ = fit_combiner(margins, labels, start, self.combiner_C)


def _checked_mask(held_out: ArrayLike, n_rows: int) -> NDArray[np.bool_]:
    mask = np.asarray(held_out)
    if mask.dtype != np.bool_ or mask.shape != (n_rows,) or mask.all() or not mask.any():
        raise ValueError(f"held_out must be {n_rows} booleans, one a row, with some true and some false")
    return mask


def _with_every_class(rows: Indexes, labels: Indexes, random: np.random.RandomState) -> Indexes:
    """Add a like share of each class that `rows` lacks, which could otherwise never be predicted."""
    share = len(rows) / len(labels)
    for label in np.setdiff1d(labels, labels[rows]):
        candidates = np.flatnonzero(labels == label)
        rows = np.concatenate([rows, random.choice(candidates, math.ceil(share * len(candidates)), replace=False)])
    return rows
