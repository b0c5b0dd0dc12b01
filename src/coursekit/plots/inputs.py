"""Check the points, labels and models that a figure is given. The explorers ask here too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Array = NDArray[Any]


def numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values)
        # pandas has missing values of its own, which NumPy cannot convert.
        array = np.where(pd.isna(array), np.nan, array) if array.dtype == object else array
        return array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Expected {name} to hold only numbers: {error}") from None


def finite(values: ArrayLike, name: str) -> Array:
    array = numbers(values, name)
    if (bad := np.argwhere(~np.isfinite(array))).size:
        raise ValueError(f"{name} has a missing (NaN) or infinite value at position {bad[0, 0]}.")
    return array


def as_points(X: ArrayLike, features: int = 2) -> Array:
    points = finite(X, "X")
    if points.ndim != 2 or points.shape[1] != features or not len(points):
        raise ValueError(f"Expected X of shape (n, {features}), but got {points.shape}.")
    return points


def as_labels(y: ArrayLike, count: int) -> tuple[Array, list[Any]]:
    """The labels, and their classes in sorted order."""
    # NumPy would turn a NaN among strings into the class "nan".
    labels = np.asarray(y, dtype=object)
    labels = labels[:, 0] if labels.shape == (count, 1) else labels
    if labels.shape != (count,):
        raise ValueError(f"Expected y of shape ({count},), but got {labels.shape}.")
    if (missing := np.flatnonzero(pd.isna(labels))).size:
        raise ValueError(f"y has a missing (NaN) label at position {missing[0]}.")
    try:
        return labels, sorted(set(labels))
    except TypeError:
        raise ValueError("y mixes labels of different types, such as text and numbers.") from None


def names_of(classes: Sequence[Any], class_names: Sequence[str] | None) -> list[str]:
    if class_names is None:
        return [str(label) for label in classes]
    if isinstance(class_names, str) or len(class_names) != len(classes):
        raise ValueError(
            f"class_names has {len(class_names)} names, but there are {len(classes)} classes: "
            f"{', '.join(map(str, classes))}."
        )
    return [str(name) for name in class_names]


def extent(points: Array) -> Array:
    """The range of each feature. One that never varies gets a range that suits its size."""
    spread, size = np.ptp(points, axis=0), np.abs(points).max(axis=0)
    return np.where(spread > 0, spread, np.where(size > 0, size, 1))


def as_fitted(points: Array, model: Any) -> Any:
    """The points, under the column names that the model was fitted with, if it had any."""
    names = getattr(model, "feature_names_in_", None)
    return points if names is None else pd.DataFrame(points, columns=names)


def require_same_columns(X: Any, model: Any) -> None:
    names = list(getattr(model, "feature_names_in_", []))
    if names and list(getattr(X, "columns", names)) != names:
        raise ValueError(f"X has the columns {list(X.columns)}, but the model has {names}.")


def final_step(model: Any, points: Array) -> tuple[Any, Any]:
    """The estimator at the end of a search or pipeline, and the points as they reach it."""
    reached = as_fitted(points, model)
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):
        if hasattr(model, "steps"):
            reached = model[:-1].transform(reached) if len(model) > 1 else reached
        model = model[-1] if hasattr(model, "steps") else model.best_estimator_
    return model, reached.toarray() if sparse.issparse(reached) else np.asarray(reached)


def support_rows(model: Any, points: Array) -> Array:
    """Where the support vectors stand among `points`, which have to be the training data."""
    svm, reached = final_step(model, points)
    if not hasattr(svm, "support_"):
        raise ValueError(f"{type(svm).__name__} has no support vectors to ring.")
    if svm.shape_fit_[0] != len(points) or not _are_its_vectors(svm, reached[svm.support_]):
        raise ValueError(
            f"To ring support vectors, X must be the model's {svm.shape_fit_[0]} training points, "
            f"in the same order. It has {len(points)} points, which are not those."
        )
    return np.asarray(svm.support_)


def _are_its_vectors(svm: Any, vectors: Array) -> bool:
    if not callable(svm.kernel):
        stored = svm.support_vectors_
        stored = stored.toarray() if sparse.issparse(stored) else stored
        return bool(
            np.allclose(
                vectors, stored, rtol=1e-6, atol=1e-9 * np.abs(stored).max(axis=0, initial=0)
            )
        )
    # A model with a callable kernel shows no vectors, but only its own give its scores.
    scores = getattr(svm, "decision_function", svm.predict)(as_fitted(vectors, svm))
    rebuilt = svm.kernel(vectors, vectors) @ svm.dual_coef_[0] + svm.intercept_[0]
    return scores.ndim > 1 or bool(np.allclose(scores, rebuilt, atol=1e-6))
