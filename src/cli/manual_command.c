/* `coopbench manual`: the man page, from the same tables as --help. */
#include "cli/help.h"

#include <stdio.h>

static const char *const variables[][2] = {
    {"COOPBENCH_PYTHON", "The Python that plot and report use."},
    {"CUDA_VISIBLE_DEVICES", "The GPUs that --device counts."},
    {"OMP_NUM_THREADS", "The threads of the CPU device."},
    {"XDG_CACHE_HOME",
     "Tuning profiles are kept in its coopbench folder. The default is ~/.cache."},
};

/* Escapes the characters that roff would interpret or restyle. A newline starts a paragraph. */
static void print_roff(const char *text) {
  fputs("\\&", stdout);
  for (; *text; text++) {
    switch (*text) {
    case '\\': fputs("\\e", stdout); break;
    case '-': fputs("\\-", stdout); break;
    case '\'': fputs("\\(aq", stdout); break;
    case '`': fputs("\\(ga", stdout); break;
    case '^': fputs("\\(ha", stdout); break;
    case '~': fputs("\\(ti", stdout); break;
    case '\n': fputs("\n.PP\n\\&", stdout); break;
    default: putchar(*text);
    }
  }
  putchar('\n');
}

static void print_item(const char *term, const char *explanation) {
  puts(".TP\n.B");
  print_roff(term);
  print_roff(explanation);
}

static void print_command(const Command *command) {
  printf(".SS coopbench %s\n%s.\n.PP\n", command->name, command->summary);
  if (command->description) print_roff(command->description);
  for (const Option *option = command->options; option && option->name; option++) {
    if (option->topic) print_roff(lasting_text("\n%s:", option->topic));
    print_item(spelling_of(option), explanation_of(option));
  }
}

static Status print_manual(Arguments arguments, Error *error) {
  (void)arguments, (void)error;
  puts(".TH COOPBENCH 1 \"\" \"coopbench " COOPBENCH_VERSION "\" \"User Commands\"\n.nh\n.ad l");
  printf(".SH NAME\ncoopbench \\- %s\n.SH SYNOPSIS\n.nf\n", program_summary);
  for (const Command *const *command = commands; *command; command++)
    print_roff(usage_of(*command));
  puts(".fi\n.SH DESCRIPTION");
  print_roff("Data goes to standard output; progress and messages go to standard error. Every "
             "command takes -h, --help and --version.");
  for (const Command *const *command = commands; *command; command++) print_command(*command);
  puts(".SH EXAMPLES");
  for (const Command *const *command = commands; *command; command++)
    for (const Example *example = (*command)->examples; example && example->line; example++)
      print_item(example->line, example->purpose);
  puts(".SH ENVIRONMENT");
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    print_item(variables[i][0], variables[i][1]);
  puts(".SH EXIT STATUS");
  print_roff(exit_status_text);
  return STATUS_OK;
}

const Command manual_command = {
    .name = "manual",
    .summary = "Print the man page",
    .examples =
        (const Example[]){{"coopbench manual | man -l -", "Read it without installing."}, {0}},
    .run = print_manual,
};
