"""The kinds of picture, and the choice among them."""

from __future__ import annotations

from typing import Callable, NamedTuple

import pandas as pd

from . import bars, curves, headline, heat_map, ladder, launch_shapes, ratio, shapes
from .canvas import Picture
from .errors import USAGE, PlotError
from .points import Results, champions, has_steps, is_shaped, plain, shape_count
from .schema import case_columns, shape_columns


class PictureKind(NamedTuple):
    draw: Callable[[Results], Picture | None]
    """Gives None where the results have nothing for this kind."""
    needs: str


SWEEP = "a case at two or more sizes, such as from -n 2^10..2^30"
LAUNCH_SWEEP = "rows from two or more values of --block or --grid"

# In the report's order. The binary has the same names, for its help and completion.
KINDS = {
    "ratio": PictureKind(
        ratio.ratio, "two or more GPUs, or runs with their own --label, that share a sweep of sizes"
    ),
    "headline": PictureKind(
        headline.headline, "the auto strategy and CUB's times on flat arrays of two or more sizes"
    ),
    "gpus": PictureKind(bars.gpus, "the same case from two or more GPUs, cards or runs"),
    "shapes": PictureKind(
        shapes.shapes,
        "rows with a ceiling from --shape, --ragged, --reverse, --out-dtype, --nan or -t bool, or "
        + LAUNCH_SWEEP,
    ),
    "launch-shapes": PictureKind(launch_shapes.launch_shapes, LAUNCH_SWEEP),
    "race": PictureKind(bars.race, "rows from `coopbench run`"),
    "bandwidth": PictureKind(curves.bandwidth, SWEEP),
    "time": PictureKind(curves.time, SWEEP),
    "speedup": PictureKind(
        heat_map.speedup, "rows with CUB's time, which --no-baseline leaves out"
    ),
    "steps": PictureKind(
        curves.steps, "rows from --steps, or from -a cg on square grids, at two or more sizes"
    ),
    "segments": PictureKind(
        curves.segments, "rows from two or more values of --segments at one size"
    ),
    "busy": PictureKind(curves.busy, "rows from two or more values of --busy at one size"),
    "sms": PictureKind(curves.sms, "rows from two or more values of --sms at one size"),
    "sync": PictureKind(ladder.sync, "rows from `coopbench sync`"),
}


def has_many_shapes(results: Results) -> bool:
    return shape_count(results.run) > 1 and bars.is_crowded(results.run)


def is_mostly_shaped(points: pd.DataFrame) -> bool:
    """Whether the shapes picture, which has one size of each case, would hold most of the races."""
    races = points.drop_duplicates(case_columns(*shape_columns()))
    cases = races[is_shaped(races)].drop_duplicates(case_columns("n", *shape_columns()))
    return len(cases) > max(len(races) / 2, 1)


def preferences(results: Results) -> list[str]:
    """The kinds to try, best first: the picture follows whatever the run swept most."""
    points = results.run
    if points.empty or "mechanism" in results.filtered:
        return ["sync"]
    whole = plain(points)
    dtypes = champions(whole)[1]["dtype"].nunique()
    sweeps = {
        "bandwidth": whole["n"].nunique(),
        "steps": points[has_steps(points)]["n"].nunique(),
        "segments": points[points["segments"] > 1].groupby("n")["segments"].nunique().max(),
        "busy": points.groupby("n")["busy"].nunique().max(),
        "sms": points.groupby("n")["sms_asked"].nunique().max(),
        "launch-shapes": shape_count(points) if has_many_shapes(results) else 0,
    }
    order = sorted((kind for kind in sweeps if sweeps[kind] > 1), key=lambda kind: -sweeps[kind])
    # A heat map suits many dtypes measured alike, but would hide a long sweep of one of them.
    sizes = whole.groupby("dtype")["n"].nunique()
    if dtypes > 3 and 2 * sizes.median() > sizes.max():
        order.insert(0, "speedup")
    # Bars would hide the shapes of a few GPUs, but heat maps would hide most of many.
    gpus = results.cards["gpu"].nunique()
    if gpus > (bars.FEW_GPUS if sweeps["launch-shapes"] else 1):
        order.insert(0, "gpus")
    if points["gpu"].nunique() <= ratio.MOST_LINES + 1:
        order.insert(0, "ratio")
    if is_mostly_shaped(points):
        order.insert(0, "shapes")
    return [*order, "race"]


def draw(kind: str, results: Results) -> tuple[str, Picture]:
    if results.run.empty and results.sync.empty:
        raise PlotError(USAGE, "nothing to draw: no row has status ok")
    # `shapes` was once the name of the launch shapes' picture, and older files have no others.
    names = [kind, "launch-shapes"] if kind == "shapes" else [kind]
    for name in preferences(results) if kind == "auto" else names:
        picture = KINDS[name].draw(results)
        if picture:
            return name, picture
    name = name if kind == "auto" else kind
    raise PlotError(USAGE, f"nothing to draw: the {name} picture needs {KINDS[name].needs}")
