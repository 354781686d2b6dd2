/* The files that a command's operands stand for. */
#pragma once

#include "core/buffer.h"
#include "core/error.h"

/* A file that was named, or a folder. `compare` sets such sources side by side. */
typedef struct {
  const char *name;
  bool is_folder;
} FileSource;

typedef struct {
  const char *path;
  int source;
  bool is_in_folder; /* it was found, not named */
} InputFile;

/* Starts zeroed. Its texts last until the process ends. */
typedef struct {
  ARRAY(FileSource) sources;
  ARRAY(InputFile) files;
  bool has_folder; /* among the operands */
} InputFiles;

/* A folder stands for the results files at any depth in it, in order of name. Other files are
 * passed over, with a warning if their names suggest results. Where it is the only operand, each
 * file or folder directly in it is a source, as if the shell had listed them. */
Status find_input_files(char *const *operands, int count, InputFiles *found, Error *error);
