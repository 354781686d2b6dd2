"""Races beside a neighbour and in a green context."""

import pytest

PLAIN = {"multi-launch", "block-draining", "cub", "look-back", "ticket", "fallback", "auto"}
LARGE = ("-n", "2^25", "--reps", 3, "--no-tuning")


@pytest.mark.parametrize("launch", ["stream", "graph"])
def test_only_a_cooperative_grid_that_fills_the_gpu_waits(coopbench, launch):
    strategies = ",".join([*PLAIN, "pipeline"])
    rows = coopbench.rows(*LARGE, "-a", "scan", "-s", strategies, "--busy", 1, "--launch", launch)
    assert {row["status"] for row in rows} == {"ok"}
    assert [row["strategy"] for row in rows if "waited" in row["note"]] == ["pipeline"]


def test_auto_never_waits_even_with_one_sm_left(coopbench):
    sms = int(coopbench.rows("-s", "auto", "-n", 1, "--reps", 1)[0]["sm_count"])
    flags = ("-s", "auto", "-a", "reduce,scan", "-n", "2^10..2^24:x4", "--reps", 3)
    rows = coopbench.rows(*flags, "--busy", f"1,{sms // 2},{sms - 1}", "--no-baseline")
    assert len(rows) == 48
    assert {(row["status"], "waited" in row["note"]) for row in rows} == {("ok", False)}


@pytest.mark.parametrize("timing", ["latency", "batch"])
def test_a_neighbour_works_with_every_timing(coopbench, timing):
    flags = ("-a", "scan", "-s", "pipeline,cub", "--busy", 1, "--timing", timing)
    assert ["waited" in row["note"] for row in coopbench.rows(*LARGE, *flags)] == [True, False]


def test_every_strategy_is_right_in_a_green_context_and_after_it(coopbench):
    flags = ("-a", "reduce,scan", "--sms", "8,all", "--launch", "all")
    rows = coopbench.rows(*LARGE, *flags)
    if "lacks green contexts" in rows[0]["note"]:
        pytest.skip(rows[0]["note"])
    assert {row["status"] for row in rows if row["strategy"] in ("auto", "grid-sync")} == {"ok"}
    counts = {row["sms_asked"]: int(row["sm_count"]) for row in rows}
    assert 8 <= counts["8"] < counts[""]
