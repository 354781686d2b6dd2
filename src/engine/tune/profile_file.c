/* Where a profile lives, and its text. docs/tuning.md describes the format. */
#include "core/buffer.h"
#include "engine/tune/profile.h"
#include "io/cache_folder.h"
#include "io/staged_file.h"
#include "io/whole_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_PROFILE_BYTES = 1 << 20, MAX_LINE = 255, RULE_WORDS = 8 };
static const char MAGIC[] = "coopbench-profile";

/* A MIG slice has its GPU's name but fewer SMs, so the count is part of the file's name. */
static void locate(const DeviceInfo *device, Profile *profile) {
  Buffer name = {0};
  for (const char *letter = device->origin.device; *letter; letter++) {
    if (!isalnum((unsigned char)*letter)) continue;
    buffer_add_char(&name, (char)tolower((unsigned char)*letter));
    if (!isalnum((unsigned char)letter[1])) buffer_add_char(&name, '-');
  }
  snprintf(profile->name, sizeof profile->name, "%s%dsm.profile", buffer_text(&name),
           device->limits.sm_count);
  buffer_free(&name);
  cache_path(profile->name, profile->path);
}

static const Job *job_named(const char *name) {
  const Job *const *job = cb_jobs;
  while (*job && strcmp((*job)->name, name) != 0) job++;
  return *job;
}

static bool read_number(const char *word, uint64_t max, uint64_t *number) {
  char *end = NULL;
  errno = 0;
  *number = strtoull(word, &end, 10);
  return isdigit((unsigned char)*word) && !*end && !errno && *number <= max;
}

static bool read_rule(char *const words[RULE_WORDS], TuningRule *rule) {
  *rule = (TuningRule){.pick = !strcmp(words[0], "pick"), .covers.job = job_named(words[1])};
  uint64_t bytes = 0;
  uint64_t block = 0;
  uint64_t grid = 0;
  if (!(rule->pick || !strcmp(words[0], "shape")) || !rule->covers.job ||
      !read_number(words[2], 8, &bytes) ||
      !read_number(words[3], UINT64_MAX, &rule->covers.first_n) ||
      !read_number(words[4], UINT64_MAX, &rule->covers.last_n) ||
      strlen(words[5]) > MAX_RULE_NAME || !read_number(words[6], 1024, &block) ||
      !read_number(words[7], INT_MAX, &grid))
    return false;
  rule->covers.element_bytes = (int)bytes;
  snprintf(rule->strategy, sizeof rule->strategy, "%s", words[5]);
  rule->block = (int)block;
  rule->grid = (int)grid;
  return __builtin_popcountll(bytes) == 1 && block % 32 == 0 &&
         rule->covers.first_n <= rule->covers.last_n;
}

static Status read_first_line(char *const *words, int count, Error *error) {
  uint64_t version = 0;
  if (count != 2 || strcmp(words[0], MAGIC) != 0 || !read_number(words[1], INT_MAX, &version))
    return fail(error, STATUS_FILE, "is damaged: it does not start with '%s'", MAGIC);
  if (version != PROFILE_VERSION)
    return fail(error, STATUS_FILE, "has version %" PRIu64 ", and this coopbench reads version %d",
                version, PROFILE_VERSION);
  return STATUS_OK;
}

static Status read_line(char *line, int number, Profile *profile, bool *ended, Error *error) {
  char *words[RULE_WORDS + 1];
  int count = 0;
  char *rest = NULL;
  while (count <= RULE_WORDS && (words[count] = strtok_r(count ? NULL : line, " \t\r", &rest)))
    count++;
  if (number == 1) return read_first_line(words, count, error);
  if (!count || words[0][0] == '#') return STATUS_OK;
  if (count == 1 && !strcmp(words[0], "end")) {
    *ended = true;
    return STATUS_OK;
  }
  if (*ended || count != RULE_WORDS || profile->count == MAX_RULES ||
      !read_rule(words, &profile->rules[profile->count]))
    return fail(error, STATUS_FILE, "is damaged at line %d", number);
  profile->count++;
  return STATUS_OK;
}

Status profile_parse(const char *text, size_t size, Profile *profile, Error *error) {
  bool ended = false;
  profile->count = 0;
  size_t at = 0;
  for (int number = 1; at < size; number++) {
    const char *newline = memchr(text + at, '\n', size - at);
    const size_t length = newline ? (size_t)(newline - text) - at : size - at;
    if (length > MAX_LINE || memchr(text + at, 0, length))
      return fail(error, STATUS_FILE, "is damaged at line %d", number);
    char line[MAX_LINE + 1] = "";
    memcpy(line, text + at, length);
    TRY(read_line(line, number, profile, &ended, error));
    at += length + 1;
  }
  return ended ? STATUS_OK : fail(error, STATUS_FILE, "is damaged: its end is missing");
}

Status profile_load(const DeviceInfo *device, Profile *profile, Error *error) {
  locate(device, profile);
  profile->on_cpu = device->index == DEVICE_CPU;
  profile->count = 0;
  if (access(profile->path, F_OK) != 0) return STATUS_OK;
  WholeFile file;
  TRY(whole_file_open(profile->path, MAX_PROFILE_BYTES, &file, error));
  const Status status = profile_parse(file.bytes, file.size, profile, error);
  whole_file_close(&file);
  if (status == STATUS_OK) return STATUS_OK;
  profile->count = 0;
  return fail(error, status, "'%s' %s", profile->path, error->message);
}

static Status stage(const Profile *profile, StagedFile *file, Error *error) {
  TRY(make_cache_folders(profile->path, "a profile", error));
  return staged_open(profile->path, true, file, error);
}

Status profile_check_writable(const Profile *profile, Error *error) {
  StagedFile file = {0};
  TRY(stage(profile, &file, error));
  staged_discard(&file);
  return STATUS_OK;
}

Status profile_save(const Profile *profile, Error *error) {
  StagedFile file = {0};
  TRY(stage(profile, &file, error));
  fprintf(file.stream, "%s %d\n# rule algo element-bytes first-n last-n strategy block grid\n",
          MAGIC, PROFILE_VERSION);
  for (const TuningRule *rule = profile->rules; rule < profile->rules + profile->count; rule++)
    fprintf(file.stream, "%s %s %d %" PRIu64 " %" PRIu64 " %s %d %d\n",
            rule->pick ? "pick" : "shape", rule->covers.job->name, rule->covers.element_bytes,
            rule->covers.first_n, rule->covers.last_n, rule->strategy, rule->block, rule->grid);
  fputs("end\n", file.stream);
  return staged_commit(&file, error);
}
