"""libcoopbench against PyTorch, on PyTorch's own buffers, streams and graphs."""

import ctypes
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.library import (
    ARGMAX,
    ARGMIN,
    CG,
    DOT,
    EXCLUSIVE_SCAN,
    F32,
    F64,
    I64,
    INCLUSIVE_SCAN,
    INVALID,
    LOGSUMEXP,
    MAX,
    MIN,
    PLUGIN_OP,
    RECURRENCE,
    REDUCE,
    SUM,
    U32,
    VARIANCE,
    blank_plan,
    load_library,
)
from support.program import BUILD, built
from support.strategy import make_problem


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def library():
    return load_library("libcoopbench.so")


@pytest.fixture
def planned(torch, library):
    """Plans and prepares on the current stream, and gives run(input, output)."""

    def plan_for(algo, op, dtype, n, segments=1, **special):
        plan = blank_plan()
        if isinstance(algo, str):
            problem = make_problem(algo, op, dtype, n, segments, **special)
            assert library.coopbench_make_plan_for(plan, ctypes.byref(problem)) == 0
        elif op == "exact":
            assert library.coopbench_make_exact_plan(plan, algo, dtype, n, segments) == 0
        else:
            assert library.coopbench_make_plan(plan, algo, op, dtype, n, segments) == 0
        size = library.coopbench_scratch_bytes(plan)
        scratch = torch.full((size,), 0xAB, dtype=torch.uint8, device="cuda")
        stream = torch.cuda.current_stream
        assert library.coopbench_prepare(plan, scratch.data_ptr(), stream().cuda_stream) == 0

        def run(source, target, offsets=None, second=None):
            rest = (target.data_ptr(), scratch.data_ptr(), stream().cuda_stream)
            if second is not None:
                pointers = (source.data_ptr(), second.data_ptr(), None)
                assert library.coopbench_run_pair(plan, *pointers, *rest) == 0
            elif offsets is None:
                assert library.coopbench_run(plan, source.data_ptr(), *rest) == 0
            else:
                pointers = (source.data_ptr(), offsets.data_ptr())
                assert library.coopbench_run_ragged(plan, *pointers, *rest) == 0
            return target

        return run

    return plan_for


def integers(torch, n):
    return torch.randint(-(2**40), 2**40, (n,), device="cuda")


@pytest.mark.parametrize("n", [1, 2048, 50_001, 1_000_003, 5_000_003])
def test_scans_at_any_pair_of_alignments(torch, planned, n):
    scan = planned(INCLUSIVE_SCAN, SUM, I64, n)
    for in_shift, out_shift in [(0, 0), (15, 15), (1, 0), (0, 3), (0, 0)]:
        source = integers(torch, n + 16)[in_shift : in_shift + n]
        padded = torch.zeros(n + 16, dtype=torch.int64, device="cuda")
        assert torch.equal(scan(source, padded[out_shift : out_shift + n]), source.cumsum(0))
        assert not padded[:out_shift].any()
        assert not padded[out_shift + n :].any()
    expected = source.cumsum(0)
    assert torch.equal(scan(source, source), expected)


@pytest.mark.parametrize(("rows", "length"), [(1, 10_000_001), (3, 100_003), (5000, 37)])
def test_rows_of_floats(torch, planned, rows, length):
    data = torch.randn(rows, length, device="cuda")

    def result(algo, op, like):
        return planned(algo, op, F32, rows * length, rows)(data, torch.empty_like(like))

    for algo, op, expected in [
        (REDUCE, MIN, data.amin(1)),
        (REDUCE, ARGMAX, data.argmax(1)),
        (INCLUSIVE_SCAN, MAX, data.cummax(1).values),
    ]:
        assert torch.equal(result(algo, op, expected), expected)
    error = result(REDUCE, SUM, data.sum(1)) - data.double().sum(1)
    assert (error.abs() <= 1e-6 * data.abs().sum(1)).all()


@pytest.mark.parametrize("shape", [(1, 100_003, 3), (5, 2001, 333), (70, 4, 1001)])
def test_columns_in_place_and_at_any_alignment(torch, planned, shape):
    slabs, length, width = shape
    n = slabs * length * width
    columns = {"n": n, "segments": slabs * width, "stride": width}
    scan = planned("inclusive-scan", "sum", "i64", **columns, reverse=True)
    argmax = planned("reduce", "argmax", "i64", **columns)
    for shift in (0, 3):
        source = integers(torch, n + shift)[shift:].view(shape)
        assert torch.equal(argmax(source, source.new_empty(slabs, width)), source.argmax(1))
        expected = source.flip(1).cumsum(1).flip(1)
        assert torch.equal(scan(source, torch.empty_like(source)), expected)
        assert torch.equal(scan(source, source), expected)


@pytest.mark.parametrize("shift", [0, 5, 127])
def test_a_mask_counts_and_scans_at_any_alignment(torch, planned, shift):
    n = 3_000_001
    mask = (torch.rand(n + shift, device="cuda") < 0.3)[shift:]
    scanned = torch.empty(n, dtype=torch.int32, device="cuda")
    planned("inclusive-scan", "sum", "bool", n, out_dtype="i32")(mask, scanned)
    assert torch.equal(scanned, mask.cumsum(0).int())
    assert planned("reduce", "sum", "bool", n)(mask, integers(torch, 1)).item() == scanned[-1]


def test_a_graph_replays_on_new_offsets(torch, planned):
    n, rows = 3_000_001, 50_000
    source, offsets = integers(torch, n), integers(torch, rows + 1)
    scanned, sums = torch.empty_like(source), source.new_empty(rows)
    scan = planned("exclusive-scan", "sum", "i64", n, rows, offset_bytes=8)
    reduce = planned("reduce", "sum", "i64", n, rows, offset_bytes=8)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scan(source, scanned, offsets)
        reduce(source, sums, offsets)
    before = torch.cat([source.new_zeros(1), source.cumsum(0)])
    for limit in (n, 1000, n):
        offsets.copy_(torch.randint(limit, (rows + 1,)).sort().values)
        offsets[0], offsets[-1] = 0, n
        graph.replay()
        assert torch.equal(sums, before[offsets].diff())
        starts = before[offsets[:-1]].repeat_interleave(offsets.diff())
        assert torch.equal(scanned, before[:-1] - starts)


def test_no_shaped_call_waits_for_another_stream(torch, planned):
    """No other test runs these kernels on u32, so each call here is also a first one."""
    n = 4_000_000
    source = torch.ones(n, dtype=torch.int32, device="cuda")
    out, offsets = source.new_empty(2 * n), source.new_tensor([0, 7, n])
    calls = [
        (
            planned(algo, op, "u32", n, 2, **rows, **wider),
            offsets if "offset_bytes" in rows else None,
        )
        for algo, op in [("reduce", "sum"), ("reduce", "max"), ("inclusive-scan", "sum")]
        for rows in [{}, {"stride": 2}, {"offset_bytes": 4}]
        for wider in [{}, {"out_dtype": "u64"}]
    ]
    torch.cuda.synchronize()
    ours, other = torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(other):
        torch.cuda._sleep(10**9)
    with torch.cuda.stream(ours):
        for call, its_offsets in calls:
            call(source, out, its_offsets)
    ours.synchronize()
    assert not other.query()
    other.synchronize()
    assert out.view(torch.int64)[-1].item() == n - 7


@pytest.mark.parametrize("n", [50_001, 3_000_001, 40_000_001])
def test_a_graph_replays_on_new_data(torch, planned, n):
    source = integers(torch, n)
    scanned, total = torch.empty_like(source), source.new_empty(1)
    scan, reduce = planned(EXCLUSIVE_SCAN, SUM, I64, n), planned(REDUCE, SUM, I64, n)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scan(source, scanned)
        reduce(source, total)
    for _ in range(3):
        source.copy_(integers(torch, n))
        graph.replay()
        assert torch.equal(scanned, source.cumsum(0) - source)
        assert total.item() == source.sum().item()


def test_threads_with_their_own_scratch(torch, planned):
    def work(index):
        n = 10 ** (4 + index % 4) + index
        with torch.cuda.stream(torch.cuda.Stream()):
            scan, reduce = planned(INCLUSIVE_SCAN, SUM, I64, n), planned(REDUCE, SUM, I64, n)
            for _ in range(20):
                source = integers(torch, n)
                assert torch.equal(scan(source, torch.empty_like(source)), source.cumsum(0))
                assert reduce(source, source.new_empty(1)).item() == source.sum().item()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


SIZES_OF_EACH_KERNEL = [1000, 50_001, 1_000_001, 40_000_001]


@pytest.mark.parametrize("n", SIZES_OF_EACH_KERNEL)
@pytest.mark.parametrize(("op", "dtype", "kind"), [(SUM, U32, "int32"), ("exact", F64, "float64")])
def test_no_call_waits_for_another_stream(torch, planned, n, op, dtype, kind):
    """No other test runs these kernels on these types, so each call here is also a first one."""
    source = torch.ones(n, dtype=getattr(torch, kind), device="cuda")
    scanned, total = torch.empty_like(source), source.new_empty(1)
    scan, reduce = planned(INCLUSIVE_SCAN, op, dtype, n), planned(REDUCE, op, dtype, n)
    torch.cuda.synchronize()
    ours, other = torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(other):
        torch.cuda._sleep(10**9)
    with torch.cuda.stream(ours):
        scan(source, scanned)
        reduce(source, total)
    ours.synchronize()
    assert not other.query()
    other.synchronize()
    assert scanned[-1].item() == total.item() == n


@pytest.fixture
def green_stream(torch):
    """A stream of the fewest SMs that can be split off, of which no plan is told."""
    torch.zeros(1, device="cuda")
    driver = ctypes.CDLL("libcuda.so.1")
    if not hasattr(driver, "cuGreenCtxStreamCreate"):
        pytest.skip("the driver lacks green contexts")
    whole, part = (ctypes.create_string_buffer(4096) for _ in range(2))
    description, context, stream = (ctypes.c_void_p() for _ in range(3))
    one, out = ctypes.c_uint(1), ctypes.byref
    assert driver.cuDeviceGetDevResource(0, whole, 1) == 0
    assert driver.cuDevSmResourceSplitByCount(part, out(one), whole, None, 0, 1) == 0
    assert driver.cuDevResourceGenerateDesc(out(description), part, 1) == 0
    assert driver.cuGreenCtxCreate(out(context), description, 0, 1) == 0
    assert driver.cuGreenCtxStreamCreate(out(stream), context, 1, 0) == 0
    yield torch.cuda.ExternalStream(stream.value)
    assert driver.cuStreamDestroy_v2(stream) == driver.cuGreenCtxDestroy(context) == 0


@pytest.mark.parametrize("n", SIZES_OF_EACH_KERNEL)
def test_calls_work_in_a_green_context(torch, planned, green_stream, n):
    source = integers(torch, n)
    scanned, total = torch.empty_like(source), source.new_empty(1)
    scan, reduce = planned(INCLUSIVE_SCAN, SUM, I64, n), planned(REDUCE, SUM, I64, n)
    torch.cuda.synchronize()
    with torch.cuda.stream(green_stream):
        scan(source, scanned)
        reduce(source, total)
    green_stream.synchronize()
    assert torch.equal(scanned, source.cumsum(0))
    assert total.item() == source.sum().item()


def test_bad_arguments_name_their_cause(library):
    plan = blank_plan()
    for arguments, cause in [
        ((REDUCE, SUM, F32, 0, 1), b"n must be"),
        ((REDUCE, SUM, F32, 10, 3), b"segments must divide"),
        ((INCLUSIVE_SCAN, ARGMIN, F32, 10, 1), b"not scans"),
        ((REDUCE, SUM, 99, 10, 1), b"cb_dtype"),
        ((CG, SUM, F32, 16, 1), b"no CB_CG"),
        ((REDUCE, PLUGIN_OP, F32, 10, 1), b"header library"),
    ]:
        assert library.coopbench_make_plan(plan, *arguments) == INVALID
        assert cause in library.coopbench_explain(INVALID)
    assert library.coopbench_run(plan, 256, 256, 256, None) == INVALID
    assert b"did not make the plan" in library.coopbench_explain(INVALID)


@pytest.mark.parametrize(("first", "second"), [(0, 0), (1, 2)])
def test_the_float_operators(torch, planned, first, second):
    n = 5_000_011
    torch.manual_seed(1)
    a = (torch.randint(2, (n + 2,), device="cuda") * 2.0 - 1)[first : first + n]
    b = torch.randint(-3, 4, (n + 2,), device="cuda").float()[second : second + n]
    one = torch.empty(1, device="cuda")
    assert planned(REDUCE, DOT, F32, n)(a, one, second=b).item() == a.double() @ b.double()
    for op, expected in [
        (VARIANCE, b.double().var(correction=0)),
        (LOGSUMEXP, b.double().logsumexp(0)),
    ]:
        assert planned(REDUCE, op, F32, n)(b, one).item() == pytest.approx(expected.item(), 1e-6)
    # Each a is its own inverse, so the recurrence is a sum with signs.
    signs = a.cumprod(0)
    found = planned(INCLUSIVE_SCAN, RECURRENCE, F32, n)(a, torch.empty_like(a), second=b)
    assert torch.equal(found, signs * (signs * b).cumsum(0))


@pytest.mark.parametrize(("rows", "length"), [(1, 5_000_003), (64, 4099), (3, 100_003)])
def test_exact_sums_of_equal_rows_at_any_alignment_and_in_place(torch, planned, rows, length):
    """Doubles add these multiples of 2^-24 without error."""
    n = rows * length
    row = torch.randint(-(2**24), 2**24, (length,), device="cuda") / 2**24
    expected = row.double().cumsum(0).float().repeat(rows)
    scan, reduce = (planned(algo, "exact", F32, n, rows) for algo in (INCLUSIVE_SCAN, REDUCE))
    for in_shift, out_shift in [(0, 0), (31, 31), (1, 0), (0, 3)]:
        source = row.new_empty(n + in_shift)[in_shift:].copy_(row.repeat(rows))
        assert (reduce(source, row.new_empty(rows)) == expected[-1]).all()
        assert torch.equal(scan(source, row.new_empty(n + out_shift)[out_shift:]), expected)
        assert torch.equal(scan(source, source), expected)


def test_an_exact_scan_in_place_survives_cancelling_terms(torch, planned):
    source = torch.tensor([1e30, 1, -1e30], device="cuda").repeat(100_000)
    expected = source.view(-1, 3).abs()
    expected[:, 1], expected[:, 2] = 1e30, torch.arange(1, 100_001)
    scan = planned(INCLUSIVE_SCAN, "exact", F32, len(source))
    assert torch.equal(scan(source, source), expected.flatten())


def test_the_example():
    example = built(BUILD / "examples" / "library" / "running_total")
    assert subprocess.check_output([example], text=True).endswith("= 500000500000\n")
