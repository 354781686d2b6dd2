/* The rows of all files, reduced to what a comparison needs. */
#include "compare/comparison.h"
#include "core/stats.h"
#include "io/terminal.h"
#include "results/naming.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  Comparison *comparison;
  InputFile file;
  Buffer key;
  size_t without_interval, waited;
} DatasetLoader;

static CaseDetail detail_of(const Column *column) {
  if (column->flags & COLUMN_CANDIDATE) return OF_CASE;
  return column->field == FIELD_N ? OF_RACE : OF_SETTING;
}

static void list_columns(Comparison *self, SchemaId id) {
  self->schema = id;
  int count = 0;
  for (CaseDetail detail = 0; detail < DETAIL_COUNT; detail++) {
    for (int i = 0; i < schemas[id].column_count; i++) {
      const Column *column = &schemas[id].columns[i];
      if (!(column->flags & COLUMN_CASE) || detail_of(column) != detail) continue;
      self->columns[count++] = column;
      if (column->field != FIELD_BLOCKS_PER_SM || count < 2) continue;
      /* compare/1 has it before the grid, which precedes it in the schema. */
      self->columns[count - 1] = self->columns[count - 2];
      self->columns[count - 2] = column;
    }
    self->column_counts[detail] = count;
  }
}

/* Names match in any letter case, and with `_` for `-`. */
static void fold_names(Buffer *key, size_t start) {
  for (size_t i = start; i < key->size; i++) key->bytes[i] = (char)fold_name_letter(key->bytes[i]);
}

/* Adds the cells of the setting or the candidate to the loader's key, and takes the key. */
static uint32_t intern_cells(DatasetLoader *loader, const Record *record, CaseDetail detail,
                             InternTable *table) {
  Buffer *key = &loader->key;
  for (int i = 0; i < loader->comparison->column_counts[OF_CASE]; i++) {
    const Column *column = loader->comparison->columns[i];
    if (detail_of(column) != detail) continue;
    const char *cell = record_case_cell(record, column->field);
    const size_t start = key->size;
    buffer_add_bytes(key, cell, strlen(cell) + 1);
    if (column->field == FIELD_SCOPE) fold_names(key, start);
  }
  if (detail == OF_CASE) fold_names(key, 0);
  const uint32_t id = intern(table, key->bytes, key->size);
  key->size = 0;
  return id;
}

static void read_time(DatasetLoader *loader, const Record *record, Timing *timing) {
  static const CaseOutcome outcomes[] = {[ROW_OK] = CASE_TIMED,
                                         [ROW_WRONG] = CASE_WRONG,
                                         [ROW_SKIPPED] = CASE_SKIPPED,
                                         [ROW_ERROR] = CASE_FAILED};
  const Summary written = record_time(record);
  const double median = written.median;
  Summary *time = &timing->time;
  *time = no_summary();
  timing->outcome = outcomes[record_status(record)];
  if (timing->outcome == CASE_TIMED && !isfinite(median)) timing->outcome = CASE_UNTIMED;
  if (timing->outcome != CASE_TIMED) return;
  *time = written;
  loader->waited += record_waited(record);
  if (time->ci_low <= median && median <= time->ci_high) return;
  time->ci_low = time->ci_high = median;
  loader->without_interval++;
}

static void load_row(DatasetLoader *loader, Record record) {
  Comparison *self = loader->comparison;
  if (!self->timings.count) list_columns(self, record.schema);
  Timing timing = {.n = strtoull(record.cells[FIELD_N], NULL, 10),
                   .side = side_of_row(self, loader->file.source, &record),
                   .picked = intern_text(&self->picks, record.cells[FIELD_PICKED])};
  for (Field field = 0; field < FIELD_COUNT; field++)
    if (self->options.ignored[field]) record.cells[field] = "";
  timing.setting = intern_cells(loader, &record, OF_SETTING, &self->settings);
  add_candidate_title(&record, &loader->key);
  buffer_add_char(&loader->key, '\0');
  timing.candidate = intern_cells(loader, &record, OF_CASE, &self->candidates);
  read_time(loader, &record, &timing);
  PUSH(self->timings, timing);
}

static Status load_file(DatasetLoader *loader, Error *error) {
  const char *path = loader->file.path;
  SCOPED(reader_close) Reader reader = {0};
  TRY(reader_open(&reader, path, error));
  bool has_rows = false;
  while (!reader.has_ended) {
    TRY(reader_next(&reader, error));
    has_rows |= reader.record != NULL;
    TRY(select_row(loader->comparison->options.selection, &reader, error));
    if (reader.record) load_row(loader, *reader.record);
  }
  if (has_rows) return STATUS_OK;
  /* A job that died leaves such a file among the others. Only a gate must not pass over it. */
  if (loader->file.is_in_folder && isnan(loader->comparison->options.fail_above)) {
    add_warning(loader->comparison, lasting_text("%s has no rows", path));
    return STATUS_OK;
  }
  return fail(error, STATUS_USAGE, "nothing to compare: %s has no rows", path);
}

static Status load_files(DatasetLoader *loader, Error *error) {
  const CompareOptions *options = &loader->comparison->options;
  for (size_t i = 0; i < options->inputs.files.count; i++) {
    loader->file = options->inputs.files.items[i];
    TRY(load_file(loader, error));
  }
  return check_selection(options->selection, error);
}

/* A folder often holds both kinds of results. Those of `run` are taken, if there are any. */
static Status load_one_schema(DatasetLoader *loader, Error *error) {
  const CompareOptions *options = &loader->comparison->options;
  Selection *selection = options->selection;
  if (selection->is_asked || !options->inputs.has_folder) return load_files(loader, error);
  selection->schema = SCHEMA_RUN;
  selection->is_asked = true;
  TRY(load_files(loader, error));
  if (!selection->passed[SCHEMA_RUN]) {
    selection->schema = SCHEMA_SYNC;
    return load_files(loader, error);
  }
  if (selection->passed[SCHEMA_SYNC])
    print_message("leaving out the results of sync; --schema sync compares those");
  return STATUS_OK;
}

/* Strategies are judged against one of them, which a filter on their names must not remove. */
static void keep_baseline_strategy(const CompareOptions *options) {
  Filter *filter = find_filter(options->selection, "strategy");
  /* The sides are not known before the rows are read. */
  if (!filter || options->outliers || !compares_strategies(options, true)) return;
  PUSH(filter->values,
       (WantedValue){.text = options->baseline ? options->baseline : "cub", .is_found = true});
}

#define ORDER_BY(a, b)                                                                             \
  if ((a) != (b)) return (a) < (b) ? -1 : 1

static int by_case(const void *left, const void *right) {
  const Timing *a = left;
  const Timing *b = right;
  ORDER_BY(a->setting, b->setting);
  ORDER_BY(a->n, b->n);
  ORDER_BY(a->candidate, b->candidate);
  ORDER_BY(a->side, b->side);
  ORDER_BY(a->outcome, b->outcome);
  return (a->time.median > b->time.median) - (a->time.median < b->time.median);
}

static int by_side(const void *left, const void *right) {
  ORDER_BY(((const Timing *)left)->side, ((const Timing *)right)->side);
  return by_case(left, right);
}

void sort_by_side(Comparison *self) {
  qsort(self->timings.items, self->timings.count, sizeof(Timing), by_side);
}

bool same_case(const Timing *a, const Timing *b) {
  return a->setting == b->setting && a->n == b->n && a->candidate == b->candidate;
}

bool same_race_on_side(const Timing *a, const Timing *b) {
  return a->setting == b->setting && a->n == b->n && a->side == b->side;
}

static bool is_repeat(const Timing *a, const Timing *b) {
  return same_case(a, b) && a->side == b->side;
}

bool next_group(const Comparison *self, bool (*alike)(const Timing *, const Timing *),
                TimingGroup *group) {
  const Timing *end = self->timings.items + self->timings.count;
  group->first = group->end = group->end ? group->end : self->timings.items;
  while (group->end < end && alike(group->first, group->end)) group->end++;
  return group->first < end;
}

/* The median of the repeats' medians, with an interval that spans theirs. The fastest repeat
 * says what `auto` picked. */
static Timing pooled(TimingGroup repeats) {
  const Timing *first = repeats.first;
  Timing pool = *first;
  Summary *time = &pool.time;
  size_t count = 1;
  for (; first + count < repeats.end && first[count].outcome == pool.outcome; count++) {
    time->ci_low = fmin(time->ci_low, first[count].time.ci_low);
    time->ci_high = fmax(time->ci_high, first[count].time.ci_high);
    time->samples = (int)fmin(time->samples + first[count].time.samples, SAMPLES_FOR_INTERVAL);
  }
  time->median = (first[(count - 1) / 2].time.median + first[count / 2].time.median) / 2;
  return pool;
}

static void pool_repeats(Comparison *self, size_t without_interval) {
  size_t kept = 0, repeated = 0, too_few = 0;
  for (TimingGroup repeats = {0}; next_group(self, is_repeat, &repeats);) {
    const Timing pool = pooled(repeats);
    repeated += repeats.end - repeats.first > 1;
    too_few += pool.outcome == CASE_TIMED && !has_interval(&pool.time);
    self->timings.items[kept++] = pool;
  }
  self->timings.count = kept;
  if (repeated)
    add_warning(
        self,
        lasting_text("cases that one side holds more than once are pooled (%zu); --by label keeps "
                     "labelled runs apart",
                     repeated));
  if (without_interval)
    add_warning(self,
                lasting_text("rows with no usable interval are judged by their median alone (%zu)",
                             without_interval));
  if (too_few)
    add_warning(
        self, lasting_text(
                  "times from fewer than %d samples have no 95%% interval, so they neither win nor "
                  "lose (%zu); measure with more --reps",
                  SAMPLES_FOR_INTERVAL, too_few));
}

Status load_timings(Comparison *self, Error *error) {
  DatasetLoader loader = {.comparison = self};
  keep_baseline_strategy(&self->options);
  const Status status = load_one_schema(&loader, error);
  buffer_free(&loader.key);
  TRY(status);
  if (!self->timings.count)
    return fail(error, STATUS_USAGE, "nothing to compare: no file has rows of that schema");
  pool_cards_of_folders(self);
  name_sides(self);
  qsort(self->timings.items, self->timings.count, sizeof(Timing), by_case);
  pool_repeats(self, loader.without_interval);
  if (loader.waited)
    add_warning(self,
                lasting_text("rows that waited for a neighbour show how long it stayed (%zu); "
                             "--busy 0 leaves them out",
                             loader.waited));
  return STATUS_OK;
}

static const char *next_cell(const char *cell) { return cell + strlen(cell) + 1; }

const char *candidate_title(const Comparison *self, uint32_t candidate) {
  return interned(&self->candidates, candidate);
}

const char *candidate_name(const Comparison *self, uint32_t candidate) {
  return next_cell(candidate_title(self, candidate));
}

void add_case_headings(const Comparison *self, CaseDetail detail, Section *section) {
  for (int i = 0; i < self->column_counts[detail]; i++) {
    const Column *column = self->columns[i];
    const Style style = column_is_numeric(column) ? STYLE_CONTEXT_COUNT : STYLE_CONTEXT;
    add_heading(section, column->name, style)->is_later = column_is_later(self->schema, column);
  }
}

Record case_of(const Comparison *self, const Timing *timing, char n[NUMBER_SIZE]) {
  Record record = {.schema = self->schema};
  const char *setting = interned(&self->settings, timing->setting);
  const char *candidate = candidate_name(self, timing->candidate);
  for (int i = 0; i < self->column_counts[OF_CASE]; i++) {
    if (detail_of(self->columns[i]) == OF_RACE) continue;
    const char **cell = detail_of(self->columns[i]) == OF_SETTING ? &setting : &candidate;
    record.cells[self->columns[i]->field] = *cell;
    *cell = next_cell(*cell);
  }
  record.cells[FIELD_N] = format_count(timing->n, n);
  return record;
}

void add_case_cells(const Comparison *self, const Timing *timing, CaseDetail detail,
                    Section *section) {
  char n[NUMBER_SIZE];
  const Record record = case_of(self, timing, n);
  for (int i = 0; i < self->column_counts[detail]; i++)
    add_cell(section, record.cells[self->columns[i]->field]);
}
