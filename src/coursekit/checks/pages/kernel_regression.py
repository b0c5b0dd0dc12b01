from functools import cache, partial
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers, parts
from ..mathematics import rbf_gram, rbf_ridge, rms, standardised

GAMMAS = [0.001, 0.01, 0.1]
GRIDS: dict[str, dict[str, list[float]]] = {
    "dummy": {},
    "linear": {},
    "ridge": {"alpha": [0.01, 0.1, 1, 10], "gamma": GAMMAS},
    "svr": {"C": [0.1, 1, 10], "epsilon": [0.1, 0.5], "gamma": GAMMAS},
}
ESTIMATORS = "sklearn.*.fit*"
SOLVE_IT_YOURSELF = "Solve the linear system yourself, without a scikit-learn estimator."


def _readings() -> tuple[Array, Array]:
    rng = np.random.default_rng(42)
    hours = np.sort(np.concatenate([rng.uniform(0, 4, 25), rng.uniform(6, 9, 15)]))
    return hours[:, None], 10 + 2 * np.sin(hours) + rng.normal(0, 0.4, 40)


def _problem(n: int, width: int) -> tuple[Array, Array, Array]:
    """Points, targets whose mean is far from zero, and queries."""
    rng = np.random.default_rng(n)
    return rng.normal(size=(n, width)), rng.normal(5, 2, size=n), rng.normal(size=(4, width))


def _ridge(X: Array, y: Array, queries: Array, gamma: float, alpha: float) -> Array:
    """With the mean target as the bias."""
    return np.asarray(rbf_ridge(X, y - y.mean(), queries, gamma, alpha) + y.mean())


def _bias_mistakes(
    X: Array, y: Array, queries: Array, gamma: float, alpha: float
) -> dict[str, Array]:
    uncentred = rbf_ridge(X, y, queries, gamma, alpha)
    return {
        "This model has no bias, so it tends to zero. Centre the targets.": uncentred,
        "You added the mean to the predictions, but did not subtract it from the targets.": (
            uncentred + y.mean()
        ),
        "These are predictions of the centred targets. Add the mean back.": (
            rbf_ridge(X, y - y.mean(), queries, gamma, alpha)
        ),
    }


@exercise("kernel-regression/rmse")
def _root_mean_squared_error(rmse: Function) -> None:
    for n in (7, 40):
        y, predicted = np.random.default_rng(0).normal([[1], [0]], size=(2, n))
        residuals = y - predicted
        mistakes = {
            "That is the mean squared error. One step is missing.": np.mean(residuals**2),
            "That is the mean absolute error. Take the square root last.": np.mean(abs(residuals)),
            "Average the squares instead of summing them.": np.linalg.norm(residuals),
            "Divide by n before you take the square root.": np.linalg.norm(residuals) / n,
            "That is the standard deviation of the residuals, which ignores a constant offset.": (
                residuals.std()
            ),
        }
        expect(rmse(y, predicted), rms(y - predicted), "rmse(y_true, predicted)", mistakes)


@exercise("kernel-regression/kernel-ridge")
def _kernel_ridge(kernel_ridge: Function) -> None:
    changed = (
        "kernel_ridge changes y in place. Build a new array instead, and then run the "
        "cell that creates the readings again."
    )
    for n, width, gamma, lam in [(9, 1, 0.7, 0.05), (6, 3, 0.2, 0.3)]:
        X, y, queries = _problem(n, width)
        with marking.forbidding(ESTIMATORS, message=SOLVE_IT_YOURSELF):
            found = kernel_ridge(X, y, queries, gamma, lam)
        mistakes = _bias_mistakes(X, y, queries, gamma, n * lam)
        mistakes["Our objective has the mean loss. Look again at the factor before I."] = _ridge(
            X, y, queries, gamma, lam
        )
        right = _ridge(X, y, queries, gamma, n * lam)
        hint = "Compare your linear system and your predictions with the formulas in the lesson."
        expect(found, right, "the predictions", mistakes, hint=hint)
    marking.call_unchanged(lambda t: kernel_ridge(X, t, queries, gamma, lam), y, message=changed)


@exercise("kernel-regression/match")
def _match(ridge_alpha: Any, library_predictions: Any) -> None:
    X, y = _readings()
    queries, n, lam = np.array([[2.0], [5.0], [20.0]]), len(y), 0.004
    weights = {
        "KernelRidge sums the squared errors, and J averages them.": lam,
        "A sum of losses is larger than their mean, so the penalty must be larger too.": lam / n,
        "That is C. The argument alpha multiplies the penalty, not the loss.": 1 / (2 * n * lam),
        "Neither objective has a factor of ½.": 2 * n * lam,
    }
    hint = "It is one number, the weight of the penalty."
    expect(ridge_alpha, n * lam, "ridge_alpha", weights, hint=hint)
    model = X, y, queries, 0.5, n * lam
    right, mistakes = _ridge(*model), _bias_mistakes(*model)
    hint = "They should equal the predictions of kernel_ridge for γ = 0.5 and λ = 0.004."
    expect(library_predictions, right, "library_predictions", mistakes, decimals=2, hint=hint)


@exercise("kernel-regression/svr-objective")
def _svr_objective(svr_objective: Function) -> None:
    for n, b, C, epsilon in [(9, 4.5, 3.0, 0.8), (6, 5.5, 0.4, 0.3)]:
        X, y, _ = _problem(n, 2)
        K, coef = rbf_gram(X, X, 0.5), np.random.default_rng(1).normal(size=n)
        residuals = y - K @ coef - b
        penalty, loss = coef @ K @ coef / 2, C * np.maximum(0, abs(residuals) - epsilon).sum()
        mistakes = {
            "The squared norm of w is not that of coef. It involves K.": coef @ coef / 2 + loss,
            "The penalty has a factor of ½.": 2 * penalty + loss,
            "In the objective with C, the losses are summed, not averaged.": penalty + loss / n,
            "Points below the tube also have a positive loss.": (
                penalty + C * np.maximum(0, residuals - epsilon).sum()
            ),
            "The loss of a point inside the tube is zero, not negative.": (
                penalty + C * (abs(residuals) - epsilon).sum()
            ),
            "The predictions need the bias b.": (
                penalty + C * np.maximum(0, abs(residuals + b) - epsilon).sum()
            ),
        }
        expect(svr_objective(coef, b, K, y, C, epsilon), penalty + loss, "the objective", mistakes)


@exercise("kernel-regression/gaussian-process")
def _gaussian_process(gaussian_process: Function) -> str:
    for n, width, gamma, noise in [(9, 1, 0.7, 0.3), (6, 3, 0.2, 0.05)]:
        X, y, queries = _problem(n, width)
        k = rbf_gram(X, queries, gamma)
        weights = np.linalg.solve(rbf_gram(X, X, gamma) + noise * np.eye(n), k)
        variance = 1 - (weights * k).sum(axis=0)
        right = _ridge(X, y, queries, gamma, noise)
        means = _bias_mistakes(X, y, queries, gamma, noise) | {
            "Return the mean first.": np.sqrt(variance),
            "noise_variance is already σ², so do not square it.": (
                _ridge(X, y, queries, gamma, noise**2)
            ),
            "The noise variance is not multiplied by n.": _ridge(X, y, queries, gamma, n * noise),
        }
        spreads = {
            "That is the variance V. Take its square root.": variance,
            "That is the standard deviation of a new reading. V does not include the noise.": (
                np.sqrt(variance + noise)
            ),
        }
        found = gaussian_process(X, y, queries, gamma, noise)
        mean, deviation = parts(found, "the mean", "the standard deviation", kind="arrays")
        expect(mean, right, "the mean", means)
        expect(deviation, np.sqrt(variance), "the standard deviation", spreads)
    call = partial(gaussian_process, X, y, queries, gamma, noise)
    return marking.remark_on_library(call, "the formulas", ESTIMATORS)


@cache
def _patients() -> tuple[Array, ...]:
    """X_dev, X_test, y_dev, y_test."""
    from sklearn.datasets import load_diabetes
    from sklearn.model_selection import train_test_split

    X, y = load_diabetes(return_X_y=True, scaled=False)
    return tuple(train_test_split(X, y, test_size=0.25, random_state=42))


def _predict(model: Any, X: Array, y: Array, queries: Array) -> Array:
    """As the page's `standardised`, whose wrappers would take longer than the fits."""
    model.fit(standardised(X), standardised(y))
    return np.asarray(model.predict(standardised(queries, X)) * y.std() + y.mean())


@cache
def _winner(name: str) -> tuple[float, Any]:
    """The best candidate's mean RMSE over the folds, and that candidate."""
    from sklearn.base import clone
    from sklearn.dummy import DummyRegressor
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import KFold, ParameterGrid
    from sklearn.svm import SVR

    X, _, y, _ = _patients()
    folds = list(KFold(5, shuffle=True, random_state=42).split(X))
    models = {
        "dummy": DummyRegressor(),
        "linear": LinearRegression(),
        "ridge": KernelRidge(kernel="rbf"),
        "svr": SVR(),
    }
    scored = []
    for hyperparameters in ParameterGrid(GRIDS[name]):
        candidate = clone(models[name]).set_params(**hyperparameters)
        errors = [rms(y[out] - _predict(candidate, X[fit], y[fit], X[out])) for fit, out in folds]
        scored.append((float(np.mean(errors)), candidate))
    return min(scored, key=lambda pair: pair[0])


def _expect_rmse(
    answer: Any, entry: str, right: float, mistakes: dict[str, Any], hint: str
) -> None:
    sign = {"An RMSE is positive. The scorer changes its sign, so that larger is better.": -right}
    # Allows for rounding to two decimals, and for SVR's solver, which stops near the optimum.
    atol = 0.007
    found = numbers(answer, entry)
    if close(found, round(right, 1)) and not close(found, right, atol):
        raise Incorrect("Keep at least two decimals.")
    expect(found, right, entry, sign | mistakes, atol=atol, hint=hint)


@exercise("kernel-regression/compare")
def _compare(cv_rmse: Any) -> None:
    X, X_test, y, y_test = _patients()
    hint = (
        "Wrap the model in standardised, and search the table's grid on the development set, "
        "with cv=folds and RMSE as the score."
    )
    answers = marking.entries(cv_rmse, GRIDS, "cv_rmse", others=True)
    for name, answer in zip(GRIDS, answers, strict=True):
        right, model = _winner(name)
        mistakes = {
            "That is the training error. Use the error on the validation folds.": (
                rms(y - _predict(model, X, y, X))
            ),
            "That is the test error. Use only the development set in this exercise.": (
                rms(y_test - _predict(model, X, y, X_test))
            ),
        }
        _expect_rmse(answer, f'cv_rmse["{name}"]', right, mistakes, hint)


@exercise("kernel-regression/test")
def _test(test_rmse: Any) -> None:
    X, X_test, y, y_test = _patients()
    hint = "Predict X_test with the searches that you fitted on the development set."
    answers = marking.entries(test_rmse, GRIDS, "test_rmse", others=True)
    for name, answer in zip(GRIDS, answers, strict=True):
        cross_validated, model = _winner(name)
        right = rms(y_test - _predict(model, X, y, X_test))
        mistakes = {
            "That is the cross-validation error, not the error on the test set.": cross_validated,
            "That is the error on the development set.": rms(y - _predict(model, X, y, X)),
            "This model was refitted on the test set, so its error is a training error.": (
                rms(y_test - _predict(model, X_test, y_test, X_test))
            ),
        }
        _expect_rmse(answer, f'test_rmse["{name}"]', right, mistakes, hint)
