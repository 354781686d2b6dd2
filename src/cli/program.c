#include "cli/program.h"

#include "cli/help.h"
#include "cli/operators.h"
#include "cli/plugins.h"
#include "cli/strategies.h"
#include "core/buffer.h"
#include "device/device.h"
#include "io/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
  Arguments arguments;
  TRY(parse_flags(command, argc, argv, &arguments, error));
  if (arguments.help) return print_help(command);
  if (!arguments.version) return command->run(arguments, error);
  puts("coopbench " COOPBENCH_VERSION);
  return STATUS_OK;
}

Status run_command_line(int argc, char **argv, Error *error) {
  remember_command(argv);
  learn_strategy_names();
  learn_operator_names();
  const Command *command = commands[0];
  if (argc < 2 || argv[1][0] == '-') return run_with_flags(command, argc, argv, error);
  if (!strcmp(argv[1], "help")) {
    if (argc > 2 && argv[2][0] != '-') TRY(find_command(argv[2], &command, error));
    return print_help(command);
  }
  command = &internal_command;
  if (strcmp(argv[1], command->name) != 0) TRY(find_command(argv[1], &command, error));
  return run_with_flags(command, argc - 1, argv + 1, error);
}

static Status flush_output(Error *error) {
  if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE) return STATUS_OK;
  return fail(error, STATUS_FILE, "cannot write to standard output: %s", strerror(errno));
}

static void report_no_memory(void) {
  print_message("out of memory");
  _Exit(STATUS_FILE);
}

int engine_main(int argc, char **argv) {
  on_out_of_memory = report_no_memory;
  occupy_standard_descriptors();
  signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails a write, as a full disk does */
  Error error = {""};
  Status status = run_command_line(argc, argv, &error);
  if (status == STATUS_OK) status = flush_output(&error);
  if (status != STATUS_OK && error.message[0]) print_message("%s", error.message);
  if (any_device_hung()) {
    fflush(NULL);
    _exit((int)status);
  }
  return (int)status;
}
