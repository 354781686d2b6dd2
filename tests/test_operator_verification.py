"""Dot, variance, logsumexp and recurrence: each right order passes, and each mistake is caught."""

import numpy as np
import pytest

from support.program import BUILD, built
from support.results import assert_wrong

FLOATS = "f32,f64,f16,bf16"
OPERATORS = "dot,variance,logsumexp,recurrence"
RIGHT = "tree,chain,looks_back,fast_math"
NAN, INF = np.nan, np.inf


@pytest.fixture
def race(coopbench):
    plugin = built(BUILD / "tests/plugins/float_operators_cpu.so")

    def run(strategies, op, *flags, algo="all", reps=2, status=1):
        command = ["-d", "cpu", "--no-baseline", "--plugin", plugin, "--reps", reps]
        rows = coopbench.rows(
            *command, "-s", strategies, "-a", algo, "--op", op, *flags, status=status
        )
        return [row for row in rows if row["status"] != "skipped"]

    return run


@pytest.fixture
def inputs(tmp_path):
    def save(*arrays, dtype=np.float32):
        flags = []
        for flag, array in zip(["--input", "--input2"], arrays, strict=False):
            path = tmp_path / f"{flag[2:]}.npy"
            np.save(path, np.asarray(array, dtype))
            flags += [flag, path]
        return flags

    return save


def assert_right(rows, count):
    assert [(row["status"], "rounds" in row["note"]) for row in rows] == [("ok", False)] * count


def test_every_right_order_passes(race):
    assert_right(race(RIGHT, OPERATORS, "-t", FLOATS, "-n", "1,2,3,50,1100", status=0), 560)


@pytest.mark.parametrize(
    "shape",
    [
        ["--shape", "500x2"],
        ["--shape", "2x150x3", "--axis", 1],
        ["--ragged", "short", "-n", 1000],
        ["--ragged", "skewed", "-n", 2000, "--offset", 3],
        ["-n", 600, "--timing", "batch", "--time-limit", 0.01],
    ],
)
def test_so_it_does_on_every_shape(race, shape):
    assert_right(race("tree", OPERATORS, "-t", "f32,bf16", *shape, status=0), 14)


def test_and_in_reverse(race):
    flags = ["--reverse", "--ragged", "medium", "-n", 4000]
    assert_right(race("tree", "logsumexp,recurrence", *flags, status=0), 4)


def test_long_chains_round_more_and_pass(race):
    rows = race("chain,pairwise_logs", "variance,logsumexp", "-n", 50000, algo="reduce", status=0)
    assert [row["status"] for row in rows] == ["ok"] * 4


@pytest.mark.parametrize("mistake", ["skips_one", "skips_last", "skips_a_lane", "narrow"])
def test_a_skipped_element_or_a_narrow_accumulator_is_caught(race, mistake):
    rows = race(mistake, OPERATORS, "-t", FLOATS, "-n", "50,3000", algo="reduce,scan")
    assert len(rows) == 40
    assert_wrong(rows, "wrong output")


@pytest.mark.parametrize("op", ["dot", "variance", "logsumexp"])
def test_one_element_is_missed_among_more_than_an_f32_can_show(race, op):
    assert_wrong(race("skips_one", op, "-n", 300000, algo="reduce"), "wrong output")


@pytest.mark.parametrize(
    ("mistake", "op", "sizes", "note"),
    [
        ("loses_carry", "recurrence", "1000,5000", "loses the carry"),
        ("swaps", "recurrence", "600", "wrong order"),
        ("narrow_partials", OPERATORS, "2000", "wrong output"),
        ("ignores_b", "dot,recurrence", "100", "wrong output"),
        ("sample", "variance", "2,10,1000", "divide by n, not n - 1"),
        ("squares", "variance", "5000", "Welford"),
        ("no_shift", "logsumexp", "2,1000", "far above 0; it probably overflows"),
        ("shifts_from_0", "logsumexp", "2,1000", "far below 0; it probably underflows"),
        ("inf_less_inf", "logsumexp", "2,1000", "subtracts -inf from -inf"),
        ("changes_b", "dot,recurrence", "100", "changed its second input at index 7"),
        ("overruns_b", "dot,recurrence", "100", "past the end of its second input at index 100"),
        ("keeps", OPERATORS, "2000", "wrong output"),
    ],
)
def test_each_operators_own_mistakes_are_caught(race, mistake, op, sizes, note):
    assert_wrong(race(mistake, op, "-t", FLOATS, "-n", sizes), note)


def test_so_is_a_lost_carry_of_a_logsumexp(race):
    rows = race("loses_carry", "logsumexp", "-t", FLOATS, "-n", 1000, algo="scan,exclusive-scan")
    assert_wrong(rows, "wrong output at index 768")


def test_so_is_an_answer_that_is_kept_while_only_the_second_input_changes(race):
    rows = race("keeps_b", "dot,recurrence", "-n", 2000, reps=30)
    assert_wrong(rows, "keeps an earlier answer")


def test_the_second_input_keeps_all_its_bits(race):
    rows = race("narrow_b", "dot,recurrence", "-t", "f32,f64,f16", "-n", "3,2000")
    assert_wrong(rows, "wrong output")


def test_an_answer_that_is_kept_only_while_timed_is_caught(race):
    rows = race("keeps_late", OPERATORS, "-t", "f32,f16", "-n", 3000, algo="reduce,scan", reps=40)
    assert_wrong(rows, "on random data with a few elements changed")


@pytest.mark.parametrize(
    ("op", "arrays", "result"),
    [
        ("dot", [[1, 2, 3], [4, 5, 6]], "32"),
        ("dot", [[1, INF], [1, 0]], "nan"),
        ("dot", [[1e-30] * 3, [1e-30] * 3], "0"),
        ("variance", [[1, 2, 3, 4]], "1.25"),
        ("variance", [[1e15] * 999], "0"),
        ("variance", [[1, NAN, 3]], "nan"),
        ("logsumexp", [[-INF, 2000, -INF]], "2000"),
        ("logsumexp", [[1, INF, INF]], "inf"),
        ("logsumexp", [[1, NAN, INF]], "nan"),
        ("recurrence", [[9, 2, 0.5], [1, 1, 1]], "2.5"),
        ("recurrence", [[0.5] * 999, [1e6] + [0] * 998], "0"),
        ("recurrence", [[1, NAN, 1], [1, 1, 1]], "nan"),
        # Any order but a chain overflows the product of the a, and multiplies it by 0.
        ("recurrence", [[2] * 999, [0] * 998 + [1]], "nan"),
    ],
)
def test_the_users_special_values_pass(race, inputs, op, arrays, result):
    algo = "scan" if op == "recurrence" else "reduce"
    tree, chain = race("tree,chain", op, *inputs(*arrays), algo=algo, status=0)
    assert (tree["status"], chain["status"], tree["result"]) == ("ok", "ok", result)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_users_ordinary_data_passes(race, inputs, dtype):
    random = np.random.default_rng(1)
    normal, other = random.normal(size=(2, 3000))
    for op, arrays, count in [
        ("variance,logsumexp", [1e4 + normal], 4),
        ("dot,recurrence", [normal, other], 3),
        ("dot,recurrence", [np.full(3000, 0.999), abs(other)], 3),
    ]:
        rows = race(RIGHT, op, *inputs(*arrays, dtype=dtype), reps=10, status=0)
        assert [row["status"] for row in rows] == ["ok"] * 4 * count


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--op", "dot", "-t", "i32"], "'dot' is an operator for floats, not i32"),
        (["--op", "logsumexp", "-t", "bool"], "for floats, not bool"),
        (["--op", "variance", "-a", "scan"], "'variance' is an operator for reduce"),
        (["--op", "dot", "-a", "exclusive-scan"], "'dot' is an operator for reduce"),
        (["--op", "recurrence", "-a", "reduce"], "'recurrence' is an operator for scans"),
        (["--op", "dot", "--steps", 2], "steps need a sum reduction"),
        (["--op", "variance", "--out-dtype", "f64"], "'f64' is not the f32 that variance gives"),
    ],
)
def test_problems_with_no_answer_are_refused(coopbench, flags, reason):
    assert reason in coopbench("-d", "cpu", *flags, status=2).stderr


def test_both_inputs_count_as_bytes_moved(race):
    rows = race("tree", "dot,recurrence", "-n", 100, algo="reduce,scan", status=0)
    assert [row["bytes"] for row in rows] == ["804", "1200"]
