#include "io/npy_dump.h"

#include "core/buffer.h"
#include "core/names.h"
#include "workloads/workload.h"

#include <inttypes.h>

/* A version 1 header of 128 bytes. The names of our types start with NumPy's letter for their kind.
 */
static Status write_header(StagedFile *file, cb_dtype dtype, uint64_t rows, uint64_t count,
                           Error *error) {
  enum { DICT_BYTES = 118 };
  SCOPED(buffer_free) Buffer dict = {0};
  buffer_printf(&dict, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                *dtype_names[dtype], cb_dtype_size(dtype));
  if (rows != 1) buffer_printf(&dict, "%" PRIu64 ", ", rows);
  buffer_printf(&dict, "%" PRIu64 "%s), }", count / rows, rows == 1 ? "," : "");
  buffer_repeat(&dict, ' ', DICT_BYTES - 1 - dict.size);
  buffer_add_char(&dict, '\n');
  const char prefix[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, DICT_BYTES, 0};
  TRY(staged_write(file, prefix, sizeof prefix, error));
  return staged_write(file, dict.bytes, dict.size, error);
}

Status npy_dump_open(const char *path, bool overwrite, const cb_problem *problem, NpyDump *dump,
                     Error *error) {
  const Arrays arrays = cb_job_of(problem)->arrays(problem);
  const ArrayShape output = arrays.output;
  dump->widen = output.dtype == CB_BF16;
  dump->bytes_missing = output.count * cb_dtype_size(output.dtype);
  TRY(staged_open(path, overwrite, &dump->file, error));
  return write_header(&dump->file, dump->widen ? CB_F32 : output.dtype, arrays.output_rows,
                      output.count, error);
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
