"""Sizes, lists and ranges, against Python's exact arithmetic."""

import ctypes
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

MOST = 2**56
SUFFIXES = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
SUFFIXES |= {"Ki": 2**10, "Mi": 2**20, "gi": 2**30, "Ti": 2**40}
sizes = st.integers(1, MOST)


class List(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("all", ctypes.c_bool), ("items", ctypes.c_int64 * 1024))


@pytest.fixture(scope="module")
def parse(host_library):
    """The numbers of a list, or the message that refuses it."""

    def parse(text):
        numbers, error = List(), ctypes.create_string_buffer(1024)
        bounds = ctypes.c_int64(1), ctypes.c_int64(MOST)
        status = host_library.parse_numbers(text.encode(), *bounds, ctypes.byref(numbers), error)
        assert status in (0, 2)
        return error.value.decode(errors="replace") if status else numbers.items[: numbers.count]

    return parse


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("100000000,2.5e6,2^20", [10**8, 2_500_000, 2**20]),
        ("100M,64Mi,1_000_000", [10**8, 2**26, 10**6]),
        ("1.00E+08,1000e-3,.5k", [10**8, 1, 500]),
        ("2^31-1,2^32+3,9007199254740993", [2**31 - 1, 2**32 + 3, 2**53 + 1]),
        ("2^10..2^12", [1024, 2048, 4096]),
        ("1e3..1e5:x10", [1000, 10_000, 100_000]),
        ("2^5-1..2^5+1:+1", [31, 32, 33]),
        ("64,128,256", [64, 128, 256]),
        ("8, 4, 8", [8, 4]),
    ],
)
def test_examples(parse, text, numbers):
    assert parse(text) == numbers


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0", "too small"),
        ("-5", "negative"),
        ("3-5", "negative"),
        ("1.5", "not a whole number"),
        ("1e-1", "not a whole number"),
        ("1e30", "too large"),
        ("2^64", "too large"),
        ("2^200-2^200+", "not a number"),
        ("18446744073709551617", "too large"),
        ("1e99999999999999999999", "too large"),
        *[(junk, "not a number") for junk in ("12x", "1e", "0x10", "nan", "1__0", "1 2", "4MB")],
        *[(text, "thousands") for text in ("1,000,000", "1,048,576", "16,777,216")],
        ("8..4", "backwards"),
        ("1..9:x1", "too small"),
        ("1..9:3", "not a step"),
        ("1..", "not a number"),
        ("1..1e9:+1", "at most 1024"),
    ],
)
def test_a_refusal_quotes_the_value_and_names_the_cause(parse, text, cause):
    message = parse(text)
    assert f"'{text}'" in message
    assert cause in message


@given(sizes)
def test_every_spelling_is_exact(parse, host_library, number):
    printed = ctypes.create_string_buffer(24)
    host_library.format_number(ctypes.c_uint64(number), printed, ctypes.c_size_t(24))
    digits = str(number)
    scientific = f"{digits[0]}.{digits[1:]}0e{len(digits) - 1}"
    for text in (digits, f"{number:_}", scientific, printed.value.decode()):
        assert parse(text) == [number]


@given(
    st.integers(0, 10**6),
    st.text("0123456789", min_size=1, max_size=6),
    st.integers(-8, 20),
    st.sampled_from(sorted(SUFFIXES)),
)
def test_only_whole_numbers_in_range_are_taken(parse, whole, fraction, exponent, suffix):
    text = f"{whole}.{fraction}e{exponent}"
    value = Fraction(text) * SUFFIXES[suffix]
    if value.denominator == 1 and 1 <= value <= MOST:
        assert parse(text + suffix) == [value]
    else:
        assert f"'{text}{suffix}'" in parse(text + suffix)


@given(sizes, sizes, st.integers(2, 2**62))
def test_a_range_is_a_geometric_series(parse, one, other, factor):
    first, last = sorted((one, other))
    series = [first * factor**k for k in range(57) if first * factor**k <= last]
    assert parse(f"{first}..{last}:x{factor}") == series


@given(st.lists(st.integers(1000, MOST), min_size=1))
def test_a_list_keeps_its_order_and_drops_repeats(parse, numbers):
    assert parse(",".join(map(str, numbers))) == list(dict.fromkeys(numbers))


@given(st.text("0123456789.,:^_+-xeEMi é"))
def test_any_text_is_in_range_or_explained(parse, text):
    outcome = parse(text)
    assert outcome
    assert isinstance(outcome, str) or all(1 <= number <= MOST for number in outcome)
