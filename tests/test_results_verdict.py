"""The one rule for winners and ties: its sentences, and that every command follows it."""

import ctypes
import re

import pytest

from coopbench.pictures.binary import BINARY
from coopbench.pictures.judging import winners
from coopbench.pictures.points import Results, name_gpus
from coopbench.pictures.reading import read_rows
from support.program import ROOT
from support.results import FORMATS, run_row, save, to_csv

RACE = ("algo", "op", "dtype", "n", "segments", "steps", "offset", "cache", "timing", "launch")


class Buffer(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_void_p), ("size", ctypes.c_size_t), ("room", ctypes.c_size_t))


class Standing(ctypes.Structure):
    _fields_ = (
        ("title", ctypes.c_char_p),
        ("strategy", ctypes.c_char_p),
        ("picked", ctypes.c_char_p),
        ("samples", ctypes.c_int),
        ("times", ctypes.c_double * 6),
        ("place", ctypes.c_int),
    )


def candidate(title, median, picked="", samples=6):
    times = (median, median - 1, median + 1)
    return Standing(title.encode(), title.split()[0].encode(), picked.encode(), samples, times)


def verdict_sentence(host_library, race):
    out = Buffer()
    standings = (Standing * len(race))(*race)
    host_library.add_verdict(ctypes.byref(out), standings, ctypes.c_size_t(len(race)))
    sentence = ctypes.string_at(out.bytes, out.size).decode()
    host_library.buffer_free(ctypes.byref(out))
    return sentence


@pytest.mark.parametrize(
    ("race", "sentence"),
    [
        ([candidate("cub", 20), candidate("ours", 10)], "Winner: ours, 2.00x as fast as cub."),
        (
            [candidate("cub", 12), candidate("slow", 30), candidate("ours block 64", 10)],
            "Tie: ours block 64 and cub (their intervals overlap).",
        ),
        (
            [
                candidate("auto", 9.9, "grid-sync"),
                candidate("grid-sync", 10),
                candidate("cub", 15),
            ],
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
    ],
)
def test_a_winner_needs_separate_intervals(host_library, race, sentence):
    assert verdict_sentence(host_library, race) == sentence


def race_of(row):
    return tuple(f"{row[name]:.0f}" if isinstance(row[name], float) else row[name] for name in RACE)


def names_in(sentence):
    winner, tied = re.fullmatch(r"Winner: (.+?),.*|Tie: (.+) \(.*", sentence).groups()
    return set(re.split(", | and ", winner or tied))


def leaders_in_table(coopbench, host_library, path):
    races = {}
    for row in coopbench.rows("merge", path):
        if row["status"] != "ok":
            continue
        texts = (row[name].encode() for name in ("strategy", "strategy", "picked"))
        times = tuple(float(row[f"{name}_us"]) for name in ("median", "ci_low", "ci_high"))
        races.setdefault(race_of(row), []).append(Standing(*texts, int(row["samples"]), times))
    return {key: names_in(verdict_sentence(host_library, race)) for key, race in races.items()}


def leaders_in_compare(coopbench, path):
    rows = coopbench.rows("compare", path, "--section", "best")
    return {race_of(row): {row["best"], *row["tied_with"].split(", ")} - {""} for row in rows}


def leaders_in_report(coopbench, path):
    BINARY.path = str(coopbench.path)
    best = winners(Results(name_gpus(read_rows([str(path)]))).run)
    return {race_of(row): set(row["leaders"]) for row in best.to_dict("records")}


def agreed_leaders(coopbench, host_library, path):
    """For each race, its winner or those that tie."""
    leaders = leaders_in_table(coopbench, host_library, path)
    assert leaders_in_compare(coopbench, path) == leaders
    assert leaders_in_report(coopbench, path) == leaders
    return leaders


@pytest.mark.parametrize("gpu", ["h100", "h200"])
def test_run_compare_and_report_agree_on_every_race(coopbench, host_library, gpu):
    path = ROOT / "results" / gpu / "standard.csv"
    assert len(agreed_leaders(coopbench, host_library, path)) == 244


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
def test_the_three_h200_races_that_turn_on_what_auto_picked(
    coopbench, host_library, n, steps, launch, leaders
):
    agreed = agreed_leaders(coopbench, host_library, FORMATS / "compare-1" / "input-h200.csv")
    race = ("reduce", "sum", "f32", str(n), "1", str(steps), "0", "cold", "gpu", launch)
    assert agreed[race] == set(leaders.split())


def test_a_live_table_agrees_with_the_file_that_it_saves(coopbench, tmp_path):
    path = tmp_path / "run.csv"
    flags = ("--device", "cpu", "-n", "2^8..2^12", "--reps", 6, "--format", "table", "-o", path)
    table = " ".join(coopbench(*flags).stdout.split())
    sentences = re.findall(r"(?:Winner|Tie): .*?\.(?!\d)", table)
    assert list(map(names_in, sentences)) == list(leaders_in_compare(coopbench, path).values())


def test_launch_shapes_of_one_strategy_tie_by_name_everywhere(coopbench, tmp_path):
    shapes = [("grid-sync", 64, 10), ("grid-sync", 256, 10), ("multi-launch", 64, 20)]
    rows = [run_row(name, median=time, block_asked=block) for name, block, time in shapes]
    path = save(tmp_path / "shapes.csv", to_csv(rows))
    [leaders] = leaders_in_report(coopbench, path).values()
    assert leaders == {"grid-sync block 64", "grid-sync block 256"}
    assert leaders_in_compare(coopbench, path) == leaders_in_report(coopbench, path)
