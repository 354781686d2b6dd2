/* Looking up a name among fixed choices, with a helpful refusal. */
#pragma once

#include "core/buffer.h"
#include "core/error.h"

typedef struct {
  const char *name;
  int index;
} Alias;

typedef struct {
  const char *what; /* "dtype", as in "unknown dtype 'f31'" */
  const char *const *names;
  int count;
  const Alias *aliases; /* ends with {0}; may be NULL */
  int only_by_name;     /* how many of the last names `all` leaves out */
} Choices;

/* The index of a name or alias, or -1. */
int find_choice(const Choices *choices, const char *text);

/* The name or alias that `text` is most likely a slip for, or NULL if none is close. */
const char *nearest_choice(const Choices *choices, const char *text);

/* Adds the names, with the separator between, and returns the buffer's text. */
const char *list_choices(const Choices *choices, const char *separator, Buffer *out);

/* An unknown name is a usage error that quotes it and gives the nearest and all the choices. */
Status parse_choice(const Choices *choices, const char *text, int *index, Error *error);
