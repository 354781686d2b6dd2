"""dot, variance, logsumexp, recurrence and a plugin's operator, by `auto` and by CUB."""

import numpy as np
import pytest

from support.gpu_races import QUICK, around
from support.gpu_races import race as race_all
from support.program import BUILD, built

OPERATORS = ("-a", "all", "--op", "dot,variance,logsumexp,recurrence")
FLOATS = ("-t", "f16,bf16,f32,f64")


def race(coopbench, *flags, strategies=("auto", "cub")):
    return race_all(coopbench, "-s", ",".join(strategies), *flags, expected=set(strategies))


@pytest.mark.parametrize(
    "rows",
    [
        ("-n", "1,2,1025,70001,9000011"),
        ("--shape", "30011x5,3001x301,140x20011,7x70001"),
    ],
    ids=["flat", "rows"],
)
def test_every_type(coopbench, rows):
    race(coopbench, *OPERATORS, *FLOATS, *rows, "--offset", 3)


def test_the_edges_of_the_kernels(coopbench):
    race(coopbench, *OPERATORS, "-n", around(512, 4096, 8192, 2**21), strategies=["auto"])


@pytest.mark.parametrize(
    "rows",
    [
        ("-n", 300007, "--ragged", "short,medium,skewed"),
        ("--shape", "70001x3,2001x333,7x5x1001", "--axis", -2),
    ],
    ids=["ragged", "columns"],
)
def test_other_shapes(coopbench, rows):
    race(coopbench, *OPERATORS, *rows, "--offset", 1, strategies=["auto"])


def test_reverse(coopbench):
    flags = ("-a", "scan", "--op", "logsumexp,recurrence", "--shape", "1x3000017,301x3001")
    race(coopbench, *flags, "--reverse", strategies=["auto"])


def computed(coopbench, folder, values, *flags):
    np.save(folder / "in.npy", values)
    files = ("--input", folder / "in.npy", "--dump", folder / "out.npy", "--force")
    [row] = coopbench.rows(*QUICK, "-s", "auto", *files, *flags)
    assert row["status"] == "ok"
    return np.load(folder / "out.npy")


@pytest.mark.parametrize("length", [3, 1000, 3_000_001])
def test_variance_far_from_zero(coopbench, tmp_path, length):
    values = np.random.default_rng(length).normal(1e4, 1, (3, length)).astype(np.float32)
    found = computed(coopbench, tmp_path, values, "--op", "variance", "--axis", -1)
    np.testing.assert_allclose(found, values.astype(np.float64).var(axis=-1), rtol=2e-6)


def test_logsumexp_near_2000_and_among_infinities(coopbench, tmp_path):
    values = np.random.default_rng(1).normal(2000, 3, (5, 100_003)).astype(np.float32)
    values[0, :70_000] = values[1, 10:90_000] = values[2] = -np.inf
    values[3, [500, 600]] = np.inf
    values[4, 50_000] = np.nan
    with np.errstate(invalid="ignore"):
        expected = np.logaddexp.accumulate(values.astype(np.float64), axis=-1)
    flags = ("--op", "logsumexp", "--axis", -1)
    scanned = computed(coopbench, tmp_path, values, *flags, "-a", "scan")
    np.testing.assert_allclose(scanned, expected, rtol=1.2e-7)
    reduced = computed(coopbench, tmp_path, values, *flags)
    np.testing.assert_allclose(reduced, expected[:, -1], rtol=1.2e-7)


def test_the_example_plugin_races_auto_and_cub(coopbench):
    plugin = built(BUILD / "examples" / "plugin" / "sum_of_squares.so")
    flags = ("--op", "sum-of-squares", "-a", "all", "--shape", "1x1,1x5000011,301x1001")
    rows = race(coopbench, "--plugin", plugin, *flags)
    assert {row["op"] for row in rows} == {"sum-of-squares"}
