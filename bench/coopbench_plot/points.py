"""Turns rows into points: one for each GPU, case and strategy, with all that pictures need."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from .reading import Rows
from .wording import VARIANTS, one_line

CASE = ["algo", "op", "dtype", "n", *VARIANTS]
SHAPE = ["block_asked", "grid_asked"]
SYNC_CASE = ["mechanism", "scope", "block", "blocks_per_sm", "grid"]
CARD = ["host", "device_id"]
DOMAIN = r"\.[A-Za-z].*"
UUID_TAIL = r"(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"

# As in src/measure/stats.h, which says why; a test holds the two together.
SAMPLES_FOR_INTERVAL = 6

# Runs of one GPU model that differ in any of these are never pooled.
RUN_MARKS = {"label": "{}", "version": "coopbench {}", "cub_version": "CUB {}"}


@dataclass
class Results:
    rows: Rows
    """Every selected row, whatever its status, with a `gpu` column."""
    filtered: list[str] = field(default_factory=list)
    """The columns in which the user named values."""

    @cached_property
    def run(self) -> pd.DataFrame:
        return run_points(self.rows.run)

    @cached_property
    def sync(self) -> pd.DataFrame:
        rows = measured(self.rows.sync, "median_ns").fillna(dict.fromkeys(SYNC_CASE[2:], 0))
        return pool(rows, ["gpu", *SYNC_CASE], "ns", [])

    @cached_property
    def cards(self) -> pd.DataFrame:
        """As `run`, but where there is only one model each card stands alone."""
        rows = self.rows.run
        if rows["gpu"].nunique() != 1 or len(rows[CARD].drop_duplicates()) == 1:
            return self.run
        return run_points(rows.assign(gpu=short_card_names(rows)))


def short_card_names(rows: pd.DataFrame) -> pd.Series:
    """Host and device id, without a domain or a UUID's tail where they tell nothing apart."""
    parts = []
    for column, pattern in zip(CARD, (DOMAIN, UUID_TAIL)):
        short = rows[column].str.replace(pattern, "", regex=True)
        parts.append(short if short.nunique() == rows[column].nunique() else rows[column])
    return parts[0] + " " + parts[1]


def name_gpus(rows: Rows) -> Rows:
    """Adds `gpu`: the model, and whatever tells its runs apart."""
    columns = ["device", *RUN_MARKS]
    runs = pd.concat([rows.run[columns], rows.sync[columns]]).drop_duplicates()
    names = []
    for run in runs.to_dict("records"):
        peers = runs[runs["device"] == run["device"]]
        marks = [
            form.format(run[column])
            for column, form in RUN_MARKS.items()
            if run[column]
            and (column == "label" or peers[column][peers[column] != ""].nunique() > 1)
        ]
        model = run["device"].removeprefix("NVIDIA ") or "unknown device"
        names.append(f"{model} ({', '.join(marks)})" if marks else model)
    runs["gpu"] = pd.Series(names, index=runs.index, dtype=runs["device"].dtype)
    return Rows(*(frame.merge(runs, on=columns, how="left") for frame in (rows.run, rows.sync)))


def measured(rows: pd.DataFrame, median: str) -> pd.DataFrame:
    return rows[(rows["status"] == "ok") & np.isfinite(rows[median])]


def pool(rows: pd.DataFrame, keys: list[str], unit: str, others: list[str]) -> pd.DataFrame:
    """Repeats of a case become their median, in an interval that covers all of theirs. A point
    with too few samples for an interval has none, and is `unsure`."""
    rows = rows.fillna({"samples": SAMPLES_FOR_INTERVAL})
    points = rows.groupby(keys, sort=False, as_index=False).agg(
        time=(f"median_{unit}", "median"),
        low=(f"ci_low_{unit}", "min"),
        high=(f"ci_high_{unit}", "max"),
        repeats=(f"median_{unit}", "size"),
        samples=("samples", "sum"),
        **{column: (column, "median") for column in others},
    )
    unsure = points["samples"] < SAMPLES_FOR_INTERVAL
    return points.assign(
        low=points["low"].mask(unsure), high=points["high"].mask(unsure), unsure=unsure
    )


def run_points(rows: pd.DataFrame) -> pd.DataFrame:
    rows = measured(rows, "median_us").fillna(
        {name: usual for name, (usual, _) in VARIANTS.items()}
    )
    rows = rows[(rows["median_us"] > 0) & (rows["n"] > 0)]
    others = ["bytes", "cub_us", "speedup_vs_cub", "ceiling_us", "l2_bytes"]
    points = with_cub(pool(rows, ["gpu", *CASE, "strategy"], "us", others))
    # CUB's own interval widens that of every speed-up in its case.
    cub = points[points["strategy"] == "cub"]
    cub = cub.assign(cub_low=cub["low"] / cub["time"], cub_high=cub["high"] / cub["time"])
    cub = cub.assign(cub_unsure=cub["unsure"])
    points = points.merge(cub[["gpu", *CASE, "cub_low", "cub_high", "cub_unsure"]], how="left")
    unsure = points["unsure"] | points["cub_unsure"].eq(True)
    speedup = (points["speedup_vs_cub"] * points["time"]).mask(unsure)
    return points.assign(
        speedup_low=speedup * points["cub_low"].fillna(1) / points["high"],
        speedup_high=speedup * points["cub_high"].fillna(1) / points["low"],
        row_length=points["n"] / points["segments"],
    )


def with_cub(points: pd.DataFrame) -> pd.DataFrame:
    """Every row carries CUB's time, so CUB can be drawn where it has no row of its own."""
    keys = ["gpu", *CASE]
    has_cub = (points["strategy"] == "cub").groupby([points[key] for key in keys]).transform("any")
    cub = points[~has_cub.astype(bool) & (points["cub_us"] > 0)].drop_duplicates(keys)
    cub = cub.assign(
        strategy="cub", time=cub["cub_us"], low=np.nan, high=np.nan, speedup_vs_cub=1.0
    )
    return pd.concat([points, cub], ignore_index=True)


def gbps(points: pd.DataFrame, microseconds: str = "time") -> pd.Series:
    return points["bytes"] / points[microseconds] / 1e3


def plain(points: pd.DataFrame) -> pd.DataFrame:
    """The points of one whole array in one step."""
    return points[(points["segments"] == 1) & (points["steps"] == 1)]


def champions(points: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """Who stands against CUB: `auto`, or the only other strategy, or the fastest of each case."""
    ours = points[(points["strategy"] != "cub") & points["speedup_vs_cub"].notna()]
    if (ours["strategy"] == "auto").any():
        ours = ours[ours["strategy"] == "auto"]
    if ours["strategy"].nunique() == 1:
        return one_line(ours["strategy"].iloc[0]), ours
    return "the fastest strategy", ours.sort_values("time").drop_duplicates(["gpu", *CASE])


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))
