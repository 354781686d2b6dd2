#include "cli/kernel_file.h"

#include "cli/nvcc.h"
#include "core/utf8.h"
#include "device/registry.h"
#include "io/whole_file.h"

#include <ctype.h>

enum { MAX_SOURCE_BYTES = 1 << 26 };

/* The file name that the compiler gives the lines in which we name the kernels. */
#define OUR_LINES "--kernel"

#define SIGNATURES                                                                                 \
  "  __global__ void NAME(const T *in, T *out, Count n)\n"                                         \
  "or a host function that makes the launches:\n"                                                  \
  "  void NAME(const T *in, T *out, Count n, cudaStream_t stream)"

static bool is_in_word(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

const char *strategy_of_kernel(const char *kernel) {
  SCOPED(buffer_free) Buffer name = {0};
  for (const char *at = kernel + strspn(kernel, "_:"); *at; at++) {
    if (!is_in_word(*at)) continue;
    if (name.size && !is_in_word(at[-1])) buffer_add_char(&name, '-');
    buffer_add_char(&name, *at);
  }
  return lasting_text("%s", buffer_text(&name));
}

/* A hint for messages: after each __global__, the first name before a ( that is no attribute. */
static const char *list_kernels(const char *text) {
  SCOPED(buffer_free) Buffer list = {0};
  for (const char *at = text; (at = strstr(at, "__global__"));) {
    const char *word = NULL;
    int length = 0;
    do {
      while (*at && !is_in_word(*at)) at++;
      for (word = at, length = 0; is_in_word(*at); at++) length++;
    } while (*at && (!strncmp(word, "__", 2) || !skip_token(&at, "(")));
    if (*at) buffer_printf(&list, "%s%.*s", list.size ? ", " : "\nIts kernels: ", length, word);
  }
  return lasting_text("%.300s", buffer_text(&list));
}

/* The compiler's messages then name the user's file and lines. */
static void add_as_file(Buffer *source, const char *path, const char *text) {
  buffer_add(source, "#line 1 \"");
  for (const unsigned char *at = (const unsigned char *)path; *at; at++)
    buffer_printf(source, iscntrl(*at) || strchr("\"\\", *at) ? "\\%03o" : "%c", *at);
  skip_prefix(&text, BYTE_ORDER_MARK);
  buffer_printf(source, "\"\n%s\n\n", text);
}

/* Our header comes first, out of reach of the file's macros. */
static void add_with_kernels(Buffer *source, const char *path, const char *text,
                             const TextList *kernels) {
  const bool is_cooperative = strstr(text, "this_grid"); /* a kernel's attributes do not say */
  buffer_add(source, "#include <strategy.h>\n#include <coopbench/plugin/plain_kernel.cuh>\n");
  add_as_file(source, path, text);
  buffer_add(source, "#line 1 \"" OUR_LINES "\"\nCOOPBENCH_PLAIN_KERNELS(\n");
  for (int i = 0; i < kernels->count; i++)
    buffer_printf(source, "%s coopbench_plain_kernel<&%s, %s>(\"%s\")\n", i ? "," : "",
                  kernels->items[i], is_cooperative ? "true" : "false",
                  strategy_of_kernel(kernels->items[i]));
  buffer_add(source, ")\n");
}

static bool defines_plugin(const char *text) {
  return strstr(text, "coopbench_plugin") || strstr(text, "coopbench_operator");
}

/* Errors come in the order of the text, so the user's own would be first. */
static bool is_about_our_lines(const char *messages) {
  const char *first = strstr(messages, "): error");
  if (!first) return false;
  while (first > messages && first[-1] != '\n') first--;
  const char *ours = strstr(first, "/coopbench/plugin/");
  return (ours && ours < strchrnul(first, '\n')) || skip_prefix(&first, OUR_LINES "(");
}

static Status load_compiled(const char *library, const char *path, const TextList *kernels,
                            Error *error) {
  const Status status = registry_load_plugin(library, path, error);
  if (status != STATUS_USAGE || !kernels->count) return status;
  return fail(error, status, "%.900s. Rename the kernel, or put it in a namespace", error->message);
}

Status load_kernel_file(const char *path, const TextList *kernels, Error *error) {
  SCOPED(whole_file_close) WholeFile file = {0};
  SCOPED(buffer_free) Buffer contents = {0};
  TRY(whole_file_open(path, MAX_SOURCE_BYTES, &file, error));
  buffer_add_bytes(&contents, file.bytes, file.size);
  const char *text = buffer_text(&contents);
  if (strlen(text) != file.size)
    return fail(error, STATUS_USAGE, "'%.800s' is not plain text: save it as UTF-8", path);
  if (kernels->count && defines_plugin(text))
    return fail(error, STATUS_USAGE, "'%.800s' defines its own plugin: leave out --kernel", path);
  if (!kernels->count && !defines_plugin(text))
    return fail(error, STATUS_USAGE, "say what to race in '%.300s' with --kernel NAME:\n%s%s", path,
                SIGNATURES, list_kernels(text));

  SCOPED(buffer_free) Buffer source = {0};
  SCOPED(buffer_free) Buffer messages = {0};
  if (kernels->count)
    add_with_kernels(&source, path, text, kernels);
  else
    add_as_file(&source, path, text);
  const char *library = NULL;
  const Status status = compile_cuda((CudaSource){path, buffer_text(&source), !kernels->count},
                                     &messages, &library, error);
  if (status == STATUS_OK) return load_compiled(library, path, kernels, error);
  if (!kernels->count || !is_about_our_lines(buffer_text(&messages))) return status;
  return fail(
      error, STATUS_USAGE,
      "--kernel must name one function of '%.200s' that is not overloaded, or one instance of a "
      "template, such as 'reduce<float>'. It takes a kernel:\n%s%s",
      path, SIGNATURES, list_kernels(text));
}
