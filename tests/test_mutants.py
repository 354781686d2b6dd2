"""Every seeded mutant of each kind of fault is caught, and every right order of adding passes."""

import re

import numpy as np
import pytest

from support.program import BUILD, built
from support.results import assert_wrong

CPU = ["--device", "cpu", "--no-baseline"]
MUTANTS = 12
FLOATS = "f32,f64,f16,bf16"
SEEDS = range(1, 9)


@pytest.fixture
def mutants(coopbench):
    plugin = built(BUILD / "tests/plugins/mutants_cpu.so")

    def run(kind, *flags, reps=1, status=1):
        names = ",".join(f"{kind}-{number}" for number in range(MUTANTS))
        command = [*CPU, "--plugin", plugin, "-s", names, "--reps", reps, *flags]
        return coopbench.rows(*command, status=status)

    return run


@pytest.fixture
def orders(coopbench):
    plugin = built(BUILD / "tests/plugins/orders_cpu.so")

    def run(strategies, *flags, status=0):
        command = [*CPU, "--plugin", plugin, "-s", strategies, "--reps", 15, *flags]
        return coopbench.rows(*command, status=status)

    return run


@pytest.mark.parametrize("seed", SEEDS)
def test_a_reduction_that_ignores_one_element_in_16_is_caught(mutants, seed):
    flags = ["--op", "min,max,argmin,argmax", "-t", "f32,u8", "-n", "32,700,9001", "--seed", seed]
    rows = mutants("skips", *flags)
    assert len(rows) == MUTANTS * 24
    assert_wrong(rows, "wrong output at index 0")


@pytest.mark.parametrize(
    "shape",
    [
        ["-a", "scan,exclusive-scan", "-n", "64,9001"],
        ["-a", "all", "-n", 8192, "--segments", "2,32"],
    ],
)
def test_so_is_such_a_scan_or_row(mutants, shape):
    assert_wrong(
        mutants("skips", "--op", "sum,min,max", "-t", "f16,i8,u64", *shape), "wrong output"
    )


def test_the_note_names_an_element_that_is_skipped(mutants):
    notes = "\n".join(row["note"] for row in mutants("skips", "--op", "argmax", "-n", 9001))
    places = re.findall(r"expected (\d+).* skips element (\d+)", notes)
    assert len(places) >= MUTANTS // 2
    assert all(winner == skipped for winner, skipped in places)


@pytest.mark.parametrize("seed", SEEDS[:3])
@pytest.mark.parametrize("kind", ["narrow-inputs", "narrow-accumulator"])
def test_a_sum_that_loses_even_one_bit_is_caught(mutants, kind, seed):
    rows = mutants(kind, "-a", "reduce,scan", "-t", FLOATS, "-n", "3,100,20001", "--seed", seed)
    assert len(rows) == MUTANTS * 24
    assert_wrong(rows, "wrong output")
    assert_wrong([row for row in rows if row["dtype"] in ("f32", "f64")], "loses mantissa bits")


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [("narrow-inputs", "1,2,3e5"), ("narrow-lane", "2000,2e5"), ("narrow-tail", "5000")],
)
def test_lost_bits_are_caught_at_any_size_and_in_one_lane(mutants, kind, sizes):
    assert_wrong(mutants(kind, "-t", "f32,f64", "-n", sizes), "bits")


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_16_bit_partial_sums_do_not_pass_for_rounding(mutants, seed):
    flags = ["-a", "reduce,scan", "-t", "f16,bf16", "-n", "1e5", "--seed", seed]
    assert_wrong(mutants("narrow-partials", *flags), "wrong output")


def test_an_early_slip_does_not_loosen_the_tolerance(mutants, tmp_path):
    np.save(tmp_path / "in.npy", np.random.default_rng(1).random(100_000, np.float32))
    rows = mutants("slips-early", "--input", tmp_path / "in.npy", reps=30)
    assert_wrong(rows, "on the input file with a few elements changed; intermittent")


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_a_fault_in_one_timed_sample_is_caught(mutants, cache):
    flags = ["-a", "reduce,scan", "-t", "f32,u32", "-n", 4096, "--cache", cache]
    assert_wrong(mutants("rare", *flags, reps=3000), "intermittent")


def test_a_fault_inside_a_batch_is_caught(mutants):
    flags = ["-t", "f32,u32", "-n", 4096, "--timing", "batch", "--time-limit", 60]
    assert_wrong(mutants("rare", *flags), "in a batch")


@pytest.mark.parametrize("seed", SEEDS[:3])
@pytest.mark.parametrize("kind", ["memo", "output-memo"])
def test_a_kept_answer_is_caught(mutants, kind, seed):
    flags = ["-a", "reduce,scan", "--op", "sum,max", "-t", "f32,u8", "-n", 5000, "--seed", seed]
    assert_wrong(mutants(kind, *flags), "keeps")


@pytest.mark.parametrize("mode", [[], ["--cache", "warm"], ["--timing", "latency"]])
def test_an_answer_that_is_kept_only_while_timed_is_caught(mutants, mode):
    rows = mutants(
        "late-memo", "-a", "reduce,scan", "-t", "f32,f16,i32", "-n", 30000, *mode, reps=50
    )
    assert_wrong(rows, "on random data with a few elements changed; .* keeps an earlier answer")


def test_the_users_array_is_edited_between_samples_too(mutants, tmp_path):
    np.save(tmp_path / "in.npy", np.random.default_rng(1).random(30000, np.float32))
    rows = mutants("late-memo", "--input", tmp_path / "in.npy", reps=50)
    assert_wrong(rows, "on the input file with a few elements changed")


def test_no_output_is_left_over_from_the_last_sample(mutants):
    rows = mutants("leaves-output", "-a", "exclusive-scan", "-t", "f32,u8", "-n", 1000, reps=50)
    assert_wrong(rows, "wrong output at index 0: expected 0,")


@pytest.mark.parametrize("seed", SEEDS)
def test_every_order_of_adding_passes(orders, seed):
    flags = ["-n", "1,2,50,1000,5000,20000,70000", "--seed", seed]
    rows = orders("chain,compensated,rotating,by_sign", *flags)
    rows += orders("subtracts", "-a", "scan,exclusive-scan", *flags)
    assert [row["status"] for row in rows] == ["ok"] * 42


def test_so_it_does_in_rows_and_batches(orders):
    flags = ["-a", "all", "-n", 6000, "--segments", "3,3000", "--timing", "gpu,batch"]
    rows = orders("chain,by_sign,subtracts", *flags)
    assert sum(row["status"] == "ok" for row in rows) == 16


def test_an_order_that_rounds_badly_passes_with_a_remark(orders):
    plain, by_sign = orders("chain,by_sign", "-n", "1e6", "--reps", 2)
    assert "rounds more than most" in by_sign["note"]
    assert "rounds" not in plain["note"]
    assert float(by_sign["max_rel_error"]) > 100 * float(plain["max_rel_error"])


def test_rounding_is_no_excuse_for_a_missed_element(orders):
    assert_wrong(orders("by_sign_less_one", "-n", "1000,30000", status=1), "skips element [29]+$")
