#include "cli/python.h"

#include "core/buffer.h"
#include "data_from_bin.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PACKAGE "python/coopbench/pictures"
#define INSTALLED_ROOT DATA_FROM_BIN "/coopbench"
#define SCRIPT PACKAGE "/__main__.py"

/* The command that runs the package. Python and the script come first, once they are found. */
static ARRAY(const char *) command;

void pass_to_pictures(const char *argument) {
  while (command.count < 2) PUSH(command, "");
  PUSH(command, argument);
}

/* Finds the folder that holds python/, and in a checkout .venv/. */
static Status find_root(const char *binary, const char **root, Error *error) {
  /* As seen from an installed program, ./coopbench, build/ and build/NAME/. */
  static const char *const roots[] = {INSTALLED_ROOT, ".", "..", "../.."};
  for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
    *root = lasting_text("%.*s/%s", (int)(strrchr(binary, '/') - binary), binary, roots[i]);
    if (access(lasting_text("%s/" SCRIPT, *root), R_OK) == 0) return STATUS_OK;
  }
  return fail(error, STATUS_FILE,
              "cannot find " PACKAGE ", the package that draws, beside %.500s or in %.200s/. Run "
              "coopbench from its checkout or use `make install`; the results can come from any "
              "machine",
              binary, INSTALLED_ROOT);
}

typedef enum { PYTHON_UNUSABLE, PYTHON_BARE, PYTHON_READY } Readiness;

/* Finds the packages without importing them, which is slow. The current folder does not count. */
static Readiness readiness(const char *python) {
  static const char probe[] =
      "import sys\n"
      "sys.path = [folder for folder in sys.path if folder]\n"
      "assert sys.version_info >= (3, 9)\n"
      "from importlib.util import find_spec\n"
      "sys.exit(0 if find_spec('pandas') and find_spec('matplotlib') else 10)\n";
  char *const words[] = {(char *)python, "-c", (char *)probe, NULL};
  posix_spawn_file_actions_t silence;
  posix_spawn_file_actions_init(&silence);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    posix_spawn_file_actions_addopen(&silence, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, python, &silence, NULL, words, environ);
  posix_spawn_file_actions_destroy(&silence);
  int ending = 0;
  if (failure || waitpid(child, &ending, 0) < 0 || !WIFEXITED(ending)) return PYTHON_UNUSABLE;
  if (WEXITSTATUS(ending) == 0) return PYTHON_READY;
  return WEXITSTATUS(ending) == 10 ? PYTHON_BARE : PYTHON_UNUSABLE;
}

/* Prefers a Python that has the packages. One that lacks them can still say how to get them. */
static Status find_python(const char *root, const char **python, Error *error) {
  const char *chosen = getenv("COOPBENCH_PYTHON");
  if (chosen && *chosen) {
    *python = chosen;
    if (readiness(chosen) != PYTHON_UNUSABLE) return STATUS_OK;
    return fail(error, STATUS_FILE,
                "COOPBENCH_PYTHON is '%.800s', which is not Python 3.9 or later", chosen);
  }
  const char *const candidates[] = {lasting_text("%s/.venv/bin/python", root), "python3", "python"};
  Readiness best = PYTHON_UNUSABLE;
  for (size_t i = 0; i < sizeof candidates / sizeof *candidates && best != PYTHON_READY; i++) {
    const Readiness found = readiness(candidates[i]);
    if (found <= best) continue;
    best = found;
    *python = candidates[i];
  }
  if (best != PYTHON_UNUSABLE) return STATUS_OK;
  return fail(error, STATUS_FILE,
              "pictures need Python 3.9 or later, and there is none on the PATH. Install it with "
              "pandas and matplotlib (on Debian: apt install python3-pandas python3-matplotlib), "
              "or name one in COOPBENCH_PYTHON");
}

Status exec_pictures(Error *error) {
  char binary[PATH_MAX];
  if (!realpath("/proc/self/exe", binary))
    return fail(error, STATUS_FILE, "cannot find this program's own file: %s", strerror(errno));
  pass_to_pictures(lasting_text("--binary=%s", binary));
  PUSH(command, NULL);
  const char *root = NULL, **words = command.items;
  TRY(find_root(binary, &root, error));
  TRY(find_python(root, &words[0], error));
  words[1] = lasting_text("%s/" SCRIPT, root);
  execvp(words[0], (char *const *)words);
  return fail(error, STATUS_FILE, "cannot run %.800s: %s", words[0], strerror(errno));
}
