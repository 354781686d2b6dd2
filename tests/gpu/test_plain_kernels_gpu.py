"""Plain .cu files and --explain, as people would write and run them."""

import re
import shlex
import shutil

import pytest

from support.program import ROOT, Program

STYLES = ROOT / "tests/plain_kernels/styles.cu"
EXAMPLE = ["--plugin", ROOT / "examples/race/reduce.cu", "--kernel", "reduce", "-s", "reduce"]
pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


def test_each_style_of_kernel_gets_its_verdict(coopbench):
    names = "textbook,greatest<int>,after_barrier,one_block,launches,strays,frees"
    flags = ["--plugin", STYLES, "--kernel", names, "-n", "1,1000,1e6+1", "--reps", 3]
    sums = coopbench.rows(
        *flags, "-s", "textbook,one_block,launches,strays,frees", "-t", "f32", status=1
    )
    assert {(row["strategy"], row["status"]) for row in sums} == {
        ("textbook", "ok"),
        ("one_block", "ok"),
        ("launches", "ok"),
        ("frees", "skipped"),
        ("strays", "wrong"),
    }
    rows = coopbench.rows(*flags, "-s", "greatest-int", "--op", "max", "-t", "i32")
    rows += coopbench.rows(*flags, "-s", "after_barrier", "-t", "i32", "--launch", "all")
    assert {row["status"] for row in rows} == {"ok"}
    grids = {(row["strategy"], row["grid"] == "1") for row in sums + rows if int(row["n"]) > 1000}
    assert ("one_block", False) not in grids and ("after_barrier", True) not in grids


def test_the_example_sweeps_and_is_explained(coopbench):
    result = coopbench(*EXAMPLE, "-n", "2^26", "--block", "128,512", "--reps", 6, "--explain")
    assert [(row["status"], row["block"]) for row in result.rows] == [("ok", "128"), ("ok", "512")]
    assert result.stderr.count("Launches: 2") == 2
    assert re.search(r"reduce: grid \d+, block 512, \d+ registers", result.stderr)


def test_every_strategy_is_explained(coopbench):
    result = coopbench("-a", "reduce,scan", "-n", "2^12,2^22", "--reps", 6, "--explain")
    timed = [row for row in result.rows if row["status"] == "ok"]
    assert len(re.findall(r"Launches: \d", result.stderr)) == len(timed)


@pytest.mark.skipif(not shutil.which("ncu"), reason="needs ncu")
def test_the_ncu_command_profiles_one_kernel(coopbench):
    said = coopbench(*EXAMPLE, "-n", "2^20", "--reps", 6, "--explain").stderr
    ncu, *words = shlex.split(re.search("^ +(ncu .*)", said, re.MULTILINE)[1])
    assert Program(ncu)(*words).stdout.count("==PROF== Profiling") == 1
