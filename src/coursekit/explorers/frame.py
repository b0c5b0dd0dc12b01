"""What all explorers share: sliders that step through precomputed states, and a caption."""

import base64
import json
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import vl_convert

from ..plots.inputs import as_labels, names_of
from ..plots.style import BLUE, ORANGE
from .sliders import Sliders, even_spacing, label, position, states

# Pixels. One panel and its axis fit a phone, and two fit the page.
SIDE = 260
_CAPTION_HEIGHT = 17
_DIGITS = 5
_MOST_IN_A_ROW = 14
# Vega would write a year as 2,020, and 1e18 with all its zeros.
_TICK = "format(datum.value, abs(datum.value) < 1e7 ? '.12~g' : '.12~e')"
# A symbol of size 4 is drawn at scale 1, so one mark can carry a whole outline.
_OUTLINE: dict[str, Any] = {"size": 4, "opacity": 1, "stroke": "black", "strokeWidth": 1.5}


def rounded(values: Any, spread: float) -> Any:
    """Keep what a reader could see of values that vary by `spread`, in any unit."""
    if not spread:
        return values
    decimals = _DIGITS - math.ceil(math.log10(spread))
    return np.array([round(float(value), decimals) for value in values])


def inline(**columns: Any) -> alt.InlineData:
    """A table as CSV text, which takes one line of a notebook instead of one for each value."""
    table = pd.DataFrame(columns)
    for name in table.select_dtypes("float"):
        table[name] = rounded(table[name], np.ptp(table[name]))
    kinds = dict.fromkeys(map(str, table.select_dtypes("number")), "number")
    text = table.to_csv(index=False, lineterminator="\n")
    return alt.InlineData(values=text, format=alt.CsvDataFormat(type="csv", parse=kinds))


def two_classes(
    y: Any, count: int, class_names: Sequence[str] | None, model: Any = None
) -> tuple[Any, list[str]]:
    """Whether each label is the positive class, which is the later one; and both names."""
    labels, present = as_labels(y, count)
    classes = list(getattr(model, "classes_", present))
    if len(classes) != 2 or not set(present) <= set(classes):
        found = ", ".join(map(str, dict.fromkeys([*classes, *present])))
        raise ValueError(f"Expected exactly two classes, but found: {found}.")
    if class_names is None and classes == [-1, 1]:
        class_names = ["−1", "+1"]
    names = names_of(classes, class_names)
    if names[0] == names[1]:
        raise ValueError(f"Both class_names are {names[0]!r}.")
    return labels == classes[1], names


def flags(rows: Any) -> list[str]:
    """Turn digits of shape (states, items) into a string for each item, to be read by `FLAG`."""
    return ["".join(map(str, column)) for column in np.asarray(rows, dtype=int).T]


FLAG = "toNumber(slice(datum.flags, state, state + 1))"


def path(pieces: Iterable[Any], closed: bool = False) -> str:
    """SVG path text for lines given in pixels, each of shape (points, 2)."""
    lines = ["L".join(f"{x:.1f} {y:.1f}" for x, y in piece) for piece in pieces]
    return "".join(f"M{line}{'Z' if closed else ''}" for line in lines) or "M0 0"


def drawing(paths: Sequence[str], **look: Any) -> alt.Chart:
    """A layer that shows one path for each state."""
    chart: alt.Chart = (
        alt.Chart(inline(state=range(len(paths)), path=paths))
        .transform_filter("datum.state == state")
        .mark_point(shape={"expr": "datum.path"}, clip=True, **_OUTLINE | look)
        .encode(x=alt.value(0), y=alt.value(0))
    )
    return chart


@dataclass
class Plane:
    """The part of the plane that a panel shows."""

    low: Any
    high: Any
    names: Sequence[str]

    @classmethod
    def around(cls, points: Any, sides: Any, names: Sequence[str]) -> "Plane":
        if len(names) != 2:
            raise ValueError(f"Expected a name for each of two axes, but got {len(names)}.")
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        limits = [rounded([c - s / 2, c + s / 2], s) for c, s in zip(centre, sides, strict=True)]
        low, high = np.transpose(limits)
        return cls(low, high, [str(name) for name in names])

    def pixels(self, points: Any) -> Any:
        share = (np.asarray(points) - self.low) / (self.high - self.low)
        return SIDE * np.stack([share[..., 0], 1 - share[..., 1]], axis=-1)

    def axes(self) -> tuple[alt.X, alt.Y]:
        x, y = (
            {"domain": [float(self.low[n]), float(self.high[n])], "nice": False, "zero": False}
            for n in (0, 1)
        )
        axis = alt.Axis(labelExpr=_TICK)
        return (
            alt.X("x:Q", title=self.names[0], scale=x, axis=axis),
            alt.Y("y:Q", title=self.names[1], scale=y, axis=axis),
        )


def by_class(names: Sequence[str]) -> dict[str, Any]:
    """Colour and marker for the field `kind`, as in the course's other figures."""
    legend = alt.Legend(title=None, orient="bottom") if len(names) > 1 else None
    return {
        "fill": alt.Fill("kind:N", legend=legend).scale(domain=names, range=[BLUE, ORANGE]),
        "shape": alt.Shape("kind:N", legend=legend).scale(
            domain=names, range=["circle", "triangle-up"]
        ),
    }


def support_layers(
    supports: Sequence[Any], points: Any, plane: Plane, names: Sequence[str], kinds: Any
) -> list[alt.Chart]:
    """The points, each of the class `names[kind]`, and rings on each state's support vectors."""
    table = inline(
        x=points[:, 0],
        y=points[:, 1],
        kind=np.array(names)[kinds],
        flags=flags([np.isin(range(len(points)), rows) for rows in supports]),
    )
    dots = alt.Chart(table).encode(*plane.axes())
    size = 18 if len(points) > 150 else 36
    rings = dots.transform_filter(FLAG).properties(name="support")
    return [
        dots.mark_point(size=size, opacity=1, stroke=None).encode(**by_class(names)),
        rings.mark_point(size=2.8 * size, stroke="black", strokeWidth=0.6, opacity=1),
    ]


def described(model: Any, describe: Callable[[Any], Sequence[str]]) -> list[str]:
    lines = describe(model)
    return [lines] if isinstance(lines, str) else list(map(str, lines))


def captions_of(
    models: Sequence[Any], supports: Sequence[Any], describe: Callable[[Any], Sequence[str]]
) -> list[list[str]]:
    return [
        [f"{len(rows)} support vectors (ringed)", *described(model, describe)]
        for rows, model in zip(supports, models, strict=True)
    ]


def _control(n: int, name: str, values: Sequence[Any], first: int) -> list[alt.Parameter]:
    """Set `slider<n>` to a position, by a control that shows the value at that position.

    Vega's own slider shows the number that it holds, so it suits only evenly spaced numbers.
    """
    if spacing := even_spacing(values):
        low, step = spacing
        high = float(label(values[-1]))
        slider = alt.binding_range(min=low, max=high, step=step, name=f"{name} ")
        return [
            alt.param(name=f"value{n}", value=float(label(values[first])), bind=slider),
            alt.param(name=f"slider{n}", expr=f"round((value{n} - ({low})) / {step})"),
        ]
    kind = alt.binding_radio if len(values) <= _MOST_IN_A_ROW else alt.binding_select
    labels = [f"{label(value)}\N{EN SPACE}" for value in values]
    row = kind(options=list(range(len(values))), labels=labels, name=f"{name} ")
    return [alt.param(name=f"slider{n}", value=first, bind=row)]


class Explorer:
    """Displays itself in a notebook. `chart` is the Altair chart.

    `captions` has the lines to show for each state, and `start` the first value of some sliders.
    """

    def __init__(
        self,
        panels: Sequence[Any],
        sliders: Sliders,
        captions: Sequence[Sequence[str]],
        start: Mapping[str, Any] | None = None,
    ) -> None:
        self._names, start = list(sliders), start or {}
        if unknown := start.keys() - sliders.keys():
            raise ValueError(f"start names {sorted(unknown)}, but the sliders are {self._names}.")
        controls, terms, for_site = [], [], []
        sizes = [len(values) for values in sliders.values()]
        for n, (name, values) in enumerate(sliders.items()):
            first = position(start[name], name, values) if name in start else sizes[n] // 2
            controls += _control(n, name, values, first)
            terms.append(f"slider{n} * {math.prod(sizes[n + 1 :])}")
            for_site.append({"name": name, "labels": "|".join(map(label, values)), "start": first})
        settings = [
            ", ".join(
                f"{name} = {label(value)}" for name, value in zip(sliders, state, strict=True)
            )
            for state in states(sliders)
        ]
        text = [[setting, *lines] for setting, lines in zip(settings, captions, strict=True)]
        caption = alt.param(name="caption", expr=f"{json.dumps(text, ensure_ascii=False)}[state]")
        self.chart = (
            alt.concat(*panels, columns=2, spacing=14)
            .add_params(*controls, alt.param(name="state", expr=" + ".join(terms)), caption)
            .resolve_scale(color="independent", fill="independent", shape="independent")
            .properties(
                title=alt.Title({"expr": "caption"}, anchor="start"),
                # The site builds its own sliders from this, which can have any values.
                usermeta={"sliders": for_site},
            )
            .configure(font="Arial, Helvetica, sans-serif", background="white", aria=False)
            .configure_title(fontSize=13, fontWeight="normal", lineHeight=_CAPTION_HEIGHT)
            .configure_axis(titleFontWeight="normal", grid=False, tickCount=5, labelFontSize=11)
            .configure_legend(labelFontSize=12, offset=6)
        )

    def __repr__(self) -> str:
        return f"An interactive figure, with sliders for {', '.join(self._names)}."

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        with alt.data_transformers.enable(consolidate_datasets=False):
            spec = self.chart.to_dict(validate=False)
        # For a viewer that cannot draw the chart, such as GitHub's preview or an export.
        still = {"image/png": base64.b64encode(vl_convert.vegalite_to_png(spec)).decode()}
        if "google.colab" in sys.modules:
            html = self.chart.to_html(fullhtml=False, output_div=f"vis{id(self)}")
            return still | {"text/html": html}
        # JupyterLab draws version 5 itself, offline, and these charts use nothing newer.
        spec["$schema"] = "https://vega.github.io/schema/vega-lite/v5.json"
        return still | {"application/vnd.vegalite.v5+json": spec}
