"""Another program drives the engine with a listener of its own, as a binding would."""

import subprocess

from support.program import BUILD, ROOT, built

HOST = r"""
#include "device/registry.h"
#include "engine/run/run.h"
#include <stdio.h>
#include <unistd.h>

static void progress(void *context, double share, const char *doing) {}
static void warn(void *context, const char *message) { puts("warned"); }
static Status start(void *context, int index, Error *error) { return STATUS_OK; }
static bool has_row(void *context, const void *row) { return false; }
static Status end_race(void *context, Error *error) { return STATUS_OK; }
static Status take_row(void *context, const void *untyped, Error *error) {
  const RunRow *row = untyped;
  printf("%s %d\n", row->strategy, row->status);
  return STATUS_OK;
}

static void race(const char *strategy) {
  static Run run = {.common.budget = {.reps = 2, .timeout_s = 0.5}};
  for (int i = 0; i < SWEPT_COUNT; i++) run.lists[i].count = 1;
  run.lists[SWEPT_SIZE].items[0] = 1000;
  run.lists[SWEPT_SEGMENTS].items[0] = run.lists[SWEPT_STEPS].items[0] = 1;
  run.strategies = (TextList){.count = 1, .items = {strategy}};
  Sweep sweep = {{NULL, NULL, progress, warn, start, has_row, take_row, end_race}};
  Error error;
  const List cpu = {.count = 1, .items = {DEVICE_CPU}};
  const Status status = sweep_devices(&sweep, &cpu, measure_runs, &(Runs){&run, 1}, &error);
  printf("status %d\n", status ? status : sweep_outcome(&sweep, &error));
}

int main(int argc, char **argv) {
  Error error;
  if (registry_load_plugin(argv[1], "plugin", &error)) return 1;
  race("idle");
  race("asleep");
  race("grid-sync");
  fflush(stdout);
  _exit(any_device_hung() ? 42 : 0);
}
"""
PLUGIN = """
#include "strategy.h"
#include <unistd.h>
static int plan(const cb_problem *p, const cb_device *d, cb_plan *l) { return CB_OK; }
static int idle(const cb_problem *p, const cb_plan *l, const cb_buffers *b) { return CB_OK; }
static int asleep(const cb_problem *p, const cb_plan *l, const cb_buffers *b) { return pause(); }
#define NAMED(hook) {#hook, "", CB_ON_CPU | CB_CAN_REDUCE, plan, 0, hook}
static const cb_strategy all[] = {NAMED(idle), NAMED(asleep)};
const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, 2, all};
"""


def test_a_wrong_answer_and_a_hang_return_to_the_caller_in_silence(tmp_path):
    compiler = ["cc", f"-I{ROOT}/src", f"-I{ROOT}/kernels", "-xc", "-", "-xnone"]
    library = built(BUILD / "libcoopbench-host.so").resolve()
    host, plugin = tmp_path / "host", tmp_path / "plugin.so"
    subprocess.run([*compiler, library, "-o", host], input=HOST, text=True, check=True)
    subprocess.run(
        [*compiler, "-shared", "-fPIC", "-o", plugin], input=PLUGIN, text=True, check=True
    )
    result = subprocess.run([host, plugin], capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stderr) == (42, "")
    assert result.stdout.splitlines() == [
        *("idle 1", "warned", "status 1"),
        *("asleep 3", "status 3"),
        *("grid-sync 0", "status 0"),
    ]
