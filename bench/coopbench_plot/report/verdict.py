"""What the results say, in plain sentences. A winner is named only where intervals separate."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..bars import largest_cases
from ..ladder import RUNG, cost_range
from ..points import CARD, CASE, SHAPE, Results, champions, gbps, geometric_mean, run_points
from ..reading import Rows
from ..wording import case_name, counted, duration, listed, three_figures

RACE = ["gpu", *(column for column in CASE if column not in SHAPE)]
MOST_RACES = 4
MOST_GPUS = 8


def winners(points: pd.DataFrame) -> pd.DataFrame:
    """The fastest point of each race, with `leaders`: every strategy that it does not clearly
    beat, and `unsure` if that is for lack of samples. `auto` only repeats another strategy, so it
    is left out where a named one keeps up."""
    points = points.sort_values("time")
    low = points["low"].fillna(points["time"]).mask(points["unsure"], -np.inf)
    high = points["high"].fillna(points["time"]).mask(points["unsure"], np.inf)
    close = points[low <= points.assign(high=high).groupby(RACE)["high"].transform("first")]
    named = close.assign(named=~close["strategy"].isin(["auto", "cub"])).groupby(RACE)["named"]
    close = close[(close["strategy"] != "auto") | ~named.transform("any")]
    close = close.assign(unsure=close.groupby(RACE)["unsure"].transform("any"))
    close = close.drop_duplicates([*RACE, "strategy"])
    leaders = close.groupby(RACE)["strategy"].agg(tuple).rename("leaders").reset_index()
    return close.drop_duplicates(RACE).sort_index().merge(leaders, on=RACE)


def correctness(rows: Rows) -> tuple[bool, str]:
    """Whether all is well, and the sentence that says so."""
    count = pd.concat([rows.run["status"], rows.sync["status"]]).value_counts()
    endings = {
        "wrong": "gave a wrong answer",
        "error": "ended in an error",
        "ok": "passed verification",
        "skipped": "could not run",
    }
    parts = [
        f"{counted(count[status], 'row')} {ending}"
        for status, ending in endings.items()
        if status in count
    ]
    return "ok" in count and not {"wrong", "error"} & set(count.index), f"{listed(parts)}."


def race_sentence(winner: pd.Series) -> str:
    leaders = winner["leaders"]
    who = f"{leaders[0]} is fastest" if len(leaders) == 1 else f"{listed(leaders)} tie"
    if winner["unsure"] and len(leaders) > 1:
        who = f"too few samples for a verdict; {leaders[0]} has the lowest median"
    figures = [duration(winner["time"] * 1e3)]
    if winner["bytes"] > 0:
        figures.append(f"{three_figures(gbps(winner))} GB/s")
    if winner["speedup_vs_cub"] > 0 and winner["strategy"] != "cub":
        figures.append(f"{winner['speedup_vs_cub']:.2f}× CUB")
    if winner["ceiling_us"] > 0:
        figures.append(f"{winner['ceiling_us'] / winner['time']:.0%} of the ceiling")
    return f"{case_name(winner.to_dict())}: {who} ({', '.join(figures)})."


def cub_sentences(points: pd.DataFrame) -> list[str]:
    champion, points = champions(points)
    if len(points) < 2:
        return []
    speedups = points["speedup_vs_cub"]
    faster, slower = (points["speedup_low"] > 1).sum(), (points["speedup_high"] < 1).sum()
    unsure = points["speedup_low"].isna().sum()
    counts = [
        f"faster in {faster:,}",
        f"tied in {len(points) - faster - slower - unsure:,}",
        f"slower in {slower:,}",
        *([f"not judged, for lack of an interval, in {unsure:,}"] if unsure else []),
    ]
    worst = points.loc[speedups.idxmin()]
    return [
        f"Over {counted(len(points), 'case')}, {champion} runs at {geometric_mean(speedups):.2f}× "
        f"CUB (geometric mean): {listed(counts)}. Its worst is {speedups.min():.2f}×, "
        f"on {case_name(worst.to_dict())}."
    ]


def sync_sentences(points: pd.DataFrame) -> list[str]:
    """The cheapest mechanism of each scope."""
    rungs = points.groupby(RUNG)["time"]
    cheapest = rungs.median().sort_values().reset_index().drop_duplicates("scope")
    parts = [
        f"{mechanism} at {cost_range(rungs.get_group((mechanism, scope)))} ({scope} scope)"
        for mechanism, scope in cheapest[RUNG].itertuples(index=False)
    ]
    return [f"The cheapest synchronisations by median: {listed(parts)}."] if parts else []


def card_sentences(rows: pd.DataFrame) -> list[str]:
    """Pooling the cards of one model must not hide a slow one."""
    if len(rows[CARD].drop_duplicates()) < 2:
        return []
    points = run_points(rows.assign(gpu=rows["host"] + " " + rows["device_id"]))
    points = points[points.groupby([*CASE, "strategy"])["time"].transform("size") > 1]
    if points.empty:
        return []
    usual = points.groupby([*CASE, "strategy"])["time"].transform("median")
    ratios = (points["time"] / usual).groupby(points["gpu"]).agg(geometric_mean)
    return [
        f"These figures pool {counted(len(ratios), 'card')}. The slowest, {ratios.idxmax()}, takes "
        f"{ratios.max():.2f}× the median time (geometric mean); `coopbench compare --outliers` "
        "judges every card."
    ]


def gpu_sentences(results: Results, gpu: str) -> list[str]:
    points = results.run[results.run["gpu"] == gpu]
    sentences = cub_sentences(points)
    if not points.empty:
        panels = largest_cases(points, results.filtered).panels[:MOST_RACES]
        sentences += [race_sentence(winners(panel.points).iloc[0]) for panel in panels]
        sentences += card_sentences(results.rows.run[results.rows.run["gpu"] == gpu])
    return sentences + sync_sentences(results.sync[results.sync["gpu"] == gpu])


def rivalry_sentences(points: pd.DataFrame) -> list[str]:
    """Each GPU against the first, by the fastest strategy of each."""
    if points.empty:
        return []
    best = points.groupby(RACE)["time"].min().unstack("gpu")
    first, *others = points["gpu"].unique()[:MOST_GPUS]
    sentences = []
    for gpu in others:
        ratios = (best[first] / best[gpu]).dropna()
        if ratios.empty:
            sentences.append(f"{gpu} and {first} have no case in common.")
            continue
        sentences.append(
            f"{gpu} runs at {geometric_mean(ratios):.2f}× the speed of {first} (geometric mean of "
            f"{counted(len(ratios), 'shared case')}, from {ratios.min():.2f}× to "
            f"{ratios.max():.2f}×, each GPU with its fastest strategy)."
        )
    return sentences


def verdicts(results: Results) -> list[tuple[str, list[str]]]:
    """Headings, each with its sentences."""
    gpus = list(dict.fromkeys([*results.run["gpu"].unique(), *results.sync["gpu"].unique()]))
    sections = [(gpu, gpu_sentences(results, gpu)) for gpu in gpus[:MOST_GPUS]]
    if len(gpus) > MOST_GPUS:
        sections.append(("In the tables only", [listed(gpus[MOST_GPUS:])]))
    sections.append(("Side by side", rivalry_sentences(results.run)))
    return [(heading, sentences) for heading, sentences in sections if sentences]
