"""The median, its interval and the stopping rule."""

import ctypes
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

FIGURES = ["median", "ci_low", "ci_high", "min", "mean", "p95"]


class Summary(ctypes.Structure):
    _fields_ = (("samples", ctypes.c_int), *((name, ctypes.c_double) for name in FIGURES))


@pytest.fixture(scope="module")
def summarize(host_library):
    function = ctypes.CFUNCTYPE(Summary, ctypes.c_void_p, ctypes.c_int)(("summarize", host_library))
    return lambda samples: function((ctypes.c_double * len(samples))(*samples), len(samples))


@given(st.lists(st.floats(0, 1e9), min_size=1, max_size=200))
def test_the_figures_agree_with_numpy(summarize, samples):
    found = summarize(samples)
    assert (found.median, found.min) == (np.median(samples), min(samples))
    assert found.mean == pytest.approx(np.mean(samples))
    assert found.p95 == sorted(samples)[-(-95 * len(samples) // 100) - 1]
    assert found.min <= found.ci_low <= found.median <= found.ci_high <= max(samples)


@pytest.mark.parametrize("count", [6, 7, 15, 100, 2001])
def test_the_interval_is_the_narrowest_that_covers_95_percent(summarize, count):
    def coverage(margin):
        return 1 - 2 * sum(math.comb(count, k) for k in range(margin + 1)) / 2**count

    found = summarize(range(count))
    margin = int(found.ci_low)
    assert found.ci_high == count - 1 - margin
    assert coverage(margin) >= 0.95 > coverage(margin + 1)


@pytest.mark.parametrize(
    ("samples", "low", "high", "tick", "tight"),
    [
        (15, 99.6, 100.4, 0, True),
        (14, 100, 100, 0, False),
        (15, 99.4, 100, 0, False),
        (15, 100, 100.6, 0, False),
        (15, 99, 101, 1, True),
    ],
)
def test_the_stopping_rule(host_library, samples, low, high, tick, tight):
    signature = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.POINTER(Summary), ctypes.c_double)
    is_tight = signature(("summary_is_tight", host_library))
    assert is_tight(Summary(samples, 100, low, high), tick) == tight


@pytest.mark.parametrize(("fast", "slow"), [(5, 6), (6, 5), (6, 6)])
def test_only_times_with_an_interval_win_or_lose(host_library, fast, slow):
    signature = ctypes.CFUNCTYPE(ctypes.c_bool, *[ctypes.POINTER(Summary)] * 2)
    clearly_faster = signature(("clearly_faster", host_library))
    assert clearly_faster(Summary(fast, 1, 1, 1), Summary(slow, 9, 9, 9)) == (fast == slow)
