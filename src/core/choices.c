#include "core/choices.h"

#include "core/names.h"

#include <string.h>

enum { LONGEST_COMPARED = 48 };

int find_choice(const Choices *choices, const char *text) {
  for (int i = 0; i < choices->count; i++)
    if (same_name(choices->names[i], text)) return i;
  for (const Alias *alias = choices->aliases; alias && alias->name; alias++)
    if (same_name(alias->name, text)) return alias->index;
  return -1;
}

static bool same_letter(char a, char b) { return fold_name_letter(a) == fold_name_letter(b); }

static int lesser(int a, int b) { return a < b ? a : b; }

/* Insertions, deletions, replacements and swaps of neighbours that turn one into the other. */
static int edit_distance(const char *a, const char *b) {
  const int rows = (int)strnlen(a, LONGEST_COMPARED);
  const int columns = (int)strnlen(b, LONGEST_COMPARED);
  int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
  for (int i = 0; i <= rows; i++) cost[i][0] = i;
  for (int j = 0; j <= columns; j++) cost[0][j] = j;
  for (int i = 1; i <= rows; i++) {
    for (int j = 1; j <= columns; j++) {
      cost[i][j] = lesser(lesser(cost[i - 1][j], cost[i][j - 1]) + 1,
                          cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        cost[i][j] = lesser(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[rows][columns];
}

static void consider(const char *name, const char *text, const char **nearest, int *least) {
  const bool part_of_it = strlen(text) >= 3 && strcasestr(name, text);
  const int distance = part_of_it ? 1 : edit_distance(name, text);
  if (distance >= *least) return;
  *least = distance;
  *nearest = name;
}

const char *nearest_choice(const Choices *choices, const char *text) {
  const char *nearest = NULL;
  int least = 1 + (((int)strnlen(text, LONGEST_COMPARED) + 1) / 2);
  for (int i = 0; i < choices->count; i++) consider(choices->names[i], text, &nearest, &least);
  for (const Alias *alias = choices->aliases; alias && alias->name; alias++)
    consider(alias->name, text, &nearest, &least);
  return nearest;
}

const char *list_choices(const Choices *choices, const char *separator, Buffer *out) {
  for (int i = 0; i < choices->count; i++)
    buffer_printf(out, "%s%s", i ? separator : "", choices->names[i]);
  return buffer_text(out);
}

Status parse_choice(const Choices *choices, const char *text, int *index, Error *error) {
  *index = find_choice(choices, text);
  if (*index >= 0) return STATUS_OK;
  const char *nearest = nearest_choice(choices, text);
  SCOPED(buffer_free) Buffer advice = {0};
  SCOPED(buffer_free) Buffer all = {0};
  if (nearest) buffer_printf(&advice, "; did you mean '%s'?", nearest);
  return fail(error, STATUS_USAGE, "unknown %s '%.100s'%s The choices are %s", choices->what, text,
              nearest ? buffer_text(&advice) : ".", list_choices(choices, ", ", &all));
}
