#include "cli/flags.h"

#include "cli/values.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ROWS = MAX_OPTIONS + 2, OPERAND = 1, FIRST_LONG_CODE = 256 };

const Option common_options[] = {{.name = "help",
                                  .letter = 'h',
                                  .help = "show this help",
                                  .read = read_switch,
                                  FIELD(ParsedFlags, help)},
                                 {.name = "version",
                                  .help = "show the version",
                                  .read = read_switch,
                                  FIELD(ParsedFlags, version)},
                                 {0}};

/* A command's table, in the forms that getopt_long and the suggestions need. */
typedef struct {
  char letters[(2 * MAX_ROWS) + 3];
  struct option longs[(2 * MAX_ROWS) + 1];
  const char *names[2 * MAX_ROWS];
  int name_count;
} Syntax;

static int own_option_count(const Command *command) {
  int count = 0;
  while (command->options && command->options[count].name) count++;
  assert(count <= MAX_OPTIONS);
  return count;
}

const Option *option_at(const Command *command, int row) {
  const int own = own_option_count(command);
  const Option *option = row < own ? &command->options[row] : &common_options[row - own];
  return option->name ? option : NULL;
}

bool flag_given(const Command *command, uint64_t flags_given, const char *name) {
  for (int row = 0; command->options[row].name; row++)
    if (!strcmp(command->options[row].name, name)) return (flags_given >> row) & 1;
  return false;
}

static void add_long_name(Syntax *syntax, const char *name, const Option *option, int row) {
  syntax->names[syntax->name_count] = name;
  syntax->longs[syntax->name_count++] = (struct option){
      name, option->value ? required_argument : no_argument, NULL, FIRST_LONG_CODE + row};
}

static void describe_syntax(const Command *command, Syntax *syntax) {
  *syntax = (Syntax){.letters = "-:"}; /* operands come back in order; errors are ours to word */
  char *letter = syntax->letters + 2;
  const Option *option = NULL;
  for (int row = 0; (option = option_at(command, row)); row++) {
    add_long_name(syntax, option->name, option, row);
    if (option->synonym) add_long_name(syntax, option->synonym, option, row);
    if (option->letter) *letter++ = option->letter;
    if (option->letter && option->value) *letter++ = ':';
  }
}

static bool is_long_name(const Syntax *syntax, const char *name) {
  for (int i = 0; i < syntax->name_count; i++)
    if (!strcmp(syntax->names[i], name)) return true;
  return false;
}

/* getopt_long takes abbreviations, but a script that used one would break when a flag is added.
 * It also reads -op=max as -o with a file name. */
static Status check_spelling(const Command *command, const Syntax *syntax, const char *word,
                             Error *error) {
  const bool is_long = word[1] == '-';
  const char *start = word + 1 + is_long;
  char name[64];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
  if (is_long_name(syntax, name) == is_long) return STATUS_OK;
  if (!is_long) return fail(error, STATUS_USAGE, "'-%s' needs two dashes: '--%s'", name, name);
  const char *nearest =
      nearest_choice(&(Choices){.names = syntax->names, .count = syntax->name_count}, name);
  if (nearest)
    return fail(error, STATUS_USAGE, "unknown flag '--%s'; did you mean '--%s'?", name, nearest);
  return fail(error, STATUS_USAGE, "unknown flag '--%s'. See `coopbench %s --help`", name,
              command->name);
}

static Status explain_refusal(const Command *command, int code, const char *word, Error *error) {
  if (code == ':') return fail(error, STATUS_USAGE, "'%.100s' needs a value", word);
  if (word[1] == '-') return fail(error, STATUS_USAGE, "'%.100s' takes no value", word);
  return fail(error, STATUS_USAGE, "unknown flag '%.100s'. See `coopbench %s --help`", word,
              command->name);
}

static int row_of_code(const Command *command, int code) {
  if (code >= FIRST_LONG_CODE) return code - FIRST_LONG_CODE;
  int row = 0;
  while (option_at(command, row)->letter != code) row++;
  return row;
}

static Status read_value(const Option *option, const char *text, void *settings, Error *error) {
  Error cause;
  const Status status = option->read(option, text, (char *)settings + option->offset, &cause);
  return status ? fail(error, status, "--%s: %.950s", option->name, cause.message) : STATUS_OK;
}

static Status read_presets(const Command *command, uint64_t given, void *settings, Error *error) {
  const Option *option = NULL;
  for (int row = 0; (option = option_at(command, row)); row++)
    if (option->preset && !((given >> row) & 1))
      TRY(read_value(option, option->preset, settings, error));
  return STATUS_OK;
}

Status parse_flags(const Command *command, int argc, char **argv, void *settings,
                   ParsedFlags *parsed, Error *error) {
  Syntax syntax;
  describe_syntax(command, &syntax);
  *parsed = (ParsedFlags){.operands.items = argv + 1};
  Operands *operands = &parsed->operands;
  optind = 0; /* forgets any earlier command line */
  while (!parsed->help && !parsed->version) {
    const char *word = argv[optind ? optind : 1];
    const int code = getopt_long(argc, argv, syntax.letters, syntax.longs, NULL);
    if (code == -1) break;
    if (code == OPERAND) {
      operands->items[operands->count++] = optarg;
      continue;
    }
    if (code != 'h') TRY(check_spelling(command, &syntax, word, error));
    if (code == '?' || code == ':') return explain_refusal(command, code, word, error);
    const int row = row_of_code(command, code);
    const bool common = row >= own_option_count(command);
    TRY(read_value(option_at(command, row), optarg, common ? parsed : settings, error));
    operands->flags_given |= (uint64_t)1 << row;
  }
  if (parsed->help || parsed->version) return STATUS_OK;
  while (optind < argc) operands->items[operands->count++] = argv[optind++];
  if (operands->count && !command->operands)
    return fail(error, STATUS_USAGE,
                "unexpected '%.100s': `%s` takes only flags, and commas part the values of a list",
                operands->items[0], command->name);
  return read_presets(command, operands->flags_given, settings, error);
}
