"""Checks a call's arrays, and hands them to the route that is kept for calls like it."""

from __future__ import annotations

import math
import operator
from functools import lru_cache
from threading import get_ident
from typing import Any, TypeVar

from ..abi import I32, I64, Dtype, dtype_name
from ..frameworks import any_gpu_framework, imported_gpu_frameworks
from ..frameworks.base import Array, GpuFramework, Shape
from .request import Request, make_request
from .routes import Route, find_route

T = TypeVar("T")

DLPACK_CUDA, DLPACK_CUDA_MANAGED = 2, 13
FRAMEWORK_OF_TYPE: dict[type, GpuFramework] = {}


def compute(
    name: str,
    a: T,
    b: T | None,
    axis: int | None,
    offsets: Any,
    reverse: bool,
    exact: bool,
    dtype: Any,
    out: T | None,
) -> T:
    result: T
    framework = FRAMEWORK_OF_TYPE.get(type(a)) or framework_of(a)
    if framework is None:
        framework = any_gpu_framework() if is_on_gpu(a) else refuse(a)
        result = compute(name, adopt(a, framework), b, axis, offsets, reverse, exact, dtype, out)
        return like(a, result) if out is None else out

    x: Array = a
    gpu = framework.gpu_of(x)
    if gpu != framework.current_gpu():
        with framework.on_gpu(gpu):
            return compute(name, a, b, axis, offsets, reverse, exact, dtype, out)
    if axis is not None and type(axis) is not int:
        axis = whole_axis(axis)
    if name in ("dot", "recurrence"):
        b = second_input(b, x, framework, gpu)
    ragged = None
    if offsets is not None:
        offsets = row_offsets(offsets, x, framework, gpu)
        ragged = (len(offsets) - 1, framework.dtypes[offsets.dtype].size)
    stream = framework.current_stream(gpu)
    # CUDA's per-thread stream has one handle for all threads.
    place = (gpu, stream, get_ident())
    request, route = plan_call(
        name, framework, x.dtype, x.shape, axis, ragged, reverse, exact, dtype, place
    )
    if not framework.is_contiguous(x):
        x = framework.contiguous(x)
    if out is None:
        result = route(x, b, offsets, None)
        return result
    target = output(out, request, framework, gpu)
    made = route(x, b, offsets, target if framework.is_contiguous(target) else None)
    if made is not target:
        target[...] = made
    framework.mark_written(target)
    return out


@lru_cache(maxsize=256)
def plan_call(
    name: str,
    framework: GpuFramework,
    own_dtype: Any,
    shape: Shape,
    axis: int | None,
    ragged: tuple[int, int] | None,
    reverse: bool,
    exact: bool,
    asked: Any,
    place: tuple[int, int, int],
) -> tuple[Request, Route]:
    """A route keeps its scratch, so it serves one stream."""
    dtype = known_dtype(own_dtype, framework)
    wanted = None if asked is None else known_dtype(asked, framework)
    request = make_request(
        name, dtype, tuple(shape), axis, ragged, bool(reverse), bool(exact), wanted
    )
    return request, find_route(request, framework, place[1])


def known_dtype(given: Any, framework: GpuFramework) -> Dtype:
    for dtype in framework.own_dtypes:
        if dtype.name == dtype_name(given):
            return dtype
    raise TypeError(
        f"coopbench takes real floats of 16 bits or more, integers or bool: not {given}"
    )


def framework_of(array: object) -> GpuFramework | None:
    for framework in imported_gpu_frameworks():
        if isinstance(array, framework.array_type):
            FRAMEWORK_OF_TYPE[type(array)] = framework
            return framework
    return None


def is_on_gpu(array: Any) -> bool:
    has_dlpack = hasattr(array, "__dlpack_device__")
    return has_dlpack and array.__dlpack_device__()[0] in (DLPACK_CUDA, DLPACK_CUDA_MANAGED)


def refuse(array: object) -> Any:
    if hasattr(array, "__dlpack_device__"):
        raise ValueError(
            f"coopbench takes CUDA arrays, and this {type(array).__name__} is not on a GPU"
        )
    raise TypeError(f"coopbench takes CUDA arrays that have DLPack, not {type(array).__name__}")


def adopt(array: Any, framework: GpuFramework) -> Array:
    """DLPack makes the framework's current stream wait for the array's owner."""
    if isinstance(array, framework.array_type):
        return array
    return framework.module.from_dlpack(array) if is_on_gpu(array) else refuse(array)


def like(model: Any, result: Array) -> Any:
    """In the model's library, if that follows the array API standard."""
    has_namespace = hasattr(model, "__array_namespace__")
    return model.__array_namespace__().from_dlpack(result) if has_namespace else result


def beside_input(array: Any, role: str, framework: GpuFramework, gpu: int) -> Array:
    own = adopt(array, framework)
    if framework.gpu_of(own) != gpu:
        raise ValueError(
            f"`{role}` is on GPU {framework.gpu_of(own)}, but the input is on GPU {gpu}"
        )
    return own


def whole_axis(axis: Any) -> int:
    if not hasattr(axis, "__index__"):
        raise TypeError(f"axis must be one integer or None, not {axis!r}")
    return operator.index(axis)


def second_input(given: Any, a: Array, framework: GpuFramework, gpu: int) -> Array:
    b = beside_input(given, "b", framework, gpu)
    if b.dtype != a.dtype:
        raise TypeError(f"`a` is {a.dtype}, but `b` is {b.dtype}")
    if b.shape != a.shape:
        raise ValueError(f"`a` has the shape {tuple(a.shape)}, but `b` has {tuple(b.shape)}")
    return framework.contiguous(b)


def row_offsets(given: Any, x: Array, framework: GpuFramework, gpu: int) -> Array:
    """Bad ones could make a kernel fault or hang. Reading them waits, which a capture forbids."""
    offsets = beside_input(given, "offsets", framework, gpu)
    if framework.dtypes.get(offsets.dtype) not in (I32, I64):
        raise TypeError(f"offsets must be int32 or int64, not {offsets.dtype}")
    n = math.prod(x.shape)
    is_list = offsets.ndim == 1 and len(offsets) > (n > 0)
    if not is_list or not (framework.is_capturing() or rises_to(offsets, n)):
        raise ValueError(
            f"offsets must be a flat array that starts at 0, never falls and ends at {n}"
        )
    return framework.contiguous(offsets)


def rises_to(offsets: Array, n: int) -> bool:
    never_falls = (offsets[1:] >= offsets[:-1]).all()
    return bool(never_falls & (offsets[0] == 0)) and int(offsets[-1]) == n


def output(given: Any, request: Request, framework: GpuFramework, gpu: int) -> Array:
    out = beside_input(given, "out", framework, gpu)
    if framework.dtypes.get(out.dtype) != request.result_dtype:
        raise TypeError(f"`out` is {out.dtype}, but the result is {request.result_dtype.name}")
    if tuple(out.shape) not in (request.result_shape, request.result_shape or (1,)):
        raise ValueError(
            f"`out` has the shape {tuple(out.shape)}, but the result has {request.result_shape}"
        )
    return out
