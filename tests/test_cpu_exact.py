"""The CPU's `exact` against Python's fractions, with none of coopbench's own verifier involved."""

import ctypes
import itertools
import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.program import ROOT
from support.strategy import ALGOS, Buffers, make_problem, strategy_table


class Format:
    def __init__(self, name, width, fraction_bits):
        self.name, self.fraction_bits = name, fraction_bits
        self.storage = np.dtype(f"u{width // 8}")
        self.sign = 1 << width - 1
        self.infinity = self.sign - (1 << fraction_bits)
        self.nan = self.infinity | 1 << fraction_bits - 1
        self.exponents = self.infinity >> fraction_bits

    def values(self, bits):
        """As doubles, by NumPy's conversions."""
        bits = np.asarray(bits, self.storage)
        if self.name == "bf16":
            bits = bits.astype("u4") << np.uint32(16)
        with np.errstate(invalid="ignore"):
            return bits.view(f"f{bits.itemsize}").astype("f8")

    def nearest(self, total):
        """The bits of a fraction that is not zero."""
        size, bias = abs(total), self.exponents // 2
        exponent = size.numerator.bit_length() - size.denominator.bit_length()  # a power of two
        exponent = max(exponent, 1 - bias)
        significand = round(size / Fraction(2) ** (exponent - self.fraction_bits))
        bits = (exponent + bias - 1 << self.fraction_bits) + significand
        return min(bits, self.infinity) | (self.sign if total < 0 else 0)

    def random_finite(self, shape, seed):
        generator = np.random.default_rng(seed)
        signs = generator.integers(0, 2, shape, self.storage) * self.storage.type(self.sign)
        return generator.integers(0, self.infinity, shape, self.storage) | signs


F32, F64 = Format("f32", 32, 23), Format("f64", 64, 52)
FORMATS = [F32, F64, Format("f16", 16, 10), Format("bf16", 16, 7)]
every_format = pytest.mark.parametrize("form", FORMATS, ids=lambda form: form.name)


def output_format(algo, form):
    return F32 if algo == "reduce" and form is not F64 else form


def true_prefixes(values, form):
    """The bits in `form` of the sum of each prefix, from the empty one on."""
    total, special, minus_zero = Fraction(0), 0.0, True
    yield 0
    for value in values.tolist():
        minus_zero &= value == 0 and math.copysign(1, value) < 0
        if math.isfinite(value):
            total += Fraction(value)
        else:
            special += value
        if math.isnan(special):
            yield form.nan
        elif special:
            yield form.infinity | (form.sign if special < 0 else 0)
        else:
            yield form.nearest(total) if total else form.sign * minus_zero


@pytest.fixture(scope="module")
def strategy(host_library):
    return strategy_table(host_library, "cb_cpu_strategies")["exact"]


@pytest.fixture(scope="module")
def exact(strategy):
    def run(algo, form, rows, **shape):
        rows = np.atleast_2d(np.asarray(rows, form.storage))
        problem = make_problem(algo, "sum", form.name, rows.size, len(rows), **shape)
        count = len(rows) if algo == "reduce" else rows.size
        guarded = strategy.run(
            problem, rows, np.empty(count + 1, output_format(algo, form).storage)
        )
        assert set(guarded[-1:].tobytes()) == {0x5A}
        return guarded[:-1].reshape(len(rows), -1)

    return run


def check(exact, form, rows, **shape):
    rows = np.atleast_2d(np.asarray(rows, form.storage))
    for algo, kept in zip(ALGOS, (slice(-1, None), slice(1, None), slice(-1))):
        out = output_format(algo, form)
        want = [list(true_prefixes(row, out))[kept] for row in form.values(rows)]
        assert exact(algo, form, rows, **shape).tolist() == want, algo


@st.composite
def hard_terms(draw, form):
    """Few bits, at exponents that are close or a significand apart, and terms that cancel."""
    bits, top = form.fraction_bits, form.exponents - 1
    centre = draw(st.sampled_from([0, bits, top]) | st.integers(0, top))
    gaps = st.sampled_from([0, 1, bits, bits + 1, bits + 2, 24]) | st.integers(-top, top)
    exponents = gaps.map(lambda gap: min(max(centre - gap, 0), top))
    fractions = st.sampled_from([0, 1, 2**bits - 1]) | st.integers(0, 2**bits - 1)
    parts = st.tuples(st.sampled_from([0, form.sign]), exponents, fractions)
    terms = [s | e << bits | f for s, e, f in draw(st.lists(parts, min_size=1, max_size=12))]
    return terms + [term ^ form.sign for term in draw(st.lists(st.sampled_from(terms), max_size=8))]


@every_format
@settings(max_examples=60)
@given(data=st.data(), grid=st.integers(1, 4))
def test_every_output_is_the_true_sum_rounded_once(exact, form, data, grid):
    check(exact, form, data.draw(hard_terms(form)), grid=grid, block=1)


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=200))
def test_an_f64_sum_is_fsum(exact, terms):
    assert exact("reduce", F64, np.array(terms).view("u8")).view("f8").item() == math.fsum(terms)


@every_format
def test_the_least_subnormal_breaks_a_tie_at_every_exponent(exact, form):
    bits = form.fraction_bits
    minus = form.sign
    cases = list(itertools.product([0, minus], [0, 1], [0, 1, minus | 1]))
    rows = [
        [sign | exponent << bits | odd, (exponent - bits - 1) << bits, least]
        for exponent in range(form.exponents - 1, bits + 1, -11 if form is F64 else -1)
        for sign, odd, least in cases
    ]
    check(exact, form, rows)


@every_format
@pytest.mark.parametrize("grid", [1, 7])
def test_zeros_infinities_nan_and_overflow_in_every_order(exact, form, grid):
    sizes = [0, form.infinity - 1, form.infinity]
    terms = [*sizes, *(size | form.sign for size in sizes), form.sign | form.infinity | 1]
    check(exact, form, list(itertools.product(terms, repeat=3)), grid=grid, block=1)


@every_format
def test_partial_sums_far_out_of_range_come_back(exact, form):
    largest = form.infinity - 1
    check(exact, form, [1] + [largest] * 300 + [largest | form.sign] * 300, grid=3)


@every_format
def test_terms_of_every_exponent_cancel_down_to_the_last(exact, form):
    terms = form.random_finite(300, seed=1)
    by_size = terms[np.argsort(-np.abs(form.values(terms)))]
    check(exact, form, np.concatenate([terms, by_size ^ form.storage.type(form.sign)]), grid=2)


def test_limbs_at_the_edge_of_carrying_round_right(exact):
    """These take every limb past half the radix, and then cancel from the top down."""
    limbs = 2.0 ** np.arange(-1074, 960, 56)
    fill = [limbs[:-1] * 2.0**54, limbs[:-1] * 2.0**54, limbs[:-1] * 2.0**53, limbs[1:] * -0.5]
    terms = np.concatenate([*fill, [5e-324], -np.sort(np.concatenate(fill))[::-1]])
    check(exact, F64, terms.view("u8"), grid=1)


def test_no_limb_overflows_in_a_long_sum(exact):
    """Full significands at 56 exponents in a row meet every place in a limb."""
    terms = (2 - 2.0**-52) * 2.0 ** np.arange(56)
    rows = np.repeat(np.concatenate([terms, -terms])[:, None], 4096, axis=1)
    got = exact("reduce", F64, rows.view("u8")).view("f8")
    np.testing.assert_array_equal(got[:, 0], rows[:, 0] * 4096)


@every_format
@pytest.mark.parametrize("algo", ALGOS)
def test_threads_offset_and_batch_change_no_bit(exact, form, algo):
    shift = form.storage.type(1)  # halves the exponents, so that the sums stay finite
    row = form.random_finite(4099, seed=2)
    row = (row & form.storage.type(form.sign)) | (row << shift >> shift >> shift)
    want = exact(algo, form, row, grid=1)
    for grid, block, batch, offset in [(2, 0, 1, 1), (5, 1, 3, 0), (9, 4099, 7, 3), (3, 7, 64, 5)]:
        rows = np.concatenate([row[:offset], np.tile(row, batch)])[offset:].reshape(batch, -1)
        got = exact(algo, form, rows, grid=grid, block=block, offset=offset)
        np.testing.assert_array_equal(got, np.repeat(want, batch, axis=0))


@every_format
def test_scans_of_weights_never_fall_and_agree_with_each_other(exact, form):
    weights = np.random.default_rng(3).integers(0, form.infinity // 2, (2, 50_001), form.storage)
    inclusive = exact("inclusive-scan", form, weights, grid=5)
    exclusive = exact("exclusive-scan", form, weights, grid=3)
    assert (np.diff(form.values(inclusive)) >= 0).all()
    np.testing.assert_array_equal(exclusive[:, 1:], inclusive[:, :-1])
    assert not exclusive[:, 0].any()


@pytest.mark.parametrize("algo", ALGOS[1:])
def test_a_scan_may_overwrite_its_input(strategy, exact, algo):
    rows = F32.random_finite((3, 1001), seed=4)
    want = exact(algo, F32, rows)
    problem = make_problem(algo, "sum", "f32", rows.size, len(rows), grid=4)
    _, plan = strategy.planned(problem)
    scratch = np.empty(plan.scratch_bytes + 256, "u1")
    buffers = Buffers(rows.ctypes.data, rows.ctypes.data, -(-scratch.ctypes.data // 256) * 256)
    assert strategy.enqueue(*map(ctypes.byref, (problem, plan, buffers))) == 0
    np.testing.assert_array_equal(rows, want)


@pytest.mark.parametrize(
    ("flags", "lacking"),
    [
        ("-n 1000 --op max", "max"),
        ("-n 1000 --op dot", "dot"),
        ("-n 1000 -t i32", "i32"),
        ("-n 1000 --steps 2", "--steps"),
        ("--shape 10x100 --axis 0", "an --axis other than the last"),
        ("-n 1000 --ragged short", "--ragged"),
        ("-n 1000 -a scan --reverse", "--reverse"),
        ("-n 1000 --out-dtype f64", "--out-dtype"),
    ],
)
def test_what_it_does_not_cover_is_skipped_by_name(coopbench, flags, lacking):
    [row] = coopbench.rows("-d", "cpu", "-s", "exact", *flags.split(), status=3)
    assert (row["status"], row["note"]) == ("skipped", f"this strategy does not support {lacking}")


def test_it_races_only_by_name_and_passes_the_verifier(coopbench):
    small = ["-d", "cpu", "-n", 3003, "--reps", 1, "--cache", "warm"]
    assert "exact" not in {row["strategy"] for row in coopbench.rows(*small, "-s", "all")}
    cases = ["-a", "all", "-t", "f32,f64,f16,bf16", "--segments", 3, "--offset", 1, "--grid", 2]
    rows = coopbench.rows(*small, "-s", "exact", *cases)
    assert [row["status"] for row in rows] == ["ok"] * 12


def test_the_benchmark_inputs_are_what_their_names_say(coopbench, tmp_path):
    subprocess.run([sys.executable, ROOT / "bench/exact_inputs.py", tmp_path, "2e4"], check=True)
    assert np.load(tmp_path / "f32-weights.npy").min() >= 0
    assert np.log(np.load(tmp_path / "f32-softmax.npy")).std() == pytest.approx(3, abs=0.1)
    for form in FORMATS:
        normal, wide = (tmp_path / f"{form.name}-{kind}.npy" for kind in ("normal", "any-exponent"))
        assert form.values(np.load(normal).view(form.storage)).std() == pytest.approx(1, abs=0.02)
        exponents = np.load(wide).view(form.storage) % form.sign >> form.fraction_bits
        assert (exponents.min(), exponents.max()) == (0, form.exponents - 1)
        groups = form.values(np.load(tmp_path / f"{form.name}-cancelling.npy").view(form.storage))
        groups = groups.reshape(-1, 5)
        assert (groups[:, :2] == -groups[:, 2:4]).all() and np.abs(groups[:, 4]).max() < 2
        flags = ["-d", "cpu", "-s", "exact", "-t", form.name, "--reps", 1, "--cache", "warm"]
        [row] = coopbench.rows(*flags, "--input", wide)
        assert (row["status"], row["n"]) == ("ok", "20000")
