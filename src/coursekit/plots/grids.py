"""How a score changes across the settings of a search."""

from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike, NDArray

from .inputs import numbers
from .style import ORANGE, as_text


def error_curves(
    settings: ArrayLike,
    training: ArrayLike,
    validation: ArrayLike,
    *,
    name: str,
    log: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Plot both errors against the setting `name`, and ring every lowest validation error.

    Settings that are not all finite numbers stand in the order given. A missing error is a gap.
    """
    values = np.asarray(settings, dtype=object)
    errors = [_scores(training, "training"), _scores(validation, "validation")]
    if values.ndim != 1 or any(curve.shape != values.shape for curve in errors):
        raise ValueError(
            "Expected one training and one validation error for each setting, but got the shapes "
            f"{values.shape}, {errors[0].shape} and {errors[1].shape}."
        )
    is_scale = all(isinstance(value, Real) and np.isfinite(float(value)) for value in values)
    across = values.astype(float) if is_scale else np.arange(len(values))
    order = np.argsort(across, kind="stable")
    across, values, (trained, validated) = across[order], values[order], np.array(errors)[:, order]

    ax = ax or plt.subplots(figsize=(5.6, 3.2))[1]
    if log and is_scale and across[0] > 0:
        ax.set_xscale("log")
    elif log and is_scale and across.any():
        # Logarithmic, but for a straight stretch round 0.
        ax.set_xscale("symlog", linthresh=np.abs(across[across != 0]).min())
    ax.plot(across, trained, "o--", label="training")
    ax.plot(across, validated, "^-", label="validation")
    best = _ties_for_best(-validated)
    ax.plot(across[best], validated[best], "o", ms=13, mfc="none", mec="black", label="lowest")
    ax.set(xlabel=name, ylabel="error")
    ax.set_xticks(across, list(map(as_text, values)))
    ax.minorticks_off()
    ax.legend()
    return ax


def grid_heatmap(
    table: pd.DataFrame, *, label: str, lower_is_better: bool = False, ax: Axes | None = None
) -> Axes:
    """Colour a table of scores, darker for better, and frame every cell that ties for best.

    The names of the table's index and columns label the axes; `label` names the score.
    """
    table = pd.DataFrame(table)
    values = _scores(table, "table")
    best = _ties_for_best(-values if lower_is_better else values)
    size = np.abs(values[np.isfinite(values)]).max()
    digits = ".3f" if 0.01 <= size < 1000 else ".3g"
    ax = ax or plt.subplots()[1]
    image = ax.imshow(values, cmap="Blues_r" if lower_is_better else "Blues", aspect="auto")
    lightness = np.asarray(image.to_rgba(np.ma.masked_invalid(values)))[..., :3].sum(axis=2)
    for (row, column), value in np.ndenumerate(values):
        is_dark = np.isfinite(value) and lightness[row, column] < 1.6
        ink, text = "white" if is_dark else "black", "–" if np.isnan(value) else f"{value:{digits}}"
        ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=9.5)
        if best[row, column]:
            ax.add_patch(
                Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, fill=False, ec=ORANGE, lw=2.5)
            )
    ax.set_xticks(range(values.shape[1]), list(map(as_text, table.columns)))
    ax.set_yticks(range(values.shape[0]), list(map(as_text, table.index)))
    ax.set(xlabel=table.columns.name, ylabel=table.index.name, title=f"{label} (best framed)")
    return ax


def _scores(values: Any, name: str) -> NDArray[np.float64]:
    """A search gives NaN for a setting that failed, so only some scores have to be there."""
    scores = numbers(values, name)
    if not np.isfinite(scores).any():
        raise ValueError(f"{name} is empty, or all its values are missing (NaN).")
    return scores


def _ties_for_best(merit: NDArray[np.float64]) -> NDArray[np.bool_]:
    # Means of the same fold scores in another order can differ in their last bits.
    return np.isclose(merit, np.nanmax(merit), rtol=1e-12, atol=0)
