/* A command and its flags. One table drives parsing, --help, the man page and completion.
 *
 *   typedef struct { List blocks; bool wide; OutputFlags output; } Settings;
 *   static const Option options[] = {
 *       {"block", VALUE("LIST", read_blocks), FIELD(Settings, blocks), .help = "..."},
 *       {"wide", 'w', SWITCH, FIELD(Settings, wide), .help = "..."},
 *       OUTPUT_OPTIONS(Settings, output),
 *       {0}};
 *
 * Every command gets -h, --help and --version without a row. */
#pragma once

#include "core/choices.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Option Option;

/* Stores a value: see cli/values.h. A failure's message gets the flag's name in front. */
typedef Status ValueReader(const Option *option, const char *text, void *field, Error *error);

struct Option {
  const char *name;   /* the long name, without dashes */
  char letter;        /* the short name, or 0 */
  const char *value;  /* "LIST", "N", "FILE"...; NULL for a switch. "FILE..." completes files */
  const char *help;   /* a phrase; the choices and the default are added to it */
  const char *preset; /* the default, read as if typed where the flag is not given; or NULL */
  ValueReader *read, *read_item; /* the second is for read_list */
  size_t offset, size;           /* of the field in the command's settings */
  int64_t min, max;              /* for numbers; a max of 0 means INT_MAX */
  const Choices *choices;        /* for names */
  const char *topic; /* in help, the heading of this flag and those that follow; or NULL */
};

#define FIELD(Settings, member)                                                                    \
  .offset = offsetof(Settings, member), .size = sizeof(((Settings *)0)->member)

typedef struct {
  const char *line;    /* a whole command line */
  const char *purpose; /* a sentence */
} Example;

typedef struct {
  int operand_count;
  char **operands;
  uint64_t flags_given; /* bit i is set if the flag of row i was given */
  bool help, version;
} Arguments;

enum { MAX_OPTIONS = 64 }; /* of one command: each has a bit of flags_given */

typedef struct {
  const char *name;
  const char *summary;     /* one line, capitalised, with no full stop */
  const char *description; /* further paragraphs, split by '\n' and wrapped for you; or NULL */
  const char *operands;    /* for the usage line; "FILE..." needs one, NULL refuses any */
  const Choices *operand_choices; /* for completion, where the operands are not files */
  const Option *options;          /* ends with {0} */
  const Example *examples;        /* ends with {0} */
  void *settings;                 /* where the flags go */
  /* The message of a failure is printed unless it is empty, as it is at first. */
  Status (*run)(Arguments arguments, Error *error);
} Command;

extern const Command run_command, sync_command, list_command, tune_command, compare_command,
    merge_command, plot_command, report_command, manual_command, completion_command,
    internal_command;

/* Every command for users, ending with NULL. The first runs where none is named. */
extern const Command *const commands[];

/* The command's own options, then --help and --version. Starts from NULL and ends with NULL. */
const Option *next_option(const Command *command, const Option *option);

/* Fills the command's settings from the words after argv[0], and from the presets of flags not
 * given. It reorders argv, and the results point into it. */
Status parse_flags(const Command *command, int argc, char **argv, Arguments *parsed, Error *error);
