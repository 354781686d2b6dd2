"""How many times as fast each GPU is as the first, against size."""

from __future__ import annotations

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .canvas import Picture, set_title, size_axis
from .curves import X_LABELS, scale_speedups
from .judging import race_columns
from .panels import MOST_PANELS, Panel, left_out, points_of, richest_cases, wrap
from .points import Results
from .schema import case_columns, shape_columns
from .style import MUTED, OTHER_COLOURS, OTHER_MARKERS
from .wording import one_line

MOST_LINES = len(OTHER_COLOURS)


def ratios(points: pd.DataFrame, first: str) -> pd.DataFrame:
    """Every other GPU against `first` in each race of a sweep. As in `compare`, each has its
    fastest among the cases for which both have a row."""
    points = points[points["has_row"]]
    cases = points[points["gpu"] != first].merge(
        points[points["gpu"] == first], on=[*case_columns(), "strategy"], suffixes=("", "_first")
    )
    ours, theirs = (
        cases.loc[cases.groupby(race_columns(), sort=False)[time].idxmin()].reset_index()
        for time in ("time", "time_first")
    )
    pairs = ours.assign(**theirs[["time_first", "low_first", "high_first"]])
    sizes = pairs.groupby(["gpu", *case_columns("n", *shape_columns())])["n"].transform("size")
    return pairs.assign(
        ratio=pairs["time_first"] / pairs["time"],
        ratio_low=pairs["low_first"] / pairs["high"],
        ratio_high=pairs["high_first"] / pairs["low"],
    )[sizes > 1]


def ratio(results: Results) -> Picture | None:
    if results.run["gpu"].nunique() < 2:
        return None
    first = results.run["gpu"].iloc[0]
    every = ratios(results.run, first)
    if every.empty:
        return None
    gpus = every["gpu"].unique()[:MOST_LINES]
    points, keys = every[every["gpu"].isin(gpus)], case_columns("n", *shape_columns())
    cases = richest_cases(points.groupby(keys)["n"].nunique(), results.filtered)[:MOST_PANELS]
    layout = wrap([Panel(case, points_of(points, case)) for case in cases])
    width = 7.2 if layout.columns == 1 else 5.2
    figure = Figure(figsize=(width * layout.columns, 3.3 * len(layout.grid)))
    styles: dict[str, dict[str, Any]] = {
        gpu: {"color": colour, "marker": marker, "markersize": 4, "label": one_line(gpu, 50)}
        for gpu, colour, marker in zip(gpus, OTHER_COLOURS, OTHER_MARKERS * 2)
    }
    for i, panel in enumerate(layout.panels):
        axes = figure.add_subplot(len(layout.grid), layout.columns, i + 1)
        set_title(axes, panel.name, width - 0.9)
        axes.axhline(1, color=MUTED, linewidth=1.2)
        for gpu, line in panel.points.sort_values("n").groupby("gpu"):
            axes.plot(line["n"], line["ratio"], **styles[gpu])
            band = {"color": styles[gpu]["color"], "alpha": 0.18, "linewidth": 0}
            axes.fill_between(line["n"], line["ratio_low"], line["ratio_high"], **band)
        scale_speedups(axes, layout.points["ratio"])
        size_axis(axes, panel.points["n"])
        axes.set(xlabel=X_LABELS["n"], ylabel=f"Times as fast as {one_line(first, 24)}")
    legend = [Line2D([], [], **style) for style in styles.values()]
    legend.append(Line2D([], [], color=MUTED, label=f"{one_line(first, 50)} (1×)"))
    subject = one_line(gpus[0]) if len(gpus) == 1 else f"each {results.noun}"
    title = f"The speed of {subject} against {one_line(first)}, by size"
    caption = (
        f"Above 1× is faster. Each {results.noun} has the fastest of the strategies that both "
        "timed. Ratios of medians; bands span their 95% intervals."
    )
    drawn = layout.points
    omitted = left_out(every.drop(columns="strategy"), drawn)
    return Picture(figure, title, caption, drawn.assign(gpu=""), legend, omitted)
