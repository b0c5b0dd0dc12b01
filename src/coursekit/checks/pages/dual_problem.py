from functools import cache, partial
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers, parts
from ..protocols import clouds


class Problem(NamedTuple):
    X: Array
    y: Array
    C: float

    def candidates(self, alpha: Array) -> Array:
        """The bias that would put each point on the margin."""
        return np.asarray(self.y - self.X @ ((alpha * self.y) @ self.X))

    def limits(self, alpha: Array) -> tuple[Array, Array]:
        """How far each αy can increase, and how far it can decrease."""
        up = np.where(self.y > 0, self.C - alpha, alpha)
        return up, self.C - up

    def bounds(self, alpha: Array) -> tuple[Array, Array]:
        """The lower and the upper bound on b that each point's KKT conditions give."""
        candidates, (up, down) = self.candidates(alpha), self.limits(alpha)
        return np.where(up > 1e-9, candidates, -np.inf), np.where(down > 1e-9, candidates, np.inf)

    def violation(self, alpha: Array) -> float:
        lower, upper = self.bounds(alpha)
        return float(lower.max() - upper.min())

    def step(self, alpha: Array, i: int, j: int) -> Array:
        candidates, (up, down) = self.candidates(alpha), self.limits(alpha)
        unclipped = (candidates[i] - candidates[j]) / np.sum((self.X[i] - self.X[j]) ** 2)
        moved = alpha.copy()
        moved[[i, j]] += min(unclipped, up[i], down[j]) * self.y[[i, j]] * [1, -1]
        return moved

    def solve(self) -> tuple[Array, float]:
        """The optimal coefficients and bias."""
        alpha = np.zeros(len(self.y))
        while self.violation(alpha) > 1e-8:
            lower, upper = self.bounds(alpha)
            alpha = self.step(alpha, int(lower.argmax()), int(upper.argmin()))
        lower, upper = self.bounds(alpha)
        # Rounded, so that a coefficient at a bound is exactly equal to it.
        return alpha.round(12), float(lower.max() + upper.min()) / 2


@cache
def _solved(C: float) -> tuple[Problem, Array, float]:
    """Unequal, shuffled classes away from the origin, so that few mistakes cancel."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([-1, 1], [14, 10]))
    problem = Problem(rng.normal(size=(24, 3)) + 0.5 * y[:, None] + 1, y, C)
    return problem, *problem.solve()


@exercise("dual-problem/multiplier")
def _multiplier(multipliers: Any) -> None:
    limits = np.array([4, -1])
    peaks = 2 * (limits - 1)
    right = np.maximum(0, peaks)
    mistakes = {
        "A Lagrange multiplier cannot be negative. Where is D largest for α ≥ 0?": peaks,
        "Those are the best values of w. Which multipliers give them?": 1 + right / 2,
        "Those are the values of the objective. Which multipliers give them?": right**2 / 4,
        "This objective has no ½ in front, so its derivative has a factor 2.": right / 2,
        "Put the multiplier for c = 4 first.": right[::-1],
    }
    expect(multipliers, right, "multipliers", mistakes, hint="Minimise L over w first.")


@exercise("dual-problem/two-points")
def _two_points(alpha_dear: Any, alpha_cheap: Any) -> None:
    X, y = np.array([[1.0, 1.0], [4.0, 5.0]]), np.array([-1, 1])
    large_c, small_c = (Problem(X, y, C).solve()[0] for C in (1, 0.05))
    signed = "Do not multiply the coefficients by their labels. A coefficient is never negative."
    mistakes = {
        signed: large_c * y,
        "Check D. Both coefficients count in Σαᵢ, and the squared norm has a ½.": large_c / 2,
        "D contains the squared norm of w, not the norm.": large_c * np.linalg.norm(X[1] - X[0]),
        "C is an upper bound on the coefficients. They need not reach it.": np.ones(2),
    }
    hint = "Use the equality constraint to remove one unknown."
    expect(alpha_dear, large_c, "alpha_dear", mistakes, hint=hint)
    mistakes = {signed: small_c * y, "Does this satisfy the box constraint at C = 0.05?": large_c}
    expect(alpha_cheap, small_c, "alpha_cheap", mistakes)


@exercise("dual-problem/sort")
def _sort(alpha: Any, counts: Any) -> None:
    X, y = clouds()
    problem = Problem(X, y, 1)
    optimal, b = problem.solve()
    mistakes = {
        "dual_coef_ holds the products αᵢyᵢ. Remove the labels from them.": optimal * y,
        "Give every row of X a coefficient, the non-support vectors too.": optimal[optimal > 0],
    }
    expect(alpha, optimal, "alpha", mistakes, atol=1e-4, hint="support_ gives the rows.")
    zero, bounded = np.sum(optimal == 0), np.sum(optimal == problem.C)
    free = len(y) - zero - bounded
    errors = np.sum(1 + y * (b - problem.candidates(optimal)) < 0)
    miscounts = {
        "The order is non-support vectors, free, bounded.": [bounded, free, zero],
        "Put the free support vectors before the bounded ones.": [zero, bounded, free],
        "A bounded support vector is not free as well.": [zero, free + bounded, bounded],
        "Count by coefficient. A bounded support vector need not be misclassified.": [
            zero,
            free + bounded - errors,
            errors,
        ],
    }
    hint = "Compare each coefficient with 0 and with C."
    expect(counts, np.array([zero, free, bounded]), "counts", miscounts, hint=hint)


@exercise("dual-problem/recover")
def _recover(recover: Function) -> None:
    for (X, y, C), alpha, b in map(_solved, (0.5, 2)):
        found_w, found_b = parts(recover(X, y, alpha, C), "w", "b")
        w = (alpha * y) @ X
        expect(found_w, w, "w", {"In w, each point is also multiplied by its label.": alpha @ X})
        candidates, free = y - X @ w, (alpha > 0) & (alpha < C)
        mistakes = {
            "Your mean includes the bounded support vectors, which need not be on the margin. "
            "Compare each coefficient with the C that is passed in.": candidates[alpha > 0].mean(),
            "Your mean includes the non-support vectors, which need not be on the margin.": (
                candidates[alpha < C].mean()
            ),
            "Only some of the points must be on the margin. Which ones?": candidates.mean(),
            "The bias has the wrong sign.": -b,
            "On the margin, the score of a point equals its label, which may be −1.": (
                (1 - X @ w)[free].mean()
            ),
        }
        expect(found_b, b, "b", mistakes, atol=1e-4, hint="Use the C that is passed in.")
        if not close(recover(X, y, alpha.clip(5e-10, C - 5e-10), C)[1], b, 1e-4):
            raise Incorrect(
                "A rounding error can leave a coefficient just inside the box. Allow a difference "
                "of 1e-9 at both bounds."
            )


@exercise("dual-problem/move")
def _move(move_pair: Function) -> None:
    def moved(others: tuple[Any, ...], alpha: Array) -> Any:
        return move_pair(alpha, *others)

    C, i, j = 2.0, 2, 0
    in_place = "move_pair changes alpha itself. Work on a copy, and return the copy."
    # With every pair of labels, each side of the box is the nearest in one of these starts.
    starts = [(0.3, 0.9), (1.7, 0.9), (0.9, 0.3), (0.9, 1.7)]
    parabolas = [(0.4, 4.0), (6.0, 2.0), (1.0, 0.0)]
    for (slope, curvature), start, labels in product(parabolas, starts, product((1, -1), repeat=2)):
        alpha, y = np.array([start[1], 0.5, start[0]]), np.array([labels[1], 1, labels[0]])
        direction = np.array([-y[j], 0, y[i]])
        limit = np.where(direction > 0, C - alpha, alpha)[[i, j]].min()
        peak = slope / curvature if curvature else np.inf
        t = min(peak, limit)
        mistakes = {
            "Nothing has moved. Return the new coefficients.": alpha,
            "The step goes the wrong way: αᵢyᵢ should increase.": alpha - t * direction,
            "The labels set the directions: αᵢ changes by yᵢt, and αⱼ by −yⱼt.": (
                alpha + t * direction * y
            ),
        }
        if not curvature:
            mistakes = {"With no curvature, the gain always increases. What limits t then?": alpha}
        else:
            mistakes |= {
                "A coefficient has left the box. Clip the step.": alpha + peak * direction,
                "Clipping each coefficient separately violates the equality constraint.": (
                    np.clip(alpha + peak * direction, 0, C)
                ),
            }
        # NumPy's zero, as a squared distance would be: dividing by it gives infinity, no error.
        parabola = np.float64(slope), np.float64(curvature)
        move = partial(moved, (y, i, j, *parabola, C))
        found = marking.call_unchanged(move, alpha, message=in_place)
        hint = (
            f"It was tried with αᵢ = {alpha[i]}, yᵢ = {y[i]}, αⱼ = {alpha[j]}, yⱼ = {y[j]}, "
            f"slope {slope}, curvature {curvature} and C = {C}."
        )
        expect(found, alpha + t * direction, "the new coefficients", mistakes, hint=hint)


def _expect_feasible(alpha: Array, problem: Problem) -> None:
    if alpha.shape != problem.y.shape or not np.isfinite(alpha).all():
        raise Incorrect(f"Expected {len(problem.y)} finite coefficients, one for each point.")
    if alpha.min() < -1e-6 and (alpha * problem.y).min() > -1e-6:
        raise Incorrect("Return the coefficients αᵢ, not the products αᵢyᵢ.")
    if alpha.min() < -1e-6 or alpha.max() > problem.C + 1e-6:
        raise Incorrect(f"A coefficient has left the box. The solver was given C = {problem.C}.")
    if abs(alpha @ problem.y) > 1e-6:
        raise Incorrect("The equality constraint is violated. Does move_pair pass its own check?")


def _expect_smo_steps(path: Array, problem: Problem) -> None:
    """Other pairs and step lengths can reach the optimum too. Tied pairs are all accepted."""
    for number, (before, after) in enumerate(pairwise(path), 1):
        change = (after - before) * problem.y
        if not change.any() or np.sum(abs(change) > 1e-9) > 2:
            raise Incorrect(f"Step {number} should change exactly one pair of coefficients.")
        if abs(change).max() < 1e-9:
            continue  # Such a step only removes a rounding error at a bound.
        i, j = int(change.argmax()), int(change.argmin())
        lower, upper = problem.bounds(before)
        if lower[i] - upper[j] < problem.violation(before) - 1e-7:
            raise Incorrect(
                f"Step {number} does not update the maximal violating pair. Check the candidate "
                "biases, and compute them again before each step."
            )
        if not close(after, problem.step(before, i, j)):
            raise Incorrect(
                f"Step {number} updates the right pair by the wrong amount. Check the slope, the "
                "curvature and the C that you use."
            )


@exercise("dual-problem/smo")
def _smo(smo: Function) -> None:
    for problem, optimal, _ in map(_solved, (0.5, 2)):
        path = numbers(smo(*problem), "the path")
        if path.ndim != 2 or path.shape[1] != len(optimal):
            raise Incorrect(
                f"Return the whole path, a row of {len(optimal)} coefficients for each step. "
                f"Yours has shape {path.shape}."
            )
        if len(path) > 1 and path.any() and (path == path[0]).all():
            raise Incorrect("Every row is the same array. Copy the coefficients before a step.")
        if path[0].any():
            raise Incorrect("The first row should be the start, with all coefficients at zero.")
        _expect_feasible(path[-1], problem)
        if len(path) > 1 and (path[-1] == path[-2]).all():
            raise Incorrect("The last row repeats. Record a row only after a pair has changed.")
        _expect_smo_steps(path, problem)
        hint = "Continue until the slope is less than tol."
        expect(path[-1], optimal, "the final coefficients", atol=1e-3, hint=hint)
    if len(smo(*problem, max_steps=3)) != 4:
        raise Incorrect("With max_steps=3, the path should hold the start and three steps.")
    slopes = [problem.violation(row) for row in numbers(smo(*problem, tol=0.3), "the path")]
    if [slope < 0.3 for slope in slopes] != [False] * (len(slopes) - 1) + [True]:
        raise Incorrect("Stop as soon as the slope is less than the tol that is passed in.")


@exercise("dual-problem/gram")
def _gram(smo_gram: Function) -> None:
    def ask(problem: Problem, **limits: float) -> tuple[Array, Any]:
        result = smo_gram(problem.X @ problem.X.T, problem.y, problem.C, **limits)
        found, bias = parts(result, "alpha", "b")
        alpha = numbers(found, "alpha")
        _expect_feasible(alpha, problem)
        return alpha, bias

    for problem, optimal, b in map(_solved, (0.5, 2)):
        alpha, bias = ask(problem)
        hint = "K already holds the dot products. Check your candidate biases and curvature."
        expect(alpha, optimal, "the final coefficients", atol=1e-3, hint=hint)
        mistakes = {
            "The bias has the wrong sign.": -b,
            "A midpoint is half of the sum.": 2 * b,
            "b is almost 0 here. Take the midpoint of the two values, not their difference.": 0,
        }
        expect(bias, b, "b", mistakes, atol=1e-3)
    path = [np.zeros(len(optimal)), *(ask(problem, max_steps=k)[0] for k in range(1, 7))]
    if np.count_nonzero(path[1]) != 2:
        raise Incorrect("With max_steps=1, exactly one pair should change.")
    _expect_smo_steps(np.array(path), problem)
    if not 1e-3 < problem.violation(ask(problem, tol=0.3)[0]) < 0.3:
        raise Incorrect("Stop as soon as the slope is less than the tol that is passed in.")
    # With a free support vector, many formulas give the same bias. This problem has none.
    bounded = Problem(np.array([[0.0], [1], [3], [7]]), np.array([-1, -1, 1, 1]), 0.01)
    hint = "No support vector was free in this test. Use the midpoint that the exercise describes."
    expect(ask(bounded)[1], bounded.solve()[1], "b", hint=hint)
