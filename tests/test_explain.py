"""--explain, on the simulated GPU: an empty launch takes 1 us, and the ceiling 8."""

import re
import shlex

import pytest

SMALL = ["-n", 200, "--reps", 6]


@pytest.fixture(scope="module")
def explain(on_gpu):
    return lambda *flags, **options: on_gpu(*SMALL, "--explain", *flags, **options).stderr


def test_one_launch_near_the_ceiling(explain):
    said = explain("-s", "tunable", "--block", 128)
    assert "solve: grid 18, block 128, 40 registers, 1152 bytes of shared memory, no spills" in said
    assert "occupancy at most 67% (blocks on an SM: 8), 1.12 waves" in said
    assert "Bound by bandwidth: moving its bytes once takes 7.00 us, 70% of its time" in said
    assert "Gap to the ceiling: 2.00 us, and none of it from further launches" in said


@pytest.mark.parametrize("launch", ["stream", "graph"])
def test_many_launches_account_for_the_gap(explain, launch):
    said = explain("-s", "many", "--launch", launch)
    assert "Launches: 301" in said and "300 times" in said and "24 bytes of spills" in said
    assert "Bound by the latency of its launches" in said
    assert "301 empty launches take 300.00 us more than one, which is 99% of that" in said


def test_it_says_nothing_that_it_does_not_know(explain, coopbench):
    said = explain("-s", "grid-sync", "--no-baseline")
    assert "no ceiling was timed" in said and "Bound by" not in said
    said = explain("-s", "grid-sync", scene="no-green-contexts")
    assert "cannot describe" in said and "registers" not in said
    assert "Launches" not in explain("-s", "elsewhere", status=1)
    said = coopbench("-d", "cpu", *SMALL, "--explain", "-s", "auto").stderr
    assert "Bound by" in said and "ncu" not in said


def test_a_table_is_followed_by_it_and_other_formats_stay_pure(on_gpu):
    flags = [*SMALL, "-s", "grid-sync", "--explain"]
    assert "Launches: 1" in on_gpu(*flags, "--format", "table").stdout
    assert [row["status"] for row in on_gpu(*flags).rows] == ["ok"]
    assert "--profile" in on_gpu(*flags, "--profile", status=2).stderr


def test_the_ncu_command_profiles_the_same_case(on_gpu):
    case = ["-s", "tunable", "-a", "scan", "--op", "max", "-t", "i16", "--offset", 3, "--seed", 9]
    timed = on_gpu(*SMALL, *case, "--block", 64, "--grid", 2, "--explain")
    words = shlex.split(re.search("^ +(ncu .*)", timed.stderr, re.MULTILINE)[1])
    assert words[words.index("--nvtx-include") + 1] == "tunable inclusive-scan max i16 n=200/"
    (profiled,) = on_gpu(*words[words.index("--profile") :]).rows
    for column in ("strategy", "algo", "op", "dtype", "n", "offset", "seed", "block", "grid"):
        assert profiled[column] == timed.rows[0][column]
