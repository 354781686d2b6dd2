/* Any results files in, one clean CSV out. */
#pragma once

#include "results/reader/reader.h"

/* Prints every row in order, or nothing if any file is damaged. The users' own columns follow
 * the schema's. */
Status merge_results(const char *const *paths, int path_count, SchemaChoice choice, Error *error);
