"""A support vector regression on one feature, with its ε-tube."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVR

from ..plots.inputs import as_fitted, as_points, extent, final_step, finite, support_rows
from ..plots.style import ORANGE
from .frame import SIDE, Explorer, Plane, captions_of, drawing, path, support_layers
from .sliders import Sliders, fit_all


def tubes(
    fit: Callable[..., Any],
    X: ArrayLike,
    y: ArrayLike,
    *,
    sliders: Sliders,
    describe: Callable[[Any], Sequence[str]] = lambda model: [],
    start: Mapping[str, Any] | None = None,
    names: Sequence[str] = ("x", "y"),
) -> Explorer:
    """As `boundaries`, for a `fit` that returns an `SVR` fitted to `X` of shape (n, 1)."""
    inputs, targets = as_points(X, features=1), finite(y, "y").ravel()
    if len(targets) != len(inputs):
        raise ValueError(f"Expected y of shape ({len(inputs)},), but got {np.shape(y)}.")
    points = np.column_stack([inputs, targets])
    plane = Plane.around(points, extent(points) * [1.06, 1.3], names)
    across = np.linspace(plane.low[0], plane.high[0], 80)
    models = fit_all(fit, sliders)
    supports = [support_rows(model, inputs) for model in models]
    curves, bands = [], []
    for model in models:
        if not isinstance(svr := final_step(model, inputs)[0], SVR):
            raise ValueError(f"fit must return an SVR, which has a tube, not {type(svr).__name__}.")
        curve = np.column_stack([across, model.predict(as_fitted(across[:, None], model))])
        width = np.array([0, svr.epsilon])
        curves.append(path([plane.pixels(curve)]))
        bands.append(path([plane.pixels([*(curve + width), *(curve - width)[::-1]])], closed=True))
    panel = alt.layer(
        drawing(bands, fill=ORANGE, fillOpacity=0.2, stroke=ORANGE, strokeWidth=0.7),
        drawing(curves).properties(name="curve"),
        *support_layers(supports, points, plane, ["point"], np.zeros(len(points), int)),
        width=SIDE,
        height=SIDE,
    )
    return Explorer([panel], sliders, captions_of(models, supports, describe), start)
