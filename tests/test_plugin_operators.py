"""A plugin's own operator: loading it, naming it, and reading its rows without the plugin."""

import re

import numpy as np
import pytest

from support.plugins import compile_plugin
from support.program import ROOT, read_csv
from support.results import run_row, save

# The sum of squares, as a reduction or an inclusive scan. The same hook serves the simulated GPU.
SOURCE = """
#include "strategy.h"
static void reference(const cb_value *a, const cb_value *b, uint64_t n, cb_value *answers) {
  answers[0].real = 0;
  for (uint64_t i = 0; i < n; i++) answers[i + 1].real = answers[i].real + a[i].real * a[i].real;
}
static int plan(const cb_problem *p, const cb_device *d, cb_plan *l) {
  return d->cc ? l->note[0] = *(char *)l->context, CB_SKIP : CB_OK;
}
#define SQUARES(T) { double sum = 0; const T *in = b->in; T *out = b->out; \\
  for (uint64_t i = 0; i < p->n; i++) out[p->algo ? i : 0] = sum += (double)in[i] * in[i]; }
static int run(const cb_problem *p, const cb_plan *l, const cb_buffers *b) {
  if (p->dtype == CB_F32) SQUARES(float) else SQUARES(double)
  return CB_OK;
}
#define STRATEGY(name, flags, context) {name, "", flags | CB_CAN_REDUCE | CB_CAN_SCAN, plan, 0, \\
  run, context, .ops = CB_BIT(CB_PLUGIN_OP)}
static const cb_strategy on_cpu = STRATEGY(LOOP, CB_ON_CPU, "");
static const cb_strategy ours = STRATEGY("ours", 0, "A"), theirs = STRATEGY("theirs", 0, "C");
static const cb_strategy hookless = {"hookless", "", CB_CAN_REDUCE};
#ifndef ALONE
const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 1, &on_cpu};
#endif
const cb_operator coopbench_operator = {CB_INTERFACE_VERSION, "squares", CB_CAN_REDUCE,
  CB_BIT(CB_F32), 1, reference, CHANGES};
"""
SMALL = ["--device", "cpu", "-n", 1000, "--reps", 2, "--cache", "warm"]
EXAMPLE = ROOT / "examples/plugin/distance.c"


@pytest.fixture
def plugin(tmp_path):
    """The flags that load the operator, with those members changed."""

    def build(changes="", *flags, loop="loop"):
        defines = [f"-DCHANGES={changes}", f'-DLOOP="{loop}"', *flags]
        return ["--plugin", compile_plugin(SOURCE, tmp_path / f"{loop}.so", *defines)]

    return build


def cases(rows):
    return [
        tuple(row[key] for key in ("algo", "op", "dtype", "strategy", "status")) for row in rows
    ]


def test_the_example_is_right_and_is_the_one_in_the_manual(coopbench, tmp_path):
    manual = re.findall(r"```c\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    assert manual[1] in EXAMPLE.read_text()
    flags = ["--plugin", compile_plugin(EXAMPLE.read_text(), tmp_path / "mine.so", "-Wall")]
    rows = coopbench.rows(*SMALL, *flags)
    assert cases(rows) == [("reduce", "distance", "f32", "distance-loop", "ok")]
    a, b = np.random.default_rng(1).normal(size=(2, 1000)).astype("f4")
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    (row,) = coopbench.rows(*SMALL, *flags, "--input", "a.npy", "--input2", "b.npy", cwd=tmp_path)
    assert float(row["result"]) == pytest.approx(np.abs(a - b).sum(), rel=1e-5)


def test_it_is_named_before_or_after_its_plugin_and_in_a_suite(coopbench, plugin, tmp_path):
    flags, suite = plugin(), save(tmp_path / "my.suite", "--op Squares\n")
    expected = [("reduce", "squares", "f32", "loop", "ok")]
    for words in (["--op", "SQUARES", *flags], [*flags, "--op", "squares"], flags + flags):
        assert cases(coopbench.rows(*SMALL, *words)) == expected
    assert cases(coopbench.rows(*SMALL, "--suite", suite, *flags)) == expected
    assert "unknown operator 'squares'" in coopbench(*SMALL, "--op", "squares", status=2).stderr
    assert "squares" not in {row["op"] for row in coopbench.rows(*SMALL, *flags, "--op", "all")}


def test_it_brings_its_own_job_and_type(coopbench, plugin):
    flags = plugin(".flags = CB_CAN_SCAN, .dtypes = CB_BIT(CB_F64) | CB_BIT(CB_BF16)")
    rows = coopbench.rows(*SMALL, *flags)
    assert cases(rows) == [("inclusive-scan", "squares", "f64", "loop", "ok")]
    assert "squares" in coopbench(*SMALL, *flags, "-t", "f32", status=2).stderr
    listing = " ".join(coopbench("list", "operators", *flags).stdout.split())
    assert "squares scan a plugin's: f64, bf16" in listing


def test_it_is_no_default_where_it_cannot_run(coopbench, plugin, tmp_path):
    suite = save(tmp_path / "my.suite", "-s loop\n-s grid-sync -t i8\n")
    rows = coopbench.rows(*SMALL, *plugin(), "--suite", suite)
    rows += coopbench.rows("-d", "cpu", *plugin(), "-n", 16, "-a", "cg", "-s", "grid-sync")
    assert [(row["op"], row["status"]) for row in rows] == [("squares", "ok")] + [("sum", "ok")] * 2


def test_only_the_strategies_of_its_own_plugin_get_it(coopbench, plugin):
    flags = plugin() + plugin('.name = "others"', loop="other-loop")
    rows = coopbench.rows(*SMALL, *flags)
    assert [(row["op"], row["strategy"]) for row in rows] == [
        ("squares", "loop"),
        ("others", "other-loop"),
    ]
    rows = coopbench.rows(*SMALL, *flags, "--op", "squares", "-s", "other-loop,auto", status=3)
    assert [row["note"] for row in rows] == ["this strategy does not support squares"] * 2


def test_on_a_gpu_its_stand_ins_enter_as_auto_and_cub(on_gpu, plugin):
    flags = plugin(".auto_strategy = &ours, .cub_strategy = &theirs", "-DALONE")
    rows = on_gpu("-n", 100, *flags, status=3).rows
    assert {row["strategy"]: row["note"] for row in rows} == {"auto": "A", "cub": "C"}
    flags = plugin(".auto_strategy = &ours", "-DALONE")
    assert [row["strategy"] for row in on_gpu("-n", 100, *flags, status=3).rows] == ["auto"]
    (row,) = on_gpu("-n", 100, *flags, "-s", "cub", status=3).rows
    assert row["note"] == "the operator squares has no cub_strategy"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (".interface_version = 1", "interface version 1"),
        (".interface_version = 9", "interface version 9"),
        (".name = 0", "operator name '' must start with a letter"),
        ('.name = "=1+1"', "operator name '=1+1' must start with a letter"),
        ('.name = "Dot"', "'Dot' is already taken by a built-in operator"),
        ('.name = "all"', "'all' is already taken"),
        ('.name = "plugin"', "'plugin' is already taken"),
        (".flags = 0", "needs flags"),
        (".flags = CB_CAN_REDUCE | CB_CAN_CG", "needs flags"),
        (".dtypes = 0", "needs dtypes"),
        (".dtypes = CB_BIT(CB_DTYPE_COUNT)", "needs dtypes"),
        (".input_count = 0", "input_count of 1 or 2"),
        (".input_count = 3", "input_count of 1 or 2"),
        (".reference = 0", "needs a reference"),
        (".tolerance = -1", "needs a tolerance"),
        (".tolerance = 1", "needs a tolerance"),
        ('.tolerance = __builtin_nan("")', "needs a tolerance"),
        (".auto_strategy = &hookless", "auto_strategy: strategy 'hookless' needs a summary, plan"),
        (".cub_strategy = &on_cpu", "cub_strategy must run on a GPU"),
    ],
)
def test_a_malformed_operator_is_refused(coopbench, plugin, changes, message):
    error = coopbench(*SMALL, *plugin(changes), status=2).stderr
    assert message in error
    assert "loop.so" in error


def test_two_plugins_may_not_share_an_operators_name(coopbench, plugin):
    error = coopbench(*SMALL, *plugin(), *plugin(loop="second"), status=2).stderr
    assert "second.so': the operator name 'squares' is already taken by another plugin's" in error


def test_its_rows_are_read_without_the_plugin(coopbench, plugin, tmp_path):
    path, flags = tmp_path / "rows.csv", plugin('.name = "largest_squares"')
    for words in (flags, ["-s", "grid-sync"], flags):
        coopbench(*SMALL, *words, "-o", path, "--resume")
    assert [row["op"] for row in read_csv(path)] == ["largest_squares", "sum"]
    only = ["--op", "Largest-Squares"]
    assert coopbench.rows("merge", path, *only) == read_csv(path)[:1]
    assert len(coopbench.rows("merge", path, "--op", "all")) == 2
    assert "the files have largest_squares" in coopbench("merge", path, "--op=x", status=2).stderr
    table = coopbench("merge", path, *only, "--format", "table").stdout
    assert "reduce largest_squares f32" in table
    assert "index" not in table
    other = save(tmp_path / "other.csv", path.read_text())
    assert {row["op"] for row in coopbench.rows("compare", path, other)} == {
        "largest_squares",
        "sum",
    }


def test_the_reader_refuses_what_no_operator_can_be_called(coopbench, tmp_path):
    path = save(tmp_path / "rows.csv", [run_row(op="a b")])
    assert "rows.csv:2: op is 'a b'" in coopbench("merge", path, status=4).stderr


@pytest.mark.parametrize("cells", [{"op": "mine"}, {"algo": "cg"}])
def test_a_rounded_size_is_judged_without_knowing_the_bytes(coopbench, tmp_path, cells):
    path = save(tmp_path / "rows.csv", [run_row(n="1.00E+08", bytes=800000004, **cells)])
    assert coopbench.rows("merge", path)[0]["n"] == "100000000"
    save(path, [run_row(n="1.05E+06", bytes=4194308, **cells)])
    assert "looks rounded" in coopbench("merge", path, status=4).stderr
