#include "cli/rows.h"

#include "core/names.h"

#include <inttypes.h>
#include <unistd.h>

const Choices ragged_kinds = {"kind of ragged rows", ragged_names, RAGGED_KIND_COUNT, NULL, 0};

static Status add_text_once(TextList *list, const char *text, Error *error) {
  for (int i = 0; i < list->count; i++)
    if (strcmp(list->items[i], text) == 0) return STATUS_OK;
  return read_texts(&(Option){0}, lasting_text("%s", text), list, error);
}

static Status parse_shape(const char *text, ArrayExtents *shape, uint64_t *n, Error *error) {
  SCOPED(buffer_free) Buffer copy = {0};
  buffer_add(&copy, text);
  *shape = (ArrayExtents){0};
  *n = 1;
  for (char *rest = buffer_text(&copy); rest; shape->axes++) {
    if (shape->axes == MAX_AXES)
      return fail(error, STATUS_USAGE, "'%.100s' has more than %d axes", text, MAX_AXES);
    uint64_t *extent = &shape->extents[shape->axes];
    if (parse_number(strsep(&rest, "xX"), 1, MAX_ELEMENTS, extent, error))
      return fail(error, STATUS_USAGE, "'%.100s' is not a shape such as 32x128256: %.300s", text,
                  error->message);
    if (__builtin_mul_overflow(*n, *extent, n) || *n > MAX_ELEMENTS)
      return fail(error, STATUS_USAGE, "'%.100s' overflows: a shape holds at most 2^56 elements",
                  text);
  }
  return STATUS_OK;
}

Status add_shape(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  ArrayExtents shape;
  uint64_t n = 0;
  TRY(parse_shape(text, &shape, &n, error));
  SCOPED(buffer_free) Buffer name = {0};
  return add_text_once(field, format_shape(&shape, &name), error);
}

Status add_axis(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  const bool from_end = *text == '-';
  uint64_t distance = 0;
  if (parse_number(text + from_end, 0, MAX_AXES, &distance, error))
    return fail(error, STATUS_USAGE, "'%.100s' is not an axis from -%d to %d", text, MAX_AXES,
                MAX_AXES - 1);
  return list_add_once(field, from_end ? -(int64_t)distance : (int64_t)distance, error);
}

Status add_ragged(const Option *option, const char *text, void *field, Error *error) {
  (void)option;
  if (same_name(text, "all")) {
    for (int kind = 0; kind < RAGGED_KIND_COUNT; kind++)
      TRY(add_text_once(field, ragged_names[kind], error));
    return STATUS_OK;
  }
  const int kind = find_choice(&ragged_kinds, text);
  return add_text_once(field, kind < 0 ? text : ragged_names[kind], error);
}

bool sets_size(const RowFlags *flags) {
  for (int i = 0; i < flags->ragged.count; i++)
    if (find_choice(&ragged_kinds, flags->ragged.items[i]) >= 0) return false;
  return flags->shapes.count || flags->ragged.count;
}

typedef struct {
  const RowFlags *flags;
  const NpyInput *input; /* or NULL */
  const List *sizes;     /* or NULL, if they do not bind */
  ARRAY(Geometry) made;
} Maker;

/* The first size that binds and is not n, or 0. */
static int64_t other_size(const Maker *maker, uint64_t n) {
  for (int i = 0; maker->sizes && i < maker->sizes->count; i++)
    if ((uint64_t)maker->sizes->items[i] != n) return maker->sizes->items[i];
  return 0;
}

static const char *source_of_size(const Maker *maker) { return maker->input ? "--input" : "-n"; }

static Geometry with_grid(Geometry geometry, const ArrayExtents *shape, const char *source) {
  SCOPED(buffer_free) Buffer text = {0};
  if (shape->axes == 2)
    geometry.width = shape->extents[1];
  else
    geometry.why_no_grid =
        lasting_text("cg needs a grid of two axes, such as --shape 512x512, but %s '%.80s' has %d",
                     source, format_shape(shape, &text), shape->axes);
  return geometry;
}

static Status add_axes(Maker *maker, const ArrayExtents *shape, uint64_t n, Error *error) {
  static const List last = {.count = 1, .items = {-1}};
  const List *axes = maker->flags->axes.count ? &maker->flags->axes : &last;
  SCOPED(buffer_free) Buffer text = {0};
  const char *name = lasting_text("%s", format_shape(shape, &text));
  if (other_size(maker, n))
    return fail(error, STATUS_USAGE,
                "--shape: '%.200s' holds %" PRIu64 " elements, but %s gives %" PRId64, name, n,
                source_of_size(maker), other_size(maker, n));
  bool taken[MAX_AXES] = {false};
  for (int i = 0; i < axes->count; i++) {
    const int64_t asked = axes->items[i], axis = asked < 0 ? asked + shape->axes : asked;
    if (axis < 0 || axis >= shape->axes)
      return fail(error, STATUS_USAGE,
                  "--axis: '%" PRId64
                  "' is out of range for the shape '%.200s', which has %d ax%cs",
                  asked, name, shape->axes, shape->axes == 1 ? 'i' : 'e');
    Geometry geometry = {name, lasting_text("%" PRId64, axis), .shape = *shape, .axis = (int)axis,
                         .n = n};
    if (maker->flags->axes.count)
      geometry.why_no_grid = "cg works on a whole grid, so it cannot go with '--axis'";
    else
      geometry = with_grid(geometry, shape, "the shape");
    if (!taken[axis]) PUSH(maker->made, geometry);
    taken[axis] = true;
  }
  return STATUS_OK;
}

static Status add_axes_of_input(Maker *maker, Error *error) {
  const NpyInput *input = maker->input;
  if (input && input->shape.axes) return add_axes(maker, &input->shape, input->count, error);
  return fail(error, STATUS_USAGE, "--axis: '%" PRId64 "' %s", maker->flags->axes.items[0],
              input ? "is out of range for a scalar"
                    : "needs the shape that --shape or --input gives");
}

static Status check_offsets(const NpyInput *file, Error *error) {
  const cb_dtype dtype = file->dtype;
  if (cb_dtype_is_float(dtype) || cb_dtype_size(dtype) < 4)
    return fail(error, STATUS_USAGE, "holds %s values, but offsets are integers of 32 or 64 bits",
                dtype_names[dtype]);
  if (file->shape.axes != 1)
    return fail(error, STATUS_USAGE, "is not a flat array of rows + 1 offsets");
  if (file->count < 2) return fail(error, STATUS_USAGE, "has one offset, but a row needs two");
  uint64_t last = 0;
  for (uint64_t i = 0; i < file->count; i++) {
    const uint64_t offset = extend(load_bits(file->elements, i, dtype), dtype);
    if (is_signed_integer(dtype) && (int64_t)offset < 0)
      return fail(error, STATUS_USAGE, "has the negative offset %" PRId64 " at index %" PRIu64,
                  (int64_t)offset, i);
    if (i == 0 && offset > 0)
      return fail(error, STATUS_USAGE, "starts at %" PRIu64 ", but offsets start at 0", offset);
    if (offset < last)
      return fail(error, STATUS_USAGE, "falls from %" PRIu64 " to %" PRIu64 " at index %" PRIu64,
                  last, offset, i);
    last = offset;
  }
  if (last > 0 && last <= MAX_ELEMENTS) return STATUS_OK;
  return fail(error, STATUS_USAGE, "ends at %" PRIu64 ", but n is from 1 to 2^56", last);
}

static Status read_offsets(const Maker *maker, Geometry *geometry, Error *error) {
  const char *path = geometry->ragged_name;
  int kind = 0;
  if (!strpbrk(path, "./") && access(path, F_OK) != 0 &&
      parse_choice(&ragged_kinds, path, &kind, error))
    return fail(error, STATUS_USAGE, "--ragged: %s, or a .npy file", error->message);
  static ARRAY(NpyInput) files;
  PUSH(files, (NpyInput){0});
  NpyInput *file = &files.items[files.count - 1];
  TRY(npy_input_open(path, file, error));
  if (check_offsets(file, error))
    return fail(error, STATUS_USAGE, "--ragged: '%s' %.300s", path, error->message);
  geometry->offsets = file->elements;
  geometry->offset_bytes = (uint32_t)cb_dtype_size(file->dtype);
  geometry->rows = file->count - 1;
  geometry->n = load_bits(file->elements, geometry->rows, file->dtype);
  if (!other_size(maker, geometry->n)) return STATUS_OK;
  return fail(error, STATUS_USAGE, "--ragged: '%s' ends at %" PRIu64 ", but %s gives n=%" PRId64,
              path, geometry->n, source_of_size(maker), other_size(maker, geometry->n));
}

static Status add_ragged_rows(Maker *maker, const char *name, Error *error) {
  const int kind = find_choice(&ragged_kinds, name);
  Geometry geometry = {.ragged_name = name,
                       .kind = kind < 0 ? RAGGED_SHORT : (RaggedKind)kind,
                       .why_no_grid = "cg works on a grid, so it cannot go with '--ragged'"};
  if (kind < 0) TRY(read_offsets(maker, &geometry, error));
  PUSH(maker->made, geometry);
  return STATUS_OK;
}

static Geometry flattened(const NpyInput *input) {
  Geometry geometry = {0};
  if (!input) return geometry;
  SCOPED(buffer_free) Buffer text = {0};
  if (input->shape.axes > 1)
    geometry.remark = lasting_text("the input's shape %.100s was flattened: --axis keeps it",
                                   format_shape(&input->shape, &text));
  return with_grid(geometry, &input->shape, "the input's shape");
}

static Status check_clashes(const RowFlags *flags, const List *segments, Error *error) {
  const char *shaping = flags->shapes.count ? "--shape" : flags->axes.count ? "--axis" : NULL;
  if (shaping && flags->ragged.count)
    return fail(error, STATUS_USAGE, "--ragged: '%s' cannot go with %s, as each sets the rows",
                flags->ragged.items[0], shaping);
  for (int i = 0; (shaping || flags->ragged.count) && i < segments->count; i++)
    if (segments->items[i] > 1)
      return fail(error, STATUS_USAGE,
                  "--segments: '%" PRId64 "' cannot go with %s, as each sets the rows",
                  segments->items[i], shaping ? shaping : "--ragged");
  return STATUS_OK;
}

static Status make_all(Maker *maker, Error *error) {
  const RowFlags *flags = maker->flags;
  for (int i = 0; i < flags->ragged.count; i++)
    TRY(add_ragged_rows(maker, flags->ragged.items[i], error));
  for (int i = 0; i < flags->shapes.count; i++) {
    ArrayExtents shape;
    uint64_t n = 0;
    TRY(parse_shape(flags->shapes.items[i], &shape, &n, error));
    TRY(add_axes(maker, &shape, n, error));
  }
  if (maker->made.count) return STATUS_OK;
  if (flags->axes.count) return add_axes_of_input(maker, error);
  PUSH(maker->made, flattened(maker->input));
  return STATUS_OK;
}

Status make_geometries(const RowFlags *flags, const NpyInput *input, bool has_size, Run *run,
                       Error *error) {
  TRY(check_clashes(flags, &run->lists[SWEPT_SEGMENTS], error));
  Maker maker = {flags, input, input || has_size ? &run->lists[SWEPT_SIZE] : NULL};
  const Status status = make_all(&maker, error);
  run->geometries = maker.made.items;
  TRY(status);
  for (size_t i = 0; i < maker.made.count; i++)
    TRY(list_add(&run->lists[SWEPT_GEOMETRY], (int64_t)i, error));
  return STATUS_OK;
}
