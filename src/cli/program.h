/* The whole program, as main runs it and as Python does. */
#pragma once

#include "core/error.h"

/* Finds the command, reads its flags and runs it. */
Status run_command_line(int argc, char **argv, Error *error);

/* The same as a process of its own, which prints its failure. Gives the exit status. */
int engine_main(int argc, char **argv);
