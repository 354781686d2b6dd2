"""Every GPU mechanism of `coopbench sync` passes its proof, and fails it with no barrier."""

import re

import pytest

IN_A_WARP = "syncwarp tile coalesced shuffle ballot match atomic aggregated-atomic"
IN_A_KERNEL = "block cluster grid software"
BETWEEN_KERNELS = "launch cooperative-launch dependent-launch graph stream-event host device-launch"
MECHANISMS = f"{IN_A_WARP} {IN_A_KERNEL} {BETWEEN_KERNELS} multi-grid".split()
EVERYTHING = ("sync", "--device", "0,0", "-m", ",".join(MECHANISMS))

# The only reasons for which a mechanism may be skipped at a shape that fits.
EXCUSES = {
    **dict.fromkeys(
        ["syncwarp", "tile", "coalesced", "match", "cluster", "dependent-launch"],
        "compute capability",
    ),
    "device-launch": "device runtime",
    "multi-grid": "did not run at the same time",
}


def rows_of(mechanism, rows):
    mine = [row for row in rows if row["mechanism"] == mechanism]
    assert mine
    excuse = EXCUSES.get(mechanism)
    if excuse and all(row["status"] == "skipped" and excuse in row["note"] for row in mine):
        pytest.skip(mine[0]["note"])
    return mine


@pytest.fixture(scope="module")
def measured(coopbench):
    return coopbench.rows(
        *EVERYTHING, "--block", "32,96,256", "--blocks-per-sm", "1,3", "--reps", 5
    )


@pytest.fixture(scope="module")
def without_barriers(coopbench):
    shapes = ("--block", "64,256", "--blocks-per-sm", "1,4")
    return coopbench.rows(*EVERYTHING, *shapes, "--remove-barrier", status=1)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_mechanism_is_proved_and_timed_at_every_shape(measured, mechanism):
    rows = rows_of(mechanism, measured)
    assert [row["status"] for row in rows] == ["ok"] * 6, [row["note"] for row in rows]
    for row in rows:
        median = float(row["median_ns"])
        assert float(row["ci_low_ns"]) <= median <= float(row["ci_high_ns"])
        assert float(row["cycles"]) == pytest.approx(
            median * float(row["sm_clock_mhz"]) / 1e3, 0.01
        )


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_without_its_barrier_a_proof_fails(without_barriers, mechanism):
    for row in rows_of(mechanism, without_barriers):
        assert (row["status"], row["median_ns"]) == ("wrong", ""), row["note"]
        assert "stale data" in row["note"]


def test_two_grids_on_one_gpu_are_half_size(measured):
    for row in rows_of("multi-grid", measured):
        assert int(row["grid"]) == int(row["sm_count"]) * int(row["blocks_per_sm"]) // 2


def test_what_cannot_run_is_skipped_with_the_reason(coopbench):
    shapes = ("--block", 1024, "--blocks-per-sm", "64,1", "--reps", 3)
    rows = coopbench.rows("sync", "-m", "software,multi-grid,fork-join", *shapes)
    notes = {(row["mechanism"], row["blocks_per_sm"]): (row["status"], row["note"]) for row in rows}
    assert notes["software", "1"][0] == "ok"
    assert notes["software", "64"][0] == "skipped"
    assert re.search(r"at most [12] blocks of 1024", notes["software", "64"][1])
    assert "--device 0,0" in notes["multi-grid", "1"][1]
    assert "--device cpu" in notes["fork-join", "1"][1]


def test_grids_that_cannot_overlap_give_up_instead_of_hanging(coopbench):
    rows = coopbench.rows(
        *("sync", "-m", "multi-grid,launch", "-d", "0,0", "--block", 64, "--blocks-per-sm", 1),
        *("--reps", 3),
        env={"CUDA_LAUNCH_BLOCKING": "1"},
    )
    assert [row["status"] for row in rows] == ["skipped", "ok"]
    assert "did not run at the same time" in rows[0]["note"]


def test_the_tried_limits_are_listed(coopbench, measured):
    text = coopbench("list", "devices").stdout
    largest = int(re.search(r"largest cooperative grid\W+(\d+) blocks of 1024", text)[1])
    assert largest / int(measured[0]["sm_count"]) in (1, 2)
    assert re.search(r"cooperative launch in a graph\W+yes", text)
    status = {row["mechanism"]: row["status"] for row in measured}
    clusters = re.search(r"largest cluster\W+(\d+) blocks", text)
    assert (bool(clusters) and int(clusters[1]) >= 8) == (status["cluster"] == "ok")
    overlap = re.search(r"two cooperative grids overlap\W+(yes|no)", text)[1]
    assert (overlap == "yes") == (status["multi-grid"] == "ok")
