/* --help, and the wording that the man page shares with it. */
#pragma once

#include "cli/command.h"

extern const char program_summary[], exit_status_text[];

const char *usage_of(const Command *command);     /* coopbench list [FLAGS] [TOPIC] */
const char *spelling_of(const Option *option);    /* -n, --size LIST */
const char *explanation_of(const Option *option); /* its help, choices and default */

/* The option's choices, then `all` if it takes that. Empty if it has none. */
const char *choices_of(const Option *option, const char *separator);

Status print_help(const Command *command);
