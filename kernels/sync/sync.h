/* The ways of synchronising that `coopbench sync` times, and the limits that it tries.
 * Functions that return int give CB_OK, a cudaError_t or, where stated, CB_SKIP. */
#pragma once

#include "strategy.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CB_PROOF_ROUNDS = 16, CB_MAX_GRIDS = 16, CB_MAX_MECHANISMS = 64 };

/* One mechanism at one launch shape. */
typedef struct {
  cb_device device;
  void *stream;
  const int *gpus; /* multi-grid runs a grid on each; the first is the current device */
  int gpu_count;
  int block, blocks_per_sm;
  int repeats[2]; /* the only counts that `enqueue` will be given */

  int grid;        /* set by `prepare` */
  char note[200];  /* why the case was skipped, or a remark for its row */
  void *workspace; /* the back end's own */
} cb_sync_case;

/* What the threads saw since the last proof began. */
typedef struct {
  unsigned rounds;       /* rounds of the proof that were checked */
  unsigned stale_round;  /* a round in which a thread read stale data, or 0 */
  unsigned gave_up;      /* a spin reached its deadline */
  unsigned launch_error; /* the cudaError_t of a launch from the device */
} cb_sync_report;

typedef struct {
  /* Sizes the grid, or returns CB_SKIP with the reason in the note. */
  int (*prepare)(cb_sync_case *run);
  /* Queues that many synchronisations with nothing between them. */
  int (*enqueue)(cb_sync_case *run, int repeats);
  /* Queues rounds that pass data through the mechanism or, if `removed`, try to do without. */
  int (*prove)(cb_sync_case *run, bool removed);
} cb_sync_hooks;

enum {
  CB_SYNC_ON_CPU = 1 << 0,
  CB_SYNC_HOST_TIMED = 1 << 1, /* `enqueue` waits, so the host's clock times it */
  CB_SYNC_MANY_GPUS = 1 << 2,  /* runs once, across all the listed devices */
  CB_SYNC_DIVERGED = 1 << 3    /* each one has to bring two branches of a warp together */
};

typedef struct {
  const char *name, *scope, *summary;
  const cb_sync_hooks *hooks; /* NULL for a GPU's mechanism in a build without CUDA */
  int repeats[2];             /* the two counts whose times are differenced */
  unsigned flags;
} cb_mechanism;

/* From the narrowest scope to the widest, ending with a NULL name. */
extern const cb_mechanism cb_mechanisms[];

/* What the mechanisms of one kind of device share. */
typedef struct {
  int (*open)(cb_sync_case *run);
  int (*read_report)(cb_sync_case *run, cb_sync_report *report); /* once the work is done */
  void (*close)(cb_sync_case *run);                              /* after a failed `open` too */
} cb_sync_backend;

extern const cb_sync_backend cb_sync_gpu, cb_sync_cpu;

/* Limits of the current GPU, found by launching. Each gives 0 where nothing is allowed. */
int cb_try_cooperative_grid(void *stream, int block, int *blocks);
int cb_try_cluster(void *stream, bool cooperative, int *blocks);
int cb_try_cooperative_graph(void *stream, bool *works);

/* Whether this build's kernels can use clusters on the current GPU. */
int cb_built_for_clusters(bool *built);

/* The member of a group that writes late in a round of a proof: the last, the first, then others.
 * Everyone reads what it writes, so a barrier that lets anyone through early is caught. */
CB_INLINE unsigned cb_straggler(unsigned round, unsigned members) {
  if (round <= 2) return round == 1 ? members - 1 : 0;
  return (round * 0x9E3779B1U >> 4) % members;
}

#ifdef __cplusplus
}
#endif
