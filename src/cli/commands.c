#include "cli/command.h"

const Command *const commands[] = {
    &run_command,     &sync_command,       &list_command, &tune_command,
    &compare_command, &merge_command,      &plot_command, &report_command,
    &manual_command,  &completion_command, NULL,
};
