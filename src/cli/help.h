/* --help, and the wording that the man page shares with it. */
#ifndef COOPBENCH_CLI_HELP_H
#define COOPBENCH_CLI_HELP_H

#include "cli/command.h"

#include <stdbool.h>

extern const char program_summary[], exit_status_text[];

typedef struct {
  char text[1024];
} Phrase;

Phrase usage_of(const Command *command);     /* coopbench list [FLAGS] [TOPIC] */
Phrase spelling_of(const Option *option);    /* -n, --size LIST */
Phrase explanation_of(const Option *option); /* its help, choices and default */

/* Whether `all` stands for every one of the option's choices. */
bool takes_all(const Option *option);

void print_help(const Command *command);

#endif
