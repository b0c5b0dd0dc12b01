"""Train one two-class SVM by improving a working set of its weights at a time.

A point's weight is α y, and its residual is y - f(x) without the bias. Raising one weight and
lowering another improves the dual if the first has the larger residual. So the weights are optimal
when none that may rise has a residual larger, by `tol`, than one that may fall. libsvm stops there
too. Every round starts from the last, and a weight that stays at a bound costs nothing more.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from .kernels import Array, Kernel
from .rows import KernelRows
from .steps import newton_steps, smo_steps

# How many weights a round takes up: from the bounds in each direction, and from between them.
_FIRST, _FROM_BOUNDS, _FREE = 100, 150, 800
_NEAR_MISSES = 50
# The share of points inside the first margin above which rounds cost more than one whole solve.
_MOST = 0.7
# About five rounds, after which an easy problem has been solved without a Newton step.
_PATIENCE = 1.5e7


@dataclass
class Machine:
    """The score of x is `weights` · k(points[support], x) + `bias`."""

    support: Array
    weights: Array
    bias: float


class IllConditioned(Exception):
    """Training has stalled, or even float64 could move a score by more than the tolerance."""


def train(
    kernel: Kernel,
    embed: Callable[[DTypeLike], Array],
    limits: Array,
    tol: float,
    budget: int,
    threads: int,
    may_give_up: bool,
) -> Machine | None:
    """`embed` gives the points in a precision. Each weight lies between 0 and its limit, ±C.

    Given up, it returns None after one small round, if nearly every point lies inside the margin.
    """
    signs, lowest, highest = np.sign(limits), np.minimum(limits, 0), np.maximum(limits, 0)
    weights, residuals = np.zeros(len(limits)), signs.copy()
    rows = KernelRows(kernel, embed(np.float32), budget // 2, threads)
    if rows.rounding * np.abs(limits).max() > tol:
        rows = KernelRows(kernel, embed(np.float64), budget // 2, threads)
    rng = np.random.default_rng(0)
    count, is_hard, effort, squared_steps = _FIRST, False, 0.0, 0.0
    # Several times what the hardest tables take.
    for done in range(1000 + len(limits) // 10):
        may_rise, may_fall = weights < highest, weights > lowest
        top = np.where(may_rise, residuals, -np.inf).argmax()
        bottom = np.where(may_fall, residuals, np.inf).argmin()
        gap, free = residuals[top] - residuals[bottom], np.flatnonzero(may_rise & may_fall)
        bias = residuals[free if len(free) else [top, bottom]].mean()
        if gap < tol:
            support = np.flatnonzero(weights)
            # Rounding errors have random signs, so it is their squares that add up.
            if rows.rounding * squared_steps**0.5 <= tol:
                return Machine(support, weights[support], bias)
            if rows.dtype == np.float64:
                break
            rows = KernelRows(kernel, embed(np.float64), budget // 2, threads)
            residuals = signs - rows.combine(support, weights[support])
            continue

        if may_give_up and done == 1 and np.mean(signs * (residuals - bias) > 0) > _MOST:
            return None
        slopes, low, high = residuals - bias, lowest - weights, highest - weights
        steps = None
        size = min(len(free), int((budget / (2 * rows.dtype.itemsize)) ** 0.5))
        # Tried whenever SMO has spent about as long as it takes, so at worst it doubles the time.
        if len(free) > _FREE / 2 and effort > _PATIENCE + 1.5 * size**2 * (1 + size / 1000):
            moves, effort = np.sort(rng.choice(free, size, replace=False)), 0
            steps = newton_steps(rows.gram(moves), slopes[moves], low[moves], high[moves])
        if steps is None:
            rising, falling = _choose(slopes, may_rise, may_fall, weights != 0, count, rng)
            rising, falling = np.union1d(rising, top), np.union1d(falling, bottom)
            moves, room = np.append(rising, falling), np.append(high[rising], low[falling])
            # A rough answer will do where an exact one is dear, or would be undone at once.
            goal = max(tol / 2, gap * (0.1 if is_hard or len(free) > _FREE else 0.002))
            steps, iterations = smo_steps(rows.gram(moves), slopes[moves], room, goal)
            is_hard = iterations > len(moves) * (0.3 if is_hard else 2)
            count = min(2 * count, _FROM_BOUNDS)
            effort += len(moves) * (len(moves) + iterations + len(limits) / 8)

        net = np.bincount(moves, steps, len(weights))
        changed = np.flatnonzero(net)
        change = net[changed]
        weights[changed] += change
        for bound, room in [(lowest, low), (highest, high)]:
            # Rounding must not leave a weight a hair's breadth from its bound.
            arrived = changed[np.abs(change - room[changed]) <= 1e-12 * np.abs(change)]
            weights[arrived] = bound[arrived]
        residuals -= rows.combine(changed, change)
        squared_steps += float(change @ change)
        if not change @ (slopes[changed] + residuals[changed] - bias) > 0:
            break
    raise IllConditioned


def _choose(
    slopes: Array,
    may_rise: Array,
    may_fall: Array,
    is_support: Array,
    count: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """The weights that may rise in this round, and those that may fall."""
    is_free = may_rise & may_fall
    is_noisy = is_support.sum() > 2 * is_free.sum()
    # Near misses go in too. Otherwise each round would push a last few points into the margin.
    rising, falling = (
        _most_eager(
            urge,
            at_bound,
            min(count, np.sum(urge[at_bound] > 0) + _NEAR_MISSES),
            rng if is_noisy else None,
        )
        for urge, at_bound in [(slopes, ~may_fall), (-slopes, ~may_rise)]
    )
    free = _most_eager(np.abs(slopes), is_free, _FREE, rng)
    # A few free weights may move either way. Of many, each may go only where it leans.
    lean = slopes[free] * (is_free.sum() > _FREE)
    return np.append(rising, free[lean >= 0]), np.append(falling, free[lean <= 0])


def _most_eager(slopes: Array, among: Array, count: int, rng: np.random.Generator | None) -> Array:
    """The steepest points; or, given `rng`, mostly a random choice of those that slope upwards.

    In overlapping classes the steepest lie close together, and moving a few satisfies them all.
    """
    positions = np.flatnonzero(among)
    if len(positions) <= count:
        return positions
    merit = slopes[positions]
    if merit.min() == merit.max():
        return positions[:: len(positions) // count][:count]
    if rng:
        steepest = np.argpartition(-merit, count // 4)[: count // 4]
        merit = np.where(merit > 0, rng.random(len(merit)), merit)
        merit[steepest] = 1
    return positions[np.argpartition(-merit, count)[:count]]
