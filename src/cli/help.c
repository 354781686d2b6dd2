#include "cli/help.h"

#include "core/buffer.h"

#include <stdio.h>
#include <string.h>

enum { HELP_WIDTH = 80, OPTION_COLUMN = 26, COMMAND_COLUMN = 14, PURPOSE_COLUMN = 6 };

const char program_summary[] =
    "find which way of synchronising makes a GPU reduction or scan fastest";
const char exit_status_text[] =
    "0 fine; 1 a wrong result, or a regression under compare --fail-above; 2 usage; 3 a device or "
    "CUDA error, or no case could run; 4 a file cannot be read or written; 130 interrupted.";

const char *usage_of(const Command *command) {
  const char *text = lasting_text(command == commands[0] ? "coopbench [%s]%s" : "coopbench %s%s",
                                  command->name, command->options ? " [FLAGS]" : "");
  return command->operands ? lasting_text("%s %s", text, command->operands) : text;
}

const char *spelling_of(const Option *option) {
  const char *text = lasting_text("--%s", option->name);
  if (option->letter) text = lasting_text("-%c, %s", option->letter, text);
  return option->value ? lasting_text("%s %s", text, option->value) : text;
}

const char *choices_of(const Option *option, const char *separator) {
  const Choices *choices = option->choices;
  if (!choices) return "";
  SCOPED(buffer_free) Buffer names = {0};
  list_choices(choices, separator, &names);
  const bool adds_all = !strcmp(option->value, "LIST") && find_choice(choices, "all") < 0;
  if (adds_all) buffer_printf(&names, "%sall", separator);
  return lasting_text("%s", buffer_text(&names));
}

const char *explanation_of(const Option *option) {
  const char *text = option->help;
  if (option->choices) text = lasting_text("%s: %s", text, choices_of(option, ", "));
  if (option->preset && *option->preset)
    return lasting_text("%s (default %s)", text, option->preset);
  return text;
}

/* Wraps `text` with its left edge at `indent`. The cursor starts at `column`. */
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

Status print_help(const Command *command) {
  const char *description = command->description ? command->description : "";
  printf("Usage: %s\n\n", usage_of(command));
  print_wrapped(lasting_text("%s.\n%s", command->summary, description), 0, 0);
  if (command == commands[0]) {
    puts("\nCommands (each has its own --help):");
    for (const Command *const *other = commands; *other; other++)
      print_wrapped((*other)->summary, printf("  %s", (*other)->name), COMMAND_COLUMN);
  }
  const Option *first = next_option(command, NULL);
  for (const Option *option = first; option; option = next_option(command, option)) {
    if (option->topic || option == first)
      printf("\n%s:\n", option->topic ? option->topic : "Flags");
    const int column = printf("%*s%s", option->letter ? 2 : 6, "", spelling_of(option));
    print_wrapped(explanation_of(option), column, OPTION_COLUMN);
  }
  if (command->examples) puts("\nExamples:");
  for (const Example *example = command->examples; example && example->line; example++)
    print_wrapped(example->purpose, printf("  %s", example->line), PURPOSE_COLUMN);
  if (command == commands[0]) {
    puts("\nExit status:");
    print_wrapped(exit_status_text, 0, 2);
  }
  return STATUS_OK;
}
