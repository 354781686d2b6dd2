"""Splits points into panels of like cases, and chooses among them when there are too many."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .judging import race_columns
from .schema import case_columns, columns_of, variants
from .style import DTYPES, EMPHASISED
from .wording import case_name, counted, listed, one_line

MOST_PANELS = 12
FEW_CASES = 4

# The filters that are not named as their column is.
FILTERS = {
    "gpu": ["--device", "--host", "--label"],
    "n": ["--size"],
    "input": [],
    "input2": [],
    "out_dtype": ["--out-dtype"],
    "reverse": ["--reverse", "--no-reverse"],
}


@dataclass(frozen=True)
class Panel:
    case: dict[str, Any]
    points: pd.DataFrame

    @property
    def name(self) -> str:
        return case_name(self.case)


@dataclass(frozen=True)
class PanelLayout:
    panels: list[Panel]
    columns: int

    @property
    def grid(self) -> list[list[Panel]]:
        return [self.panels[i : i + self.columns] for i in range(0, len(self.panels), self.columns)]

    @property
    def points(self) -> pd.DataFrame:
        return pd.concat([panel.points for panel in self.panels])

    def title_of(self, panel: Panel) -> str:
        """Names the GPU only where the figure's title cannot."""
        if len({other.case.get("gpu") for other in self.panels}) == 1:
            return panel.name
        return f"{one_line(panel.case['gpu'], 50)}: {panel.name}"


def usual_first(case: dict[str, Any]) -> tuple[Any, ...]:
    """A sort key that puts the default of each column first."""
    unusual = [
        (case[name] != usual, case[name]) for name, usual in variants().items() if name in case
    ]
    columns = columns_of("run")
    orders = {
        "op": columns["op"].choices,
        "dtype": ["f32", *DTYPES],
        "algo": columns["algo"].choices,
    }
    ranks = [
        [*order, case[name]].index(case[name]) for name, order in orders.items() if name in case
    ]
    return (unusual, ranks, case.get("n", 0))


def richest_cases(detail: pd.Series, filtered: Sequence[str]) -> list[dict[str, Any]]:
    """`detail` says how much each case has to show. Cases with far less than the best give way,
    but never to a case that differs in a column that the user filtered."""
    cases = detail.rename("detail").reset_index()
    named = [column for column in cases if column.removesuffix("_asked") in filtered]
    best = cases.groupby(named)["detail"].transform("max") if named else detail.max()
    cases = cases[cases["detail"] > best / (2 if len(cases) > FEW_CASES else 16)]
    return sorted(cases.drop(columns="detail").to_dict("records"), key=usual_first)


def points_of(points: pd.DataFrame, case: dict[str, Any]) -> pd.DataFrame:
    return points[(points[list(case)] == pd.Series(case)).all(axis=1)]


def fastest_strategies(points: pd.DataFrame, most: int) -> pd.DataFrame:
    """Those that come nearest to the best of their races. `auto` and CUB always stay."""
    behind = points["time"] / points.groupby(race_columns())["time"].transform("min")
    behind = behind.mask(points["strategy"].isin(EMPHASISED), 0)
    nearest = behind.groupby([points["strategy"], *(points[key] for key in race_columns())]).min()
    kept = nearest.groupby("strategy").median().nsmallest(most).index
    return points[points["strategy"].isin(kept)]


def left_out(points: pd.DataFrame, drawn: pd.DataFrame) -> str:
    """Says how many of `points` are not drawn, and names the filters that would reach them."""
    if len(drawn) >= len(points):
        return ""
    columns = [column for column in ("gpu", "strategy", *case_columns()) if column in points]
    absent = [column for column in columns if not points[column].isin(drawn[column]).all()]
    flags = [
        flag
        for column in absent or [column for column in columns if points[column].nunique() > 1]
        for flag in FILTERS.get(column, [f"--{column.removesuffix('_asked')}"])
    ]
    count = counted(len(points) - len(drawn), "more result")
    return f"{count}; pick with {listed(flags).replace(' and ', ' or ')}" if flags else count


def wrap(panels: list[Panel]) -> PanelLayout:
    return PanelLayout(panels, 2 if len(panels) == 4 else min(len(panels), 3))


def lay_out(
    points: pd.DataFrame, along: list[str], keys: list[str], filtered: list[str]
) -> PanelLayout:
    """A panel for each GPU and each value of `keys`; within it, only `along` and strategy vary.
    A few GPUs get a column each."""
    detail = points.drop_duplicates([*keys, *along]).groupby(keys).size()
    gpus = list(points["gpu"].unique())
    # Where each size is a panel, the large ones show what the sweep does to bandwidth.
    cases = sorted(richest_cases(detail, filtered), key=lambda case: -case.get("n", 0))
    cases = sorted(cases[: max(MOST_PANELS // len(gpus), 1)], key=usual_first)
    panels = []
    for case in cases:
        parts = dict(iter(points_of(points, case).groupby("gpu")))
        panels += [Panel({**case, "gpu": gpu}, parts[gpu]) for gpu in gpus if gpu in parts]
    if 1 < len(gpus) <= 3 and len(panels) == len(cases) * len(gpus):
        return PanelLayout(panels, len(gpus))
    return wrap(panels[:MOST_PANELS])
