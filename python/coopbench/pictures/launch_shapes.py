"""A sweep of launch shapes as heat maps, where bars would be too many to read."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from .bars import MOST_BARS, largest_cases, quantity_of
from .canvas import Picture, set_title
from .heat_map import CELL_HEIGHT, WIDEST, plain_cells
from .judging import race_columns
from .panels import MOST_PANELS, Panel, PanelLayout, fastest_strategies, left_out, points_of
from .points import Results, achievements, has_steps, shape_names
from .schema import shape_columns
from .wording import one_line, three_figures

# The colours change fastest near the best, where the choice is made.
COLOURS, SHADES = "YlGnBu", PowerNorm(2, 0, 1)
MOST_LINES = 20  # rows or columns; with more, the cells are too small for figures
CELL_WIDTH = 0.42  # inches


def launch_shapes(results: Results) -> Picture | None:
    points = results.run[(results.run["strategy"] != "cub") & (results.run["bytes"] > 0)]
    points = points[points.groupby([*race_columns(), "strategy"])["time"].transform("size") > 1]
    swept = [column for column in shape_columns() if points[column].nunique() > 1]
    if not swept:
        return None
    # The longer sweep runs across. If there is only one, the strategies run down.
    *_, down, across = ["strategy", *sorted(swept, key=lambda column: points[column].nunique())]
    panels = shape_panels(points, results.filtered, down)
    drawn = pd.concat(panel.points for panel in panels)
    rows, columns = (max(p.points[side].nunique() for p in panels) for side in (down, across))
    width = max(CELL_WIDTH * min(columns, MOST_LINES) + (2 if down == "strategy" else 1), 5.6)
    layout = PanelLayout(panels, min(int(WIDEST / width), math.ceil(len(panels) ** 0.5)))
    height = (CELL_HEIGHT * min(rows, MOST_BARS) + 1.3) * len(layout.grid)
    figure = Figure(figsize=(width * layout.columns + 1, height))
    for i, panel in enumerate(panels):
        axes = figure.add_subplot(len(layout.grid), layout.columns, i + 1)
        best = panel.points.sort_values("time").iloc[0]
        name = ", ".join([f"Best: {one_line(best['strategy'], 30)}", *shape_names(best)])
        set_title(axes, f"{layout.title_of(panel)}\n{name}", width - 0.8, pad=18)
        figures = ", ".join(achievements(best))
        axes.annotate(figures, (0, 1), (0, 5), "axes fraction", "offset points", size=8.5)
        draw_cells(axes, panel.points, down, across)
    figure.colorbar(
        ScalarMappable(SHADES, COLOURS),
        ax=figure.axes,
        aspect=7 * min(height, 4),
        shrink=min(1, 4 / height),
        pad=0.01,
        ticks=[0, 0.5, 0.7, 0.8, 0.9, 1],
        format=PercentFormatter(1),
        label="Share of the best speed",
    )
    units = " or ".join(dict.fromkeys(np.where(has_steps(drawn), "µs for each step", "GB/s")))
    caption = "Darker is faster, by median. A box marks each strategy's best shape."
    if min(p.points[across].nunique() for p in panels) <= MOST_LINES:
        caption += f" Figures are {units}."
    if any(len(p.points) < p.points[[down, across]].nunique().prod() for p in panels):
        caption += " Grey cells have no time."
    omitted = left_out(points, drawn)
    return Picture(figure, "Launch shapes", caption, drawn, left_out=omitted)


def shape_panels(points: pd.DataFrame, filtered: list[str], down: str) -> list[Panel]:
    """For each race a panel, or one for each of as many of its fastest strategies as fit."""
    races = [
        Panel({**panel.case, "gpu": gpu}, part.assign(share=part["time"].min() / part["time"]))
        for panel in largest_cases(points, filtered).panels
        for gpu, part in panel.points.groupby("gpu", sort=False)
    ][:MOST_PANELS]
    if down == "strategy":
        return [replace(race, points=fastest_strategies(race.points, MOST_BARS)) for race in races]
    return [
        replace(race, points=points_of(race.points, {"strategy": name}))
        for race in races
        for name in race.points.sort_values("time")["strategy"].unique()[
            : MOST_PANELS // len(races)
        ]
    ]


def draw_cells(axes: Axes, points: pd.DataFrame, down: str, across: str) -> None:
    points = points.sort_values("time").assign(value=quantity_of(points).of(points, "time"))
    y, rows = pd.factorize(points[down], sort=down != "strategy")
    x, columns = pd.factorize(points[across], sort=True)
    cells = np.full((len(rows), len(columns)), np.nan)
    cells[y, x] = points["share"]
    axes.imshow(cells, cmap=COLOURS, norm=SHADES, aspect="auto", interpolation="none")
    if len(columns) <= MOST_LINES:
        for left, top, value, share in zip(x, y, points["value"], points["share"]):
            style = {"size": 7.5, "color": "white" if share > 0.75 else "black", "in_layout": False}
            axes.text(left, top, three_figures(value), style, ha="center", va="center")
    for i in np.flatnonzero(~points["strategy"].duplicated()):
        box = Rectangle((x[i] - 0.5, y[i] - 0.5), 1, 1, fill=False, color="#D55E00", linewidth=2)
        axes.add_patch(box).set(clip_on=False, zorder=3)
    name_lines(axes.xaxis, across, columns, MOST_LINES if len(columns) <= MOST_LINES else 12)
    name_lines(axes.yaxis, down, rows, MOST_BARS)
    plain_cells(axes)


def name_lines(axis: Axis, column: str, values: pd.Index, most: int) -> None:
    labels = {"block_asked": "Threads in a block", "grid_asked": "Blocks in the grid"}
    places = range(0, len(values), math.ceil(len(values) / most))
    names = [
        one_line(value, 30) if isinstance(value, str) else f"{value:.0f}" if value else "tuned"
        for value in values[places]
    ]
    axis.set_ticks(places, names, size=8)
    axis.set_label_text(labels.get(column, ""))
