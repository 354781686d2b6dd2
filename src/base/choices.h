/* Looking up a name among fixed choices, with a helpful refusal. */
#ifndef COOPBENCH_BASE_CHOICES_H
#define COOPBENCH_BASE_CHOICES_H

#include "base/error.h"

typedef struct {
  const char *name;
  int index;
} Alias;

typedef struct {
  const char *what; /* "dtype", as in "unknown dtype 'f31'" */
  const char *const *names;
  int count;
  const Alias *aliases; /* ends with {0}; may be NULL */
} Choices;

/* The index of a name or alias, or -1. */
int find_choice(const Choices *choices, const char *text);

/* The name or alias that `text` is most likely a slip for, or NULL if none is close. */
const char *nearest_choice(const Choices *choices, const char *text);

/* An unknown name is a usage error that quotes it and gives the nearest and all the choices. */
Status parse_choice(const Choices *choices, const char *text, int *index, Error *error);

#endif
