#include "cli/installation.h"

#include "core/buffer.h"
#include "paths_from_bin.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* As seen from ./coopbench, build/ and build/NAME/. */
#define IN_CHECKOUT(path) path, "../" path, "../../" path

static const char *program;

void name_program(const char *path) { program = lasting_text("%s", path); }

Status find_program(const char **path, Error *error) {
  char own[PATH_MAX];
  if (!program && !realpath("/proc/self/exe", own))
    return fail(error, STATUS_FILE, "cannot find this program's own file: %s", strerror(errno));
  if (!program) name_program(own);
  *path = program;
  return STATUS_OK;
}

/* The first of some places, relative to the program, that has `mark`. The first is make install's.
 */
static Status find_place(const char *const *places, const char *mark, const char *what,
                         const char **found, Error *error) {
  const char *own = "";
  TRY(find_program(&own, error));
  for (const char *const *place = places; *place; place++) {
    *found = lasting_text("%.*s/%s", (int)(strrchr(own, '/') - own), own, *place);
    if (access(lasting_text("%s%s", *found, mark), R_OK) == 0) return STATUS_OK;
  }
  return fail(error, STATUS_FILE,
              "cannot find %s beside %.500s or in %.200s. Run coopbench from its checkout, or use "
              "`make install` or pip",
              what, own, places[0]);
}

Status find_package(const char **folder, Error *error) {
  static const char *const places[] = {DATA_FROM_BIN "/coopbench/python/coopbench",
                                       IN_CHECKOUT("python/coopbench"), "..", NULL};
  return find_place(places, "/pictures/__main__.py", "python/coopbench/pictures", folder, error);
}

Status find_headers(const char **folder, Error *error) {
  static const char *const places[] = {INCLUDE_FROM_BIN, IN_CHECKOUT("kernels"), NULL};
  return find_place(places, "/coopbench/plugin/plain_kernel.cuh", "the headers for a .cu file",
                    folder, error);
}

Status find_engine(const char **path, Error *error) {
  const char *own = "";
  TRY(find_program(&own, error));
  const char *name = lasting_text("%s-engine.so", strrchr(own, '/') + 1);
  const char *const places[] = {lasting_text(LIB_FROM_BIN "/coopbench/%s", name), name, NULL};
  return find_place(places, "", lasting_text("%s, which times Python functions,", name), path,
                    error);
}
