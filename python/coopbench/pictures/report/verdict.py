"""What the results say, in plain sentences."""

from __future__ import annotations

from collections import Counter

import pandas as pd

from ..bars import largest_cases
from ..judging import race_columns, winners
from ..ladder import RUNG, cost_range, divergence_notes
from ..points import (
    CARD,
    Results,
    achievements,
    champions,
    geometric_mean,
    is_cg,
    is_shaped,
    run_points,
)
from ..reading import ResultRows
from ..schema import case_columns
from ..wording import UNSURE, case_name, counted, leaders_name, listed

MOST_RACES = 4
MOST_GPUS = 8


def correctness(rows: ResultRows) -> tuple[bool, str]:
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
    who = f"{leaders[0]} is fastest" if len(leaders) == 1 else f"{leaders_name(leaders)} tie"
    if winner["verdict"] == "unsure":
        who = f"no verdict, with {UNSURE}; {leaders[0]} has the lowest median"
    return f"{case_name(winner.to_dict())}: {who} ({', '.join(achievements(winner))})."


def cub_sentences(points: pd.DataFrame, noun: str) -> list[str]:
    champion, points = champions(points)
    if len(points) < 2:
        return []
    speedups = points["speedup_vs_cub"]
    outcomes = Counter(points["against_cub"])
    counts = [
        f"faster in {outcomes['faster']:,}",
        f"tied in {outcomes['tie']:,}",
        f"slower in {outcomes['slower']:,}",
    ]
    if outcomes["unsure"]:
        counts.append(f"unsure ({UNSURE}) in {outcomes['unsure']:,}")
    if "shapes" in points and points["shapes"].max() > 1:
        champion += " at its best launch shape"
    worst = points.loc[speedups.idxmin()]
    return [
        f"Over {counted(len(points), noun)}, {champion} is {geometric_mean(speedups):.2f}× as "
        f"fast as CUB (geometric mean): {listed(counts)}. At worst it is {speedups.min():.2f}× as "
        f"fast, on {case_name(worst.to_dict())}."
    ]


def sync_sentences(points: pd.DataFrame) -> list[str]:
    """The cheapest mechanism of each scope."""
    rungs = points.groupby(RUNG)["time"]
    cheapest = rungs.median().sort_values().reset_index().drop_duplicates("scope")
    parts = [
        f"{mechanism} at {cost_range(rungs.get_group((mechanism, scope)))} ({scope} scope)"
        for mechanism, scope in cheapest[RUNG].itertuples(index=False)
    ]
    if not parts:
        return []
    return [f"The cheapest synchronisations by median: {listed(parts)}.", *divergence_notes(points)]


def card_sentences(rows: pd.DataFrame) -> list[str]:
    """Pooling the cards of one model must not hide a slow one."""
    if len(rows[CARD].drop_duplicates()) < 2:
        return []
    case = [*case_columns(), "strategy"]
    points = run_points(rows.assign(gpu=rows["host"] + " " + rows["device_id"]))
    points = points[points.groupby(case)["time"].transform("size") > 1]
    if points.empty:
        return []
    usual = points.groupby(case)["time"].transform("median")
    ratios = (usual / points["time"]).groupby(points["gpu"]).agg(geometric_mean)
    return [
        f"These figures pool {counted(len(ratios), 'card')}. The slowest, {ratios.idxmin()}, is "
        f"{ratios.min():.2f}× as fast as the median card (geometric mean); "
        "`coopbench compare --outliers` judges every card."
    ]


def repeat_sentences(rows: pd.DataFrame) -> list[str]:
    """Two files from before and after a change look like one run, unless they have labels."""
    repeats = rows[rows["status"] == "ok"].duplicated([*CARD, *case_columns(), "strategy"]).sum()
    sentence = (
        f"A card measured some cases more than once ({counted(repeats, 'repeat')}), and these "
        "figures pool them. To set such runs side by side, give each its own --label, or use "
        "`coopbench compare` on their files."
    )
    return [sentence] if repeats else []


def gpu_sentences(results: Results, gpu: str) -> list[str]:
    points = results.run[results.run["gpu"] == gpu]
    tuned = results.tuned[results.tuned["gpu"] == gpu]
    shaped, cg = is_shaped(tuned), is_cg(tuned)
    parts = {"case": ~shaped & ~cg, "shaped case": shaped, "cg case": cg}
    sentences = [line for noun, part in parts.items() for line in cub_sentences(tuned[part], noun)]
    if not points.empty:
        panels = largest_cases(points, results.filtered).panels[:MOST_RACES]
        sentences += [race_sentence(winners(panel.points).iloc[0]) for panel in panels]
        others = len(points.drop_duplicates(race_columns())) - len(panels)
        if others:
            sentences.append(f"The tables have {counted(others, 'more case')}.")
        rows = results.shown.run[results.shown.run["gpu"] == gpu]
        sentences += card_sentences(rows) + repeat_sentences(rows)
    return sentences + sync_sentences(results.sync[results.sync["gpu"] == gpu])


def verdicts(results: Results) -> list[tuple[str, list[str]]]:
    """Headings, each with its sentences."""
    gpus = list(dict.fromkeys([*results.run["gpu"].unique(), *results.sync["gpu"].unique()]))
    sections = [(gpu, gpu_sentences(results, gpu)) for gpu in gpus[:MOST_GPUS]]
    others = list(dict.fromkeys(results.not_shown("run") + results.not_shown("sync")))
    if len(gpus) > MOST_GPUS:
        others.append(f"--device and --label reach {listed(gpus[MOST_GPUS:], limit=5)}.")
    sections.append(("In the tables only", others))
    return [(heading, sentences) for heading, sentences in sections if sentences]
