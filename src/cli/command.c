#include "cli/command.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ROWS = MAX_OPTIONS + 2, OPERAND = 1, FIRST_LONG_CODE = 256 };

const Command *const commands[] = {
    &run_command,     &sync_command,       &list_command, &tune_command,
    &compare_command, &merge_command,      &plot_command, &report_command,
    &manual_command,  &completion_command, NULL,
};

static const Option help_option = {"help", 'h', .help = "show this help", .topic = "Help"};
static const Option version_option = {"version", .help = "show the version"};

/* A command's table, in the forms that getopt_long and the suggestions need. */
typedef struct {
  char letters[(2 * MAX_ROWS) + 3];
  struct option longs[MAX_ROWS + 1];
  const char *names[MAX_ROWS];
  const Option *rows[MAX_ROWS];
  int count;
} Syntax;

const Option *next_option(const Command *command, const Option *option) {
  if (option == &version_option) return NULL;
  if (option == &help_option) return &version_option;
  option = option ? option + 1 : command->options;
  return option && option->name ? option : &help_option;
}

static void describe_syntax(const Command *command, Syntax *syntax) {
  /* "-" makes getopt_long return operands in order, and ":" stops it from printing errors. */
  *syntax = (Syntax){.letters = "-:"};
  char *letter = syntax->letters + 2;
  for (const Option *option = NULL; (option = next_option(command, option));) {
    const int row = syntax->count++;
    assert(row < MAX_ROWS);
    syntax->rows[row] = option;
    syntax->names[row] = option->name;
    syntax->longs[row] = (struct option){
        option->name, option->value ? required_argument : no_argument, NULL, FIRST_LONG_CODE + row};
    if (option->letter) *letter++ = option->letter;
    if (option->letter && option->value) *letter++ = ':';
  }
}

static bool is_long_name(const Syntax *syntax, const char *name) {
  for (int i = 0; i < syntax->count; i++)
    if (!strcmp(syntax->names[i], name)) return true;
  return false;
}

/* Refuses two things that getopt_long accepts: an abbreviation, which a new flag could make
 * ambiguous, and a long name with one dash, since -op=max would mean -o with the file "p=max". */
static Status check_spelling(const Command *command, const Syntax *syntax, const char *word,
                             Error *error) {
  const bool is_long = word[1] == '-';
  const char *start = word + 1 + is_long;
  char name[64];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
  if (is_long_name(syntax, name) == is_long) return STATUS_OK;
  if (!is_long) return fail(error, STATUS_USAGE, "'-%s' needs two dashes: '--%s'", name, name);
  const char *nearest =
      nearest_choice(&(Choices){.names = syntax->names, .count = syntax->count}, name);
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

static int row_of_code(const Syntax *syntax, int code) {
  int row = syntax->count - 1;
  while (row > 0 && syntax->longs[row].val != code && syntax->rows[row]->letter != code) row--;
  return row;
}

static Status read_value(const Option *option, const char *text, void *settings, Error *error) {
  const Status status = option->read(option, text, (char *)settings + option->offset, error);
  return status ? fail(error, status, "--%s: %s", option->name, error->message) : STATUS_OK;
}

static Status check_operands(const Command *command, const Arguments *parsed, Error *error) {
  if (parsed->operand_count && !command->operands)
    return fail(error, STATUS_USAGE,
                "unexpected '%.100s': `%s` takes only flags, and commas part the values of a list",
                parsed->operands[0], command->name);
  if (!parsed->operand_count && command->operands && !strcmp(command->operands, "FILE..."))
    return fail(error, STATUS_USAGE,
                "name at least one results file or folder, or - for standard input");
  return STATUS_OK;
}

Status parse_flags(const Command *command, int argc, char **argv, Arguments *parsed, Error *error) {
  Syntax syntax;
  describe_syntax(command, &syntax);
  *parsed = (Arguments){.operands = argv + 1};
  optind = 0; /* resets getopt_long, which runs again for each line of a suite */
  while (true) {
    const char *word = argv[optind ? optind : 1];
    const int code = getopt_long(argc, argv, syntax.letters, syntax.longs, NULL);
    if (code == -1) break;
    if (code == OPERAND) {
      parsed->operands[parsed->operand_count++] = optarg;
      continue;
    }
    if (code != 'h') TRY(check_spelling(command, &syntax, word, error));
    if (code == '?' || code == ':') return explain_refusal(command, code, word, error);
    const int row = row_of_code(&syntax, code);
    parsed->help = syntax.rows[row] == &help_option;
    parsed->version = syntax.rows[row] == &version_option;
    if (parsed->help || parsed->version) return STATUS_OK;
    TRY(read_value(syntax.rows[row], optarg, command->settings, error));
    parsed->flags_given |= (uint64_t)1 << row;
  }
  while (optind < argc) parsed->operands[parsed->operand_count++] = argv[optind++];
  for (int row = 0; row < syntax.count; row++)
    if (syntax.rows[row]->preset && !(parsed->flags_given >> row & 1))
      TRY(read_value(syntax.rows[row], syntax.rows[row]->preset, command->settings, error));
  return check_operands(command, parsed, error);
}
