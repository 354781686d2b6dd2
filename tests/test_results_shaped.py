"""Rows from --shape, --ragged, --reverse, --out-dtype and --nan, in the commands that read them."""

import numpy as np
import pandas as pd
import pytest

from support.program import parse_csv, read_csv
from support.results import FIRST_RUN_COLUMNS, run_row, save, to_csv

RUN = ("--device", "cpu", "-s", "auto", "--reps", 1, "--cache", "warm")
CASES = [
    ("-n", 100),
    ("--shape", 100),
    ("-n", 100, "--ragged", "short"),
    ("-n", 100, "-a", "scan", "--reverse"),
    ("-n", 100, "--out-dtype", "f64"),
    ("-n", 100, "--op", "max", "--nan", "ignore,propagate"),
]
ROWS = [
    run_row(n=1),
    run_row(n=12, shape="4x3", axis=0, segments=3),
    run_row(n=24, shape="2x4x3", axis=2, segments=8),
    run_row(n=4, ragged="short", segments=2),
    run_row(n=5, ragged="=my rows.npy", segments=2),
    run_row(n=6, algo="inclusive-scan", dtype="bool", out_dtype="i32", reverse="yes"),
    run_row(n=7, op="max", nan="propagate"),
]


@pytest.mark.parametrize("empty", ["", "NA"])
def test_each_is_a_case_of_its_own_even_after_pandas(coopbench, tmp_path, empty):
    path = tmp_path / "run.csv"
    for case in CASES:
        assert coopbench.rows(*RUN, *case, "-o", path, "--resume")
    clean = read_csv(path)
    table = pd.read_csv(path)
    table.assign(reverse=table["reverse"] == "yes").to_csv(path, index=False, na_rep=empty)
    assert ",100.0,0.0," in path.read_text()
    for before, after in zip(clean, coopbench.rows("merge", path), strict=True):
        assert list(before.items())[-6:] == list(after.items())[-6:]
    for case in CASES:
        assert coopbench.rows(*RUN, *case, "-o", path, "--resume") == []


def test_rows_without_the_columns_match_flat_ones(coopbench, tmp_path):
    old = save(tmp_path / "old.csv", [{name: ROWS[0][name] for name in FIRST_RUN_COLUMNS}])
    joined = save(tmp_path / "joined.csv", [ROWS[0] | {"reverse": "NA", "nan": "NA"}])
    new = save(tmp_path / "new.csv", [ROWS[0], ROWS[0] | {"shape": 1, "axis": 0, "median_us": 100}])
    for path in (old, joined):
        [row] = coopbench.rows("compare", path, new)
        assert (row["shape"], row["ratio"]) == ("", "1")


@pytest.mark.parametrize("name", ["NA", "none", "007", "=1+1"])
def test_a_file_of_offsets_keeps_its_name(coopbench, name):
    text = coopbench("merge", "-", "--format", "table", input=to_csv([run_row(ragged=name)])).stdout
    assert f", ragged {name}, " in text


@pytest.mark.parametrize(
    "flags",
    [
        ("--ragged", "short"),
        ("--ragged", "wide.npy", "-a", "scan"),
        ("--shape", "41x3000", "--axis", 0),
        ("-t", "u8", "--out-dtype", "i32", "-a", "scan"),
        ("-t", "bool", "-a", "scan"),
    ],
)
def test_bytes_still_tell_whether_n_was_rounded(coopbench, tmp_path, flags):
    np.save(tmp_path / "wide.npy", np.array([0, 5, 123_000], dtype=np.int64))
    [row] = coopbench.rows(*RUN, "-n", 123_000, *flags, cwd=tmp_path)
    assert coopbench.rows("merge", "-", input=to_csv([row | {"n": "1.23E+05"}]))[0]["n"] == "123000"
    refusal = coopbench("merge", "-", input=to_csv([row | {"n": "1.20E+05"}]), status=4)
    assert "looks rounded" in refusal.stderr


def test_a_count_of_ragged_rows_may_be_rounded(coopbench):
    row = run_row(n="1.00E+08", ragged="short", segments="6.25E+06", bytes=450_000_012)
    assert coopbench.rows("merge", "-", input=to_csv([row]))


@pytest.mark.parametrize(
    ("flags", "sizes"),
    [
        (["--shape", "2^2X3"], [12]),
        (["--shape", "none,4x3", "--ragged", "none", "--out-dtype", "none"], [1, 12, 7]),
        (["--shape", "all", "--axis", 0], [12]),
        (["--axis", -1], [24]),
        (["--axis", "-2,2"], [12, 24]),
        (["--ragged", "SHORT,=my rows.npy"], [4, 5]),
        (["--out-dtype", "int"], [6]),
        (["-t", "bool"], [6]),
        (["--reverse"], [6]),
        (["--no-reverse", "--axis", "none", "--nan", "ignore"], [1, 4, 5]),
    ],
)
def test_filters(coopbench, flags, sizes):
    rows = coopbench.rows("merge", "-", *flags, input=to_csv(ROWS))
    assert [int(row["n"]) for row in rows] == sizes


def test_a_filter_that_finds_nothing_lists_what_there_is(coopbench):
    refusal = coopbench("merge", "-", "--axis", -3, input=to_csv(ROWS[:2]), status=2)
    assert "no row has axis '-3'; the files have none, 0" in refusal.stderr


def test_pictures_take_the_filters(coopbench, tmp_path):
    rows = [row | {"ceiling_us": 90} for row in ROWS]
    picture = tmp_path / "shapes.svg"
    coopbench("plot", "-", "--no-reverse", "--shape", "none", "-o", picture, input=to_csv(rows))
    text = picture.read_text()
    assert "ragged rows (short)" in text and "reverse" not in text and "4×3" not in text


def test_headings_name_the_shape_and_not_its_count_of_rows(coopbench):
    text = coopbench("merge", "-", "--format", "table", input=to_csv(ROWS)).stdout
    for heading in (
        "reduce sum f32, n = 12, shape 4x3, axis 0",
        "reduce sum f32, n = 4, ragged short",
        "reverse inclusive-scan sum bool to i32, n = 6",
        "reduce max f32, n = 7, nan propagate",
    ):
        assert f"\n{heading}, cold cache\n" in text


def test_a_ragged_sweep_is_one_setting(coopbench):
    rows = [
        run_row(strategy, n, median, ragged="short", segments=n // 16)
        for n, ours in ((1024, 5), (4096, 20))
        for strategy, median in (("cub", 10), ("ours", ours))
    ]
    text = coopbench("compare", "-", "--section", "crossovers", input=to_csv(rows)).stdout
    [row] = parse_csv(text)
    assert (row["ragged"], row["before"], row["after"]) == ("short", "ours", "cub")
