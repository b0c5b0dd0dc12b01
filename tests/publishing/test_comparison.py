import base64
import io

import numpy as np
import pytest
from matplotlib.figure import Figure

from coursekit.publishing.notebooks.comparison import same_outputs


def drawn(fill="#e8f0fa", grid="#dddddd", nudge=0.0, label="0.25"):
    figure = Figure(figsize=(4, 3), dpi=200)
    axes = figure.subplots()
    x = np.linspace(0, 1, 200)
    axes.fill_between(x, np.sin(5 * x) + nudge, color=fill)
    axes.plot(x, np.cos(7 * x) + nudge, color="black")
    axes.axhline(0.5, color=grid, linewidth=0.8)
    axes.set(ylim=(-1.2, 1.2), title=label)
    figure.savefig(png := io.BytesIO(), format="png")
    return [{"data": {"image/png": base64.b64encode(png.getvalue()).decode()}}]


@pytest.mark.parametrize(
    "change",
    [
        {"fill": "#faf0e8"},
        {"fill": "#e4ecf6"},
        {"grid": "#ddddf8"},
        {"label": "0.26"},
        {"nudge": 0.01},
    ],
    ids=str,
)
def test_a_change_that_a_reader_could_see_is_caught(change):
    assert not same_outputs(drawn(), drawn(**change))


@pytest.mark.parametrize("change", [{"nudge": 1e-5}, {"nudge": 2e-4}, {"fill": "#e9f1fb"}], ids=str)
def test_rounding_passes(change):
    assert drawn() != drawn(**change) and same_outputs(drawn(), drawn(**change))


def test_only_the_incidental_parts_of_text_are_passed_over():
    def printed(time, result):
        return [{"name": "stdout", "text": f"{result}\nWall time: {time} ms\n"}]

    assert same_outputs(printed(3, 42), printed(5, 42))
    assert not same_outputs(printed(3, 42), printed(3, 43))
