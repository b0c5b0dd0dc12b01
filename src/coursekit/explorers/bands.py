"""A regression on one feature, with a band round its curve."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.svm import SVR

from ..plots.inputs import Array, as_fitted, as_points, extent, final_step, finite, support_rows
from ..plots.style import BLUE, ORANGE
from .frame import (
    SIDE,
    Explorer,
    Plane,
    captions_of,
    described,
    drawing,
    inline,
    path,
    support_layers,
)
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
    inputs, points = _inputs_and_points(X, y)
    plane = Plane.around(points, extent(points) * [1.06, 1.3], names)
    across = np.linspace(plane.low[0], plane.high[0], 80)
    models = fit_all(fit, sliders)
    supports = [support_rows(model, inputs) for model in models]
    fits = []
    for model in models:
        if not isinstance(svr := final_step(model, inputs)[0], SVR):
            raise ValueError(f"fit must return an SVR, which has a tube, not {type(svr).__name__}.")
        fits.append((model.predict(as_fitted(across[:, None], model)), svr.epsilon))
    curves, bands = _curves_and_bands(plane, across, fits)
    panel = alt.layer(
        drawing(bands, fill=ORANGE, fillOpacity=0.2, stroke=ORANGE, strokeWidth=0.7),
        drawing(curves).properties(name="curve"),
        *support_layers(supports, points, plane, ["point"], np.zeros(len(points), int)),
        width=SIDE,
        height=SIDE,
    )
    return Explorer([panel], sliders, captions_of(models, supports, describe), start)


def posteriors(
    fit: Callable[..., Any],
    X: ArrayLike,
    y: ArrayLike,
    *,
    sliders: Sliders,
    describe: Callable[[Any], Sequence[str]] = lambda model: [],
    start: Mapping[str, Any] | None = None,
    names: Sequence[str] = ("x", "y"),
) -> Explorer:
    """As `tubes`, for a `fit` that returns a `GaussianProcessRegressor`.

    The band is the mean ± 1.96 of the standard deviations that `predict` gives. It therefore
    includes the noise of a `WhiteKernel`, but not the noise in `alpha`.
    """
    inputs, points = _inputs_and_points(X, y)
    plane = Plane.around(points, extent(points) * [1.2, 1.8], names)
    across = np.linspace(plane.low[0], plane.high[0], 130)
    models = fit_all(fit, sliders)
    fits = []
    for model in models:
        if not isinstance(last := final_step(model, inputs)[0], GaussianProcessRegressor):
            found = type(last).__name__
            raise ValueError(f"fit must return a GaussianProcessRegressor, not {found}.")
        mean, sd = model.predict(as_fitted(across[:, None], model), return_std=True)
        fits.append((mean, 1.96 * sd))
    curves, bands = _curves_and_bands(plane, across, fits)
    dots = alt.Chart(inline(x=points[:, 0], y=points[:, 1])).encode(*plane.axes())
    panel = alt.layer(
        drawing(bands, fill=ORANGE, fillOpacity=0.2, strokeWidth=0).properties(name="band"),
        drawing(curves, stroke=ORANGE).properties(name="curve"),
        dots.mark_point(size=24, opacity=1, fill=BLUE, stroke=None).properties(name="points"),
        width=SIDE,
        height=SIDE,
    )
    return Explorer([panel], sliders, [described(model, describe) for model in models], start)


def _inputs_and_points(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    inputs, targets = as_points(X, features=1), finite(y, "y").ravel()
    if len(targets) != len(inputs):
        raise ValueError(f"Expected y of shape ({len(inputs)},), but got {np.shape(y)}.")
    return inputs, np.column_stack([inputs, targets])


def _curves_and_bands(
    plane: Plane, across: Array, fits: Sequence[tuple[Array, Any]]
) -> tuple[list[str], list[str]]:
    """`fits` has, for each state, the curve's heights and the band's half-width."""
    curves, bands = [], []
    for heights, width in fits:
        curve, upper, lower = (
            plane.pixels(np.column_stack([across, heights + side * width])) for side in (0, 1, -1)
        )
        curves.append(path([curve]))
        bands.append(path([[*upper, *lower[::-1]]], closed=True))
    return curves, bands
