"""What every launch shape of kernels/coopbench/shape.h must satisfy, however it is tuned."""

import ctypes
import itertools
from ctypes import POINTER, c_bool, c_int, c_size_t, c_uint, c_uint64, c_void_p
from types import SimpleNamespace

import pytest

from support.program import ROOT, Program

WARP = 32
THREAD_BYTES = 64
LINE_BYTES = 128
INT_MAX = 2**31 - 1
MAX_GRID_Y = 65535

LEGAL_BLOCKS = range(WARP, 1024 + 1, WARP)
ASKED_BLOCKS = [0, 32, 96, 1024]
ASKED_GRIDS = [0, 1, 7, INT_MAX]


class ProblemShape(ctypes.Structure):
    _fields_ = (
        ("n", c_uint64),
        ("rows", c_uint64),
        ("item_bytes", c_uint),
        ("lead_bytes", c_uint),
        ("steps", c_uint),
        ("block", c_int),
        ("grid", c_int),
    )


class GpuLimits(ctypes.Structure):
    _fields_ = (("cc", c_int), ("sm_count", c_int), ("l2_bytes", c_size_t), ("sm_threads", c_int))


class GridLimit(ctypes.Structure):
    _fields_ = (("block", c_int), ("most_blocks", c_uint))


class ChunkShape(ctypes.Structure):
    _fields_ = (("grid", c_int), ("tiles", c_uint64))


class RowShape(ctypes.Structure):
    _fields_ = (("block", c_int), ("grid", c_int), ("lanes", c_uint))


DEVICES = [
    GpuLimits(cc=90, sm_count=count, sm_threads=threads)
    for count, threads in ((1, 1024), (14, 1536), (132, 2048))
]


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """The header's functions, through a library that exports a pointer to each."""
    problem, device = POINTER(ProblemShape), POINTER(GpuLimits)
    signatures = {
        "view_bytes": (c_uint64, problem),
        "row_view_bytes": (c_uint64, problem),
        "block_for": (c_int, problem, c_uint64),
        "cluster_block_for": (c_int, problem, c_uint64),
        "cluster_reduce_block_for": (c_int, problem, c_uint64),
        "reduce_grid_for": (c_int, problem, c_int, c_uint),
        "streaming_reduce_shape": (GridLimit, problem, device, c_bool),
        "streaming_scan_blocks": (c_uint, device),
        "steps_shape": (GridLimit, problem, device),
        "chunk_shape": (ChunkShape, problem, c_int, c_uint),
        "rows_are_independent": (c_bool, problem, device),
        "row_shape": (RowShape, problem),
    }
    source = '#include "coopbench/shape.h"\n'
    source += "".join(f"auto *{name} = coopbench::{name};\n" for name in signatures)
    path = tmp_path_factory.mktemp("shapes") / "shapes.so"
    flags = ("-std=c++17", "-shared", "-fPIC", "-I", ROOT / "kernels", "-o", path)
    Program("c++")(*flags, "-x", "c++", "-", input=source)
    library = ctypes.CDLL(str(path))
    return SimpleNamespace(
        **{
            name: ctypes.CFUNCTYPE(*signature)(c_void_p.in_dll(library, name).value)
            for name, signature in signatures.items()
        }
    )


def item_bytes(dtype):
    return int(dtype[1:]) // 8


def make_problem(dtype, length, rows, offset=0, **asked):
    size = item_bytes(dtype)
    return ProblemShape(length * rows, rows, size, offset * size % LINE_BYTES, 1, **asked)


def lengths(dtype):
    """Around a vector, some tiles and each power of two where a default may change."""
    tiles = [block * THREAD_BYTES for block in (1, 32, 96, 256, 512, 1024)]
    edges = [size // item_bytes(dtype) for size in (16, *tiles, *(2**k for k in range(17, 31)))]
    return [1, *(edge + step for edge in edges for step in (-1, 0, 1)), 2**31, 2**32 + 1]


def problems(rows=(1,), grids=(0,)):
    for dtype in ("u8", "f32", "f64"):
        offsets = (0, LINE_BYTES // item_bytes(dtype) - 1)
        for length, count, offset, block, grid in itertools.product(
            lengths(dtype), rows, offsets, ASKED_BLOCKS, grids
        ):
            yield make_problem(dtype, length, count, offset=offset, block=block, grid=grid)


def view(problem, items):
    return problem.lead_bytes + items * problem.item_bytes


def describe(problem):
    return {name: getattr(problem, name) for name, _ in problem._fields_}


def assert_block(block, problem):
    assert block in LEGAL_BLOCKS, describe(problem)
    assert problem.block in {0, block}, describe(problem)


@pytest.mark.parametrize(
    ("dtype", "length", "rows", "offset", "whole", "first_row"),
    [
        ("u8", 1, 1, 0, 1, 1),
        ("u8", 1, 1, 127, 128, 128),
        ("u8", 1, 1, 128, 1, 1),
        ("f32", 10, 3, 33, 124, 44),
        ("f32", 2**31, 1, 0, 2**33, 2**33),
        ("f64", 2**32 + 1, 2, 1, 2**36 + 24, 2**35 + 16),
    ],
)
def test_a_view_starts_at_the_cache_line(shapes, dtype, length, rows, offset, whole, first_row):
    problem = make_problem(dtype, length, rows, offset=offset)
    assert shapes.view_bytes(problem) == whole
    assert shapes.row_view_bytes(problem) == first_row


@pytest.mark.parametrize("chooser", ["block_for", "cluster_block_for", "cluster_reduce_block_for"])
def test_blocks_are_legal_and_the_users_wins(shapes, chooser):
    for problem in problems():
        assert_block(getattr(shapes, chooser)(problem, view(problem, problem.n)), problem)


def test_grid_limits_allow_a_launch(shapes):
    for problem, device in itertools.product(problems(), DEVICES):
        streaming = [shapes.streaming_reduce_shape(problem, device, fits) for fits in (False, True)]
        for limit in (*streaming, shapes.steps_shape(problem, device)):
            assert_block(limit.block, problem)
            assert 1 <= limit.most_blocks <= INT_MAX, describe(problem)


def test_a_reduction_gives_rows_equal_parts_and_no_block_nothing(shapes):
    for problem, most in itertools.product(problems(rows=(1, 3, 131)), (1, 132, 65536)):
        rows, block = problem.rows, problem.block or 256
        grid = shapes.reduce_grid_for(problem, block, most)
        assert rows <= grid <= max(most, rows), describe(problem)
        assert grid % rows == 0, describe(problem)
        before_last_part = (grid // rows - 1) * block * THREAD_BYTES
        assert before_last_part < view(problem, problem.n // rows), describe(problem)


@pytest.mark.parametrize(
    ("rows", "asked", "expected"),
    [(1, 1, 1), (1, 7, 7), (1, INT_MAX, INT_MAX), (3, 1, 3), (3, 7, 6), (3, INT_MAX, INT_MAX - 1)],
)
@pytest.mark.parametrize("length", [1, 2**31, 2**32 + 1])
def test_a_reduction_takes_the_users_grid_in_whole_rows(shapes, length, rows, asked, expected):
    problem = make_problem("f32", length, rows, grid=asked)
    assert shapes.reduce_grid_for(problem, 256, 4) == expected


@pytest.mark.parametrize("device", DEVICES, ids=lambda device: f"{device.sm_count}-sms")
def test_chunks_cover_every_item(shapes, device):
    most = shapes.streaming_scan_blocks(device)
    for problem in problems(grids=ASKED_GRIDS):
        block, size = problem.block or 256, view(problem, problem.n)
        shape = shapes.chunk_shape(problem, block, most)
        tile = block * THREAD_BYTES
        assert shape.grid * shape.tiles * tile >= size, describe(problem)
        assert shape.grid * (shape.tiles - 1) * tile < size, describe(problem)
        if problem.grid:
            assert shape.grid == problem.grid, describe(problem)
        else:
            assert 1 <= shape.grid <= most, describe(problem)
            assert (shape.grid - 1) * shape.tiles * tile < size, describe(problem)


def test_rows_that_span_blocks_fit_a_cooperative_grid(shapes):
    """They are the grid's y, and each needs a resident block. One row is never independent."""
    counts = (1, 2, 15, 133, MAX_GRID_Y + 1)
    for problem, device in itertools.product(problems(rows=counts), DEVICES):
        if shapes.rows_are_independent(problem, device):
            assert problem.rows > 1, describe(problem)
        else:
            assert problem.rows <= device.sm_count, describe(problem)


def assert_rows_are_covered(shape, problem):
    assert_block(shape.block, problem)
    if shape.lanes != shape.block:
        assert shape.lanes in {1, 2, 4, 8, 16, 32}, describe(problem)
        assert problem.n // problem.rows < 2**16  # the short rows' kernel counts in 16 bits
    in_block = shape.block // shape.lanes
    assert (shape.grid - 1) * in_block < problem.rows, describe(problem)
    assert shape.grid * in_block >= problem.rows, describe(problem)


def test_independent_rows_each_get_their_lanes(shapes):
    for problem in problems(rows=(2, 255, 256, 257)):
        assert_rows_are_covered(shapes.row_shape(problem), problem)


@pytest.mark.parametrize("rows", [2**31, 2**32 + 1])
@pytest.mark.parametrize("block", ASKED_BLOCKS)
def test_billions_of_short_rows_fit_the_grid(shapes, rows, block):
    for length in (1, 16, 17, 32):
        problem = make_problem("u8", length, rows, block=block)
        assert_rows_are_covered(shapes.row_shape(problem), problem)
