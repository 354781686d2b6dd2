/* The state of one race, shared by its stages: layout, verification, sampling and reporting. */
#ifndef COOPBENCH_MEASURE_CONTEST_H
#define COOPBENCH_MEASURE_CONTEST_H

#include "device/backend.h"
#include "measure/race.h"

typedef enum { ROLE_ENTRANT, ROLE_CUB, ROLE_CEILING } Role;

typedef struct {
  double *us;
  int count, capacity;
  double spent_s, total_mhz;
  int throttled, retakes;
  bool ungated; /* the times include the host's launch cost */
  bool done, out_of_time;
} Samples;

/* One strategy at one launch shape. */
typedef struct {
  const cb_strategy *strategy;
  Role role;
  bool live; /* still in the race; otherwise its row's status says why */
  Device *device;
  cb_problem problem;
  cb_plan plan;
  cb_buffers buffers;
  char *scratch_block; /* its scratch's allocation, if the buffers lie apart */
  Graph graph;
  uint64_t output_hash; /* of its first answer on the timed data */
  Samples samples;
  RunRow row;
} Lane;

typedef struct {
  Device *device;
  Race race;
  Span in, out;
  bool apart;          /* each buffer ends an allocation of its own, so no guard follows it */
  char *blocks[3];     /* those allocations: the reference's, the input's and the output's */
  Task task;           /* the buffers, the data now in them and its reference */
  bool users_data;     /* the input holds race.input */
  uint64_t input_hash; /* as loaded */
  uint64_t datasets;   /* how many have been loaded */
  Lane *cub, *ceiling; /* NULL if there is none */
  Lane *running;       /* to blame if the device fails now */
  Status status;
  Error error;
  int lane_count;
  Lane lanes[]; /* the entrants, in order, then the baselines */
} Contest;

#define FOR_LIVE_LANES(lane, contest)                                                              \
  for (Lane * (lane) = (contest)->lanes; (lane) < (contest)->lanes + (contest)->lane_count;        \
       (lane)++)                                                                                   \
    if ((lane)->live)

/* lane.c */
void lane_note(Lane *lane, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Takes the lane out of the race, with this as its only note. */
void lane_retire(Lane *lane, RowStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
Status lane_plan(Contest *contest, Lane *lane);
Status lane_prepare(Contest *contest, Lane *lane);
Status lane_capture(Contest *contest, Lane *lane);
Work lane_work(Lane *lane, LaunchMode launch);
Status lane_call(Contest *contest, Lane *lane, LaunchMode launch);
bool has_live_entrant(Contest *contest);
/* Fails once the user has asked to stop. */
Status keep_going(Contest *contest);

/* layout.c: places every buffer in the device's memory, and skips the lanes that do not fit. */
Status lay_out(Contest *contest);
/* Frees what was allocated for this race alone. */
void release_blocks(Contest *contest);

/* report.c */
void report(Contest *contest);

#endif
