/* The loops of one dtype. loops.c includes this file once for each, having defined:
 *   DTYPE            its name, which ends the names defined here
 *   ELEMENT          its type in memory
 *   VALUE            the type that elements are compared in; LOAD and STORE convert, if they differ
 *   SUM_RESULT       the type of a sum reduction's result
 *   LOWEST, HIGHEST  for integers only
 */
#ifdef HIGHEST
#define SUM SUM_RESULT
#define FIELD whole
#else
#define SUM double
#define FIELD real
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#endif
#ifndef LOAD
#define LOAD(element) (element)
#define STORE(value) (ELEMENT)(value)
#endif

static Partial TYPED(identity)(cb_op op) {
  if (op == CB_SUM) return (Partial){.FIELD = 0};
  return (Partial){.FIELD = seeks_max(op) ? LOWEST : HIGHEST};
}

/* A partial is a NaN only if that propagates. */
static Partial TYPED(combine)(cb_op op, Partial earlier, Partial later) {
  if (op == CB_SUM) return (Partial){.FIELD = earlier.FIELD + later.FIELD};
  if (IS_NAN(later.FIELD) && !IS_NAN(earlier.FIELD)) return later;
  return BEATS(seeks_max(op), (VALUE)later.FIELD, (VALUE)earlier.FIELD) ? later : earlier;
}

SPECIALISED SUM TYPED(block_sum)(const ELEMENT *in, size_t count, SUM weight) {
  SUM sum = 0;
  size_t i = 0;
  if (count >= LANES) {
    SUM lanes[LANES] = {0};
    for (; i + LANES <= count; i += LANES) {
      EACH_LANE lanes[lane] += weight * (SUM)LOAD(in[i + lane]);
    }
    EACH_LANE sum += lanes[lane];
  }
  for (; i < count; i++) sum += weight * (SUM)LOAD(in[i]);
  return sum;
}

SPECIALISED VALUE TYPED(better)(bool max, VALUE best, VALUE value) {
  return BEATS(max, value, best) ? value : best;
}

SPECIALISED VALUE TYPED(block_extreme)(const ELEMENT *in, size_t count, bool max) {
  VALUE best = max ? LOWEST : HIGHEST;
  size_t i = 0;
  if (count >= LANES) {
    VALUE lanes[LANES];
    EACH_LANE lanes[lane] = best;
    for (; i + LANES <= count; i += LANES) {
      EACH_LANE lanes[lane] = TYPED(better)(max, lanes[lane], LOAD(in[i + lane]));
    }
    EACH_LANE best = TYPED(better)(max, best, lanes[lane]);
  }
  for (; i < count; i++) best = TYPED(better)(max, best, LOAD(in[i]));
  return best;
}

static Partial TYPED(sum)(const ELEMENT *in, size_t length, uint32_t weight) {
  SUM sum = 0;
  for (size_t at = 0; at < length; at += BLOCK) {
    const size_t count = block_length(length, at);
    sum += weight == 1 ? TYPED(block_sum)(in + at, count, 1)
                       : TYPED(block_sum)(in + at, count, weight);
  }
  return (Partial){.FIELD = sum};
}

/* How many elements come before a NaN that propagates. */
static size_t TYPED(before_nan)(const cb_problem *problem, const ELEMENT *in, size_t length) {
  size_t count = cb_propagates_nan(problem) ? 0 : length;
  while (count < length && !IS_NAN(LOAD(in[count]))) count++;
  return count;
}

/* Only the winning block is searched for the index, so argmin is as fast as min. */
static Partial TYPED(extreme)(cb_op op, const ELEMENT *in, size_t length, uint64_t position) {
  const bool max = seeks_max(op);
  VALUE best = max ? LOWEST : HIGHEST;
  size_t winner = length;
  for (size_t at = 0; at < length; at += BLOCK) {
    const size_t count = block_length(length, at);
    const VALUE value = max ? TYPED(block_extreme)(in + at, count, true)
                            : TYPED(block_extreme)(in + at, count, false);
    if (!BEATS(max, value, best)) continue;
    best = value;
    winner = at;
  }
  if (winner == length || !cb_op_is_arg(op)) return (Partial){.FIELD = best};
  while (LOAD(in[winner]) != best) winner++;
  return (Partial){.FIELD = best, .index = position + winner};
}

static Partial TYPED(reduce)(const cb_problem *problem, const void *elements, size_t length,
                             uint64_t position, uint32_t weight) {
  const ELEMENT *in = elements;
  if (problem->op == CB_SUM) return TYPED(sum)(in, length, weight);
  const size_t numbers = TYPED(before_nan)(problem, in, length);
  if (numbers < length) return (Partial){.FIELD = LOAD(in[numbers]), .index = position + numbers};
  return TYPED(extreme)(problem->op, in, length, position);
}

static SUM TYPED(scan_sum)(const ELEMENT *in, ELEMENT *out, size_t length, SUM base,
                           bool inclusive) {
  for (size_t at = 0; at < length; at += BLOCK) {
    const size_t end = at + block_length(length, at);
    SUM sum = 0;
    for (size_t i = at; i < end; i++) {
      const SUM before = sum;
      sum += (SUM)LOAD(in[i]);
      out[i] = STORE(base + (inclusive ? sum : before));
    }
    base += sum;
  }
  return base;
}

SPECIALISED VALUE TYPED(scan_extreme)(const ELEMENT *in, ELEMENT *out, size_t length, VALUE best,
                                      bool inclusive, bool max, bool propagates) {
  for (size_t i = 0; i < length; i++) {
    const VALUE before = best;
    const VALUE value = LOAD(in[i]);
    best = propagates && IS_NAN(value) ? value : TYPED(better)(max, best, value);
    out[i] = STORE(inclusive ? best : before);
  }
  return best;
}

// NOLINTBEGIN(bugprone-signed-char-misuse): an i8 is a number, and its sign must extend.
static void TYPED(scan)(const cb_problem *problem, const void *in, void *out, size_t length,
                        Partial *carry) {
  const bool inclusive = problem->algo == CB_INCLUSIVE_SCAN, max = problem->op == CB_MAX;
  const VALUE best = (VALUE)carry->FIELD;
  if (problem->op == CB_SUM)
    carry->FIELD = TYPED(scan_sum)(in, out, length, (SUM)carry->FIELD, inclusive);
  else if (cb_propagates_nan(problem))
    carry->FIELD = TYPED(scan_extreme)(in, out, length, best, inclusive, max, true);
  else if (max)
    carry->FIELD = TYPED(scan_extreme)(in, out, length, best, inclusive, true, false);
  else
    carry->FIELD = TYPED(scan_extreme)(in, out, length, best, inclusive, false, false);
}

static void TYPED(read)(const void *in, int64_t step, size_t count, cb_value *values) {
  const ELEMENT *elements = in;
  if (step == 1) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) values[i].FIELD = LOAD(elements[i]);
    return;
  }
  for (int64_t i = 0; i < (int64_t)count; i++) values[i].FIELD = LOAD(elements[i * step]);
}
// NOLINTEND(bugprone-signed-char-misuse)

static void TYPED(write)(const cb_value *values, size_t count, void *out, int64_t step) {
  for (int64_t i = 0; i < (int64_t)count; i++)
    ((ELEMENT *)out)[i * step] = STORE((VALUE)values[i].FIELD);
}

static void TYPED(store)(const cb_problem *problem, const Partial *result, void *out) {
  if (problem->op == CB_SUM)
    memcpy(out, &(SUM_RESULT){(SUM_RESULT)result->FIELD}, sizeof(SUM_RESULT));
  else if (cb_op_is_arg(problem->op))
    memcpy(out, &result->index, sizeof result->index);
  else
    memcpy(out, &(ELEMENT){STORE((VALUE)result->FIELD)}, sizeof(ELEMENT));
}

static const Loops TYPED(loops) = {TYPED(identity), TYPED(combine), TYPED(reduce), TYPED(scan),
                                   TYPED(store),    TYPED(read),    TYPED(write)};

#undef DTYPE
#undef ELEMENT
#undef VALUE
#undef SUM_RESULT
#undef LOWEST
#undef HIGHEST
#undef LOAD
#undef STORE
#undef SUM
#undef FIELD
