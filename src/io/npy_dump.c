#include "io/npy_dump.h"

#include "io/npy_header.h"

#include <string.h>

Status npy_dump_open(const char *path, bool overwrite, const cb_problem *problem, NpyDump *dump,
                     Error *error) {
  const cb_dtype dtype = cb_output_dtype(problem);
  const uint64_t count = cb_output_count(problem);
  dump->widen = dtype == CB_BF16;
  dump->bytes_missing = count * cb_dtype_size(dtype);
  char header[NPY_WRITTEN_HEADER_BYTES];
  npy_format_header(dump->widen ? CB_F32 : dtype,
                    problem->algo == CB_REDUCE ? 1 : problem->segments, count, header);
  TRY(staged_open(path, overwrite, &dump->file, error));
  return staged_write(&dump->file, header, sizeof header, error);
}

/* A bf16 is the upper half of the f32 with the same value. */
static Status write_widened(StagedFile *file, const char *bytes, size_t count, Error *error) {
  enum { PIECE = 4096 };
  uint16_t halves[PIECE][2] = {{0}};
  for (size_t first = 0; first < count; first += PIECE) {
    const size_t length = count - first < PIECE ? count - first : PIECE;
    for (size_t i = 0; i < length; i++) memcpy(&halves[i][1], bytes + (2 * (first + i)), 2);
    TRY(staged_write(file, halves, length * sizeof *halves, error));
  }
  return STATUS_OK;
}

Status npy_dump_write(void *context, const void *bytes, size_t size, Error *error) {
  NpyDump *dump = context;
  dump->bytes_missing -= size;
  return dump->widen ? write_widened(&dump->file, bytes, size / 2, error)
                     : staged_write(&dump->file, bytes, size, error);
}

Status npy_dump_commit(NpyDump *dump, Error *error) {
  if (dump->bytes_missing)
    return fail(error, STATUS_FILE, "'%s' is not saved: the output is incomplete", dump->file.path);
  return staged_commit(&dump->file, error);
}
