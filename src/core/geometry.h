/* How a problem's elements form rows, as --shape, --axis and --ragged give it. */
#pragma once

#include "core/buffer.h"
#include "strategy.h"

enum { MAX_AXES = 64 }; /* as in NumPy */

/* Of an array in C order. */
typedef struct {
  int axes;
  uint64_t extents[MAX_AXES];
} ArrayExtents;

typedef enum { RAGGED_SHORT, RAGGED_MEDIUM, RAGGED_SKEWED, RAGGED_KIND_COUNT } RaggedKind;
extern const char *const ragged_names[RAGGED_KIND_COUNT];

/* All zeros leaves the rows to --segments. */
typedef struct {
  const char *shape_name, *axis_name, *ragged_name; /* a row's cells, or NULL */
  ArrayExtents shape;
  int axis;            /* counted from the front */
  RaggedKind kind;     /* unless there are offsets */
  const void *offsets; /* the user's */
  uint32_t offset_bytes;
  uint64_t rows;      /* that they give */
  uint64_t n;         /* if the shape or the offsets set it */
  const char *remark; /* for the results of a single row, or NULL */

  /* For cg, which takes a grid and has no rows. With neither of these, the grid is a square. */
  uint64_t width;
  const char *why_no_grid;
} Geometry;

/* Adds a shape as --shape takes it, and returns the buffer's text. */
const char *format_shape(const ArrayExtents *shape, Buffer *out);

/* Sets the problem's rows or its grid, and its n if the geometry has one. */
void apply_geometry(const Geometry *geometry, cb_problem *problem);

/* Whether the geometry, once applied, gave a problem of cg its grid. */
bool gives_grid(const Geometry *geometry, const cb_problem *problem);

/* The shape that --dump gives the output. */
ArrayExtents output_extents(const Geometry *geometry, const cb_problem *problem);
