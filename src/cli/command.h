/* A command and its flags. One table drives parsing, --help, the man page and completion.
 *
 *   typedef struct { List blocks; bool wide; OutputFlags output; } Settings;
 *   static const Option options[] = {
 *       BLOCK_OPTION(Settings, blocks, "256", "threads in a block"),
 *       {.name = "wide", .help = "...", .read = read_switch, FIELD(Settings, wide)},
 *       OUTPUT_OPTIONS(Settings, output),
 *       {0}};
 *
 * Every command gets -h, --help and --version without a row. */
#ifndef COOPBENCH_CLI_COMMAND_H
#define COOPBENCH_CLI_COMMAND_H

#include "base/choices.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Option Option;
struct Option {
  const char *name;    /* the long name, without dashes */
  const char *synonym; /* a second long name, or NULL */
  char letter;         /* the short name, or 0 */
  const char *value;   /* "LIST", "N", "FILE"...; NULL for a switch. "FILE..." completes files */
  const char *help;    /* a phrase; the choices and the default are added to it */
  const char *preset;  /* the default, read as if typed where the flag is not given; or NULL */
  /* Stores the value: see cli/values.h. A failure's message gets the flag's name in front. */
  Status (*read)(const Option *option, const char *text, void *field, Error *error);
  size_t offset, size;    /* of the field in the command's settings */
  int64_t min, max;       /* for numbers; a max of 0 means INT_MAX */
  const Choices *choices; /* for names */
};

#define FIELD(Settings, member)                                                                    \
  .offset = offsetof(Settings, member), .size = sizeof(((Settings *)0)->member)

typedef struct {
  const char *line;    /* a whole command line */
  const char *purpose; /* a sentence */
} Example;

typedef struct {
  int count;
  char **items;
  uint64_t flags_given; /* bit i is set if the flag of row i came with them */
} Operands;

typedef struct {
  const char *name;
  const char *summary;     /* one line, capitalised, with no full stop */
  const char *description; /* further paragraphs, split by '\n' and wrapped for you; or NULL */
  const char *operands;    /* "FILE..." for the usage line; NULL refuses any */
  const Choices *operand_choices; /* for completion, where the operands are not files */
  const Option *options;          /* ends with {0} */
  const Example *examples;        /* ends with {0} */
  size_t settings_size;           /* the settings start zeroed */
  /* The message of a failure is printed unless it is empty, as it is at first. */
  Status (*run)(void *settings, Operands operands, Error *error);
} Command;

extern const Command run_command, sync_command, list_command, tune_command, compare_command,
    merge_command, plot_command, report_command, manual_command, completion_command;

/* Every command, ending with NULL. The first runs where none is named. */
extern const Command *const commands[];

#endif
