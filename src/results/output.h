/* Unbuffered writes that report every failure. */
#ifndef COOPBENCH_RESULTS_OUTPUT_H
#define COOPBENCH_RESULTS_OUTPUT_H

#include "base/buffer.h"
#include "base/error.h"
#include "results/sink.h"

/* False with errno set on failure. A closed pipe ends the process quietly. */
bool write_all(int descriptor, const char *bytes, size_t size);

/* Writes the buffer to standard output and empties it. */
Status print_buffer(Buffer *text, Error *error);

/* The same, but only once there is enough to be worth a system call. */
Status print_buffer_when_full(Buffer *text, Error *error);

/* Turns FORMAT_AUTO into a table on a terminal, else CSV. */
Format resolve_format(Format format);

/* Keeps a file from taking the number of a closed standard stream, and with it what is printed.
 * Writing to that stream still fails. */
void occupy_standard_descriptors(void);

#endif
