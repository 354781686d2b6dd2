"""What a call asks for, and the shape and type that NumPy would give its result."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..abi import BOOL, EXTREMES, F64, I64, U64, Algo, Dtype, Op
from ..frameworks.base import Shape

OPERATIONS = {
    "sum": (Algo.REDUCE, Op.SUM),
    "min": (Algo.REDUCE, Op.MIN),
    "max": (Algo.REDUCE, Op.MAX),
    "argmin": (Algo.REDUCE, Op.ARGMIN),
    "argmax": (Algo.REDUCE, Op.ARGMAX),
    "dot": (Algo.REDUCE, Op.DOT),
    "variance": (Algo.REDUCE, Op.VARIANCE),
    "logsumexp": (Algo.REDUCE, Op.LOGSUMEXP),
    "cumsum": (Algo.INCLUSIVE_SCAN, Op.SUM),
    "logcumsumexp": (Algo.INCLUSIVE_SCAN, Op.LOGSUMEXP),
    "recurrence": (Algo.INCLUSIVE_SCAN, Op.RECURRENCE),
}


class Request(NamedTuple):
    algo: Algo
    op: Op
    dtype: Dtype
    shape: Shape  # with one axis, if the call flattens its input
    axis: int  # from the front
    rows: int  # if they are ragged
    offset_bytes: int  # or 0 if they are not
    reverse: bool
    exact: bool
    wanted: Dtype | None  # for the result of a sum

    @property
    def n(self) -> int:
        return math.prod(self.shape)

    @property
    def stride(self) -> int:
        return math.prod(self.shape[self.axis + 1 :])

    @property
    def result_shape(self) -> Shape:
        if self.algo != Algo.REDUCE:
            return self.shape
        if self.offset_bytes:
            return (self.rows,)
        return self.shape[: self.axis] + self.shape[self.axis + 1 :]

    @property
    def result_dtype(self) -> Dtype:
        if self.wanted:
            return self.wanted
        if self.op in (Op.ARGMIN, Op.ARGMAX):
            return I64
        if self.dtype.is_float or self.op in EXTREMES:
            return self.dtype
        if self.op == Op.SUM:
            return U64 if self.dtype.name.startswith("u") else I64
        return F64

    @property
    def identity(self) -> float:
        """The result for no elements."""
        if self.op not in (Op.MIN, Op.MAX):
            return {Op.VARIANCE: math.nan, Op.LOGSUMEXP: -math.inf}.get(self.op, 0)
        if self.dtype.is_float:
            return math.inf if self.op == Op.MIN else -math.inf
        values = 2 if self.dtype.name == "bool" else 1 << 8 * self.dtype.size
        least = -values // 2 if self.dtype.is_signed else 0
        return least + values - 1 if self.op == Op.MIN else least


def rounds_terms(dtype: Dtype, wanted: Dtype) -> bool:
    if wanted.is_float:
        return wanted != dtype and wanted.size <= dtype.size
    return dtype.is_float


def make_request(
    name: str,
    dtype: Dtype,
    shape: Shape,
    axis: int | None,
    ragged: tuple[int, int] | None,
    reverse: bool,
    exact: bool,
    wanted: Dtype | None,
) -> Request:
    """`ragged` has the number of rows, and the bytes of an offset."""
    algo, op = OPERATIONS[name]
    if axis is None or not shape:
        shape = (math.prod(shape),)
    if axis is not None and not -len(shape) <= axis < len(shape):
        raise IndexError(f"axis {axis} is out of bounds for an array of {len(shape)} dimensions")
    if ragged and len(shape) > 1:
        raise ValueError(f"offsets take a flat array, but this one has the shape {shape}")
    if op in (Op.DOT, Op.RECURRENCE) and not dtype.is_float:
        raise TypeError(f"{name} takes floats, not {dtype.name}: convert the arrays first")
    if wanted == BOOL:
        raise TypeError("a sum cannot be bool: use max to ask if any element is set")
    if exact and wanted and rounds_terms(dtype, wanted):
        raise TypeError(
            f"an exact sum cannot round its terms: {wanted.name} does not hold every "
            f"{dtype.name}. Convert the input or the result instead"
        )
    exact = exact and (wanted or dtype).is_float  # a sum of integers always is
    if exact and ragged:
        raise ValueError("an exact sum takes no offsets: pad the rows with zeros, and give an axis")
    axis = (axis or 0) % len(shape)
    if op in EXTREMES and not ragged and shape[axis] == 0:
        raise ValueError(f"{name} of no elements has no value")
    return Request(algo, op, dtype, shape, axis, *(ragged or (0, 0)), reverse, exact, wanted)
