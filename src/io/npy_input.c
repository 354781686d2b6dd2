#include "io/npy_input.h"

#include "io/npy_header.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "CUDA hosts are little-endian");

/* Where the element that NumPy's ravel() puts at `index` lies in Fortran order. */
static uint64_t fortran_position(const NpyHeader *header, uint64_t index) {
  uint64_t position = 0;
  for (int axis = header->axes - 1; axis >= 0; axis--) {
    position = (position * header->shape[axis]) + (index % header->shape[axis]);
    index /= header->shape[axis];
  }
  return position;
}

static void rearrange(const NpyHeader *header, const char *from, char *to) {
  const size_t size = cb_dtype_size(header->dtype);
#pragma omp parallel for if (header->count > 1000000)
  for (uint64_t i = 0; i < header->count; i++) {
    const char *element = from + (size * (header->fortran_order ? fortran_position(header, i) : i));
    for (size_t byte = 0; byte < size; byte++)
      to[(i * size) + byte] = element[header->big_endian ? size - 1 - byte : byte];
  }
}

Status npy_input_from_bytes(const char *bytes, size_t size, NpyInput *input, Error *error) {
  NpyHeader header;
  TRY(npy_parse_header(bytes, size, &header, error));
  const char *data = bytes + header.data_offset;
  const size_t element_size = cb_dtype_size(header.dtype);
  *input = (NpyInput){.elements = data, .dtype = header.dtype, .count = header.count};
  if (header.big_endian || (header.fortran_order && header.axes > 1) ||
      (uintptr_t)data % element_size) {
    input->elements = input->copy = calloc(header.count, element_size);
    if (!input->copy)
      return fail(error, STATUS_FILE,
                  "is too large to rearrange in memory: save it little-endian and in C order");
    rearrange(&header, data, input->copy);
  }
  return STATUS_OK;
}

Status npy_input_open(const char *path, NpyInput *input, Error *error) {
  WholeFile file;
  TRY(whole_file_open(path, SIZE_MAX, &file, error));
  Error cause;
  const Status status = npy_input_from_bytes(file.bytes, file.size, input, &cause);
  if (status != STATUS_OK || input->copy) whole_file_close(&file);
  input->file = file;
  return status ? fail(error, status, "'%s' %.400s", path, cause.message) : STATUS_OK;
}

void npy_input_close(NpyInput *input) {
  whole_file_close(&input->file);
  free(input->copy);
  *input = (NpyInput){0};
}
