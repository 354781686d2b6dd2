"""-a cg: where its grid comes from, and how its rows read."""

import re

import numpy as np
import pytest

from support.program import read_csv
from support.results import run_row, save

CG = ("-a", "cg", "-s", "grid-sync")


def grids(rows):
    return [(row["shape"], row["n"], row["steps"], row["status"]) for row in rows]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--steps 2", [("512x512", "262144", "2", "ok")]),
        ("--shape 3x20", [("3x20", "60", "100", "ok")]),
        ("--shape 20x1 --steps 1", [("20x1", "20", "1", "ok")]),
        ("-n 1,49 --steps 3", [("1x1", "1", "3", "ok"), ("7x7", "49", "3", "ok")]),
        ("-n 16,32 --steps 3", [("4x4", "16", "3", "ok"), ("", "32", "3", "skipped")]),
    ],
)
def test_the_grid_and_the_iterations(run, flags, expected):
    rows = run(*CG, *flags.split()).rows
    assert grids(rows) == expected
    assert {(row["segments"], row["axis"]) for row in rows} == {("1", "")}


def test_each_job_of_a_sweep_keeps_its_own_defaults(run):
    rows = run("-a", "reduce,cg", "-s", "grid-sync", "--shape", "4x8").rows
    assert [(row["segments"], row["steps"], row["axis"]) for row in rows] == [
        ("4", "1", "1"),
        ("1", "100", ""),
    ]
    assert rows[0]["step_us"] == ""


def test_all_takes_only_what_can_solve(run):
    result = run("-a", "cg", "-n", 64, "-t", "all", "--op", "all")
    assert {(row["dtype"], row["op"], row["status"]) for row in result.rows} == {
        ("f32", "sum", "ok"),
        ("f64", "sum", "ok"),
    }
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-n 1000", "'1000' is not a square number"),
        ("--shape 64", "the shape '64' has 1"),
        ("--shape 4x4x4", "the shape '4x4x4' has 3"),
        ("--input flat.npy", "the input's shape '16' has 1"),
        ("--shape 4x4 --axis 1", "'--axis'"),
        ("--ragged short", "'--ragged'"),
        ("--segments 2", "segments"),
        ("--op max", "max|--op"),
        ("--reverse", "reverse"),
        ("-t i32", "i32|f32"),
    ],
)
def test_misuse_names_its_cause(run, flags, cause):
    np.save("flat.npy", np.ones(16))
    assert re.search(cause, run(*CG, *flags.split(), status=2).stderr)


def test_the_input_is_b_and_the_dump_is_x(run):
    b = np.random.default_rng(1).uniform(-1, 1, (5, 9))
    np.save("b.npy", b)
    (row,) = run(*CG, "--input", "b.npy", "--steps", 40, "--dump", "x.npy").rows
    assert row["shape"] == "5x9"
    assert "flattened" not in row["note"]
    x = np.pad(np.load("x.npy"), 1)
    product = 4 * x[1:-1, 1:-1] - x[:-2, 1:-1] - x[2:, 1:-1] - x[1:-1, :-2] - x[1:-1, 2:]
    np.testing.assert_allclose(product, b, atol=1e-8)


def test_a_grid_is_one_case_however_it_was_given(run):
    for flags in (("-n", 64), ("--shape", "8x8"), ("--shape", "4x16")):
        run(*CG, *flags, "-o", "cg.csv", "--resume")
    assert [row["shape"] for row in read_csv("cg.csv")] == ["8x8", "4x16"]


@pytest.mark.parametrize("steps", [1, 8])
def test_the_measure_is_the_time_of_an_iteration(run, steps):
    table = run(*CG, "-n", 64, "--steps", steps, "--format", "table", "-o", "cg.csv").stdout
    (row,) = read_csv("cg.csv")
    assert float(row["step_us"]) == pytest.approx(float(row["median_us"]) / steps, rel=1e-5)
    assert re.search("cg f32, n = 64, .*shape 8x8", table)
    assert "us/step" in table
    assert "GB/s" not in table
    assert "ceiling" not in table


def test_compare_finds_a_crossover_among_square_grids(coopbench, tmp_path):
    medians = {"16x16": 50, "16x64": 500, "64x64": 200}
    rows = [
        run_row(name, np.prod([int(side) for side in shape.split("x")]), median, shape=shape)
        | {"algo": "cg"}
        for shape, ours in medians.items()
        for name, median in (("grid-sync", ours), ("cub", 100))
    ]
    (row,) = coopbench.rows("compare", save(tmp_path / "cg.csv", rows), "--section", "crossovers")
    assert {"grid-sync", "cub", "256", "4096"} <= set(row.values())


def test_the_suite_has_both_types_and_launches(run):
    rows = run("--suite", "solver", "-n", 16, "-s", "grid-sync").rows
    assert {(row["dtype"], row["launch"], row["steps"]) for row in rows} == {
        (dtype, launch, "100") for dtype in ("f32", "f64") for launch in ("stream", "graph")
    }
