"""Loading plugins, and refusing bad ones by name."""

import re
import shutil

import pytest

from support.plugins import compile_plugin
from support.program import BUILD, ROOT, built

SOURCE = """
#include "strategy.h"
static int plan(const cb_problem *p, const cb_device *d, cb_plan *l) {{ return CB_SKIP; }}
static int run(const cb_problem *p, const cb_plan *l, const cb_buffers *b) {{ return CB_OK; }}
static const cb_strategy all[] = {{{{"{name}", "", {flags}, plan, 0, {enqueue}}}}};
const cb_plugin {symbol} = {{{version}, {count}, all}};
"""
SOUND = {
    "name": "mine",
    "flags": "CB_ON_CPU | CB_CAN_REDUCE",
    "enqueue": "run",
    "symbol": "coopbench_plugin",
    "version": "CB_INTERFACE_VERSION",
    "count": 1,
}
SMALL = ["--device", "cpu", "-n", 1000, "--reps", 2]


INTERFACE_1 = ROOT / "tests/fixtures/plugin-1"


def test_the_plugin_in_the_manual_is_right(coopbench, tmp_path):
    source = re.search(r"```c\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)[1]
    plugin = compile_plugin(source, tmp_path / "mine.so", "-Wall", "-Werror")
    rows = coopbench.rows(*SMALL, "--plugin", plugin, "-s", "my-sum", "-t", "f32,i8")
    assert [row["status"] for row in rows] == ["ok", "skipped"]


def test_the_example_races_beside_the_built_in_strategies(coopbench, tmp_path):
    shutil.copy(built(BUILD / "examples/plugin/serial.so"), tmp_path / "mine.so")
    rows = coopbench.rows(*SMALL, "--plugin", "mine.so", "-a", "all", "-t", "f32,i8", cwd=tmp_path)
    assert "grid-sync" in {row["strategy"] for row in rows}
    mine = [row for row in rows if row["strategy"] == "serial"]
    assert len(mine) == 6
    for row in mine:
        if row["dtype"] == "f32":
            assert row["status"] == "ok"
            assert float(row["pct_ceiling"]) > 0
        else:
            assert (row["status"], row["note"]) == ("skipped", "only sums f32")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"symbol": "other"}, "does not export the symbol coopbench_plugin"),
        ({"version": 7}, "interface version 7"),
        ({"version": 0}, "interface version 0"),
        ({"count": 0}, "no strategies"),
        ({"name": "Grid_Sync"}, "'Grid_Sync' is already taken by a built-in strategy"),
        ({"name": "grid-sync", "flags": "CB_CAN_SCAN"}, "taken by a built-in strategy"),
        ({"name": "all"}, "'all' is already taken"),
        ({"name": "a,b"}, "'a,b' must start with a letter"),
        ({"enqueue": 0}, "needs a summary, plan and enqueue"),
        ({"flags": "CB_ON_CPU"}, "CB_CAN_REDUCE or CB_CAN_SCAN"),
    ],
)
def test_a_malformed_plugin_is_refused(coopbench, tmp_path, change, message):
    plugin = compile_plugin(SOURCE.format(**SOUND | change), tmp_path / "bad.so")
    error = coopbench(*SMALL, "--plugin", plugin, status=2).stderr
    assert message in error
    assert "bad.so" in error


@pytest.mark.parametrize("name", ["ticket", "fallback", "cub-atomic", "exact"])
def test_a_plugin_keeps_a_name_that_a_later_built_in_has_too(coopbench, tmp_path, name):
    plugin = compile_plugin(SOURCE.format(**SOUND | {"name": name}), tmp_path / "mine.so")
    [row] = coopbench.rows(*SMALL, "--plugin", plugin, "-s", name, status=3)
    assert (row["strategy"], row["note"]) == (name, "the strategy declined")


def test_a_gpu_plugin_called_exact_does_not_select_the_cpus_built_in(coopbench, tmp_path):
    source = SOURCE.format(**SOUND | {"name": "exact", "flags": "CB_CAN_REDUCE"})
    plugin = compile_plugin(source, tmp_path / "mine.so")
    [row] = coopbench.rows(*SMALL, "--plugin", plugin, "-s", "exact", status=3)
    assert row["status"] == "skipped"


def test_the_list_shows_who_promises_exact_sums(coopbench, tmp_path):
    source = SOURCE.format(**SOUND | {"flags": SOUND["flags"] + " | CB_EXACT"})
    plugin = compile_plugin(source, tmp_path / "mine.so")
    lines = coopbench("list", "strategies", "-d", "cpu", "--plugin", plugin).stdout.splitlines()
    assert [line.split()[0] for line in lines if "promises exact sums" in line] == ["exact", "mine"]


def test_a_plugin_may_ask_to_run_only_by_name(coopbench, tmp_path):
    flags = SOUND["flags"] + " | CB_ONLY_BY_NAME"
    plugin = compile_plugin(SOURCE.format(**SOUND | {"flags": flags}), tmp_path / "mine.so")
    for strategies, count in (("all", 0), ("all,mine", 1)):
        rows = coopbench.rows(*SMALL, "--plugin", plugin, "-s", strategies)
        assert [row["strategy"] for row in rows].count("mine") == count


def test_a_hidden_symbol_is_explained(coopbench, tmp_path):
    plugin = compile_plugin(SOURCE.format(**SOUND), tmp_path / "mine.so", "-fvisibility=hidden")
    assert "-fvisibility=hidden" in coopbench(*SMALL, "--plugin", plugin, status=2).stderr


def test_one_file_may_be_named_twice_but_two_may_not_share_a_name(coopbench, tmp_path):
    first = compile_plugin(SOURCE.format(**SOUND), tmp_path / "first.so")
    rows = coopbench.rows(*SMALL, "--plugin", first, "--plugin", "first.so", cwd=tmp_path)
    assert [row["strategy"] for row in rows].count("mine") == 1
    second = shutil.copy(first, tmp_path / "second.so")
    error = coopbench(*SMALL, "--plugin", first, "--plugin", second, status=2).stderr
    assert "second.so': the strategy name 'mine' is already taken by a plugin's" in error


def test_a_file_that_is_no_plugin_is_refused(coopbench, tmp_path):
    path = tmp_path / "mine.so"
    assert "No such file" in coopbench(*SMALL, "--plugin", path, status=4).stderr
    path.write_text("not a library")
    assert "cannot load plugin" in coopbench(*SMALL, "--plugin", path, status=4).stderr


HEADERS = pytest.mark.parametrize("header_in", [INTERFACE_1, ROOT / "kernels"], ids=["old", "new"])


@HEADERS
def test_a_plugin_written_for_interface_1_races(coopbench, tmp_path, header_in):
    source = (INTERFACE_1 / "serial.c").read_text()
    strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    plugin = compile_plugin(source, tmp_path / "mine.so", *strict, header_in=header_in)
    rows = coopbench.rows(*SMALL, "--plugin", plugin, "-s", "serial", "-a", "all")
    assert [row["status"] for row in rows] == ["ok"] * 3


@HEADERS
@pytest.mark.parametrize("version", ["CB_INTERFACE_VERSION", "1"])
def test_every_strategy_of_an_interface_1_array_is_found(coopbench, tmp_path, header_in, version):
    source = """
    #include "strategy.h"
    static int plan(const cb_problem *p, const cb_device *d, cb_plan *l) {
      return l->note[0] = (char)('0' + p->n / 1000 + !d->sm_count), CB_SKIP;
    }
    static int run(const cb_problem *p, const cb_plan *l, const cb_buffers *b) {
      return !p || !l || !b;
    }
    #define NAMED(name) {name, "", CB_ON_CPU | CB_CAN_REDUCE, plan, 0, run}
    static const cb_strategy all[] = {NAMED("a"), NAMED("b"), NAMED("c")};
    const cb_plugin coopbench_plugin = {VERSION, 3, all};
    """.replace("VERSION", version)
    plugin = compile_plugin(source, tmp_path / "mine.so", "-Wextra", "-Werror", header_in=header_in)
    rows = coopbench(*SMALL, "--plugin", plugin, "-s", "a,b,c", status=3).rows
    assert [(row["strategy"], row["note"]) for row in rows] == [("a", "1"), ("b", "1"), ("c", "1")]


WITH_CONTEXT = """
#include "strategy.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct { cb_buffers known; long newer; } NewerBuffers;
static int plan(const cb_problem *p, const cb_device *d, cb_plan *l) {
  if (!CB_HAS(p, size) || !CB_HAS(d, size) || !CB_HAS(l, picked)) return 1;
  if (p->dtype != CB_I32 || p->op != CB_SUM) abort();
  if (p->n == 7) return CB_SKIP;
  l->picked = l->context;
  l->context = strdup(l->context);
  return CB_OK;
}
static int run(const cb_problem *p, const cb_plan *l, const cb_buffers *b) {
  if (!CB_HAS(b, inputs) || b->size >= sizeof(NewerBuffers)) return 1;
  if (b->input_count != 1 || b->inputs[0] != b->in) return 1;
  uint32_t sum = 0;
  for (uint64_t i = 0; i < p->n; i++) sum += ((const uint32_t *)b->inputs[0])[i];
  *(uint32_t *)b->out = sum;
  return CB_OK;
}
static void release(const cb_plan *l) {
  fprintf(stderr, "released %s\\n", (char *)l->context);
  free(l->context);
}
#define NAMED(name_, context_) {.name = name_, .summary = "", .flags = CB_ON_CPU | CB_CAN_REDUCE, \\
  .plan = plan, .enqueue = run, .context = context_, .release = release, \\
  .dtypes = CB_BIT(CB_I32), .ops = CB_BIT(CB_SUM)}
static const cb_strategy all[] = {NAMED("a", "first"), NAMED("b", "second")};
const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 2, all};
"""


@pytest.fixture
def with_context(tmp_path):
    return ["--plugin", compile_plugin(WITH_CONTEXT, tmp_path / "mine.so")]


def test_shared_hooks_get_their_context_and_each_plan_is_released(coopbench, with_context):
    result = coopbench(*SMALL, "-n", 7, *with_context, "-s", "a,b", "-t", "i32")
    outcomes = [(row["status"], row["picked"]) for row in result.rows]
    assert outcomes == [("ok", "first"), ("ok", "second"), ("skipped", ""), ("skipped", "")]
    assert re.findall(r"released (\w+)", result.stderr) == ["first", "second"]


def test_plan_never_sees_a_type_or_operator_that_is_not_listed(coopbench, with_context):
    rows = coopbench.rows(*SMALL, *with_context, "-s", "a", "-t", "i32,f32", "--op", "sum,max")
    assert [row["note"].split()[-1] for row in rows[1:]] == ["f32", "max", "f32"]
    listing = coopbench("list", "strategies", "-d", "cpu", *with_context).stdout
    assert "does not support f32" in listing
