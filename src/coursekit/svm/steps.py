"""Two ways to improve some of the weights while the others stay as they are.

Both seek steps s, adding up to 0 and within their bounds, that maximise slopes·s - s·gram·s / 2.
"""

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from sklearn import config_context
from sklearn.svm import SVC

from .kernels import Array
from .rows import submatrix

# Far steeper than any violation, once those have been scaled to at most 1.
_PULL = 1e6
_NEWTON_TRIES = 8


def smo_steps(gram: Array, slopes: Array, room: Array, tol: float) -> tuple[Array, int]:
    """Steps from 0 towards `room`, found by libsvm, and how many iterations that took.

    libsvm always starts from 0 and gives every point the slope ±1. So each step poses as the α of
    a point whose label is its direction, and two further points correct the slopes. Their
    negative diagonal drives both to their limit of 1, and the first one's row holds the correction.
    """
    # In units of the worst violation, so that float32 can hold the slopes that matter.
    size, unit = len(room), slopes[room > 0].max() - slopes[room < 0].min()
    directions = np.append(np.where(room > 0, 1, -1), [1, -1])
    problem = np.empty((size + 2, size + 2))
    problem[:size, :size], problem[:, size:], problem[size:] = gram, 0, 0
    # libsvm rounds the matrix to float32.
    _steady(problem[:size, :size], np.float32, 1)
    problem[size, :size] = directions[:size] - slopes / unit
    problem[[-2, -1], [-2, -1]] = -_PULL
    solver = SVC(kernel="precomputed", tol=tol / unit, random_state=0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver.fit(problem, directions, np.append(np.abs(room) / unit, [1, 1]))
    steps = np.zeros(size + 2)
    steps[solver.support_] = solver.dual_coef_[0] * unit
    return steps[:size], int(solver.n_iter_[0])


def newton_steps(gram: Array, slopes: Array, low: Array, high: Array) -> Array | None:
    """Solve for the peak directly, holding at its bound any step that overshoots. May fail.

    SMO crawls when thousands of weights lie between their bounds; a factorisation does not.
    """
    size, dtype = len(slopes), gram.dtype
    _steady(gram, dtype, 10)
    steps, loose = np.zeros(size), np.arange(size)
    for _ in range(_NEWTON_TRIES):
        steps[loose] = 0
        sides = np.column_stack([slopes - gram @ steps.astype(dtype), np.ones(size)])[loose]
        try:
            part = submatrix(gram, loose, loose)
            factor = cho_factor(part.T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            return None
        peak, shift = cho_solve(factor, sides.astype(dtype), check_finite=False).T.astype(float)
        steps[loose] = peak - shift * (peak.sum() + steps.sum()) / shift.sum()
        del part, factor
        fits = (low <= steps) & (steps <= high)
        if fits.all():
            return steps if steps @ (slopes - gram @ steps.astype(dtype) / 2) > 0 else None
        steps, loose = steps.clip(low, high), loose[fits[loose]]
        if not len(loose):
            break
    return None


def _steady(gram: Array, precision: DTypeLike, times: float) -> None:
    """Add to the diagonal enough to outweigh rounding, since a Gram matrix is often singular.

    That shortens a step in a flat direction, and leaves the optimum where it is.
    """
    rounding = np.finfo(precision).eps * np.abs(gram.diagonal()) * len(gram) ** 0.5
    gram[np.diag_indices(len(gram))] += times * rounding
