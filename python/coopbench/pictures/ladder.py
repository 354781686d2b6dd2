"""The ladder of synchronisation costs, from a warp's nanoseconds to the host's microseconds."""

from __future__ import annotations

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .canvas import Picture, set_title, whiskers
from .points import Results
from .style import Look
from .wording import counted, duration, listed, one_line

FLOOR_NS = 0.1  # a cost found by differencing can be zero or less, which no logarithm shows
MOST_GPUS = 6
RUNG = ["mechanism", "scope"]
SCOPE_MARKERS = "osD^vph"
DIVERGED = ("syncwarp", "tile", "coalesced")


def sync(results: Results) -> Picture | None:
    if results.sync.empty:
        return None
    gpus = list(results.sync["gpu"].unique())
    shown = gpus[:MOST_GPUS]
    points = results.sync[results.sync["gpu"].isin(shown)]
    points = points.assign(
        **{end: points[end].clip(lower=FLOOR_NS) for end in ("time", "low", "high")}
    )
    rungs = points.groupby(RUNG)["time"].median().sort_values().index
    points = points.assign(place=rungs.get_indexer(pd.MultiIndex.from_frame(points[RUNG])))
    looks = scope_looks(list(rungs.get_level_values("scope").unique()))
    width = 6.2 if len(shown) == 1 else 4.9
    figure = Figure(figsize=(1.3 + width * len(shown), 0.27 * len(rungs) + 0.9))
    row = figure.subplots(1, len(shown), sharex=True, sharey=True, squeeze=False)[0]
    for axes, gpu in zip(row, shown):
        if len(shown) > 1:
            set_title(axes, one_line(gpu), width - 0.5)
        draw_rungs(axes, points[points["gpu"] == gpu], looks)
        time_axis(axes, points["time"])
    row[0].set_yticks(range(len(rungs)), rung_names(rungs))
    row[0].set_ylim(len(rungs) - 0.4, -0.6)
    legend = [
        Line2D(
            [],
            [],
            color=colour,
            marker=marker,
            linestyle="none",
            label=f"{one_line(scope, 30)} scope",
        )
        for scope, (colour, marker) in looks.items()
        if len(looks) > 1
    ]
    caption = (
        "Each mark is the median for one launch shape (block size, and blocks on each SM, one of "
        "the GPU's multiprocessors), with its 95% interval. The band and the figures run from the "
        "cheapest shape to the dearest."
    )
    caption += "".join(f" † {note}" for note in divergence_notes(points))
    title = "The cost of one synchronisation"
    more = f"{counted(len(gpus) - len(shown), 'more panel')}; pick with --device or --label"
    return Picture(figure, title, caption, points, legend, more if gpus != shown else "")


def divergence_notes(points: pd.DataFrame) -> list[str]:
    names = [name for name in DIVERGED if (points["mechanism"] == name).any()]
    note = (
        f"The cost of {listed(names)} includes bringing a diverged warp together; "
        "that of block, which is __syncthreads(), does not."
    )
    return [note] if names else []


def scope_looks(scopes: list[str]) -> dict[str, Look]:
    """Scopes have an order, and the strategies' colours mean something else: so a gradient."""
    shades = colormaps["viridis"](np.linspace(0, 0.75, len(scopes)))
    markers = cycle(SCOPE_MARKERS)
    return {scope: Look(to_hex(shade), next(markers)) for scope, shade in zip(scopes, shades)}


def rung_names(rungs: pd.MultiIndex) -> list[str]:
    repeated = rungs.get_level_values("mechanism").duplicated(keep=False)
    return [
        one_line(f"{mechanism} ({scope})" if again else mechanism, 34)
        + " †" * (mechanism in DIVERGED)
        for (mechanism, scope), again in zip(rungs, repeated)
    ]


def cost_range(costs: pd.Series) -> str:
    ends = (costs.min(), costs.max())
    low, high = (duration(ns) if ns > FLOOR_NS else f"≤ {FLOOR_NS} ns" for ns in ends)
    if low == high:
        return low
    return f"{low.removesuffix(high[high.index(' ') :])} – {high}"


def draw_rungs(axes: Axes, points: pd.DataFrame, looks: dict[str, Look]) -> None:
    for place, rung in points.groupby("place"):
        colour, marker = looks[rung["scope"].iloc[0]]
        costs = rung["time"]
        axes.plot(
            [costs.min(), costs.max()],
            [place] * 2,
            color=colour,
            alpha=0.22,
            linewidth=10,
            solid_capstyle="round",
        )
        axes.errorbar(
            costs,
            np.full(len(rung), place),
            xerr=whiskers(costs, rung["low"], rung["high"]),
            color=colour,
            marker=marker,
            markersize=4.5,
            markeredgewidth=0,
            linestyle="none",
            elinewidth=1,
        )
        axes.text(
            1.01,
            place,
            cost_range(costs),
            transform=axes.get_yaxis_transform(),
            va="center",
            size=8.5,
        )


def time_axis(axes: Axes, costs: pd.Series) -> None:
    low, high = costs.min() / 1.6, costs.max() * 1.6
    axes.set(xscale="log", xlim=(low, high), xlabel="Time for one synchronisation")
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high / low > 50 else (1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ns, _: round_duration(ns)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.tick_params(axis="y", length=0)


def round_duration(nanoseconds: float) -> str:
    number, unit = duration(nanoseconds).split()
    return f"{float(number.replace(',', '')):g} {unit}"
