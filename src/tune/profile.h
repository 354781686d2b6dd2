/* A tuning profile: launch shapes and picks for `auto` that beat the defaults on one GPU model. */
#ifndef COOPBENCH_TUNE_PROFILE_H
#define COOPBENCH_TUNE_PROFILE_H

#include "measure/race.h"

#include <limits.h>

enum { PROFILE_VERSION = 1, MAX_RULES = 2048, MAX_RULE_NAME = 63 };

/* The problems that a rule covers. */
typedef struct {
  bool scan;
  int element_bytes;
  uint64_t first_n, last_n;
} Cell;

typedef struct {
  bool pick; /* `auto` runs this; otherwise it is the named strategy's own shape */
  Cell cell;
  char strategy[MAX_RULE_NAME + 1];
  int block, grid;
} Rule;

typedef struct {
  char folder[PATH_MAX], name[320]; /* the folder is "" where the user has no home */
  bool on_cpu;
  int count;
  Rule rules[MAX_RULES];
} Profile;

typedef struct {
  Entrant entrant;
  char note[480]; /* what the profile did, or "" if nothing */
} Tuned;

/* With no file the profile is empty. It is empty after a failure too, and can still be saved. */
Status profile_load(const DeviceInfo *device, Profile *profile, Error *error);
Status profile_parse(const char *text, size_t size, Profile *profile, Error *error);

/* Makes the folder if need be, and replaces the file in one step. */
Status profile_save(const Profile *profile, Error *error);

/* Fails as profile_save would, but leaves the file as it is. */
Status profile_check_writable(const Profile *profile, Error *error);

/* Puts these rules in place of all that overlap the cell. */
void profile_replace(Profile *profile, Cell cell, const Rule *rules, int count);

/* What to race for the strategy called `name`. A shape that the user gave is never changed. */
Tuned profile_apply(const Profile *profile, const cb_problem *problem, const char *name,
                    Entrant entrant);

#endif
