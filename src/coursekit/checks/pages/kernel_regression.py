from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import KFold, ParameterGrid, train_test_split
from sklearn.svm import SVR

from ..marking import Array, Function, Incorrect, Uncopied, close, exercise, expect

GAMMAS = [0.001, 0.01, 0.1]
CONTENDERS: dict[str, tuple[Any, dict[str, list[float]]]] = {
    "dummy": (DummyRegressor(), {}),
    "linear": (LinearRegression(), {}),
    "ridge": (KernelRidge(kernel="rbf"), {"alpha": [0.01, 0.1, 1, 10], "gamma": GAMMAS}),
    "svr": (SVR(), {"C": [0.1, 1, 10], "epsilon": [0.1, 0.5], "gamma": GAMMAS}),
}


def _readings() -> tuple[Array, Array]:
    rng = np.random.default_rng(42)
    hours = np.sort(np.concatenate([rng.uniform(0, 4, 25), rng.uniform(6, 9, 15)]))
    return hours[:, None], 10 + 2 * np.sin(hours) + rng.normal(0, 0.4, 40)


def _problem(n: int, width: int) -> tuple[Array, Array, Array]:
    """Points, targets whose mean is far from zero, and queries."""
    rng = np.random.default_rng(n)
    return rng.normal(size=(n, width)), rng.normal(5, 2, size=n), rng.normal(size=(4, width))


def _rmse(y: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((y - predicted) ** 2)))


def _ridge(X: Array, y: Array, queries: Array, gamma: float, alpha: float, b: float) -> Array:
    model = KernelRidge(kernel="rbf", gamma=gamma, alpha=alpha).fit(X, y - b)
    return np.asarray(model.predict(queries) + b)


def _bias_mistakes(
    X: Array, y: Array, queries: Array, gamma: float, alpha: float
) -> dict[str, Array]:
    uncentred = _ridge(X, y, queries, gamma, alpha, 0)
    return {
        "This model has no bias, so it falls back on zero. Centre the targets.": uncentred,
        "You added the mean to the predictions, but never took it off the targets.": (
            uncentred + y.mean()
        ),
        "These predict the centred targets. Add the mean back.": (
            _ridge(X, y - y.mean(), queries, gamma, alpha, 0)
        ),
    }


@exercise("kernel-regression/rmse")
def _root_mean_squared_error(rmse: Function) -> None:
    y, predicted = np.random.default_rng(0).normal([[1], [0]], size=(2, 7))
    residuals = y - predicted
    mistakes = {
        "That is the mean squared error. One step is left.": np.mean(residuals**2),
        "That is the mean absolute error. Take the root last.": np.mean(abs(residuals)),
        "Average the squares instead of summing them.": np.linalg.norm(residuals),
        "Divide by n before you take the root.": np.linalg.norm(residuals) / len(y),
        "A standard deviation forgives a constant offset, and RMSE must not.": residuals.std(),
    }
    right = _rmse(y, predicted)
    expect(rmse(y, predicted), right, "rmse(y_true, predicted)", mistakes)


@exercise("kernel-regression/kernel-ridge")
def _kernel_ridge(kernel_ridge: Function) -> None:
    for n, width, gamma, lam in [(9, 1, 0.7, 0.05), (6, 3, 0.2, 0.3)]:
        X, y, queries = _problem(n, width)
        mistakes = _bias_mistakes(X, y, queries, gamma, n * lam)
        mistakes["Our λ goes with the mean loss. Look again at what multiplies I."] = _ridge(
            X, y, queries, gamma, lam, y.mean()
        )
        right = _ridge(X, y, queries, gamma, n * lam, y.mean())
        hint = "Add the penalty to the diagonal only, and pass gamma to both kernel matrices."
        given = y.copy()
        found = kernel_ridge(X, Uncopied(given), queries, gamma, lam)
        if not close(given, y):
            raise Incorrect(
                "kernel_ridge changes the y that it is given. Build a new array instead, and "
                "then run the cell that makes the readings again."
            )
        expect(found, right, "the predictions", mistakes, hint=hint)


@exercise("kernel-regression/match")
def _match(ridge_alpha: Any, library_predictions: Any) -> None:
    X, y = _readings()
    queries, n, lam = np.array([[2.0], [5.0], [20.0]]), len(y), 0.004
    weights = {
        "KernelRidge sums the squared errors, and J averages them.": lam,
        "A sum is larger than a mean, so its penalty must be larger too.": lam / n,
        "That is C. The argument alpha multiplies the penalty, not the loss.": 1 / (2 * n * lam),
        "Neither objective has a factor of ½.": 2 * n * lam,
    }
    hint = "It is one number, the weight of the penalty."
    expect(ridge_alpha, n * lam, "ridge_alpha", weights, hint=hint)
    expect(
        library_predictions,
        _ridge(X, y, queries, 0.5, n * lam, y.mean()),
        "library_predictions",
        _bias_mistakes(X, y, queries, 0.5, n * lam),
        atol=0.006,
        hint='Give KernelRidge kernel="rbf", gamma=0.5 and your ridge_alpha.',
    )


@exercise("kernel-regression/svr-objective")
def _svr_objective(svr_objective: Function) -> None:
    for n, b, C, epsilon in [(9, 4.5, 3.0, 0.8), (6, 5.5, 0.4, 0.3)]:
        X, y, _ = _problem(n, 2)
        K, coef = rbf_kernel(X, gamma=0.5), np.random.default_rng(1).normal(size=n)
        residuals = y - K @ coef - b
        penalty, loss = coef @ K @ coef / 2, C * np.maximum(0, abs(residuals) - epsilon).sum()
        mistakes = {
            "The squared length of w is not that of coef. It involves K.": coef @ coef / 2 + loss,
            "The penalty has a factor of ½.": 2 * penalty + loss,
            "With C, the losses are summed, not averaged.": penalty + loss / n,
            "Points below the tube pay too.": (
                penalty + C * np.maximum(0, residuals - epsilon).sum()
            ),
            "A point inside the tube pays nothing. It earns no refund.": (
                penalty + C * (abs(residuals) - epsilon).sum()
            ),
            "The predictions need the bias b.": (
                penalty + C * np.maximum(0, abs(residuals + b) - epsilon).sum()
            ),
        }
        expect(svr_objective(coef, b, K, y, C, epsilon), penalty + loss, "the objective", mistakes)


@exercise("kernel-regression/gaussian-process")
def _gaussian_process(gaussian_process: Function) -> None:
    for n, width, gamma, noise in [(9, 1, 0.7, 0.3), (6, 3, 0.2, 0.05)]:
        X, y, queries = _problem(n, width)
        k = rbf_kernel(X, queries, gamma=gamma)
        weights = np.linalg.solve(rbf_kernel(X, gamma=gamma) + noise * np.eye(n), k)
        variance = 1 - (weights * k).sum(axis=0)
        right = _ridge(X, y, queries, gamma, noise, y.mean())
        means = _bias_mistakes(X, y, queries, gamma, noise) | {
            "Return the mean first.": np.sqrt(variance),
            "noise_variance is σ² already.": _ridge(X, y, queries, gamma, noise**2, y.mean()),
            "The noise variance is not multiplied by n.": (
                _ridge(X, y, queries, gamma, n * noise, y.mean())
            ),
        }
        spreads = {
            "That is the variance V. Take its root.": variance,
            "That is the spread of a new reading. V is for the curve alone.": (
                np.sqrt(variance + noise)
            ),
        }
        found = gaussian_process(X, y, queries, gamma, noise)
        if not isinstance(found, tuple | list | np.ndarray) or len(found) != 2:
            raise Incorrect("Return two arrays: the mean and the standard deviation.")
        expect(found[0], right, "the mean", means)
        expect(found[1], np.sqrt(variance), "the standard deviation", spreads)


@cache
def _patients() -> tuple[Array, ...]:
    """X_dev, X_test, y_dev, y_test."""
    X, y = load_diabetes(return_X_y=True, scaled=False)
    return tuple(train_test_split(X, y, test_size=0.25, random_state=42))


def _predict(model: Any, X: Array, y: Array, queries: Array) -> Array:
    """As the page's `standardised`, whose wrappers would take longer than the fits."""
    centre, spread = X.mean(axis=0), X.std(axis=0)
    model.fit((X - centre) / spread, (y - y.mean()) / y.std())
    return np.asarray(model.predict((queries - centre) / spread) * y.std() + y.mean())


@cache
def _winner(name: str) -> tuple[float, Any]:
    """The best candidate's mean RMSE over the folds, and that candidate."""
    X, _, y, _ = _patients()
    folds = list(KFold(5, shuffle=True, random_state=42).split(X))
    model, grid = CONTENDERS[name]
    scored = []
    for settings in ParameterGrid(grid):
        candidate = clone(model).set_params(**settings)
        errors = [_rmse(y[out], _predict(candidate, X[fit], y[fit], X[out])) for fit, out in folds]
        scored.append((float(np.mean(errors)), candidate))
    return min(scored, key=lambda pair: pair[0])


def _expect_rmse(
    answer: Any, what: str, name: str, right: float, mistakes: dict[str, float], hint: str
) -> None:
    if not hasattr(answer, "keys") or name not in answer:
        raise Incorrect(f"{what} should be a dictionary with the keys {', '.join(CONTENDERS)}.")
    sign = {"An RMSE is positive. The scorer negates it, so that more is better.": -right}
    expect(answer[name], right, f'{what}["{name}"]', sign | mistakes, atol=0.02, hint=hint)


@exercise("kernel-regression/compare")
def _compare(cv_rmse: Any) -> None:
    X, X_test, y, y_test = _patients()
    hint = (
        "Wrap the model in standardised, and search the table's grid on the development part, "
        "with cv=folds and RMSE as the score."
    )
    for name in CONTENDERS:
        right, model = _winner(name)
        mistakes = {
            "That is the training error. Use the held-out folds.": (
                _rmse(y, _predict(model, X, y, X))
            ),
            "That is the test error. The test part is still locked away.": (
                _rmse(y_test, _predict(model, X, y, X_test))
            ),
        }
        _expect_rmse(cv_rmse, "cv_rmse", name, right, mistakes, hint)


@exercise("kernel-regression/test")
def _test(test_rmse: Any) -> None:
    X, X_test, y, y_test = _patients()
    hint = "Predict X_test with the searches that you fitted on the development part."
    for name in CONTENDERS:
        cross_validated, model = _winner(name)
        right = _rmse(y_test, _predict(model, X, y, X_test))
        mistakes = {
            "That is the error on the folds, not on the test part.": cross_validated,
            "That is the error on the development part.": _rmse(y, _predict(model, X, y, X)),
            "This model was refitted on the test part, so its error is a training error.": (
                _rmse(y_test, _predict(model, X_test, y_test, X_test))
            ),
        }
        _expect_rmse(test_rmse, "test_rmse", name, right, mistakes, hint)
