/* What an edit puts in its place, so that the answer shows it. */
#pragma once

#include "harness/task.h"

/* The element that an edit is aimed at, and the edit's own random bits. */
typedef struct {
  uint64_t index;
  Row row;
  uint64_t position; /* in the row */
  uint64_t random;
} Site;

CB_INLINE void log_edit(const Task *task, uint64_t index, uint64_t bits) {
  EditLog *log = &task->ledger->log;
  log->indices[log->count] = index;
  log->values[log->count++] = bits;
}

/* A float that needs every bit of its mantissa. An f16 is large, so that the last place of its f32
 * sum is a normal f16 too. */
CB_INLINE uint64_t full_precision_bits(cb_dtype dtype, uint64_t random) {
  const double binade = (dtype == CB_F16 ? 0x1p9 : 0x1p-5) * (1 << below(6, random));
  const uint64_t more = random_bits(random, 1);
  return encode_float(binade, dtype) | (more & (mantissa_mask(dtype) | sign_bit(dtype))) | 1;
}

/* The same, between 1/2 and 2 in size. */
CB_INLINE uint64_t near_one_bits(cb_dtype dtype, uint64_t random) {
  return encode_float(below(2, random) ? 1 : 0.5, dtype) |
         (full_precision_bits(dtype, random) & ~infinity_bits(dtype));
}

/* The last place of an f32 as large as a 16-bit value. */
CB_INLINE uint64_t last_place_bits(uint64_t bits, cb_dtype dtype) {
  return encode_float(0x1p-23 * decode_float(bits & ~mantissa_mask(dtype), dtype), dtype);
}

CB_INLINE uint64_t index_in_row(const Task *task, const cb_problem *problem, Row row,
                                uint64_t position) {
  return index_in(line_at(problem, &task->data.rows, row.line), row.begin + position);
}

/* The first or second neighbour of a site, in a row with room for it. Elements that one thread adds
 * are most often a power of two apart. */
CB_INLINE uint64_t neighbour_of(const Task *task, const cb_problem *problem, Site site, int which) {
  uint64_t distance = 1ULL << (task->edits.serial % 8);
  while (distance > 1 && 2 * distance >= site.row.length) distance /= 2;
  return index_in_row(task, problem, site.row,
                      (site.position + (which * distance)) % site.row.length);
}

/* Among zeros, any order of adding gives this value back, and a lost bit shows. A 16-bit value
 * cannot fill its f32 accumulator alone, so a second one nearby supplies the last bit. An output of
 * 16 bits shows that bit only after a third has cancelled the first. `start` is the input's first
 * index in the log. */
CB_INLINE void plant_full_precision(const Task *task, const cb_problem *problem, Site site,
                                    uint64_t start) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t bits = full_precision_bits(dtype, site.random);
  log_edit(task, start + site.index, bits);
  if (cb_dtype_size(dtype) > 2 || site.row.length < 2) return;
  log_edit(task, start + neighbour_of(task, problem, site, 1), last_place_bits(bits, dtype));
  if (cb_output_dtype(problem) == dtype && site.row.length > 2)
    log_edit(task, start + neighbour_of(task, problem, site, 2), bits ^ sign_bit(dtype));
}

/* A float as large as a random walk over its row, which stands clear of that row's rounding. */
CB_INLINE uint64_t outlier_bits(cb_dtype dtype, Reference row, uint64_t length, uint64_t random) {
  const double walk = row.magnitude > 0 ? row.magnitude / sqrt((double)length) : 1;
  const double magnitude = fmin(walk, dtype == CB_F16 ? 0x1p11 : 0x1p100) * (1 + fraction(random));
  return encode_float(magnitude, dtype) | ((random % 2) * sign_bit(dtype));
}

/* A value that changes its row's answer, unless the row already holds its type's extreme. */
CB_INLINE uint64_t telling_bits(const Task *task, const cb_problem *problem, int edit, Site site) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t random = site.random;
  if (task->edits.plants_nan) return quiet_nan_bits(dtype, random);
  if (problem->op == CB_SUM && !cb_dtype_is_float(dtype))
    return load_bits(task->inputs[0], site.index, dtype) ^ (1 + (random % all_bits(dtype)));
  const Reference answer = reference_of_row(task, problem, site.row);
  if (problem->op == CB_SUM) return outlier_bits(dtype, answer, site.row.length, random);
  /* Each edit beats the one before. The lead alternates, or every call would have the same max. */
  const uint64_t lead = (1 + (task->edits.serial % 2)) * (1 + (uint64_t)edit);
  const uint64_t rank = lesser(answer.whole, top_rank(dtype));
  return bits_of_rank(rank + lesser(lead, top_rank(dtype) - rank), dtype, problem->op);
}

/* One product rounds once in any order, and shows the lost bits of either factor. A 16-bit
 * product still leaves the accumulator's last bit to a neighbour. */
CB_INLINE void plant_product(const Task *task, const cb_problem *problem, Site site) {
  const cb_dtype dtype = problem->dtype;
  const uint64_t a = full_precision_bits(dtype, site.random);
  const uint64_t b = full_precision_bits(dtype, random_bits(site.random, 2));
  log_edit(task, site.index, a);
  log_edit(task, problem->n + site.index, b);
  if (cb_dtype_size(dtype) > 2 || site.row.length < 2) return;
  const uint64_t neighbour = neighbour_of(task, problem, site, 1);
  log_edit(task, neighbour, last_place_bits(a, dtype));
  log_edit(task, problem->n + neighbour, b & ~mantissa_mask(dtype));
}

/* Where every a is 1, a recurrence is a sum of the b. Half of the probes have one a scale an
 * earlier b instead, which rounds once in any order. */
CB_INLINE void plant_in_recurrence(const Task *task, const cb_problem *problem, Site site) {
  if (site.position == 0 || random_bits(0, task->edits.serial) % 2) {
    plant_full_precision(task, problem, site, problem->n);
    return;
  }
  const uint64_t earlier = random_bits(site.random, 2);
  log_edit(task, site.index, near_one_bits(problem->dtype, site.random));
  log_edit(task, problem->n + index_in_row(task, problem, site.row, earlier % site.position),
           near_one_bits(problem->dtype, earlier));
}

/* Among neutral elements. */
CB_INLINE void plant_probe(const Task *task, const cb_problem *problem, Site site) {
  if (!is_compound(problem)) {
    plant_full_precision(task, problem, site, 0);
  } else if (has_compound_op(problem, CB_DOT)) {
    plant_product(task, problem, site);
  } else if (has_compound_op(problem, CB_RECURRENCE)) {
    plant_in_recurrence(task, problem, site);
  } else {
    log_edit(task, site.index, near_one_bits(problem->dtype, site.random));
    /* One exponential alone is exactly 1 in any type. */
    if (has_compound_op(problem, CB_LOGSUMEXP) && site.row.length > 1)
      log_edit(task, neighbour_of(task, problem, site, 1),
               near_one_bits(problem->dtype, random_bits(site.random, 2)));
  }
}

/* Adds a few percent to a variance, or about doubles a sum of exponentials. */
CB_INLINE double telling_value(const cb_problem *problem, Reference row, Site site) {
  const double size = 1 + fraction(site.random), length = (double)site.row.length;
  if (has_compound_op(problem, CB_LOGSUMEXP)) {
    const double answer = logsumexp_of(row);
    return (is_finite(answer) ? answer : 0) + (2 * size) - 3;
  }
  const double spread = sqrt(variance_of(row, site.row.length) * length);
  if (!is_finite(spread)) return size;
  const double mean = value_of(row.sum) / length;
  return mean + ((site.random % 2 ? -size : size) * (spread > 0 ? spread : 1 + fabs(mean)) / 8);
}

/* Among the timed data. Each set of edits keeps to one input, so that watching the other is no way
 * to notice them. */
CB_INLINE void edit_compound(const Task *task, const cb_problem *problem, Site site) {
  const cb_dtype dtype = problem->dtype;
  const Reference row = reference_of_row(task, problem, site.row);
  const bool edits_b = random_bits(0, task->edits.serial) % 2;
  if (!multiplies_operands(problem)) {
    const double limit = dtype == CB_F16 ? 0x1p15 : largest_accumulated(dtype) / 2;
    const double value = telling_value(problem, row, site);
    log_edit(task, site.index, encode_float(fmax(-limit, fmin(value, limit)), dtype));
  } else if (edits_b || problem->op == CB_DOT) {
    log_edit(task, (edits_b * problem->n) + site.index,
             outlier_bits(dtype, row, site.row.length, site.random));
  } else {
    log_edit(task, site.index, load_bits(task->inputs[0], site.index, dtype) ^ sign_bit(dtype));
  }
}

/* With no tree, nothing is known of the row's answer. A probe fills every input at its site, and
 * among the timed data an outlier adds a few percent to a sum of squares. */
CB_INLINE void edit_without_tree(const Task *task, const cb_problem *problem, int edit, Site site) {
  const cb_dtype dtype = problem->dtype;
  const int operands = task->input_count - (problem->offset_bytes > 0);
  const bool is_probe = task->data.pattern == PATTERN_ZEROS;
  KEEP_ROLLED
  for (int operand = 0; operand < operands; operand++) {
    if (!is_probe && operand != edit % operands) continue;
    const uint64_t random = random_bits(site.random, 2 + (uint64_t)operand);
    const bool multiplies = is_factor(&task->data, operand);
    uint64_t bits = dtype == CB_BOOL ? !multiplies : (random & all_bits(dtype)) | 3;
    if (cb_dtype_is_float(dtype)) {
      const double outlier = fmin(fmax(sqrt((double)site.row.length) / 16, 2.0), 0x1p11);
      bits = is_probe || multiplies ? near_one_bits(dtype, random)
                                    : encode_float(outlier * (1 + fraction(random)), dtype);
    }
    log_edit(task, (operand * problem->n) + site.index, bits);
  }
}
