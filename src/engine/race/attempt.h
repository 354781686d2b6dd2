/* One call of a candidate, with all that comes before it and the inspection after it. */
#pragma once

#include "engine/race/data.h"

typedef enum {
  CALL_PLAIN,
  CALL_ALONE,    /* every stream gets time to finish */
  CALL_AS_TIMED, /* with the race's cache state and timing, so perhaps a batch */
  CALL_PROFILED  /* inside a profiler range */
} Manner;

typedef struct {
  Manner manner;
  LaunchMode launch;
  Prefill output;
  int inspects;   /* INSPECT_ flags; 0 leaves the findings empty */
  Sample *sample; /* receives the time of a CALL_AS_TIMED; may be NULL */
} Attempt;

/* The plainest attempt: on a stream, with only its answer inspected. */
static const Attempt LONE_CALL = {CALL_ALONE, LAUNCH_STREAM, OUTPUT_POISONED, INSPECT_ANSWER};

/* Concludes nothing: check.h does that. */
Status make_attempt(Candidate *candidate, Attempt attempt, Findings *found);

/* How many of several attempts on the same data find no fault. */
Status count_right(Candidate *candidate, Attempt attempt, int attempts, int *right);

/* The byte that the candidate's output is poisoned with until its next check. */
uint8_t poison_of(const Candidate *candidate);
