"""Loading plugins, and refusing bad ones by name."""

import re
import shutil
import subprocess

import pytest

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
    "version": 1,
    "count": 1,
}
SMALL = ["--device", "cpu", "-n", 1000, "--reps", 2]


def compile_plugin(source, plugin, *flags):
    command = ["cc", "-shared", "-fPIC", f"-I{ROOT}/kernels", *flags, "-xc", "-", "-o", plugin]
    subprocess.run(command, input=source, text=True, check=True)
    return plugin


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
