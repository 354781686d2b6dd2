"""Every GPU strategy at the edges of its arithmetic. The program's verifier is the judge."""

import shutil
import subprocess

import numpy as np
import pytest

from support.gpu_races import PORTABLE, QUICK, around, assert_right, listed, race
from support.program import parse_csv

SUM_TYPES = "i32,u32,i64,f32,f64"
ONE_OF_EACH_WIDTH = "i8,f16,f32,u64"
SIZES = {"i8": 1, "f16": 2, "f32": 4, "u64": 8}
VECTOR, WARP_TILE, KIB = 16, 2048, 1024


def test_tiny_sizes_at_every_offset(coopbench):
    race(coopbench, "-a", "all", "-t", SUM_TYPES, "-n", "1,2,3,31,32,33", "--offset", "0,1,2,3")


def test_every_type_and_operator(coopbench):
    race(coopbench, "-a", "all", "--op", "all", "-t", "all", "-n", "5,70001,9000011", "--offset", 3)


@pytest.mark.parametrize("dtype", SIZES)
def test_tile_edges(coopbench, dtype):
    """Vectors, warp tiles, tiles, one cluster, one, two and a ring of rounds, and a wave."""
    sms = int(coopbench.rows(*QUICK, "-s", "auto", "-n", 1)[0]["sm_count"])
    tiles = [16 * KIB, 28 * KIB, 32 * KIB, 64 * KIB, 512 * KIB, KIB * KIB]
    rounds = [count * sms * 28 * KIB for count in (1, 2, 8)] + [sms * 128 * KIB]
    edges = around(*(size // SIZES[dtype] for size in (VECTOR, WARP_TILE, *tiles, *rounds)))
    race(coopbench, "-a", "all", "-t", dtype, "-n", edges, "--offset", "0,1")


def test_every_block_size(coopbench):
    flags = ("-a", "reduce,scan", "-t", "f32,i64", "--block", listed(range(32, 1025, 32)))
    rows = race(coopbench, *flags, "-n", "1000003", "--offset", 1)
    assert len({row["block"] for row in rows if row["strategy"] == "grid-sync"}) == 32


def test_grids_far_from_the_default(coopbench):
    flags = ("-a", "reduce,exclusive-scan", "--op", "sum,max", "-t", "i32", "--block", "32,256")
    race(coopbench, *flags, "--grid", "1,2,7,16", "-n", "100,300007", "--segments", "1")
    rows = race(coopbench, *flags, "--grid", "100000", "-n", "300007", expected={"multi-launch"})
    too_large = [row for row in rows if row["strategy"] == "grid-sync"]
    assert all(row["status"] == "skipped" and "limit" in row["note"] for row in too_large)


def test_rows_from_one_item_to_a_million(coopbench):
    n = 2**8 * 3**2 * 5 * 7 * 29
    rows = listed(n // length for length in (1, 3, 16, 29, 32, 512 // 2, 1015, 8960, 20160))
    flags = ("-a", "all", "--op", "sum,min,argmax", "-t", ONE_OF_EACH_WIDTH, "-n", n)
    race(coopbench, *flags, "--segments", f"2,7,{rows}", "--offset", 1)
    race(coopbench, "-a", "all", "-t", "f32,i8", "-n", "2^25", "--segments", "2,64,1024,2^16,2^20")


def test_dependent_steps(coopbench):
    race(coopbench, "-t", "all", "-n", "1,1000,300007", "--steps", "2,7", "--offset", 1)
    race(coopbench, "-n", "2^20,3e7", "--steps", 20, "--launch", "stream,graph")


@pytest.mark.parametrize("size", ["2^31-1", "2^31+1", "2^32+3"])
def test_sizes_past_32_bits(coopbench, size):
    race(coopbench, "-a", "reduce,scan", "-t", "f32", "-n", size)


def test_indices_and_bytes_past_32_bits(coopbench):
    race(coopbench, "-a", "reduce,exclusive-scan", "--op", "sum,argmin", "-t", "u8", "-n", "2^32+3")


def test_a_thousand_calls_on_changing_data(coopbench):
    race(coopbench, "-a", "reduce,scan", "-t", "f64", "-n", "600011", "--check-calls", 1000)


def test_floats_have_the_same_bits_in_every_process(coopbench):
    flags = ("-s", ",".join([*PORTABLE, "ticket"]), "-a", "reduce,scan", "-n", "1e6,3e7")
    first, second = ([row["result"] for row in race(coopbench, *flags)] for _ in range(2))
    assert first == second


def test_tickets_bits_do_not_depend_on_its_grid(coopbench):
    flags = ("-s", "ticket", "-a", "scan", "-n", "3e7", "--block", 512, "--grid", "1,7,1000")
    rows = race(coopbench, *flags, expected={"ticket"})
    assert len(rows) == 3
    assert len({(row["result"], row["max_rel_error"]) for row in rows}) == 1


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_nan_never_wins(coopbench, tmp_path, dtype):
    values = -np.abs(np.random.default_rng(1).normal(size=200_003)).astype(dtype) - 1
    values[[0, 77, 8191, -1]] = np.nan
    values[4096:8000] = np.nan
    values[150_000] = -np.inf
    np.save(tmp_path / "in.npy", values)
    flags = ("--input", tmp_path / "in.npy", "-a", "all", "--op", "min,max,argmin,argmax")
    rows = race(coopbench, *flags)
    answers = {"min": np.nanmin, "max": np.nanmax, "argmin": np.nanargmin, "argmax": np.nanargmax}
    for row in rows:
        if row["status"] == "ok" and row["algo"] == "reduce":
            assert float(row["result"]) == pytest.approx(float(answers[row["op"]](values)), 1e-3)


@pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="needs compute-sanitizer")
@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
def test_sanitizer_is_clean(coopbench, code_generation, tmp_path, tool):
    """Few, small blocks make several rounds, and a turn of the ring, out of little data."""
    suite = tmp_path / "small.suite"
    suite.write_text(
        "-a reduce,scan -t f32 -n 33,20001 --offset 1\n"
        "-a reduce,scan -t i64 -n 20001 --offset 1 --block 192 --grid 2 --segments 1,3\n"
        "-s ticket -a scan -t i64 -n 70001 --offset 1 --block 192 --grid 2\n"
        "-a reduce --op argmin -t u8 -n 70001\n"
        "-s grid-sync,mailbox -n 20001 --steps 3\n"
        "-s auto -a reduce,scan -t f32,u8 -n 20001 --offset 1 --ragged short,medium\n"
        "-s auto -a reduce,scan -t f32,f16 --shape 4001x3,99x333,3x99,500x7 --axis 0,1 --offset 1\n"
        "-s auto -a scan -t i8 --out-dtype i64 -n 20001 --offset 1 --reverse --ragged skewed\n"
        "-s auto --op dot,variance,logsumexp,recurrence --shape 1x20001,9x333 --offset 1\n"
        "-s auto --op recurrence -n 70001 --offset 1 --reverse\n"
        "-s exact -a reduce,scan -t f32,f64 --shape 1x20001,99x101 --offset 1\n"
        "-s auto,multi-launch,grid-sync -a cg --shape 33x59,70x131 --steps 3\n"
    )
    log = tmp_path / "log"
    sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "9", "--log-file", log]
    if tool == "memcheck":
        sanitizer += ["--padding", "256"]  # or a neighbouring allocation could hide an overread
    if tool == "racecheck" and code_generation < 80:
        # Mbarrier is then an atomic counter, which racecheck does not take for a barrier.
        for kernel in ("ring_scan", "fallback_scan"):
            sanitizer += ["--kernel-name-exclude", f"kns={kernel}"]
    command = coopbench.command("--suite", suite, "--profile", "--cache", "warm", "--no-tuning")
    result = subprocess.run([*sanitizer, *command], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr + log.read_text()[:4000]
    assert_right(parse_csv(result.stdout))
