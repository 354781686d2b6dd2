"""The harness on real hardware: plugins, escapes from the timer, faults and the ways to time."""

import re

import pytest

from support.program import BUILD, built


@pytest.fixture
def wrong_plugin():
    return ["--plugin", built(BUILD / "tests/plugins/wrong_gpu.so"), "-t", "u32", "--reps", 3]


def test_wrong_plugins_are_caught_and_the_example_passes(coopbench, wrong_plugin):
    values = r"wrong output at index 0: expected \d+, actual \d+"
    notes = {
        "dropped-tail": values,
        "overrun": "past the end of its output at index 1: .* actual 0",
        "cached": values,
        "other-stream": values + ".*escapes the timer",
        "default-stream": values + ".*escapes the timer",
        "unjoined": "escapes the timer",
    }
    right = {("right", "u32"), ("warp-atomic", "f32")}
    names = ",".join([*notes, "right", "warp-atomic"])
    example = ["--plugin", built(BUILD / "examples/plugin/warp_atomic.so"), "-t", "f32"]
    rows = coopbench.rows(*wrong_plugin, *example, "-s", names, "-n", "1001,1e7", status=1)
    assert len(rows) == 32
    for row in rows:
        if (row["strategy"], row["dtype"]) in right:
            assert row["status"] == "ok", row["note"]
            assert float(row["speedup_vs_cub"]) > 0
        elif row["strategy"] in notes and row["dtype"] == "u32":
            assert (row["status"], row["median_us"]) == ("wrong", ""), row
            assert re.search(notes[row["strategy"]], row["note"]), row["note"]
        else:
            assert row["status"] == "skipped"


@pytest.mark.parametrize(("culprit", "cause"), [("traps", "CUDA error"), ("stalls", "hung")])
def test_a_fault_or_a_hang_is_an_error_row(coopbench, wrong_plugin, culprit, cause):
    flags = ["-s", f"overrun,{culprit}", "-n", 1000, "--timeout", 1, "--no-baseline"]
    result = coopbench(*wrong_plugin, *flags, status=3)
    assert [row["status"] for row in result.rows] == ["wrong", "error"]
    assert cause in result.rows[1]["note"]
    assert "--resume" in result.stderr


def test_every_way_to_time_works(coopbench):
    modes = ["--timing", "all", "--launch", "all", "--cache", "all"]
    rows = coopbench.rows(
        "-s", "grid-sync,cub", "-a", "reduce,scan", "-n", "2^16", "--reps", 5, *modes
    )
    assert len(rows) == 48
    for row in rows:
        assert row["status"] == "ok", row["note"]
        assert "launch cost" not in row["note"]
        assert min(float(row[name]) for name in ("median_us", "cub_us", "ceiling_us")) > 0
        assert 100 < float(row["sm_clock_mhz"]) < 5000


def test_blocking_launches_fall_back_from_the_gate(coopbench):
    flags = ["-s", "grid-sync", "-n", "2^16", "--reps", 5]
    [row] = coopbench.rows(*flags, env={"CUDA_LAUNCH_BLOCKING": "1"})
    assert row["status"] == "ok"
    assert "launch cost" in row["note"]


def test_a_case_too_large_is_skipped_and_the_next_is_profiled(coopbench):
    rows = coopbench.rows("-s", "grid-sync", "-n", "2^40,1000", "--profile")
    by_status = {row["status"]: row for row in rows}
    assert "the limit here" in by_status["skipped"]["note"]
    assert by_status["ok"]["median_us"] == ""


def test_a_hidden_gpu_gets_its_remedy(coopbench):
    assert "Unset it" in coopbench(status=3, env={"CUDA_VISIBLE_DEVICES": ""}).stderr
