/* Gives a file from an earlier release the columns that have been added since. */
#pragma once

#include "io/staged_file.h"
#include "results/reader/layout.h"

/* Ends the message about a file that cannot be added to. */
#define MERGE_ADVICE "`coopbench merge` writes a copy that can be added to"

bool lacks_newer_column(const Layout *layout);

/* Copies the file with the new cells at the end of each header and row. Every other byte stays. */
Status write_upgraded(const char *path, StagedFile *copy, Error *error);
