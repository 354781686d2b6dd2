#include "core/ragged.h"

static const uint64_t LONGEST[RAGGED_KIND_COUNT] = {[RAGGED_SHORT] = 32, [RAGGED_MEDIUM] = 2048};
enum { SKEWED_MEAN = 16, SKEWED_PARTS = 8 }; /* the longest row has one of these parts */

uint64_t ragged_row_count(RaggedKind kind, uint64_t n) {
  if (kind == RAGGED_SKEWED) return groups_of(SKEWED_MEAN, n);
  return (2 * (n / LONGEST[kind])) + (n % LONGEST[kind] != 0);
}

/* Each pair of lengths sums to the longest, so they are uniform and yet sum to n. */
static void draw_uniform(uint64_t longest, const cb_problem *problem, uint64_t seed,
                         void *lengths) {
  for (uint64_t row = 0; row < problem->segments; row++) {
    uint64_t length = random_bits(seed, row / 2) % (longest + 1);
    if (row % 2) length = longest - length;
    if (row == problem->n / longest * 2) length = problem->n % longest;
    store_bits(lengths, row, offset_dtype(problem), length);
  }
}

/* The share of the elements that the `count` longest rows hold, if lengths fall as the power
 * -1 - steepness of their rank. */
static double share_of_longest(uint64_t count, uint64_t rows, double steepness) {
  return expm1(-steepness * log1p((double)count)) / expm1(-steepness * log1p((double)rows));
}

static void draw_power_law(const cb_problem *problem, void *lengths) {
  const uint64_t rows = problem->segments;
  double low = -1, high = 2;
  for (int i = 0; i < 50; i++) {
    const double middle = (low + high) / 2;
    *(share_of_longest(1, rows, middle) * SKEWED_PARTS < 1 ? &low : &high) = middle;
  }
  for (uint64_t row = 0, taken = 0; row < rows; row++) {
    const double through = (double)problem->n * share_of_longest(row + 1, rows, high);
    const uint64_t end =
        row == rows - 1 ? problem->n : lesser((uint64_t)fmax(through, (double)taken), problem->n);
    store_bits(lengths, row, offset_dtype(problem), end - taken);
    taken = end;
  }
}

void generate_offsets(RaggedKind kind, const cb_problem *problem, uint64_t seed, void *offsets) {
  const cb_dtype dtype = offset_dtype(problem);
  if (kind == RAGGED_SKEWED)
    draw_power_law(problem, offsets);
  else
    draw_uniform(LONGEST[kind], problem, random_bits(seed, 0x4A66ED), offsets);
  /* A shuffle, which replaces each length with its row's offset once it has taken it. */
  uint64_t offset = 0;
  for (uint64_t row = 0; row < problem->segments; row++) {
    const uint64_t taken = row + (random_bits(~seed, row) % (problem->segments - row));
    const uint64_t length = load_bits(offsets, taken, dtype);
    store_bits(offsets, taken, dtype, load_bits(offsets, row, dtype));
    store_bits(offsets, row, dtype, offset);
    offset += length;
  }
  store_bits(offsets, problem->segments, dtype, offset);
}

void mirror_offsets(const cb_problem *problem, void *offsets) {
  const cb_dtype dtype = offset_dtype(problem);
  for (uint64_t front = 0; 2 * front <= problem->segments; front++) {
    const uint64_t back = problem->segments - front;
    const uint64_t at_front = load_bits(offsets, front, dtype);
    store_bits(offsets, front, dtype, problem->n - load_bits(offsets, back, dtype));
    store_bits(offsets, back, dtype, problem->n - at_front);
  }
}

uint64_t longest_row(const cb_problem *problem, const Rows *rows) {
  uint64_t longest = 0;
  for (uint64_t row = 0; row < problem->segments; row++) {
    const uint64_t length = row_at(problem, rows, row).length;
    if (length > longest) longest = length;
  }
  return longest;
}
