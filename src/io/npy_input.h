/* The array of --input or --ragged, from a .npy file of version 1 to 3: flat, in C order and in
 * this machine's byte order. */
#pragma once

#include "core/geometry.h"
#include "io/whole_file.h"

typedef struct {
  const void *elements; /* in the file's mapping, unless they had to be rearranged */
  cb_dtype dtype;       /* bf16 stands for any two untyped bytes */
  uint64_t count;
  ArrayExtents shape;
  WholeFile file;
  void *copy;
} NpyInput;

/* A sound file of a type that cannot be raced, or with no elements, is STATUS_USAGE. */
Status npy_input_open(const char *path, NpyInput *input, Error *error);

/* The same, from a file's bytes, which must outlive the input. A message names no file. */
Status npy_input_from_bytes(const char *bytes, size_t size, NpyInput *input, Error *error);

/* Harmless on a zeroed input. */
void npy_input_close(NpyInput *input);
