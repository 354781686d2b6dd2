/* A scan rounds after every term, so neither adding nor rounding may walk the limbs.
 *
 * Limbs are signed. A term changes two, which are then brought within half the radix. Their carry
 * rests in the next limb, where 2^56 terms would add up to only another sixteenth of the radix.
 * So no carry ripples, the highest limb of any run has that run's sign, and rounding reads three.
 */
#include "superaccumulator.h"

enum {
  BATCH = 64,                      /* terms between carries; a limb would overflow after 127 */
  UNIT_POSITION = LIMB_BITS + 1074 /* of the bit that is worth 1; the lowest limb stays empty */
};
enum { SEEN_TERM = 1, SEEN_NOT_MINUS_ZERO = 2, SEEN_PLUS_INF = 4, SEEN_MINUS_INF = 8 };
enum { SEEN_NAN = SEEN_PLUS_INF | SEEN_MINUS_INF };

static const int64_t RADIX = (int64_t)1 << LIMB_BITS;

typedef struct {
  int fraction_bits, least_position; /* the latter is that of the least subnormal */
  uint64_t sign, infinity;
} FloatLayout;

static const FloatLayout layouts[] = {
    [CB_F32] = {23, UNIT_POSITION - 149, 0x80000000, 0x7F800000},
    [CB_F64] = {52, UNIT_POSITION - 1074, 0x8000000000000000, 0x7FF0000000000000},
    [CB_F16] = {10, UNIT_POSITION - 24, 0x8000, 0x7C00},
    [CB_BF16] = {7, UNIT_POSITION - 133, 0x8000, 0x7F80}};

static inline uint64_t load(cb_dtype dtype, const void *array, uint64_t index) {
  if (dtype == CB_F64) return ((const uint64_t *)array)[index];
  return dtype == CB_F32 ? ((const uint32_t *)array)[index] : ((const uint16_t *)array)[index];
}

static inline void store(cb_dtype dtype, void *array, uint64_t index, uint64_t bits) {
  if (dtype == CB_F64)
    ((uint64_t *)array)[index] = bits;
  else if (dtype == CB_F32)
    ((uint32_t *)array)[index] = (uint32_t)bits;
  else
    ((uint16_t *)array)[index] = (uint16_t)bits;
}

static inline int highest_bit(uint64_t bits) { return 63 - __builtin_clzll(bits); }

/* Adds a term to two limbs, without carrying. Returns a bit for each of them. */
static inline uint64_t deposit(Superaccumulator *sum, FloatLayout layout, uint64_t bits) {
  const uint64_t magnitude = bits & ~layout.sign;
  const bool negative = bits & layout.sign;
  sum->seen |= SEEN_TERM | (bits == layout.sign ? 0 : SEEN_NOT_MINUS_ZERO);
  if (magnitude >= layout.infinity) {
    sum->seen |= magnitude > layout.infinity ? SEEN_NAN : SEEN_PLUS_INF << negative;
    return 0;
  }
  const uint64_t exponent = magnitude >> layout.fraction_bits, scale = exponent - (exponent > 0);
  const int64_t significand =
      (int64_t)(magnitude - (scale << layout.fraction_bits)) * (1 - (2 * negative));
  const unsigned position = layout.least_position + (unsigned)scale;
  const unsigned limb = position / LIMB_BITS, shift = position % LIMB_BITS;
  sum->limbs[limb] += (int64_t)(((uint64_t)significand << shift) % RADIX);
  sum->limbs[limb + 1] += significand >> (LIMB_BITS - shift);
  return (uint64_t)3 << limb;
}

static inline void set_limb(Superaccumulator *sum, int limb, int64_t value) {
  sum->limbs[limb] = value;
  sum->in_use = (sum->in_use & ~CB_BIT(limb)) | ((uint64_t)(value != 0) << limb);
}

/* Brings every limb from the lowest changed one to the highest within half the radix. */
static inline void propagate_carries(Superaccumulator *sum, uint64_t changed) {
  if (!changed) return;
  int limb = __builtin_ctzll(changed);
  int64_t value = sum->limbs[limb];
  while (changed >> limb) {
    const int64_t carry = (value + (RADIX / 2)) >> LIMB_BITS;
    set_limb(sum, limb, value - (carry * RADIX));
    value = sum->limbs[++limb] + carry;
  }
  set_limb(sum, limb, value);
}

/* 56 to 58 bits of a magnitude. The last is set if any below it are, which rounds as they would. */
typedef struct {
  uint64_t bits;
  int position; /* of the last bit */
  bool negative;
} LeadingBits;

/* The limbs under the highest two only break ties, so they count as half a unit of the second. */
static inline LeadingBits leading_bits(const Superaccumulator *sum) {
  const int top = highest_bit(sum->in_use);
  const int64_t rest = sum->limbs[highest_bit((sum->in_use & (CB_BIT(top - 1) - 1)) | 1)];
  const int64_t sign = sum->limbs[top] < 0 ? -1 : 1;
  const int64_t halves = sign * ((2 * sum->limbs[top - 1]) + (rest > 0) - (rest < 0));
  const uint64_t high = (sign * sum->limbs[top]) - (halves < 0);
  const uint64_t low = (uint64_t)halves % (2 * RADIX);
  const int shift = highest_bit(high | 1);
  const bool sticky = low & (CB_BIT(shift) - 1);
  return (LeadingBits){(high << (LIMB_BITS + 1 - shift)) | (low >> shift) | sticky,
                       ((top - 1) * LIMB_BITS) - 1 + shift, sign < 0};
}

static inline uint64_t round_to_even(LeadingBits value, FloatLayout layout) {
  const int above_least =
      value.position + highest_bit(value.bits) - layout.fraction_bits - layout.least_position;
  const int scale = above_least > 0 ? above_least : 0;
  const int dropped = layout.least_position + scale - value.position;
  const uint64_t nudge = CB_BIT(dropped - 1) - 1 + ((value.bits >> dropped) & 1);
  /* The significand's leading bit adds one to the exponent, and so does rounding up past it. */
  const uint64_t bits =
      ((uint64_t)scale << layout.fraction_bits) + ((value.bits + nudge) >> dropped);
  return (value.negative ? layout.sign : 0) | (bits < layout.infinity ? bits : layout.infinity);
}

static inline uint64_t rounded(const Superaccumulator *sum, FloatLayout layout) {
  switch (sum->seen & SEEN_NAN) {
  case SEEN_NAN: return layout.infinity | CB_BIT(layout.fraction_bits - 1);
  case SEEN_PLUS_INF: return layout.infinity;
  case SEEN_MINUS_INF: return layout.sign | layout.infinity;
  default: break;
  }
  if (sum->in_use) return round_to_even(leading_bits(sum), layout);
  return sum->seen == SEEN_TERM ? layout.sign : 0;
}

void add_terms(Superaccumulator *restrict sum, cb_dtype dtype, const void *terms, uint64_t count) {
  const FloatLayout layout = layouts[dtype];
  for (uint64_t i = 0; i < count;) {
    const uint64_t end = count - i > BATCH ? i + BATCH : count;
    uint64_t changed = 0;
    for (; i < end; i++) changed |= deposit(sum, layout, load(dtype, terms, i));
    propagate_carries(sum, changed);
  }
}

void add_sum(Superaccumulator *sum, const Superaccumulator *other) {
  for (int limb = 0; limb < LIMB_COUNT; limb++) sum->limbs[limb] += other->limbs[limb];
  sum->seen |= other->seen;
  propagate_carries(sum, other->in_use);
}

void store_rounded(const Superaccumulator *sum, cb_dtype dtype, void *out) {
  store(dtype, out, 0, rounded(sum, layouts[dtype]));
}

void scan_terms(Superaccumulator *restrict sum, cb_dtype dtype, bool inclusive, const void *terms,
                void *out, uint64_t count) {
  const FloatLayout layout = layouts[dtype];
  uint64_t before = rounded(sum, layout);
  for (uint64_t i = 0; i < count; i++) {
    propagate_carries(sum, deposit(sum, layout, load(dtype, terms, i)));
    const uint64_t after = rounded(sum, layout);
    store(dtype, out, i, inclusive ? after : before);
    before = after;
  }
}
