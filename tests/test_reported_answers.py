"""Answers that other libraries have been reported to get wrong, on the CPU device and on a GPU."""

import numpy as np
import pytest

TWELVE = np.arange(1, 13, dtype=np.int32)
WITH_NAN = np.array([2, 8, np.nan, -3, 6], np.float32)


@pytest.fixture(params=["cpu", pytest.param("0", marks=pytest.mark.gpu)])
def solve(request, coopbench, tmp_path):
    """Gives the output and the row of `auto` on an array."""

    def run(array, *flags):
        np.save(tmp_path / "in.npy", array)
        files = ("--input", tmp_path / "in.npy", "--dump", tmp_path / "out.npy", "--force")
        quick = ("-d", request.param, "-s", "auto", "--reps", 1, "--no-baseline")
        (row,) = coopbench.rows(*quick, *files, *flags)
        return np.load(tmp_path / "out.npy"), row

    return run


def test_rows_of_five_none_and_seven(solve, tmp_path):
    np.save(tmp_path / "offsets.npy", np.array([0, 5, 5, 12], np.int64))
    assert solve(TWELVE, "--ragged", tmp_path / "offsets.npy")[0].tolist() == [15, 0, 63]


def test_columns(solve):
    assert solve(TWELVE.reshape(4, 3), "--axis", 0)[0].tolist() == [22, 26, 30]


def test_a_sum_past_32_bits(solve):
    array = np.full(5, 900_000_000, np.int32)
    output, row = solve(array, "--out-dtype", "i64")
    assert output.tolist() == [4_500_000_000]
    assert "wrapped" not in row["note"]
    output, row = solve(array)
    assert output.tolist() == [4_500_000_000 - 2**32]
    assert "a sum wrapped around i32" in row["note"]


def test_a_scan_of_bytes_past_255(solve):
    output, _ = solve(np.ones(700, np.uint8), "-a", "scan", "--out-dtype", "i32")
    assert output.dtype == np.int32
    assert output.tolist() == list(range(1, 701))


def test_the_count_of_a_mask(solve):
    output, row = solve(np.arange(1000) % 3 == 0)
    assert (output.tolist(), output.dtype, row["dtype"]) == ([334], np.int64, "bool")


@pytest.mark.parametrize(
    ("flags", "propagated", "ignored"),
    [
        (["--op", "max"], [np.nan], [8]),
        (["--op", "argmax"], [2], [1]),
        (["--op", "max", "-a", "scan"], [2, 8, np.nan, np.nan, np.nan], [2, 8, 8, 8, 8]),
    ],
)
def test_nan(solve, flags, propagated, ignored):
    output, row = solve(WITH_NAN, *flags, "--nan", "propagate")
    np.testing.assert_array_equal(output, propagated)
    assert "ignored" not in row["note"]
    output, row = solve(WITH_NAN, *flags)
    np.testing.assert_array_equal(output, ignored)
    assert "a NaN in the input was ignored" in row["note"]


def test_bf16_that_numpy_saved_untyped(solve):
    halves = np.array([1.5, -0.25, 96], np.float32).view(np.uint16)[1::2].copy()
    assert solve(halves.view("V2"), "-t", "bf16")[0].tolist() == [97.25]
