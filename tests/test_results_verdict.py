"""The one rule for winners and ties: its sentences, and that every command follows it."""

import re

import pytest

from coopbench.pictures.binary import BINARY
from coopbench.pictures.judging import winners
from coopbench.pictures.points import Results, name_gpus
from coopbench.pictures.reading import read_rows
from support.program import ROOT
from support.results import FORMATS, run_row, save, to_csv

RACE = ("algo", "op", "dtype", "n", "segments", "steps", "offset", "cache", "timing", "launch")


def candidate(title, median, picked="", samples=6, reach=1):
    strategy, *shape = title.split(" block ")
    block = {"block_asked": shape[0]} if shape else {}
    return run_row(
        strategy, median=median, reach=reach / median, picked=picked, samples=samples, **block
    )


def verdicts_in(table):
    return re.findall(r"(?:Winner|Tie|No verdict): .*?\.(?!\d)", " ".join(table.split()))


@pytest.mark.parametrize(
    ("race", "sentence"),
    [
        ([candidate("cub", 20), candidate("ours", 10)], "Winner: ours, 2.00x as fast as cub."),
        (
            [candidate("cub", 12), candidate("slow", 30), candidate("ours block 64", 10)],
            "Tie: ours block 64 and cub (their intervals overlap).",
        ),
        (
            [candidate("auto", 9.9, "grid-sync"), candidate("grid-sync", 10), candidate("cub", 15)],
            "Winner: grid-sync, 1.50x as fast as cub.",
        ),
        (
            [candidate("auto", 10, "grid-sync"), candidate("grid", 11)],
            "Tie: auto and grid (their intervals overlap).",
        ),
        (
            [candidate("auto", 5, "grid-sync"), candidate("grid-sync", 10)],
            "Winner: auto, 2.00x as fast as grid-sync.",
        ),
        (
            [candidate("cub", 20, samples=5), candidate("ours", 10)],
            "No verdict: a 95% interval needs at least 6 samples.",
        ),
        ([candidate("cub", 20)], ""),
        ([candidate("auto", 10, "grid-sync"), candidate("grid-sync", 10)], ""),
        (
            [candidate("a", 10, "b"), candidate("b", 11, "a")],
            "Tie: a and b (their intervals overlap).",
        ),
        (
            [candidate("noisy", 9, reach=4700), candidate("a", 10), candidate("b", 20)],
            "Winner: a, 2.00x as fast as b.",
        ),
        (
            [candidate("a", 10), candidate("b", 20, reach=9.9)],
            "Tie: a and b (their intervals overlap).",
        ),
        (
            [candidate("a", 10), candidate("noisy", 20, reach=10.1)],
            "No verdict: it takes two steady times.",
        ),
        (
            [candidate("auto", 10, "noisy"), candidate("noisy", 10, reach=9), candidate("b", 20)],
            "Winner: auto, 2.00x as fast as b.",
        ),
    ],
)
def test_a_winner_needs_separate_intervals(coopbench, race, sentence):
    table = coopbench("merge", "-", "--format", "table", input=to_csv(race)).stdout
    assert " ".join(verdicts_in(table)) == sentence


def race_of(row):
    return tuple(f"{row[name]:.0f}" if isinstance(row[name], float) else row[name] for name in RACE)


def names_in(sentence):
    winner, tied = re.fullmatch(r"Winner: (.+?),.*|Tie: (.+) \(.*", sentence).groups()
    return set(re.split(", | and ", winner or tied))


def leaders_in_table(coopbench, path):
    leaders = {}
    for launch in ("stream", "graph"):
        merge = ("merge", path, "--launch", launch)
        races = dict.fromkeys(map(race_of, coopbench.rows(*merge)))
        sentences = verdicts_in(coopbench(*merge, "--format", "table").stdout)
        leaders.update(zip(races, map(names_in, sentences), strict=True))
    return leaders


def leaders_in_compare(coopbench, path):
    rows = coopbench.rows("compare", path, "--section", "best")
    return {race_of(row): {row["best"], *row["tied_with"].split(", ")} - {""} for row in rows}


def leaders_in_report(coopbench, path):
    BINARY.path = str(coopbench.path)
    best = winners(Results(name_gpus(read_rows([str(path)]))).run)
    return {race_of(row): set(row["leaders"]) for row in best.to_dict("records")}


def agreed_leaders(coopbench, path):
    """For each race, its winner or those that tie."""
    leaders = leaders_in_table(coopbench, path)
    assert leaders_in_compare(coopbench, path) == leaders
    assert leaders_in_report(coopbench, path) == leaders
    return leaders


@pytest.mark.parametrize("gpu", ["h100", "h200"])
def test_run_compare_and_report_agree_on_every_race(coopbench, gpu):
    path = ROOT / "results" / gpu / "standard.csv"
    assert len(agreed_leaders(coopbench, path)) == 244


@pytest.mark.parametrize(
    ("n", "steps", "launch", "leaders"),
    [
        # `auto` has the lowest median, but it ran `cluster`, so `grid-sync` sets the pace.
        (2**29, 1, "stream", "grid-sync cluster dependent-launch atomic block-draining"),
        # `auto` ran `mailbox`, which has no row of its own in these races.
        (2**14, 100, "stream", "grid-sync auto"),
        (2**14, 100, "graph", "grid-sync auto"),
    ],
)
def test_the_three_h200_races_that_turn_on_what_auto_picked(coopbench, n, steps, launch, leaders):
    agreed = agreed_leaders(coopbench, FORMATS / "compare-1" / "input-h200.csv")
    race = ("reduce", "sum", "f32", str(n), "1", str(steps), "0", "cold", "gpu", launch)
    assert agreed[race] == set(leaders.split())


def test_a_live_table_agrees_with_the_file_that_it_saves(coopbench, tmp_path):
    path = tmp_path / "run.csv"
    flags = ("--device", "cpu", "-n", "2^8..2^12", "--reps", 6, "--format", "table", "-o", path)
    table = coopbench(*flags).stdout
    assert table == coopbench("merge", path, "--format", "table").stdout
    races = zip(verdicts_in(table), leaders_in_compare(coopbench, path).values(), strict=True)
    for sentence, leaders in races:
        assert sentence.startswith("No verdict") or names_in(sentence) == leaders


def test_launch_shapes_of_one_strategy_tie_by_name_everywhere(coopbench, tmp_path):
    shapes = [("grid-sync", 64, 10), ("grid-sync", 256, 10), ("multi-launch", 64, 20)]
    rows = [run_row(name, median=time, block_asked=block) for name, block, time in shapes]
    path = save(tmp_path / "shapes.csv", to_csv(rows))
    [leaders] = leaders_in_report(coopbench, path).values()
    assert leaders == {"grid-sync block 64", "grid-sync block 256"}
    assert leaders_in_compare(coopbench, path) == leaders_in_report(coopbench, path)


def test_a_noisy_time_joins_no_tie_anywhere(coopbench, tmp_path):
    rows = [candidate("noisy", 9, reach=4700), candidate("a", 10), candidate("b", 11)]
    path = save(tmp_path / "noisy.csv", rows)
    assert list(leaders_in_compare(coopbench, path).values()) == [{"a", "b"}]
    assert leaders_in_report(coopbench, path) == leaders_in_compare(coopbench, path)


def test_a_race_with_no_verdict_keeps_its_row_in_compare(coopbench, tmp_path):
    path = save(tmp_path / "noisy.csv", [candidate("a", 10), candidate("noisy", 9, reach=4700)])
    [row] = coopbench.rows("compare", path, "--section", "best")
    assert (row["best"], row["tied_with"]) == ("noisy", "a")
