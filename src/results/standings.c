#include "results/standings.h"

#include "measure/stats.h"
#include "results/number.h"

#include <stdlib.h>

static int by_median(const void *left, const void *right) {
  const double a = ((const Standing *)left)->time.median;
  const double b = ((const Standing *)right)->time.median;
  return (a > b) - (a < b);
}

static void swap(Standing *a, Standing *b) {
  const Standing held = *a;
  *a = *b;
  *b = held;
}

static bool mentions(const char *note, const char *name) {
  static const char name_letters[] = "abcdefghijklmnopqrstuvwxyz0123456789-";
  for (const char *at = note; *at; at += *at != '\0') {
    const size_t length = strspn(at, name_letters);
    if (length == strlen(name) && strncmp(at, name, length) == 0) return true;
    at += length;
  }
  return false;
}

/* `auto` runs the very kernel that its note names, so their tie would hide a winner. */
static bool repeats_another(const Standing *row, const Standing *rows, size_t count) {
  if (strcmp(row->strategy, "auto") != 0) return false;
  for (size_t i = 0; i < count; i++)
    if (strcmp(rows[i].strategy, "auto") != 0 && mentions(row->note, rows[i].strategy) &&
        !clearly_faster(&row->time, &rows[i].time))
      return true;
  return false;
}

static void add_name(Buffer *out, const Standing *row) {
  buffer_add(out, row->strategy);
  if (row->block) buffer_printf(out, " block %d", row->block);
  if (row->grid) buffer_printf(out, " grid %d", row->grid);
}

static void add_winner(Buffer *out, const Standing *rows) {
  char number[NUMBER_SIZE];
  const double ratio = rows[1].time.median / rows[0].time.median;
  buffer_add(out, "Winner: ");
  add_name(out, &rows[0]);
  buffer_printf(out, ", %sx as fast as ", format_fixed(ratio, ratio < 1.01 ? 3 : 2, number));
  add_name(out, &rows[1]);
  buffer_add(out, ".");
}

void add_verdict(Buffer *out, Standing *rows, size_t count) {
  for (size_t i = count; i-- > 0;)
    if (repeats_another(&rows[i], rows, count)) swap(&rows[i], &rows[--count]);
  if (count < 2) return;
  for (size_t i = 0; i < count; i++) {
    if (has_interval(&rows[i].time)) continue;
    buffer_printf(out, "No verdict: a 95%% interval needs at least %d samples.",
                  SAMPLES_FOR_INTERVAL);
    return;
  }
  qsort(rows, count, sizeof *rows, by_median);
  size_t leaders = 1;
  for (size_t i = 1; i < count; i++)
    if (!clearly_faster(&rows[0].time, &rows[i].time)) swap(&rows[leaders++], &rows[i]);
  if (leaders == 1) {
    add_winner(out, rows);
    return;
  }
  buffer_add(out, "Tie: ");
  for (size_t i = 0; i < leaders; i++) {
    if (i) buffer_add(out, i + 1 < leaders ? ", " : " and ");
    add_name(out, &rows[i]);
  }
  buffer_add(out, " (their intervals overlap).");
}
