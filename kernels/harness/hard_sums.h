/* Test data that only an exact sum gets right.
 *
 * A row has up to three planted terms among noise. Where the noise cancels, they alone are the
 * row's sum. Each pattern has several variants, which successive rows take in turn. Exponents here
 * are the biased fields of the input's type, so 0 is that of the subnormals. */
#pragma once

#include "harness/long_sum.h"
#include "harness/test_data.h"

enum { MOST_PLANTED = 3 };

/* The variants of PATTERN_HALFWAY are every choice of these three, and then two at overflow. */
enum { TIE_BREAKS = 3, TIE_NEIGHBOURS = 2, TIE_DISTANCES = 2 };
enum { FINITE_TIES = TIE_BREAKS * TIE_NEIGHBOURS * TIE_DISTANCES };

enum {
  HUGE_NEARBY,
  HUGE_FAR_APART,
  OVERFLOWING,
  OVERFLOWING_TO_HUGE,
  OVERFLOWING_FOR_GOOD,
  CANCELLING_VARIANTS
};
enum { ALL_CANCELLING, ALL_RISING, ALL_AT_RANDOM, SUBNORMAL, BARELY_NORMAL, EXPONENT_VARIANTS };
enum { NARROW_BANDS, MIDDLING_BANDS, ONE_MIDDLING_BAND, BAND_KINDS };
enum { CANCELS_NOWHERE, CANCELS_NEARBY, CANCELS_FAR_APART, REACHES };
enum {
  MINUS_ZEROS,
  ONE_PLUS_ZERO,
  OPPOSITES_AMONG_ZEROS,
  ONE_INFINITY,
  INFINITY_AGAINST_OVERFLOW,
  BOTH_INFINITIES,
  ONE_NAN,
  SPECIAL_VARIANTS
};

CB_INLINE bool is_hard_sum(Pattern pattern) { return pattern >= PATTERN_CANCELLING; }

CB_INLINE uint64_t variant_count(Pattern pattern) {
  switch (pattern) {
  case PATTERN_CANCELLING: return CANCELLING_VARIANTS;
  case PATTERN_HALFWAY: return FINITE_TIES + 2;
  case PATTERN_EXPONENTS: return EXPONENT_VARIANTS;
  case PATTERN_SPANS: return (uint64_t)BAND_KINDS * REACHES;
  default: return SPECIAL_VARIANTS;
  }
}

typedef struct {
  cb_dtype dtype, output;
  Pattern pattern;
  int variant;
  int top; /* the greatest finite exponent */
  uint64_t length;
  uint64_t random;
  uint64_t sign; /* the bit, or 0 */
} HardRow;

/* From `low` to `high`, both included. */
CB_INLINE int between(int low, int high, uint64_t random) {
  return low + (int)below((uint64_t)(high - low) + 1, random);
}

CB_INLINE uint64_t random_float(const HardRow *row, int low, int high, uint64_t random) {
  const uint64_t exponent = (uint64_t)between(low < 0 ? 0 : low, high, random_bits(random, 0));
  return (random & (sign_bit(row->dtype) | mantissa_mask(row->dtype))) |
         (exponent << mantissa_bits(row->dtype));
}

/* `count` times 2^place least subnormals. */
CB_INLINE uint64_t multiple_of_power(const HardRow *row, int count, int place) {
  return encode_float(ldexp((double)count, place + least_exponent(row->dtype)), row->dtype);
}

/* A power of two from 32 to 2^17, so that some stretches hold many tiles and some tiles many
 * stretches. A row has several. */
CB_INLINE uint64_t stretch_length(const HardRow *row) {
  const int most = (int)lesser((uint64_t)highest_bit((row->length / 4) | 1), 17);
  const int least = most > 13 && row->variant % 2 == 0 ? 13 : (int)lesser((uint64_t)most, 5);
  return 1ULL << between(least, most, random_bits(row->random, 1));
}

typedef struct {
  int low, high;
} Band;

/* The exponents of the stretch that holds term `number`. Their sums seldom overflow. */
CB_INLINE Band band_at(const HardRow *row, uint64_t number) {
  const int kind = row->variant % BAND_KINDS, highest = row->top - (row->top / 8);
  const uint64_t stretch = kind == ONE_MIDDLING_BAND ? 0 : number / stretch_length(row);
  const uint64_t random = random_bits(row->random + 2, stretch);
  const int span =
      (int)lesser(kind == NARROW_BANDS ? between(0, 8, random) : between(20, 120, random), highest);
  const int low = between(0, highest - span, random_bits(random, 0));
  const Band band = {low, low + span};
  return band;
}

/* The exponent of the large term of a tie. */
CB_INLINE int tie_exponent(const HardRow *row) {
  const int least =
      (int)lesser((uint64_t)(row->top + mantissa_bits(row->output) + 4) / 2, row->top);
  if (row->variant >= FINITE_TIES) return row->top;
  return between(least, least < row->top ? row->top - 1 : least, random_bits(row->random, 2));
}

/* The place of half a unit in the output's last place there. */
CB_INLINE int half_place(const HardRow *row) {
  const int place = tie_exponent(row) - 2 + mantissa_bits(row->dtype) - mantissa_bits(row->output);
  return place > 1 ? place : 1;
}

/* An even number, then one or three halves of its last place, then what may break the tie. At
 * overflow the first is the greatest number. */
CB_INLINE uint64_t tie_term(const HardRow *row, int which) {
  const int variant = row->variant, exponent = tie_exponent(row), half = half_place(row);
  const bool overflows = variant >= FINITE_TIES;
  if (which == 0 && overflows) return infinity_bits(row->dtype) - 1;
  if (which == 0)
    return random_float(row, exponent, exponent, row->random) & (sign_bit(row->dtype) - 2);
  if (which == 1) return multiple_of_power(row, variant / TIE_BREAKS % 2 ? 3 : 1, half);
  if (variant % TIE_BREAKS == 0) return 0;
  const bool is_near = variant < FINITE_TIES / TIE_DISTANCES;
  const int place = is_near ? between(half > 64 ? half - 64 : 0, half - 1, row->random) : 0;
  return multiple_of_power(row, variant % TIE_BREAKS == 1 ? -1 : 1, place);
}

CB_INLINE uint64_t special_term(const HardRow *row, int which) {
  const uint64_t minus = sign_bit(row->dtype), infinity = infinity_bits(row->dtype);
  const uint64_t sign = row->sign ^ (which ? minus : 0);
  switch (row->variant) {
  case MINUS_ZEROS: return minus;
  case ONE_PLUS_ZERO: return 0;
  case OPPOSITES_AMONG_ZEROS: return random_float(row, 0, row->top, row->random) ^ sign;
  case INFINITY_AGAINST_OVERFLOW: return infinity | (sign ^ minus);
  case ONE_NAN: return infinity | sign | (1ULL << below(mantissa_bits(row->dtype), row->random));
  default: return infinity | sign;
  }
}

CB_INLINE uint64_t planted_count(const HardRow *row) {
  if (row->pattern == PATTERN_HALFWAY) return lesser(MOST_PLANTED, row->length);
  if (row->pattern != PATTERN_SPECIALS) return row->length == 2 ? 2 : 1;
  const bool is_pair = row->variant == OPPOSITES_AMONG_ZEROS || row->variant == BOTH_INFINITIES;
  return lesser(1 + is_pair, row->length);
}

/* Term `number` of the noise, before any of it is made to cancel. */
CB_INLINE uint64_t noise_term(const HardRow *row, uint64_t number) {
  const uint64_t random = random_bits(~row->random, number), minus = sign_bit(row->dtype);
  const int top = row->top, variant = row->variant;
  const uint64_t huge = (random_float(row, top, top, random) & ~minus) | row->sign;
  switch (row->pattern) {
  case PATTERN_CANCELLING:
    return variant >= OVERFLOWING ? huge : random_float(row, top / 2, top - 1, random);
  case PATTERN_HALFWAY: return multiple_of_power(row, between(-2, 2, random), half_place(row));
  case PATTERN_EXPONENTS: {
    const int level = (int)((double)top * (double)(number + 1) / (double)row->length);
    if (variant == ALL_RISING) return random_float(row, level - 3, level, random);
    return random_float(row, 0,
                        variant == SUBNORMAL       ? 0
                        : variant == BARELY_NORMAL ? 2
                                                   : top,
                        random);
  }
  case PATTERN_SPANS: {
    const Band band = band_at(row, number);
    return random_float(row, band.low, band.high, random);
  }
  default:
    if (variant <= OPPOSITES_AMONG_ZEROS) return minus;
    return variant == INFINITY_AGAINST_OVERFLOW ? huge : random_float(row, 0, top / 2, random);
  }
}

/* A small one hides no error in the noise. */
CB_INLINE uint64_t planted_term(const HardRow *row, int which) {
  if (row->pattern == PATTERN_HALFWAY) return tie_term(row, which) ^ row->sign;
  if (row->pattern == PATTERN_SPECIALS) return special_term(row, which);
  Band band = {0, row->pattern == PATTERN_EXPONENTS ? 0 : row->top / 4};
  if (row->pattern == PATTERN_CANCELLING && row->variant == OVERFLOWING_TO_HUGE)
    band.low = band.high = row->top;
  if (row->pattern == PATTERN_SPANS && row->variant % BAND_KINDS == ONE_MIDDLING_BAND)
    band.low = band.high = band_at(row, 0).low;
  return random_float(row, band.low, band.high, random_bits(row->random + 1, (uint64_t)which));
}

/* The noise adds up to 0 in each run of this many terms. 0 if it does not cancel. */
CB_INLINE uint64_t cancelling_reach(const HardRow *row) {
  const uint64_t nearby = 3 * stretch_length(row);
  switch (row->pattern) {
  case PATTERN_CANCELLING:
    if (row->variant == OVERFLOWING_FOR_GOOD) return 0;
    return row->variant == HUGE_NEARBY ? nearby : row->length;
  case PATTERN_HALFWAY: return lesser(nearby, 96);
  case PATTERN_EXPONENTS: return row->variant == ALL_CANCELLING ? nearby : 0;
  case PATTERN_SPANS:
    if (row->variant / BAND_KINDS == CANCELS_NOWHERE) return 0;
    return row->variant / BAND_KINDS == CANCELS_NEARBY ? nearby : row->length;
  default: return 0;
  }
}

/* The first third of a run is noise, and the others take away its high and its low bits. Mere
 * opposites would hide an error that treats both signs alike. Two terms left over are opposites. */
CB_INLINE uint64_t cancelling_term(const HardRow *row, uint64_t number, uint64_t count,
                                   uint64_t reach) {
  const cb_dtype dtype = row->dtype;
  const uint64_t start = number / reach * reach, run = lesser(reach, count - start);
  const uint64_t third = run / 3, offset = number - start;
  const uint64_t part = offset < 3 * third ? offset / third : 3;
  const uint64_t term = noise_term(row, (start / 3) + (part < 3 ? offset - (part * third) : third));
  if (part == 3) return run % 3 == 1 ? 0 : term ^ (offset + 1 == run ? sign_bit(dtype) : 0);
  const uint64_t high = term & ~(mantissa_mask(dtype) >> (mantissa_bits(dtype) / 2));
  if (part == 2) return encode_float(decode_float(high, dtype) - decode_float(term, dtype), dtype);
  return part == 0 ? term : high ^ sign_bit(dtype);
}

CB_INLINE uint64_t hard_sum_element(const cb_problem *problem, const TestData *data,
                                    uint64_t index) {
  const cb_dtype dtype = problem->dtype;
  const LinePlace place = place_of(problem, &data->rows, index);
  const Row holder = row_holding(problem, &data->rows, place);
  const uint64_t random = random_bits(~data->seed, holder.number);
  const HardRow row = {dtype,
                       cb_output_dtype(problem),
                       data->pattern,
                       (int)((data->variant + holder.number) % variant_count(data->pattern)),
                       (int)(infinity_bits(dtype) >> mantissa_bits(dtype)) - 1,
                       holder.length,
                       random,
                       random_bits(random, 0) & sign_bit(dtype)};
  /* Each planted term has its own share of the row, and they come in any rotation. */
  const uint64_t planted = planted_count(&row), share = row.length / planted;
  const uint64_t position = place.position - holder.begin;
  const uint64_t own = lesser(position / share, planted - 1);
  const uint64_t site =
      (own * share) + (uint64_t)(fraction(random_bits(random, 8 + own)) * (double)share);
  if (position == site) return planted_term(&row, (int)((own + (random % 6)) % planted));
  const uint64_t number = position - own - (position > site), reach = cancelling_reach(&row);
  return reach ? cancelling_term(&row, number, row.length - planted, reach)
               : noise_term(&row, number);
}
