#include "io/npy_dump.h"

#include "core/buffer.h"
#include "core/names.h"
#include "workloads/workload.h"

#include <inttypes.h>

/* A version 1 header, padded to a multiple of 64 bytes. The names of our types start with NumPy's
 * letter for their kind. */
static Status write_header(StagedFile *file, cb_dtype dtype, const ArrayExtents *shape,
                           Error *error) {
  enum { PREFIX_BYTES = 10, PADDING = 64 };
  SCOPED(buffer_free) Buffer dict = {0};
  buffer_printf(&dict, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                *dtype_names[dtype], cb_dtype_size(dtype));
  for (int i = 0; i < shape->axes; i++)
    buffer_printf(&dict, "%s%" PRIu64, i ? ", " : "", shape->extents[i]);
  buffer_printf(&dict, "%s), }", shape->axes == 1 ? "," : "");
  buffer_repeat(&dict, ' ', PADDING - 1 - ((PREFIX_BYTES + dict.size) % PADDING));
  buffer_add_char(&dict, '\n');
  const unsigned char prefix[PREFIX_BYTES] = {
      0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, dict.size % 256, dict.size / 256};
  TRY(staged_write(file, prefix, sizeof prefix, error));
  return staged_write(file, dict.bytes, dict.size, error);
}

Status npy_dump_open(const char *path, bool overwrite, const cb_problem *problem,
                     const Geometry *geometry, NpyDump *dump, Error *error) {
  const ArrayShape output = cb_job_of(problem)->arrays(problem).output;
  const ArrayExtents shape = output_extents(geometry, problem);
  dump->widen = output.dtype == CB_BF16;
  dump->bytes_missing = output.count * cb_dtype_size(output.dtype);
  TRY(staged_open(path, overwrite, &dump->file, error));
  return write_header(&dump->file, dump->widen ? CB_F32 : output.dtype, &shape, error);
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
