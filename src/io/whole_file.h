/* A file's whole contents in memory. */
#pragma once

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *bytes; /* read-only, and with no NUL after them */
  size_t size;
  bool mapped;
} WholeFile;

/* Maps a regular file and reads anything else, such as a pipe. Refuses more than `limit` bytes. */
Status whole_file_open(const char *path, size_t limit, WholeFile *file, Error *error);

/* Harmless on a zeroed or closed file. */
void whole_file_close(WholeFile *file);

/* Whether both paths exist and lead to one file. Either may be NULL. */
bool same_file(const char *a, const char *b);
