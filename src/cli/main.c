/* Finds the command, reads its flags, runs it, and turns its failure into a message. */
#include "base/buffer.h"
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/strategies.h"
#include "results/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COMMANDS = 32 };

static Status find_command(const char *name, const Command **command, Error *error) {
  const char *names[MAX_COMMANDS];
  Choices choices = {.what = "command", .names = names};
  for (; commands[choices.count]; choices.count++)
    names[choices.count] = commands[choices.count]->name;
  int index = 0;
  TRY(parse_choice(&choices, name, &index, error));
  *command = commands[index];
  return STATUS_OK;
}

static Status run_with_flags(const Command *command, int argc, char **argv, Error *error) {
  void *settings = allocate(1, command->settings_size + 1);
  ParsedFlags parsed;
  Status status = parse_flags(command, argc, argv, settings, &parsed, error);
  if (status == STATUS_OK && parsed.help)
    print_help(command);
  else if (status == STATUS_OK && parsed.version)
    puts("coopbench " COOPBENCH_VERSION);
  else if (status == STATUS_OK)
    status = command->run(settings, parsed.operands, error);
  free(settings);
  return status;
}

static Status dispatch(int argc, char **argv, Error *error) {
  const Command *command = commands[0];
  if (argc < 2 || argv[1][0] == '-') return run_with_flags(command, argc, argv, error);
  if (!strcmp(argv[1], "help")) {
    if (argc > 2 && argv[2][0] != '-') TRY(find_command(argv[2], &command, error));
    print_help(command);
    return STATUS_OK;
  }
  TRY(find_command(argv[1], &command, error));
  return run_with_flags(command, argc - 1, argv + 1, error);
}

static Status flush_output(Error *error) {
  if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE) return STATUS_OK;
  return fail(error, STATUS_FILE, "cannot write to standard output: %s", strerror(errno));
}

int main(int argc, char **argv) {
  occupy_standard_descriptors();
  signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails a write, as a full disk does */
  learn_strategy_names();
  Error error = {""};
  Status status = dispatch(argc, argv, &error);
  if (status == STATUS_OK) status = flush_output(&error);
  if (status != STATUS_OK && error.message[0]) print_message("%s", error.message);
  return (int)status;
}
