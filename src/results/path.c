#include "results/path.h"

#include <sys/stat.h>
#include <unistd.h>

static bool has_placeholder(const char *pattern, const char *letters) {
  for (const char *at = strchr(pattern, '%'); at && at[1]; at = strchr(at + 2, '%'))
    if (strchr(letters, at[1])) return true;
  return false;
}

Status check_output_path(const SinkOptions *options, Error *error) {
  const char *pattern = options->path;
  if (!*pattern || strcmp(pattern, "-") == 0)
    return fail(error, STATUS_USAGE,
                "-o needs a file name, not '%s'; for standard output use --format csv", pattern);
  if (options->rank_count <= 1 || options->append || has_placeholder(pattern, "r"))
    return STATUS_OK;
  if (!has_placeholder(pattern, "hd"))
    return fail(error, STATUS_USAGE,
                "%d ranks would all write '%s': put %%r (the rank) or %%h-%%d in the name, or "
                "share the file with --append",
                options->rank_count, pattern);
  if (!options->force) return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "with --force, one of %d ranks could replace another's '%s': put %%r (the rank) in "
              "the name",
              options->rank_count, pattern);
}

static void add_placeholder(Buffer *path, char letter, const SinkOptions *options, int device) {
  char host[256] = "unknown";
  if (letter == 'h') gethostname(host, sizeof host - 1);
  if (letter == 'h') buffer_add(path, host);
  if (letter == 'd' && device < 0) buffer_add(path, "cpu");
  if (letter == 'd' && device >= 0) buffer_printf(path, "%d", device);
  if (letter == 'r') buffer_printf(path, "%d", options->rank);
  if (letter == '%') buffer_add_char(path, '%');
}

/* A failure shows when the file is opened. */
static void make_folder_of(char *path) {
  char *slash = strrchr(path, '/');
  if (!slash) return;
  *slash = '\0';
  mkdir(path, 0777);
  *slash = '/';
}

void expand_output_path(const SinkOptions *options, int device, Buffer *path) {
  path->size = 0;
  for (const char *at = options->path; *at; at++) {
    if (*at == '%' && at[1] && strchr("hdr%", at[1]))
      add_placeholder(path, *++at, options, device);
    else
      buffer_add_char(path, *at);
  }
  if (has_placeholder(options->path, "hdr")) make_folder_of(buffer_text(path));
}
