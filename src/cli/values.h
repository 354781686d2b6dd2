/* Readers for an Option's value. Each names the type of field that it fills. */
#ifndef COOPBENCH_CLI_VALUES_H
#define COOPBENCH_CLI_VALUES_H

#include "cli/command.h"
#include "cli/numbers.h"

typedef struct {
  int count;
  const char *items[MAX_LIST];
} TextList;

typedef Status ValueReader(const Option *option, const char *text, void *field, Error *error);

ValueReader read_switch;  /* bool */
ValueReader read_text;    /* const char * */
ValueReader read_path;    /* const char *, not empty */
ValueReader read_texts;   /* TextList: one item each time the flag is given */
ValueReader read_int;     /* int, from min to max */
ValueReader read_seed;    /* uint64_t */
ValueReader read_seconds; /* double, above 0; takes a unit of ms, s or min */
ValueReader read_choice;  /* int or an enum: an index into the choices */
ValueReader read_choices; /* List of such indices, one of each; `all` adds every one */
ValueReader read_numbers; /* List of numbers and ranges, from min to max */
ValueReader read_blocks;  /* List of block sizes: multiples of 32 from 32 to 1024 */

#define BLOCK_OPTION(Settings, member, preset_, help_)                                             \
  {.name = "block",                                                                                \
   .value = "LIST",                                                                                \
   .help = (help_),                                                                                \
   .preset = (preset_),                                                                            \
   .read = read_blocks,                                                                            \
   FIELD(Settings, member)}

#endif
