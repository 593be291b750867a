"""Fit the RankSVM, and the confidence that decides when to abstain."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from adestream.extraction.coding.bags import run_starts
from adestream.extraction.coding.ranking import Candidates
from adestream.extraction.coding.reactions import ReactionCoder
from adestream.extraction.coding.tables import RankerWeights

THRESHOLD = 0.5
"""A term is given where it is more likely right than wrong."""


@dataclass(frozen=True)
class Trial:
    """Candidates for wordings that the coder has not seen, and which of them are right.

    Reports' terms are `incomplete`: coders leave out some of what a narrative tells.
    """

    candidates: Candidates
    right: NDArray[np.bool_]
    incomplete: bool


def try_out(coder: ReactionCoder, questions: Sequence[tuple[str, Collection[str]]], *, incomplete: bool) -> Trial:
    """Each question is a key and the names that would be right for it."""
    candidates = coder.ranker.candidates([key for key, _ in questions])
    pairs = zip(candidates.query.tolist(), candidates.term.tolist(), strict=True)
    return Trial(candidates, np.array([coder.names[term] in questions[query][1] for query, term in pairs]), incomplete)


def fit_weights(trials: Sequence[Trial], seed: int) -> RankerWeights:
    differences = np.vstack([_differences(trial) for trial in trials])
    signs = np.resize([1, -1], len(differences))
    svm = LinearSVC(C=0.1, fit_intercept=False, dual=False, random_state=seed).fit(differences * signs[:, None], signs)
    order = svm.coef_[0].round(4).tolist()

    rows, right = [], []
    for trial in trials:
        best, evidence = trial.candidates.winners(order)
        # An extra column takes up the terms that coders left out, and is dropped afterwards.
        rows.append(np.vstack([evidence, np.full(len(best), trial.incomplete)]).T)
        right.append(trial.right[best])
    regression = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(np.vstack(rows), np.hstack(right))
    return RankerWeights(order, regression.coef_[0, :-1].round(4).tolist(), THRESHOLD)


def _differences(trial: Trial) -> NDArray[np.float64]:
    """Each query's first right candidate less each of its wrong ones, a row each."""
    query, features = trial.candidates.query, trial.candidates.features.T
    right = trial.right.nonzero()[0]
    first_right = right[run_starts(query[right])]
    right_of_query = np.full(query.max() + 1, -1)
    right_of_query[query[first_right]] = first_right
    wrong = (~trial.right & (right_of_query[query] >= 0)).nonzero()[0]
    differences: NDArray[np.float64] = features[right_of_query[query[wrong]]] - features[wrong]
    return differences
