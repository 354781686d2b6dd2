/* Runs another program, with no shell between. */
#pragma once

#include "core/buffer.h"

typedef struct {
  const char *const *words; /* ends with NULL; the first is looked up on the PATH */
  const char *folder;       /* to run in, or NULL */
  const char *variable;     /* NAME=VALUE to add to its environment, or NULL */
} Child;

/* Adds all that it prints to `output`. Gives its exit status, or -1 if it has none. */
int run_child(Child child, Buffer *output);
