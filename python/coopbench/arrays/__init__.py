"""Reductions and scans of CUDA arrays, with NumPy's result types and its rules for NaN.

Each call is queued on the current stream of the array's framework. The arguments:

axis     The axis to work along. None flattens the array.
offsets  For ragged rows of a flat array: rows + 1 integers on its GPU, from 0 up to its size.
dtype    Of a sum's result, which is as if the input were first converted to it.
out      An array of the result's shape and type, to fill and return.
"""

from __future__ import annotations

from typing import Any, TypeVar

from .dispatch import compute

T = TypeVar("T")


def sum(
    x: T,
    axis: int | None = None,
    *,
    offsets: Any = None,
    exact: bool = False,
    dtype: Any = None,
    out: T | None = None,
) -> T:
    """With `exact`, each float result is the true sum, rounded once."""
    return compute("sum", x, None, axis, offsets, False, exact, dtype, out)


def min(x: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """The least element, or NaN if there is one."""
    return compute("min", x, None, axis, offsets, False, False, None, out)


def max(x: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """The greatest element, or NaN if there is one."""
    return compute("max", x, None, axis, offsets, False, False, None, out)


def argmin(x: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """The first index of the least, or of a NaN. It counts from the row's start."""
    return compute("argmin", x, None, axis, offsets, False, False, None, out)


def argmax(x: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """The first index of the greatest, or of a NaN. It counts from the row's start."""
    return compute("argmax", x, None, axis, offsets, False, False, None, out)


def cumsum(
    x: T,
    axis: int | None = None,
    *,
    offsets: Any = None,
    reverse: bool = False,
    exact: bool = False,
    dtype: Any = None,
    out: T | None = None,
) -> T:
    """The running sums: from the end with `reverse`, and each rounded once with `exact`."""
    return compute("cumsum", x, None, axis, offsets, reverse, exact, dtype, out)


def dot(a: T, b: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """The sum of a * b, for floats of one shape and type."""
    return compute("dot", a, b, axis, offsets, False, False, None, out)


def variance(x: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """That of the population, in one stable pass."""
    return compute("variance", x, None, axis, offsets, False, False, None, out)


def logsumexp(x: T, axis: int | None = None, *, offsets: Any = None, out: T | None = None) -> T:
    """log(sum(exp(x))), without overflow."""
    return compute("logsumexp", x, None, axis, offsets, False, False, None, out)


def logcumsumexp(
    x: T,
    axis: int | None = None,
    *,
    offsets: Any = None,
    reverse: bool = False,
    out: T | None = None,
) -> T:
    """log(cumsum(exp(x))), without overflow."""
    return compute("logcumsumexp", x, None, axis, offsets, reverse, False, None, out)


def recurrence(
    a: T,
    b: T,
    axis: int | None = None,
    *,
    offsets: Any = None,
    reverse: bool = False,
    out: T | None = None,
) -> T:
    """y[i] = a[i] * y[i - 1] + b[i], from zero, for floats of one shape and type."""
    return compute("recurrence", a, b, axis, offsets, reverse, False, None, out)
