/* The file of --dump: a problem's output, written piece by piece. bf16 is widened to f32. */
#pragma once

#include "core/geometry.h"
#include "io/staged_file.h"

typedef struct {
  StagedFile file; /* staged_discard abandons the dump */
  bool widen;
  uint64_t bytes_missing;
} NpyDump;

Status npy_dump_open(const char *path, bool overwrite, const cb_problem *problem,
                     const Geometry *geometry, NpyDump *dump, Error *error);

/* Takes whole elements. `context` is the NpyDump, so that this can be the engine's callback. */
Status npy_dump_write(void *context, const void *bytes, size_t size, Error *error);

/* Makes the file appear, if the whole output has come. */
Status npy_dump_commit(NpyDump *dump, Error *error);
