#include "compare/dataset.h"

#include "measure/stats.h"

#include <math.h>
#include <stdlib.h>

const Field setting_fields[SCHEMA_COUNT][11] = {
    {FIELD_ALGO, FIELD_OP, FIELD_DTYPE, FIELD_SEGMENTS, FIELD_STEPS, FIELD_OFFSET, FIELD_CACHE,
     FIELD_TIMING, FIELD_LAUNCH, FIELD_INPUT, FIELD_COUNT},
    {FIELD_SCOPE, FIELD_BLOCK, FIELD_BLOCKS_PER_SM, FIELD_GRID, FIELD_COUNT}};
const Field entrant_fields[SCHEMA_COUNT][4] = {
    {FIELD_STRATEGY, FIELD_BLOCK_ASKED, FIELD_GRID_ASKED, FIELD_COUNT},
    {FIELD_STRATEGY, FIELD_COUNT}};

typedef struct {
  Dataset *data;
  SchemaChoice choice;
  int file;
  Buffer key;
  size_t rows_read, without_interval;
} Loader;

static uint32_t intern_cells(Loader *loader, InternTable *table, const Record *record,
                             const Field *fields) {
  Buffer *key = &loader->key;
  key->size = 0;
  for (; *fields != FIELD_COUNT; fields++) {
    const bool ignored = loader->data->options->ignored[*fields];
    const bool is_name = *fields == FIELD_STRATEGY || *fields == FIELD_SCOPE;
    for (const char *at = ignored ? "" : record_case_cell(record, *fields); *at; at++)
      buffer_add_char(key, (char)(is_name ? fold_name_letter(*at) : *at));
    buffer_add_char(key, '\0');
  }
  return intern(table, key->bytes, key->size);
}

static void read_time(Loader *loader, const Record *record, Timing *timing) {
  static const Outcome outcomes[] = {
      [ROW_OK] = TIMED, [ROW_WRONG] = WRONG, [ROW_SKIPPED] = SKIPPED, [ROW_ERROR] = FAILED};
  timing->outcome = outcomes[record_status(record)];
  timing->median = timing->low = timing->high = NAN;
  if (timing->outcome != TIMED) return;
  const double median = cell_value(record->cells[FIELD_MEDIAN]);
  if (!isfinite(median)) {
    timing->outcome = UNTIMED;
    return;
  }
  timing->median = median;
  /* A file without the column is taken at its word: fmin passes over NAN. */
  timing->samples = (int)fmin(cell_value(record->cells[FIELD_SAMPLES]), SAMPLES_FOR_INTERVAL);
  timing->low = cell_value(record->cells[FIELD_CI_LOW]);
  timing->high = cell_value(record->cells[FIELD_CI_HIGH]);
  if (timing->low <= median && median <= timing->high) return;
  timing->low = timing->high = median;
  loader->without_interval++;
}

static Status load_row(void *context, const Reading *reading, Error *error) {
  Loader *loader = context;
  Dataset *data = loader->data;
  const Record *record = reading->record;
  bool wanted = false;
  loader->rows_read++;
  TRY(choose_schema(&loader->choice, reading, &wanted, error));
  if (!wanted) return STATUS_OK;
  Timing timing = {
      .n = strtoull(record->cells[FIELD_N], NULL, 10),
      .setting = intern_cells(loader, &data->settings, record, setting_fields[record->schema]),
      .entrant = intern_cells(loader, &data->entrants, record, entrant_fields[record->schema]),
      .side = side_of_row(&data->sides, data->options, loader->file, record)};
  read_time(loader, record, &timing);
  PUSH(data->timings, timing);
  return STATUS_OK;
}

#define ORDER_BY(a, b)                                                                             \
  if ((a) != (b)) return (a) < (b) ? -1 : 1

static int by_case(const void *left, const void *right) {
  const Timing *a = left;
  const Timing *b = right;
  ORDER_BY(a->setting, b->setting);
  ORDER_BY(a->n, b->n);
  ORDER_BY(a->entrant, b->entrant);
  ORDER_BY(a->side, b->side);
  ORDER_BY(a->outcome, b->outcome);
  return (a->median > b->median) - (a->median < b->median);
}

static int by_side(const void *left, const void *right) {
  ORDER_BY(((const Timing *)left)->side, ((const Timing *)right)->side);
  return by_case(left, right);
}

void sort_by_side(Dataset *data) {
  qsort(data->timings.items, data->timings.count, sizeof(Timing), by_side);
}

bool same_case(const Timing *a, const Timing *b) {
  return a->setting == b->setting && a->n == b->n && a->entrant == b->entrant;
}

bool same_race_on_side(const Timing *a, const Timing *b) {
  return a->setting == b->setting && a->n == b->n && a->side == b->side;
}

static bool is_repeat(const Timing *a, const Timing *b) {
  return same_case(a, b) && a->side == b->side;
}

size_t run_length(const Dataset *data, size_t start,
                  bool (*alike)(const Timing *, const Timing *)) {
  const Timing *timings = data->timings.items;
  size_t end = start + 1;
  while (end < data->timings.count && alike(&timings[start], &timings[end])) end++;
  return end - start;
}

/* The median of the repeats' medians, with an interval that spans theirs. */
static Timing pooled(const Timing *repeats, size_t count) {
  Timing pool = repeats[0];
  size_t alike = 1;
  for (; alike < count && repeats[alike].outcome == pool.outcome; alike++) {
    pool.low = fmin(pool.low, repeats[alike].low);
    pool.high = fmax(pool.high, repeats[alike].high);
    pool.samples = (int)fmin(pool.samples + repeats[alike].samples, SAMPLES_FOR_INTERVAL);
  }
  pool.median = (repeats[(alike - 1) / 2].median + repeats[alike / 2].median) / 2;
  return pool;
}

/* Returns how many cases were repeated. */
static size_t pool_repeats(Dataset *data) {
  size_t kept = 0;
  size_t repeated = 0;
  for (size_t at = 0, count = 0; at < data->timings.count; at += count) {
    count = run_length(data, at, is_repeat);
    repeated += count > 1;
    data->timings.items[kept++] = pooled(&data->timings.items[at], count);
  }
  data->timings.count = kept;
  return repeated;
}

static Summary summary_of(const Timing *timing) {
  return (Summary){.samples = timing->samples,
                   .median = timing->median,
                   .ci_low = timing->low,
                   .ci_high = timing->high};
}

static bool has_too_few(const Timing *timing) {
  const Summary summary = summary_of(timing);
  return timing->outcome == TIMED && !has_interval(&summary);
}

static void warn_of_few_samples(const Dataset *data, Report *report) {
  size_t count = 0;
  for (size_t i = 0; i < data->timings.count; i++) count += has_too_few(&data->timings.items[i]);
  if (!count) return;
  Buffer text = {0};
  buffer_printf(&text,
                "times from fewer than %d samples have no 95%% interval, so they neither win nor "
                "lose (%zu); measure with more --reps",
                SAMPLES_FOR_INTERVAL, count);
  add_warning(report, &text);
}

static Status load_file(Loader *loader, Error *error) {
  const char *path = loader->data->options->paths[loader->file];
  const size_t before = loader->rows_read;
  TRY(read_results(path, &(ReadHandler){.on_row = load_row, .context = loader}, error));
  if (loader->rows_read > before) return STATUS_OK;
  return fail(error, STATUS_USAGE, "nothing to compare: %s has no rows", path);
}

Status dataset_load(Dataset *data, const CompareOptions *options, Report *report, Error *error) {
  *data = (Dataset){.options = options};
  Loader loader = {.data = data, .choice = options->schema};
  Status status = STATUS_OK;
  for (; loader.file < options->path_count && !status; loader.file++)
    status = load_file(&loader, error);
  buffer_free(&loader.key);
  TRY(status);
  data->schema = loader.choice.schema;
  if (!data->timings.count)
    return fail(error, STATUS_USAGE, "nothing to compare: no file has rows of that schema");
  name_sides(&data->sides, options);
  qsort(data->timings.items, data->timings.count, sizeof(Timing), by_case);
  const size_t repeated = pool_repeats(data);
  Buffer text = {0};
  if (repeated) {
    buffer_printf(&text,
                  "cases that one side holds more than once are pooled (%zu); --by label keeps "
                  "labelled runs apart",
                  repeated);
    add_warning(report, &text);
  }
  if (loader.without_interval) {
    buffer_printf(&text, "rows with no usable interval are judged by their median alone (%zu)",
                  loader.without_interval);
    add_warning(report, &text);
  }
  warn_of_few_samples(data, report);
  return STATUS_OK;
}

void dataset_free(Dataset *data) {
  intern_free(&data->settings);
  intern_free(&data->entrants);
  sides_free(&data->sides);
  free(data->timings.items);
}

bool can_judge(const Timing *a, const Timing *b) { return !has_too_few(a) && !has_too_few(b); }

bool beats(const Timing *a, const Timing *b) {
  const Summary first = summary_of(a);
  const Summary second = summary_of(b);
  return clearly_faster(&first, &second);
}

double time_ratio(double time, double baseline) {
  return time > 0 && baseline > 0 ? time / baseline : NAN;
}
