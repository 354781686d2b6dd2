#include "core/geometry.h"

#include "core/ragged.h"
#include "workloads/workload.h"

#include <inttypes.h>
#include <math.h>

const char *const ragged_names[RAGGED_KIND_COUNT] = {"short", "medium", "skewed"};

const char *format_shape(const ArrayExtents *shape, Buffer *out) {
  for (int i = 0; i < shape->axes; i++)
    buffer_printf(out, "%s%" PRIu64, i ? "x" : "", shape->extents[i]);
  return buffer_text(out);
}

/* 1 unless n is a square number. */
static uint64_t side_of_square(uint64_t n) {
  const uint64_t side = (uint64_t)llround(sqrt((double)n));
  return side * side == n ? side : 1;
}

bool gives_grid(const Geometry *geometry, const cb_problem *problem) {
  return !geometry->why_no_grid &&
         (geometry->width || problem->width * problem->width == problem->n);
}

void apply_geometry(const Geometry *geometry, cb_problem *problem) {
  const ArrayExtents *shape = &geometry->shape;
  if (geometry->n) problem->n = geometry->n;
  if (problem->algo == CB_CG) {
    problem->width = geometry->width ? geometry->width : side_of_square(problem->n);
  } else if (geometry->offsets) {
    problem->segments = geometry->rows;
    problem->offset_bytes = geometry->offset_bytes;
  } else if (geometry->ragged_name) {
    problem->segments = ragged_row_count(geometry->kind, problem->n);
    problem->offset_bytes = problem->n > INT32_MAX ? 8 : 4;
  } else if (shape->axes) {
    uint64_t stride = 1;
    for (int i = geometry->axis + 1; i < shape->axes; i++) stride *= shape->extents[i];
    problem->segments = problem->n / shape->extents[geometry->axis];
    problem->stride = stride > 1 ? stride : 0;
  }
}

ArrayExtents output_extents(const Geometry *geometry, const cb_problem *problem) {
  if (problem->algo == CB_CG)
    return (ArrayExtents){2, {problem->n / problem->width, problem->width}};
  const Arrays arrays = cb_job_of(problem)->arrays(problem);
  const uint64_t count = arrays.output.count, rows = arrays.output_rows;
  ArrayExtents shape = geometry->shape;
  if (shape.axes == 0)
    return rows == 1 ? (ArrayExtents){1, {count}} : (ArrayExtents){2, {rows, count / rows}};
  if (problem->algo != CB_REDUCE) return shape;
  if (problem->steps > 1) return (ArrayExtents){1, {count}};
  shape.axes--;
  for (int i = geometry->axis; i < shape.axes; i++) shape.extents[i] = shape.extents[i + 1];
  return shape;
}
