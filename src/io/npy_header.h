/* The header of NumPy's .npy format, versions 1 to 3. */
#ifndef COOPBENCH_IO_NPY_HEADER_H
#define COOPBENCH_IO_NPY_HEADER_H

#include "base/error.h"
#include "strategy.h"

enum { NPY_MAX_AXES = 64, NPY_WRITTEN_HEADER_BYTES = 128 };

typedef struct {
  cb_dtype dtype;
  bool big_endian, fortran_order;
  int axes;
  uint64_t shape[NPY_MAX_AXES];
  uint64_t count;     /* elements in all */
  size_t data_offset; /* from the start of the file */
} NpyHeader;

/* Succeeds only if the file's `size` bytes hold all of an array that can be raced. A sound file of
 * another type, or with no elements, is STATUS_USAGE. Messages read on from the file's name. */
Status npy_parse_header(const char *file, size_t size, NpyHeader *header, Error *error);

/* A version 1 header for `rows` rows, or a flat array if that is 1. NumPy has no bf16. */
void npy_format_header(cb_dtype dtype, uint64_t rows, uint64_t count,
                       char header[NPY_WRITTEN_HEADER_BYTES]);

#endif
