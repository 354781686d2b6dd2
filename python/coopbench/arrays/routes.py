"""Turns a request into a function of its arrays: a kernel, and any steps around it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Optional

from ..abi import EXTREMES, F32, U8, Algo, Dtype, Op
from ..frameworks.base import Array, GpuFramework
from ..native import NEEDS_SCRATCH, launcher
from .library import failure, load_library, make_plan, written_dtype
from .request import Request

# The library needs only 256, but then a scan of 2^23 floats is up to 5% slower on H100.
SCRATCH_ALIGNMENT = 2**16
TAKEN_BY_GRAPHS: list[Array] = []

# The memory, and its first aligned address.
Scratch = tuple[Array, int]
NO_SCRATCH: Scratch = (None, 0)

# Takes a, b or None, the offsets or None, and an `out` that it may use. All are contiguous.
Route = Callable[[Array, Optional[Array], Optional[Array], Optional[Array]], Array]


def find_route(request: Request, framework: GpuFramework, stream: int) -> Route:
    is_plain = request.stride == 1 and not request.reverse
    if request.n == 0:
        return of_nothing(request, framework)
    if needs_converted_input(request):
        return through_dtype(request.result_dtype, request, framework, stream)
    if request.exact and not is_plain:
        return through_plain_rows(request, framework, stream)
    if written_dtype(request) != request.result_dtype:
        return (through_scan if request.exact else through_wider_sum)(request, framework, stream)
    # Only f32 has these operators on every shape: see docs/operators.md.
    if request.op >= Op.DOT and request.dtype != F32:
        if request.offset_bytes and request.dtype.size > F32.size:
            raise TypeError("with offsets, this operator takes float32, float16 or bfloat16")
        if request.offset_bytes:
            return through_dtype(F32, request, framework, stream)
        if not is_plain:
            return through_plain_rows(request, framework, stream)
    return kernel(request, framework, stream)


def needs_converted_input(request: Request) -> bool:
    given, result = request.dtype, request.result_dtype
    if given == result or request.op in EXTREMES:
        return False
    if request.exact:  # those kernels have one result type
        return not (request.algo == Algo.REDUCE and result == F32 and given.widens_to(F32))
    return not given.widens_to(result)


def kernel(request: Request, framework: GpuFramework, stream: int) -> Route:
    """Every microsecond of `run` counts, so all that can be is looked up beforehand."""
    library, plan = load_library(), make_plan(request)
    scratch_bytes = library.coopbench_scratch_bytes(plan) + SCRATCH_ALIGNMENT
    new_output = framework.allocator(request.result_shape, request.result_dtype)
    launch, address, plan_address = launcher(), framework.address, ctypes.addressof(plan)
    lasting = NO_SCRATCH  # that of calls that are not captured

    def new_scratch() -> Scratch:
        memory = framework.allocator((scratch_bytes,), U8)()
        start = address(memory) + -address(memory) % SCRATCH_ALIGNMENT
        if status := library.coopbench_prepare(plan, start, stream):
            raise failure(status)
        return memory, start

    def find_scratch() -> Scratch:
        nonlocal lasting
        if not framework.is_capturing():
            scratch = lasting = new_scratch()
        elif lasting[1]:  # a graph may be replayed on any stream, so it takes this for its own
            scratch, lasting = lasting, NO_SCRATCH
            TAKEN_BY_GRAPHS.append(scratch[0])
        else:  # and prepares this in each replay
            scratch = new_scratch()
            framework.keep_for_graph(scratch[0])
        return scratch

    def run(a: Array, b: Array | None, offsets: Array | None, out: Array | None) -> Array:
        if out is None:
            out = new_output()
        first, target = address(a), address(out)
        second = 0 if b is None else address(b)
        rows = 0 if offsets is None else address(offsets)
        status = launch(plan_address, first, second, rows, target, stream, lasting[1], False)
        if status == NEEDS_SCRATCH:
            scratch = find_scratch()
            status = launch(plan_address, first, second, rows, target, stream, scratch[1], True)
        if status:
            raise failure(status)
        return out

    return run


def of_nothing(request: Request, framework: GpuFramework) -> Route:
    def run(*_: Array | None) -> Array:
        result = framework.allocator(request.result_shape, request.result_dtype)()
        result[...] = request.identity
        return result

    return run


def through_dtype(dtype: Dtype, request: Request, framework: GpuFramework, stream: int) -> Route:
    inner = find_route(request._replace(dtype=dtype), framework, stream)

    def run(a: Array, b: Array | None, offsets: Array | None, _: Array | None) -> Array:
        b = None if b is None else framework.convert(b, dtype)
        result = inner(framework.convert(a, dtype), b, offsets, None)
        return framework.convert(result, request.result_dtype)

    return run


def through_wider_sum(request: Request, framework: GpuFramework, stream: int) -> Route:
    """Integers wrap, so the low bits of a wider sum are those of a narrow one."""
    inner = find_route(request._replace(wanted=written_dtype(request)), framework, stream)

    def run(a: Array, _: Array | None, offsets: Array | None, __: Array | None) -> Array:
        return framework.convert(inner(a, None, offsets, None), request.result_dtype)

    return run


def through_plain_rows(request: Request, framework: GpuFramework, stream: int) -> Route:
    """Copies the input, so that its rows run forwards along the last axis."""
    axis, last, module = request.axis, len(request.shape) - 1, framework.module
    shape = (*request.shape[:axis], *request.shape[axis + 1 :], request.shape[axis])
    inner = find_route(request._replace(shape=shape, axis=last, reverse=False), framework, stream)

    def turn(array: Array) -> Array:
        return module.flip(array, (last,)) if request.reverse else array

    def to_rows(array: Array) -> Array:
        return framework.contiguous(turn(module.moveaxis(array.reshape(request.shape), axis, last)))

    def run(a: Array, b: Array | None, *_: Array | None) -> Array:
        result = inner(to_rows(a), None if b is None else to_rows(b), None, None)
        if request.algo == Algo.REDUCE:
            return result
        return framework.contiguous(module.moveaxis(turn(result), last, axis))

    return run


def through_scan(request: Request, framework: GpuFramework, stream: int) -> Route:
    """An exact reduction of 16-bit floats rounds to f32, and converting that would round again."""
    inner = find_route(request._replace(algo=Algo.INCLUSIVE_SCAN), framework, stream)

    def run(a: Array, *_: Array | None) -> Array:
        rows = inner(a, None, None, None).reshape(*request.result_shape, -1)
        result = framework.allocator(request.result_shape, request.dtype)()
        result[...] = rows[..., -1]
        return result

    return run
