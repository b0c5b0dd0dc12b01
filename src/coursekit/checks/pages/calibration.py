from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers, parts
from ..mathematics import expit
from ..protocols import (
    THRESHOLDS,
    costs_at,
    logistic,
    require_fitted,
    scaled,
    stratified_folds,
    tumours,
)

BY_HAND = "Compute it without sklearn.calibration, and so without calibration_curve."


def _out_of_fold(model: Any) -> Array:
    from sklearn.model_selection import cross_val_predict

    X, _, y, _ = tumours()
    both = cross_val_predict(model, X, y, cv=stratified_folds(), method="predict_proba")
    return np.asarray(both[:, 1])


@exercise("calibration/reliability")
def _reliability(reliability: Function) -> None:
    rng = np.random.default_rng(0)
    spread = rng.random(60)
    gapped = spread[(abs(spread - 0.5) > 0.2) & (spread < 0.8)]
    on_edges = np.array([0, 0.1, 0.25, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 1])
    # Each trial adds one difficulty, so that its hint fits an answer that passed the earlier ones.
    trials = [
        (spread, 5, "Divide the range from 0 to 1 into bins of equal width."),
        (spread, 3, "Your result is right for five bins, but not for another value of n_bins."),
        (gapped, 5, "Here some bins are empty. Leave them out, and keep the edges from 0 to 1."),
        (on_edges, 4, "A probability on an edge belongs to the lower bin, and 0 to the first."),
    ]
    for p, n_bins, hint in trials:
        y = (rng.random(len(p)) < p).astype(int)
        bins = np.maximum(np.ceil(p * n_bins).astype(int) - 1, 0)
        used, counts = np.unique(bins, return_counts=True)
        means, fractions = (np.bincount(bins, values)[used] / counts for values in (p, y))
        with marking.forbidding("sklearn.calibration.*", message=BY_HAND):
            found = numbers(reliability(y, p, n_bins), "the three arrays")
        if found.ndim != 2 or len(found) != 3:
            raise Incorrect("Return three arrays: the means, the fractions and the counts.")
        if found.shape[1] != len(counts):
            raise Incorrect(f"Expected {len(counts)} bins, but got {found.shape[1]}. {hint}")
        right, centres = np.array([means, fractions, counts]), (used + 0.5) / n_bins
        mistakes = {
            "The mean probabilities come first, then the fractions.": right[[1, 0, 2]],
            "Use the mean probability in each bin, not its centre.": [centres, fractions, counts],
            "Order the bins from the lowest to the highest.": right[:, ::-1],
        }
        hint = "The counts are right." if close(found[2], counts) else hint
        expect(found, right, "your three arrays", mistakes, hint=hint)


@exercise("calibration/brier")
def _brier(brier: Function) -> None:
    rng = np.random.default_rng(0)
    for n in (12, 7):
        y, p = rng.integers(2, size=n), rng.random(n)
        squares = (p - y) ** 2
        mistakes = {
            "Return one number, the mean over the cases.": squares,
            "That is the sum. It would grow with the number of cases.": squares.sum(),
            "That is the mean absolute error, not the Brier score.": abs(p - y).mean(),
            "The Brier score takes no square root.": np.sqrt(squares.mean()),
            "Use the probabilities themselves, not predicted labels.": np.mean((p >= 0.5) != y),
        }
        expect(brier(y, p), squares.mean(), "brier(y_true, p)", mistakes)


@exercise("calibration/cost-threshold")
def _cost_threshold(break_even: Function) -> None:
    for c_fn, c_fp, c_tp in [(7, 2, 0), (9, 2, 3), (2.5, 4, 1)]:
        right = c_fp / (c_fp + c_fn - c_tp)
        mistakes = {
            "The costs are swapped. A higher false-negative cost should lower the threshold.": (
                1 - right
            ),
            "That is a threshold for the odds. Solve for p.": right / (1 - right),
            "A true positive has a cost too, and your result ignores it.": c_fp / (c_fp + c_fn),
            "The cost of a true positive has the wrong sign. Which decision has this cost?": (
                c_fp / (c_fp + c_fn + c_tp)
            ),
        }
        what = f"break_even({c_fn}, {c_fp}, {c_tp})"
        expect(break_even(c_fn, c_fp, c_tp), right, what, mistakes)


def _fit_sigmoid(scores: Array, targets: Array) -> Array:
    """The slope and intercept with the least log loss, by Newton's method."""
    Z, w = np.c_[scores, np.ones(len(scores))], np.zeros(2)
    for _ in range(20):
        p = expit(Z @ w)
        w -= np.linalg.solve((Z.T * p * (1 - p)) @ Z, Z.T @ (p - targets))
    return w


def _fit_softened(scores: Array, y: Array, n_pos: int, n_neg: int) -> Array:
    return _fit_sigmoid(scores, np.where(y == 1, (n_pos + 1) / (n_pos + 2), 1 / (n_neg + 2)))


@exercise("calibration/platt")
def _platt(platt: Function) -> None:
    rng = np.random.default_rng(0)
    for n_neg, n_pos, separation in [(22, 8, 1.5), (9, 16, -1.0)]:
        y = np.repeat([0, 1], [n_neg, n_pos])
        scores = rng.normal(separation * y)
        right = _fit_softened(scores, y, n_pos, n_neg)
        mistakes = {
            "Return the slope first, then the intercept.": right[::-1],
            "Those parameters give the probability of class 0. Look at the signs.": -right,
            "You fitted the labels 0 and 1. Use the soft targets.": _fit_sigmoid(scores, y),
            "Each soft target uses the size of its own class.": (
                _fit_softened(scores, y, n_neg, n_pos)
            ),
            "Each soft target counts one class, not all the cases.": (
                _fit_softened(scores, y, len(y), len(y))
            ),
        }
        with marking.forbidding("sklearn.calibration.*", message=BY_HAND):
            found = platt(scores, y)
        expect(found, right, "platt(scores, y_true)", mistakes, atol=5e-3)


def _wrapped(ensemble: bool = False, method: str = "sigmoid") -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.linear_model import RidgeClassifier

    model = scaled(RidgeClassifier())
    return CalibratedClassifierCV(model, method=method, cv=stratified_folds(), ensemble=ensemble)


@exercise("calibration/calibrate")
def _calibrate(calibrated: Any, p_calibrated: Any) -> None:
    X, _, y, _ = tumours()
    require_fitted(calibrated, "calibrated", "CalibratedClassifierCV", "calibrated_classifiers_")

    def fitted(**arguments: Any) -> Any:
        return _wrapped(**arguments).fit(X, y).predict_proba(X)[:, 1]

    seen = fitted()
    mistakes = {
        "This averages five models. Set ensemble=False.": lambda: fitted(ensemble=True),
        "This is isotonic regression. Use the sigmoid.": lambda: fitted(method="isotonic"),
    }
    hint = "It should calibrate least_squares, with cv=folds, on the development set."
    found = calibrated.predict_proba(X)[:, 1]
    expect(found, seen, "the probabilities of calibrated", mistakes, atol=1e-3, hint=hint)
    right = _out_of_fold(_wrapped())
    wrong = {
        "These come from a model fitted on the same cases. Predict out of fold.": seen,
        "That is the probability of benign. Take column 1.": 1 - right,
    }
    hint = "It should come from refitting both the model and the sigmoid in each of folds."
    expect(p_calibrated, right, "p_calibrated", wrong, atol=1e-3, hint=hint)


@exercise("calibration/tune")
def _tune(pooled_costs: Any, tuned: Any) -> None:
    _, _, y, _ = tumours()
    p = _out_of_fold(logistic(C=3.728))
    right = costs_at(THRESHOLDS, y, p)
    swapped = {"The costs are swapped. A false negative costs 5.": costs_at(THRESHOLDS, y, p, 1, 5)}
    hint = "It should hold the cost of p_usual on the development set, at each threshold."
    expect(pooled_costs, right, "pooled_costs", swapped, hint=hint)

    require_fitted(tuned, "tuned", "TunedThresholdClassifierCV", "best_threshold_")
    if not hasattr(tuned, "cv_results_"):
        raise Incorrect("Keep the results of the search, with store_cv_results=True.")
    if not close(tuned.cv_results_["thresholds"], THRESHOLDS):
        raise Incorrect("Give the search our 17 thresholds.")
    if isinstance(tuned.scoring, str):
        raise Incorrect(f"This search maximises {tuned.scoring}. Make a scorer from cost.")
    per_fold = right / stratified_folds().get_n_splits()
    highest = {"The search maximises its scorer, so it found the highest cost.": per_fold}
    hint = "It should tune usual by cost, with cv=folds, on the development set."
    expect(tuned.cv_results_["scores"], -per_fold, "the results of tuned", highest, hint=hint)


@exercise("calibration/paired")
def _paired(paired: Function) -> None:
    rng = np.random.default_rng(0)
    # Wins, losses, ties and their sums all differ, so that no wrong count equals a right one.
    for saving in map(np.array, ([5, -1, 9, 0, -1, 5, -2, 1, 4], [-4, 0, 1, -6, 0, -1, -2, -1])):
        new = rng.integers(6, 20, size=len(saving))
        old, root = new + saving, np.sqrt(len(saving))
        wanted = "the mean saving", "its standard error", "the wins", "the losses"
        found = parts(paired(old, new), *wanted, kind="numbers")
        backwards = {"The saving is positive only when new has the lower cost.": -saving.mean()}
        expect(found[0], saving.mean(), "the mean saving", backwards)
        errors = {
            "That is the standard deviation. How uncertain is the mean?": saving.std(ddof=1),
            "Use ddof=1 in the standard deviation.": saving.std() / root,
            "That treats the costs as unpaired. Subtract them on each split first.": (
                np.hypot(old.std(ddof=1), new.std(ddof=1)) / root
            ),
        }
        expect(found[1], saving.std(ddof=1) / root, "the standard error", errors)
        won, lost, tied = np.sum(saving > 0), np.sum(saving < 0), np.sum(saving == 0)
        counts = {
            "The splits on which new has the lower cost come first.": [lost, won],
            "A tie is not a win.": [won + tied, lost],
            "A tie is not a loss.": [won, lost + tied],
        }
        expect(found[2:], [won, lost], "the wins and losses", counts)


@exercise("calibration/corrected-error")
def _corrected_error(corrected_error: Function) -> None:
    rng = np.random.default_rng(0)
    for m, n_train, n_test in [(12, 70, 30), (7, 90, 10)]:
        differences = rng.normal(1, 3, size=m)
        s, ratio = differences.std(ddof=1), n_test / n_train
        factor = np.sqrt(1 / m + ratio)
        mistakes = {
            "That is the ordinary standard error, without the correction.": s / np.sqrt(m),
            "That is the variance of the mean, not its standard error.": (s * factor) ** 2,
            "Use ddof=1 in the standard deviation.": differences.std() * factor,
            "The two set sizes are swapped.": s * np.sqrt(1 / m + 1 / ratio),
            "Divide by the size of the training set, not of the whole data set.": (
                s * np.sqrt(1 / m + n_test / (n_train + n_test))
            ),
            "You divide by the number of splits once too often.": s * factor / np.sqrt(m),
        }
        found = corrected_error(differences, n_train, n_test)
        expect(found, s * factor, "the corrected standard error", mistakes)
