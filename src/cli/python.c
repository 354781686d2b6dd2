#include "cli/python.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRY "coopbench_plot/__main__.py"

/* Folders that may hold the package, from the binary's: installed, ./coopbench, build/, build/X/.
 */
static const struct {
  const char *package, *venv_python;
} layouts[] = {
    {"../share/coopbench", NULL},
    {"bench", ".venv/bin/python"},
    {"../bench", "../.venv/bin/python"},
    {"../../bench", "../../.venv/bin/python"},
};

typedef struct {
  char binary[PATH_MAX];
  char entry[PATH_MAX + 64];
  char venv_python[PATH_MAX + 64]; /* "" outside a checkout */
} Paths;

void add_python_argument(PythonArguments *arguments, const char *format, ...) {
  char **items =
      (char **)realloc((void *)arguments->items, ((size_t)arguments->count + 1) * sizeof *items);
  if (items) arguments->items = items;
  va_list values;
  va_start(values, format);
  if (items && vasprintf(&items[arguments->count], format, values) >= 0)
    arguments->count++;
  else
    arguments->out_of_memory = true;
  va_end(values);
}

static Status find_package(Paths *paths, Error *error) {
  if (!realpath("/proc/self/exe", paths->binary))
    return fail(error, STATUS_FILE, "cannot find this program's own file: %s", strerror(errno));
  const char *folder = paths->binary;
  const int length = (int)(strrchr(folder, '/') - folder);
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    snprintf(paths->entry, sizeof paths->entry, "%.*s/%s/" ENTRY, length, folder,
             layouts[i].package);
    if (access(paths->entry, R_OK) != 0) continue;
    if (layouts[i].venv_python)
      snprintf(paths->venv_python, sizeof paths->venv_python, "%.*s/%s", length, folder,
               layouts[i].venv_python);
    return STATUS_OK;
  }
  return fail(error, STATUS_FILE,
              "cannot find coopbench_plot, the Python package that draws, in bench/ or "
              "../share/coopbench/ beside %.700s. Run coopbench from its checkout or use `make "
              "install`; the results can come from any machine",
              paths->binary);
}

typedef enum { PYTHON_UNUSABLE, PYTHON_BARE, PYTHON_READY } Readiness;

/* Looks for the packages without the second that it takes to import them. */
static Readiness readiness(const char *python) {
  static const char probe[] =
      "import sys\n"
      "sys.path = [folder for folder in sys.path if folder]\n"
      "assert sys.version_info >= (3, 9)\n"
      "from importlib.util import find_spec\n"
      "sys.exit(0 if find_spec('pandas') and find_spec('matplotlib') else 10)\n";
  char *const command[] = {(char *)python, "-c", (char *)probe, NULL};
  posix_spawn_file_actions_t silence;
  posix_spawn_file_actions_init(&silence);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    posix_spawn_file_actions_addopen(&silence, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, python, &silence, NULL, command, environ);
  posix_spawn_file_actions_destroy(&silence);
  int ending = 0;
  if (failure || waitpid(child, &ending, 0) < 0 || !WIFEXITED(ending)) return PYTHON_UNUSABLE;
  if (WEXITSTATUS(ending) == 0) return PYTHON_READY;
  return WEXITSTATUS(ending) == 10 ? PYTHON_BARE : PYTHON_UNUSABLE;
}

/* The first Python with the packages; failing that the first of all, to say how to get them. */
static Status find_python(const Paths *paths, const char **python, Error *error) {
  const char *chosen = getenv("COOPBENCH_PYTHON");
  if (chosen && *chosen) {
    *python = chosen;
    if (readiness(chosen) != PYTHON_UNUSABLE) return STATUS_OK;
    return fail(error, STATUS_FILE,
                "COOPBENCH_PYTHON is '%.800s', which is not Python 3.9 or later", chosen);
  }
  const char *const candidates[] = {paths->venv_python, "python3", "python"};
  Readiness best = PYTHON_UNUSABLE;
  for (size_t i = 0; i < sizeof candidates / sizeof *candidates && best != PYTHON_READY; i++) {
    const Readiness found = *candidates[i] ? readiness(candidates[i]) : PYTHON_UNUSABLE;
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

static Status exec_python(PythonArguments *arguments, Error *error) {
  Paths paths = {0};
  const char *python = "";
  TRY(find_package(&paths, error));
  TRY(find_python(&paths, &python, error));
  add_python_argument(arguments, "--binary=%s", paths.binary);
  if (arguments->out_of_memory) return fail(error, STATUS_FILE, "out of memory");
  /* -B leaves no bytecode behind for `make uninstall` to miss. */
  const char *const start[] = {python, "-B", paths.entry};
  const size_t start_count = sizeof start / sizeof *start, count = (size_t)arguments->count;
  char **command = (char **)calloc(start_count + count + 1, sizeof *command);
  if (!command) return fail(error, STATUS_FILE, "out of memory");
  memcpy((void *)command, (const void *)start, sizeof start);
  memcpy((void *)(command + start_count), (const void *)arguments->items, count * sizeof *command);
  execvp(python, command);
  const Status status = fail(error, STATUS_FILE, "cannot run %.800s: %s", python, strerror(errno));
  free((void *)command);
  return status;
}

Status exec_plot_package(PythonArguments *arguments, Error *error) {
  const Status status = exec_python(arguments, error);
  for (int i = 0; i < arguments->count; i++) free(arguments->items[i]);
  free((void *)arguments->items);
  *arguments = (PythonArguments){0};
  return status;
}
