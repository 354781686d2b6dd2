/* Stands in for the GPU's side of `coopbench sync`: two mechanisms, which cost 50 ns. */
#include "sync/sync.h"
#include "fake.h"

static int open_case(cb_sync_case *run) {
  run->grid = run->device.sm_count * run->blocks_per_sm;
  return fake_call(__func__);
}

static int read_report(cb_sync_case *run, cb_sync_report *report) {
  (void)run;
  *report = (cb_sync_report){.rounds = CB_PROOF_ROUNDS};
  return fake_call(__func__);
}

static void close_case(cb_sync_case *run) { (void)run; }

const cb_sync_backend __wrap_cb_sync_gpu = {open_case, read_report, close_case};

static int prepare(cb_sync_case *run) {
  (void)run;
  return fake_call(__func__);
}

static int enqueue(cb_sync_case *run, int repeats) {
  const double us = (fake_is_throttled() ? 2 : 1) * (5 + (0.05 * repeats));
  return fake_launch((FakeKernel){.us = us, .buffers.stream = run->stream});
}

static int prove(cb_sync_case *run, bool removed) {
  (void)removed;
  fake.stuck = in_scene("stalls");
  return enqueue(run, 1);
}

const cb_sync_hooks cb_sync_block = {prepare, enqueue, prove};
const cb_sync_hooks cb_sync_syncwarp = {prepare, enqueue, prove};
