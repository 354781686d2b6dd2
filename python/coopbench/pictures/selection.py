"""Picks rows out of a big file by the filter flags."""

from __future__ import annotations

import pandas as pd

from .errors import USAGE, PlotError
from .reading import ResultRows
from .wording import listed, size_name

MATCHED_BY_PART = ("device", "host", "label", "cub_version")


def select(rows: ResultRows, filters: dict[str, list[str]]) -> ResultRows:
    """A filter on a column that a schema lacks leaves that schema's rows alone."""
    run, sync = rows.run, rows.sync
    # The columns that both schemas have go last, so that the order of the flags is no matter.
    for column, values in sorted(filters.items(), key=lambda item: item[0] in MATCHED_BY_PART):
        require_matches([rows.run, rows.sync], column, values)
        run, sync = keep(run, column, values), keep(sync, column, values)
        if all(frame.empty for frame in (run, sync) if column in frame):
            raise PlotError(USAGE, "no row matches all the filters together")
    return ResultRows(run, sync)


def keep(frame: pd.DataFrame, column: str, values: list[str]) -> pd.DataFrame:
    if column not in frame:
        return frame
    wanted = pd.concat([matches(frame, column, value) for value in values], axis=1)
    return frame[wanted.any(axis=1)]


def matches(frame: pd.DataFrame, column: str, value: str) -> pd.Series:
    cells = frame[column]
    if cells.dtype == float:
        return cells == float(value)
    cells = cells.str.lower().str.replace("_", "-")
    value = value.lower().replace("_", "-")
    if column in MATCHED_BY_PART:
        return cells.str.contains(value, regex=False)
    return cells == value


def require_matches(frames: list[pd.DataFrame], column: str, values: list[str]) -> None:
    """Every name must be there, so that a slip is noticed. Of a range of sizes, some will do."""
    frames = [frame for frame in frames if column in frame]
    absent = [v for v in values if not any(matches(frame, column, v).any() for frame in frames)]
    if not absent or (column == "n" and len(absent) < len(values)):
        return
    value = absent[0]
    present = sorted({cell for frame in frames for cell in frame[column].dropna().unique()} - {""})
    if column == "n":
        value, present = size_name(float(value)), [size_name(n) for n in present]
    choices = f"; the files have {listed(present, limit=24)}" if present else ""
    raise PlotError(USAGE, f"no row has {column} '{value}'{choices}")
