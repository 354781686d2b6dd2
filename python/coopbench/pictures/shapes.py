"""Shaped cases, one below the other: how near each strategy comes to the ceiling."""

from __future__ import annotations

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from .bars import FEW_GPUS, MOST_DOTS, MOST_IN_ALL, WHISKERS, add_bars, at_largest_size
from .canvas import Picture, set_title
from .curves import Quantity
from .panels import fastest_strategies, left_out
from .points import Results, best_shapes, is_shaped
from .schema import case_columns, shape_columns
from .style import CEILING, ceiling_line, in_order, look_of
from .wording import THE_CEILING, one_line

SHARE = Quantity(
    "Share of the ceiling", "%", False, lambda p, time: 100 * p["ceiling_us"] / p[time]
)
BAR_HEIGHT, PANEL_WIDTH, NAME_CHARACTER = 0.15, 4.0, 0.068  # inches
NAME_WIDTH = 60  # characters
GAP = 0.6  # bars


def shapes(results: Results) -> Picture | None:
    points = results.run
    points = points[is_shaped(points) & (points["steps"] == 1) & (points["ceiling_us"] > 0)]
    if points.empty:
        return None
    points = best_shapes(points)
    gpus = points["gpu"].unique()[:FEW_GPUS]
    drawn, names = stacked(fastest_strategies(points[points["gpu"].isin(gpus)], MOST_DOTS))
    panels = drawn.groupby("gpu", sort=False)
    margin = NAME_CHARACTER * max(len(line) for name in names.values() for line in name.split("\n"))
    bottom = max(drawn["place"].max(), *names) + 1
    figure = Figure(figsize=(margin + PANEL_WIDTH * len(panels), BAR_HEIGHT * bottom + 1.1))
    longest = max(SHARE.of(drawn, "time").max(), 100)
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (gpu, bars) in zip(row, panels):
        if len(panels) > 1:
            set_title(axes, one_line(gpu, 50), PANEL_WIDTH - 1)
        draw_shares(axes, bars, longest)
    row[0].set_yticks(list(names), list(names.values()), size=8.5)
    row[0].set_ylim(bottom, -1)
    legend = [
        Patch(color=look_of(name).colour, label=one_line(name, 30))
        for name in in_order(drawn["strategy"])
    ]
    ratios = " 2.00× is twice as fast as CUB." if (drawn["speedup_vs_cub"] > 0).any() else ""
    caption = f"{WHISKERS}{ratios} {THE_CEILING}"
    title, omitted = "Shapes and types against the ceiling", left_out(points, drawn)
    return Picture(figure, title, caption, drawn, [*legend, ceiling_line()], omitted)


def stacked(points: pd.DataFrame) -> tuple[pd.DataFrame, dict[float, str]]:
    """Gives each bar a `place` that all GPUs share, and names the middle of each group. The cases
    keep the order of the files, in which a suite puts like with like."""
    groups, names, top = [], {}, 0.0
    for case in points[case_columns("n", *shape_columns())].drop_duplicates().to_dict("records"):
        if top > MOST_IN_ALL:
            break
        group = at_largest_size(points, case)
        strategies = pd.Index(in_order(group.points["strategy"]))
        name = textwrap.wrap(group.name, NAME_WIDTH)
        height = max(len(strategies), len(name))
        first = top + (height - len(strategies)) / 2
        places = first + strategies.get_indexer(group.points["strategy"])
        groups.append(group.points.assign(place=places))
        names[top + (height - 1) / 2] = "\n".join(name)
        top += height + GAP
    return pd.concat(groups), names


def share_label(point: pd.Series, share: float) -> str:
    if point["waited"]:
        return "waited"
    label = f"{share:.0f}%" if share >= 9.95 else f"{share:.2g}%"
    has_speedup = point["strategy"] != "cub" and point["speedup_vs_cub"] > 0
    return f"{label}, {point['speedup_vs_cub']:,.2f}×" if has_speedup else label


def draw_shares(axes: Axes, bars: pd.DataFrame, longest: float) -> None:
    shares = add_bars(axes, bars["place"], bars, SHARE)
    for share, (_, point) in zip(shares, bars.iterrows()):
        style = {"color": look_of(point["strategy"]).colour, "size": 8}
        axes.text(longest * 1.04, point["place"], share_label(point, share), style, va="center")
    axes.axvline(100, **CEILING)
    axes.set(xlim=(0, longest * 1.02), xlabel=SHARE.name)
    axes.xaxis.set_major_formatter(PercentFormatter(decimals=0))
    axes.grid(False, axis="y")
    axes.tick_params(axis="y", length=0)
