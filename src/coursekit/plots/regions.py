"""Points in a plane, and the regions into which a fitted model divides it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.base import is_regressor

from .inputs import (
    Array,
    as_fitted,
    as_labels,
    as_points,
    extent,
    names_of,
    require_same_columns,
    support_rows,
)
from .style import BLUE, MARKERS, ORANGE, PAGE_WIDTH, as_text, class_colours

_SCORE_COLOURS = LinearSegmentedColormap.from_list("score", [BLUE, "white", ORANGE])
_SCORE_LEVELS = np.linspace(-2.5, 2.5, 11)
_PADDING_SHARE = 0.07


def scatter_classes(
    X: ArrayLike,
    y: ArrayLike,
    *,
    ax: Axes | None = None,
    class_names: Sequence[str] | None = None,
    feature_names: Sequence[str] | None = None,
    legend: bool = True,
    size: float = 18,
    classes: Sequence[Any] | None = None,
) -> Axes:
    """Plot points of shape (n, 2), with a colour and a marker for each class in sorted order.

    If `y` lacks some classes, `classes` lists them all, so that each keeps its colour and name.
    """
    points = as_points(X)
    labels, present = as_labels(y, len(points))
    classes = [] if classes is None else list(classes)
    if not classes and class_names is not None and set(present) < set(range(len(class_names))):
        classes = list(range(len(class_names)))
    classes += [label for label in present if label not in classes]
    names = names_of(classes, class_names)
    ax = ax or plt.subplots()[1]
    for n, (label, colour) in enumerate(zip(classes, class_colours(len(classes)), strict=True)):
        if label in present:
            name = as_text(names[n]) if class_names is None else names[n]
            (across, up), marker = points[labels == label].T, MARKERS[n % len(MARKERS)]
            ax.scatter(across, up, size, colour, marker=marker, label=name, ec="white", lw=0.3)
    if feature_names is None:
        columns = [as_text(name) for name in getattr(X, "columns", []) if isinstance(name, str)]
        feature_names = columns if len(columns) == 2 else ("$x_1$", "$x_2$")
    if len(feature_names) != 2:
        raise ValueError(f"Expected two feature_names, but got {len(feature_names)}.")
    ax.set(**dict(zip(["xlabel", "ylabel"], feature_names, strict=True)))
    if legend:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0.2)
    return ax


def decision_regions(
    model: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    margins: bool = False,
    support: bool = False,
    padding: float | None = None,
    **scatter_options: Any,
) -> Axes:
    """Shade what a fitted estimator, pipeline or search predicts around the points `X`.

    Parameters
    ----------
    X, y : arrays of shape (n, 2) and (n,)
        The points to draw. Leave out `y` for a novelty detector.
    margins : bool
        Dash the contours at which a two-class score is -1 and +1.
    support : bool
        Ring the support vectors. `X` must then be the training data.
    padding : float
        How far the picture reaches beyond the points, in their units. By default it is 7% of
        each feature's range.
    **scatter_options
        Passed to `scatter_classes`.
    """
    points = as_points(X)
    require_same_columns(X, model)
    if is_regressor(model):
        raise ValueError(f"{type(model).__name__} is a regressor, and has no decision regions.")
    classes = list(getattr(model, "classes_", []))
    has_score = len(classes) in (0, 2) and hasattr(model, "decision_function")
    if margins and not has_score:
        raise ValueError("Margins need a two-class model with a decision_function.")
    present = [] if y is None else as_labels(y, len(points))[1]
    if classes and present and not set(present) & set(classes):
        raise ValueError(f"y has the labels {present}, but the model's classes are {classes}.")
    rings = points[support_rows(model, points)] if support else None

    ax = ax or plt.subplots()[1]
    # scikit-learn's DecisionBoundaryDisplay would pad both features by the same amount.
    room = _PADDING_SHARE * extent(points) if padding is None else padding
    ticks = np.linspace(
        points.min(axis=0) - room, points.max(axis=0) + room, 100 if has_score else 200
    )
    across, up = np.meshgrid(*ticks.T)
    mesh = as_fitted(np.column_stack([across.ravel(), up.ravel()]), model)
    if has_score:
        scores = across, up, model.decision_function(mesh).reshape(up.shape)
        # A novelty detector's positive side is where its points, drawn in blue, belong.
        is_detector = not classes and len(present) < 2
        shades = _SCORE_COLOURS.reversed() if is_detector else _SCORE_COLOURS
        ax.contourf(*scores, _SCORE_LEVELS, cmap=shades, alpha=0.35, extend="both")
        ax.contour(*scores, [0], colors="black", linewidths=1.3)
        if margins:
            ax.contour(*scores, [-1, 1], colors="black", linewidths=0.8, linestyles="dashed")
    else:
        predicted = model.predict(mesh).reshape(up.shape)
        classes = classes or np.unique(predicted).tolist()
        _shade_classes(ax, across, up, predicted, classes, len({*classes, *present}))
    if rings is not None:
        size = 3.2 * scatter_options.get("size", 18)
        ax.scatter(
            rings[:, 0], rings[:, 1], size, fc="none", ec="black", lw=0.5, label="support vector"
        )
    if y is None:
        y, scatter_options = np.zeros(len(points)), {"legend": False} | scatter_options
    else:
        scatter_options = {"classes": classes} | scatter_options
    return scatter_classes(X, y, ax=ax, **scatter_options)


def _shade_classes(
    ax: Axes, across: Array, up: Array, predicted: Array, classes: list[Any], colours: int
) -> None:
    codes = np.argmax([predicted == label for label in classes], axis=0)
    tints = [to_rgba(colour, 0.2) for colour in class_colours(colours)[: len(classes)]]
    ax.contourf(across, up, codes, np.arange(len(classes) + 1) - 0.5, colors=tints)


def gallery(
    models: Mapping[str, Any],
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    columns: int = 3,
    **options: Any,
) -> Figure:
    """Draw `decision_regions` for each fitted model, under its key. `options` are passed on."""
    if not isinstance(models, Mapping) or not models or columns < 1:
        raise ValueError("Expected {title: fitted model}, with at least one model and one column.")
    columns = min(columns, len(models))
    rows = math.ceil(len(models) / columns)
    side = PAGE_WIDTH / max(columns, 2)
    figure = plt.figure(figsize=(side * columns, 0.95 * side * rows + 0.7), layout="constrained")
    options = {"size": 27 / max(columns, 2)} | options | {"legend": False}
    for position, (title, model) in enumerate(models.items()):
        ax = figure.add_subplot(rows, columns, position + 1)
        decision_regions(model, X, y, ax=ax, **options).set_title(title, fontsize=10)
        if position % columns:
            ax.set(ylabel="", yticks=[])
        if position + columns < len(models):
            ax.set(xlabel="", xticks=[])
    if y is not None:
        entries = figure.axes[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside lower center", ncols=4, frameon=False, markerscale=1.5)
    return figure
