/* Test data. Every element is a function of the seed and its index, so none is kept on the host. */
#pragma once

#include "harness/rows.h"

typedef enum {
  PATTERN_RANDOM, /* integers over their whole range, floats in (-1, 1): what is timed */
  PATTERN_WHOLE,  /* as above, but floats are whole numbers whose sums are exact */
  PATTERN_MIXED,  /* large and small whole numbers, whose sums need more than 16 bits */
  PATTERN_ZEROS,  /* or whatever else the operator passes over: see neutral_bits */
  /* For min and max. The first four plant one winner in each row, among values that are all
   * negative for max and all positive for min. */
  PATTERN_FIRST,
  PATTERN_LAST,
  PATTERN_TILE_START,
  PATTERN_TILE_END,
  PATTERN_TIES,     /* identities, then losers, then many copies of the type's extreme */
  PATTERN_IDENTITY, /* nothing but the identity */
  PATTERN_RAMP,     /* a running extreme that keeps changing along each row */
  PATTERN_NANS,     /* a ramp in which, in about half of the rows, NaNs start somewhere */
  /* For results that no data makes exact. */
  PATTERN_FRACTIONS, /* floats in (-1, 1) */
  PATTERN_SPARSE,    /* so few elements count that each of them shows */
  PATTERN_HIGH,      /* values that are far above 0, and close to each other */
  PATTERN_LOW,       /* the same, below 0 */
  PATTERN_MASKED,    /* a steep ramp after a run of -inf, which fills some rows */
  /* For strategies with CB_EXACT: see hard_sums.h. */
  PATTERN_CANCELLING, /* huge terms that cancel, with partial sums that may overflow */
  PATTERN_HALFWAY,    /* sums half way between two floats, or a tiny term away from that */
  PATTERN_EXPONENTS,  /* every exponent, subnormals included */
  PATTERN_SPANS,      /* stretches that each have their own band of exponents */
  PATTERN_SPECIALS,   /* signed zeros, infinities and NaN */
  PATTERN_COUNT
} Pattern;

typedef struct {
  Pattern pattern;
  uint64_t seed;
  Rows rows;
  bool mirrors_rows; /* ragged rows come in the opposite order, so their offsets change too */
  /* PATTERN_WHOLE has floats up to whole_limit, but for `large_odds` in 2^31 that reach
   * large_limit. Outside its window they are zero. */
  uint64_t whole_limit, large_limit, large_odds;
  uint64_t window_start, window_length;
  /* PATTERN_SPARSE deals the elements into `hands`, and only those of one hand count. */
  uint64_t hands, hand;
  int operand;      /* the input that it is for */
  unsigned factors; /* a bit for each input that is multiplied up, so that 1 is neutral in it */
  uint64_t variant; /* of a pattern of hard_sums.h, in the first row */
} TestData;

/* A few large values in each row have more bits than a narrower type holds. */
enum { LARGE_VALUES_PER_ROW = 256 };

CB_INLINE TestData make_test_data(const cb_problem *problem, Rows rows, Pattern pattern,
                                  uint64_t seed, uint64_t largest_whole) {
  const uint64_t length = rows.longest;
  /* An f32 sum is exact below 2^24. With these limits, even at weight 8, that is 12 standard
   * deviations away, unless the order of adding depends on the signs. */
  const uint64_t limit = lesser((uint64_t)fmax(1.0, 0x1p18 / sqrt((double)length)), largest_whole);
  const uint64_t large = lesser(1ULL << (problem->dtype == CB_F64 ? 32 : 13), largest_whole);
  const uint64_t odds = lesser(1 << 29, ((uint64_t)LARGE_VALUES_PER_ROW << 31) / length);
  const TestData data = {pattern,
                         seed,
                         rows,
                         false,
                         limit,
                         large,
                         odds,
                         0,
                         problem->n,
                         1,
                         0,
                         0,
                         problem->op == CB_RECURRENCE,
                         0};
  return data;
}

/* In [0, 1). */
CB_INLINE double fraction(uint64_t random) { return (double)(int64_t)(random >> 11) * 0x1p-53; }

/* In [0, limit), for a limit of at most 2^32. */
CB_INLINE uint64_t below(uint64_t limit, uint64_t random) { return ((random >> 32) * limit) >> 32; }

/* A multiple of a large power of two, inside a row that has more than one element. */
CB_INLINE uint64_t tile_edge(uint64_t length, uint64_t row_random) {
  const uint64_t tile = (uint64_t)double_from_bits(
      bits_of_double((double)lesser(length - 1, 1 << 16)) & infinity_bits(CB_F64));
  return tile * (1 + below((length - 1) / tile, row_random));
}

CB_INLINE uint64_t winner_position(Pattern pattern, uint64_t length, uint64_t row_random) {
  if (pattern == PATTERN_FIRST || length == 1) return 0;
  if (pattern == PATTERN_LAST) return length - 1;
  if (pattern == PATTERN_TILE_START || pattern == PATTERN_TILE_END)
    return tile_edge(length, row_random) - (pattern == PATTERN_TILE_END);
  return (uint64_t)(fraction(row_random) * (double)length);
}

CB_INLINE uint64_t ramp_rank(cb_dtype dtype, uint64_t position, uint64_t length,
                             uint64_t row_random, uint64_t random) {
  const double top = dtype == CB_BOOL ? 2 : (double)top_rank(dtype);
  const double height = top * (0.75 + (0.24 * fraction(row_random)));
  const double level = height * (double)(position + 1) / (double)length;
  /* Most elements lie below the ramp. If none did, the input would equal its own scan. */
  return (uint64_t)(random % 4 == 0 ? level : level * fraction(random));
}

/* An element of one of the patterns for min and max. */
CB_INLINE uint64_t extreme_element(const cb_problem *problem, const TestData *data, uint64_t index,
                                   uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  const LinePlace place = place_of(problem, &data->rows, index);
  const Row row = row_holding(problem, &data->rows, place);
  const uint64_t position = place.position - row.begin;
  const uint64_t row_random = random_bits(~data->seed, row.number);
  const uint64_t winner = winner_position(data->pattern, row.length, row_random);
  const uint64_t peak = (top_rank(dtype) / 2) - (sign_bit(dtype) / 8) - (row_random % 8);
  /* The other elements fall short of the winner by anything from one bit to half the range. */
  const uint64_t shift = (random >> 58) & ((8 * cb_dtype_size(dtype)) - 1);
  uint64_t rank = peak - 1 - ((random & ((sign_bit(dtype) / 2) - 1)) >> shift);
  if (dtype == CB_BOOL) rank = 0;

  if (data->pattern == PATTERN_IDENTITY) {
    rank = 0;
  } else if (data->pattern >= PATTERN_RAMP) {
    const bool is_first_longest = row.length == data->rows.longest && row.line == 0;
    const bool has_nans = data->pattern == PATTERN_NANS && (is_first_longest || row_random % 2);
    if (has_nans && (position == winner || (position > winner && random % 16 == 1)))
      return quiet_nan_bits(dtype, random);
    rank = ramp_rank(dtype, position, row.length, row_random, random);
  } else if (position == winner) {
    rank = data->pattern == PATTERN_TIES || dtype == CB_BOOL ? top_rank(dtype) : peak;
  } else if (problem->has_nan && !cb_propagates_nan(problem) && random % 16 == 1) {
    return quiet_nan_bits(dtype, random);
  } else if (data->pattern == PATTERN_TIES) {
    if (position <= winner / 2) rank = 0;
    if (position > winner && random % 4 == 0) rank = top_rank(dtype);
  }
  return bits_of_rank(rank, dtype, problem->op);
}

CB_INLINE bool is_in_window(const TestData *data, uint64_t index) {
  return index - data->window_start < data->window_length;
}

CB_INLINE double whole_magnitude(const TestData *data, uint64_t index, uint64_t random) {
  if (!is_in_window(data, index)) return 0;
  const bool is_large = (uint32_t)random / 2 < data->large_odds;
  return (double)(int64_t)(1 + below(is_large ? data->large_limit : data->whole_limit, random));
}

/* Ones among some large values, with so few of each that any order of adding them in f32 is exact,
 * at any weight. Beside a large value a 16-bit sum drops a one. The ones of a reduction are all
 * positive, so that its losses cannot cancel. Those of a scan are not, or its outputs would
 * overflow. */
CB_INLINE double mixed_value(const cb_problem *problem, const TestData *data, uint64_t random) {
  const double sign = random % 2 ? -1 : 1;
  const double draw = fraction(random) * (double)data->rows.longest;
  const double share = problem->steps > 1 ? 0.125 : 1;
  if (draw < fmin(1024 * share, 0.25 * (double)data->rows.longest))
    return sign * (double)(int)(4096 + (4 * (random / 2 % 1024)));
  if (draw >= 0x1p23 * share) return 0;
  return problem->algo == CB_REDUCE ? 1 : sign;
}

/* An element to add up. */
CB_INLINE uint64_t term_element(const cb_problem *problem, const TestData *data, uint64_t index,
                                uint64_t random) {
  const cb_dtype dtype = problem->dtype;
  if (data->pattern == PATTERN_ZEROS) return 0;
  if (data->pattern == PATTERN_MIXED)
    return encode_float(mixed_value(problem, data, random), dtype);
  if (!cb_dtype_is_float(dtype)) return random & all_bits(dtype);
  const double magnitude = data->pattern == PATTERN_WHOLE
                               ? whole_magnitude(data, index, random)
                               : fraction(dtype == CB_F64 ? random : random >> 40 << 40);
  return encode_float(magnitude, dtype) | ((random % 2) * sign_bit(dtype));
}
