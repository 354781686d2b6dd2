/* A race: several candidates on one problem, verified, then timed sample by sample in turn.
 *
 *   race_new, race_enter for each candidate, race_run, read their rows, race_free */
#pragma once

#include "core/geometry.h"
#include "device/call.h"
#include "engine/race/explanation.h"
#include "engine/sampler.h"

/* All that the candidates of a race have in common. */
typedef struct {
  cb_problem problem;       /* valid, and with no block or grid: each candidate has its own */
  const Geometry *geometry; /* that gave the problem its rows; needed only for ragged ones */
  CacheMode cache;
  TimingMode timing;
  LaunchMode launch;
  int busy; /* the SMs that a neighbour holds during each timed sample */
  int sms;  /* those of the green context that the race runs in, or 0 for none */
  Budget budget;
  int check_calls; /* further calls to verify, each on fresh data, on the same scratch */
  uint64_t seed;
  bool no_baseline;                  /* do not time CUB and the ceiling too */
  bool profile;                      /* one plain call each inside an NVTX range, with no times */
  bool explain;                      /* give each timed candidate its explanation */
  const void *inputs[CB_MAX_INPUTS]; /* the user's arrays in host memory, or NULL to generate */

  /* Receives the verified output of the first candidate, in order, piece by piece. May be NULL. */
  Status (*dump)(void *context, const void *bytes, size_t size, Error *error);
  void *dump_context;
} Setup;

/* Why a candidate is in the race. The baselines, CUB and the ceilings, get no rows of their own. */
typedef enum { ROLE_ENTERED, ROLE_CUB, ROLE_CEILING } Role;

typedef struct Race Race;

/* One strategy at one launch shape. It is live, or still in the race, while its row is ROW_OK. */
typedef struct {
  RunRow row;
  Role role;
  Race *race;
  Call call;
  Graph graph;
  uint64_t output_hash;             /* of its first answer on the timed data */
  double tolerances[PATTERN_COUNT]; /* of a float sum on each kind of data: see rounding.h */
  double least_error;  /* of its answers on the timed data, as max_rel_error is the most */
  uint64_t worst_ulps; /* of those answers, if the race has an exact reference */
  double longest_call_s;
  bool saw_edits; /* in its last sample, where samples alternate: see key.h */
  Hold hold;      /* of its neighbour, from the timed samples on */
  Series series;
  Explanation explanation;
} Candidate;

typedef struct {
  ArrayShape shape;
  Region memory;
} DeviceArray;

enum { KEPT_KEYS = 2 };

/* An answer key, and the inputs that it is for. */
typedef struct {
  AnswerKey key;
  bool is_filled;
  TestData data;
  uint64_t serial; /* of the edits */
} KeptKey;

struct Race {
  ARRAY(Candidate) candidates; /* those entered, in order, then the baselines */
  bool complete;               /* if not, the rows of the live candidates hold nothing yet */
  bool can_restart;            /* it ended at an exception, so the others can race again */

  /* The rest belongs to the stages. */
  Device *device;
  Setup setup;
  const Job *job;
  DeviceArray arrays[CB_MAX_INPUTS + 1]; /* the inputs, then the output */
  DeviceArray *output;
  bool apart;                /* each buffer ends an allocation of its own, so no guard follows it */
  ARRAY(char *) allocations; /* those, which last only as long as the race */
  Task task;                 /* the buffers, the data now in them and its reference */
  Rows rows;                 /* as the host sees them */
  void *offsets;             /* the memory of ragged ones */
  bool offsets_are_mirrored;
  TestData first_data;       /* what the candidates were checked on first */
  uint64_t input_hash;       /* as loaded */
  uint64_t loads, edit_sets; /* how many times new data has been loaded, and edited */
  int warm_ups;              /* the checked calls of each candidate before its capture */
  KeptKey keys[KEPT_KEYS];
  bool exact_tree_is_current; /* it is worked out only when a check needs it */
  void *host_memory;          /* for the reference of a plugin's operator */
  Candidate *cub, *ceiling;   /* NULL if there is none */
  Candidate *running;         /* to blame if the device fails now */
  Error error;
};

/* A row that names the setup and its origin, with no strategy and nothing measured. */
RunRow blank_run_row(const Device *device, const Setup *setup);

Race *race_new(Device *device, const Setup *setup);

/* A block or grid of 0 leaves it to the strategy, which may enter more than once. The result is
 * valid until the next entry. A candidate with no strategy must be given a skipped row. */
Candidate *race_enter(Race *race, const cb_strategy *strategy, int block, int grid);

/* Skipped and wrong rows are no failure. After STATUS_DEVICE the candidate at fault has an error
 * row, and the device is unusable unless the race can_restart. */
Status race_run(Race *race, Error *error);

/* Takes NULL too. After a hang it frees nothing, since the work may still be using it. */
void race_free(Race *race);

static inline bool is_live(const Candidate *candidate) { return candidate->row.status == ROW_OK; }

/* Whether its answers must be those of the exact reference, bit for bit. */
static inline bool must_be_exact(const Candidate *candidate) {
  return (candidate->call.strategy->flags & CB_EXACT) &&
         has_exact_reference(&candidate->call.problem);
}
