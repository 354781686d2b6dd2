#include "cli/python.h"

#include "cli/installation.h"
#include "io/child.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  const char *folder;        /* in the package */
  const char *purpose;       /* what needs Python */
  const char *packages;      /* their names, between spaces */
  bool prefers_users_python; /* to the checkout's .venv, which may lack the user's frameworks */
} PackagePart;

/* The command that runs the package. Python and the script come first, once they are found. */
static ARRAY(const char *) command;

void pass_to_python(const char *argument) {
  while (command.count < 2) PUSH(command, "");
  PUSH(command, argument);
}

typedef enum { PYTHON_UNUSABLE, PYTHON_BARE, PYTHON_READY } Readiness;

/* Finds the packages without importing them, which is slow. The current folder does not count. */
static Readiness readiness(const char *python, const PackagePart *part) {
  static const char probe[] = "import sys\n"
                              "sys.path = [folder for folder in sys.path if folder]\n"
                              "assert sys.version_info >= (3, 9)\n"
                              "from importlib.util import find_spec\n"
                              "sys.exit(0 if all(map(find_spec, sys.argv[1].split())) else 10)\n";
  SCOPED(buffer_free) Buffer ignored = {0};
  const char *const words[] = {python, "-c", probe, part->packages, NULL};
  const int status = run_child((Child){.words = words}, &ignored);
  if (status == 0) return PYTHON_READY;
  return status == 10 ? PYTHON_BARE : PYTHON_UNUSABLE;
}

/* Prefers a Python that has the packages. One that lacks them can still say how to get them. */
static Status find_python(const char *package, const PackagePart *part, const char **python,
                          Error *error) {
  const char *chosen = getenv("COOPBENCH_PYTHON");
  if (chosen && *chosen) {
    *python = chosen;
    if (readiness(chosen, part) != PYTHON_UNUSABLE) return STATUS_OK;
    return fail(error, STATUS_FILE,
                "COOPBENCH_PYTHON is '%.800s', which is not Python 3.9 or later", chosen);
  }
  const char *venv = lasting_text("%s/../../.venv/bin/python", package);
  const char *const all[] = {venv, "python3", "python", venv};
  const char *const *candidates = all + part->prefers_users_python;
  Readiness best = PYTHON_UNUSABLE;
  for (int i = 0; i < 3 && best != PYTHON_READY; i++) {
    const Readiness found = readiness(candidates[i], part);
    if (found <= best) continue;
    best = found;
    *python = candidates[i];
  }
  if (best != PYTHON_UNUSABLE) return STATUS_OK;
  return fail(error, STATUS_FILE,
              "%s need Python 3.9 or later, and there is none on the PATH. Install it with the "
              "packages `%s`, or name one in COOPBENCH_PYTHON",
              part->purpose, part->packages);
}

static Status exec_part(const PackagePart *part, Error *error) {
  PUSH(command, NULL);
  const char *package = NULL, **words = command.items;
  TRY(find_package(&package, error));
  TRY(find_python(package, part, &words[0], error));
  words[1] = lasting_text("%s/%s/__main__.py", package, part->folder);
  execvp(words[0], (char *const *)words);
  return fail(error, STATUS_FILE, "cannot run %.800s: %s", words[0], strerror(errno));
}

Status exec_pictures(Error *error) {
  const char *program = NULL;
  TRY(find_program(&program, error));
  pass_to_python(lasting_text("--binary=%s", program));
  return exec_part(&(PackagePart){"pictures", "pictures", "pandas matplotlib", false}, error);
}

Status exec_functions(char *const *words, Error *error) {
  const char *program = NULL, *engine = NULL;
  TRY(find_program(&program, error));
  TRY(find_engine(&engine, error)); /* for the message; Python asks again */
  pass_to_python(program);
  while (*words) pass_to_python(*words++);
  return exec_part(&(PackagePart){"racing", "Python functions", "numpy", true}, error);
}
