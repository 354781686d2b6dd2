/* `coopbench internal`: what Python asks of this program, so that it repeats neither the columns,
 * nor the verdict, nor the paths. Help does not list it, and it may change in any release. */
#include "cli/command.h"
#include "cli/installation.h"
#include "core/size_bands.h"
#include "core/stats.h"
#include "core/verdict.h"
#include "results/schema.h"

#include <stdio.h>
#include <stdlib.h>

/* The samples that an interval needs and the ends of the size bands, then a line for each column:
 * SCHEMA,NAME,DEFAULT,IS_NUMBER,IN_CASE,OF_CANDIDATE and any choices. No word has a comma. */
static void print_schemas(void) {
  printf("%d,%d,%d\n", SAMPLES_FOR_INTERVAL, MOST_SMALL_N, LEAST_LARGE_N);
  for (const Schema *schema = schemas; schema < schemas + SCHEMA_COUNT; schema++)
    for (int i = 0; i < schema->column_count; i++) {
      const Column *column = &schema->columns[i];
      printf("%s,%s,%s,%d,%d,%d", schema->command, column->name,
             column->fallback ? column->fallback : "",
             column->kind == KIND_COUNT || column->kind == KIND_REAL,
             (column->flags & COLUMN_CASE) != 0, (column->flags & COLUMN_CANDIDATE) != 0);
      for (int j = 0; j < column->choice_count; j++) printf(",%s", column->choices[j]);
      putchar('\n');
    }
}

static void print_places(Standing *standings, size_t count) {
  static const char *const kinds[] = {[VERDICT_UNOPPOSED] = "unopposed",
                                      [VERDICT_UNSURE] = "unsure",
                                      [VERDICT_WINNER] = "winner",
                                      [VERDICT_TIE] = "tie"};
  const Verdict verdict = judge_race(standings, count);
  for (size_t i = 0; i < count; i++)
    printf("%s,%d\n", kinds[verdict.kind], standings[i].place == PLACE_LEADING);
}

/* STRATEGY,PICKED,SAMPLES MEDIAN CI_LOW CI_HIGH */
static bool parse_standing(char *line, Standing *standing) {
  standing->strategy = strsep(&line, ",");
  standing->picked = strsep(&line, ",");
  if (!line) return false;
  standing->time.samples = (int)strtol(line, &line, 10);
  standing->time.median = strtod(line, &line);
  standing->time.ci_low = strtod(line, &line);
  standing->time.ci_high = strtod(line, &line);
  return !*line;
}

/* Reads a line for each candidate, and an empty line after each race. Answers each candidate's
 * line with the race's verdict, and 1 if the candidate leads, else 0. */
static Status judge_races(Error *error) {
  static ARRAY(Standing) race;
  static char *input;
  if (getdelim(&input, &(size_t){0}, '\0', stdin) < 0) return STATUS_OK;
  for (char *rest = input; rest;) {
    char *line = strsep(&rest, "\n");
    if (*line) {
      PUSH(race, (Standing){0});
      if (!parse_standing(line, &race.items[race.count - 1]))
        return fail(error, STATUS_USAGE, "'%.100s' is not a candidate with a time", line);
    } else if (race.count) {
      print_places(race.items, race.count);
      race.count = 0;
    }
  }
  return STATUS_OK;
}

static Status print_engine(Error *error) {
  const char *path = "";
  TRY(find_engine(&path, error));
  fputs(path, stdout);
  return STATUS_OK;
}

static Status answer(Arguments arguments, Error *error) {
  const char *question = arguments.operand_count == 1 ? arguments.operands[0] : "";
  if (strcmp(question, "judge") == 0) return judge_races(error);
  if (strcmp(question, "engine") == 0) return print_engine(error);
  if (strcmp(question, "schemas") != 0)
    return fail(error, STATUS_USAGE, "internal takes schemas, judge or engine");
  print_schemas();
  return STATUS_OK;
}

const Command internal_command = {.name = "internal",
                                  .summary = "Answer the Python package; not for scripts",
                                  .operands = "schemas|judge|engine",
                                  .run = answer};
