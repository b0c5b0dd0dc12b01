"""One look for every figure in the course."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.rcsetup import cycler

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
GREY = "#666666"
COLOURS = [BLUE, ORANGE, GREEN, PINK, "#e69f00", "#56b4e9", "#000000"]
MARKERS = ["o", "^", "s", "D", "v", "P"]
# Inches. A wider figure is shrunk to fit the page, and its lettering with it.
PAGE_WIDTH = 7.4


def class_colours(count: int) -> list[str]:
    """A different colour for each class. Past the palette's seven, the markers have to help."""
    further = plt.get_cmap("turbo")(np.linspace(0, 1, max(0, count - len(COLOURS))))
    return [*COLOURS, *map(to_hex, further)][:count]


def as_text(value: object) -> str:
    """Matplotlib would take dollar signs for a formula, and hide a label that starts with _."""
    text = f"{value:g}" if isinstance(value, float) else str(value).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def use_course_style() -> None:
    """Set the course's colours and sizes, and in a notebook draw sharply for dense screens."""
    # Asking for the backend starts it, which would otherwise reset these settings later.
    if "inline" in plt.get_backend():
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        # The layout engine already trims the margins; a tight box would draw each figure again.
        set_matplotlib_formats("retina", bbox_inches=None)  # type: ignore[no-untyped-call]
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 100,
            "figure.facecolor": "white",
            "figure.figsize": (5.6, 3.6),
            "font.size": 10.5,
            "legend.fontsize": 9.5,
        }
    )
