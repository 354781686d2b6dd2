/* This process's place in a Slurm or MPI job. */
#ifndef COOPBENCH_CLI_RANK_H
#define COOPBENCH_CLI_RANK_H

/* All 0 outside a job. */
typedef struct {
  int rank, count;
  int local; /* the rank among those on this node */
} Rank;

Rank launcher_rank(void);

#endif
