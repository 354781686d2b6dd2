"""One size at a time: the strategies of a race as bars, and GPUs side by side."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from .canvas import Picture, set_title, whiskers
from .curves import BANDWIDTH, BYTES
from .panels import MOST_PANELS, Panel, PanelLayout, points_of, richest_cases, wrap
from .points import Results, gbps
from .schema import case_columns, shape_columns
from .style import CEILING, ceiling_line, in_order, legend_lines, line_style, look_of
from .wording import duration, one_line, three_figures, variant_names

FEW_GPUS = 4  # more than this get a row of dots each in place of a group of bars
MOST_ROWS = 256
ROW_HEIGHT = 0.22  # inches
WHISKERS = "Medians; whiskers are their 95% intervals."


def race(results: Results) -> Picture | None:
    return None if results.run.empty else ranking(results.run, results, "Strategies at one size")


def gpus(results: Results) -> Picture | None:
    points = results.cards
    shared = points.groupby(case_columns(*shape_columns()))["gpu"].transform("nunique") > 1
    if not shared.any():
        return None
    pooled = points is results.run
    title = "GPUs" if results.noun == "GPU" else "Runs"
    if not pooled:
        title = f"Cards of {one_line(results.run['gpu'].iloc[0])}"
    return ranking(points[shared], results, f"{title} side by side")


def largest_cases(points: pd.DataFrame, filtered: list[str]) -> PanelLayout:
    """Each case at the largest size that most GPUs have. Launch shapes share a panel."""
    keys = case_columns("n", *shape_columns())
    detail = points.drop_duplicates([*keys, "n", "strategy"]).groupby(keys).size()
    panels = []
    for case in richest_cases(detail, filtered)[:MOST_PANELS]:
        part = points_of(points, case)
        coverage = part.groupby("n")["gpu"].nunique()
        n = coverage[coverage == coverage.max()].index.max()
        panels.append(Panel({**case, "n": n}, part[part["n"] == n]))
    return wrap(panels, len(detail) - len(panels))


def ranking(points: pd.DataFrame, results: Results, title: str) -> Picture | None:
    points = points[points["bytes"] > 0]
    if points.empty:
        return None
    layout = largest_cases(points, results.filtered)
    points = layout.points
    gpu_count = points["gpu"].nunique()
    dots = gpu_count > FEW_GPUS
    bar_rows = max(len(panel.points) for panel in layout.panels) + 1.5 * gpu_count
    height = ROW_HEIGHT * min(gpu_count if dots else bar_rows, MOST_ROWS) + 1
    rows, columns = len(layout.grid), layout.columns
    width = 7.2 if columns == 1 else 5.6
    figure = Figure(figsize=(width * columns, height * rows))
    for i, panel in enumerate(layout.panels):
        axes = figure.add_subplot(rows, columns, i + 1)
        set_title(axes, panel.name, width - 1.8)
        if dots:
            draw_dots(axes, panel.points)
        else:
            draw_bars(axes, panel.points, name_gpus=gpu_count > 1)
        axes.set_xlabel(BANDWIDTH.label)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.grid(dots, axis="y")
        axes.tick_params(axis="y", length=0)
    legend = legend_lines(points["strategy"]) if dots else []
    if points["ceiling_us"].notna().any():
        legend.append(ceiling_line())
    return Picture(figure, title, f"{WHISKERS} {BYTES}", points, legend, layout.left_out)


def rate_whiskers(points: pd.DataFrame) -> list[pd.Series]:
    return whiskers(gbps(points), gbps(points, "high"), gbps(points, "low"))


def draw_bars(axes: Axes, points: pd.DataFrame, name_gpus: bool) -> None:
    longest = np.nanmax([gbps(points).max(), gbps(points, "ceiling_us").max()])
    ticks: dict[float, str] = {}
    top = 0.0
    for gpu, group in points.groupby("gpu", sort=False):
        bars = group.sort_values("time")
        if name_gpus:
            axes.text(longest * 0.01, top, one_line(gpu, 44), weight="bold", va="center")
            top += 1
        places = top + np.arange(len(bars))
        colours = [look_of(name).colour for name in bars["strategy"]]
        error_style = {"ecolor": "#777777", "elinewidth": 1, "capsize": 2}
        axes.barh(
            places, gbps(bars), 0.72, color=colours, xerr=rate_whiskers(bars), error_kw=error_style
        )
        ceiling = gbps(bars, "ceiling_us").dropna()
        if len(ceiling):
            axes.plot([ceiling.median()] * 2, [top - 0.6, places[-1] + 0.6], **CEILING)
        for place, rate, point in zip(places, gbps(bars), bars.to_dict("records")):
            shape = variant_names({column: point[column] for column in shape_columns()})
            ticks[place] = ", ".join([one_line(point["strategy"], 30), *shape])
            figures = f"{three_figures(rate)} GB/s, {duration(point['time'] * 1e3)}"
            axes.text(longest * 1.03, place, figures, va="center", size=8)
        top += len(bars) + 0.5
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(0, longest * 1.02), ylim=(top - 0.7, -0.8))


def draw_dots(axes: Axes, points: pd.DataFrame) -> None:
    """The slowest GPU comes first, as it is the one that an admin looks for."""
    order = points.groupby("gpu")["time"].min().sort_values(ascending=False).index[:MOST_ROWS]
    points = points[points["gpu"].isin(order)]
    points = points.assign(place=order.get_indexer(points["gpu"]))
    for name in in_order(points["strategy"]):
        dots = points[points["strategy"] == name]
        style = {**line_style(name), "linestyle": "none", "elinewidth": 1}
        axes.errorbar(gbps(dots), dots["place"], xerr=rate_whiskers(dots), **style)
    ceilings = gbps(points, "ceiling_us").groupby(points["place"]).median()
    axes.vlines(ceilings, ceilings.index - 0.5, ceilings.index + 0.5, **CEILING)
    axes.set_yticks(range(len(order)), [one_line(gpu, 44) for gpu in order])
    axes.set_ylim(len(order) - 0.4, -0.6)
