/* Joins results files into one clean CSV, or shows them as `run` and `sync` do. */
#pragma once

#include "results/input_files.h"
#include "results/selection.h"

/* Prints on standard output, and only once every file has been read. */
Status merge_results(const InputFiles *inputs, Selection *selection, bool as_table, Error *error);
