/* The table of mechanisms. A new one is its hooks, in its family's file, and a row here. */
#include "sync/sync.h"

/* Weak, so that a build without CUDA still knows every name. */
__attribute__((weak)) extern const cb_sync_hooks cb_sync_syncwarp, cb_sync_tile, cb_sync_coalesced,
    cb_sync_shuffle, cb_sync_ballot, cb_sync_match, cb_sync_atomic, cb_sync_aggregated_atomic,
    cb_sync_block, cb_sync_cluster, cb_sync_grid, cb_sync_software, cb_sync_launch,
    cb_sync_cooperative_launch, cb_sync_dependent_launch, cb_sync_graph, cb_sync_stream_event,
    cb_sync_host, cb_sync_multi_grid, cb_sync_device_launch;

extern const cb_sync_hooks cb_sync_omp_barrier, cb_sync_fork_join;

/* The counts put 0.01 to 3 ms between the two timings. Those of kernels unrolled 32 times are
 * multiples of 32, and those of launches fit behind the timer's gate. */
/* clang-format off */
const cb_mechanism cb_mechanisms[] = {
  {"syncwarp", "warp", "__syncwarp() between two branches of a warp",
   &cb_sync_syncwarp, {128, 2176}, CB_SYNC_DIVERGED},
  {"tile", "warp", "sync() of a tile of 8 lanes, between two branches",
   &cb_sync_tile, {128, 2176}, CB_SYNC_DIVERGED},
  {"coalesced", "warp", "sync() of a coalesced group, between two branches",
   &cb_sync_coalesced, {128, 2176}, CB_SYNC_DIVERGED},
  {"shuffle", "warp", "__shfl_sync()",
   &cb_sync_shuffle, {128, 4224}, 0},
  {"ballot", "warp", "__ballot_sync()",
   &cb_sync_ballot, {128, 4224}, 0},
  {"match", "warp", "__match_any_sync() on four distinct values",
   &cb_sync_match, {128, 2176}, 0},
  {"atomic", "warp", "every lane takes a ticket with its own atomicAdd()",
   &cb_sync_atomic, {32, 288}, 0},
  {"aggregated-atomic", "warp", "one lane takes the tickets of all, and shuffles them out",
   &cb_sync_aggregated_atomic, {32, 288}, 0},
  {"block", "block", "__syncthreads()",
   &cb_sync_block, {128, 4224}, 0},
  {"cluster", "cluster", "sync() of a cluster of 8 blocks",
   &cb_sync_cluster, {64, 1088}, 0},
  {"grid", "grid", "grid.sync() of cooperative groups",
   &cb_sync_grid, {50, 550}, 0},
  {"software", "grid", "coopbench's own release/acquire barrier",
   &cb_sync_software, {50, 550}, 0},
  {"launch", "kernel", "the boundary between two kernels of a stream",
   &cb_sync_launch, {20, 120}, 0},
  {"cooperative-launch", "kernel", "the boundary between two cooperative kernels",
   &cb_sync_cooperative_launch, {20, 120}, 0},
  {"dependent-launch", "kernel", "programmatic dependent launch",
   &cb_sync_dependent_launch, {20, 120}, 0},
  {"graph", "kernel", "an edge between two kernels of a graph",
   &cb_sync_graph, {20, 120}, 0},
  {"stream-event", "kernel", "an event between kernels in two streams",
   &cb_sync_stream_event, {8, 58}, 0},
  {"host", "kernel", "the host waits for one kernel, then launches the next",
   &cb_sync_host, {8, 58}, CB_SYNC_HOST_TIMED},
  {"device-launch", "kernel", "the boundary between two kernels launched by a kernel",
   &cb_sync_device_launch, {8, 58}, 0},
  {"multi-grid", "multi-grid", "a barrier between cooperative grids, one per listed device",
   &cb_sync_multi_grid, {50, 350}, CB_SYNC_HOST_TIMED | CB_SYNC_MANY_GPUS},
  {"omp-barrier", "cpu", "OpenMP's barrier",
   &cb_sync_omp_barrier, {20, 220}, CB_SYNC_HOST_TIMED | CB_SYNC_ON_CPU},
  {"fork-join", "cpu", "the end of one OpenMP parallel region and the start of the next",
   &cb_sync_fork_join, {20, 220}, CB_SYNC_HOST_TIMED | CB_SYNC_ON_CPU},
  {0}
};
/* clang-format on */

_Static_assert(sizeof cb_mechanisms / sizeof *cb_mechanisms <= CB_MAX_MECHANISMS, "too many");
