/* Finds what a right answer hides on the user's own data: a sum that wrapped, an ignored NaN, or a
 * solve that stopped early. */
#include "engine/race/stages.h"

static bool fits(__int128 sum, cb_dtype dtype) {
  const __int128 least = is_signed_integer(dtype) ? -(__int128)sign_bit(dtype) : 0;
  return sum >= least && sum <= least + all_bits(dtype);
}

static bool row_wraps(const Race *race, uint64_t number) {
  const cb_problem *problem = &race->setup.problem;
  const cb_dtype dtype = problem->dtype, out = cb_output_dtype(problem);
  const Row row = row_at(problem, &race->rows, number);
  const Line line = line_at(problem, &race->rows, row.line);
  const bool scans = problem->algo != CB_REDUCE;
  __int128 sum = 0;
  for (uint64_t i = 0; i + (problem->algo == CB_EXCLUSIVE_SCAN) < row.length; i++) {
    const uint64_t value =
        extend(load_bits(race->setup.inputs[0], index_in(line, row.begin + i), dtype), dtype);
    sum += is_signed_integer(dtype) ? (__int128)(int64_t)value : (__int128)value;
    if (scans && !fits(sum, out)) return true;
  }
  return !fits(sum, out);
}

static bool any_sum_wraps(const Race *race) {
  const cb_problem *problem = &race->setup.problem;
  if (problem->op != CB_SUM || cb_dtype_is_float(problem->dtype)) return false;
  for (uint64_t row = 0; row < problem->segments; row++)
    if (row_wraps(race, row)) return true;
  return false;
}

/* Whether r.r reaches cb_cg_least_dot before x has all its precision. */
static bool solve_may_stop_early(const Race *race) {
  const cb_problem *problem = &race->setup.problem;
  if (problem->algo != CB_CG) return false;
  double largest = 0;
  for (uint64_t i = 0; i < problem->n; i++)
    largest = fmax(largest, fabs(decode_float(load_bits(race->setup.inputs[0], i, problem->dtype),
                                              problem->dtype)));
  return largest > 0 &&
         largest * unit_roundoff(problem->dtype) < sqrt(cb_cg_least_dot(problem->dtype));
}

void describe_losses(Race *race, char note[NOTE_SIZE]) {
  const cb_problem *problem = &race->setup.problem;
  const cb_dtype out = cb_output_dtype(problem);
  if (!race->setup.inputs[0]) return;
  turn_offsets(race, false);
  if (any_sum_wraps(race))
    note_add(note, "a sum wrapped around %s%s", dtype_names[out],
             cb_dtype_size(out) < 8 ? ": --out-dtype widens it" : "");
  if (solve_may_stop_early(race))
    note_add(note,
             "b is so small that r.r nears underflow, which ends the solve early: scale it up");
  if (problem->has_nan && cb_op_is_extreme(problem->op) && !cb_propagates_nan(problem))
    note_add(note, "a NaN in the input was ignored: --nan propagate keeps it");
}
