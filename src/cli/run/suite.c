#include "cli/run/suite.h"

#include "base/buffer.h"
#include "cli/flags.h"
#include "io/whole_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* mk/suites.mk makes this from bench/suites/. */
#include "builtin_suites.h"

static const char *const names[] = {BUILTIN_SUITE_NAMES};
const char *const suite_texts[] = {BUILTIN_SUITE_TEXTS};
const Choices suite_names = {"suite", names, sizeof names / sizeof *names, NULL};

static const char BLANKS[] = " \t\r";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

Status suite_from_text(const char *name, const char *text, size_t size, Suite *suite,
                       Error *error) {
  if (memchr(text, 0, size))
    return fail(error, STATUS_USAGE, "suite '%s' is not plain text: save it as UTF-8", name);
  *suite = (Suite){.name = name, .text = memcpy(allocate(size + 1, 1), text, size)};
  suite->rest = suite->text + (strncmp(suite->text, BYTE_ORDER_MARK, 3) ? 0 : 3);
  return STATUS_OK;
}

Status suite_open(const char *name, Suite *suite, Error *error) {
  int index = find_choice(&suite_names, name);
  if (index >= 0)
    return suite_from_text(name, suite_texts[index], strlen(suite_texts[index]), suite, error);
  Error cause;
  if (!strpbrk(name, "./") && access(name, F_OK) != 0 &&
      parse_choice(&suite_names, name, &index, &cause))
    return fail(error, STATUS_USAGE, "--suite: %.900s, or a file", cause.message);
  WholeFile file;
  TRY(whole_file_open(name, MAX_SUITE_BYTES, &file, error));
  const Status status = suite_from_text(name, file.bytes, file.size, suite, error);
  whole_file_close(&file);
  return status;
}

/* Ends the word at `*at` in place, without its quotes, and moves past it. */
static Status cut_word(char **at, Error *error) {
  char *from = *at;
  char *to = *at;
  char quote = 0;
  for (; *from && (quote || !strchr(BLANKS, *from)); from++) {
    if (*from == quote)
      quote = 0;
    else if (!quote && (*from == '"' || *from == '\''))
      quote = *from;
    else
      *to++ = *from;
  }
  *at = *from ? from + 1 : from;
  *to = 0;
  return quote ? fail(error, STATUS_USAGE, "a quote (%c) is not closed", quote) : STATUS_OK;
}

static Status split_words(char *line, char **words, int *count, Error *error) {
  for (line += strspn(line, BLANKS); *line && *line != '#'; line += strspn(line, BLANKS)) {
    if (*count > MAX_SUITE_WORDS)
      return fail(error, STATUS_USAGE, "a line holds at most %d words", MAX_SUITE_WORDS);
    words[(*count)++] = line;
    TRY(cut_word(&line, error));
  }
  return STATUS_OK;
}

static bool suits_a_suite(const Option *option) {
  return option->offset < sizeof(CaseFlags) ||
         option->offset == offsetof(RunSettings, output.label);
}

static Status check_flags(const ParsedFlags *parsed, Error *error) {
  const char *misplaced = parsed->help ? "help" : NULL;
  if (parsed->version) misplaced = "version";
  for (int row = 0; run_options[row].name; row++)
    if (((parsed->operands.flags_given >> row) & 1) && !suits_a_suite(&run_options[row]))
      misplaced = run_options[row].name;
  if (!misplaced) return STATUS_OK;
  return fail(error, STATUS_USAGE, "--%s belongs on the command line, not in a suite", misplaced);
}

static Status read_line(Suite *suite, RunSettings *settings, uint64_t *flags_given, Error *error) {
  char *words[MAX_SUITE_WORDS + 2] = {"coopbench"};
  int count = 1;
  suite->line++;
  TRY(split_words(strsep(&suite->rest, "\n"), words, &count, error));
  if (count == 1) return STATUS_OK;
  if (++suite->runs > MAX_SUITE_RUNS)
    return fail(error, STATUS_USAGE, "a suite holds at most %d runs", MAX_SUITE_RUNS);
  memset(settings, 0, sizeof *settings);
  ParsedFlags parsed;
  TRY(parse_flags(&run_command, count, words, settings, &parsed, error));
  *flags_given = parsed.operands.flags_given;
  return check_flags(&parsed, error);
}

Status suite_next(Suite *suite, RunSettings *settings, uint64_t *flags_given, Error *error) {
  for (*flags_given = 0; suite->rest && !*flags_given;)
    TRY(suite_blame(suite, read_line(suite, settings, flags_given, error), error));
  if (!suite->runs) return fail(error, STATUS_USAGE, "suite '%s' holds no runs", suite->name);
  return STATUS_OK;
}

Status suite_blame(const Suite *suite, Status status, Error *error) {
  if (status == STATUS_OK) return status;
  const Error cause = *error;
  return fail(error, status, "%s:%d: %.900s", suite->name, suite->line, cause.message);
}

void suite_close(Suite *suite) {
  free(suite->text);
  *suite = (Suite){0};
}
