#include "results/existing.h"

#include "results/encode.h"
#include "results/reader/reader.h"

typedef struct {
  ExistingRows *existing;
  bool keep_cases, is_utf8_csv;
  Buffer key;
} Survey;

static Status note_header(void *context, const Reading *reading, Error *error) {
  (void)error;
  Survey *survey = context;
  survey->existing->layout = *reading->layout;
  survey->is_utf8_csv = reading->layout->delimiter && reading->source->encoding == ENCODING_BYTES;
  return STATUS_OK;
}

static Status note_row(void *context, const Reading *reading, Error *error) {
  (void)error;
  Survey *survey = context;
  if (!survey->keep_cases) return STATUS_OK;
  record_resume_key(reading->record, &survey->key);
  intern(&survey->existing->cases, survey->key.bytes, survey->key.size);
  return STATUS_OK;
}

Status read_existing_rows(const char *path, SchemaId schema, bool keep_cases,
                          ExistingRows *existing, Error *error) {
  static const char remedy[] = "`coopbench merge` writes a copy that can be added to";
  Survey survey = {.existing = existing, .keep_cases = keep_cases};
  const Status status =
      read_results(path, &(ReadHandler){note_header, note_row, &survey, true}, error);
  buffer_free(&survey.key);
  TRY(status);
  const Layout *layout = &existing->layout;
  if (!survey.is_utf8_csv)
    return fail(error, STATUS_FILE, "cannot add to %s: it is not CSV in UTF-8; %s", path, remedy);
  if (layout->schema != schema)
    return fail(error, STATUS_FILE, "cannot add %s rows to %s: it holds %s results",
                schemas[schema].name, path, schemas[layout->schema].name);
  for (int i = 0; i < schemas[schema].column_count; i++) {
    const Column *column = &schemas[schema].columns[i];
    if (layout->positions[column->field] < 0)
      return fail(error, STATUS_FILE, "cannot add to %s: it lacks the column %s; %s", path,
                  column->name, remedy);
  }
  return STATUS_OK;
}

static void add_number(Buffer *out, const Layout *layout, const char *number) {
  const char *point = strchr(number, '.');
  if (!point || layout->decimal_mark != ',') {
    buffer_add(out, number);
    return;
  }
  const char *quote = layout->delimiter == ',' ? "\"" : "";
  buffer_printf(out, "%s%.*s,%s%s", quote, (int)(point - number), number, point + 1, quote);
}

void add_row_in_layout(Buffer *out, const Layout *layout, const Record *record) {
  for (int i = 0; i < layout->count; i++) {
    const Column *column = layout->columns[i];
    if (i) buffer_add_char(out, layout->delimiter);
    if (!column) continue;
    if (column_is_numeric(column))
      add_number(out, layout, record->cells[column->field]);
    else
      csv_add_text(out, record->cells[column->field]);
  }
  buffer_add(out, layout->crlf ? "\r\n" : "\n");
}
