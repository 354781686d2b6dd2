"""What the strategies compile to, in whichever architectures were built."""

import re

import pytest

from support.machine_code import dump
from support.program import ROOT

OURS = sorted(
    path.name for path in (ROOT / "kernels/strategies").glob("*.cu") if path.name[:3] != "cub"
)


def hopper_ptx(name):
    """The embedded PTX, which the driver compiles for any newer GPU, and its version."""
    ptx = dump(f"strategies/{name}", "ptx")
    if int(re.search(r"\.target sm_(\d+)", ptx)[1]) < 90:
        pytest.skip("needs code for sm_90 or later")
    return ptx, tuple(map(int, re.search(r"\.version (\d+)\.(\d+)", ptx).groups()))


@pytest.mark.parametrize("name", OURS)
def test_no_kernel_calls_into_the_driver(name):
    assert not set(re.findall(r"__cuda_syscall\w*", dump(f"strategies/{name}", "elf")))


@pytest.mark.parametrize("name", ["pipeline.cu", "ticket.cu"])
def test_a_bulk_copy_names_the_blocks_own_memory(name):
    ptx, version = hopper_ptx(name)
    spaces = set(re.findall(r"cp\.async\.bulk\.shared::(\w+)", ptx))
    assert spaces == {"cta" if version >= (8, 6) else "cluster"}


@pytest.mark.parametrize("name", ["grid_sync.cu", "ticket.cu"])
def test_only_cuda_12_4_goes_without_redux(name):
    """Its ptxas compiles argmin's to wrong code."""
    ptx, version = hopper_ptx(name)
    assert ("redux.sync" in ptx) == (version > (8, 4))


def test_exact_sums_do_no_arithmetic_in_doubles():
    """Many cards are 64 times slower at it."""
    ptx = dump("strategies/exact.cu", "ptx")
    assert set(re.findall(r"^\s*(\w+)\S*\.f64", ptx, re.MULTILINE)) <= {"ld", "st", "mov", "selp"}
    assert "fma.rn.f32" in ptx


def test_a_cluster_waits_for_its_blocks_at_cluster_scope():
    ptx, _ = hopper_ptx("cluster.cu")
    waits = re.findall(r"mbarrier\.try_wait\S*", ptx)
    assert waits and all(".cluster." in wait for wait in waits)
    assert re.search(r"\.acquire\.(sync_restrict::shared::cluster\.)?cluster", ptx)
