#include "core/names.h"

#include <ctype.h>
#include <string.h>

const char *const cache_names[CACHE_COUNT] = {"cold", "warm"};
const char *const timing_names[TIMING_COUNT] = {"gpu", "latency", "batch"};
const char *const launch_names[LAUNCH_COUNT] = {"stream", "graph"};

int fold_name_letter(char letter) {
  if (letter == '_') return '-';
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool is_plain_name(const char *name) {
  if (!name || !isalpha((unsigned char)*name) || strlen(name) > MAX_NAME_LENGTH) return false;
  while (isalnum((unsigned char)*name) || (*name && strchr("-_.", *name))) name++;
  return *name == 0;
}

bool same_name(const char *a, const char *b) {
  while (*a && fold_name_letter(*a) == fold_name_letter(*b)) {
    a++;
    b++;
  }
  return fold_name_letter(*a) == fold_name_letter(*b);
}
