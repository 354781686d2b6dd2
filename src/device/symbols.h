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

#define DECLARE_DRIVER_FUNCTION(name) __typeof__(name) *(name);
#define FIND_DRIVER_FUNCTION(name) found &= find_function(library, #name, (void *)&driver.name);

/* Defines `driver`, with a pointer to each function of the list, and find_driver_functions, which
 * sets them. An older driver may lack some. The runtime has loaded it, and keeps it loaded. */
#define DEFINE_DRIVER(FUNCTIONS)                                                                   \
  static struct {                                                                                  \
    FUNCTIONS(DECLARE_DRIVER_FUNCTION)                                                             \
  } driver;                                                                                        \
  static bool find_driver_functions(void) {                                                        \
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);                                \
    bool found = true;                                                                             \
    FUNCTIONS(FIND_DRIVER_FUNCTION)                                                                \
    if (library) dlclose(library);                                                                 \
    return found;                                                                                  \
  }
