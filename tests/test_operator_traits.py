"""An algorithm that cannot keep the items in order refuses to compile. It needs no GPU."""

import pytest

from support.make import compile_with_headers, last_setting

pytestmark = pytest.mark.skipif(not last_setting("CUDA_HOME"), reason="needs the CUDA build")

SOURCE = """
#include "coopbench/algorithms/atomic.cuh"
#include "coopbench/algorithms/grid_sync.cuh"
#include "coopbench/algorithms/mailbox.cuh"

struct Op : coopbench::Operator<unsigned> {
  TRAITS
  __device__ unsigned identity() const { return 0; }
  __device__ unsigned combine(unsigned a, unsigned b) const { return a ^ b; }
  __device__ void combine_atomically(unsigned &a, unsigned b) const { atomicXor(&a, b); }
  __device__ void follow(unsigned, uint32_t) {}
};
"""


@pytest.fixture
def compile_with(tmp_path):
    """Compiles calls of the algorithms, for an operator that declares only these traits."""

    def compile_calls(traits, algorithms, status):
        declared = "".join(f"static constexpr bool {trait} = true;" for trait in traits)
        calls = [f"auto *use_{name} = coopbench::{name}<Op>::enqueue;\n" for name in algorithms]
        source = tmp_path / "program.cu"
        source.write_text(SOURCE.replace("TRAITS", declared) + "".join(calls))
        return compile_with_headers(source, "-ptx", status=status)

    return compile_calls


@pytest.mark.parametrize(
    ("algorithm", "trait", "message"),
    [
        ("AtomicReduce", "HAS_ATOMIC", "atomics arrive in any order: the operator must be COMM"),
        ("GridSyncReduce", "HAS_STEPS", "reorder the items: the operator must be COMMUTATIVE"),
        ("MailboxReduce", "HAS_STEPS", "reorder the items: the operator must be COMMUTATIVE"),
        ("AtomicReduce", "COMMUTATIVE", "needs an operator that HAS_ATOMIC"),
    ],
)
def test_a_missing_trait_is_the_first_error(compile_with, algorithm, trait, message):
    result = compile_with([trait], [algorithm], status=None)
    assert result.returncode != 0
    assert message in next(line for line in result.stderr.splitlines() if "error" in line)


def test_the_same_operator_compiles_once_it_declares_them(compile_with):
    traits = ["COMMUTATIVE", "HAS_ATOMIC", "HAS_STEPS"]
    compile_with(traits, ["AtomicReduce", "GridSyncReduce", "MailboxReduce"], status=0)
