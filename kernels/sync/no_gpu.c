/* A build without CUDA opens no GPU, so none of these is reached. */
#include "sync/sync.h"

enum { NO_DEVICE = 100 }; /* cudaErrorNoDevice */

const cb_sync_backend cb_sync_gpu = {0};

int cb_try_cooperative_grid(void *stream, int block, int *blocks) {
  (void)stream, (void)block, (void)blocks;
  return NO_DEVICE;
}

int cb_try_cluster(void *stream, bool cooperative, int *blocks) {
  (void)stream, (void)cooperative, (void)blocks;
  return NO_DEVICE;
}

int cb_try_cooperative_graph(void *stream, bool *works) {
  (void)stream, (void)works;
  return NO_DEVICE;
}

int cb_built_for_clusters(bool *built) {
  (void)built;
  return NO_DEVICE;
}
