"""Points lifted into three dimensions by the quadratic map, with the plane that separates them."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from ..plots.inputs import as_fitted, as_points, final_step, support_rows
from ..plots.style import GREY
from .frame import SIDE, Explorer, Plane, by_class, drawing, inline, path, two_classes

_STEP = 5
_ANGLES = range(0, 91, _STEP)


def lifted(
    model: Any, X: ArrayLike, y: ArrayLike, *, class_names: Sequence[str] | None = None
) -> Explorer:
    """Turn the features of an SVM with the kernel (u·v)² from facing its plane to edge-on."""
    points = as_points(X)
    is_positive, names = two_classes(y, len(points), class_names, model)
    features = np.column_stack([points**2, np.sqrt(2) * points.prod(axis=1)])
    rows = support_rows(model, points)
    svm = final_step(model, points)[0]
    w = svm.dual_coef_[0] @ features[rows]
    scores = features @ w + svm.intercept_[0]
    if not np.allclose(scores, model.decision_function(as_fitted(points, model)), atol=1e-6):
        raise ValueError("Expected an SVM that was fitted to X with the kernel (u·v)².")
    if not np.ptp(scores) > 1e-6:
        raise ValueError("The model gives every point the same score. Scale X, or raise C.")

    # Coordinates along two directions within the plane, and the height above it.
    normal = w / np.linalg.norm(w)
    first = np.cross(normal, [0, 0, 1] if abs(normal[2]) < 0.9 else [1, 0, 0])
    first /= np.linalg.norm(first)
    across, depth = features @ first, features @ np.cross(normal, first)
    height = -scores / np.linalg.norm(w)
    reach = float(f"{1.05 * np.abs([across, np.hypot(depth, height)]).max():.3g}")
    plane = Plane(np.full(2, -reach), np.full(2, reach), ["", ""])

    corners = 0.9 * reach * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    sheets = [plane.pixels(corners * [1, np.cos(np.radians(angle))]) for angle in _ANGLES]
    sheet = drawing([path([s], closed=True) for s in sheets], fill=GREY, fillOpacity=0.15)
    kind = np.array(names)[is_positive.astype(int)]
    turn = f"state * {_STEP} * PI / 180"
    dots = (
        alt.Chart(inline(x=across, depth=depth, height=height, kind=kind))
        .transform_calculate(y=f"datum.depth * cos({turn}) + datum.height * sin({turn})")
        .mark_point(size=18, opacity=0.85, stroke=None)
        .encode(*(axis.axis(None) for axis in plane.axes()), **by_class(names))
        .properties(name="points")
    )
    right = np.sum((scores > 0) == is_positive)
    caption = [f"{right} of {len(points)} points lie on their own side", "of the grey plane"]
    panel = alt.layer(sheet, dots, width=SIDE, height=SIDE)
    sliders = {"turn": [f"{angle}°" for angle in _ANGLES]}
    return Explorer([panel], sliders, [caption] * len(_ANGLES), {"turn": "0°"})
