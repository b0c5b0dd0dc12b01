"""A two-class boundary, or a novelty detector's region, that moves with the model's settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
from contourpy import FillType, contour_generator
from numpy.typing import ArrayLike

from ..plots.inputs import (
    as_fitted,
    as_points,
    extent,
    final_step,
    require_same_columns,
    support_rows,
)
from ..plots.style import BLUE, GREY, ORANGE
from .frame import (
    FLAG,
    SIDE,
    Explorer,
    Plane,
    captions_of,
    drawing,
    flags,
    inline,
    path,
    support_layers,
    two_classes,
)
from .sliders import Sliders, fit_all

# Ranges further apart than this are taken to be in different units.
_COMPARABLE = 4
_GRID = 90
_GRAM_POINTS = 24


def boundaries(
    fit: Callable[..., Any],
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    sliders: Sliders,
    describe: Callable[[Any], Sequence[str]] = lambda model: [],
    start: Mapping[str, Any] | None = None,
    slacks: bool = False,
    gram: bool = False,
    class_names: Sequence[str] | None = None,
    feature_names: Sequence[str] | None = None,
) -> Explorer:
    """Show the boundary and support vectors of `fit`'s model for every setting of the sliders.

    Parameters
    ----------
    fit : function
        Takes one value for each slider, and returns an SVM, or a pipeline that ends in one, fitted
        to `X` of shape (n, 2). A slider goes to the parameter of its name, or else by position.
    sliders : dict
        The values of each slider, by its name. `start` gives the first value of any of them.
    describe : function
        Takes a fitted model, and returns short lines for the caption.
    slacks : bool
        For a linear model: draw the margin, and a line from each point that violates it.
    gram : bool
        For a model with a callable kernel: draw its Gram matrix beside the boundary.
    """
    points = as_points(X)
    models = fit_all(fit, sliders)
    require_same_columns(X, models[0])
    supports = [support_rows(model, points) for model in models]
    if not hasattr(models[0], "decision_function"):
        raise ValueError("fit must return a classifier or a novelty detector; for SVR use tubes.")
    if y is None and hasattr(models[0], "classes_"):
        raise ValueError("fit returns a classifier, so pass its labels as y.")
    is_positive, names = np.ones(len(points), bool), ["point"]
    if y is not None:
        is_positive, names = two_classes(y, len(points), class_names, models[0])
    signs = np.where(is_positive, 1, -1)

    sides = 1.16 * extent(points)
    if sides.max() < _COMPARABLE * sides.min():
        # One scale on both axes, so that distances and right angles are true.
        sides[:] = sides.max()
    feature_names = getattr(X, "columns", ("x₁", "x₂")) if feature_names is None else feature_names
    plane = Plane.around(points, sides, feature_names)

    layers = _score_layers(models, plane, BLUE if y is None else ORANGE, margins=slacks)
    if slacks:
        segments = [path(plane.pixels(_slack_segments(m, points, signs, sides))) for m in models]
        layers.append(drawing(segments, stroke=GREY))
    layers += support_layers(supports, points, plane, names, is_positive * (len(names) - 1))
    panel = alt.layer(*layers, width=SIDE, height=SIDE)
    panels = [panel, _gram_panel(models, points, signs)] if gram else [panel]
    return Explorer(panels, sliders, captions_of(models, supports, describe), start)


def _score_layers(models: list[Any], plane: Plane, tint: str, *, margins: bool) -> list[alt.Chart]:
    # The mesh overhangs the panel, so that a region's outline along the edge is clipped away.
    overhang = 0.02 * (plane.high - plane.low)
    mesh = np.stack(
        np.meshgrid(*np.linspace(plane.low - overhang, plane.high + overhang, _GRID).T), -1
    )
    across, down = np.moveaxis(plane.pixels(mesh), -1, 0)
    regions, edges = [], []
    for model in models:
        scores = model.decision_function(as_fitted(mesh.reshape(-1, 2), model)).reshape(
            _GRID, _GRID
        )
        contours: Any = contour_generator(across, down, scores, fill_type=FillType.OuterOffset)
        outlines = [
            ring
            for vertices, offsets in zip(*contours.filled(0, np.inf), strict=True)
            for ring in np.split(vertices, offsets[1:-1])
        ]
        regions.append(path(map(_without_edge_points, outlines), closed=True))
        if margins:
            edges.append(path(line[[0, -1]] for level in (-1, 1) for line in contours.lines(level)))
    layers = [drawing(regions, fill=tint, fillOpacity=0.15).properties(name="region")]
    return [*layers, drawing(edges, strokeDash=[5, 4], strokeWidth=1)] if margins else layers


def _without_edge_points(ring: Any) -> Any:
    """Drop the vertices that lie along a straight run of the mesh's border."""
    before, after = (abs(ring - np.roll(ring, shift, axis=0)) < 1e-9 for shift in (1, -1))
    is_straight = (before & after).any(axis=1)
    is_straight[[0, -1]] = False
    return ring[~is_straight]


def _slack_segments(model: Any, points: Any, signs: Any, sides: Any) -> Any:
    """Lines to the margin that meet it at right angles on the screen."""
    scores = model.decision_function(as_fitted(points, model))
    # From the scores and not from coef_, which a pipeline holds in other units.
    on_screen = np.column_stack([(points - points.mean(axis=0)) / sides, np.ones(len(points))])
    plane = np.linalg.lstsq(on_screen, scores)[0]
    if not np.allclose(on_screen @ plane, scores, atol=1e-4):
        raise ValueError("slacks=True needs a linear model.")
    w, slack = plane[:2], 1 - signs * scores
    ends = points + np.outer(signs * slack, sides * w / (w @ w or np.inf))
    return np.stack([points, ends], axis=1)[slack > 1e-3]


def _gram_panel(models: list[Any], points: Any, signs: Any) -> alt.Chart:
    spread = np.linspace(0, len(points) - 1, _GRAM_POINTS).astype(int)
    sample = points[np.lexsort((points[:, 0], signs))[spread]]
    svms = [final_step(model, sample) for model in models]
    if not all(callable(svm.kernel) for svm, _ in svms):
        raise ValueError("gram=True needs a model whose kernel is a function.")
    matrices = np.array([svm.kernel(reached, reached).ravel() for svm, reached in svms])
    low, span = matrices.min(axis=1, keepdims=True), np.ptp(matrices, axis=1, keepdims=True)
    shades = np.round(9 * (matrices - low) / np.where(span > 0, span, 1))
    row, column = np.divmod(np.arange(_GRAM_POINTS**2), _GRAM_POINTS)
    no_ticks = alt.Axis(labels=False, ticks=False)
    chart: alt.Chart = (
        alt.Chart(inline(row=row, column=column, flags=flags(shades)), width=SIDE, height=SIDE)
        .transform_calculate(shade=FLAG)
        .mark_rect()
        .encode(
            alt.X("column:O", axis=no_ticks, title="Gram matrix, darker for larger"),
            alt.Y(
                "row:O",
                axis=no_ticks,
                title=f"{_GRAM_POINTS} points, by class and then left to right",
            ),
            alt.Color("shade:Q", legend=None).scale(
                domain=[0, 9], range=["white", "#12395b"], interpolate="rgb"
            ),
        )
    )
    return chart
