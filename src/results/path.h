/* File names with %h, %d and %r in them. */
#ifndef COOPBENCH_RESULTS_PATH_H
#define COOPBENCH_RESULTS_PATH_H

#include "base/buffer.h"
#include "results/sink.h"

/* Refuses a name that several ranks could overwrite in turn. */
Status check_output_path(const SinkOptions *options, Error *error);

/* Replaces `path` with the name for this device, and makes its folder if the name varies. */
void expand_output_path(const SinkOptions *options, int device, Buffer *path);

#endif
