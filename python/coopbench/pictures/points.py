"""Turns rows into points: one for each GPU, case and strategy, with all that pictures need."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from .judging import against, contenders, race_columns
from .reading import ResultRows
from .runs import RUN_FILTERS, RUN_MARKS, is_comparable, is_main, main_first, other_runs
from .schema import case_columns, samples_for_interval, shape_columns, usual_case, variants
from .wording import duration, one_line, step_noun, three_figures, variant_names

CARD = ["host", "device_id"]
DOMAIN = r"\.[A-Za-z].*"
UUID_TAIL = r"(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
FEW_SHAPES = 4
SHAPING = ["shape", "ragged", "reverse", "out_dtype", "nan"]
WAITED_REMARK = "waited for its neighbour"


@dataclass
class Results:
    rows: ResultRows
    """Every selected row, whatever its status, as `name_gpus` gives them."""
    filtered: list[str] = field(default_factory=list)
    """The columns in which the user named values."""

    @cached_property
    def models(self) -> list[str]:
        return list(pd.concat([self.rows.run["model"], self.rows.sync["model"]]).unique())

    @property
    def picked_runs(self) -> bool:
        return any(column in self.filtered for column in RUN_FILTERS)

    def is_shown(self, schema: str) -> pd.Series:
        rows = getattr(self.rows, schema)
        if self.picked_runs:
            return pd.Series(True, index=rows.index)
        return is_main(rows) if len(self.models) > 1 else is_comparable(rows, schema)

    def not_shown(self, schema: str) -> list[str]:
        return other_runs(getattr(self.rows, schema), self.is_shown(schema))

    @cached_property
    def shown(self) -> ResultRows:
        """The rows for pictures and verdicts, with names that need only tell these apart."""
        run, sync = self.rows.run[self.is_shown("run")], self.rows.sync[self.is_shown("sync")]
        if len(self.models) > 1 and not self.picked_runs:
            return ResultRows(run.assign(gpu=run["model"]), sync.assign(gpu=sync["model"]))
        return name_gpus(ResultRows(run, sync))

    @property
    def noun(self) -> str:
        """What the `gpu` column tells apart."""
        rows = self.shown.run
        return "GPU" if rows["gpu"].nunique() == rows["model"].nunique() else "run"

    @cached_property
    def run(self) -> pd.DataFrame:
        return run_points(self.shown.run)

    @cached_property
    def tuned(self) -> pd.DataFrame:
        """As `run`, but without a panel for each of many launch shapes."""
        if shape_count(self.run) <= FEW_SHAPES:
            return self.run
        return best_shapes(self.run).assign(**dict.fromkeys(shape_columns(), 0))

    @cached_property
    def sync(self) -> pd.DataFrame:
        rows = measured(self.shown.sync, "median_ns").fillna(usual_case("sync"))
        return pool(rows, ["gpu", *usual_case("sync")], "ns", [])

    @cached_property
    def cards(self) -> pd.DataFrame:
        """As `run`, but where there is only one run each card stands alone."""
        rows = self.shown.run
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


def name_gpus(rows: ResultRows) -> ResultRows:
    """Adds `model`, and `gpu`: the model with whatever tells its runs apart. Main runs go first."""
    columns = ["device", *RUN_MARKS]
    runs = pd.concat([rows.run[columns], rows.sync[columns]]).drop_duplicates()
    runs["model"] = runs["device"].str.replace("^NVIDIA ", "", regex=True)
    runs["model"] = runs["model"].replace("", "unknown device")
    names = []
    for run in runs.to_dict("records"):
        peers = runs[runs["model"] == run["model"]]
        marks = [
            form.format(run[column])
            for column, form in RUN_MARKS.items()
            if run[column]
            and (column == "label" or peers[column][peers[column] != ""].nunique() > 1)
        ]
        names.append(f"{run['model']} ({', '.join(marks)})" if marks else run["model"])
    runs["gpu"] = pd.Series(names, index=runs.index, dtype=runs["device"].dtype)
    run, sync = (
        frame.drop(columns=["model", "gpu"], errors="ignore").merge(runs, on=columns, how="left")
        for frame in (rows.run, rows.sync)
    )
    return ResultRows(main_first(run, "run"), main_first(sync, "sync"))


def measured(rows: pd.DataFrame, median: str) -> pd.DataFrame:
    return rows[(rows["status"] == "ok") & np.isfinite(rows[median])]


def pool(rows: pd.DataFrame, keys: list[str], unit: str, others: list[str]) -> pd.DataFrame:
    """Repeats of a case become their median, in an interval that covers theirs but for the outer
    quarters, so that one slow card makes no ties. A point with too few samples for an interval has
    none. `fastest` is the index of its fastest row."""
    rows = rows.fillna({"samples": samples_for_interval()})
    cases = rows.groupby(keys, sort=False)
    points = cases.agg(
        time=(f"median_{unit}", "median"),
        repeats=(f"median_{unit}", "size"),
        samples=("samples", "sum"),
        fastest=(f"median_{unit}", "idxmin"),
        **{column: (column, "median") for column in others},
    )
    points = points.assign(
        low=cases[f"ci_low_{unit}"].quantile(0.25, interpolation="lower"),
        high=cases[f"ci_high_{unit}"].quantile(0.75, interpolation="higher"),
    ).reset_index()
    unsure = points["samples"] < samples_for_interval()
    return points.assign(low=points["low"].mask(unsure), high=points["high"].mask(unsure))


def run_points(rows: pd.DataFrame) -> pd.DataFrame:
    rows = measured(rows, "median_us").fillna(variants())
    rows = rows[(rows["median_us"] > 0) & (rows["n"] > 0)]
    others = ["bytes", "cub_us", "speedup_vs_cub", "ceiling_us", "l2_bytes", "sm_count"]
    points = pool(rows, ["gpu", *case_columns(), "strategy"], "us", others)
    points = points.assign(
        picked=points["fastest"].map(rows["picked"]),
        cub_version=points["fastest"].map(rows["cub_version"]),
        waited=points["fastest"].map(rows["note"].str.contains(WAITED_REMARK)),
        row_length=points["n"] / points["segments"],
    )
    return with_speedups(with_cub(points))


def with_cub(points: pd.DataFrame) -> pd.DataFrame:
    """Every row carries CUB's time, so CUB can be drawn where it has no row of its own."""
    keys = ["gpu", *case_columns()]
    has_cub = (points["strategy"] == "cub").groupby([points[key] for key in keys]).transform("any")
    cub = points[~has_cub.astype(bool) & (points["cub_us"] > 0)].drop_duplicates(keys)
    cub = cub.assign(
        strategy="cub",
        picked="",
        waited=False,
        time=cub["cub_us"],
        low=np.nan,
        high=np.nan,
        speedup_vs_cub=1.0,
    )
    return pd.concat([points.assign(has_row=True), cub.assign(has_row=False)], ignore_index=True)


def with_speedups(points: pd.DataFrame) -> pd.DataFrame:
    """Adds the interval of each speed-up, and the verdict `against_cub`."""
    keys = ["gpu", *case_columns()]
    cub = points[keys].merge(points[points["strategy"] == "cub"], on=keys, how="left")
    # CUB's time comes from the point's own rows, and the width of its interval from CUB's point.
    time = points["cub_us"].fillna(points["speedup_vs_cub"] * points["time"])
    scale = time / cub["time"]
    cub = cub.assign(
        time=time,
        low=(cub["low"] * scale).fillna(time),
        high=(cub["high"] * scale).fillna(time),
        samples=cub["samples"].fillna(samples_for_interval()),
    )
    ours = points.assign(samples=points["samples"].mask(points["low"].isna(), 0))
    verdicts = against(ours, cub).where(time.notna())
    unsure = verdicts == "unsure"
    return points.assign(
        against_cub=verdicts,
        speedup_low=(cub["low"] / points["high"]).mask(unsure),
        speedup_high=(cub["high"] / points["low"]).mask(unsure),
    )


def shape_count(points: pd.DataFrame) -> int:
    """The most launch shapes that one strategy has in one race."""
    return 0 if points.empty else int(points.groupby([*race_columns(), "strategy"]).size().max())


def best_shapes(points: pd.DataFrame) -> pd.DataFrame:
    """Each strategy at its fastest launch shape, of the `shapes` that it had."""
    points, keys = contenders(points), [*race_columns(), "strategy"]
    points = points.assign(shapes=points.groupby(keys)["time"].transform("size"))
    return points.sort_values("time", kind="stable").drop_duplicates(keys).sort_index()


def shape_names(point: pd.Series) -> list[str]:
    return variant_names(point[shape_columns()].to_dict())


def achievements(point: pd.Series) -> list[str]:
    """Its time, its rate, and how it stands against CUB and the ceiling. Dependent steps wait on
    one another and not on memory, so their rate is the time of one."""
    figures, whole = [duration(point["time"] * 1e3)], not has_steps(point)
    if point["waited"]:
        return [*figures, WAITED_REMARK]
    if not whole:
        each = three_figures(point["time"] / point["steps"])
        figures.append(f"{each} µs for each {step_noun(point)}")
    elif point["bytes"] > 0:
        figures.append(f"{three_figures(gbps(point))} GB/s")
    if point["speedup_vs_cub"] > 0 and point["strategy"] != "cub":
        figures.append(f"{point['speedup_vs_cub']:.2f}× as fast as CUB")
    if whole and point["ceiling_us"] > 0:
        figures.append(f"{point['ceiling_us'] / point['time']:.0%} of the ceiling")
    return figures


def gbps(points: pd.DataFrame, microseconds: str = "time") -> pd.Series:
    return points["bytes"] / points[microseconds] / 1e3


def is_cg(points: pd.DataFrame) -> pd.Series:
    return points["algo"] == "cg"


def has_steps(points: pd.DataFrame) -> pd.Series:
    """Whether the measure is the time of a step or an iteration, and not a bandwidth."""
    return is_cg(points) | (points["steps"] > 1)


def plain(points: pd.DataFrame) -> pd.DataFrame:
    """The points without --segments, --steps or cg, which have pictures of their own."""
    return points[(points["segments"] == 1) & ~has_steps(points)]


def is_shaped(points: pd.DataFrame) -> pd.Series:
    """CUB can be many times slower on these, which would swamp any figure for flat arrays."""
    usual = pd.Series({column: variants()[column] for column in SHAPING})
    return ((points[SHAPING] != usual).any(axis=1) | (points["dtype"] == "bool")) & ~is_cg(points)


def champions(points: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """Who stands against CUB: `auto`, or the only other strategy, or the fastest of each case."""
    ours = points[(points["strategy"] != "cub") & points["speedup_vs_cub"].notna()]
    if (ours["strategy"] == "auto").any():
        ours = ours[ours["strategy"] == "auto"]
    if ours["strategy"].nunique() == 1:
        return one_line(ours["strategy"].iloc[0]), ours
    return "the fastest strategy", ours.sort_values("time").drop_duplicates(
        ["gpu", *case_columns()]
    )


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))
