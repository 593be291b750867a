"""The second tier: a multinomial logistic regression. scikit-learn's own cannot start from given logits."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.preprocessing import StandardScaler

from adestream_training.ensemble.columns import Floats, Indexes
from adestream_training.ensemble.members import unscale

ITERATIONS = 100


def fit_combiner(margins: Floats, labels: Indexes, start: Floats, cost: float) -> tuple[Floats, Floats]:
    """Weights and bias. The penalty pulls the weights toward `start`, which is (inputs, classes), and not toward 0."""
    scaler = StandardScaler().fit(margins)
    inputs = np.column_stack([scaler.transform(margins), np.ones(len(labels))]).astype(np.float32)
    offsets, truth = margins @ start, np.eye(start.shape[1])[labels]

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, start.shape[1])
        log_chances = log_softmax(offsets + inputs @ weights.astype(np.float32), axis=1)
        gradient = inputs.T @ (np.exp(log_chances) - truth).astype(np.float32) + weights / cost
        return flat @ flat / (2 * cost) - (log_chances * truth).sum(), gradient.ravel()

    no_change = np.zeros(inputs.shape[1] * start.shape[1])
    fitted = minimize(loss_and_gradient, no_change, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    *weights, bias = fitted.x.reshape(-1, start.shape[1])
    correction, bias = unscale(np.array(weights), bias, scaler)
    return start + correction, bias
