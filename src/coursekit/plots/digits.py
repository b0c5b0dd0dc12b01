"""Pictures of digits."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .inputs import finite
from .style import PAGE_WIDTH

_SIDE = 28


def digit_gallery(
    X: ArrayLike,
    titles: Sequence[object] | None = None,
    *,
    columns: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """Show images of shape (n, 784) in rows, each under its title, on one shared grey scale."""
    images = finite(X, "X")
    if images.ndim != 2 or images.shape[1] != _SIDE**2 or not len(images):
        raise ValueError(f"Expected images of shape (n, {_SIDE**2}), but got {images.shape}.")
    if titles is not None and len(titles) != len(images):
        raise ValueError(f"Expected {len(images)} titles, but got {len(titles)}.")
    if columns < 1:
        raise ValueError(f"Expected at least one column, but got {columns}.")
    # Standardised pixels go below 0, and paper is whatever is lowest.
    paper = min(0, images.min())
    columns = min(columns, len(images))
    gap = 0 if titles is None else 8
    # One picture draws many times faster than a set of axes for each digit.
    sheet = np.full(
        (math.ceil(len(images) / columns) * (_SIDE + gap), columns * _SIDE), paper, float
    )
    width = min(PAGE_WIDTH, 0.74 * columns)
    ax = ax or plt.subplots(figsize=(width, width * sheet.shape[0] / sheet.shape[1] + 0.1))[1]
    for position, image in enumerate(images):
        top, left = position // columns * (_SIDE + gap) + gap, position % columns * _SIDE
        sheet[top : top + _SIDE, left : left + _SIDE] = image.reshape(_SIDE, _SIDE)
        if titles is not None:
            title = str(list(titles)[position])
            ax.text(left + _SIDE / 2, top, title, ha="center", fontsize=9.5, parse_math=False)
    ax.imshow(sheet, cmap="gray_r", vmin=paper, interpolation="nearest")
    ax.set_axis_off()
    return ax
