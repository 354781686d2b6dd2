/* In a suite, quotes group words and # starts a comment. */
#include "cli/run.h"
#include "core/buffer.h"
#include "core/utf8.h"
#include "io/whole_file.h"

#include <string.h>
#include <unistd.h>

/* mk/suites.mk makes this from bench/suites/. */
#include "builtin_suites.h"

static const char *const names[] = {BUILTIN_SUITE_NAMES};
const char *const suite_texts[] = {BUILTIN_SUITE_TEXTS};
const Choices suite_names = {"suite", names, sizeof names / sizeof *names, NULL};

static const char BLANKS[] = " \t";

Status load_suite(const char *name, char **text, Error *error) {
  int index = find_choice(&suite_names, name);
  if (index >= 0) {
    *text = lasting_text("%s", suite_texts[index]);
    return STATUS_OK;
  }
  if (!strpbrk(name, "./") && access(name, F_OK) != 0 &&
      parse_choice(&suite_names, name, &index, error))
    return fail(error, STATUS_USAGE, "--suite: %s, or a file", error->message);
  SCOPED(whole_file_close) WholeFile file = {0};
  TRY(whole_file_open(name, MAX_SUITE_BYTES, &file, error));
  *text = lasting_text("%.*s", (int)file.size, file.size ? file.bytes : "");
  if (strlen(*text) == file.size) return STATUS_OK;
  return fail(error, STATUS_USAGE, "suite '%s' is not plain text: save it as UTF-8", name);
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
  return option->offset < offsetof(RunSettings, devices) ||
         option->offset == offsetof(RunSettings, output.label);
}

static Status check_flags(const Arguments *parsed, Error *error) {
  const char *misplaced = parsed->help ? "help" : NULL;
  if (parsed->version) misplaced = "version";
  for (int row = 0; run_options[row].name; row++)
    if ((parsed->flags_given >> row & 1) && !suits_a_suite(&run_options[row]))
      misplaced = run_options[row].name;
  if (!misplaced) return STATUS_OK;
  return fail(error, STATUS_USAGE, "--%s belongs on the command line, not in a suite", misplaced);
}

static Status read_line(char *line, int *runs, RunTaker *take, Error *error) {
  char *words[MAX_SUITE_WORDS + 2] = {"coopbench"};
  int count = 1;
  TRY(split_words(line, words, &count, error));
  if (count == 1) return STATUS_OK;
  if (++*runs > MAX_SUITE_RUNS)
    return fail(error, STATUS_USAGE, "a suite holds at most %d runs", MAX_SUITE_RUNS);
  RunSettings settings = {0};
  const Command command = {.name = "run", .options = run_options, .settings = &settings};
  Arguments parsed;
  TRY(parse_flags(&command, count, words, &parsed, error));
  TRY(check_flags(&parsed, error));
  return take(&settings, parsed.flags_given, error);
}

/* Ends the line at `*text` in place, at LF, CRLF or CR, and moves past it; to NULL after the last.
 */
static char *cut_line(char **text) {
  const bool has_crlf = strncmp(*text + strcspn(*text, "\r\n"), "\r\n", 2) == 0;
  char *line = strsep(text, "\r\n");
  if (has_crlf) ++*text;
  return line;
}

Status read_suite(const char *name, char *text, RunTaker *take, Error *error) {
  if (strncmp(text, BYTE_ORDER_MARK, 3) == 0) text += 3;
  int runs = 0;
  for (int line = 1; text; line++) {
    const Status status = read_line(cut_line(&text), &runs, take, error);
    if (status != STATUS_OK) return fail(error, status, "%s:%d: %s", name, line, error->message);
  }
  return runs ? STATUS_OK : fail(error, STATUS_USAGE, "suite '%s' holds no runs", name);
}
