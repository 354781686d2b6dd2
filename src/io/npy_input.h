/* The array of --input: flat, in C order and in this machine's byte order. */
#ifndef COOPBENCH_IO_NPY_INPUT_H
#define COOPBENCH_IO_NPY_INPUT_H

#include "io/whole_file.h"
#include "strategy.h"

typedef struct {
  const void *elements; /* in the file's mapping, unless they had to be rearranged */
  cb_dtype dtype;
  uint64_t count;
  WholeFile file;
  void *copy;
} NpyInput;

Status npy_input_open(const char *path, NpyInput *input, Error *error);

/* The same, from a file's bytes, which must outlive the input. */
Status npy_input_from_bytes(const char *bytes, size_t size, NpyInput *input, Error *error);

/* Harmless on a zeroed input. */
void npy_input_close(NpyInput *input);

#endif
