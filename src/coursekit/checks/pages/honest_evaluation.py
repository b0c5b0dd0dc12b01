from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, among, exercise, expect, numbers, parts
from ..mathematics import pairwise_distances, standardised
from ..protocols import fold_scores, hold_out, require_fitted, scaled

KS = np.array([1, 3, 5, 9, 15, 25, 45, 75])


@cache
def _wines() -> tuple[Array, ...]:
    """X_dev, X_test, y_dev, y_test."""
    from sklearn.datasets import load_wine

    X, variety = load_wine(return_X_y=True)
    return hold_out(X, (variety == 2).astype(int), 0.2)


def _best_ks(merit: Array) -> Array:
    return np.asarray(KS[np.isclose(merit, merit.max())])


def _expect_simplest(answer: Any, merit: Array, what: str) -> None:
    *others, simplest = _best_ks(merit)
    if among(numbers(answer, what), others):
        raise Incorrect("Several values of k are equally good. Which gives the simplest model?")
    # A small k and a position in ks look alike, so neither mistake can be named.
    hint = "Choose by the held-out results. Give the value of k, not its position in ks."
    expect(answer, simplest, what, hint=hint)


def _labels_by_distance(X: Array, y: Array, queries: Array, norm: int = 2) -> Array:
    """For each query, the labels of all rows of X, nearest first."""
    return np.asarray(y[pairwise_distances(queries, X, norm).argsort(axis=1)])


def _majority(labels: Array) -> Array:
    return np.asarray(labels.mean(axis=1) > 0.5)


@exercise("honest-evaluation/knn")
def _knn(knn_predict: Function) -> None:
    rng = np.random.default_rng(0)
    for width, k in [(2, 5), (4, 3), (3, 1), (5, 15)]:
        # Unequal scales expose a function that standardises the features.
        X, queries = np.split(rng.normal(size=(100, width)) * np.arange(1, width + 1), [40])
        y = rng.integers(2, size=40)
        votes = _labels_by_distance(X, y, queries)
        mistakes = {
            "The farthest points voted. Which end of the sorted order is nearest?": (
                _majority(votes[:, -k:])
            ),
            "That is the fraction of votes for class 1. Turn it into a label.": (
                votes[:, :k].mean(axis=1)
            ),
            "Only the nearest point voted. Use the k nearest points.": votes[:, 0],
            "You skipped the nearest point. Indices start at 0.": _majority(votes[:, 1 : k + 1]),
            "Your distance adds absolute differences. Use the Euclidean distance.": (
                _majority(_labels_by_distance(X, y, queries, norm=1)[:, :k])
            ),
        }
        found = knn_predict(X, y, queries, k)
        hint = (
            "Use every feature as it is, and the k that is passed in. Each neighbour has one vote."
        )
        expect(found, _majority(votes[:, :k]), "the predictions", mistakes, hint=hint)


@cache
def _errors(width: int) -> Array:
    """Training errors and validation errors, on the first `width` features."""
    from sklearn.neighbors import KNeighborsClassifier

    X, _, y, _ = _wines()
    X_train, X_val, y_train, y_val = hold_out(X[:, :width], y, 0.25)
    models = [KNeighborsClassifier(k).fit(X_train, y_train) for k in KS]
    sets = [(X_train, y_train), (X_val, y_val)]
    return np.array([[1 - model.score(*data) for model in models] for data in sets])


@exercise("honest-evaluation/choose-k")
def _choose_k(train_errors: Any, val_errors: Any, chosen_k: Any) -> None:
    errors = _errors(2)
    answers = [("train_errors", train_errors, "validation"), ("val_errors", val_errors, "training")]
    for row, (what, answer, other) in enumerate(answers):
        mistakes = {
            f"{what} holds accuracies. The error is the fraction that is wrong.": 1 - errors[row],
            f"{what} was measured on the {other} set.": errors[1 - row],
            "Use only the two features in X2_train and X2_val.": lambda row=row: _errors(13)[row],
        }
        hint = "Fit every model on the training set. Give fractions, in the order of ks."
        expect(answer, errors[row], what, mistakes, decimals=3, hint=hint)
    _expect_simplest(chosen_k, -errors[1], "chosen_k")


class _Folds:
    """What a learner may use of a scikit-learn splitter, without needing scikit-learn."""

    def __init__(self, fold_of_row: Array) -> None:
        self._fold_of_row = fold_of_row
        self.n_splits = int(fold_of_row.max()) + 1

    def get_n_splits(self, *_: object, **__: object) -> int:
        return self.n_splits

    def split(self, X: Array, y: Array, groups: object = None) -> Iterator[tuple[Array, Array]]:
        for fold in range(self.n_splits):
            held = self._fold_of_row == fold
            yield np.flatnonzero(~held), np.flatnonzero(held)


@exercise("honest-evaluation/folds")
def _folds(fold_accuracies: Function) -> None:
    rng = np.random.default_rng(0)
    for k, rounds in [(3, 5), (7, 4)]:
        X = rng.normal(size=(83, 3)) * [1, 2, 4]
        y = (X[:, 0] + rng.normal(size=83) > 0).astype(int)
        folds = _Folds(rng.permutation(83) % rounds)
        right, on_training, seen_all = np.transpose(
            [
                [
                    np.mean(_majority(_labels_by_distance(X[a], y[a], X[b])[:, :k]) == y[b])
                    for a, b in [(fit, held), (fit, fit), (np.arange(83), held)]
                ]
                for fit, held in folds.split(X, y)
            ]
        )
        mistakes = {
            "Return the accuracy of every round, not their mean.": right.mean(),
            "Those are errors. Return accuracies.": 1 - right,
            "Your model was fitted on the held-out rows too. Refit it in each round.": seen_all,
            "Those are training accuracies. Measure on the held-out rows.": on_training,
        }
        own_loop = "Your function lets scikit-learn run the rounds. Loop over folds.split yourself."
        with marking.forbidding("sklearn.*.cross_validate", message=own_loop):
            found = fold_accuracies(X, y, k, folds)
        hint = "Use X, k and folds as they are passed in. The rows to fit on come first."
        expect(found, right, "the accuracies", mistakes, decimals=3, hint=hint)


@exercise("honest-evaluation/confusion")
def _confusion(summarise: Function) -> None:
    rng = np.random.default_rng(0)
    for counts in [(11, 2, 5, 7), (4, 6, 0, 3), (5, 2, 3, 0), (0, 0, 2, 5)]:
        y_true, y_pred = np.divmod(rng.permutation(np.repeat(np.arange(4), counts)), 2)
        with marking.without_library():
            answer = summarise(y_true, y_pred)
        found = parts(answer, "the matrix", "the precision", "the recall")
        right = np.reshape(counts, (2, 2))
        tn, fp, fn, tp = counts
        layouts = {
            "The rows should be the true classes, and the columns the predicted classes.": right.T,
            "Class 0 comes first, so the true negatives are at the top left.": right[::-1, ::-1],
        }
        expect(found[0], right, "the confusion matrix", layouts)
        precision, recall = tp / (tp + fp), tp / (tp + fn)
        for_precision = {
            "That is the recall. Precision is a fraction of the positive predictions.": recall,
            "That is the precision of class 0. The positive class is 1.": tn / (tn + fn),
        }
        expect(found[1], precision, "the precision", for_precision, decimals=3)
        for_recall = {
            "That is the precision. Recall is a fraction of the positive examples.": precision
        }
        expect(found[2], recall, "the recall", for_recall, decimals=3)


@cache
def _cv_means(scaling: str) -> Array:
    from sklearn.neighbors import KNeighborsClassifier

    X, _, y, _ = _wines()
    if scaling == "before":
        X = standardised(X)
    models = [scaled(KNeighborsClassifier(k), scaling == "inside") for k in KS]
    return np.array([fold_scores(model, X, y).mean() for model in models])


@exercise("honest-evaluation/pipeline")
def _pipeline(cv_means: Any, final_k: Any) -> None:
    right = _cv_means("inside")
    mistakes = {
        "Those are errors. Store accuracies.": 1 - right,
        "These models were fitted on unscaled features.": lambda: _cv_means("never"),
        "The scaler was fitted on the held-out folds too. Put it inside the pipeline.": (
            lambda: _cv_means("before")
        ),
    }
    hint = "Use a StandardScaler, all the features of X_dev, and cv=folds."
    expect(cv_means, right, "cv_means", mistakes, decimals=3, hint=hint)
    _expect_simplest(final_k, right, "final_k")


@exercise("honest-evaluation/leak")
def _leak(honest_accuracy: Function) -> None:
    from sklearn.feature_selection import SelectKBest
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    # Two methods often share one accuracy by chance, so three data sets are judged together.
    # Unequal scales expose a scaler.
    rng = np.random.default_rng(0)
    sets = [
        (rng.normal(size=(n, 400)) * rng.uniform(0.2, 5, 400), np.arange(n) % 2)
        for n in (70, 90, 120)
    ]
    found = [numbers(honest_accuracy(X, y), "the accuracy") for X, y in sets]
    if any(accuracy.size != 1 for accuracy in found):
        raise Incorrect("Return one number: the mean of the five accuracies.")

    def accuracies(model: Any, data: list[tuple[Array, Array]]) -> list[float]:
        return [fold_scores(model, X, y).mean() for X, y in data]

    select, knn = SelectKBest(k=50), KNeighborsClassifier(5)
    mistakes = {
        "The feature selection still uses the labels of the held-out rows.": lambda: accuracies(
            knn, [(select.fit_transform(X, y), y) for X, y in sets]
        ),
        "Keep the feature selection: it is part of the method that we are evaluating.": (
            lambda: accuracies(knn, sets)
        ),
    }
    right = accuracies(make_pipeline(select, knn), sets)
    hint = "Use the X and y passed in, 50 features, five neighbours, no scaler and cv=folds."
    means = [accuracy.item() for accuracy in found]
    expect(means, right, "the accuracy", mistakes, decimals=3, hint=hint)


def _expect_wilson(answer: Any, m: int, n: int, what: str) -> None:
    z = 1.96
    right = np.sort(np.roots([n + z**2, -2 * m - z**2, m**2 / n]))
    wald = m / n + np.array([-z, z]) * np.sqrt(m * (n - m) / n**3)
    mistakes = {
        "Give the lower end first.": right[::-1],
        "That is the Wald interval, whose standard error uses the measured accuracy.": wald,
        "The width is right, but the Wilson interval is not centred on m/n.": (
            right - right.mean() + m / n
        ),
        "That is the interval of the error. Count the correct predictions.": 1 - right[::-1],
    }
    hint = "Both ends must solve the quadratic equation, with z = 1.96."
    expect(answer, right, what, mistakes, decimals=3, hint=hint)


@exercise("honest-evaluation/wilson")
def _wilson(wilson: Function) -> None:
    for m, n in [(14, 20), (170, 200), (12, 12), (0, 5)]:
        _expect_wilson(wilson(m, n), m, n, f"wilson({m}, {n})")


@exercise("honest-evaluation/test")
def _test(final_model: Any, test_confusion: Any, test_interval: Any) -> None:
    from sklearn.metrics import confusion_matrix
    from sklearn.neighbors import KNeighborsClassifier

    X_dev, X_test, y_dev, y_test = _wines()
    k = _best_ks(_cv_means("inside"))[-1]
    model = scaled(KNeighborsClassifier(k)).fit(X_dev, y_dev)
    right = confusion_matrix(y_test, model.predict(X_test))
    mistakes = {
        "The rows should be the true classes, so y_test is the first argument.": right.T,
        "That is the confusion matrix of the development set.": (
            confusion_matrix(y_dev, model.predict(X_dev))
        ),
    }
    hint = "Refit the whole pipeline, with its scaler and final_k neighbours, on X_dev."
    expect(test_confusion, right, "test_confusion", mistakes, hint=hint)
    # Many wrong models have that matrix too. Their fractions of the vote tell them apart.
    require_fitted(final_model, "final_model", "pipeline")
    found = final_model.predict_proba(X_test)
    hint = "It should be the whole pipeline, with final_k neighbours, fitted on exactly X_dev."
    expect(found, model.predict_proba(X_test), "final_model", hint=hint)
    _expect_wilson(test_interval, int(right.trace()), len(y_test), "test_interval")
