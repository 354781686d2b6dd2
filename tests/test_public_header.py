"""What coopbench.cuh accepts, and the one error that each misuse gets. It needs no GPU."""

import re

import pytest

from support.make import compile_with_headers, last_setting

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
struct NotConst {
  __device__ float operator()(float a, float) { return a; }
};
struct Silent {
  __device__ void operator()(float, float) const {}
};
struct Halve {
  __device__ float operator()(float x) const { return x / 2; }
};
struct OnlyFinish : Sum<float> {
  __device__ float finish(float x) const { return x / 2; }
};
struct ChangingLift : Sum<float> {
  __device__ float lift(float x) { return x; }
};
struct HalfProduct : Operator<__half, float> {
  __device__ float identity() const { return 1; }
  __device__ float combine(float a, float b) const { return a * b; }
};
float add(float a, float b);

extern void *scratch;
extern size_t bytes;
extern float *in, *out;
extern const float *constant;
extern __half *halves;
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
    "reduce(scratch, bytes, in, out, 1e8, Any{}, 0.0f)": "the shape follows the output",
    "exclusive_scan(scratch, bytes, in, out, Any{}, 0.0f, 9)": "the shape follows the output",
    "reduce(scratch, bytes, in, out, reversed(9), Any{}, 0.0f)": "only a scan can be reversed",
    "reduce(scratch, bytes, in, out, 9, Any{})": "must be followed by its identity",
    "inclusive_scan(scratch, bytes, in, out, 9, Any{}, stream)": "must be followed by its identity",
    "reduce(scratch, bytes, in, out, 9, Any{}, 0)": "would narrow the items",
    "reduce(scratch, bytes, in, out, 9, OfPairs{}, 0.0f)": "take two values",
    "reduce(scratch, bytes, in, out, 9, commutative(NotConst{}), 0.0f)": "must be const",
    "reduce(scratch, bytes, in, out, 9, Silent{}, 0.0f)": "and return one",
    "reduce(scratch, bytes, halves, out, 9, Any{}, 0)": "would narrow the items",
    "transform_reduce(scratch, bytes, in, out, 9, Any{}, Halve{}, 0)": "would narrow the items",
    "reduce(scratch, bytes, in, out, 9, Sum<int>{})": "would narrow the input's values",
    "inclusive_scan(scratch, bytes, in, out, 9, OnlyFinish{})": "come from lower, not finish",
    "reduce(scratch, bytes, in, out, 9, ChangingLift{})": "lift, finish and lower must be const",
    "reduce(scratch, bytes, in, out, 9, add, 0.0f)": "through a function pointer",
    "reduce(scratch, bytes, pairs, out, 9, Any{}, 0.0f)": "give a transform",
    "transform_reduce(scratch, bytes, in, out, 9, Any{}, Any{}, 0.0f)": "the transform must be",
    "reduce(scratch, bytes, large, large, 9, Any{}, Large{})": "at most 64 bytes",
    "reduce(scratch, bytes, in, out, 9, NoCombine{})": "must define identity() const and combine",
    "reduce(scratch, bytes, in, out, 9, Dot<float>{})": "do not convert to the operator's Item",
    "exclusive_scan(scratch, bytes, in, out, 9, ArgMin<float>{})": "cannot scan",
    "exact_sum(scratch, bytes, pairs, out, 9)": "input must be a pointer to float, double",
    "exact_sum(scratch, bytes, halves, halves, 9)": "output must be a pointer to float",
    "exact_inclusive_sum(scratch, bytes, halves, out, 9)": "a pointer to the input's type",
    "exact_exclusive_sum(scratch, bytes, in, out, columns(9, 9, 9))": "or comes from rows",
}


def compile_lines(folder, lines, *flags, status, before=""):
    source = folder / "program.cu"
    source.write_text(before + PREAMBLE + "".join(f"{line};\n" for line in lines) + "}\n")
    return compile_with_headers(source, *flags, status=status)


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


def test_16_bit_floats_compile_as_in_a_pytorch_extension(tmp_path):
    lines = [f"exact_inclusive_sum(scratch, bytes, {a}, {a}, 9)" for a in ("halves", "brains")]
    lines += [
        "inclusive_scan(scratch, bytes, halves, halves, 9, Sum<__half>{})",
        "inclusive_scan(scratch, bytes, brains, brains, 9, LogSumExp<__nv_bfloat16>{})",
        "inclusive_scan(scratch, bytes, zip(halves, halves), halves, 9, Recurrence<__half>{})",
        "reduce(scratch, bytes, brains, brains, 9, Min<__nv_bfloat16, Nan::PROPAGATE>{})",
        "reduce(scratch, bytes, zip(halves, halves), out, 9, Dot<__half>{})",
        "reduce(scratch, bytes, halves, out, 9, Variance<__half>{})",
        "inclusive_scan(scratch, bytes, halves, halves, 9, HalfProduct{})",
    ]
    bans = ("HALF_OPERATORS", "HALF_CONVERSIONS", "HALF2_OPERATORS", "BFLOAT16_CONVERSIONS")
    flags = (f"-D__CUDA_NO_{ban}__" for ban in bans)
    compile_lines(tmp_path, ["extern __nv_bfloat16 *brains", *lines], "-ptx", *flags, status=0)


def test_functions_beside_a_users_type_are_not_called(tmp_path):
    """Argument-dependent lookup would find them, as it finds cuda::std::bit_cast."""
    names = ("bit_cast", "convert", "repeat", "shuffle", "shuffle_up", "shuffle_xor", "warp_scan")
    names += ("warp_reduce", "block_reduce", "thread_reduce", "load_vector", "store_vector")
    rivals = "".join(
        f"template <class... Given, class... Any> void {name}(Any &&...) = delete;\n"
        f"template <class A> void {name}(A) = delete;\n"
        f"template <class A> void {name}(Item, A) = delete;\n"
        f"template <class A> void {name}(A, Item) = delete;\n"
        for name in names
    )
    lines = [
        f"using namespace user; {call}(scratch, bytes, items, items, {shape}, Any{{}}, Item{{}})"
        for call, shape in [("reduce", "rows(9, 9)"), ("inclusive_scan", "9")]
    ]
    lines += ["reduce(scratch, bytes, waves, waves, 9, Any{}, cuda::std::complex<float>{})"]
    user = f"namespace user {{ struct Item {{ short a, b; }};\n{rivals} extern Item *items; }}\n"
    user += "#include <cuda/std/complex>\nextern cuda::std::complex<float> *waves;\n"
    compile_lines(tmp_path, lines, "-ptx", status=0, before=user)
