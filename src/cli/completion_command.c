/* `coopbench completion`: shell completion scripts, from the same tables as --help. */
#include "cli/help.h"
#include "core/buffer.h"

#include <stdio.h>
#include <string.h>

enum { SHELL_BASH, SHELL_ZSH, SHELL_COUNT };
static const char *const shell_names[SHELL_COUNT] = {"bash", "zsh"};
static const Choices shells = {"shell", shell_names, SHELL_COUNT, NULL, 0};

/* A command's operands are completed like the value of a flag. */
static Option operands_of(const Command *command) {
  return (Option){.value = command->operands, .choices = command->operand_choices};
}

static bool takes_files(const Option *option) {
  return option->value && strstr(option->value, "FILE");
}

static const char *bash_offer(const Option *option) {
  return lasting_text("words='%s' files=%d", choices_of(option, " "), takes_files(option));
}

static void print_bash_command(const Command *command) {
  printf("  %s)\n    case $previous in\n", command->name);
  const char *flags = "";
  for (const Option *option = NULL; (option = next_option(command, option));) {
    flags = lasting_text("%s --%s", flags, option->name);
    const char *letter = option->letter ? lasting_text(" | -%c", option->letter) : "";
    if (option->value) printf("    --%s%s) %s ;;\n", option->name, letter, bash_offer(option));
  }
  const Option operands = operands_of(command);
  printf("    *)\n      if [[ $current == -* ]]; then\n        words='%s'\n"
         "      else\n        %s\n      fi\n      ;;\n    esac\n    ;;\n",
         flags, bash_offer(&operands));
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
         run_command.name);
  for (const Command *const *command = commands; *command; command++) print_bash_command(*command);
  fputs("  esac\n  [[ $COMP_CWORD == 1 && $current != -* ]] && files=0 words='", stdout);
  for (int i = 0; commands[i]; i++) printf("%s%s", i ? " " : "", commands[i]->name);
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

/* Escapes a description for the [brackets] of a single-quoted _arguments spec. */
static void print_zsh_text(const char *text) {
  for (; *text; text++) {
    if (*text == '\'') fputs("'\\'", stdout);
    if (strchr("[]:\\", *text)) putchar('\\');
    putchar(*text);
  }
}

static const char *zsh_action(const Option *option) {
  if (!option->choices) return takes_files(option) ? "_files" : " ";
  const char *words = choices_of(option, " ");
  if (takes_files(option)) return lasting_text("{_files; compadd %s}", words);
  return lasting_text(strcmp(option->value, "LIST") == 0 ? "_values -s , value %s" : "(%s)", words);
}

/* `joiner` tells _arguments how a value may follow the flag. */
static void print_zsh_spec(const Option *option, const char *flag, const char *joiner) {
  printf(" \\\n      '*%s%s[", flag, option->value ? joiner : "");
  print_zsh_text(option->help);
  printf("]%s'", option->value ? lasting_text(":%s:%s", option->name, zsh_action(option)) : "");
}

static void print_zsh_command(const Command *command) {
  printf("  %s)\n    _arguments -S", command->name);
  for (const Option *option = NULL; (option = next_option(command, option));) {
    print_zsh_spec(option, lasting_text("--%s", option->name), "=");
    if (option->letter) print_zsh_spec(option, lasting_text("-%c", option->letter), "+");
  }
  const Option operands = operands_of(command);
  if (operands.value) printf(" \\\n      '*:argument:%s'", zsh_action(&operands));
  puts("\n    ;;");
}

static void print_zsh(void) {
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
         run_command.name);
  for (const Command *const *command = commands; *command; command++) print_zsh_command(*command);
  puts("  esac\n}\n"
       "if [[ $funcstack[1] == _coopbench ]]; then\n"
       "  _coopbench \"$@\"\n"
       "else\n"
       "  compdef _coopbench coopbench\n"
       "fi");
}

static Status print_completion(Arguments arguments, Error *error) {
  if (arguments.operand_count != 1) return fail(error, STATUS_USAGE, "name one shell: bash or zsh");
  int shell = 0;
  TRY(parse_choice(&shells, arguments.operands[0], &shell, error));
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
