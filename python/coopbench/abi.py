"""The enums and structs of kernels/strategy.h."""

from ctypes import Structure, c_bool, c_int, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from typing import NamedTuple

OK, SKIP = 0, -1
ON_CPU, ONLY_BY_NAME = 1 << 6, 1 << 7


class Algo(IntEnum):
    REDUCE = 0
    INCLUSIVE_SCAN = 1
    EXCLUSIVE_SCAN = 2


class Op(IntEnum):
    SUM = 0
    MIN = 1
    MAX = 2
    ARGMIN = 3
    ARGMAX = 4
    DOT = 5
    VARIANCE = 6
    LOGSUMEXP = 7
    RECURRENCE = 8


EXTREMES = (Op.MIN, Op.MAX, Op.ARGMIN, Op.ARGMAX)


class Dtype(NamedTuple):
    name: str  # in NumPy, CuPy and PyTorch
    size: int

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    @property
    def is_signed(self) -> bool:
        return not self.name.startswith(("uint", "bool"))

    def widens_to(self, other: "Dtype") -> bool:
        """Whether the other holds every value of this, and is of its kind."""
        is_wider = other.size > self.size or self.name == "bool"
        return is_wider and other.is_float == self.is_float and other.is_signed >= self.is_signed


# In the order of cb_dtype.
DTYPES = F32, F64, F16, BF16, I8, U8, I16, U16, I32, U32, I64, U64, BOOL = (
    Dtype("float32", 4),
    Dtype("float64", 8),
    Dtype("float16", 2),
    Dtype("bfloat16", 2),
    Dtype("int8", 1),
    Dtype("uint8", 1),
    Dtype("int16", 2),
    Dtype("uint16", 2),
    Dtype("int32", 4),
    Dtype("uint32", 4),
    Dtype("int64", 8),
    Dtype("uint64", 8),
    Dtype("bool", 1),
)


def dtype_name(dtype: object) -> str:
    """Of text, or of any framework's type."""
    if dtype is float or dtype is int:
        return "float64" if dtype is float else "int64"
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")


class Problem(Structure):
    _fields_ = (
        ("algo", c_int),
        ("op", c_int),
        ("dtype", c_int),
        ("steps", c_uint32),
        ("n", c_uint64),
        ("segments", c_uint64),
        ("offset", c_uint64),
        ("block", c_int),
        ("grid", c_int),
        ("has_nan", c_bool),
        ("size", c_uint32),
        ("stride", c_uint64),
        ("offset_bytes", c_uint32),
        ("nan_rule", c_int),
        ("out_dtype", c_int),
        ("has_out_dtype", c_bool),
        ("reverse", c_bool),
        ("width", c_uint64),
        ("plugin_op", c_void_p),
    )


class Buffers(Structure):
    _fields_ = (
        ("in", c_void_p),
        ("out", c_void_p),
        ("scratch", c_void_p),
        ("stream", c_void_p),
        ("size", c_uint32),
        ("input_count", c_uint32),
        ("inputs", c_void_p * 4),
        ("row_offsets", c_void_p),
    )
