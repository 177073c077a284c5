"""Logistic regression on hashed features."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Keys

_MAX_ITERATIONS = 100


class Weights(NamedTuple):
    keys: Keys  # sorted, and never empty
    values: Floats

    def scores(self, rows: Keys) -> Floats:
        """The summed weights of each row's features."""
        found = np.minimum(self.keys.searchsorted(rows), len(self.keys) - 1)
        return (self.values[found] * (self.keys[found] == rows)).sum(axis=1)


def fit_weights(rows: Keys, known: Floats, labels: Bools, penalty: float) -> Weights:
    """What the features add to the `known` log odds. 0 and features seen once get no weight."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array
    from scipy.special import expit

    keys, columns, counts = np.unique(
        np.append(rows, rows.dtype.type(0)), return_inverse=True, return_counts=True
    )
    is_kept = (counts > 1) & (keys != 0)
    cells = (np.ones(rows.size), columns[:-1], np.arange(len(rows) + 1) * rows.shape[1])
    table = csr_array(cells, shape=(len(rows), len(keys)))[:, np.flatnonzero(is_kept)]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        bias, slope, weights = parameters[0], parameters[1], parameters[2:]
        logits = bias + (1 + slope) * known + table @ weights
        errors = expit(logits) - labels
        value = np.logaddexp(0, logits).sum() - logits[labels].sum()
        value += penalty / 2 * (parameters[1:] ** 2).sum()
        gradient = np.concatenate([[errors.sum(), (errors * known).sum()], errors @ table])
        gradient[1:] += penalty * parameters[1:]
        return value, gradient

    start, options = np.zeros(table.shape[1] + 2), {"maxiter": _MAX_ITERATIONS, "ftol": 1e-6}
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x[2:]
    return Weights(np.append(keys[:1], keys[is_kept]), np.append(0.0, weights))
