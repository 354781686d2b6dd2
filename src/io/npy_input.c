#include "io/npy_input.h"

#include "core/buffer.h"
#include "core/names.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "CUDA hosts are little-endian");

enum { MAX_WORD = 32 };

typedef struct {
  char descr[MAX_WORD]; /* the type, as in "<f4"; "[" for a structured array */
  cb_dtype dtype;
  bool fortran_order;
  ArrayExtents shape;
  uint64_t count; /* elements in all */
} NpyHeader;

/* The header is a Python dict literal. These move `*at` past what they take from it. */
static bool take_string(const char **at, char word[MAX_WORD]) {
  int length = 0;
  if (sscanf(*at, " '%31[ -&(-~]'%n", word, &length) < 1)
    sscanf(*at, " \"%31[ !#-~]\"%n", word, &length);
  *at += length;
  return length > 0;
}

static bool take_shape(const char **at, NpyHeader *header) {
  if (!skip_token(at, "(")) return false;
  header->count = 1;
  for (header->shape.axes = 0; !skip_token(at, ")");) {
    if (header->shape.axes == MAX_AXES || **at < '0' || **at > '9') return false;
    errno = 0;
    const uint64_t extent = header->shape.extents[header->shape.axes++] =
        strtoull(*at, (char **)at, 10);
    if (errno || __builtin_mul_overflow(header->count, extent, &header->count)) return false;
    skip_token(at, "L"); /* Python 2 wrote long integers so */
    if (!skip_token(at, ",")) return skip_token(at, ")");
  }
  return true;
}

/* Stops at the type of a structured array, whose other entries do not matter. */
static bool take_dict(const char **at, NpyHeader *header) {
  bool has_order = false;
  bool has_shape = false;
  if (!skip_token(at, "{")) return false;
  for (bool more = true; !skip_token(at, "}"); more = skip_token(at, ",")) {
    char key[MAX_WORD];
    if (!more || !take_string(at, key) || !skip_token(at, ":")) return false;
    if (!strcmp(key, "descr") && skip_token(at, "["))
      return snprintf(header->descr, MAX_WORD, "[") > 0;
    bool understood = false;
    if (!strcmp(key, "descr")) understood = take_string(at, header->descr);
    if (!strcmp(key, "shape")) understood = has_shape = take_shape(at, header);
    if (!strcmp(key, "fortran_order")) {
      header->fortran_order = skip_token(at, "True");
      understood = has_order = header->fortran_order || skip_token(at, "False");
    }
    if (!understood) return false;
  }
  return *header->descr && has_order && has_shape;
}

/* The names of our types start with NumPy's letter for their kind, so f32 is "f4". NumPy
 * has no bf16, and saves one from another package as two untyped bytes. */
static Status find_dtype(NpyHeader *header, Error *error) {
  static const char *const kinds[128] = {
      ['['] = "structured", ['c'] = "complex",   ['f'] = "long double",
      ['M'] = "datetime",   ['m'] = "timedelta", ['O'] = "object",
      ['S'] = "string",     ['U'] = "string",    ['V'] = "void"};
  const char *code = header->descr + (strchr("<>|=", *header->descr) ? 1 : 0);
  for (header->dtype = 0; header->dtype < CB_DTYPE_COUNT; header->dtype++) {
    const char ours[] = {*dtype_names[header->dtype], (char)('0' + cb_dtype_size(header->dtype)),
                         0};
    if (strcmp(code, header->dtype == CB_BF16 ? "V2" : ours) == 0) return STATUS_OK;
  }
  const char *kind = kinds[(unsigned char)*code];
  return fail(
      error, STATUS_USAGE,
      "holds %s values (%s): only floats of 16 to 64 bits, integers of 8 to 64 and bool can be "
      "raced, so convert it with astype()",
      kind ? kind : "unknown", *code == '[' ? "records with fields" : header->descr);
}

/* A file has the magic text, two bytes of version, the dict's length, the dict, and the data. */
static Status read_header(const char *file, size_t size, NpyHeader *header, size_t *data_offset,
                          Error *error) {
  enum { MAGIC_BYTES = 6, LENGTH_AT = 8 };
  const unsigned char *bytes = (const unsigned char *)file;
  if (!size) return fail(error, STATUS_FILE, "is an empty file");
  if (size >= 4 && !memcmp(file, "PK\3\4", 4))
    return fail(error, STATUS_FILE, "is a zip archive, such as .npz: save one array with np.save");
  if (memcmp(file, "\x93NUMPY", size < MAGIC_BYTES ? size : MAGIC_BYTES) != 0)
    return fail(error, STATUS_FILE, "is not a .npy file: save the array with np.save");
  if (size < LENGTH_AT + 4) return fail(error, STATUS_FILE, "is truncated in its header");
  const int major = bytes[MAGIC_BYTES];
  if (major < 1 || major > 3 || bytes[MAGIC_BYTES + 1] != 0)
    return fail(error, STATUS_FILE, "is .npy version %d.%d: only versions 1 to 3 can be read",
                major, bytes[MAGIC_BYTES + 1]);
  const size_t start = LENGTH_AT + (major == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = start; i > LENGTH_AT; i--) length = (length << 8) | bytes[i - 1];
  if (length > size - start) return fail(error, STATUS_FILE, "is truncated in its header");
  *data_offset = start + length;
  SCOPED(buffer_free) Buffer dict = {0};
  buffer_add_bytes(&dict, file + start, length);
  const char *at = buffer_text(&dict);
  if (take_dict(&at, header)) return find_dtype(header, error);
  return fail(error, STATUS_FILE, "has a damaged header, near byte %zu",
              start + (size_t)(at - dict.bytes));
}

/* Where the element that NumPy's ravel() puts at `index` lies in Fortran order. */
static uint64_t fortran_position(const NpyHeader *header, uint64_t index) {
  uint64_t position = 0;
  for (int axis = header->shape.axes - 1; axis >= 0; axis--) {
    position = (position * header->shape.extents[axis]) + (index % header->shape.extents[axis]);
    index /= header->shape.extents[axis];
  }
  return position;
}

static void rearrange(const NpyHeader *header, const char *from, char *to) {
  const size_t size = cb_dtype_size(header->dtype);
#pragma omp parallel for if (header->count > 1000000)
  for (uint64_t i = 0; i < header->count; i++) {
    const char *element = from + (size * (header->fortran_order ? fortran_position(header, i) : i));
    for (size_t byte = 0; byte < size; byte++)
      to[(i * size) + byte] = element[*header->descr == '>' ? size - 1 - byte : byte];
  }
}

Status npy_input_from_bytes(const char *bytes, size_t size, NpyInput *input, Error *error) {
  NpyHeader header = {0};
  size_t data_offset = 0;
  TRY(read_header(bytes, size, &header, &data_offset, error));
  const char *data = bytes + data_offset;
  const size_t element_size = cb_dtype_size(header.dtype);
  const size_t present = (size - data_offset) / element_size;
  if (!header.count) return fail(error, STATUS_USAGE, "holds an empty array");
  if (present < header.count)
    return fail(error, STATUS_FILE, "is truncated: it holds %zu of its %" PRIu64 " elements",
                present, header.count);
  *input = (NpyInput){
      .elements = data, .dtype = header.dtype, .count = header.count, .shape = header.shape};
  for (uint64_t i = 0; header.dtype == CB_BOOL && i < header.count; i++)
    if ((unsigned char)data[i] > 1)
      return fail(error, STATUS_FILE, "holds a bool of %d, which is neither 0 nor 1",
                  (unsigned char)data[i]);
  if (*header.descr == '>' || (header.fortran_order && header.shape.axes > 1) ||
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
  const Status status = npy_input_from_bytes(file.bytes, file.size, input, error);
  if (status != STATUS_OK || input->copy) whole_file_close(&file);
  input->file = file;
  return status ? fail(error, status, "'%s' %.400s", path, error->message) : STATUS_OK;
}

void npy_input_close(NpyInput *input) {
  whole_file_close(&input->file);
  free(input->copy);
  *input = (NpyInput){0};
}
