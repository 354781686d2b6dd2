/* The sides of a comparison: who they are, what they are called and how they measured. */
#ifndef COOPBENCH_COMPARE_SIDES_H
#define COOPBENCH_COMPARE_SIDES_H

#include "base/intern.h"
#include "compare/report.h"

enum { METHOD_COUNT = 5 };

/* Its texts are those of its first row, by their number in Sides.texts. */
typedef struct {
  int file;
  uint32_t name, model, host, device_id, label;
  uint64_t methods[METHOD_COUNT]; /* a bit for each value seen */
} Side;

/* Starts zeroed. */
typedef struct {
  ARRAY(Side) all;
  InternTable keys, texts, method_values[METHOD_COUNT];
  Buffer key;
} Sides;

uint32_t side_of_row(Sides *sides, const CompareOptions *options, int file, const Record *record);

/* Gives each the shortest kind of name that tells them all apart. */
void name_sides(Sides *sides, const CompareOptions *options);

static inline const char *side_name(const Sides *sides, uint32_t side) {
  return interned(&sides->texts, sides->all.items[side].name);
}

/* Sets the side that each is compared with: the baseline, or the same card in the baseline's
 * file. A side that is compared with none gets NO_ID. */
Status choose_baselines(const Sides *sides, const CompareOptions *options, uint32_t *baselines,
                        Error *error);

void warn_of_methods(const Sides *sides, Report *report);
void sides_free(Sides *sides);

#endif
