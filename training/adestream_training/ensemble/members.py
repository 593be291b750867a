"""The first tier. Each member gives one margin a class, and keeps only what export has to fold."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from adestream_training.ensemble.columns import Floats, Indexes

Learner = Literal["svm", "logistic", "tree"]

# Dual coordinate descent ranks one-hot rows well after a few passes; the combiner mends the scale.
SVM_PASSES = 6
LOGISTIC_PASSES = 3


@dataclass(frozen=True)
class LinearMember:
    """`weights` is (inputs, classes), over buckets or dense columns."""

    learner: Learner
    weights: Floats
    bias: Floats

    def margins(self, inputs: Any) -> Floats:
        return np.asarray(inputs @ self.weights + self.bias)


@dataclass(frozen=True)
class TreeMember:
    """`node_margins` is (nodes, classes): the log of each class's smoothed share of the node."""

    learner: Learner
    tree: DecisionTreeClassifier
    node_margins: Floats

    def margins(self, inputs: Floats) -> Floats:
        return np.asarray(self.node_margins[self.tree.apply(inputs)])


Member = LinearMember | TreeMember


def fit_linear(
    learner: Learner,
    inputs: Any,
    labels: Indexes,
    n_classes: int,
    cost: float,
    seed: int,
    row_weights: Floats | None = None,
) -> LinearMember:
    """One class against the rest, for each class. One that the bag lacks keeps a constant margin."""
    is_hashed = sparse.issparse(inputs)
    scaler = None if is_hashed else StandardScaler().fit(inputs)
    if scaler is not None:
        inputs = scaler.transform(inputs)
    class_sizes = np.bincount(labels, minlength=n_classes)
    weights = np.zeros((inputs.shape[1], n_classes))
    bias = np.where(class_sizes > 0, 1.0, -1.0)
    for label in np.flatnonzero((class_sizes > 0) & (class_sizes < len(labels))):
        model = fit_within_budget(_linear_learner(learner, is_hashed, cost, seed), inputs, labels == label, row_weights)
        weights[:, label], bias[label] = model.coef_[0], model.intercept_[0]
    if scaler is not None:
        weights, bias = unscale(weights, bias, scaler)
    return LinearMember(learner, weights, bias)


def fit_tree(
    inputs: Floats, labels: Indexes, n_classes: int, max_depth: int | None, seed: int, row_weights: Floats | None = None
) -> TreeMember:
    """A Gini tree. Smoothing keeps a small pure leaf from sounding as sure as a large one."""
    tree = DecisionTreeClassifier(max_depth=max_depth, random_state=seed).fit(inputs, labels, row_weights)
    counts = np.full((tree.tree_.node_count, n_classes), 0.5)
    counts[:, tree.classes_] += tree.tree_.value[:, 0] * tree.tree_.n_node_samples[:, None]
    return TreeMember("tree", tree, np.log(counts / counts.sum(axis=1, keepdims=True)))


def fit_within_budget(model: Any, inputs: Any, labels: Any, row_weights: Floats | None = None) -> Any:
    """Fit a model whose `max_iter` is a budget that it is meant to use up."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(inputs, labels, row_weights)


def unscale(weights: Floats, bias: Floats, scaler: StandardScaler) -> tuple[Floats, Floats]:
    """The same linear function, over the inputs as they were before `scaler`."""
    weights = weights / scaler.scale_[:, None]
    return weights, bias - scaler.mean_ @ weights


def _linear_learner(learner: Learner, is_hashed: bool, cost: float, seed: int) -> Any:
    if not is_hashed:
        return LinearSVC(C=cost, dual=False) if learner == "svm" else LogisticRegression(C=cost)
    if learner == "svm":
        return LinearSVC(C=cost, loss="hinge", dual=True, max_iter=SVM_PASSES, random_state=seed)
    return LogisticRegression(C=cost, solver="liblinear", dual=True, max_iter=LOGISTIC_PASSES, random_state=seed)
