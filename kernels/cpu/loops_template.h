/* The loops of one dtype. loops.c includes this file once for each, having defined:
 *   DTYPE            its name, which ends the names defined here
 *   ELEMENT          its type in memory
 *   VALUE            the type that elements are compared in; LOAD and STORE convert, if they differ
 *   SUM_RESULT       the type of a sum reduction's result
 *   LOWEST, HIGHEST  for integers only
 */
#ifdef HIGHEST
#define SUM SUM_RESULT
#define FIELD integer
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

static Partial TYPED(combine)(cb_op op, Partial earlier, Partial later) {
  if (op == CB_SUM) return (Partial){.FIELD = earlier.FIELD + later.FIELD};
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

static Partial TYPED(sum)(const ELEMENT *in, RowPiece piece, uint32_t weight) {
  SUM sum = 0;
  for (uint64_t at = piece.begin; at < piece.end; at += BLOCK) {
    const size_t count = block_length(piece, at);
    sum += weight == 1 ? TYPED(block_sum)(in + at, count, 1)
                       : TYPED(block_sum)(in + at, count, weight);
  }
  return (Partial){.FIELD = sum};
}

/* Only the winning block is searched for the index, so argmin is as fast as min. */
static Partial TYPED(extreme)(cb_op op, const ELEMENT *in, RowPiece piece) {
  const bool max = seeks_max(op);
  VALUE best = max ? LOWEST : HIGHEST;
  uint64_t winner = piece.end;
  for (uint64_t at = piece.begin; at < piece.end; at += BLOCK) {
    const size_t count = block_length(piece, at);
    const VALUE value = max ? TYPED(block_extreme)(in + at, count, true)
                            : TYPED(block_extreme)(in + at, count, false);
    if (!BEATS(max, value, best)) continue;
    best = value;
    winner = at;
  }
  if (winner == piece.end || !cb_op_is_arg(op)) return (Partial){.FIELD = best};
  while (LOAD(in[winner]) != best) winner++;
  return (Partial){.FIELD = best, .index = winner - piece.row_begin};
}

static Partial TYPED(reduce)(cb_op op, const void *in, RowPiece piece, uint32_t weight) {
  return op == CB_SUM ? TYPED(sum)(in, piece, weight) : TYPED(extreme)(op, in, piece);
}

static void TYPED(scan_sum)(const ELEMENT *in, ELEMENT *out, RowPiece piece, SUM base,
                            bool inclusive) {
  for (uint64_t at = piece.begin; at < piece.end; at += BLOCK) {
    const uint64_t end = at + block_length(piece, at);
    SUM sum = 0;
    for (uint64_t i = at; i < end; i++) {
      const SUM before = sum;
      sum += (SUM)LOAD(in[i]);
      out[i] = STORE(base + (inclusive ? sum : before));
    }
    base += sum;
  }
}

SPECIALISED void TYPED(scan_extreme)(const ELEMENT *in, ELEMENT *out, RowPiece piece, VALUE best,
                                     bool inclusive, bool max) {
  for (uint64_t i = piece.begin; i < piece.end; i++) {
    const VALUE before = best;
    best = TYPED(better)(max, best, LOAD(in[i]));
    out[i] = STORE(inclusive ? best : before);
  }
}

static void TYPED(scan)(const cb_problem *problem, const cb_buffers *buffers, RowPiece piece,
                        Partial carry) {
  const bool inclusive = problem->algo == CB_INCLUSIVE_SCAN;
  if (problem->op == CB_SUM)
    TYPED(scan_sum)(buffers->in, buffers->out, piece, (SUM)carry.FIELD, inclusive);
  else if (problem->op == CB_MAX)
    TYPED(scan_extreme)(buffers->in, buffers->out, piece, (VALUE)carry.FIELD, inclusive, true);
  else
    TYPED(scan_extreme)(buffers->in, buffers->out, piece, (VALUE)carry.FIELD, inclusive, false);
}

static void TYPED(store)(cb_op op, Partial result, void *out) {
  if (op == CB_SUM)
    memcpy(out, &(SUM_RESULT){(SUM_RESULT)result.FIELD}, sizeof(SUM_RESULT));
  else if (cb_op_is_arg(op))
    memcpy(out, &result.index, sizeof result.index);
  else
    memcpy(out, &(ELEMENT){STORE((VALUE)result.FIELD)}, sizeof(ELEMENT));
}

static const Loops TYPED(loops) = {TYPED(identity), TYPED(combine), TYPED(reduce), TYPED(scan),
                                   TYPED(store)};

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
