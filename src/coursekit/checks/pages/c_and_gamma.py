from functools import cache, partial
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, among, close, exercise, expect, numbers, parts
from ..mathematics import pairwise_distances, rbf_gram
from ..protocols import Split, fold_scores, scaled, svm

SWEEPS = {"C": np.logspace(-3, 5, 9), "gamma": np.logspace(-2, 3, 6)}
CS, GAMMAS = [0.1, 1, 10, 100, 1000], [0.01, 0.1, 1, 10, 100]
# A few training points lie so near a boundary that the solver's tolerance decides their side.
ONE_TRAINING_POINT = 0.004


@cache
def _moons() -> Split:
    from sklearn.datasets import make_moons
    from sklearn.model_selection import train_test_split

    X, moon = make_moons(500, noise=0.25, random_state=42)
    y = 2 * moon - 1
    rng = np.random.RandomState(30)
    corrupted = rng.permutation(len(X))[:30]
    X[corrupted] += rng.multivariate_normal([0, 0], np.eye(2), 30)
    y[corrupted] *= -1
    rest, test = train_test_split(np.arange(len(X)), test_size=0.2, random_state=42)
    train, val = train_test_split(rest, test_size=0.2, random_state=42)
    return Split(X[train], X[val], X[test], y[train], y[val], y[test])


@cache
def _errors(name: str, *, default_C: bool = False, scaler: bool = False) -> Array:
    """The sweep of `name`, in three rows: training, validation and test errors."""
    data = _moons()
    sets = list(zip(data[:3], data[3:], strict=True))
    errors = []
    for value in SWEEPS[name]:
        hyperparameters = {"C": 1 if default_C else 10} | {name: value}
        model = scaled(svm(**hyperparameters), scaler).fit(*sets[0])
        errors.append([1 - model.score(X, y) for X, y in sets])
    return np.transpose(errors)


def _expect_sweep(name: str, train_errors: Any, val_errors: Any) -> None:
    training, validation, test = _errors(name)

    def mistakes(row: int) -> dict[str, Any]:
        right = _errors(name)[row]
        known = {
            "Those are accuracies. The error is the fraction that is misclassified.": 1 - right,
            "The training and validation errors are swapped.": (validation, training)[row],
            "Those errors come from the test set. Keep it for the final evaluation.": test,
            "Use no scaler in this lesson.": lambda: _errors(name, scaler=True)[row],
        }
        if name == "gamma":
            known["The default C is 1, but this sweep uses C = 10."] = lambda: _errors(
                name, default_C=True
            )[row]
        return known

    fixed = 'gamma="scale"' if name == "C" else "C=10"
    hint = f"The models should have {fixed}, use the training set, and follow {name}_values."
    for row, (part, answer) in enumerate([("train", train_errors), ("val", val_errors)]):
        right, what = _errors(name)[row], f"{name}_{part}_errors"
        expect(answer, right, what, mistakes(row), atol=ONE_TRAINING_POINT, hint=hint)


def _position_of_choice(name: str, chosen: Any) -> int:
    """Where the choice lies in its sweep, provided that it ties for the best on validation."""
    value = numbers(chosen, f"chosen_{name}")
    matches = [n for n, tried in enumerate(SWEEPS[name]) if close(value, tried)]
    if not matches:
        raise Incorrect(
            f"chosen_{name} should be a single number, and one of the values in {name}_values."
        )
    [position] = matches
    training, validation, _ = _errors(name)
    if close(validation[position], validation.min()):
        return position
    if close(training[position], training.min()):
        raise Incorrect(
            f"That {name} has the lowest training error, but not the lowest validation error."
        )
    raise Incorrect(f"Another {name} has a lower validation error.")


@exercise("c-and-gamma/scale")
def _scale(scale_gamma: Function) -> None:
    rng = np.random.default_rng(0)
    for width in (2, 5):
        X = rng.normal(loc=np.arange(width), scale=0.6, size=(12, width))
        mistakes = {
            "That uses the standard deviation. The formula has the variance.": (
                1 / (width * X.std())
            ),
            "Compute one variance from all the entries, not one for each column.": (
                1 / X.var(axis=0).sum()
            ),
            "d is the number of features, not of rows.": 1 / (len(X) * X.var()),
            "Your function always has d = 2. Read d from the shape of X.": 1 / (2 * X.var()),
            "The variance belongs in the denominator too.": X.var() / width,
            "Divide the sum of squares by the number of entries, as NumPy does by default.": (
                1 / (width * X.var(ddof=1))
            ),
        }
        expect(scale_gamma(X), 1 / (width * X.var()), "scale_gamma(X)", mistakes)


@exercise("c-and-gamma/sweep-c")
def _sweep_c(C_train_errors: Any, C_val_errors: Any) -> None:
    _expect_sweep("C", C_train_errors, C_val_errors)


@exercise("c-and-gamma/objective")
def _objective(objective_terms: Function) -> None:
    X, y = _moons().X_train[:60], _moons().y_train[:60]
    _expect_terms(objective_terms, svm(C=3, gamma=2.0).fit(X, y), X, y, 2.0)
    # The models of the sweep hold the string "scale", so model.gamma cannot replace the argument.
    _expect_terms(objective_terms, svm(C=5).fit(X, y), X, y, 1 / (2 * X.var()))


def _expect_terms(objective_terms: Function, model: Any, X: Array, y: Array, gamma: float) -> None:
    terms = numbers(objective_terms(model, X, y, gamma), "the two terms").ravel()
    found = parts(terms, "the squared norm of w", "the total hinge loss", kind="numbers")
    alpha_y, points = model.dual_coef_[0], model.support_vectors_
    K, K_default = (rbf_gram(points, points, each) for each in (gamma, 1 / X.shape[1]))
    squared_norm, shortfall = alpha_y @ K @ alpha_y, 1 - y * model.decision_function(X)
    hinge = np.maximum(0, shortfall)
    norms = {
        "The squared norm comes first, and the hinge loss second.": hinge.sum(),
        "Return the squared norm itself, without the ½.": squared_norm / 2,
        "That is the norm. Return its square.": np.sqrt(squared_norm),
        "dual_coef_ holds αᵢyᵢ already. Keep its signs.": abs(alpha_y) @ K @ abs(alpha_y),
        "That uses the linear kernel. Use the RBF kernel.": np.sum((alpha_y @ points) ** 2),
        "Give the kernel the gamma that was passed in.": alpha_y @ K_default @ alpha_y,
    }
    expect(found[0], squared_norm, "the squared norm", norms, atol=1e-3)
    totals = {
        "H is the sum of the hinge losses, not their mean.": hinge.mean(),
        "Return H itself, without the factor C.": model.C * hinge.sum(),
        "The hinge loss of a point is never negative.": shortfall.sum(),
        "The hinge loss needs scores, not predicted labels.": np.sum(1 - y * model.predict(X)),
    }
    expect(found[1], hinge.sum(), "the total hinge loss", totals, atol=1e-3)


@exercise("c-and-gamma/choose-c")
def _choose_c(chosen_C: Any) -> str | None:
    if _position_of_choice("C", chosen_C) != _errors("C")[1].argmin():
        return "That value ties for the lowest error, but a simpler model has the same error."
    return None


@exercise("c-and-gamma/sweep-gamma")
def _sweep_gamma(gamma_train_errors: Any, gamma_val_errors: Any, chosen_gamma: Any) -> None:
    _expect_sweep("gamma", gamma_train_errors, gamma_val_errors)
    _position_of_choice("gamma", chosen_gamma)


@exercise("c-and-gamma/reach")
def _reach(within_reach: Function) -> None:
    rng = np.random.default_rng(0)
    queries, points = rng.normal(size=(7, 2)), rng.normal(size=(60, 2))
    distances = pairwise_distances(queries, points)
    for gamma in (0.4, 5):
        near = distances <= gamma**-0.5
        mistakes = {
            "Give one count for each query, not for each point.": near.sum(axis=0),
            "The kernel width is 1/√γ, not 1/γ.": (distances <= 1 / gamma).sum(axis=1),
            "You compare a squared distance with a width that is not squared.": (
                distances**2 <= gamma**-0.5
            ).sum(axis=1),
            "You count the points that are further away than one kernel width.": (~near).sum(1),
        }
        expect(within_reach(queries, points, gamma), near.sum(axis=1), "the counts", mistakes)


@cache
def _cv_errors() -> Array:
    X, y = _moons().X_train, _moons().y_train
    scores = [[fold_scores(svm(C=C, gamma=gamma), X, y) for gamma in GAMMAS] for C in CS]
    return np.asarray(1 - np.mean(scores, axis=2))


@exercise("c-and-gamma/together")
def _together(cv_errors: Any) -> None:
    right = _cv_errors()
    mistakes = {
        "Those are accuracies. Convert them to errors.": 1 - right,
        "The rows belong to C and the columns to γ.": right.T,
    }
    hint = "The errors should come from cv=folds on the training set, with no scaler."
    expect(cv_errors, right, "cv_errors", mistakes, atol=ONE_TRAINING_POINT, hint=hint)


@exercise("c-and-gamma/test")
def _test(C_test_accuracy: Any, gamma_test_accuracy: Any) -> None:
    for name, answer in [("C", C_test_accuracy), ("gamma", gamma_test_accuracy)]:
        errors, what = _errors(name), f"{name}_test_accuracy"
        training, validation, test = errors[:, np.isclose(errors[1], errors[1].min())]
        if among(numbers(answer, what), 1 - test):
            continue
        mistakes = {
            f"{what} matches the test error. Give the accuracy.": test,
            f"{what} should come from the test set, not the validation set, and from the model as "
            "it was fitted in its sweep: do not refit it.": 1 - validation,
            f"{what} matches the accuracy on the training set.": 1 - training,
        }
        marking.name_mistake(mistakes, partial(among, answer, atol=1e-3))
        raise Incorrect(
            f"{what} should be one number: the test accuracy of the model for chosen_{name}, as it "
            "was fitted in its sweep."
        )
