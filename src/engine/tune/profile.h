/* A tuning profile: launch shapes and picks for `auto` that beat the defaults on one GPU model. */
#pragma once

#include "device/device.h"
#include "workloads/workload.h"

#include <limits.h>

enum { PROFILE_VERSION = 1, MAX_RULES = 2048, MAX_RULE_NAME = 63 };

/* The problems that a rule covers. */
typedef struct {
  const Job *job;
  int element_bytes;
  uint64_t first_n, last_n;
} Coverage;

typedef struct {
  bool pick; /* `auto` runs this; otherwise it is the named strategy's own shape */
  Coverage covers;
  char strategy[MAX_RULE_NAME + 1];
  int block, grid;
} TuningRule;

typedef struct {
  char path[PATH_MAX], name[320]; /* the path is "" where the user has no home */
  bool on_cpu;
  int count;
  TuningRule rules[MAX_RULES];
} Profile;

/* With no file the profile is empty. It is empty after a failure too, and can still be saved. */
Status profile_load(const DeviceInfo *device, Profile *profile, Error *error);
Status profile_parse(const char *text, size_t size, Profile *profile, Error *error);

/* Makes the folder if need be, and replaces the file in one step. */
Status profile_save(const Profile *profile, Error *error);

/* Fails as profile_save would, but leaves the file as it is. */
Status profile_check_writable(const Profile *profile, Error *error);

/* The sizes from first_n to last_n of problems like this one. */
Coverage coverage_of(const cb_problem *problem, uint64_t first_n, uint64_t last_n);

/* Puts these rules in place of all that overlap `covered`. */
void profile_replace(Profile *profile, Coverage covered, const TuningRule *rules, int count);

/* The rule for the strategy called `name` on this problem, or NULL. */
const TuningRule *find_rule(const Profile *profile, const cb_problem *problem, const char *name);

/* What the rule says to run. Never NULL for a rule from find_rule. */
const cb_strategy *rule_strategy(const Profile *profile, const TuningRule *rule);
