/* The one reader of results files, in any form that a spreadsheet or `cat` leaves them. */
#ifndef COOPBENCH_RESULTS_READER_READER_H
#define COOPBENCH_RESULTS_READER_READER_H

#include "results/reader/layout.h"
#include "results/record.h"

/* Valid during the call that receives it. */
typedef struct {
  const Source *source;
  size_t line;
  const Layout *layout;
  const Cells *names, *cells; /* as the file has them */
  const Record *record;       /* NULL at a header */
} Reading;

typedef struct {
  Status (*on_header)(void *context, const Reading *reading, Error *error); /* may be NULL */
  Status (*on_row)(void *context, const Reading *reading, Error *error);
  void *context;
  bool quiet; /* no warnings on standard error */
} ReadHandler;

/* Stops at the first damage, with its file, line and cause. The path "-" is standard input. */
Status read_results(const char *path, const ReadHandler *handler, Error *error);
Status read_results_from(FILE *file, const char *name, const ReadHandler *handler, Error *error);

/* Which schema a command works on, when its files may hold either. */
typedef struct {
  SchemaId schema; /* SCHEMA_COUNT until the first row decides */
  bool asked;      /* by --schema: rows of the other are passed over, not refused */
} SchemaChoice;

Status choose_schema(SchemaChoice *choice, const Reading *reading, bool *wanted, Error *error);

#endif
