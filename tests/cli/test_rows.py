"""--shape, --axis, --ragged, --reverse, --out-dtype and --nan, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

UFUNCS = {"sum": np.add, "min": np.minimum, "max": np.maximum}
WIDER = [("i1", "i2"), ("u1", "i8"), ("i4", "i8"), ("?", "u4"), ("f2", "f4"), ("f4", "f8")]
JOBS = [
    *((algo, op) for algo in ("inclusive-scan", "exclusive-scan") for op in UFUNCS),
    *(("reduce", op) for op in (*UFUNCS, "argmin", "argmax")),
]


def name_of(dtype):
    return f"{dtype.kind}{8 * dtype.itemsize}"


def identity(op, dtype):
    if op == "sum":
        return 0
    if dtype.kind == "f":
        return np.inf if op == "min" else -np.inf
    return np.iinfo(dtype).max if op == "min" else np.iinfo(dtype).min


def solve_row(row, algo, op, reverse):
    if op.startswith("arg"):
        return getattr(np, op)(row) if row.size else 0
    row = np.concatenate(
        [np.array([identity(op, row.dtype)], row.dtype), row[::-1] if reverse else row]
    )
    running = UFUNCS[op].accumulate(row, dtype=row.dtype)
    if algo == "reduce":
        return running[-1]
    scanned = running[1:] if algo == "inclusive-scan" else running[:-1]
    return scanned[::-1] if reverse else scanned


@st.composite
def problems(draw, shapes):
    """An array, the flags that do not set its rows, and what solves one row."""
    algo, op = draw(st.sampled_from(JOBS))
    narrow, wide = map(np.dtype, draw(st.sampled_from(WIDER)))
    if (algo, op) == ("reduce", "sum") and wide.itemsize < 4:
        wide = np.dtype("i4")
    elements = st.sampled_from([-3.0, 0.5, 7.0, np.nan]) if narrow.kind == "f" else None
    array = draw(arrays.arrays(narrow, shapes, elements=elements, fill=st.nothing()))
    reverse = algo != "reduce" and draw(st.booleans())
    flags = ["-a", algo, "--op", op, "--nan", "propagate", "--grid", draw(st.integers(1, 4))]
    flags += [] if op.startswith("arg") else ["--out-dtype", name_of(wide)]
    flags += ["--reverse"] if reverse else []
    return array, flags, lambda row: solve_row(row.astype(wide), algo, op, reverse)


@pytest.fixture
def dumped(run):
    def dump(array, *flags):
        np.save("in.npy", array)
        files = ("--input", "in.npy", "--dump", "out.npy", "--force")
        run("-s", "grid-sync", "--block", 32, *files, *flags)
        return np.load("out.npy")

    return dump


@settings(max_examples=60)
@given(problems(arrays.array_shapes(min_dims=1, max_dims=4, max_side=6)), st.integers(-4, 3))
def test_any_axis(dumped, problem, axis):
    array, flags, solve = problem
    axis = axis % array.ndim - (array.ndim if axis < 0 else 0)
    expected = np.apply_along_axis(solve, axis, array)
    np.testing.assert_array_equal(dumped(array, "--axis", axis, *flags), expected, strict=True)


@settings(max_examples=60)
@given(
    problems(st.integers(1, 150)),
    st.lists(st.floats(0, 1), max_size=12),
    st.sampled_from(["i4", "u4", ">i8", "u8"]),
)
def test_any_ragged_rows(dumped, problem, cuts, offset_type):
    array, flags, solve = problem
    inner = sorted(int(cut * array.size) for cut in cuts)
    np.save("rows.npy", np.array([0, *inner, array.size], offset_type))
    expected = np.hstack([solve(row) for row in np.split(array, inner)])
    np.testing.assert_array_equal(dumped(array, "--ragged", "rows.npy", *flags), expected)


def test_a_shape_regroups_an_input(dumped):
    output = dumped(np.arange(24, dtype="i4").reshape(6, 4), "--shape", "2x3x4", "--axis", 1)
    np.testing.assert_array_equal(output, np.arange(24).reshape(2, 3, 4).sum(1))


@pytest.mark.parametrize("kind", ["short", "medium", "skewed"])
def test_generated_lengths(dumped, kind):
    n = 1_000_003
    lengths = dumped(np.ones(n, "i4"), "--ragged", kind)
    assert lengths.sum() == n
    if kind == "skewed":
        assert lengths.max() == pytest.approx(n / 8, rel=0.01)
        assert np.median(lengths) < 4
        assert 0 < lengths.argmax() < lengths.size - 1
    else:
        longest = {"short": 32, "medium": 2048}[kind]
        assert lengths.max() <= longest
        quartiles = np.quantile(lengths, [0.25, 0.5, 0.75]) / longest
        assert quartiles == pytest.approx([0.25, 0.5, 0.75], abs=0.04)
    other = dumped(np.ones(n, "i4"), "--ragged", kind, "--seed", 2)
    assert other.size == lengths.size
    assert not np.array_equal(other, lengths)


def test_a_million_empty_rows_and_a_giant_one(dumped):
    np.save("rows.npy", np.repeat(np.array([0, 300_000, 300_001], "i4"), [1_000_000, 5, 1]))
    output = dumped(np.ones(300_001, "i2"), "--ragged", "rows.npy")
    assert output.tolist() == [0] * 999_999 + [300_000, 0, 0, 0, 0, 1]


def test_the_cells_of_a_case(run):
    columns = ("n", "segments", "shape", "axis", "ragged", "reverse", "out_dtype", "nan", "bytes")

    def cells(*flags):
        rows = run("-s", "auto", *flags).rows
        return [",".join(row[name] for name in columns) for row in rows]

    assert cells("-n", 10) == ["10,1,,,,no,,ignore,44"]
    assert cells("--shape", "2^2X3", "--axis", "0,-1,1") == [
        "12,3,4x3,0,,no,,ignore,60",
        "12,4,4x3,1,,no,,ignore,64",
    ]
    flags = ("-a", "scan", "-t", "u8", "--out-dtype", "int64", "--reverse", "--nan", "propagate")
    assert cells("-n", 64, "--ragged", "SHORT", *flags) == ["64,4,,,short,yes,i64,propagate,596"]


def test_a_file_of_offsets_sets_the_size(run):
    np.save("rows.npy", np.array([0, 0, 7]))
    (row,) = run("-s", "auto", "--ragged", "rows.npy").rows
    assert (row["n"], row["segments"], row["ragged"]) == ("7", "2", "rows.npy")


@pytest.mark.parametrize(
    ("flags", "cases"),
    [
        ("--shape 8x4", ["32,8,8x4,", "32,8,8x4,", "32,4,8x4,", "32,8,8x4,"]),
        ("--ragged rows.npy", ["7,2,,rows.npy"] * 4),
        ("--ragged short -n 64", ["64,4,,short"] * 4),
    ],
)
def test_rows_on_the_command_line_replace_a_suites(run, tmp_path, flags, cases):
    np.save("rows.npy", np.array([0, 0, 7]))
    lines = ["-n 10,20", "-n 12 --segments 3", "--shape 5x3 --axis 0", "-n 99 --ragged skewed"]
    (tmp_path / "own.suite").write_text("\n".join(lines))
    rows = run("-s", "auto", "--suite", tmp_path / "own.suite", *flags.split()).rows
    assert [f"{r['n']},{r['segments']},{r['shape']},{r['ragged']}" for r in rows] == cases


def test_an_ignored_nan_counts_as_the_identity(dumped):
    rows = np.array([[np.nan, 1, 1], [np.nan, -np.inf, np.nan]], "f4")
    assert dumped(rows, "--axis", 1, "--op", "argmax").tolist() == [1, 0]


def test_a_scalar_has_no_axis(run):
    np.save("in.npy", np.float32(1))
    assert "out of range for a scalar" in run("--input", "in.npy", "--axis", 0, status=2).stderr


def test_an_input_is_flattened_with_a_remark(run):
    np.save("in.npy", np.ones((4, 3), "f4"))
    notes = [
        run("-s", "auto", "--input", "in.npy", *flags).rows[0]["note"]
        for flags in ([], ["--axis", 0], ["--segments", 4])
    ]
    assert ["shape 4x3 was flattened" in note for note in notes] == [True, False, False]


@pytest.mark.parametrize(
    ("values", "dtype", "flags", "wraps"),
    [
        ([100, 100, -100], "i1", ["-a", "scan"], True),
        ([100, 100, -100], "i1", ["-a", "scan", "--reverse"], False),
        ([100, 100], "i1", ["-a", "exclusive-scan"], False),
        ([2**31 - 1, 5, -5], "i4", [], False),
        ([[2**63, 1], [2**63, 1]], "u8", ["--axis", 0], True),
        ([[2**63, 1], [2**63, 1]], "u8", ["--axis", 1], False),
    ],
)
def test_a_row_says_when_an_output_wrapped(run, values, dtype, flags, wraps):
    np.save("in.npy", np.array(values, dtype))
    (row,) = run("-s", "auto", "--input", "in.npy", *flags).rows
    assert ("a sum wrapped" in row["note"]) == wraps


def test_all_keeps_its_members_and_leaves_out_what_cannot_be(run):
    result = run("-s", "auto", "-n", 9, "-t", "all", "-a", "all", "--reverse", "--out-dtype", "i16")
    assert {(row["dtype"], row["status"]) for row in result.rows} == {
        (dtype, "ok") for dtype in ("i8", "u8", "i16")
    }
    assert "reduce" not in {row["algo"] for row in result.rows}


@pytest.mark.parametrize(
    ("offsets", "named"),
    [
        (np.array([0, 9, 5, 12]), "falls from 9 to 5 at index 2"),
        (np.array([0, -3, 12], "i4"), "negative offset -3"),
        (np.array([0, 5, 11]), "ends at 11, but -n gives n=12"),
        (np.array([2, 5, 12]), "starts at 2"),
        (np.array([0, 0]), "ends at 0"),
        (np.array([12]), "has one offset"),
        (np.array([[0, 12]]), "rows + 1 offsets"),
        (np.array([0.0, 12.0]), "holds f64"),
        (np.array([0, 12], "i2"), "holds i16"),
    ],
)
def test_bad_offsets_are_named(run, offsets, named):
    np.save("rows.npy", offsets)
    assert named in run("-n", 12, "--ragged", "rows.npy", status=2).stderr


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--shape 4x3 --axis 2", "'2' is out of range"),
        ("--shape 4x3 --axis -3", "'-3' is out of range"),
        ("--shape 4x3 --axis one", "'one'"),
        ("--axis 0", "'0' needs the shape"),
        ("--shape 4294967296x4294967296", "'4294967296x4294967296' overflows"),
        ("--shape 4x0", "'4x0'"),
        ("--shape 4x", "'4x'"),
        ("--shape 4x3 -n 13", "'4x3' holds 12 elements, but -n gives 13"),
        ("--shape 4x3 --segments 2", "'2' cannot go with --shape"),
        ("--shape 4x3 --ragged short", "'short' cannot go with --shape"),
        ("--ragged skewd", "did you mean 'skewed'"),
        ("-t i64 --out-dtype i32", "'i32' narrows i64"),
        ("-t i8 --out-dtype u32", "'u32' narrows i8"),
        ("-t f16 --out-dtype bf16 -a scan", "'bf16' narrows f16"),
        ("-t u8 --out-dtype u16", "'u16' narrows a reduction's sum"),
        ("-t bool --out-dtype bool -a scan", "'bool' narrows a sum"),
        ("-t i32 --out-dtype f64", "'f64' cannot widen i32"),
        ("--op argmax --out-dtype i32", "'i32' is not the i64"),
        ("--reverse", "'--reverse' is for scans"),
        ("--steps 2 --ragged short -n 5", "'2' steps cannot go with --ragged"),
        ("--steps 2 --shape 10x10 --axis 0", "one row: see --op, --segments and --shape"),
        ("--steps 2 --out-dtype f64", "'2' steps"),
        ("--nan keep", "'keep'"),
    ],
)
def test_bad_flags_are_named(run, flags, named):
    assert named in run(*flags.split(), status=2).stderr


def test_untyped_halves_need_their_type(run):
    np.save("in.npy", np.zeros(3, "V2"))
    assert "-t bf16" in run("--input", "in.npy", status=2).stderr


def test_a_bool_is_zero_or_one(run):
    np.save("in.npy", np.array([0, 2], "u1").view("?"))
    assert "a bool of 2" in run("--input", "in.npy", status=4).stderr


def test_the_offsets_are_not_written_over(run):
    np.save("rows.npy", np.array([0, 7]))
    result = run("--ragged", "rows.npy", "-o", "rows.npy", "--force", status=2)
    assert "both --csv and --ragged" in result.stderr
    assert np.load("rows.npy").tolist() == [0, 7]
