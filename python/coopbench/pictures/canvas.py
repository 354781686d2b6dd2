"""What all pictures share: the title, legend and caption round the panels, and the axes' scales."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from .style import MUTED
from .wording import listed, one_line, power, size_name, square_name

# Inches. Those per character are generous averages for the font at each size.
MARGIN = 0.12
TITLE_LINE, TITLE_CHARACTER = 0.24, 0.115
LEGEND_LINE, LEGEND_CHARACTER, LEGEND_HANDLE = 0.2, 0.068, 0.55
CAPTION_LINE, CAPTION_CHARACTER = 0.15, 0.061
PANEL_TITLE_CHARACTER = 0.078

# What a caption adds where a point stands for several of these.
NOTES = {
    "repeats": "Repeats of a case are pooled: their median, in an interval over their middle half.",
    "shapes": "Each strategy is at its fastest launch shape; --kind launch-shapes has the rest.",
}


@dataclass(frozen=True)
class Picture:
    """A figure that holds only its panels, and the words to go round them."""

    figure: Figure
    title: str
    caption: str
    points: pd.DataFrame
    legend: Sequence[Artist] = ()
    left_out: str = ""
    """What there was no room for, and the filters that reach it."""


def full_title(picture: Picture) -> str:
    gpus = picture.points["gpu"].unique()
    return (
        f"{picture.title} on {one_line(gpus[0], 140)}"
        if len(gpus) == 1 and gpus[0]
        else picture.title
    )


def cub_note(points: pd.DataFrame) -> list[str]:
    """A picture travels without its data, and CUB's versions can be a hundredfold apart."""
    if "cub_version" not in points:
        return []
    versions = points.loc[points["cub_us"] > 0, "cub_version"].unique()
    names = [one_line(version, 30) for version in versions if version]
    return [f"Measured with CUB {listed(names, limit=3)}."] if names else []


def full_caption(picture: Picture) -> str:
    due = [note for column, note in NOTES.items() if np.max(picture.points.get(column, 1)) > 1]
    return " ".join([picture.caption, *due, *cub_note(picture.points)])


def finish(picture: Picture, title: str = "") -> Figure:
    """Grows the figure by a title and legend above the panels and a caption below."""
    figure = picture.figure
    width, panels_height = figure.get_size_inches()
    room = width - 2 * MARGIN
    heading = textwrap.wrap(
        one_line(title or full_title(picture), 300), int(room / TITLE_CHARACTER)
    )
    caption = textwrap.wrap(full_caption(picture), int(room / CAPTION_CHARACTER))
    legend_rows = count_legend_rows(picture.legend, room)
    heading_height = MARGIN + TITLE_LINE * len(heading)
    below = MARGIN + CAPTION_LINE * len(caption)
    height = heading_height + LEGEND_LINE * legend_rows + MARGIN / 2 + panels_height + below
    figure.set_size_inches(width, height)
    left = MARGIN / width
    figure.text(left, 1 - MARGIN / height, "\n".join(heading), size=12, weight="bold", va="top")
    figure.text(left, MARGIN / height, "\n".join(caption), size=8, color=MUTED, va="bottom")
    if legend_rows:
        figure.legend(
            handles=picture.legend,
            loc="upper left",
            bbox_to_anchor=(left, 1 - heading_height / height),
            ncols=math.ceil(len(picture.legend) / legend_rows),
            borderaxespad=0,
            borderpad=0.2,
            columnspacing=1.4,
        )
    area = (0, below / height, 1, panels_height / height)
    figure.set_layout_engine(ConstrainedLayoutEngine(rect=area, w_pad=MARGIN, h_pad=0.06))
    return figure


def count_legend_rows(legend: Sequence[Artist], room: float) -> int:
    widths = [LEGEND_HANDLE + LEGEND_CHARACTER * len(str(item.get_label())) for item in legend]
    for rows in range(1, len(widths)):
        if sum(max(widths[i : i + rows]) for i in range(0, len(widths), rows)) <= room:
            return rows
    return len(widths)


def set_title(axes: Axes, title: str, inches: float, pad: float | None = None) -> None:
    """A title too long for one line breaks first after the GPU's name."""
    room = int(inches / PANEL_TITLE_CHARACTER)
    if len(title.partition("\n")[0]) > room:
        title = title.replace(": ", ":\n", 1)
    axes.set_title("\n".join(textwrap.fill(line, room) for line in title.split("\n")), pad=pad)


def size_axis(axes: Axes, sizes: pd.Series) -> None:
    """A logarithmic x axis, marked in the base that most of the sizes are powers of."""
    values = sorted(sizes.unique())
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    base = 2 if 2 * sum(math.log2(n).is_integer() for n in values) >= len(values) else 10
    first, last = (
        math.ceil(math.log(values[0], base) - 1e-9),
        int(math.log(values[-1], base) + 1e-9),
    )
    if last - first < 2:
        ticks = sorted({values[0], values[-1]})
        axes.set_xticks(ticks, [size_name(n) for n in ticks])
    else:
        exponents = range(first, last + 1, math.ceil((last - first) / 10))
        axes.set_xticks([base**e for e in exponents], [power(base, e) for e in exponents])
    slack = max((values[-1] / values[0]) ** 0.025, 1.02)
    axes.set_xlim(values[0] / slack, values[-1] * slack)


def grid_axis(axes: Axes, sizes: pd.Series) -> None:
    """As `size_axis`, but marked with some of the square grids that have those sizes."""
    size_axis(axes, sizes)
    values = sorted(sizes.unique())
    ticks = values[:1]
    for n in values:
        if n / ticks[-1] > (values[-1] / values[0]) ** (1 / 6):
            ticks.append(n)
    axes.set_xticks(ticks, [square_name(n) for n in ticks], size=8)


def count_axis(axes: Axes, counts: pd.Series) -> None:
    """An x axis for a few counts that may start at 0 and then multiply."""
    values = sorted(counts.unique())
    axes.set_xscale("function", functions=(np.arcsinh, np.sinh))
    places = np.arcsinh(values)
    ticks = values[:1]
    for count, place in zip(values, places):
        if place - np.arcsinh(ticks[-1]) > (places[-1] - places[0]) / 12:
            ticks.append(count)
    axes.set_xticks(ticks, [f"{count:.0f}" for count in ticks])
    axes.set_xlim(np.sinh(places[0] - 0.1), np.sinh(places[-1] + 0.1))


def mark_log_axis(axis: Axis, span: float, suffix: str = "") -> None:
    """Plain numbers on a logarithmic axis whose ends are `span` times apart."""
    steps = (1,) if span > 200 else (1, 2, 5) if span > 6 else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}{suffix}"))
    axis.set_minor_formatter(NullFormatter())


def whiskers(middle: pd.Series, low: pd.Series, high: pd.Series) -> list[pd.Series]:
    return [(middle - low).clip(lower=0).fillna(0), (high - middle).clip(lower=0).fillna(0)]
