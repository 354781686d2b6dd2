"""What coopbench.cuh accepts, and the one error that each misuse gets. It needs no GPU."""

import re

import pytest

from support.make import last_setting
from support.program import ROOT, Program

pytestmark = pytest.mark.skipif(not last_setting("CUDA_HOME"), reason="needs the CUDA build")

PREAMBLE = """
#include <coopbench/coopbench.cuh>
#include <vector>
using namespace coopbench;

struct Pair { float a, b; };
struct Large { float values[17]; };
struct Any {
  template <class T> __device__ T operator()(T a, T) const { return a; }
};
struct OfPairs {
  __device__ Pair operator()(Pair a, Pair) const { return a; }
};
struct NoCombine : Operator<float> {
  __device__ float identity() const { return 0; }
};
float add(float a, float b);

extern void *scratch;
extern size_t bytes;
extern float *in, *out;
extern const float *constant;
extern Pair *pairs;
extern Large *large;
extern std::vector<float> host;
extern cudaStream_t stream;

void call(int few) {
"""

MISUSES = {
    "reduce(scratch, few, in, out, 9, Any{}, 0.0f)": "a size_t variable or a Plan",
    "reduce(scratch, bytes, host, out, 9, Any{}, 0.0f)": "the input must be a pointer",
    "reduce(scratch, bytes, scratch, out, 9, Any{}, 0.0f)": "the input must be a pointer",
    "reduce(scratch, bytes, in, 0.0f, 9, Any{}, 0.0f)": "the output must be a pointer",
    "reduce(scratch, bytes, in, constant, 9, Any{}, 0.0f)": "the output cannot be assigned",
    "reduce(scratch, bytes, in, pairs, 9, Any{}, 0.0f)": "the output cannot be assigned",
    "reduce(scratch, bytes, in, pairs, 9, Sum<float>{})": "the output cannot be assigned",
    "reduce(scratch, bytes, in, out, 1e8, Any{}, 0.0f)": "the shape must be an integer",
    "reduce(scratch, bytes, in, out, reversed(9), Any{}, 0.0f)": "only a scan can be reversed",
    "reduce(scratch, bytes, in, out, 9, Any{})": "must be followed by its identity",
    "inclusive_scan(scratch, bytes, in, out, 9, Any{}, stream)": "must be followed by its identity",
    "reduce(scratch, bytes, in, out, 9, Any{}, 0)": "would narrow the items",
    "reduce(scratch, bytes, in, out, 9, OfPairs{}, 0.0f)": "must take two values",
    "reduce(scratch, bytes, in, out, 9, add, 0.0f)": "through a function pointer",
    "reduce(scratch, bytes, pairs, out, 9, Any{}, 0.0f)": "give a transform",
    "transform_reduce(scratch, bytes, in, out, 9, Any{}, Any{}, 0.0f)": "the transform must take",
    "reduce(scratch, bytes, large, large, 9, Any{}, Large{})": "at most 64 bytes",
    "reduce(scratch, bytes, in, out, 9, NoCombine{})": "must define identity() const and combine",
    "reduce(scratch, bytes, in, out, 9, Dot<float>{})": "do not convert to the operator's Item",
    "exclusive_scan(scratch, bytes, in, out, 9, ArgMin<float>{})": "cannot scan",
}


def compile_lines(folder, lines, *flags, status):
    source = folder / "program.cu"
    source.write_text(PREAMBLE + "".join(f"{line};\n" for line in lines) + "}\n")
    nvcc = Program(ROOT / last_setting("CUDA_HOME") / "bin" / "nvcc")
    flags += ("-std=c++17", "-I", ROOT / "kernels", "-o", folder / "program.out")
    return nvcc(*flags, source, status=status)


def test_each_misuse_gets_one_line(tmp_path):
    """One compilation has them all. The compiler traces each error back to its call."""
    said = compile_lines(tmp_path, MISUSES, "-ptx", status=None).stderr
    errors = re.split(r"^\S+: error", said, flags=re.MULTILINE)[1:]
    first_line = PREAMBLE.count("\n") + 1
    found = {
        int(re.search(r"at line (\d+) of \S*program.cu", error)[1]) - first_line: error
        for error in errors
    }
    assert len(errors) == len(found) == len(MISUSES), said
    for number, message in enumerate(MISUSES.values()):
        assert re.match(
            f': static assertion failed with "coopbench: .*{re.escape(message)}', found[number]
        )


def test_device_lambdas_compile(tmp_path):
    lines = [
        "auto combine = [] __device__(Pair x, Pair y) { return Pair{x.a + y.a, x.b + y.b}; }",
        "auto lift = [few] __device__(float x) { return Pair{x * few, 1}; }",
        "auto mean = [] __device__(Pair x) { return x.a / x.b; }",
        "auto op = make_operator(commutative(combine), Pair{}, lift, mean)",
        "reduce(scratch, bytes, in, out, 9, op, stream)",
        "reduce(scratch, bytes, pairs, pairs, 9, combine, Pair{}, stream)",
    ]
    flags = ("-c", "--extended-lambda", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror")
    compile_lines(tmp_path, lines, *flags, status=0)
