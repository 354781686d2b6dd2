"""A GPU is a model, and a model may have several runs. This picks those that are drawn and judged.

Rows come one schema at a time, with `model` and with the name of their run in `gpu`.
"""

from __future__ import annotations

import pandas as pd

from .schema import usual_case
from .wording import counted, listed, one_line

# Runs of one model that differ in any of these are never pooled.
RUN_MARKS = {"label": "{}", "version": "coopbench {}", "cub_version": "CUB {}"}
RUN_FILTERS = {"label": "--label", "cub_version": "--cub-version"}


def timed_cases(rows: pd.DataFrame, schema: str) -> pd.Series:
    """For each row, how many cases its run has timed."""
    timed = rows[rows["status"] == "ok"].drop_duplicates(["gpu", *usual_case(schema)])
    return rows["gpu"].map(timed["gpu"].value_counts()).astype(float).fillna(0)


def main_first(rows: pd.DataFrame, schema: str) -> pd.DataFrame:
    """A model's main run has the most cases. Of equals it is the oldest, as `before` is."""
    runs = rows.assign(cases=-timed_cases(rows, schema))
    runs = runs.sort_values(["cases", "timestamp", "gpu"]).drop_duplicates("gpu")
    place = runs.groupby("model").cumcount().set_axis(runs["gpu"])
    order = rows.assign(place=rows["gpu"].map(place), first=pd.factorize(rows["model"])[0])
    return rows.loc[order.sort_values(["place", "first"], kind="stable").index]


def is_main(rows: pd.DataFrame) -> pd.Series:
    return rows["gpu"].isin(rows.drop_duplicates("model")["gpu"])


def is_comparable(rows: pd.DataFrame, schema: str) -> pd.Series:
    """A far smaller run would take room from the main one, and narrow it to the cases shared."""
    cases = timed_cases(rows, schema)
    return 2 * cases >= cases.max()


def other_runs(rows: pd.DataFrame, shown: pd.Series) -> list[str]:
    """For each model, a sentence on the runs that are not shown and on what reaches them."""
    sentences = []
    for model, others in rows[~shown].drop_duplicates("gpu").groupby("model", sort=False):
        main = rows[rows["model"] == model].iloc[0]
        runs, ways = others, []
        for column, flag in RUN_FILTERS.items():
            reached = (runs[column] != main[column]) & (runs[column] != "")
            if reached.any():
                values = [one_line(value, 30) for value in runs[reached][column].unique()]
                ways.append(f"{flag} reaches {listed(values, limit=5)}")
            runs = runs[~reached]
        if len(runs):
            ways.append(f"for {listed(map(one_line, runs['gpu']), limit=2)}, give no other files")
        name = one_line(main["gpu"].replace(model, "", 1).strip() or "(no label)")
        sentences.append(
            f"{counted(len(others), 'other run')} of {one_line(model)}, "
            f"beside its main one {name}: {'; '.join(ways)}."
        )
    return sentences
