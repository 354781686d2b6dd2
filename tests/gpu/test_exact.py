"""The GPU's `exact`. The program's verifier is the judge, bit for bit and on hard sums too."""

import math
import subprocess
import sys

import numpy as np
import pytest

from support.gpu_races import QUICK, around, race
from support.program import ROOT

TYPES = "f32,f64,f16,bf16"
KIB = 1024


def race_exact(coopbench, *flags):
    rows = race(coopbench, "-s", "exact", *flags, expected={"exact"})
    assert {row["max_ulp_error"] for row in rows if row["status"] == "ok"} == {"0"}
    return rows


@pytest.mark.parametrize(("dtype", "size"), [("f32", 4), ("f64", 8), ("f16", 2), ("bf16", 2)])
def test_the_edges_of_vectors_runs_and_tiles(coopbench, dtype, size):
    run = 16 * (7 if dtype == "f64" else 9)
    edges = around(*(edge // size for edge in (16, run, 16 * KIB, 256 * run, 512 * run)))
    race_exact(coopbench, "-a", "all", "-t", dtype, "-n", f"{edges},3000017", "--offset", "0,1")


def test_rows_from_one_item_to_a_million(coopbench):
    shapes = "20001x1,9001x3,500x100,77x2048,77x2049,45x4099,20x18433,3x1000003"
    race_exact(coopbench, "-a", "all", "-t", TYPES, "--shape", shapes, "--offset", "0,3")


def test_blocks_as_full_as_their_bins_allow(coopbench):
    sms = int(race_exact(coopbench, "-n", 1)[0]["sm_count"])
    race_exact(coopbench, "-t", TYPES, "-n", 6 * sms * 256 * KIB)


@pytest.mark.parametrize(("dtype", "size"), [("f32", 4), ("f64", 8)])
def test_the_edges_of_the_parts_that_blocks_draw(coopbench, dtype, size):
    """With 1 to 3 slices for each block, every part is one slice. Then large ones begin."""
    blocks = int(race_exact(coopbench, "-t", dtype, "-n", "2^25")[0]["grid"])
    edges = around(*(slices * 16 * KIB // size for slices in (blocks, 3 * blocks, 3 * blocks + 4)))
    race_exact(coopbench, "-t", dtype, "-n", edges, "--offset", "0,1")
    race_exact(coopbench, "-t", dtype, "--shape", "2x20000003,300x70001,1000x40001")


def test_rows_that_fit_a_wave_stay_in_one(coopbench):
    """Their blocks then have more items than fit between folds, also a block that is alone."""
    wave = int(race_exact(coopbench, "-n", "2^25")[0]["grid"])
    for dtype, size in (("f32", 4), ("f64", 8), ("bf16", 2)):
        for rows, blocks in ((wave * 7 // 8, 1), (wave // 8 + 1, 7)):
            shape = f"{rows}x{blocks * 280 * KIB // size + 1}"
            [row] = race_exact(coopbench, "-t", dtype, "--shape", shape)
            assert int(row["grid"]) == rows * blocks


def test_more_tiles_than_one_tally_counts(coopbench):
    race_exact(coopbench, "-a", "reduce,scan", "-n", "2^32+3")


def test_in_a_graph_on_few_sms_and_beside_a_neighbour(coopbench):
    case = ("-a", "reduce,scan", "-n", "5000011")
    race_exact(coopbench, *case, "--launch", "graph", "--sms", 16)
    race_exact(coopbench, *case, "--busy", 16)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    subprocess.run([sys.executable, ROOT / "bench/exact_inputs.py", folder, "300007"], check=True)
    return folder


@pytest.fixture
def dumped(coopbench, tmp_path):
    def output_of(*flags, strategy="exact"):
        coopbench.rows(*QUICK, "-s", strategy, *flags, "--dump", tmp_path / "out.npy", "--force")
        return np.load(tmp_path / "out.npy")

    return output_of


@pytest.mark.parametrize("dtype", TYPES.split(","))
def test_the_cpu_gives_the_same_bits(dumped, inputs, dtype):
    case = ("-a", "scan", "-t", dtype, "--input", inputs / f"{dtype}-any-exponent.npy")
    assert dumped(*case).tobytes() == dumped(*case, "-d", "cpu").tobytes()


def test_an_f64_sum_is_fsum(dumped, inputs):
    path = inputs / "f64-normal.npy"
    assert dumped("--input", path).item() == math.fsum(np.load(path))


def test_another_strategy_shows_its_distance_from_the_truth(coopbench, dumped, inputs):
    case = ("-a", "scan", "--input", inputs / "f32-weights.npy")
    truth, found = dumped(*case), dumped(*case, strategy="auto")
    assert (np.diff(truth) >= 0).all()
    [row] = coopbench.rows(*QUICK, "-s", "auto", *case)
    assert int(row["max_ulp_error"]) == np.abs(found.view("i4") - truth.view("i4")).max() > 0
