#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets a function pointer, which ISO C cannot cast from dlsym's result. `library` may be NULL. */
static inline bool find_function(void *library, const char *name, void *function) {
  const void *address = library ? dlsym(library, name) : NULL;
  memcpy(function, (const void *)&address, sizeof address);
  return address != NULL;
}
