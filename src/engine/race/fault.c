#include "engine/race/fault.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const pattern_names[PATTERN_COUNT] = {
    [PATTERN_RANDOM] = "random data",
    [PATTERN_WHOLE] = "whole numbers",
    [PATTERN_MIXED] = "large and small whole numbers",
    [PATTERN_ZEROS] = "zeros",
    [PATTERN_FIRST] = "data with the extreme first",
    [PATTERN_LAST] = "data with the extreme last",
    [PATTERN_TILE_START] = "data with the extreme at the start of a tile",
    [PATTERN_TILE_END] = "data with the extreme at the end of a tile",
    [PATTERN_TIES] = "data with tied extremes",
    [PATTERN_IDENTITY] = "data that is all the identity",
    [PATTERN_RAMP] = "a ramp",
    [PATTERN_NANS] = "a ramp with NaNs",
    [PATTERN_FRACTIONS] = "fractions",
    [PATTERN_SPARSE] = "sparse data",
    [PATTERN_HIGH] = "values far above 0",
    [PATTERN_LOW] = "values far below 0",
    [PATTERN_MASKED] = "a ramp with runs of -inf",
    [PATTERN_CANCELLING] = "huge terms that cancel",
    [PATTERN_HALFWAY] = "sums at or near a tie",
    [PATTERN_EXPONENTS] = "data of every exponent",
    [PATTERN_SPANS] = "stretches of different exponents",
    [PATTERN_SPECIALS] = "signed zeros, infinities and NaN"};

static const char *name_of_data(const Race *race) {
  const TestData *data = &race->task.data;
  if (users_array(race, race->arrays)) return "the input file";
  if (data->pattern != PATTERN_ZEROS) return pattern_names[data->pattern];
  if (race->task.problem.op == CB_LOGSUMEXP) return "data that is all -inf";
  return data->factors ? "neutral elements" : pattern_names[PATTERN_ZEROS];
}

typedef struct {
  char text[sizeof((RunRow *)0)->result];
} ValueText;

/* With enough digits to tell any two values of the dtype apart. */
static ValueText format_value(uint64_t widened, cb_dtype dtype) {
  ValueText value;
  const double real = double_from_bits(widened);
  if (cb_dtype_is_float(dtype)) {
    snprintf(value.text, sizeof value, "%.*g", dtype == CB_F64 ? 17 : 9, isnan(real) ? NAN : real);
  } else if (is_signed_integer(dtype)) {
    snprintf(value.text, sizeof value, "%" PRId64, (int64_t)widened);
  } else {
    snprintf(value.text, sizeof value, "%" PRIu64, widened);
  }
  return value;
}

/* The index may lie outside the array, in a guard. */
static Status read_element(Race *race, const DeviceArray *array, int64_t index, uint64_t *value) {
  const int64_t size = (int64_t)cb_dtype_size(array->shape.dtype);
  uint64_t bits = 0;
  TRY(device_read(race->device, &bits, array->memory.start + (index * size), (size_t)size,
                  &race->error));
  *value = widen(bits, array->shape.dtype);
  return STATUS_OK;
}

Status read_output(Race *race, uint64_t index, uint64_t *value) {
  return read_element(race, race->output, (int64_t)index, value);
}

Status read_result(Candidate *candidate) {
  const ArrayShape *shape = &candidate->race->output->shape;
  uint64_t last = 0;
  TRY(read_output(candidate->race, shape->count - 1, &last));
  memcpy(candidate->row.result, format_value(last, shape->dtype).text, sizeof(ValueText));
  return STATUS_OK;
}

Fault fault_in(const Findings *found) {
  return (Fault){~found->not_wrong_index, found->expected, found->actual};
}

Status locate_fault(const Candidate *candidate, const Findings *found, Fault *fault) {
  Race *race = candidate->race;
  const uint64_t index = fault_in(found).index;
  Findings again;
  TRY(inspect_item(race, candidate, index, &again));
  *fault = (Fault){index, again.expected, again.actual};
  return STATUS_OK;
}

LinePlace place_in_row(const Race *race, uint64_t index) {
  const LinePlace place = place_of(&race->task.problem, &race->rows, index);
  const Row row = row_holding(&race->task.problem, &race->rows, place);
  return (LinePlace){row.number, place.position - row.begin};
}

static void describe(const Race *race, const char *what, const Fault *fault, cb_dtype dtype,
                     char note[NOTE_SIZE]) {
  const Pattern pattern = race->task.data.pattern;
  const bool edited = race->task.edits.count > 0;
  const char *data = name_of_data(race);
  const char *edits = edited ? " with a few elements changed" : "";
  if (edited && pattern > PATTERN_ZEROS) {
    data = race->task.edits.plants_nan ? "data with a NaN at a random place"
                                       : "data with the extreme at a random place";
    edits = "";
  }
  char values[2 * sizeof(ValueText) + 32] = "";
  if (fault->expected != fault->actual)
    snprintf(values, sizeof values, ": expected %s, actual %s",
             format_value(fault->expected, dtype).text, format_value(fault->actual, dtype).text);
  snprintf(note, NOTE_SIZE, "%s at index %" PRIu64 "%s, on %s%s", what, fault->index, values, data,
           edits);
}

void describe_fault(const Race *race, const Fault *fault, char note[NOTE_SIZE]) {
  const cb_problem *problem = &race->task.problem;
  describe(race, "wrong output", fault, race->output->shape.dtype, note);
  if (problem->algo != CB_REDUCE && (problem->stride > 1 || problem->offset_bytes)) {
    const LinePlace place = place_in_row(race, fault->index);
    note_add(note, "that is position %" PRIu64 " of row %" PRIu64, place.position, place.line);
  }
  if (problem->offset_bytes && race->offsets_are_mirrored)
    note_add(note, "the rows were in the opposite order");
}

/* Only generated data can be made again on the device, to find the place. */
static Status report_changed_input(Race *race, RunRow *row) {
  CONCLUDE(row, ROW_WRONG, "changed its input");
  TRY(edit_input(race, NO_EDITS));
  for (const DeviceArray *input = race->arrays; input < race->output; input++) {
    if (users_array(race, input)) continue;
    Findings found;
    TRY(find_change_in(race, input, 0, input->shape.count, &found));
    if (!found.not_wrong_index) continue;
    TRY(find_change_in(race, input, fault_in(&found).index, 1, &found));
    const Fault fault = fault_in(&found);
    const char *what = input > race->arrays && is_compound(&race->task.problem)
                           ? "changed its second input"
                           : "changed its input";
    describe(race, what, &fault, input->shape.dtype, row->note);
    break;
  }
  note_add(row->note, "it probably works in place, but the input is read-only");
  return STATUS_OK;
}

static Status report_overrun(Race *race, Candidate *candidate, uint64_t byte) {
  const int which = (int)(byte / GUARD_BYTES / 2);
  const DeviceArray array = guarded_array(race, candidate, which);
  const bool is_scratch = which > race->task.input_count;
  const char *name = which < race->task.input_count ? "input" : "output";
  if (which == 1 && cb_operand_count(&race->task.problem) == 2) name = "second input";
  const bool after = byte / GUARD_BYTES % 2 == 1;
  const int64_t size = (int64_t)cb_dtype_size(array.shape.dtype);
  const int64_t guard_start = after ? (int64_t)array.shape.count : -GUARD_BYTES / size;
  const int64_t index = guard_start + ((int64_t)(byte % GUARD_BYTES) / size);
  uint64_t actual = 0;
  TRY(read_element(race, &array, index, &actual));
  CONCLUDE(&candidate->row, ROW_WRONG,
           "wrote %s of its %s at index %" PRId64 ": expected an untouched guard, actual %s; %s",
           after ? "past the end" : "before the start", is_scratch ? "scratch" : name, index,
           format_value(actual, array.shape.dtype).text,
           is_scratch && after ? "its plan probably asks for too few scratch_bytes"
                               : "a store probably lacks a bounds check");
  return STATUS_OK;
}

Status report_damage(Candidate *candidate, const Findings *found) {
  Race *race = candidate->race;
  return found->not_guard_byte ? report_overrun(race, candidate, ~found->not_guard_byte)
                               : report_changed_input(race, &candidate->row);
}
