"""Misuse of a grid collective is one error that names it. It needs no GPU."""

import pytest

from support.make import compile_with_headers, last_setting

pytestmark = pytest.mark.skipif(not last_setting("CUDA_HOME"), reason="needs the CUDA build")

SOURCE = """
#include <coopbench/collectives.cuh>

template <int COUNT> struct Floats { float at[COUNT]; };
template <class T> struct Last : coopbench::Operator<T> {
  __device__ T identity() const { return {}; }
  __device__ T combine(T, T later) const { return later; }
};

__global__ void kernel(coopbench::GridScratch scratch) {
  coopbench::GridCollectives grid(scratch);
  grid.CALL;
}
"""


def errors_of(call, folder):
    source = folder / "program.cu"
    source.write_text(SOURCE.replace("CALL", call))
    said = compile_with_headers(source, "-ptx", status=None).stderr
    return [line for line in said.splitlines() if "error:" in line]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("all_reduce([](int a, int b) { return a + b; }, 1)", "must be a coopbench::Operator"),
        ("inclusive_scan(Last<Floats<17>>{}, Floats<17>{})", "must be at most 64 bytes"),
        ("all_reduce_blocks(Last<Floats<2>>{}, 1.0F)", "must be its operator's accumulator"),
    ],
)
def test_misuse_is_one_error(tmp_path, call, message):
    (error,) = errors_of(call, tmp_path)
    assert message in error


def test_the_largest_value_compiles(tmp_path):
    assert errors_of("inclusive_scan(Last<Floats<16>>{}, Floats<16>{})", tmp_path) == []
    assert "entry" in (tmp_path / "program.ptx").read_text()
