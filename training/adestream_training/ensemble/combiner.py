"""The second tier: a multinomial logistic regression. scikit-learn's own cannot start from given logits."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.preprocessing import StandardScaler

from adestream_training.ensemble.columns import Floats, Indexes
from adestream_training.ensemble.members import unscale

ITERATIONS = 100
_STEP = 0.1  # Brings raw log odds to about the scale of the other inputs, which suits the optimiser.


def fit_combiner(margins: Floats, labels: Indexes, start: Floats, cost: float) -> tuple[Floats, Floats]:
    """Weights and bias. The penalty pulls the weights toward a multiple of `start`, which is (inputs, classes)."""
    scaler = StandardScaler().fit(margins)
    inputs = np.column_stack([scaler.transform(margins), np.ones(len(labels))]).astype(np.float32)
    offsets, truth = margins @ start * _STEP, np.eye(start.shape[1])[labels]

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        trust, weights = parameters[0], parameters[1:].reshape(-1, start.shape[1])
        log_chances = log_softmax(trust * offsets + inputs @ weights.astype(np.float32), axis=1)
        errors = np.exp(log_chances) - truth
        gradient = np.append((errors * offsets).sum(), inputs.T @ errors.astype(np.float32) + weights / cost)
        return (weights**2).sum() / (2 * cost) - (log_chances * truth).sum(), gradient

    initial = np.append(0.5 / _STEP, np.zeros(inputs.shape[1] * start.shape[1]))
    fitted = minimize(loss_and_gradient, initial, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
    *weights, bias = fitted[1:].reshape(-1, start.shape[1])
    correction, bias = unscale(np.array(weights), bias, scaler)
    return fitted[0] * _STEP * start + correction, bias
