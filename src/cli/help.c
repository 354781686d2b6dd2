#include "cli/help.h"

#include "base/append.h"
#include "cli/flags.h"

#include <stdio.h>
#include <string.h>

enum { HELP_WIDTH = 80, OPTION_COLUMN = 26, COMMAND_COLUMN = 14, PURPOSE_COLUMN = 6 };

const char program_summary[] =
    "find which way of synchronising makes a GPU reduction or scan fastest";
const char exit_status_text[] =
    "0 fine; 1 a wrong result, or a regression under compare --fail-above; 2 usage; 3 a device or "
    "CUDA error, or no case could run; 4 a file cannot be read or written; 130 interrupted.";

Phrase usage_of(const Command *command) {
  Phrase usage = {""};
  APPEND(usage.text, command == commands[0] ? "coopbench [%s]" : "coopbench %s", command->name);
  if (command->options) APPEND(usage.text, " [FLAGS]");
  if (command->operands) APPEND(usage.text, " %s", command->operands);
  return usage;
}

Phrase spelling_of(const Option *option) {
  Phrase spelling = {""};
  if (option->letter) APPEND(spelling.text, "-%c, ", option->letter);
  APPEND(spelling.text, "--%s", option->name);
  if (option->synonym) APPEND(spelling.text, ", --%s", option->synonym);
  if (option->value) APPEND(spelling.text, " %s", option->value);
  return spelling;
}

bool takes_all(const Option *option) {
  return option->choices && !strcmp(option->value, "LIST") &&
         find_choice(option->choices, "all") < 0;
}

Phrase explanation_of(const Option *option) {
  Phrase explanation = {""};
  APPEND(explanation.text, "%s", option->help);
  for (int i = 0; option->choices && i < option->choices->count; i++)
    APPEND(explanation.text, "%s %s", i ? "," : ":", option->choices->names[i]);
  if (takes_all(option)) APPEND(explanation.text, ", all");
  if (option->preset && *option->preset) APPEND(explanation.text, " (default %s)", option->preset);
  return explanation;
}

/* Continues a line that has reached `column`, with every line of the text at `indent`. */
static void print_wrapped(const char *text, int column, int indent) {
  if (column > 0 && column + 2 > indent) {
    putchar('\n');
    column = 0;
  }
  while (*text) {
    const int length = (int)strcspn(text, " \n");
    if (column > indent && column + 1 + length > HELP_WIDTH) {
      putchar('\n');
      column = 0;
    }
    column += printf("%*s%.*s", column > indent ? 1 : indent - column, "", length, text);
    text += length;
    if (*text == '\n' && text[strspn(text, "\n")]) {
      fputs("\n\n", stdout);
      column = 0;
    }
    text += strspn(text, " \n");
  }
  putchar('\n');
}

static void print_commands(void) {
  puts("\nCommands (each has its own --help):");
  for (const Command *const *command = commands; *command; command++)
    print_wrapped((*command)->summary, printf("  %s", (*command)->name), COMMAND_COLUMN);
}

void print_help(const Command *command) {
  printf("Usage: %s\n\n", usage_of(command).text);
  Phrase summary = {""};
  APPEND(summary.text, "%s.", command->summary);
  print_wrapped(summary.text, 0, 0);
  if (command->description) {
    putchar('\n');
    print_wrapped(command->description, 0, 0);
  }
  if (command == commands[0]) print_commands();
  puts("\nFlags:");
  const Option *option = NULL;
  for (int row = 0; (option = option_at(command, row)); row++) {
    const int column = printf("%*s%s", option->letter ? 2 : 6, "", spelling_of(option).text);
    print_wrapped(explanation_of(option).text, column, OPTION_COLUMN);
  }
  if (command->examples) puts("\nExamples:");
  for (const Example *example = command->examples; example && example->line; example++)
    print_wrapped(example->purpose, printf("  %s", example->line), PURPOSE_COLUMN);
  if (command != commands[0]) return;
  puts("\nExit status:");
  print_wrapped(exit_status_text, 0, 2);
}
