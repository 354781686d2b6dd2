"""The CPU strategies against NumPy, with none of coopbench's own verifier involved."""

import ctypes
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.strategy import ALGOS, DTYPES, OPS, Buffers, make_problem, strategy_table

CB_DOT, CB_RECURRENCE = 5, 8
NAMES = ["multi-launch", "grid-sync", "block-draining"]
JOBS = [(algo, op) for algo in ALGOS for op in OPS if algo == "reduce" or "arg" not in op]


@pytest.fixture(scope="module", params=NAMES)
def strategy(request, host_library):
    return strategy_table(host_library, "cb_cpu_strategies")[request.param]


def value_type(dtype):
    return np.dtype("f4" if dtype == "bf16" else f"{dtype[0]}{int(dtype[1:]) // 8}")


def stored(values, dtype):
    """`values` rounded to `dtype`, as they lie in memory."""
    with np.errstate(over="ignore"):
        values = values.astype(value_type(dtype))
    if dtype != "bf16":
        return values
    mantissa, exponent = np.frexp(values)
    rounded = np.ldexp(np.rint(mantissa * 256) / 256, exponent)
    return (rounded.view(np.uint32) >> 16).astype(np.uint16)


def total_type(dtype):
    kind = value_type(dtype)
    return np.dtype(f"{kind.kind}{max(kind.itemsize, 4)}")


def identity(op, kind):
    if op == "sum":
        return 0
    if kind.kind == "f":
        return np.inf if "min" in op else -np.inf
    return np.iinfo(kind).max if "min" in op else np.iinfo(kind).min


def expected(algo, op, dtype, rows):
    start = identity(op, rows.dtype)
    if op != "sum" and rows.dtype.kind == "f":
        rows = np.where(np.isnan(rows), start, rows)
    if "arg" in op:
        return getattr(rows, op)(axis=1).astype(np.int64)
    function = {"sum": np.add, "min": np.minimum, "max": np.maximum}[op]
    running = function.accumulate(rows.astype(total_type(dtype)), axis=1, dtype=total_type(dtype))
    if algo == "reduce":
        return running[:, -1].copy() if op == "sum" else stored(running[:, -1], dtype)
    if algo == "exclusive-scan":
        running = np.insert(running[:, :-1], 0, start, axis=1)
    return stored(running.ravel(), dtype)


def random_rows(dtype, shape, seed):
    """Integers of the full range, or floats whose sums are exact in f32 but not in 16 bits."""
    generator, kind = np.random.default_rng(seed), value_type(dtype)
    if kind.kind == "f":
        return generator.integers(-100, 100, shape, endpoint=True).astype(kind)
    return generator.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)


def check(strategy, algo, op, dtype, rows, **shape):
    want = expected(algo, op, dtype, rows)
    problem = make_problem(algo, op, dtype, rows.size, len(rows), **shape)
    guarded = strategy.run(problem, stored(rows, dtype), np.empty(want.size + 1, want.dtype))
    np.testing.assert_array_equal(guarded[:-1], want, err_msg=f"{algo} {op}")
    assert set(guarded[-1:].tobytes()) == {0x5A}


@pytest.mark.parametrize("dtype", DTYPES)
@settings(max_examples=12)
@given(
    segments=st.sampled_from([1, 1, 2, 3, 7]),
    length=st.integers(1, 70) | st.sampled_from([4095, 4096, 4097, 13001]),
    grid=st.integers(0, 5),
    block=st.sampled_from([0, 1, 32]),
)
def test_every_job_matches_numpy(strategy, dtype, segments, length, grid, block):
    rows = random_rows(dtype, (segments, length), seed=length)
    for algo, op in JOBS:
        check(strategy, algo, op, dtype, rows, grid=grid, block=block)


@pytest.mark.parametrize("dtype", ["f32", "f64", "f16", "bf16"])
def test_nan_never_wins_and_infinities_do(strategy, dtype):
    nan, inf = np.nan, np.inf
    patterns = [[nan] * 3, [nan, inf, nan], [nan, -inf, -inf], [-3, nan, -2], [inf, 1, -inf]]
    rows = np.repeat(np.array(patterns, value_type(dtype)), 40, axis=1)
    for algo, op in JOBS:
        if op != "sum":
            check(strategy, algo, op, dtype, rows, grid=4, block=1)


def test_every_f16_loads_exactly_and_sums_round_to_even(strategy):
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    for other in (np.roll(halves, 1), np.roll(halves, 3000), np.full_like(halves, 16)):
        check(strategy, "inclusive-scan", "sum", "f16", np.stack([halves, other], axis=1))


def step_weight(result, step):
    bits = int.from_bytes(result.tobytes(), "little")
    folded = (bits ^ bits >> 32) % 2**32
    return 1 + (((folded ^ folded >> 15) + step) * 0x9E3779B1 % 2**32 >> 29)


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_step_is_weighted_by_the_one_before(strategy, dtype):
    rows = random_rows(dtype, (1, 5000), seed=1)
    want = [expected("reduce", "sum", dtype, rows)]
    for step in range(1, 30):
        want.append(want[0] * step_weight(want[-1], step))
    for grid in (1, 3):
        problem = make_problem("reduce", "sum", dtype, rows.size, steps=len(want), grid=grid)
        got = strategy.run(problem, stored(rows, dtype), np.empty(len(want), total_type(dtype)))
        np.testing.assert_array_equal(got, np.concatenate(want))


@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 2**-24), ("f64", 2e-13)])
def test_long_float_sums_stay_accurate(strategy, dtype, tolerance):
    data = np.full(2**23, 0.1, value_type(dtype))
    exact = float(data[0]) * data.size
    for algo, count in [("reduce", 1), ("inclusive-scan", data.size)]:
        problem = make_problem(algo, "sum", dtype, data.size, grid=1)
        last = strategy.run(problem, data, np.empty(count, data.dtype))[-1]
        assert math.isclose(last, exact, rel_tol=tolerance)


def test_float_results_have_the_same_bits_on_every_run(strategy):
    data = np.random.default_rng(2).normal(size=50_000)
    problem = make_problem("inclusive-scan", "sum", "f64", data.size, grid=5)
    assert len({strategy.run(problem, data, np.empty_like(data)).tobytes() for _ in range(20)}) == 1


def test_too_many_threads_are_skipped_with_the_limit(strategy):
    status, plan = strategy.planned(make_problem("reduce", "sum", "f32", 100, grid=10**6))
    assert status == -1
    assert b"limit of 1024" in plan.note


@pytest.mark.parametrize("n", [1, 63, 64, 65, 10_001])
def test_the_copy_ceiling_moves_every_byte(host_library, n):
    copy = strategy_table(host_library, "cb_cpu_ceilings")["move"]
    data = random_rows("u16", n, seed=n)
    got = copy.run(make_problem("inclusive-scan", "sum", "u16", n), data, np.empty_like(data))
    np.testing.assert_array_equal(got, data)


@pytest.mark.parametrize(("algo", "op"), [("reduce", CB_DOT), ("inclusive-scan", CB_RECURRENCE)])
def test_the_ceiling_reads_all_of_a_second_operand(host_library, algo, op):
    """What it reads decides the byte that it fills a result of another size with."""
    move = strategy_table(host_library, "cb_cpu_ceilings")["move"]
    a, b, out = np.zeros(1000, "f4"), np.zeros(1000, "f4"), np.empty(1000, "f8")
    problem = make_problem(algo, "sum", "f32", a.size, grid=1, out_dtype="f64")
    problem.op = op
    buffers = Buffers(a.ctypes.data, out.ctypes.data, inputs=(a.ctypes.data, b.ctypes.data))
    _, plan = move.planned(problem)
    for index in (0, 500, 999):
        b.view("u4")[:] = np.arange(b.size) == index
        assert move.enqueue(*map(ctypes.byref, (problem, plan, buffers))) == 0
        assert out.view("u1")[0] == 1
