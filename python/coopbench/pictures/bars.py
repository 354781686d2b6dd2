"""One size at a time: the strategies of a race as bars, and GPUs side by side."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import ArrayLike

from .canvas import Picture, set_title, whiskers
from .curves import BANDWIDTH, BYTES, STEP_TIME, Quantity
from .judging import contenders, race_columns
from .panels import (
    MOST_PANELS,
    Panel,
    PanelLayout,
    fastest_strategies,
    left_out,
    points_of,
    richest_cases,
    wrap,
)
from .points import Results, best_shapes, has_steps, shape_names
from .schema import case_columns, shape_columns
from .style import CEILING, ceiling_line, in_order, legend_lines, line_style, look_of
from .wording import duration, one_line, step_noun, three_figures

FEW_GPUS = 4  # more than this get a row of dots each in place of a group of bars
MOST_BARS = 24  # for one GPU in one panel
MOST_DOTS = 12  # in one row
MOST_ROWS = 64  # of dots in one panel
MOST_IN_ALL = 200  # bars or rows in one picture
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


def at_largest_size(points: pd.DataFrame, case: dict[str, Any]) -> Panel:
    """The case at the largest size that most GPUs have."""
    part = points_of(points, case)
    coverage = part.groupby("n")["gpu"].nunique()
    n = coverage[coverage == coverage.max()].index.max()
    return Panel({**case, "n": n}, part[part["n"] == n])


def largest_cases(points: pd.DataFrame, filtered: list[str]) -> PanelLayout:
    """A panel for each of the richest cases. Launch shapes share it."""
    keys = case_columns("n", *shape_columns())
    detail = points.drop_duplicates([*keys, "n", "strategy"]).groupby(keys).size()
    cases = richest_cases(detail, filtered)[:MOST_PANELS]
    return wrap([at_largest_size(points, case) for case in cases])


def is_crowded(points: pd.DataFrame) -> bool:
    return bool(contenders(points).groupby(race_columns()).size().max() > MOST_BARS)


def quantity_of(points: pd.DataFrame) -> Quantity:
    return STEP_TIME if has_steps(points).iloc[0] else BANDWIDTH


def readable(points: pd.DataFrame, dots: bool) -> pd.DataFrame:
    """As much of a race as one panel can show. Of many GPUs the slowest stay, and come first, as
    they are those that an admin looks for."""
    if not dots:
        return fastest_strategies(points, MOST_BARS)
    points = fastest_strategies(points, MOST_DOTS)
    order = points.groupby("gpu")["time"].min().nlargest(MOST_ROWS).index
    return points.assign(place=order.get_indexer(points["gpu"])).query("place >= 0")


def ranking(points: pd.DataFrame, results: Results, title: str) -> Picture | None:
    points = contenders(points[points["bytes"] > 0])
    if points.empty:
        return None
    races = largest_cases(points, results.filtered).panels
    gpu_count = pd.concat(race.points["gpu"] for race in races).nunique()
    dots = gpu_count > FEW_GPUS
    if dots or any(is_crowded(race.points) for race in races):
        points = best_shapes(points)
        races = [Panel(race.case, points_of(points, race.case)) for race in races]
    panels = [Panel(race.case, readable(race.points, dots)) for race in races]
    caption = WHISKERS
    if any(
        kept.points["strategy"].nunique() < race.points["strategy"].nunique()
        for kept, race in zip(panels, races)
    ):
        caption += " Only the fastest strategies are drawn."
    if gpu_count > MOST_ROWS:
        caption += f" These are the slowest {MOST_ROWS} of {gpu_count:,}."
    bar_rows = max(len(panel.points) for panel in panels) + 1.5 * gpu_count
    lines = min(gpu_count, MOST_ROWS) if dots else bar_rows
    layout = wrap(panels[: max(int(MOST_IN_ALL / lines), 1)])
    rows, columns = len(layout.grid), layout.columns
    width = 7.2 if columns == 1 or points[shape_columns()].any(axis=None) else 5.6
    figure = Figure(figsize=(width * columns, (ROW_HEIGHT * lines + 1) * rows))
    for i, panel in enumerate(layout.panels):
        axes = figure.add_subplot(rows, columns, i + 1)
        set_title(axes, panel.name, width - 1.8)
        if dots:
            draw_dots(axes, panel.points)
        else:
            draw_bars(axes, panel.points, name_gpus=gpu_count > 1)
        axes.set_xlabel(quantity_of(panel.points).label_for(panel.points))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.grid(dots, axis="y")
        axes.tick_params(axis="y", length=0)
    drawn = layout.points
    legend = legend_lines(drawn["strategy"]) if dots else []
    if ceilings(drawn).notna().any():
        legend.append(ceiling_line())
    caption += f" {BYTES}" * (not has_steps(drawn).all())
    caption += " For dependent steps, shorter is faster." * bool(has_steps(drawn).any())
    return Picture(figure, title, caption, drawn, legend, left_out(points, drawn))


def ceilings(points: pd.DataFrame) -> pd.Series:
    """Memory is not what limits dependent steps."""
    return BANDWIDTH.of(points, "ceiling_us").mask(has_steps(points))


def with_whiskers(points: pd.DataFrame, quantity: Quantity) -> tuple[pd.Series, list[pd.Series]]:
    values, *ends = (quantity.of(points, end) for end in ("time", "low", "high"))
    return values, whiskers(values, np.minimum(*ends), np.maximum(*ends))


def bar_label(point: pd.Series, value: float, quantity: Quantity) -> str:
    time = duration(point["time"] * 1e3)
    if point["waited"]:
        return f"waited, {time}"
    figure = f"{three_figures(value)} {quantity.unit}"
    return f"{figure} for each {step_noun(point)}" if quantity is STEP_TIME else f"{figure}, {time}"


def add_bars(axes: Axes, places: ArrayLike, bars: pd.DataFrame, quantity: Quantity) -> pd.Series:
    """Returns their lengths."""
    colours = [look_of(name).colour for name in bars["strategy"]]
    error_style = {"ecolor": "#777777", "elinewidth": 1, "capsize": 2}
    values, errors = with_whiskers(bars, quantity)
    axes.barh(places, values, 0.72, color=colours, xerr=errors, error_kw=error_style)
    return values


def draw_bars(axes: Axes, points: pd.DataFrame, name_gpus: bool) -> None:
    quantity = quantity_of(points)
    longest = np.nanmax([quantity.of(points, "time").max(), ceilings(points).max()])
    ticks: dict[float, str] = {}
    top = 0.0
    for gpu, group in points.groupby("gpu", sort=False):
        bars = group.sort_values("time")
        if name_gpus:
            axes.text(longest * 0.01, top, one_line(gpu, 44), weight="bold", va="center")
            top += 1
        places = top + np.arange(len(bars))
        values = add_bars(axes, places, bars, quantity)
        ceiling = ceilings(bars).dropna()
        if len(ceiling):
            axes.plot([ceiling.median()] * 2, [top - 0.6, places[-1] + 0.6], **CEILING)
        for place, value, (_, point) in zip(places, values, bars.iterrows()):
            ticks[place] = ", ".join([one_line(point["strategy"], 30), *shape_names(point)])
            axes.text(longest * 1.03, place, bar_label(point, value, quantity), va="center", size=8)
        top += len(bars) + 0.5
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(0, longest * 1.02), ylim=(top - 0.7, -0.8))


def draw_dots(axes: Axes, points: pd.DataFrame) -> None:
    for name in in_order(points["strategy"]):
        dots = points[points["strategy"] == name]
        style = {**line_style(name), "linestyle": "none", "elinewidth": 1}
        values, errors = with_whiskers(dots, quantity_of(dots))
        axes.errorbar(values, dots["place"], xerr=errors, **style)
    limits = ceilings(points).groupby(points["place"]).median()
    axes.vlines(limits, limits.index - 0.5, limits.index + 0.5, **CEILING)
    names = points.groupby("place")["gpu"].first()
    axes.set_yticks(names.index, [one_line(gpu, 44) for gpu in names])
    # The medians set the scale, which one wild interval would otherwise stretch.
    low, high = pd.concat([quantity_of(points).of(points, "time"), limits]).agg(["min", "max"])
    slack = max(0.06 * (high - low), 0.015 * high)
    axes.set(xlim=(max(low - slack, 0), high + slack), ylim=(len(names) - 0.4, -0.6))
