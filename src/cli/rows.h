/* --shape, --axis and --ragged, and the geometries that they make with the other flags. */
#pragma once

#include "cli/values.h"
#include "engine/run/cases.h"
#include "io/npy_input.h"

/* Far past any memory, yet the bytes of such an array still fit in 64 bits with room to spare. */
#define MAX_ELEMENTS ((int64_t)1 << 56)

/* Shapes and kinds of rows are kept by their canonical names. */
typedef struct {
  TextList shapes, ragged;
  List axes;
} RowFlags;

extern const Choices ragged_kinds;

ValueReader add_shape, add_ragged; /* TextList */
ValueReader add_axis;              /* List */

/* Whether they bring their own n, as a shape or a file of offsets does. */
bool sets_size(const RowFlags *flags);

/* Gives the run its geometries, which last for the process. Its sizes must be those of the input,
 * if it has one. Otherwise they bind only if `has_size`. */
Status make_geometries(const RowFlags *flags, const NpyInput *input, bool has_size, Run *run,
                       Error *error);
