"""Adds the job of docs/architecture.md to a copy of the tree, by the steps given there."""

import re
import shutil
import subprocess

import pytest

from support.program import ROOT, Program

PLUGIN = """
#include "strategy.h"
#include <string.h>
static int plan(const cb_problem *p, const cb_device *d, cb_plan *l) { return CB_OK; }
static int add(const cb_problem *p, const cb_plan *l, const cb_buffers *b) {
  uint32_t *x = (uint32_t *)b->inputs[0], *y = (uint32_t *)b->inputs[1], *out = b->out;
  if (!strcmp(l->context, "doubles")) y = x;
  for (uint64_t i = 0; i < p->n; i++) out[i] = x[i] + y[i];
  if (!strcmp(l->context, "changes")) y[5]++;
  if (!strcmp(l->context, "overruns")) y[p->n] = 0;
  return b->input_count == 2 ? CB_OK : 1;
}
#define ADDER(name) {name, "", CB_ON_CPU | CB_CAN_ADD, plan, 0, add, name}
static const cb_strategy all[] = {ADDER("right"), ADDER("doubles"), ADDER("changes"),
                                  ADDER("overruns")};
const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 4, all};
"""
LISTINGS = [
    ("kernels/strategy.h", "CB_CG, CB_ALGO", "CB_CG, CB_ADD, CB_ALGO"),
    ("kernels/strategy.h", "  CB_CAN_SCAN =", "  CB_CAN_ADD = 1 << 20, CB_CAN_SCAN ="),
    ("kernels/workloads/names.h", '"cg"', '"cg", "add"'),
    ("kernels/workloads/jobs.h", "#define FOR_", '#include "workloads/add.h"\n#define FOR_'),
    ("kernels/workloads/jobs.h", "  DO(reduce,", "  DO(add, CB_BIT(CB_ADD)) DO(reduce,"),
]


@pytest.fixture(scope="module")
def adder(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    for folder in ["src", "kernels", "mk", "bench"]:
        shutil.copytree(ROOT / folder, tree / folder)
    shutil.copy(ROOT / "Makefile", tree)
    manual = (ROOT / "docs/architecture.md").read_text().split("## Adding a job")[1]
    (tree / "kernels/workloads/add.h").write_text(re.search(r"```c\n(.*?)```", manual, re.S)[1])
    for name, old, new in LISTINGS:
        text = (tree / name).read_text()
        assert old in text, name
        (tree / name).write_text(text.replace(old, new, 1))
    subprocess.run(["make", "-s", "cpu", "CFLAGS=-O0"], cwd=tree, check=True)
    command = ["cc", "-shared", "-fPIC", "-Ikernels", "-xc", "-", "-o", "adders.so"]
    subprocess.run(command, input=PLUGIN, text=True, cwd=tree, check=True)
    program = Program(tree / "build/coopbench-cpu")
    flags = ["-d", "cpu", "--plugin", tree / "adders.so", "-a", "add", "-n", 1000, "--reps", 2]
    return lambda *more, status=0: program(*flags, *more, status=status)


def test_a_job_with_two_inputs_is_verified_and_timed(adder):
    rows = adder("-s", "right,grid-sync", "-t", "u32", "--offset", "0,3").rows
    outcomes = [(row["algo"], row["status"], row["bytes"]) for row in rows]
    assert outcomes == [("add", "ok", "12000"), ("add", "skipped", "")] * 2
    assert rows[1]["note"] == "this strategy does not add"


def test_faults_in_the_second_input_are_found(adder):
    rows = adder("-s", "doubles,changes,overruns,right", "-t", "u32", status=1).rows
    assert [row["note"].split(":")[0] for row in rows[:3]] == [
        "wrong output at index 0",
        "changed its input at index 5",
        "wrote past the end of its input at index 1000",
    ]
    assert [row["status"] for row in rows] == ["wrong", "wrong", "wrong", "ok"]


def test_the_job_says_what_is_valid(adder):
    assert "add takes u32" in adder("-t", "f32", status=2).stderr
