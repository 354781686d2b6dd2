"""--input and --dump, against NumPy."""

import io
import os
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

SCAN = ("-s", "grid-sync", "-a", "scan", "--grid", 1)
INTEGERS = st.one_of(arrays.integer_dtypes(), arrays.unsigned_integer_dtypes())


def encoded(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version=version)
    return stream.getvalue()


def with_header(header, data=b"\0" * 64):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def scan(run):
    """The scan of a file's bytes, through --input and --dump."""

    def scan(content, *flags):
        Path("in.npy").write_bytes(content)
        run(*SCAN, "--input", "in.npy", "--dump", "out.npy", "--force", *flags)
        return np.load("out.npy")

    return scan


@settings(max_examples=40)
@given(
    arrays.arrays(INTEGERS, arrays.array_shapes(min_dims=0, max_dims=4), fill=st.nothing()),
    st.sampled_from("CF"),
    st.sampled_from([(1, 0), (2, 0), (3, 0)]),
)
def test_any_shape_order_and_version_scans_as_numpy_does(scan, array, order, version):
    native = array.dtype.newbyteorder("=")
    output = scan(encoded(array.copy(order), version))
    assert output.dtype == native
    np.testing.assert_array_equal(output, np.cumsum(array, dtype=native))


@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f4", "<f8", ">f8"])
def test_floats_in_rows(scan, dtype):
    array = np.asfortranarray(np.arange(24).reshape(4, 6).astype(dtype))
    np.testing.assert_array_equal(scan(encoded(array), "--segments", 4), array.cumsum(axis=1))


def test_a_terse_header_that_leaves_the_data_unaligned(scan):
    header = '{"shape":(3L,),"fortran_order":False,"descr":"<i8"}'
    assert list(scan(with_header(header, np.arange(1, 4).tobytes()))) == [1, 3, 6]


def test_input_from_a_pipe_sets_the_size_and_dtype(run):
    content = encoded(np.ones(100_000, "u8"))
    (row,) = run("-s", "grid-sync", "--input", "/dev/stdin", input=content).rows
    assert (row["n"], row["dtype"], row["result"]) == ("100000", "u64", "100000")


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (encoded(np.zeros(3, "c8")), 2, "complex"),
        (encoded(np.zeros(3, "U2")), 2, "string"),
        (encoded(np.zeros(3, "M8[ns]")), 2, "datetime"),
        (encoded(np.zeros(3, "O")), 2, "object"),
        (encoded(np.zeros(3, "i4,f4")), 2, "structured"),
        (encoded(np.zeros((3, 0))), 2, "empty array"),
        (encoded(np.zeros(10))[:-9], 4, "8 of its 10"),
        (encoded(np.zeros(10))[:40], 4, "truncated"),
        (encoded(np.zeros(10)).replace(b"NUMPY\1", b"NUMPY\4"), 4, "version 4.0"),
        (with_header("{'descr': '<f4', 'shape': (2,)}"), 4, "damaged"),
        (with_header("{'descr':'<f4','fortran_order':True,'shape':(-1,)}"), 4, "damaged"),
        (with_header(f"{{'descr':'<f4','fortran_order':True,'shape':{2**63, 2}}}"), 4, "damaged"),
        (with_header(f"{{'descr':'<f4','fortran_order':True,'shape':({2**62},)}}"), 4, "truncated"),
        (b"PK\3\4 and so on", 4, ".npz"),
        (b"1,2,3\n", 4, "not a .npy"),
        (b"", 4, "empty file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_by_name(run, content, status, cause):
    Path("in.npy").write_bytes(content)
    message = run("--input", "in.npy", status=status).stderr
    assert "'in.npy'" in message
    assert cause in message


@settings(max_examples=40)
@given(st.integers(0, 139), st.binary(max_size=1))
def test_a_damaged_byte_never_crashes(run, position, replacement):
    content = encoded(np.arange(6, dtype="i2").reshape(2, 3))
    Path("in.npy").write_bytes(content[:position] + replacement + content[position + 1 :])
    result = run(*SCAN, "--input", "in.npy", status=None)
    assert result.returncode == 0 or (result.returncode in (2, 4) and "'in.npy'" in result.stderr)


def test_flags_may_not_contradict_or_overwrite_the_input(run):
    np.save("in.npy", np.ones(5, "i4"))
    run("--input", "in.npy", "-n", 5, "-t", "int")
    assert "to 5" in run("--input", "in.npy", "-n", 6, status=2).stderr
    assert "to i32" in run("--input", "in.npy", "-t", "f32", status=2).stderr
    run("--input", "in.npy", "-o", "./in.npy", "--force", status=2)
    assert np.load("in.npy").sum() == 5
    assert "No such file" in run("--input", "absent.npy", status=4).stderr


def test_a_reduction_dumps_its_output_type(run):
    np.save("in.npy", np.full(600, 255, "u1"))
    run("-s", "grid-sync", "--input", "in.npy", "--segments", 2, "--dump", "out.npy")
    assert (np.load("out.npy").dtype, list(np.load("out.npy"))) == ("u4", [76500, 76500])


def test_the_manuals_example_needs_no_gpu(run):
    np.save("x.npy", np.arange(1000, dtype="i4"))
    [row] = run("-s", "auto", "-a", "scan", "--input", "x.npy", "--dump", "y.npy").rows
    assert (row["strategy"], row["picked"]) == ("auto", "grid-sync")
    assert np.array_equal(np.load("y.npy"), np.cumsum(np.arange(1000)))


def test_bf16_is_widened_exactly(run):
    (row,) = run(*SCAN, "-t", "bf16", "-n", 10_000, "--dump", "out.npy").rows
    output = np.load("out.npy")
    assert (output.dtype, output.shape) == ("f4", (10_000,))
    assert output[-1] == pytest.approx(float(row["result"]), rel=2**-9)


def test_dump_never_overwrites_silently(run):
    Path("out.npy").write_text("precious")
    result = run(*SCAN, "-n", 10, "--dump", "out.npy", status=4)
    assert ("--force" in result.stderr, result.stdout) == (True, "")
    run("-s", "cub", "-n", 10, "--dump", "out.npy", "--force", status=3)
    assert (files(), Path("out.npy").read_text()) == (["out.npy"], "precious")


def test_a_dump_that_cannot_be_finished_leaves_nothing(run):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    run(*SCAN, "-n", 10_000, "--dump", "out.npy", preexec_fn=limit_file_size, status=4)
    assert files() == []


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["-s", "all", "--dump", "out.npy"], 2),
        (["--dump", "out.npy", "--profile"], 2),
        (["--dump", "out.npy", "-o", "out.npy"], 2),
        (["--dump", "absent/out.npy"], 4),
        (["--dump", ".", "--force"], 4),
    ],
)
def test_a_hopeless_dump_fails_before_any_work(run, flags, status):
    assert run(*SCAN, "-n", 10, *flags, status=status).stdout == ""
    assert files() == []


@pytest.mark.parametrize("csv", ["./cpu.npy", "%d.npy"])
def test_the_csv_takes_the_place_of_no_array(run, tmp_path, csv):
    flags = ("-s", "grid-sync", "-n", 3, "-o", csv, "--force")
    assert "--csv and --dump" in run(*flags, "--dump", "cpu.npy", status=2).stderr
    assert list(tmp_path.iterdir()) == []
    np.save("cpu.npy", np.arange(3))
    assert "--csv and --input" in run(*flags, "--input", "cpu.npy", status=2).stderr
    assert np.load("cpu.npy").tolist() == [0, 1, 2]


def test_an_input_replaces_a_suites_sizes(run):
    np.save("x.npy", np.arange(5, dtype="i2"))
    rows = run("--suite", "quick", "-s", "grid-sync", "--input", "x.npy").rows
    assert [(row["n"], row["dtype"], row["result"]) for row in rows] == [("5", "i16", "10")] * 2


def test_a_dump_survives_a_closed_pipe_and_a_closed_standard_output(run, tmp_path):
    np.save("x.npy", np.arange(4))
    flags = ("-s", "grid-sync", "--input", "x.npy", "--dump")
    reader, writer = os.pipe()
    os.close(reader)
    run(*flags, "piped.npy", stdout=writer, status=-signal.SIGPIPE)
    os.close(writer)
    run(*flags, "closed.npy", status=4, preexec_fn=lambda: os.close(1))
    assert np.load("piped.npy").tolist() == np.load("closed.npy").tolist() == [6]
    assert not list(tmp_path.glob("*.partial"))
