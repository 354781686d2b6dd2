/* Which rows of its files a command works on: those of one schema that pass every filter. */
#pragma once

#include "core/intern.h"
#include "results/reader/reader.h"

typedef struct {
  const char *text;
  bool is_found, is_a_whole, is_a_part; /* of some row's cell */
} WantedValue;

/* Keeps the rows with one of these values. It leaves a schema without its column alone. */
typedef struct {
  const char *column;
  const Column *in[SCHEMA_COUNT]; /* NULL where the schema lacks it */
  ARRAY(WantedValue) values;
  InternTable present; /* the first few values in the files, for the message if one is not */
} Filter;

/* Starts zeroed but for its schema, and lasts until the process ends. */
typedef struct {
  SchemaId schema; /* SCHEMA_COUNT until the first row decides */
  bool is_asked;   /* rows of the other schema are passed over, not refused */
  ARRAY(Filter) filters;
  bool is_inferred;            /* the filters chose the schema */
  size_t passed[SCHEMA_COUNT]; /* the rows that passed every filter */
  bool has_run_match;          /* some row of `run` passed the filters that only its schema has */
} Selection;

/* NULL if nothing filters on the column. */
Filter *find_filter(Selection *selection, const char *column);
void add_wanted_value(Selection *selection, const char *column, const char *text);
void remove_filter(Selection *selection, const char *column);

/* Unless one was asked for, takes the schema that alone has every filtered column. */
void infer_schema(Selection *selection);

/* Takes the reader's record away if its row is to be passed over. */
Status select_row(Selection *selection, Reader *reader, Error *error);

/* After the last row: fails if a value is in no row, which is mostly a slip, or no row passed. */
Status check_selection(const Selection *selection, Error *error);
