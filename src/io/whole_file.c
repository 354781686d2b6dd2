#include "io/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* These two return 0 or an errno value. */
static int read_stream(int descriptor, size_t limit, WholeFile *file) {
  for (size_t capacity = 0; file->size <= limit;) {
    if (file->size == capacity) {
      capacity = capacity ? 2 * capacity : 65536;
      char *grown = realloc(file->bytes, capacity);
      if (!grown) return ENOMEM;
      file->bytes = grown;
    }
    const ssize_t got = read(descriptor, file->bytes + file->size, capacity - file->size);
    if (got <= 0) return got ? errno : 0;
    file->size += (size_t)got;
  }
  return EFBIG;
}

static int load(int descriptor, size_t limit, WholeFile *file) {
  struct stat facts;
  if (fstat(descriptor, &facts) != 0) return errno;
  if (!S_ISREG(facts.st_mode)) {
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return read_stream(descriptor, limit < memory / 4 ? limit : memory / 4, file);
  }
  const size_t size = (size_t)facts.st_size;
  if (size > limit) return EFBIG;
  void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (mapping == MAP_FAILED) return read_stream(descriptor, limit, file);
  *file = (WholeFile){.bytes = mapping, .size = size, .mapped = true};
  return 0;
}

Status whole_file_open(const char *path, size_t limit, WholeFile *file, Error *error) {
  *file = (WholeFile){0};
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 ? errno : load(descriptor, limit, file);
  if (descriptor >= 0) close(descriptor);
  if (!cause) return STATUS_OK;
  const bool too_long_a_stream = file->size && file->size <= limit;
  whole_file_close(file);
  if (cause == EFBIG && !too_long_a_stream)
    return fail(error, STATUS_FILE, "'%s' is larger than the limit of %zu bytes", path, limit);
  return fail(error, STATUS_FILE, "cannot read '%s': %s", path, strerror(cause));
}

void whole_file_close(WholeFile *file) {
  if (file->mapped)
    munmap(file->bytes, file->size);
  else
    free(file->bytes);
  *file = (WholeFile){0};
}

bool same_file(const char *a, const char *b) {
  struct stat first;
  struct stat second;
  return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}
