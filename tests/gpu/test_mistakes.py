"""Ordinary mistakes in users' kernels are caught on real hardware, and their right twins pass."""

import numpy as np
import pytest

from support.program import BUILD, built
from support.results import assert_wrong


@pytest.fixture
def race(coopbench):
    plugin = built(BUILD / "tests/plugins/mistakes_gpu.so")

    def run(strategies, *flags, status=1):
        command = ["--plugin", plugin, "-s", strategies, "--no-baseline", *flags]
        return [
            row for row in coopbench.rows(*command, status=status) if row["status"] != "skipped"
        ]

    return run


def test_the_right_twins_pass_in_every_mode(race):
    names = "right-sum,right-f16-sum,right-max,right-draining"
    modes = ["--cache", "all", "--timing", "all", "--launch", "all", "--reps", 5]
    rows = race(names, "--op", "sum,max", "-t", "f32,f16,u32", "-n", 300007, *modes, status=0)
    assert [row["status"] for row in rows] == ["ok"] * 48


@pytest.mark.parametrize(
    ("strategies", "flags", "note"),
    [
        ("skips-lane,skips-warp", ["--op", "max", "-t", "f32,u8"], "skips"),
        ("tf32-inputs,half-inputs,last-bit-as-flag,half-accumulator", [], "loses mantissa bits"),
        ("f16-accumulator", ["-t", "f16", "-n", "3e5,1e6"], "bits"),
        ("memo,output-memo", [], "keeps"),
        ("rare", ["--reps", 100, "-n", "1e6"], "intermittent"),
        ("no-memset", [], "the output is not zeroed for you"),
    ],
)
def test_each_mistake_is_caught_on_every_seed(race, tmp_path, strategies, flags, note):
    sizes = ["-n", "1e8"] if "-n" in flags else ["-n", "1e4,1e8"]
    suite = tmp_path / "seeds.suite"
    suite.write_text("".join(f"--seed {seed}\n" for seed in range(1, 11)))
    assert_wrong(race(strategies, "--suite", suite, *sizes, *flags), note)


def test_a_delay_is_no_barrier(race):
    assert_wrong(
        race("short-delay,delay", "-t", "u32", "-n", "2^16", "--reps", 100), "wrong output"
    )


def test_calls_that_overlap_are_caught_in_a_batch(race, code_generation):
    if code_generation < 90:
        pytest.skip("dependent launch needs a GPU and a build for sm_90")
    rows = race("overlaps", "-t", "u32", "-n", "2^22,2^24", "--timing", "batch")
    assert_wrong(rows, "calls probably overlap")


def test_a_rate_that_no_cache_explains_is_wrong(race):
    rows = race("stops-early", "--op", "max", "-t", "u8", "-n", "2^30")
    assert_wrong(rows, "too fast to be true: 1074 MB in .* at the memory's peak")


def test_pinning_l2_is_allowed(race):
    rows = race("evict-last,window,stream-window", "-n", "2^21", "--cache", "all", status=0)
    assert [row["status"] for row in rows] == ["ok"] * 6


def test_the_timeout_is_for_one_call(coopbench):
    flags = ["-s", "single-block", "--no-baseline", "--reps", 1, "-n", "2^22"]
    [alone] = coopbench.rows(*flags)
    timeout = 30e-6 * float(alone["median_us"])
    [row] = coopbench.rows(*flags, "--timing", "batch", "--timeout", timeout)
    assert row["status"] == "ok"


def test_every_strategy_sums_subnormals(coopbench, tmp_path):
    np.save(tmp_path / "in.npy", np.full(1_000_000, 2.0**-149, np.float32))
    rows = coopbench.rows("--input", tmp_path / "in.npy", "-a", "reduce,scan", "--reps", 5)
    assert "atomic" in {row["strategy"] for row in rows if row["status"] == "ok"}
    results = {np.float32(row["result"]) for row in rows if row["status"] == "ok"}
    assert results == {np.float32(1_000_000 * 2.0**-149)}
