/* Floats are summed in double, a block at a time, so rounding errors grow with the block's length
 * and the number of blocks rather than with their product. Integers are summed unsigned, to wrap.
 */
#include "loops.h"

#include "half.h"

#include <string.h>

enum {
  BLOCK = 4096, /* elements */
  LANES = 16    /* independent accumulators, which the compiler keeps in vector registers */
};

#define PASTE(name, dtype) name##_##dtype
#define EXPAND_AND_PASTE(name, dtype) PASTE(name, dtype)
#define TYPED(name) EXPAND_AND_PASTE(name, DTYPE)

/* Inlined so that constant arguments vanish from the loop. */
#define SPECIALISED static inline __attribute__((always_inline))
#define EACH_LANE _Pragma("omp simd") for (size_t lane = 0; lane < LANES; lane++)

/* Strict, so that a NaN never wins and the first of equals does. */
#define BEATS(max, value, best) ((max) ? (value) > (best) : (value) < (best))

/* An integer is never one. */
#define IS_NAN(value) isnan((double)(value))

static bool seeks_max(cb_op op) { return op == CB_MAX || op == CB_ARGMAX; }

static size_t block_length(size_t count, size_t at) {
  return count - at < BLOCK ? count - at : BLOCK;
}

// NOLINTBEGIN(readability-duplicate-include, bugprone-signed-char-misuse)
#define DTYPE f32
#define ELEMENT float
#define VALUE float
#define SUM_RESULT float
#include "loops_template.h"

#define DTYPE f64
#define ELEMENT double
#define VALUE double
#define SUM_RESULT double
#include "loops_template.h"

#define DTYPE f16
#define ELEMENT uint16_t
#define VALUE float
#define SUM_RESULT float
#define LOAD f16_to_float
#define STORE float_to_f16
#include "loops_template.h"

#define DTYPE bf16
#define ELEMENT uint16_t
#define VALUE float
#define SUM_RESULT float
#define LOAD bf16_to_float
#define STORE float_to_bf16
#include "loops_template.h"

#define DTYPE i8
#define ELEMENT int8_t
#define VALUE int8_t
#define SUM_RESULT uint32_t
#define LOWEST INT8_MIN
#define HIGHEST INT8_MAX
#include "loops_template.h"

#define DTYPE u8
#define ELEMENT uint8_t
#define VALUE uint8_t
#define SUM_RESULT uint32_t
#define LOWEST 0
#define HIGHEST UINT8_MAX
#include "loops_template.h"

#define DTYPE i16
#define ELEMENT int16_t
#define VALUE int16_t
#define SUM_RESULT uint32_t
#define LOWEST INT16_MIN
#define HIGHEST INT16_MAX
#include "loops_template.h"

#define DTYPE u16
#define ELEMENT uint16_t
#define VALUE uint16_t
#define SUM_RESULT uint32_t
#define LOWEST 0
#define HIGHEST UINT16_MAX
#include "loops_template.h"

#define DTYPE i32
#define ELEMENT int32_t
#define VALUE int32_t
#define SUM_RESULT uint32_t
#define LOWEST INT32_MIN
#define HIGHEST INT32_MAX
#include "loops_template.h"

#define DTYPE u32
#define ELEMENT uint32_t
#define VALUE uint32_t
#define SUM_RESULT uint32_t
#define LOWEST 0
#define HIGHEST UINT32_MAX
#include "loops_template.h"

#define DTYPE i64
#define ELEMENT int64_t
#define VALUE int64_t
#define SUM_RESULT uint64_t
#define LOWEST INT64_MIN
#define HIGHEST INT64_MAX
#include "loops_template.h"

#define DTYPE u64
#define ELEMENT uint64_t
#define VALUE uint64_t
#define SUM_RESULT uint64_t
#define LOWEST 0
#define HIGHEST UINT64_MAX
#include "loops_template.h"

#define DTYPE boolean
#define ELEMENT uint8_t
#define VALUE uint8_t
#define SUM_RESULT uint32_t
#define LOWEST 0
#define HIGHEST 1
#include "loops_template.h"

// NOLINTEND(readability-duplicate-include, bugprone-signed-char-misuse)

const Loops *cpu_loops(cb_dtype dtype) {
  static const Loops *const loops[CB_DTYPE_COUNT] = {
      [CB_F32] = &loops_f32,     [CB_F64] = &loops_f64, [CB_F16] = &loops_f16,
      [CB_BF16] = &loops_bf16,   [CB_I8] = &loops_i8,   [CB_U8] = &loops_u8,
      [CB_I16] = &loops_i16,     [CB_U16] = &loops_u16, [CB_I32] = &loops_i32,
      [CB_U32] = &loops_u32,     [CB_I64] = &loops_i64, [CB_U64] = &loops_u64,
      [CB_BOOL] = &loops_boolean};
  return loops[dtype];
}
