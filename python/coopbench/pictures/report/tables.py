"""The report's tables. page.js sorts and filters them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable, NamedTuple

import pandas as pd

from ..judging import winners
from ..points import CARD, Results, gbps, has_steps, run_points
from ..reading import ResultRows
from ..schema import case_columns, variants
from ..wording import UNSURE, case_name, counted, leaders_name, size_name, three_figures
from .markup import Html, join, start_tag, tag

MOST_ROWS = 5000  # more would make the page slow to open and to sort


class PageColumn(NamedTuple):
    key: str
    heading: str
    number: Callable[[float], str] | None = None
    """How a number is written; None for a column of text."""


WHOLE = "{:,.0f}".format
GPU, CASE, SIZE = (
    PageColumn("gpu", "GPU (run)"),
    PageColumn("case", "Case"),
    PageColumn("n", "n", size_name),
)
RATE = PageColumn("gbps", "GB/s", three_figures)
STEP = PageColumn("step_us", "µs for each step", three_figures)
SPEEDUP = PageColumn("speedup_vs_cub", "× as fast as CUB", "{:.2f}".format)
CEILING = PageColumn("pct_ceiling", "% of ceiling", "{:.1f}".format)
SHAPE = [PageColumn("block", "Block", WHOLE), PageColumn("grid", "Grid", WHOLE)]
NOTES = [PageColumn("note", "Note"), PageColumn("host", "Host"), PageColumn("device_id", "Card")]


def time_columns(suffix: str, unit: str) -> list[PageColumn]:
    headings = {"median": "Median", "ci_low": "95% low", "ci_high": "95% high"}
    times = [
        PageColumn(f"{key}_{suffix}", f"{heading} ({unit})", three_figures)
        for key, heading in headings.items()
    ]
    return [*times, PageColumn("samples", "Samples", WHOLE)]


def cell(value: float | str, column: PageColumn) -> Html:
    if pd.isna(value):
        return tag("td")
    if column.number is None or isinstance(value, str):
        return tag("td", str(value))
    return tag("td", column.number(value), data_value=f"{value:.15g}")


def table(name: str, title: str, rows: pd.DataFrame, columns: Sequence[PageColumn]) -> Html:
    """Empty columns are left out, and so is an empty table."""
    if rows.empty:
        return Html()
    shown = rows.head(MOST_ROWS)
    if "algo" in shown:
        stepped = has_steps(shown)
        shown = shown.assign(
            case=case_names(shown),
            step_us=(shown["median_us"] / shown["steps"]).where(stepped),
            **{key: shown[key].mask(stepped) for key in (RATE.key, CEILING.key)},
        )
    columns = [
        c for c in columns if c.key in shown and (shown[c.key].notna() & (shown[c.key] != "")).any()
    ]
    head = (
        tag("th", tag("button", c.heading), scope="col", class_="number" if c.number else "text")
        for c in columns
    )
    body = (
        tag("tr", *(cell(value, column) for value, column in zip(values, columns)))
        for values in shown[[column.key for column in columns]].itertuples(index=False)
    )
    count = counted(len(rows), "row")
    if len(shown) < len(rows):
        count = f"the first {len(shown):,} of {count}; the flags of `coopbench report` pick others"
    search = start_tag(
        "input", type="search", placeholder="Filter rows", aria_label=f"Filter {title}"
    )
    return tag(
        "div",
        tag("header", tag("h3", title, " ", tag("small", count)), search if len(rows) > 10 else ""),
        tag(
            "div",
            tag("table", tag("thead", tag("tr", *head)), tag("tbody", *body)),
            class_="scroll",
            tabindex="0",
        ),
        id=name,
        class_="table",
    )


def case_names(rows: pd.DataFrame) -> list[str]:
    """The size has a column of its own, but only a name can give the grid of cg."""
    cases = rows[case_columns()].fillna(variants()).to_dict("records")
    for case in cases:
        if case["algo"] != "cg":
            del case["n"]
    return [case_name(case) for case in cases]


def fastest_name(leaders: Sequence[str], verdict: str) -> str:
    if verdict == "unsure":
        return f"{leaders[0]} (unsure: {UNSURE})"
    return leaders_name(leaders) + " (tie)" * (len(leaders) > 1)


def winners_table(results: Results) -> Html:
    points = run_points(results.rows.run)
    if points.empty:
        return Html()
    best = winners(points)
    best = best.assign(
        leaders=list(map(fastest_name, best["leaders"], best["verdict"])),
        median_us=best["time"],
        gbps=gbps(best),
        pct_ceiling=100 * best["ceiling_us"] / best["time"],
    )
    time = PageColumn("median_us", "Median (µs)", three_figures)
    columns = [
        GPU,
        CASE,
        SIZE,
        time,
        STEP,
        RATE,
        SPEEDUP,
        CEILING,
        PageColumn("leaders", "Fastest"),
    ]
    return table("winners", "The fastest strategy for each case", best, columns)


def result_tables(results: Results) -> Html:
    run, sync = results.rows.run, results.rows.sync
    run_case = [GPU, CASE, SIZE, PageColumn("strategy", "Strategy")]
    sync_case = [
        GPU,
        PageColumn("mechanism", "Mechanism"),
        PageColumn("scope", "Scope"),
        *SHAPE,
        PageColumn("blocks_per_sm", "Blocks per SM", WHOLE),
    ]
    run_figures = [
        *time_columns("us", "µs"),
        STEP,
        RATE,
        SPEEDUP,
        CEILING,
        *SHAPE,
        PageColumn("reproducible", "Reproducible"),
    ]
    sync_figures = [*time_columns("ns", "ns"), PageColumn("cycles", "Cycles", three_figures)]
    why = [PageColumn("status", "Status"), *NOTES]
    return join(
        winners_table(results),
        table(
            "runs",
            "Reductions and scans",
            run[run["status"] == "ok"],
            run_case + run_figures + NOTES,
        ),
        table(
            "sync",
            "Synchronisations",
            sync[sync["status"] == "ok"],
            sync_case + sync_figures + NOTES,
        ),
        table("failed-runs", "Reductions and scans with no time", untimed(run), run_case + why),
        table("failed-sync", "Synchronisations with no time", untimed(sync), sync_case + why),
    )


def untimed(rows: pd.DataFrame) -> pd.DataFrame:
    """Wrong answers and errors come before skipped rows."""
    rows = rows[rows["status"] != "ok"]
    return rows.sort_values("status", key=lambda status: status == "skipped", kind="stable")


def hardware_table(rows: ResultRows) -> Html:
    headings = {
        "device": "Device",
        "label": "Label",
        "cc": "CC",
        "driver": "Driver",
        "runtime": "Runtime",
        "version": "coopbench",
    }
    texts = [PageColumn(key, heading) for key, heading in headings.items()]
    # A green context's count is not the card's.
    run = rows.run.assign(sm_count=rows.run["sm_count"].mask(rows.run["sms_asked"] > 0))
    cards = (
        pd.concat([run, rows.sync])
        .groupby([*headings, *CARD], sort=False, as_index=False)
        .agg(
            sm_count=("sm_count", "max"),
            clock=("sm_clock_mhz", "median"),
            l2=("l2_bytes", "max"),
            cub=("cub_version", "max"),
            started=("timestamp", "min"),
        )
    )
    figures = [
        PageColumn("sm_count", "SMs", WHOLE),
        PageColumn("clock", "SM clock (MHz)", WHOLE),
        PageColumn("l2", "L2 (MiB)", lambda size: f"{size / 2**20:.3g}"),
    ]
    columns = [
        *texts[:2],
        *NOTES[1:],
        *figures,
        *texts[2:],
        PageColumn("cub", "CUB"),
        PageColumn("started", "First row"),
    ]
    return table("cards", "Devices and software", cards, columns)
