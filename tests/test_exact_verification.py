"""The exact reference against fractions, the strategies that it catches, and max_ulp_error."""

import ctypes
import json
import math
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.plugins import compile_plugin
from support.program import BUILD, built
from support.results import assert_wrong, save

CPU = ["--device", "cpu", "--no-baseline"]
FLOATS = "f32,f64,f16,bf16"


class Format:
    """A float type, whose values are their bits."""

    def __init__(self, code, exponent_bits, mantissa_bits):
        self.code, self.mantissa_bits = code, mantissa_bits
        self.minus = 1 << (exponent_bits + mantissa_bits)
        self.infinity = self.minus - (1 << mantissa_bits)
        self.least = Fraction(2) ** (2 - 2 ** (exponent_bits - 1) - mantissa_bits)

    def value(self, bits):
        """An infinity counts as the next power of two, as it does in rounding."""
        field, mantissa = divmod(bits % self.minus, 1 << self.mantissa_bits)
        units = (mantissa + (1 << self.mantissa_bits)) << (field - 1) if field else mantissa
        return self.least * (-units if bits & self.minus else units)

    def nearest(self, value):
        """By a search of the floats, which has nothing in common with shifting and rounding."""
        low, high = 0, self.infinity
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.value(middle) <= abs(value) else (low, middle)
        size = min(low, high, key=lambda bits: (abs(self.value(bits) - abs(value)), bits % 2))
        return size + (self.minus if value < 0 else 0)


F32, F64, F16, BF16 = Format(0, 8, 23), Format(1, 11, 52), Format(2, 5, 10), Format(3, 8, 7)
SUMS = [(F32, F32), (F64, F64), (F16, F16), (BF16, BF16), (F16, F32), (BF16, F32), (F32, F64)]


def true_sum(terms, given_as, output):
    """The output's bits, or None for a NaN."""
    specials = {term for term in terms if term % given_as.minus >= given_as.infinity}
    if specials == {given_as.infinity}:
        return output.infinity
    if specials == {given_as.infinity + given_as.minus}:
        return output.infinity + output.minus
    if specials:
        return None
    if set(terms) == {given_as.minus}:
        return output.minus
    return output.nearest(sum(map(given_as.value, terms)))


@pytest.fixture(scope="module")
def long_sum(tmp_path_factory):
    """Adds the terms on each side of `split` apart, and then those two sums."""
    source = """
    #include "harness/long_sum.h"
    uint64_t sum(const uint64_t *terms, int count, int split, cb_dtype dtype, cb_dtype output) {
      LongSum parts[2];
      for (int i = 0; i < 2; i++) clear_sum(&parts[i], output);
      for (int i = 0; i < count; i++) add_term(&parts[i >= split], output, terms[i], dtype);
      add_sum(&parts[0], output, &parts[1]);
      return round_sum(&parts[0], output);
    }"""
    library = ctypes.CDLL(compile_plugin(source, tmp_path_factory.mktemp("sum") / "sum.so"))
    library.sum.restype = ctypes.c_uint64
    return library.sum


@st.composite
def hard_terms(draw, given_as, output):
    """Terms of some kind, among others that cancel."""
    one, minus, infinity = 1 << given_as.mantissa_bits, given_as.minus, given_as.infinity
    fields = st.integers(0, infinity // one - 1)
    mantissas = st.integers(0, one - 1) | st.sampled_from([0, 1, one - 1])

    def signed(sizes):
        return st.builds(int.__add__, sizes, st.sampled_from([0, minus]))

    finite = signed(st.builds(lambda field, rest: field * one + rest, fields, mantissas))
    large = draw(finite | signed(st.just(infinity - 1)))
    rounded = output.nearest(abs(given_as.value(large)))
    half = given_as.nearest((output.value(rounded + 1) - output.value(rounded)) / 2)
    below = st.integers(0, half // one).map(lambda field: max(field * one - one, 1))
    kinds = [
        st.lists(finite, max_size=8),
        st.lists(signed(st.integers(0, 2 * one)), max_size=8),
        st.lists(signed(st.integers(infinity - one, infinity - 1)), max_size=8),
        st.lists(signed(st.just(0)), max_size=3),
        st.lists(signed(st.sampled_from([0, one, infinity, infinity + 1])), max_size=3),
    ]
    tie = st.tuples(
        signed(st.just(half)), st.sampled_from([1, 3]), st.lists(signed(below), max_size=1)
    )
    ties = tie.map(lambda parts: [large, *[parts[0]] * parts[1], *parts[2]])
    terms = draw(ties if draw(st.booleans()) else st.one_of(kinds))
    noise = draw(st.lists(finite, max_size=3))
    return draw(st.permutations(terms + noise + [term ^ minus for term in noise]))


@settings(max_examples=500)
@given(
    case=st.sampled_from(SUMS).flatmap(lambda types: st.tuples(st.just(types), hard_terms(*types))),
    split=st.integers(0, 8),
)
@example(case=((F32, F32), [F32.minus] * 2), split=0)
@example(case=((F16, F16), [F16.infinity - 1] * 5000), split=3)
@example(case=((F64, F64), [F64.minus + F64.infinity - 1] * 5000), split=3)
def test_the_reference_is_the_sum_of_fractions_rounded_once(long_sum, case, split):
    (given_as, output), terms = case
    array = (ctypes.c_uint64 * len(terms))(*terms)
    bits = long_sum(array, len(terms), split, given_as.code, output.code)
    is_nan = bits % output.minus > output.infinity
    assert (None if is_nan else bits) == true_sum(terms, given_as, output)


@pytest.fixture
def race(coopbench):
    plugin = built(BUILD / "tests/plugins/exact_cpu.so")

    def run(strategies, *flags, reps=1, status=0):
        command = [*CPU, "--plugin", plugin, "-s", strategies, "--reps", reps, *flags]
        return coopbench.rows(*command, status=status)

    return run


@pytest.mark.parametrize(
    "shape",
    [
        ["-a", "all", "-t", FLOATS, "-n", "1,2,3,1100"],
        ["-a", "all", "-t", FLOATS, "-n", 600, "--segments", 150, "--offset", 1],
        ["-a", "reduce,scan", "-n", 34000, "--segments", 2],
        ["-a", "all", "--shape", "2x1100x7", "--axis", 1, "--out-dtype", "f64"],
        ["-a", "scan", "-n", 9000, "--ragged", "skewed", "--reverse", "--timing", "batch"],
        ["-n", 9000, "--ragged", "skewed"],
    ],
)
def test_a_right_sum_passes(race, shape):
    rows = race("right", *shape)
    assert {(row["status"], row["max_ulp_error"]) for row in rows} == {("ok", "0")}


# A double holds these sums of f16, and no f32 that they give overflows.
WIDE = "f32,f64,bf16"
MISTAKES = {
    "in_double": (WIDE, "promises exact sums"),
    "kahan": (WIDE, "promises exact sums"),
    "double_double": (WIDE, "promises exact sums"),
    "drops_distant_terms": (WIDE, "promises exact sums|near a tie"),
    "rounds_twice": (WIDE, "exact sum"),
    "ties_away": (FLOATS, "exact sum|whole numbers"),
    "loses_sticky": (WIDE, "exact sum"),
    "flushes_subnormals": (FLOATS, "exact sum"),
    "never_minus_zero": (FLOATS, "expected -0, actual 0.*only if it has terms"),
    "overflows": (WIDE, "actual -?inf.*partial sum probably overflows"),
    "saturates": (WIDE, "expected -?inf"),
    "ignores_nan": (FLOATS, "expected nan"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("shape", [(1100, 1), (1400, 200)], ids=["long", "short"])
def test_a_sum_that_is_nearly_exact_is_caught(race, mistake, shape):
    dtypes, cause = MISTAKES[mistake]
    flags = ["-a", "reduce,scan", "-t", dtypes, "-n", shape[0], "--segments", shape[1]]
    assert_wrong(race(mistake, *flags, status=1), cause)


def test_an_exclusive_scan_starts_at_plus_zero(race):
    rows = race("starts_at_minus_zero", "-a", "exclusive-scan", "-t", FLOATS, "-n", 9, status=1)
    assert_wrong(rows, "index 0: expected 0, actual -0, .* only if it has terms")


def test_one_unit_in_one_timed_sample_is_caught(race):
    assert race("slips_late", "-n", 100)[0]["status"] == "ok"
    assert_wrong(race("slips_late", "-n", 100, reps=100, status=1), "random data with a few")


def test_other_strategies_keep_their_checks(race):
    (alone,) = race("multi-launch", "-n", 1100)
    beside, right = race("multi-launch,right", "-n", 1100)
    assert alone["max_ulp_error"] == "" and beside["max_ulp_error"] != ""
    assert int(alone["checked_calls"]) == int(beside["checked_calls"])
    assert int(right["checked_calls"]) == int(alone["checked_calls"]) + 40
    assert 0 < float(right["max_rel_error"]) <= float(alone["max_rel_error"])


@pytest.fixture
def measure(coopbench, tmp_path):
    """The output and the row of a sum of an array."""
    plugin = built(BUILD / "tests/plugins/orders_cpu.so")

    def run(array, strategy, *flags):
        np.save(tmp_path / "in.npy", array)
        files = ["--input", tmp_path / "in.npy", "--dump", tmp_path / "out.npy", "--force"]
        (row,) = coopbench.rows(
            *CPU, "--plugin", plugin, "-s", strategy, "--reps", 1, *files, *flags
        )
        return np.load(tmp_path / "out.npy"), row

    return run


@pytest.mark.parametrize(
    ("form", "dtype", "strategy", "algo", "shape"),
    [
        (F32, "f4", "chain", "reduce", (3, 17000)),
        (F32, "f4", "subtracts", "scan", (1, 1500)),
        (F64, "f8", "multi-launch", "scan", (1, 1100)),
    ],
)
def test_max_ulp_error_counts_the_floats_up_to_the_truth(
    measure, form, dtype, strategy, algo, shape
):
    array = np.random.default_rng(1).normal(size=shape).astype(dtype)
    output, row = measure(array, strategy, "-a", algo, "--axis", 1)
    sums = [list(accumulate(map(Fraction, terms))) for terms in array.tolist()]
    truths = [sums_of_row[-1] for sums_of_row in sums] if algo == "reduce" else sums[0]

    def rank(bits):
        return form.minus - bits if bits & form.minus else bits

    actual = output.ravel().view(dtype.replace("f", "u")).tolist()
    errors = [abs(rank(a) - rank(form.nearest(b))) for a, b in zip(actual, truths, strict=True)]
    assert int(row["max_ulp_error"]) == max(errors) > 0


@pytest.mark.parametrize(
    ("terms", "ulps"),
    [
        ([3e38, 3e38, -3e38], "inf"),
        ([3e38, 3e38, -math.inf], "inf"),
        ([3e38, 3e38], "0"),
        ([1, math.nan], "0"),
        ([-0.0, -0.0], "0"),
        ([1, 2**-24, 2**-24], "1"),
    ],
)
def test_max_ulp_error_of_special_values(measure, terms, ulps):
    assert measure(np.array(terms, np.float32), "chain")[1]["max_ulp_error"] == ulps


@pytest.mark.parametrize("flags", [["--op", "max"], ["--steps", 2]])
def test_only_a_plain_sum_has_max_ulp_error(measure, flags):
    assert measure(np.ones(9, np.float32), "multi-launch", *flags)[1]["max_ulp_error"] == ""


def test_max_ulp_error_reaches_the_table_and_files(coopbench, tmp_path):
    np.save(tmp_path / "in.npy", np.array([3e38, 3e38, -3e38], np.float32))
    plugin = ["--plugin", built(BUILD / "tests/plugins/orders_cpu.so")]
    command = [*CPU, *plugin, "-s", "chain", "--reps", 1]
    assert "ULP" not in coopbench(*command, "-n", 9, "--format", "table").stdout
    command += ["--input", tmp_path / "in.npy"]
    table = coopbench(*command, "--format", "table").stdout
    assert "ULP  status" in table and " inf  ok" in table and "last place" in table
    save(tmp_path / "run.json", coopbench(*command, "--format", "json").stdout)
    assert json.loads((tmp_path / "run.json").read_text())[0]["max_ulp_error"] == "inf"
    assert coopbench.rows("merge", tmp_path / "run.json")[0]["max_ulp_error"] == "inf"


def test_the_table_names_the_true_sum_where_results_differ(coopbench, tmp_path):
    np.save(tmp_path / "in.npy", np.array([1, 2**-24, 2**-24], np.float32))
    plugins = [built(BUILD / f"tests/plugins/{name}_cpu.so") for name in ("orders", "exact")]
    command = [*CPU, "--plugin", plugins[0], "--plugin", plugins[1], "--input", tmp_path / "in.npy"]
    table = coopbench(*command, "-s", "chain,right", "--reps", 1, "--format", "table").stdout
    assert "The true sum rounds to 1.00000012." in " ".join(table.split())


def test_an_ordinary_sum_is_timed_beside_an_exact_one_on_any_exponent(race, tmp_path):
    bits = np.random.default_rng(1).integers(0, 2**64, 3000, np.uint64)
    for dtype in ("f2", "f4", "f8"):
        array = bits.view(dtype)[:3000]
        np.save(tmp_path / "in.npy", array[np.isfinite(array)])
        rows = race("multi-launch,right", "-a", "all", "--input", tmp_path / "in.npy", reps=3)
        assert all(row["median_us"] and row["max_ulp_error"] for row in rows) and len(rows) == 6
