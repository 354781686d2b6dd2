"""A line for each strategy against size, row length, or the SMs that it has.

Strategies that nearly tie hide one another, so a strip under each panel shows each against CUB.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .canvas import Picture, count_axis, grid_axis, mark_log_axis, set_title, size_axis
from .panels import fastest_strategies, lay_out, left_out
from .points import Results, gbps, has_steps, is_cg, plain
from .schema import case_columns
from .style import CEILING, EMPHASISED, MUTED, ceiling_line, in_order, legend_lines, line_style
from .wording import step_noun

CROWD = 4  # more lines than this, and only `auto` and CUB are bold
MOST_LINES, FASTEST_LINES = 14, 8  # beyond the first, only that many strategies are drawn
STRIP_FLOOR = 0.5  # in a crowd, a far slower line would squeeze the close race flat
BANDS = "Medians; bands are their 95% intervals."
BYTES = "Bandwidth counts the least the job must move: input once, output once."


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str
    logarithmic: bool
    """Where its values span more than a decade."""
    of: Callable[[pd.DataFrame, str], pd.Series]
    """Its values, from the points and the name of a column of microseconds."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})"

    def label_for(self, points: pd.DataFrame) -> str:
        return self.label.replace("step", step_noun(points.iloc[0]))


BANDWIDTH = Quantity("Bandwidth", "GB/s", False, gbps)
TIME = Quantity("Time", "µs", True, lambda points, column: points[column])
STEP_TIME = Quantity(
    "Time per step", "µs", True, lambda points, column: points[column] / points["steps"]
)
X_LABELS = {
    "n": "n (elements)",
    "row_length": "Row length (elements)",
    "busy": "SMs that a neighbour holds",
    "sm_count": "SMs in the context",
}
# The column of the case that an axis follows from, where it is not that column itself.
SWEPT_FOR = {"row_length": "segments", "sm_count": "sms_asked"}
SM_COUNTS = ("busy", "sm_count")


def bandwidth(results: Results) -> Picture | None:
    title, caption = "Bandwidth against size", f"{BANDS} {BYTES}"
    return curves(plain(results.tuned), results, "n", BANDWIDTH, (title, caption))


def time(results: Results) -> Picture | None:
    return curves(plain(results.tuned), results, "n", TIME, ("Time against size", BANDS))


def steps(results: Results) -> Picture | None:
    points = results.tuned[has_steps(results.tuned)]
    title, caption = "Time per iteration of conjugate gradient", BANDS
    if not is_cg(points).all():
        title = "Time per dependent step"
        caption += " Every step is a reduction that needs the result of the one before."
        caption += " In cg, a step is an iteration." * bool(is_cg(points).any())
    return curves(points, results, "n", STEP_TIME, (title, caption))


def segments(results: Results) -> Picture | None:
    points = results.tuned[results.tuned["segments"] > 1]
    title, caption = "Bandwidth against row length", f"{BANDS} {BYTES}"
    return curves(points, results, "row_length", BANDWIDTH, (title, caption))


def busy(results: Results) -> Picture | None:
    caption = f"{BANDS} A sample that waits for its neighbour lasts as long as the neighbour stays."
    return curves(results.tuned, results, "busy", TIME, ("Time beside a neighbour", caption))


def sms(results: Results) -> Picture | None:
    title, caption = "Bandwidth in a green context", f"{BANDS} {BYTES}"
    points = results.tuned[results.tuned["sm_count"] > 0]
    if is_cg(points).all():
        return curves(points, results, "sm_count", STEP_TIME, ("Time in a green context", BANDS))
    points = points[~is_cg(points)]
    return curves(points, results, "sm_count", BANDWIDTH, (title, caption))


def curves(
    swept: pd.DataFrame, results: Results, x: str, quantity: Quantity, words: tuple[str, str]
) -> Picture | None:
    """Draws the cases that were measured at two or more values of `x`."""
    title, caption = words
    keys = case_columns(SWEPT_FOR.get(x, x))
    points = swept = swept[swept.groupby(["gpu", *keys])[x].transform("nunique") > 1]
    if swept.empty:
        return None
    if swept["strategy"].nunique() > MOST_LINES:
        points = fastest_strategies(swept, FASTEST_LINES)
        caption += f" Of {swept['strategy'].nunique():,} strategies, only the fastest are drawn."
    # On part of a GPU the point is how the strategies differ, so a case with more shows more.
    along = [x, "strategy"] if x in SM_COUNTS else [x]
    layout = lay_out(points, along, keys, results.filtered)
    points = layout.points
    crowded = points["strategy"].nunique() > CROWD and (points["strategy"] == "auto").any()
    with_strips = points[points["strategy"] != "cub"]["speedup_vs_cub"].notna().any()
    with_ceiling = quantity is not STEP_TIME and points["ceiling_us"].notna().any()
    rows, columns = len(layout.grid), layout.columns
    width = 7.2 if columns == 1 else 5.2
    figure = Figure(figsize=(width * columns, (4.4 if with_strips else 3.3) * rows))
    heights = [2, 1] if with_strips else [1]
    cells = figure.add_gridspec(rows * len(heights), columns, height_ratios=heights * rows)
    for i, panel in enumerate(layout.panels):
        row, column = divmod(i, columns)
        stack = [
            figure.add_subplot(cells[row * len(heights) + k, column]) for k in range(len(heights))
        ]
        set_title(stack[0], layout.title_of(panel), width - 0.9)
        draw_lines(stack[0], panel.points, x, quantity, crowded)
        if with_ceiling:
            draw_ceiling(stack[0], panel.points, x, quantity)
        if x == "n" and quantity is not STEP_TIME:
            mark_l2(stack[0], panel.points)
        scale_quantity(stack[0], points, quantity)
        if with_strips:
            draw_speedups(stack[1], panel.points, x, crowded)
            speedups = pd.concat(other.points["speedup_vs_cub"] for other in layout.grid[row])
            scale_speedups(stack[1], speedups.clip(lower=STRIP_FLOOR) if crowded else speedups)
            stack[1].set_ylabel("Times as fast\nas CUB")
        of_grids = x == "n" and is_cg(panel.points).all()
        mark_axis = grid_axis if of_grids else count_axis if x in SM_COUNTS else size_axis
        stack[0].set_ylabel(quantity.label_for(panel.points))
        for axes in stack:
            mark_axis(axes, panel.points[x])
            axes.tick_params(labelbottom=axes is stack[-1])
        stack[-1].set_xlabel("Grid" if of_grids else X_LABELS[x])
    figure.align_ylabels()
    if crowded and (points["speedup_vs_cub"] < STRIP_FLOOR).any():
        caption += f" Lines below {STRIP_FLOOR}× leave the strip."
    legend = legend_lines(points["strategy"], crowded) + [ceiling_line()] * int(with_ceiling)
    return Picture(figure, title, caption, points, legend, left_out(swept, points))


def draw_line(
    axes: Axes, x: pd.Series, values: list[pd.Series], name: str, crowded: bool, turn: int
) -> None:
    """`values` are the medians and the two ends of their intervals. In a crowd the strategies
    take turns at the markers, which would otherwise cover one another."""
    style = line_style(name, crowded)
    if crowded and name not in EMPHASISED and len(x) > 8:
        style["markevery"] = (turn % 3, 3)
    axes.plot(x, values[0], **style)
    axes.fill_between(x, values[1], values[2], color=style["color"], alpha=0.18, linewidth=0)


def by_strategy(points: pd.DataFrame, x: str) -> list[tuple[str, pd.DataFrame]]:
    points = points.sort_values(x)
    return [(name, points[points["strategy"] == name]) for name in in_order(points["strategy"])]


def draw_lines(axes: Axes, points: pd.DataFrame, x: str, quantity: Quantity, crowded: bool) -> None:
    for turn, (name, line) in enumerate(by_strategy(points, x)):
        values = [quantity.of(line, column) for column in ("time", "low", "high")]
        draw_line(axes, line[x], values, name, crowded, turn)


def draw_speedups(axes: Axes, points: pd.DataFrame, x: str, crowded: bool) -> None:
    axes.axhline(1, color="black", linewidth=1.2)
    for turn, (name, line) in enumerate(by_strategy(points, x)):
        if name != "cub":
            values = [line["speedup_vs_cub"], line["speedup_low"], line["speedup_high"]]
            draw_line(axes, line[x], values, name, crowded, turn)


def draw_ceiling(axes: Axes, points: pd.DataFrame, x: str, quantity: Quantity) -> None:
    ceiling = quantity.of(points, "ceiling_us").groupby(points[x]).median().dropna()
    axes.plot(ceiling.index, ceiling, label="ceiling", zorder=1.9, **CEILING)


def scale_quantity(axes: Axes, points: pd.DataFrame, quantity: Quantity) -> None:
    """One scale for all of `points`, so that panels can be compared by eye."""
    columns = ["time"] if quantity is STEP_TIME else ["time", "ceiling_us"]
    values = pd.concat([quantity.of(points, column) for column in columns])
    values = values[np.isfinite(values) & (values > 0)]
    low, high = (values.min(), values.max()) if len(values) else (1, 1)
    axes.set_ylabel(quantity.label)
    if quantity.logarithmic and high > 10 * low:
        axes.set_yscale("log")
        axes.set_ylim(low / 1.25, high * 1.25)
        mark_log_axis(axes.yaxis, high / low)
    else:
        axes.set_ylim(0, high * 1.06)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))


def scale_speedups(axes: Axes, speedups: pd.Series) -> None:
    low, high = min(0.95, speedups[speedups > 0].min()), max(1.05, speedups.max())
    if high / low > 6:
        axes.set_yscale("log")
        axes.set_ylim(low / 1.15, high * 1.15)
        mark_log_axis(axes.yaxis, (high / low) ** 1.3, "×")
    else:
        axes.set_ylim(low - 0.08 * (high - low), high + 0.08 * (high - low))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}×"))


def mark_l2(axes: Axes, points: pd.DataFrame) -> None:
    """Marks the n at which input and output together fill the L2 cache."""
    largest = points.sort_values("n").iloc[-1]
    if not (largest["l2_bytes"] > 0 and largest["bytes"] > 0):
        return
    n = largest["n"] * largest["l2_bytes"] / largest["bytes"]
    if points["n"].min() <= n <= largest["n"]:
        axes.axvline(n, color=MUTED, linestyle=":", linewidth=1, label="L2", zorder=1)
        on_left = n**1.25 > largest["n"] * points["n"].min() ** 0.25
        axes.annotate(
            f"L2: {largest['l2_bytes'] / 2**20:.3g} MiB",
            (n, 0),
            (-4 if on_left else 4, 4),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            ha="right" if on_left else "left",
            size=8,
            color=MUTED,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
            zorder=4,
        )
