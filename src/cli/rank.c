#include "cli/rank.h"

#include "cli/numbers.h"

#include <limits.h>
#include <stdlib.h>

/* MPI comes first: mpirun inside a Slurm job inherits Slurm's variables, which describe the batch
 * script or a daemon. A batch script itself has no step, and so counts as one process. */
static const struct {
  const char *rank, *count, *local;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

static int variable_or(const char *name, int fallback) {
  const char *text = getenv(name);
  uint64_t number = 0;
  Error ignored;
  return text && !parse_number(text, 0, INT_MAX - 1, &number, &ignored) ? (int)number : fallback;
}

Rank launcher_rank(void) {
  const int slurm_local = variable_or("SLURM_LOCALID", 0);
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
    const int rank = variable_or(launchers[i].rank, -1);
    if (rank < 0) continue;
    return (Rank){.rank = rank,
                  .count = variable_or(launchers[i].count, rank + 1),
                  .local = variable_or(launchers[i].local, slurm_local)};
  }
  return (Rank){.local = slurm_local};
}
