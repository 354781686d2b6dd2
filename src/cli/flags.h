/* Reads a command's flags by its option table. */
#ifndef COOPBENCH_CLI_FLAGS_H
#define COOPBENCH_CLI_FLAGS_H

#include "cli/command.h"

#include <stdbool.h>

enum { MAX_OPTIONS = 62 };

typedef struct {
  Operands operands;
  bool help, version;
} ParsedFlags;

/* The rows that every command has, ending with {0}. */
extern const Option common_options[];

/* Fills zeroed settings from argv[1] on and from the presets. Reorders argv, and points into it. */
Status parse_flags(const Command *command, int argc, char **argv, void *settings,
                   ParsedFlags *parsed, Error *error);

/* A command's row, counting on into the common ones; NULL past the last. */
const Option *option_at(const Command *command, int row);

/* Whether the flag with this long name is among `flags_given`. */
bool flag_given(const Command *command, uint64_t flags_given, const char *name);

#endif
