/* A file that appears whole or not at all: written under another name, then moved into place. */
#pragma once

#include "core/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
  FILE *stream; /* NULL once committed or discarded */
  bool overwrite;
  char path[PATH_MAX], staged_path[PATH_MAX + 32];
} StagedFile;

/* Fails at once if the path cannot be written, or exists and may not be overwritten. */
Status staged_open(const char *path, bool overwrite, StagedFile *file, Error *error);
Status staged_write(StagedFile *file, const void *bytes, size_t size, Error *error);
Status staged_commit(StagedFile *file, Error *error);

/* Leaves the path as it was. Harmless on a zeroed or committed file. */
void staged_discard(StagedFile *file);
