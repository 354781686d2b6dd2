"""Winners and ties. The program decides them, by the rule that `run` and `compare` use."""

from __future__ import annotations

from urllib.parse import quote

import numpy as np
import pandas as pd

from .binary import BINARY
from .schema import case_columns, samples_for_interval, shape_columns


def race_columns() -> list[str]:
    return ["gpu", *case_columns(*shape_columns())]


def judge(points: pd.DataFrame, races: pd.Series) -> pd.DataFrame:
    """`races` numbers each point's race. Returns the points race by race and fastest first, with
    the race's `verdict` (winner, tie, unsure or unopposed) and whether the point `leads`."""
    points = points.assign(race=races).sort_values(["race", "time"], kind="stable")
    sent = points.assign(
        samples=points["samples"].clip(upper=samples_for_interval()),
        low=points["low"].fillna(points["time"]),
        high=points["high"].fillna(points["time"]),
        end=np.where(points["race"].duplicated(keep="last"), "\n", "\n\n"),
    )
    lines = (
        f"{quote(p.strategy)},{quote(p.picked)},{p.samples:.0f} {p.time} {p.low} {p.high}{p.end}"
        for p in sent.itertuples()
    )
    answers = [line.split(",") for line in BINARY.ask("judge", "".join(lines)).split()]
    return points.assign(
        verdict=[verdict for verdict, _ in answers],
        leads=np.array([leads == "1" for _, leads in answers], dtype=bool),
    )


def titles(points: pd.DataFrame) -> pd.Series:
    """Such as "grid-sync block 64", as `run` and `compare` name a candidate."""
    names = points["strategy"]
    for column in shape_columns():
        asked = f" {column.removesuffix('_asked')} " + points[column].map("{:.0f}".format)
        names = names.mask(points[column] > 0, names + asked.astype(str))
    return names


def contenders(points: pd.DataFrame) -> pd.DataFrame:
    """CUB's time comes with every launch shape, but it has none and races once."""
    cub = points["strategy"] == "cub"
    points = points.assign(**{column: points[column].mask(cub, 0) for column in shape_columns()})
    return points[~(cub & points.duplicated([*race_columns(), "strategy"]))]


def winners(points: pd.DataFrame) -> pd.DataFrame:
    """The fastest point of each race, with its `verdict` and the `leaders`: its own title and that
    of every other candidate that it does not clearly beat. The titles carry the launch shapes.
    With no verdict nobody is ruled out, so the lowest median comes first."""
    points = contenders(points)
    judged = judge(points, points.groupby(race_columns(), sort=False).ngroup())
    led = judged.groupby("race")["leads"].transform("any")
    judged["verdict"] = judged["verdict"].where(led, "unsure")
    leading = judged[judged["leads"] | (judged["verdict"] == "unsure")]
    leaders = titles(leading).groupby(leading["race"]).agg(tuple).rename("leaders")
    leading = leading.assign(**dict.fromkeys(shape_columns(), 0))
    return leading.drop_duplicates("race").join(leaders, on="race").sort_index()


def against(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    """Races each of our points against theirs with the same index, and says whether ours is
    faster, slower, in a tie or unsure."""
    both = pd.concat({"ours": ours, "theirs": theirs}).assign(strategy="", picked="")
    judged = judge(both, both.index.get_level_values(1))
    judged = judged[judged.index.get_level_values(0) == "ours"].droplevel(0)
    outcomes = np.where(judged["leads"], "faster", "slower")
    return judged["verdict"].astype(object).mask(judged["verdict"] == "winner", outcomes)
