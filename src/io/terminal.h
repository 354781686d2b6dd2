/* The standard streams, and the person at the terminal. */
#pragma once

#include "core/buffer.h"
#include "core/error.h"

#include <stdbool.h>

/* Keeps a file from taking the number of a closed standard stream, and with it what is printed.
 * Writing to that stream still fails. */
void occupy_standard_descriptors(void);

/* Moves the text to standard output's own buffer. The next print_buffer reports a failure. */
void queue_buffer(Buffer *text);

/* Makes queue_buffer add to this text in place of standard output; NULL ends that. */
void divert_output(Buffer *text);

/* Like queue_buffer, and flushes standard output. A closed pipe ends the process quietly. */
Status print_buffer(Buffer *text, Error *error);

/* Prints "coopbench: MESSAGE" on standard error. */
void print_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `otherwise` for a file, a pipe, or a terminal that does not know its size. */
int terminal_columns(int descriptor, int otherwise);

/* Ctrl-C and SIGTERM ask long loops to stop. A second signal ends the process at once. */
void catch_interrupts(void);
bool interrupted(void);

/* For a host that handles the signals, and passes them on. */
void leave_signals_alone(void);
void set_interrupted(bool is_interrupted);
