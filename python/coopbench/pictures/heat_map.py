"""How many times as fast as CUB, for each dtype and size."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from .canvas import Picture, set_title
from .panels import lay_out, left_out
from .points import Results, champions, plain
from .schema import case_columns
from .style import DTYPES, in_order
from .wording import UNSURE, size_name

COLOURS = "RdBu"
MOST_SIZES = 24
CELL_WIDTH, CELL_HEIGHT = 0.6, 0.26  # inches
WIDEST = 18  # inches; a wider row of panels is stacked


def speedup(results: Results) -> Picture | None:
    champion, points = champions(plain(results.tuned))
    points = points[points["speedup_vs_cub"] > 0]
    if points.empty:
        return None
    layout = lay_out(points, ["dtype", "n"], case_columns("dtype", "n"), results.filtered)
    shown = [common_sizes(panel.points) for panel in layout.panels]
    # The colours are symmetric in the logarithm: half as fast is as strong as twice as fast.
    reach = float(np.clip(np.log2(pd.concat(shown)["speedup_vs_cub"]).abs().max() * 1.3, 0.3, 2.5))
    width = CELL_WIDTH * max(part["n"].nunique() for part in shown) + 0.9
    if width * layout.columns > WIDEST:
        layout = replace(layout, columns=1)
    rows, columns = len(layout.grid), layout.columns
    width = max(width, 6.2 / columns, 3.4)
    dtypes = [max(panel.points["dtype"].nunique() for panel in row) for row in layout.grid]
    height = max(CELL_HEIGHT * sum(dtypes) + 0.9 * rows, 1.8)
    figure = Figure(figsize=(width * columns + 1, height))
    cells = figure.add_gridspec(rows, columns, height_ratios=dtypes)
    for i, (panel, part) in enumerate(zip(layout.panels, shown)):
        axes = figure.add_subplot(cells[i])
        set_title(axes, layout.title_of(panel), width - 0.7)
        draw_cells(axes, part, reach)
    draw_key(figure, reach)
    caption = (
        "Ratios of medians: above 1 is faster than CUB. "
        "≈ marks a tie, where the 95% intervals overlap. "
    )
    if any((part["against_cub"] == "unsure").any() for part in shown):
        caption += f"? marks a figure with {UNSURE}. "
    if any(len(part) < part["dtype"].nunique() * part["n"].nunique() for part in shown):
        caption += "Grey cells have no measurement."
    drawn = pd.concat(shown)
    title = f"The speed of {champion} against CUB"
    return Picture(figure, title, caption, drawn, left_out=left_out(points, drawn))


def common_sizes(points: pd.DataFrame) -> pd.DataFrame:
    """Drops the sizes that few dtypes have, and thins a sweep too long for one page."""
    dtypes = points.groupby("n")["dtype"].nunique()
    sizes = dtypes[2 * dtypes >= dtypes.max()].index
    return points[points["n"].isin(sizes[:: -int(np.ceil(len(sizes) / MOST_SIZES))])]


def draw_cells(axes: Axes, points: pd.DataFrame, reach: float) -> None:
    dtypes, sizes = in_order(points["dtype"], DTYPES), sorted(points["n"].unique())
    table = points.pivot(index="dtype", columns="n", values="speedup_vs_cub").loc[dtypes, sizes]
    cells = np.ma.masked_invalid(np.log2(table.to_numpy()))
    axes.pcolormesh(cells, cmap=COLOURS, vmin=-reach, vmax=reach, edgecolors="white", linewidth=1)
    for point in points.itertuples():
        mark = "≈" if point.against_cub == "tie" else ""
        doubt = "?" if point.against_cub == "unsure" else ""
        dark = abs(np.log2(point.speedup_vs_cub)) > 0.66 * reach
        axes.text(
            sizes.index(point.n) + 0.5,
            dtypes.index(point.dtype) + 0.5,
            f"{mark}{point.speedup_vs_cub:.2f}{doubt}",
            ha="center",
            va="center",
            size=8.5,
            color="white" if dark else "black",
        )
    names = [size_name(n) for n in sizes]
    slant = {"rotation": 30, "ha": "right"} if max(map(len, names)) > 7 else {}
    axes.set_xticks(np.arange(len(sizes)) + 0.5, names, minor=False, **slant)
    axes.set_yticks(np.arange(len(dtypes)) + 0.5, dtypes)
    axes.set(xlabel="n (elements)", ylim=(len(dtypes), 0))
    plain_cells(axes)


def plain_cells(axes: Axes) -> None:
    axes.set_facecolor("#CCCCCC")
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)


def draw_key(figure: Figure, reach: float) -> None:
    colours, height = ScalarMappable(Normalize(-reach, reach), COLOURS), figure.get_figheight()
    bar = figure.colorbar(
        colours,
        ax=figure.axes,
        aspect=7 * min(height, 4),
        shrink=min(1, 4 / height),
        pad=0.01,
        label="Times as fast as CUB",
    )
    steps = (0.25, 0.5, 1, 2, 4) if reach > 1 else (0.5, 0.67, 0.83, 1, 1.2, 1.5, 2)
    marks = [m for m in steps if abs(np.log2(m)) <= reach]
    bar.set_ticks(list(np.log2(marks)), labels=[f"{mark:g}×" for mark in marks])
