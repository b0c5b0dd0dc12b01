"""The formulas that the checks of several pages recompute. They need only NumPy."""

import numpy as np

from .marking import Array


def pairwise_distances(U: Array, V: Array, norm: int = 2) -> Array:
    """From each row of U to each row of V. Equal rows give exactly 0."""
    return np.asarray(np.linalg.norm(U[:, None] - V, ord=norm, axis=2))


def rbf_gram(U: Array, V: Array, gamma: float) -> Array:
    U, V = (np.array(points, dtype=float, ndmin=2) for points in (U, V))
    # Expanded, because the differences of all pairs of images would not fit in memory.
    squared_distances = (U**2).sum(axis=1)[:, None] + (V**2).sum(axis=1) - 2 * (U @ V.T)
    return np.asarray(np.exp(-gamma * squared_distances.clip(0)))


def cosines(K: Array) -> Array:
    """The Gram matrix of the same feature vectors, each scaled to length 1."""
    return np.asarray(K / np.sqrt(np.outer(K.diagonal(), K.diagonal())))


def rbf_ridge(X: Array, y: Array, queries: Array, gamma: float, alpha: float) -> Array:
    """The predictions of kernel ridge regression with no bias."""
    coefficients = np.linalg.solve(rbf_gram(X, X, gamma) + alpha * np.eye(len(X)), y)
    return np.asarray(rbf_gram(queries, X, gamma) @ coefficients)


def leading_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, in decreasing order, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def standardised(X: Array, fitted_on: Array | None = None) -> Array:
    known = X if fitted_on is None else fitted_on
    return np.asarray((X - known.mean(axis=0)) / known.std(axis=0))


def expit(z: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-z)))


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def roc_auc(y: Array, scores: Array, tie: float = 0.5) -> float:
    """The area under the ROC curve, for the labels 0 and 1. A tied pair counts as `tie`."""
    gaps = np.subtract.outer(scores[y == 1], scores[y == 0], dtype=float)
    return float(np.mean(gaps > 0) + tie * np.mean(gaps == 0))
