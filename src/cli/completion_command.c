/* `coopbench completion`: shell completion scripts, from the same tables as --help. */
#include "cli/flags.h"
#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum { SHELL_BASH, SHELL_ZSH, SHELL_COUNT };
static const char *const shell_names[SHELL_COUNT] = {"bash", "zsh"};
static const Choices shells = {"shell", shell_names, SHELL_COUNT, NULL};

static bool takes_files(const char *placeholder) {
  return placeholder && (strstr(placeholder, "FILE") || strstr(placeholder, "OUT"));
}

static void print_names(const Choices *choices, bool with_all) {
  for (int i = 0; choices && i < choices->count; i++)
    printf("%s%s", i ? " " : "", choices->names[i]);
  if (with_all) fputs(" all", stdout);
}

static void print_command_names(const char *separator) {
  for (int i = 0; commands[i]; i++) printf("%s%s", i ? separator : "", commands[i]->name);
}

static void print_bash_offer(const Choices *choices, bool with_all, const char *placeholder) {
  fputs("words='", stdout);
  print_names(choices, with_all);
  printf("' files=%d", takes_files(placeholder));
}

static void print_bash_command(const Command *command) {
  printf("  %s)\n    case $previous in\n", command->name);
  const Option *option = NULL;
  for (int row = 0; (option = option_at(command, row)); row++) {
    if (!option->value) continue;
    printf("    --%s", option->name);
    if (option->synonym) printf(" | --%s", option->synonym);
    if (option->letter) printf(" | -%c", option->letter);
    fputs(") ", stdout);
    print_bash_offer(option->choices, takes_all(option), option->value);
    puts(" ;;");
  }
  fputs("    *)\n      if [[ $current == -* ]]; then\n        words='", stdout);
  for (int row = 0; (option = option_at(command, row)); row++) printf(" --%s", option->name);
  fputs("'\n      else\n        ", stdout);
  print_bash_offer(command->operand_choices, false, command->operands);
  puts("\n      fi\n      ;;\n    esac\n    ;;");
}

static void print_bash(void) {
  printf("# bash completion for coopbench\n"
         "_coopbench() {\n"
         "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "  local command=${COMP_WORDS[1]} words='' files=0 head='' word\n"
         "  [[ $command == -* ]] && command=%s\n"
         "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "  [[ $current == = ]] && current=''\n"
         "  case $command in\n",
         commands[0]->name);
  for (const Command *const *command = commands; *command; command++) print_bash_command(*command);
  fputs("  esac\n  [[ $COMP_CWORD == 1 && $current != -* ]] && files=0 words='", stdout);
  print_command_names(" ");
  puts("'\n"
       "  COMPREPLY=()\n"
       "  if ((files)); then\n"
       "    compopt -o filenames 2>/dev/null\n"
       "    mapfile -t COMPREPLY < <(compgen -f -- \"$current\")\n"
       "  fi\n"
       "  [[ $current == *,* ]] && head=${current%,*},\n"
       "  for word in $words; do\n"
       "    [[ $head$word == \"$current\"* ]] && COMPREPLY+=(\"$head$word\")\n"
       "  done\n"
       "  return 0\n"
       "}\n"
       "complete -F _coopbench coopbench");
}

/* Text for the brackets of an _arguments spec that stands in single quotes. */
static void print_zsh_text(const char *text) {
  for (; *text; text++) {
    if (*text == '\'') fputs("'\\'", stdout);
    if (strchr("[]:\\", *text)) putchar('\\');
    putchar(*text);
  }
}

static void print_zsh_action(const Choices *choices, bool with_all, const char *placeholder) {
  const bool files = takes_files(placeholder);
  const bool list = !strcmp(placeholder, "LIST");
  if (!choices) {
    fputs(files ? "_files" : " ", stdout);
    return;
  }
  if (files)
    fputs("{_files; compadd ", stdout);
  else
    fputs(list ? "_values -s , value " : "(", stdout);
  print_names(choices, with_all);
  if (!list) putchar(files ? '}' : ')');
}

static void print_zsh_spec(const Option *option, const char *dashes, const char *name) {
  printf(" \\\n      '*%s%s", dashes, name);
  if (option->value) putchar(dashes[1] ? '=' : '+');
  putchar('[');
  print_zsh_text(option->help);
  putchar(']');
  if (option->value) {
    printf(":%s:", option->name);
    print_zsh_action(option->choices, takes_all(option), option->value);
  }
  putchar('\'');
}

static void print_zsh_command(const Command *command) {
  printf("  %s)\n    _arguments -S", command->name);
  const Option *option = NULL;
  for (int row = 0; (option = option_at(command, row)); row++) {
    print_zsh_spec(option, "--", option->name);
    if (option->synonym) print_zsh_spec(option, "--", option->synonym);
    if (option->letter) print_zsh_spec(option, "-", (char[]){option->letter, 0});
  }
  if (command->operands) {
    fputs(" \\\n      '*:argument:", stdout);
    print_zsh_action(command->operand_choices, false, command->operands);
    putchar('\'');
  }
  puts("\n    ;;");
}

static void print_zsh(void) {
  const char *unnamed = commands[0]->name;
  puts("#compdef coopbench\n_coopbench() {\n  local -a choices=(");
  for (const Command *const *command = commands; *command; command++) {
    printf("    '%s:", (*command)->name);
    print_zsh_text((*command)->summary);
    puts("'");
  }
  printf("  )\n"
         "  if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then\n"
         "    _describe command choices\n"
         "    return\n"
         "  fi\n"
         "  local command=%s\n"
         "  if [[ $words[2] != -* ]]; then\n"
         "    command=$words[2]\n"
         "    shift words\n"
         "    ((CURRENT--))\n"
         "  fi\n"
         "  case $command in\n",
         unnamed);
  for (const Command *const *command = commands; *command; command++) print_zsh_command(*command);
  puts("  esac\n}\n"
       "if [[ $funcstack[1] == _coopbench ]]; then\n"
       "  _coopbench \"$@\"\n"
       "else\n"
       "  compdef _coopbench coopbench\n"
       "fi");
}

static Status print_completion(void *settings, Operands operands, Error *error) {
  (void)settings;
  if (operands.count != 1) return fail(error, STATUS_USAGE, "name one shell: bash or zsh");
  int shell = 0;
  TRY(parse_choice(&shells, operands.items[0], &shell, error));
  (shell == SHELL_BASH ? print_bash : print_zsh)();
  return STATUS_OK;
}

const Command completion_command = {
    .name = "completion",
    .summary = "Print a completion script for a shell",
    .operands = "bash|zsh",
    .operand_choices = &shells,
    .examples = (const Example[]){{"source <(coopbench completion bash)",
                                   "Complete commands, flags and values in this shell."},
                                  {0}},
    .run = print_completion,
};
