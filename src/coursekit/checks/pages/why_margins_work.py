import numpy as np

from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers, parts


def _separable(seed: int, d: int) -> tuple[Array, Array, Array]:
    """Points, labels and separating weights. Whole numbers make a score of zero exact."""
    rng = np.random.default_rng(seed)
    X, w = rng.integers(-6, 7, (30, d)).astype(float), np.arange(1.0, d + 1)
    X = X[X @ w != 0]
    return X, np.where(X @ w > 0, 1, -1), w


def _run_perceptron(X: Array, y: Array, passes: int) -> tuple[Array, list[int]]:
    """The final weights, and the row of each mistake."""
    w, rows = np.zeros(X.shape[1]), []
    for _ in range(passes):
        for i in range(len(y)):
            if y[i] * (w @ X[i]) <= 0:
                w += y[i] * X[i]
                rows.append(i)
    return w, rows


@exercise("why-margins-work/perceptron")
def _perceptron(perceptron: Function) -> None:
    for X, y, _ in (_separable(0, 3), _separable(1, 5)):
        found, count = parts(perceptron(X, y), "w", "mistakes")
        w, rows = _run_perceptron(X, y, 200)
        mistakes = {
            "The weights never left zero. A score of zero counts as a mistake.": 0 * w,
            "One pass is not enough. Repeat until a pass has no mistake.": (
                _run_perceptron(X, y, 1)[0]
            ),
        }
        hint = "Start at zero, visit the rows in order, and update after each mistake."
        expect(found, w, "w", mistakes, hint=hint)
        miscounts = {
            "Count the mistakes of all the passes, not only the last.": 0,
            "A point counts again each time that it is a mistake.": len(set(rows)),
        }
        expect(count, len(rows), "mistakes", miscounts, hint="Count every update.")
    w, rows = _run_perceptron(X, y, 2)
    found, count = parts(perceptron(X, y, max_passes=2), "w", "mistakes")
    if not close(found, w) or not close(count, len(rows)):
        raise Incorrect("With max_passes=2, stop after exactly two passes through the rows.")


@exercise("why-margins-work/mistake-bound")
def _mistake_bound(mistake_bound: Function) -> None:
    for X, y, direction in (_separable(0, 3), _separable(1, 5)):
        # Without the shift, the bound would be a whole number, and rounding would go unnoticed.
        X, w = X / 7, 3 * direction + 0.01
        lengths, margins = np.linalg.norm(X, axis=1), y * (X @ w) / np.linalg.norm(w)
        R, rho = lengths.max(), margins.min()
        right = (R / rho) ** 2
        mistakes = {
            "The theorem needs a vector of length 1. Use geometric margins.": right / (w @ w),
            "The bound is the square of this ratio.": R / rho,
            "ρ is the distance to the nearest point, not the width of the margin.": right / 4,
            "Every point must have a margin of at least ρ, so a mean will not do.": (
                (R / margins.mean()) ** 2
            ),
            "R must be at least the length of every point, so a mean will not do.": (
                (lengths.mean() / rho) ** 2
            ),
            "R is the length of one row, not of the whole array.": np.sum(X**2) / rho**2,
            "Do not round the bound down.": np.floor(right),
            "Do not round the bound up.": np.ceil(right),
        }
        hint = "Print R and ρ, and compare each with the conditions of the theorem."
        expect(mistake_bound(X, y, w), right, "the bound", mistakes, hint=hint)


@exercise("why-margins-work/bias-variance")
def _bias_variance(bias_variance: Function) -> None:
    rng = np.random.default_rng(0)
    for models, points in ((7, 12), (9, 9)):
        best = rng.choice([-1.0, 1.0], points)
        predictions = best * rng.choice([-1, 1], (models, points), p=[0.3, 0.7])
        bias, variance = parts(bias_variance(predictions, best), "squared bias", "variance")
        errors, spread = predictions.mean(axis=0) - best, predictions.var(axis=0).mean()
        mistakes = {
            "Return the squared bias first.": spread,
            "That is the whole squared error. Take the mean prediction first.": (
                np.mean((predictions - best) ** 2)
            ),
            "Square the bias at each point, before the mean over the points.": errors.mean() ** 2,
            "Return the squared bias, not its absolute value.": abs(errors).mean(),
        }
        expect(bias, np.mean(errors**2), "the squared bias", mistakes)
        mistakes = {
            "Take the variance over the models, separately at each point.": predictions.var(),
            "That is the variance over the points. Each row is one model.": (
                predictions.var(axis=1).mean()
            ),
            "Divide by the number of models, so that the two terms add up to the error.": (
                predictions.var(axis=0, ddof=1).mean()
            ),
        }
        expect(variance, spread, "the variance", mistakes)


def _least_squares(X: Array, y: Array) -> tuple[Array, float]:
    """A quick stand-in for an SVM. The learner's function sees only its w and b."""
    solution = np.linalg.lstsq(np.column_stack([X, np.ones(len(y))]), y, rcond=None)[0]
    return solution[:-1], float(solution[-1])


@exercise("why-margins-work/leave-one-out")
def _leave_one_out(leave_one_out: Function) -> None:
    received: list[list[tuple[float, ...]]] = []

    def examples(X: Array, y: Array) -> list[tuple[float, ...]]:
        return sorted(map(tuple, np.column_stack([X, y])))

    def train(X: Array, y: Array) -> tuple[Array, float]:
        if len(X) != len(y):
            raise ValueError("X and y must lose the same row.")
        received.append(examples(X, y))
        return _least_squares(X, y)

    for seed, n in ((0, 20), (1, 25)):
        rng = np.random.default_rng(seed)
        y = rng.choice([-1, 1], n)
        X = rng.normal(size=(n, 6)) + 0.3 * y[:, None] + 3
        w, b = _least_squares(X, y)
        support = rng.permutation(np.flatnonzero(y * (X @ w + b) < 0.7))
        rounds = [(np.delete(X, i, axis=0), np.delete(y, i)) for i in support]
        received.clear()
        found = leave_one_out(train, X, y, support)
        if len(received) != len(support):
            raise Incorrect(
                f"Call train once for each row in support. There were {len(support)} such rows, "
                f"and {len(received)} calls."
            )
        if sorted(received) != sorted(examples(*kept) for kept in rounds):
            raise Incorrect("Each round must train on all the points except one row of support.")
        fits = [_least_squares(*kept) for kept in rounds]
        products = np.array([w @ X[i] for i, (w, _) in zip(support, fits, strict=True)])
        wrong = np.sum(y[support] * (products + [b for _, b in fits]) <= 0)
        mistakes = {
            "Divide by the number of all the points.": wrong / len(support),
            "Return a fraction, not a count.": wrong,
            "That is the bound. Count only the points that are misclassified.": len(support) / n,
            "That is the accuracy. Return the error.": 1 - wrong / n,
        }
        hint = "Score the deleted point with the w and the b of its own round."
        expect(found, wrong / n, "the error", mistakes, hint=hint)
    if not close(leave_one_out(lambda X, y: (0 * X[0], 0.0), X, y, support), len(support) / n):
        raise Incorrect("A score of exactly zero counts as a mistake.")


@exercise("why-margins-work/shatter")
def _shatter(fit_exactly: Function) -> None:
    rng = np.random.default_rng(0)
    for n, d in ((5, 8), (6, 6), (3, 40)):
        X, y = rng.normal(size=(n, d)) + 1, rng.permutation(np.resize([-1, 1], n))
        w = numbers(fit_exactly(X, y), "w")
        if n != d and close(w, np.linalg.solve(X @ X.T, y)):
            raise Incorrect("Those are the coefficients of the points. Build w from them.")
        if w.shape != (d,):
            raise Incorrect(f"Expected shape ({d},) for w, but got {w.shape}.")
        if close(w, y @ X):
            raise Incorrect("Each point also changes the scores of the others. Allow for that.")
        if not close(X @ w, y) and (y * (X @ w) > 0).all():
            raise Incorrect("The signs are right, but each score must equal its label.")
        expect(X @ w, y, "the scores of your weights", hint="They should equal the labels.")


@exercise("why-margins-work/rademacher")
def _rademacher(rademacher: Function) -> None:
    rng = np.random.default_rng(0)
    for n, draws, radius in ((8, 5, 3.0), (6, 11, 0.5)):
        X, signs = rng.normal(size=(n, 3)), rng.choice([-1, 1], (draws, n))
        maxima = np.linalg.norm(signs @ X, axis=1) / n
        right = radius * maxima.mean()
        mistakes = {
            "The best weights are as long as the radius allows.": right / radius,
            "The definition divides by the number of points.": right * n,
            "Divide by the number of points, not the number of draws.": right * n / draws,
            "sᵀKs is a squared length.": radius * n * np.mean(maxima**2),
            "Take the square root for each draw, before the mean.": (
                radius * np.sqrt(np.mean(maxima**2))
            ),
            "The maximum is over the weights. Take the mean over the draws.": radius * maxima.max(),
            "That is an upper bound. Use the signs that are passed in.": (
                radius * np.linalg.norm(X) / n
            ),
        }
        expect(rademacher(X @ X.T, signs, radius), right, "the estimate", mistakes)


@exercise("why-margins-work/margin-bound")
def _margin_bound(margin_bound: Function) -> None:
    rng = np.random.default_rng(0)
    for n, rho, delta in ((400, 1.5, 0.1), (12, 0.4, 0.02)):
        y, w = rng.choice([-1, 1], n), np.array([2.0, 1.0, -0.5])
        X = rng.normal(size=(n, 3)) + 0.6 * y[:, None]
        shortfall = 1 - y * (X @ w) / np.linalg.norm(w) / rho
        ramp, capacity = shortfall.clip(0, 1).mean(), 2 * np.linalg.norm(X) / (n * rho)
        chance = 3 * np.sqrt(np.log(2 / delta) / (2 * n))
        right = ramp + capacity + chance
        other_losses = {
            "Scale w to length 1 before you compute the margins.": (
                (1 - y * (X @ w) / rho).clip(0, 1)
            ),
            "The ramp loss is never above 1.": shortfall.clip(0, None),
            "The first term is the ramp loss, not the training error.": shortfall >= 1,
            "A point between 0 and ρ has a ramp loss of less than 1.": shortfall > 0,
        }
        mistakes = {text: loss.mean() + capacity + chance for text, loss in other_losses.items()}
        mistakes |= {
            "The second term has a factor of 2.": right - capacity / 2,
            "Divide the second term by ρ.": ramp + capacity * rho + chance,
            "Use the trace. The longest point gives a larger bound.": (
                ramp + 2 * np.linalg.norm(X, axis=1).max() / (rho * np.sqrt(n)) + chance
            ),
            "The third term is missing.": ramp + capacity,
            "Return the sum even if it is above 1.": min(right, 1),
        }
        hint = "Print the three terms, and compare each with the theorem."
        expect(margin_bound(X, y, w, rho, delta), right, "the bound", mistakes, hint=hint)
