"""The data, splits and pipelines that several pages prescribe, and demands on a learner's model.

Each function imports scikit-learn for itself, so that the browser can load this module.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .marking import Array, Incorrect

THRESHOLDS = np.linspace(0.1, 0.9, 17)


class Split(NamedTuple):
    X_train: Array
    X_val: Array
    X_test: Array
    y_train: Array
    y_val: Array
    y_test: Array


def hold_out(X: Any, y: Array, fraction: float) -> tuple[Array, ...]:
    """X_kept, X_held, y_kept, y_held: the pages' stratified split."""
    from sklearn.model_selection import train_test_split

    return tuple(train_test_split(X, y, test_size=fraction, stratify=y, random_state=42))


def stratified_folds(count: int = 5) -> Any:
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(count, shuffle=True, random_state=42)


def fold_scores(model: Any, X: Array, y: Array, **options: Any) -> Array:
    """`cross_val_score`, by default on the pages' five folds."""
    from sklearn.model_selection import cross_val_score

    return np.asarray(cross_val_score(model, X, y, **{"cv": stratified_folds()} | options))


def scaled(estimator: Any, scale: bool = True) -> Any:
    """The estimator after a StandardScaler, or alone if `scale` is false."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator) if scale else estimator


def svm(**hyperparameters: Any) -> Any:
    from sklearn.svm import SVC

    return SVC(**hyperparameters)


def logistic(C: float, scale: bool = True) -> Any:
    from sklearn.linear_model import LogisticRegression

    return scaled(LogisticRegression(C=C, max_iter=2000), scale)


def clouds(negatives: int = 30, positives: int = 30) -> tuple[Array, Array]:
    y = np.repeat([-1, 1], [negatives, positives])
    return np.random.default_rng(42).normal(size=(len(y), 2)) + y[:, None], y


@cache
def tumours() -> tuple[Array, ...]:
    """X_dev, X_test, y_dev, y_test of the breast cancer data. Malignant is 1."""
    from sklearn.datasets import load_breast_cancer

    X, benign = load_breast_cancer(return_X_y=True)
    return hold_out(X, 1 - benign, 0.2)


@cache
def breast_cancer() -> Split:
    """The tumours, with a quarter of the development set held out for validation."""
    X_dev, X_test, y_dev, y_test = tumours()
    X_train, X_val, y_train, y_val = hold_out(X_dev, y_dev, 0.25)
    return Split(X_train, X_val, X_test, y_train, y_val, y_test)


def costs_at(thresholds: Any, y: Array, p: Array, fn: int = 5, fp: int = 1) -> Array:
    """The total cost of the false negatives and false positives, at each threshold."""
    return np.array([fn * np.sum(p[y == 1] < t) + fp * np.sum(p[y == 0] >= t) for t in thresholds])


def dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def require_fitted(model: Any, name: str, kind: str, learnt: str = "classes_") -> None:
    """`learnt` is an attribute that a model of this kind has only once it is fitted."""
    if not hasattr(model, learnt):
        raise Incorrect(f"{name} should be a fitted {kind}. Did you call its fit method?")


def ranking_metric(search: Any, name: str, wanted: str) -> str:
    """What `cv_results_` calls the metric that ranks a search's candidates. Refuses accuracy."""
    if search.scoring is None or search.scoring == "accuracy":
        raise Incorrect(f"{name} ranks by accuracy, the default. Ask for {wanted} with `scoring`.")
    metric = search.refit if search.multimetric_ else "score"
    if f"mean_test_{metric}" not in search.cv_results_:
        raise Incorrect(
            "With several metrics, `refit` must name the one that ranks the candidates."
        )
    return str(metric)
