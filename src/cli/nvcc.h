/* Compiles CUDA source into a shared library for this machine's GPUs, and keeps it in the cache. */
#pragma once

#include "core/buffer.h"
#include "core/error.h"

typedef struct {
  const char *path; /* of the user's file, whose folder has its headers */
  const char *text; /* all that is compiled */
  bool exports_all; /* or else only what it marks, so that its `main` needs no libraries */
} CudaSource;

/* What the compiler prints goes to standard error, and to `messages`. `library` lasts. */
Status compile_cuda(CudaSource source, Buffer *messages, const char **library, Error *error);
