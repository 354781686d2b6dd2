#include "io/npy_header.h"

#include "base/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, LENGTH_AT = 8, VERSION_1_PREFIX = 10, MAX_WORD = 32 };

/* The header is a Python dict literal. */
typedef struct {
  const char *at, *end;
} Scanner;

static bool take(Scanner *scanner, const char *token) {
  while (scanner->at < scanner->end && *scanner->at && strchr(" \t\r\n", *scanner->at))
    scanner->at++;
  const size_t length = strlen(token);
  if ((size_t)(scanner->end - scanner->at) < length || memcmp(scanner->at, token, length) != 0)
    return false;
  scanner->at += length;
  return true;
}

static bool take_string(Scanner *scanner, char word[MAX_WORD]) {
  if (!take(scanner, "'") && !take(scanner, "\"")) return false;
  const char quote = scanner->at[-1];
  for (int length = 0; length < MAX_WORD && scanner->at < scanner->end; length++) {
    const char letter = *scanner->at++;
    if (letter < ' ' || letter > '~') return false;
    word[length] = letter;
    if (letter != quote) continue;
    word[length] = 0;
    return true;
  }
  return false;
}

static bool take_number(Scanner *scanner, uint64_t *number) {
  take(scanner, "");
  const char *start = scanner->at;
  for (*number = 0; scanner->at < scanner->end && *scanner->at >= '0' && *scanner->at <= '9';)
    if (__builtin_mul_overflow(*number, 10, number) ||
        __builtin_add_overflow(*number, *scanner->at++ - '0', number))
      return false;
  if (scanner->at == start) return false;
  take(scanner, "L"); /* Python 2 wrote long integers so */
  return true;
}

static bool take_shape(Scanner *scanner, NpyHeader *header) {
  if (!take(scanner, "(")) return false;
  header->count = 1;
  for (header->axes = 0; !take(scanner, ")");) {
    if (header->axes == NPY_MAX_AXES) return false;
    uint64_t *extent = &header->shape[header->axes++];
    if (!take_number(scanner, extent) ||
        __builtin_mul_overflow(header->count, *extent, &header->count))
      return false;
    if (!take(scanner, ",")) return take(scanner, ")");
  }
  return true;
}

static bool take_truth(Scanner *scanner, bool *truth) {
  *truth = take(scanner, "True");
  return *truth || take(scanner, "False");
}

/* `descr` becomes "[" for a structured array, whose other entries do not matter. */
static bool take_dict(Scanner *scanner, NpyHeader *header, char descr[MAX_WORD]) {
  bool has_order = false;
  bool has_shape = false;
  if (!take(scanner, "{")) return false;
  for (bool more = true; !take(scanner, "}"); more = take(scanner, ",")) {
    char key[MAX_WORD];
    if (!more || !take_string(scanner, key) || !take(scanner, ":")) return false;
    if (!strcmp(key, "descr") && take(scanner, "[")) return snprintf(descr, MAX_WORD, "[") > 0;
    bool understood = false;
    if (!strcmp(key, "descr")) understood = take_string(scanner, descr);
    if (!strcmp(key, "shape")) understood = has_shape = take_shape(scanner, header);
    if (!strcmp(key, "fortran_order"))
      understood = has_order = take_truth(scanner, &header->fortran_order);
    if (!understood) return false;
  }
  return *descr && has_order && has_shape;
}

/* "f4" for f32: the names of our types start with NumPy's letter for their kind. */
static void type_code(cb_dtype dtype, char code[3]) {
  code[0] = dtype_names[dtype][0];
  code[1] = (char)('0' + cb_dtype_size(dtype));
  code[2] = 0;
}

static const char *kind_name(char kind) {
  switch (kind) {
  case '[': return "structured";
  case 'b': return "bool";
  case 'c': return "complex";
  case 'f': return "long double";
  case 'M': return "datetime";
  case 'm': return "timedelta";
  case 'O': return "object";
  case 'S':
  case 'U': return "string";
  case 'V': return "void";
  default: return "unknown";
  }
}

static Status read_type(const char *descr, NpyHeader *header, Error *error) {
  const char *wanted = descr + (strchr("<>|=", *descr) ? 1 : 0);
  header->big_endian = *descr == '>';
  for (int dtype = 0; dtype < CB_DTYPE_COUNT; dtype++) {
    char code[3];
    type_code((cb_dtype)dtype, code);
    header->dtype = (cb_dtype)dtype;
    if (dtype != CB_BF16 && !strcmp(wanted, code)) return STATUS_OK;
  }
  return fail(error, STATUS_USAGE,
              "holds %s values (%s): only floats of 16 to 64 bits and integers of 8 to 64 can be "
              "raced, so convert it with astype()",
              kind_name(*wanted), *descr == '[' ? "records with fields" : descr);
}

static Status find_dict(const char *file, size_t size, Scanner *scanner, Error *error) {
  const unsigned char *bytes = (const unsigned char *)file;
  if (!size) return fail(error, STATUS_FILE, "is an empty file");
  if (size >= 4 && !memcmp(file, "PK\3\4", 4))
    return fail(error, STATUS_FILE, "is a zip archive, such as .npz: save one array with np.save");
  if (memcmp(file, MAGIC, size < MAGIC_BYTES ? size : MAGIC_BYTES) != 0)
    return fail(error, STATUS_FILE, "is not a .npy file: save the array with np.save");
  if (size < LENGTH_AT + 4) return fail(error, STATUS_FILE, "is truncated in its header");
  const int major = bytes[MAGIC_BYTES];
  if (major < 1 || major > 3 || bytes[MAGIC_BYTES + 1] != 0)
    return fail(error, STATUS_FILE, "is .npy version %d.%d: only versions 1 to 3 can be read",
                major, bytes[MAGIC_BYTES + 1]);
  const size_t start = major == 1 ? VERSION_1_PREFIX : LENGTH_AT + 4;
  size_t length = 0;
  for (size_t i = start; i > LENGTH_AT; i--) length = (length << 8) | bytes[i - 1];
  if (length > size - start) return fail(error, STATUS_FILE, "is truncated in its header");
  *scanner = (Scanner){file + start, file + start + length};
  return STATUS_OK;
}

Status npy_parse_header(const char *file, size_t size, NpyHeader *header, Error *error) {
  Scanner scanner = {file, file};
  TRY(find_dict(file, size, &scanner, error));
  *header = (NpyHeader){.data_offset = (size_t)(scanner.end - file)};
  char descr[MAX_WORD] = "";
  if (!take_dict(&scanner, header, descr))
    return fail(error, STATUS_FILE, "has a damaged header, near byte %td", scanner.at - file);
  TRY(read_type(descr, header, error));
  if (!header->count) return fail(error, STATUS_USAGE, "holds an empty array");
  const size_t present = (size - header->data_offset) / cb_dtype_size(header->dtype);
  if (present < header->count)
    return fail(error, STATUS_FILE, "is truncated: it holds %zu of its %" PRIu64 " elements",
                present, header->count);
  return STATUS_OK;
}

void npy_format_header(cb_dtype dtype, uint64_t rows, uint64_t count,
                       char header[NPY_WRITTEN_HEADER_BYTES]) {
  enum { DICT_BYTES = NPY_WRITTEN_HEADER_BYTES - VERSION_1_PREFIX };
  char shape[48];
  if (rows == 1)
    snprintf(shape, sizeof shape, "%" PRIu64 ",", count);
  else
    snprintf(shape, sizeof shape, "%" PRIu64 ", %" PRIu64, rows, count / rows);
  char code[3];
  type_code(dtype, code);
  const int length = snprintf(header, NPY_WRITTEN_HEADER_BYTES,
                              "%s\1%c%c%c{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }",
                              MAGIC, 0, DICT_BYTES, 0, code, shape);
  memset(header + length, ' ', (size_t)(NPY_WRITTEN_HEADER_BYTES - length));
  header[NPY_WRITTEN_HEADER_BYTES - 1] = '\n';
}
