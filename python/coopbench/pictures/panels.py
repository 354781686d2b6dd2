"""Splits points into panels of like cases, and chooses among them when there are too many."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .schema import columns_of, variants
from .style import DTYPES
from .wording import case_name, one_line

MOST_PANELS = 12
FEW_CASES = 4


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
    left_out: int = 0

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
    named = [column for column in filtered if column in cases]
    best = cases.groupby(named)["detail"].transform("max") if named else detail.max()
    cases = cases[cases["detail"] > best / (2 if len(cases) > FEW_CASES else 16)]
    return sorted(cases.drop(columns="detail").to_dict("records"), key=usual_first)


def points_of(points: pd.DataFrame, case: dict[str, Any]) -> pd.DataFrame:
    return points[(points[list(case)] == pd.Series(case)).all(axis=1)]


def wrap(panels: list[Panel], left_out: int) -> PanelLayout:
    return PanelLayout(panels, 2 if len(panels) == 4 else min(len(panels), 3), left_out)


def lay_out(
    points: pd.DataFrame, along: list[str], keys: list[str], filtered: list[str]
) -> PanelLayout:
    """A panel for each GPU and each value of `keys`; within it, only `along` and strategy vary.
    A few GPUs get a column each."""
    detail = points.drop_duplicates([*keys, *along]).groupby(keys).size()
    gpus = list(points["gpu"].unique())
    cases = richest_cases(detail, filtered)[: max(MOST_PANELS // len(gpus), 1)]
    panels = []
    for case in cases:
        parts = dict(iter(points_of(points, case).groupby("gpu")))
        panels += [Panel({**case, "gpu": gpu}, parts[gpu]) for gpu in gpus if gpu in parts]
    panels = panels[:MOST_PANELS]
    left_out = len(points[["gpu", *keys]].drop_duplicates()) - len(panels)
    if 1 < len(gpus) <= 3 and len(panels) == len(cases) * len(gpus):
        return PanelLayout(panels, len(gpus), left_out)
    return wrap(panels, left_out)
