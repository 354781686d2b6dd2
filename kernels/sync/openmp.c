/* The CPU device's mechanisms: a barrier inside one parallel region, which is the counterpart of
 * grid.sync(), and a region for every step, which is the counterpart of a launch. */
#include "sync/sync.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

enum { OUT_OF_MEMORY = 2 }; /* cudaErrorMemoryAllocation */

/* The slots are relaxed atomics, so that a proof without its barrier is stale, not undefined. */
typedef struct {
  atomic_uint rounds, stale_round;
  atomic_uint slots[]; /* one for each thread in each round */
} ProofSlots;

static int open_slots(cb_sync_case *run) {
  const size_t slots = (size_t)CB_PROOF_ROUNDS * run->device.sm_count;
  run->workspace = calloc(1, sizeof(ProofSlots) + (slots * sizeof(atomic_uint)));
  return run->workspace ? CB_OK : OUT_OF_MEMORY;
}

static int read_report(cb_sync_case *run, cb_sync_report *report) {
  ProofSlots *proof = run->workspace;
  *report = (cb_sync_report){.rounds = proof->rounds, .stale_round = proof->stale_round};
  return CB_OK;
}

static void close_slots(cb_sync_case *run) { free(run->workspace); }

const cb_sync_backend cb_sync_cpu = {open_slots, read_report, close_slots};

static int prepare(cb_sync_case *run) {
  omp_set_dynamic(0);
#pragma omp parallel num_threads(run->device.sm_count)
#pragma omp master
  run->grid = omp_get_num_threads();
  if (run->grid > 1) return CB_OK;
  snprintf(run->note, sizeof run->note, "one thread has nobody to wait for: set OMP_NUM_THREADS");
  return CB_SKIP;
}

static atomic_uint *slots_of(const cb_sync_case *run, unsigned round) {
  return ((ProofSlots *)run->workspace)->slots + ((size_t)(round - 1) * run->grid);
}

static void write_round(const cb_sync_case *run, unsigned round) {
  const unsigned rank = omp_get_thread_num();
  if (rank == cb_straggler(round, run->grid))
    thrd_sleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
  atomic_store_explicit(slots_of(run, round) + rank, round, memory_order_relaxed);
}

static void check_round(const cb_sync_case *run, unsigned round) {
  ProofSlots *proof = run->workspace;
  for (int rank = 0; rank < run->grid; rank++)
    if (atomic_load_explicit(slots_of(run, round) + rank, memory_order_relaxed) != round)
      proof->stale_round = round;
  if (omp_get_thread_num() == 0) proof->rounds++;
}

static void barrier(void) {
#pragma omp barrier
}

static int repeat_barrier(cb_sync_case *run, int repeats) {
#pragma omp parallel num_threads(run->grid)
  for (int i = 0; i < repeats; i++) barrier();
  return CB_OK;
}

static int prove_barrier(cb_sync_case *run, bool removed) {
#pragma omp parallel num_threads(run->grid)
  for (unsigned round = 1; round <= CB_PROOF_ROUNDS; round++) {
    write_round(run, round);
    if (!removed) barrier();
    check_round(run, round);
  }
  return CB_OK;
}

static int repeat_fork_join(cb_sync_case *run, int repeats) {
  for (int i = 0; i < repeats; i++) {
#pragma omp parallel num_threads(run->grid)
    __asm__ volatile(""); /* the compiler deletes a region that is empty */
  }
  return CB_OK;
}

static int prove_fork_join(cb_sync_case *run, bool removed) {
  if (removed) return prove_barrier(run, true);
  for (unsigned round = 1; round <= CB_PROOF_ROUNDS; round++) {
#pragma omp parallel num_threads(run->grid)
    write_round(run, round);
#pragma omp parallel num_threads(run->grid)
    check_round(run, round);
  }
  return CB_OK;
}

const cb_sync_hooks cb_sync_omp_barrier = {prepare, repeat_barrier, prove_barrier};
const cb_sync_hooks cb_sync_fork_join = {prepare, repeat_fork_join, prove_fork_join};
