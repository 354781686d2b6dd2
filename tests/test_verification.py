"""Right strategies pass every check, and each deliberately wrong one is caught."""

import re

import numpy as np
import pytest

from support.program import BUILD, built
from support.results import assert_wrong

CPU = ["--device", "cpu", "--reps", 1, "--no-baseline"]
PLACE = r"at index -?\d+: expected .+, actual \S+"


@pytest.fixture
def race(coopbench):
    plugin = built(BUILD / "tests/plugins/wrong_cpu.so")

    def run(strategies, *flags, status=1):
        size = [] if {"-n", "--input"} & set(flags) else ["-n", 1000]
        command = [*CPU, "--plugin", plugin, "-s", strategies, *size, *flags]
        return coopbench.rows(*command, status=status)

    return run


@pytest.fixture
def array_file(tmp_path):
    def save(values, dtype):
        np.save(tmp_path / "in.npy", np.array(values, dtype))
        return tmp_path / "in.npy"

    return save


@pytest.mark.parametrize(
    "shape",
    [
        ["-n", "1,127,128,4065"],
        ["-n", 768, "--segments", "3,768", "--offset", 1],
    ],
)
def test_a_right_strategy_passes_every_case(race, shape):
    rows = race("solve", "-a", "all", "--op", "sum,min,max", "-t", "all", *shape, status=0)
    rows += race("solve", "--op", "argmin,argmax", "-t", "all", *shape, status=0)
    assert len(rows) >= 11 * 12 * 2
    assert {(row["status"], row["reproducible"]) for row in rows} == {("ok", "yes")}


@pytest.mark.parametrize("fault", ["dropped_tail", "dropped_head", "reads_past", "unwritten"])
def test_one_element_too_few_or_many_is_caught_in_every_reduction(race, fault):
    rows = race(fault, "--op", "all", "-t", "all")
    assert len(rows) == 60
    assert_wrong(rows, PLACE)


@pytest.mark.parametrize(
    "fault", ["dropped_tail", "swapped_scan", "lost_carry", "copies", "unwritten", "gives_nan"]
)
def test_wrong_scans_are_caught(race, fault):
    algos = "inclusive-scan,exclusive-scan"
    rows = race(fault, "-a", algos, "--op", "sum,min,max", "-t", "all")
    assert len(rows) == 72
    assert_wrong(rows, PLACE)


def test_a_dropped_element_is_caught_among_millions(race):
    assert_wrong(race("dropped_tail", "-n", "3e6", "-t", "f32,bf16"), "on whole numbers")


@pytest.mark.parametrize(
    ("fault", "flags", "note"),
    [
        ("dropped_tail", [], "on whole numbers; it probably skips element 999$"),
        ("dropped_head", ["-t", "i32"], "skips element 0$"),
        ("dropped_tail", ["--op", "min"], "skips the last elements"),
        ("reads_past", ["--op", "min", "-t", "f32,i8,u64"], "beats every element"),
        ("reads_past", [], "reads outside its input"),
        ("unwritten", [], "never writes it"),
        ("trusts_output", [], r"expected -?\d+, actual nan, .* output is not zeroed for you"),
        ("never_resets", [], "the scratch is not reset for you"),
        ("never_resets", ["--timing", "batch"], "the scratch is not reset for you"),
        ("swapped_scan", ["-a", "scan"], "the other kind of scan"),
        ("lost_carry", ["-a", "scan", "-t", "i32"], "wrong output at index 512: .* the carry"),
        ("runs_ahead", ["-a", "scan", "--op", "max"], "index 126: .* takes in later elements"),
        ("gives_nan", ["-a", "scan"], r"index 999: expected -?\d+, actual nan"),
        ("ignores_rows", ["-a", "scan", "-t", "i64", "--segments", 4], "index 250: .* rows up"),
        ("ignores_weights", ["--steps", 9, "-t", "all"], PLACE + ".* wrong weight"),
        ("overrun", ["-a", "scan"], "past the end of its output at index 1000: .* actual 0"),
        ("underrun", ["-a", "scan", "--offset", 1], "before the start of its output at index -1:"),
        ("scratch_overrun", [], "past the end of its scratch at index 65792: .* scratch_bytes"),
        ("changes_input", [], "changed its input at index 7: expected .* in place"),
        ("cached", ["-t", "all"], PLACE + ".* keeps an earlier answer"),
        ("tires", ["--reps", 20], PLACE + ", on random data with a few elements changed"),
        ("damages_once", ["--reps", 20], "changed its input at index 7: .* on random data"),
        ("trusts_scratch", [], PLACE),
        ("breaks_promise", [], "same bits"),
        ("imprecise", [], "on zeros with a few elements changed"),
        ("starts_from_zero", ["--op", "max"], r"expected -\S+, actual 0, .* wrong identity"),
        ("starts_from_finite", ["--op", "max"], "expected -inf.* wrong identity"),
        ("last_tie", ["--op", "argmax"], "tied extremes; .* the first wins"),
        (
            "stops_early",
            ["--op", "max", "-t", "u8", "-n", "2^24", "--cache", "warm", "--reps", 9],
            "too fast to be true: 16.78 MB",
        ),
    ],
)
def test_the_note_names_the_fault(race, fault, flags, note):
    assert_wrong(race(fault, *flags), note)


def test_a_wrong_strategy_does_not_spoil_the_others(race):
    rows = race("changes_input,solve,overrun,solve", "-a", "scan")
    assert [row["status"] for row in rows] == ["wrong", "ok", "wrong", "ok"]


def test_only_the_strategy_that_damages_the_input_while_timed_is_blamed(race):
    rows = race("solve,damages_once,solve", "--reps", 20)
    assert [row["status"] for row in rows] == ["ok", "wrong", "ok"]


def test_further_calls_or_samples_catch_a_rare_fault(race):
    assert race("slips_once", status=0)[0]["status"] == "ok"
    assert_wrong(race("slips_once", "--check-calls", 50), PLACE)
    [row] = race("slips_once", "--reps", 50)
    assert (row["status"], row["checked_calls"]) == ("wrong", "80")


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        ([], 1 + 34 + 3 + 1 + 2),
        (["--reps", 100, "--check-calls", 7], 8 + 34 + 3 + 100 + 2),
        (["--op", "max"], 6 + 34 + 342 + 3 + 1 + 2),
        (["--timing", "batch", "--time-limit", 60], 3 + 800 + 34 + 3 + 1 + 2),
        (["--profile"], 1),
    ],
)
def test_checked_calls_counts_patterns_probes_and_samples(race, flags, count):
    assert int(race("solve", "-n", 1024, *flags, status=0)[0]["checked_calls"]) == count


def test_changing_bits_are_reported_where_nothing_was_promised(race):
    [row] = race("drifts", status=0)
    assert row["reproducible"] == "no"
    assert 0 < float(row["max_rel_error"]) < 1e-6


def test_dependent_steps_pass(race):
    assert {row["status"] for row in race("solve", "--steps", 9, "-t", "all", status=0)} == {"ok"}


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    "values",
    [
        [1, np.nan, -2, 3],
        [np.nan] * 3,
        [1, np.inf, 2, -np.inf, 3],
        [0.0, -0.0, 0.0],
        [60000, 60000, -60000, 1e-7],
        [0.1] * 5000,
        [1e-42, 5e-324, 6e-8] * 100,
    ],
)
def test_awkward_arrays_pass(race, array_file, values, dtype):
    path = array_file(values, dtype)
    rows = race("solve", "--input", path, "-a", "all", "--op", "sum,min,max", status=0)
    rows += race("solve", "--input", path, "--op", "argmin,argmax", status=0)
    assert [row["status"] for row in rows] == ["ok"] * 11


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_sum_that_overflows_in_some_orders_passes(race, array_file, dtype):
    huge = np.finfo(dtype).max
    path = array_file([huge, huge, -huge, -huge], dtype)
    assert {row["status"] for row in race("solve", "--input", path, "-a", "all", status=0)} == {
        "ok"
    }


def test_the_users_array_is_checked_too(race, array_file):
    rows = race("flushes", "--input", array_file([2.0**-140] * 4, "f4"))
    assert_wrong(
        rows, "expected 2.86985925e-42, actual 0, on the input file; .* flushes subnormals"
    )


def test_the_result_and_the_dump_are_the_users_answer(race, array_file, tmp_path):
    values = np.arange(-600_000, 700_001)
    flags = ["--input", array_file(values, "i8"), "-a", "scan", "--dump", tmp_path / "out.npy"]
    [row] = race("solve", *flags, status=0)
    assert int(row["result"]) == values.sum()
    assert np.array_equal(np.load(tmp_path / "out.npy"), values.cumsum())


def test_a_plan_sees_nan_but_no_shape_that_it_cannot_honour(race, array_file):
    [row] = race("remarks", "--input", array_file([1, np.nan], "f4"), "--block", 64, status=0)
    assert row["note"].startswith("block 0, has_nan 1")


def test_the_seed_decides_the_data(race):
    results = [race("solve", "--seed", seed, status=0)[0]["result"] for seed in (5, 5, 6)]
    assert results[0] == results[1] != results[2]


def test_what_does_not_fit_in_memory_is_skipped_with_the_limit(race):
    rows = race("greedy,solve", "-n", "2^44,1000", status=0)
    outcomes = {(row["strategy"], row["n"]): row for row in rows}
    assert outcomes.pop(("solve", "1000"))["status"] == "ok"
    assert len(outcomes) == 3
    for row in outcomes.values():
        assert row["status"] == "skipped"
        assert re.search(r"limit here is [\d.]+ GiB", row["note"])


def test_a_hang_on_the_cpu_is_an_error_row(race):
    rows = race("unwritten,hangs", "--timeout", 1, status=3)
    assert [row["status"] for row in rows] == ["wrong", "error"]
    assert "--timeout" in rows[1]["note"]


def test_a_profiled_call_is_checked_but_not_timed(race):
    right, wrong = race("solve,unwritten", "--profile")
    assert (right["status"], right["median_us"], wrong["status"]) == ("ok", "", "wrong")
