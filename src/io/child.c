#include "io/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, READ_BYTES = 4096 };

static void become(Child child, int output) {
  const int nothing = open("/dev/null", O_RDONLY);
  if (nothing >= 0) dup2(nothing, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (child.variable) putenv((char *)child.variable);
  if (!child.folder || chdir(child.folder) == 0) execvp(child.words[0], (char *const *)child.words);
  _exit(CANNOT_RUN);
}

int run_child(Child child, Buffer *output) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return -1;
  const pid_t process = fork();
  if (process == 0) become(child, ends[1]);
  close(ends[1]);
  for (ssize_t got = 0; (got = read(ends[0], buffer_room(output, READ_BYTES), READ_BYTES));) {
    if (got < 0 && errno != EINTR) break;
    if (got > 0) output->size += (size_t)got;
  }
  close(ends[0]);
  int ending = 0;
  if (process < 0 || TEMP_FAILURE_RETRY(waitpid(process, &ending, 0)) < 0) return -1;
  return WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
}
