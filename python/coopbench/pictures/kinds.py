"""The kinds of picture, and the choice among them."""

from __future__ import annotations

from typing import Callable, NamedTuple

from . import bars, curves, headline, heat_map, ladder, ratio, shapes
from .canvas import Picture
from .errors import USAGE, PlotError
from .points import Results, champions, plain, shape_count


class PictureKind(NamedTuple):
    draw: Callable[[Results], Picture | None]
    """Gives None where the results have nothing for this kind."""
    needs: str


SWEEP = "a case at two or more sizes, such as from -n 2^10..2^30"

# In the report's order. The binary has the same names, for its help and completion.
KINDS = {
    "ratio": PictureKind(
        ratio.ratio, "two or more GPUs, or runs with their own --label, that share a sweep of sizes"
    ),
    "headline": PictureKind(
        headline.headline, "the auto strategy and CUB's times at two or more sizes"
    ),
    "gpus": PictureKind(bars.gpus, "the same case from two or more GPUs, cards or runs"),
    "shapes": PictureKind(shapes.shapes, "rows from two or more values of --block or --grid"),
    "race": PictureKind(bars.race, "rows from `coopbench run`"),
    "bandwidth": PictureKind(curves.bandwidth, SWEEP),
    "time": PictureKind(curves.time, SWEEP),
    "speedup": PictureKind(
        heat_map.speedup, "rows with CUB's time, which --no-baseline leaves out"
    ),
    "steps": PictureKind(curves.steps, "rows from --steps at two or more sizes"),
    "segments": PictureKind(
        curves.segments, "rows from two or more values of --segments at one size"
    ),
    "busy": PictureKind(curves.busy, "rows from two or more values of --busy at one size"),
    "sms": PictureKind(curves.sms, "rows from two or more values of --sms at one size"),
    "sync": PictureKind(ladder.sync, "rows from `coopbench sync`"),
}


def has_many_shapes(results: Results) -> bool:
    return shape_count(results.run) > 1 and bars.is_crowded(results.run)


def preferences(results: Results) -> list[str]:
    """The kinds to try, best first: the picture follows whatever the run swept most."""
    points = results.run
    if points.empty or "mechanism" in results.filtered:
        return ["sync"]
    whole = plain(points)
    dtypes = champions(whole)[1]["dtype"].nunique()
    sweeps = {
        "bandwidth": whole["n"].nunique(),
        "steps": points[points["steps"] > 1]["n"].nunique(),
        "segments": points[points["segments"] > 1].groupby("n")["segments"].nunique().max(),
        "busy": points.groupby("n")["busy"].nunique().max(),
        "sms": points.groupby("n")["sms_asked"].nunique().max(),
        "shapes": shape_count(points) if has_many_shapes(results) else 0,
    }
    order = sorted((kind for kind in sweeps if sweeps[kind] > 1), key=lambda kind: -sweeps[kind])
    # A heat map suits many dtypes measured alike, but would hide a long sweep of one of them.
    sizes = whole.groupby("dtype")["n"].nunique()
    if dtypes > 3 and 2 * sizes.median() > sizes.max():
        order.insert(0, "speedup")
    # Bars would hide the shapes of a few GPUs, but heat maps would hide most of many.
    gpus = results.cards["gpu"].nunique()
    if gpus > (bars.FEW_GPUS if sweeps["shapes"] else 1):
        order.insert(0, "gpus")
    if points["gpu"].nunique() <= ratio.MOST_LINES + 1:
        order.insert(0, "ratio")
    return [*order, "race"]


def draw(kind: str, results: Results) -> tuple[str, Picture]:
    if results.run.empty and results.sync.empty:
        raise PlotError(USAGE, "nothing to draw: no row has status ok")
    for name in preferences(results) if kind == "auto" else [kind]:
        picture = KINDS[name].draw(results)
        if picture:
            return name, picture
    raise PlotError(USAGE, f"nothing to draw: the {name} picture needs {KINDS[name].needs}")
