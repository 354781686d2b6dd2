"""--plugin FILE.cu: real compiles, raced on the simulated GPU."""

import os
import shutil

import pytest

from support.make import last_setting, write
from support.program import ROOT

SOURCES = ROOT / "tests/plain_kernels"
KERNELS = (SOURCES / "simulated.cu").read_text()
WITH_BARRIER = KERNELS + "// this_grid"
NAMES = (
    "loops,one_each,tiled,greatest,scan,sums::of<float, 64>,serial,partials,adds,sets,frees,throws"
)
NVCC_HOME = ROOT / last_setting("CUDA_HOME")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its name would run a command, if a shell ever read it."""
    made = tmp_path_factory.mktemp("kernels") / "a b;$(touch pwned)`touch pwned`'\"é"
    made.mkdir()
    shutil.copy(SOURCES / "items.h", made)
    return made


@pytest.fixture(scope="module")
def compile_on(on_gpu, folder):
    def run(text, *flags, name="-my $(touch pwned).cu", **options):
        (folder / name).write_text(text)
        settings = {"CUDA_HOME": str(NVCC_HOME), "NVCC_APPEND_FLAGS": "-cudart=none"}
        settings |= {"XDG_CACHE_HOME": str(folder.parent / "cache"), **options}
        result = on_gpu("--plugin", folder / name, "--reps", 1, *flags, **settings)
        assert not list(folder.parent.rglob("pwned")) and not os.path.exists("pwned")
        return result

    return run


@pytest.fixture(scope="module")
def race(compile_on):
    def run(strategy, *flags, text=KERNELS, status=0):
        size = [] if "-n" in flags else ["-n", 5000]
        return compile_on(
            text, "--kernel", NAMES, "-s", strategy, *size, *flags, status=status
        ).rows

    return run


def shapes(rows):
    return [(row["status"], int(row["block"] or 0), int(row["grid"] or 0)) for row in rows]


@pytest.mark.parametrize(
    ("strategy", "flags", "block", "grid"),
    [
        ("loops", [], 256, 12),  # as many blocks as two SMs hold
        ("loops", ["-n", 300], 256, 2),
        ("one_each", [], 512, 10),
        ("tiled", ["-t", "f64"], 128, 10),
        ("greatest", ["--op", "max"], 256, 12),
        ("scan", ["-a", "scan", "-t", "u32"], 256, 1),
        ("sums-of-float-64", [], 96, 32),
        ("serial", [], 256, 1),
    ],
)
def test_a_kernel_gets_a_shape_that_covers_its_input(race, strategy, flags, block, grid):
    flags = flags if "-t" in flags else [*flags, "-t", "f32"]
    assert shapes(race(strategy, *flags, "--launch", "stream,graph")) == [("ok", block, grid)] * 2


def test_block_and_grid_sweep(race):
    rows = race("loops", "-t", "f32", "--block", "64,128", "--grid", "1,5")
    assert sorted(shapes(rows)) == [("ok", block, grid) for block in (64, 128) for grid in (1, 5)]
    assert shapes(race("one_each", "-t", "f32", "--grid", 2, status=1))[0][0] == "wrong"


def test_a_file_with_a_grid_barrier_gets_cooperative_launches(race):
    scan = ["scan", "-a", "scan", "-t", "u32"]
    assert shapes(race(*scan, text=WITH_BARRIER)) == [("ok", 256, 12)]
    (row,) = race(*scan, "--grid", 13, text=WITH_BARRIER, status=3)
    assert row["status"] == "skipped" and "holds at most 12 blocks" in row["note"]


def test_a_kernel_for_one_block_gets_one_beside_a_kernel_with_a_grid_barrier(race):
    rows = race("serial,loops", "-t", "f32", text=WITH_BARRIER)
    assert sorted(shapes(rows)) == [("ok", 256, 1), ("ok", 256, 12)]


def test_a_host_functions_output_is_cleared_only_if_it_needs_that(race):
    adds, sets = race("adds,sets", "-t", "f32")
    assert adds["status"] == sets["status"] == "ok"
    assert "cleared" in adds["note"] and "cleared" not in sets["note"]


@pytest.mark.parametrize(
    ("strategy", "flags", "note"),
    [
        ("scan", ["-t", "u32"], "add -a scan"),
        ("partials", ["-t", "f32"], "race a host function"),
        ("frees", ["-t", "f32"], "cudaMallocAsync"),
        ("loops", ["-t", "f64"], "f64"),
        ("loops", ["-t", "f32", "--op", "argmax"], "it writes f32, but this case's output is i64"),
        ("tiled", ["-t", "f64", "--block", 256], "at most 128 threads"),
    ],
)
def test_a_case_that_does_not_fit_is_skipped(race, strategy, flags, note):
    (row,) = race(strategy, *flags, status=3)
    assert row["status"] == "skipped" and note in row["note"]


def test_an_exception_is_an_error_row(race):
    assert [row["status"] for row in race("throws", "-t", "f32", status=3)] == ["error"]


def test_the_signature_sets_the_type_and_a_changed_header_compiles_again(compile_on, folder):
    def libraries():
        return len(list((folder.parent / "cache").rglob("*.so")))

    def grid():
        (row,) = compile_on(KERNELS, "--kernel", "tiled", "-s", "tiled", "-n", 5000).rows
        assert (row["dtype"], row["status"]) == ("f64", "ok")
        return int(row["grid"]), libraries()

    _, before = grid()
    assert grid() == (10, before)
    (folder / "items.h").write_text("#define TILED_ITEMS 8\n")
    assert grid() == (5, before + 1)
    shutil.copy(SOURCES / "items.h", folder)


SUM = "__global__ void reduce(const float *in, float *out, int n) {}\n"


@pytest.mark.parametrize(
    ("text", "flags", "status", "messages"),
    [
        (SUM, [], 2, ["--kernel NAME", "Its kernels: reduce"]),
        (SUM, ["--kernel", "reduse"], 2, ["must name one function", "Its kernels: reduce"]),
        (SUM, ["--kernel", "a;b"], 2, ["not the name of a function"]),
        (SUM + "\nint x = y;", ["--kernel", "reduce"], 4, ['.cu(3): error: identifier "y"']),
        ("__global__ void f(float *x) {}", ["--kernel", "f"], 2, ["NAME(const T *in, T *out"]),
        (SUM.replace("reduce", "many"), ["--kernel", "many"], 2, ["Rename the kernel"]),
        (
            "__global__ void f(float *, const float *, int) {}",
            ["--kernel", "f"],
            2,
            ["input comes first"],
        ),
        ("void f(float *, float *, int) {}", ["--kernel", "f"], 2, ["cudaStream_t stream"]),
    ],
)
def test_each_mistake_gets_its_remedy(compile_on, text, flags, status, messages):
    said = compile_on(text, *flags, name="mistaken.cu", status=status).stderr
    assert all(message in said for message in messages), said


def test_a_header_that_is_saved_during_a_compile_is_read_again(compile_on, folder, tmp_path):
    (folder / "strategy.h").write_text("#define FINE 1")  # and it is not taken for ours
    edit = f'"{NVCC_HOME}/bin/nvcc" "$@" && echo "#define FINE 0" >strategy.h'
    write(tmp_path, {"bin/nvcc": f"#!/bin/sh\n{edit}"})
    (tmp_path / "bin/nvcc").chmod(0o755)
    text = f'#include "strategy.h"\nstatic_assert(FINE);\n{SUM}'
    for status in (0, 4):
        flags = ["--kernel", "reduce", "-s", "auto", "-d", "cpu", "-n", 9]
        compile_on(text, *flags, name="edited.cu", status=status, CUDA_HOME=str(tmp_path))
    (folder / "strategy.h").unlink()


def test_a_missing_nvcc_gets_its_remedy(compile_on, tmp_path):
    said = compile_on(SUM, "--kernel", "reduce", status=4, CUDA_HOME=str(tmp_path)).stderr
    assert "needs nvcc" in said and "Install the CUDA toolkit" in said


def test_a_cubin_is_named_as_one(coopbench, tmp_path):
    (tmp_path / "sum.cu").write_text(SUM)
    type(coopbench)(NVCC_HOME / "bin/nvcc")("-cubin", "sum.cu", cwd=tmp_path)
    flags = ["--plugin", tmp_path / "sum.cubin", "--kernel", "reduce"]
    assert "it is a cubin" in coopbench(*flags, status=4).stderr


def test_the_example_compiles_against_the_real_runtime(coopbench):
    flags = ["--plugin", ROOT / "examples/race/reduce.cu", "--kernel", "reduce"]
    listed = coopbench("list", "strategies", *flags, env={"CUDA_HOME": str(NVCC_HOME)}).stdout
    assert "a plain kernel" in listed
