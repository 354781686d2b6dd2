/* A CSV file that grows by whole rows, under a lock, and never loses what it held by accident. */
#ifndef COOPBENCH_RESULTS_FILE_H
#define COOPBENCH_RESULTS_FILE_H

#include "results/record.h"
#include "results/sink.h"

typedef struct ResultsFile ResultsFile;

Status results_file_open(const char *path, SchemaId schema, const SinkOptions *options,
                         ResultsFile **file, Error *error);

/* Whether --resume found the record's case in the file. */
bool results_file_has(ResultsFile *file, const Record *record);

Status results_file_write(ResultsFile *file, const Record *record, Error *error);

/* Removes a file that this run created and wrote no row to. */
Status results_file_close(ResultsFile *file, Error *error);

#endif
