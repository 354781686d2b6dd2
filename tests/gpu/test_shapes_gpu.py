"""Columns, ragged rows, reverse scans, wider results and NaN at the edges of their kernels."""

import numpy as np
import pytest

from support.gpu_races import QUICK, around, listed
from support.gpu_races import race as race_all

EVERYTHING = ("-a", "all", "--op", "all", "-t", "all,bool", "--nan", "propagate")
ONE_OF_EACH_WIDTH = ("-t", "i8,f16,f32,u64")
# Whole tiles with and without parts, strips, slabs, and short columns.
COLUMNS = "70001x3,2001x333,301x40x7,7x5x1001"


def race(coopbench, *flags, strategies="auto"):
    return race_all(coopbench, "-s", strategies, *flags, expected={"auto"})


def save_offsets(folder, lengths, dtype=np.int32):
    np.save(folder / "rows.npy", np.concatenate([[0], np.cumsum(lengths)]).astype(dtype))
    return folder / "rows.npy"


@pytest.mark.parametrize(
    "rows",
    [
        ("-n", 300007, "--ragged", "medium,skewed"),
        ("--shape", COLUMNS, "--axis", -2),
        ("--shape", "1x300007,7x70001,3001x301,30011x5"),
    ],
    ids=["ragged", "columns", "rows"],
)
def test_every_type_and_operator(coopbench, rows):
    rows_run = race(coopbench, *EVERYTHING, *rows, "--offset", 3, strategies="auto,cub")
    assert sum(row["strategy"] == "cub" and row["status"] == "ok" for row in rows_run) > 20
    race(coopbench, "-a", "all", "--op", "all", "-t", "f16,bf16,f32,f64", *rows)


@pytest.mark.parametrize(
    "rows",
    [("-n", 100003), ("-n", 100003, "--ragged", "short"), ("--shape", "901x70,5x999", "--axis", 0)],
    ids=["flat", "ragged", "columns"],
)
def test_every_wider_result(coopbench, rows):
    flags = ("-t", "all,bool", "--out-dtype", "all", *rows, "--offset", 1)
    race(coopbench, *flags, "-a", "reduce,exclusive-scan", "--op", "sum,min", strategies="auto,cub")
    race(coopbench, *flags, "-a", "scan", "--op", "max", "--reverse", "--nan", "propagate")


def test_reverse_scans_at_the_edges_of_tiles(coopbench):
    sizes = around(2, 512, 2048, 14 * 512, 132 * 14 * 512, 2**24)
    flags = ("-a", "scan,exclusive-scan", "--reverse", *ONE_OF_EACH_WIDTH)
    race(coopbench, *flags, "-n", sizes, "--offset", "0,1")
    flags += ("--op", "sum,max")
    race(coopbench, *flags, "-n", 210_210, "--segments", "1,7,1001,70070", strategies="auto,cub")
    race(coopbench, *flags, "--shape", COLUMNS, "--axis", -2, strategies="auto,cub")
    race(coopbench, *flags, "-n", "1,33,1000003", "--ragged", "all", strategies="auto,cub")


def test_every_width_of_columns(coopbench):
    widths = [2, 3, 31, 32, 33, 64, 65, 128, 129, 192, 193, 196, 288, 289, 385, 513, 800, 801]
    widths += [1000, 4097, 2**16, 2**20 - 1]
    shapes = listed(f"{length}x{width}" for width in widths for length in (9, 2**25 // width + 1))
    race(coopbench, "-a", "reduce,scan", "--shape", shapes, "--axis", 0)


def test_every_length_of_short_columns_and_tiny_rows(coopbench):
    shapes = listed(f"1001x{length}x{width}" for length in range(1, 43) for width in (1, 33))
    race(coopbench, "-a", "reduce,scan", "-t", "f32,u8", "--shape", shapes, "--axis", 1)


def test_ragged_rows_at_the_edges_of_windows_and_pieces(coopbench, tmp_path):
    lengths = [0, 1, 0, 0, 15, 16, 17, 447, 448, 511, 512, 513, 3583, 3584, 0, 40_000]
    mixed = np.random.default_rng(1).choice(lengths, 3000)
    runs = np.repeat([0, 1, 0, 4, 2, 0], [126, 127, 128, 129, 5000, 255])
    offsets = save_offsets(tmp_path, np.concatenate([runs, mixed, runs]), np.int64)
    flags = ("-a", "all", "--op", "sum,argmax", *ONE_OF_EACH_WIDTH, "--offset", "0,1")
    race(coopbench, *flags, "--ragged", offsets)
    race(coopbench, *flags, "--ragged", "all", "-n", "1,2,17,449,3585")


def test_runs_of_a_million_empty_rows_around_a_giant_one(coopbench, tmp_path):
    lengths = np.repeat([0, 50_000_001, 0, 3, 0], [10**6, 1, 10**6, 1, 10**6])
    flags = ("--ragged", save_offsets(tmp_path, lengths), "--op", "sum,min")
    race(coopbench, *flags, "-a", "reduce,exclusive-scan")
    race(coopbench, *flags, "-a", "scan", "--reverse")


def test_shapes_past_32_bits(coopbench, tmp_path):
    offsets = save_offsets(tmp_path, [5, 0, 2**32 + 7, *[1000] * 1000], np.int64)
    race(coopbench, "-t", "u8", "--ragged", offsets, "--out-dtype", "i64")
    race(coopbench, "-t", "u8", "--ragged", offsets, "-a", "scan", "--reverse")
    race(coopbench, "-t", "u8", "--shape", "4194305x1025", "--axis", 0, "-a", "reduce,scan")


def test_many_calls_on_changing_data_as_a_graph_and_back_to_back(coopbench):
    flags = ("-a", "reduce,scan", "--check-calls", 100, "--launch", "all", "--timing", "batch")
    race(coopbench, *flags, "-n", 3000017, "--ragged", "skewed")
    race(coopbench, *flags, "--shape", "100003x33", "--axis", 0)


def test_floats_have_the_same_bits_in_every_process(coopbench):
    for rows in [("-n", "3e7", "--ragged", "skewed"), ("--shape", "300007x100", "--axis", 0)]:
        first, second = (race(coopbench, "-a", "reduce,scan", *rows) for _ in range(2))
        for key in ("result", "max_rel_error", "reproducible"):
            assert [row[key] for row in first] == [row[key] for row in second]


@pytest.mark.parametrize("condition", [("--busy", 16), ("--sms", 8)])
def test_no_call_waits_or_needs_the_whole_gpu(coopbench, condition):
    for rows in [("-n", "2^24", "--ragged", "skewed"), ("--shape", "2^17x128", "--axis", 0)]:
        results = coopbench.rows(*QUICK, "-s", "auto", "-a", "reduce,scan", *rows, *condition)
        assert [(row["status"], "waited" in row["note"]) for row in results] == [("ok", False)] * 2
