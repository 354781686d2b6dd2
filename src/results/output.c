#include "results/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

bool write_all(int descriptor, const char *bytes, size_t size) {
  signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
  while (size) {
    const ssize_t written = write(descriptor, bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0 && errno == EPIPE) { /* our parent had SIGPIPE ignored */
      signal(SIGPIPE, SIG_DFL);
      raise(SIGPIPE);
    }
    if (written < 0) return false;
    bytes += written;
    size -= (size_t)written;
  }
  return true;
}

void occupy_standard_descriptors(void) {
  int descriptor = open("/dev/null", O_RDONLY);
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/dev/null", O_RDONLY);
  if (descriptor >= 0) close(descriptor);
}

Status print_buffer(Buffer *text, Error *error) {
  const size_t size = text->size;
  text->size = 0;
  if (fflush(stdout) == 0 && write_all(STDOUT_FILENO, text->bytes, size)) return STATUS_OK;
  return fail(error, STATUS_FILE, "cannot write to standard output: %s", strerror(errno));
}

Status print_buffer_when_full(Buffer *text, Error *error) {
  return text->size < (1 << 16) ? STATUS_OK : print_buffer(text, error);
}

Format resolve_format(Format format) {
  if (format != FORMAT_AUTO) return format;
  return isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_CSV;
}
