"""Races beside a neighbour and in a green context."""

import pytest

PLAIN = {"multi-launch", "block-draining", "cub", "look-back", "ticket"}
LARGE = ("-n", "2^25", "--reps", 3, "--no-tuning")


@pytest.mark.parametrize("launch", ["stream", "graph"])
def test_only_a_cooperative_grid_that_fills_the_gpu_waits(coopbench, launch):
    strategies = ",".join([*PLAIN, "pipeline"])
    rows = coopbench.rows(*LARGE, "-a", "scan", "-s", strategies, "--busy", 1, "--launch", launch)
    assert {row["status"] for row in rows} == {"ok"}
    assert [row["strategy"] for row in rows if "waited" in row["note"]] == ["pipeline"]


@pytest.mark.parametrize("timing", ["latency", "batch"])
def test_a_neighbour_works_with_every_timing(coopbench, timing):
    flags = ("-a", "scan", "-s", "pipeline,cub", "--busy", 1, "--timing", timing)
    assert ["waited" in row["note"] for row in coopbench.rows(*LARGE, *flags)] == [True, False]


def test_every_strategy_is_right_in_a_green_context_and_after_it(coopbench):
    flags = ("-a", "reduce,scan", "-s", "all,ticket", "--sms", "8,all", "--launch", "all")
    rows = coopbench.rows(*LARGE, *flags)
    if "lacks green contexts" in rows[0]["note"]:
        pytest.skip(rows[0]["note"])
    assert {row["status"] for row in rows if row["strategy"] in ("auto", "grid-sync")} == {"ok"}
    counts = {row["sms_asked"]: int(row["sm_count"]) for row in rows}
    assert 8 <= counts["8"] < counts[""]
