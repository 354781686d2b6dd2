#include "results/resume.h"

#include "core/utf8.h"
#include "io/terminal.h"

void add_done_row(DoneRows *done, const Record *record) {
  SCOPED(buffer_free) Buffer key = {0};
  record_key(record, COLUMN_CASE | COLUMN_SOURCE, &key);
  intern(&done->rows, key.bytes, key.size);
  record_key(record, COLUMN_SOURCE, &key);
  intern(&done->sources, key.bytes, key.size);
}

/* Lists where a source of the file differs from the record's, and returns in how many columns. */
static int add_differences(const char *source, const Record *record, Buffer *out) {
  const Schema *schema = &schemas[record->schema];
  int count = 0;
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (!(column->flags & COLUMN_SOURCE)) continue;
    const char *ours = record->cells[column->field];
    if (strcmp(source, ours) != 0)
      buffer_printf(out, "%s%s '%s' where this run has '%s'", count++ ? ", and " : "", column->name,
                    source, ours);
    source += strlen(source) + 1;
  }
  return count;
}

/* The label 007 is not matched with 7: 1.1 and 1.10 can be two runs, and one would go unmeasured.
 */
static void explain_mismatch(const DoneRows *done, const Record *record, const char *path) {
  SCOPED(buffer_free) Buffer nearest = {0};
  int fewest = FIELD_COUNT;
  for (uint32_t id = 0; id < done->sources.keys.count; id++) {
    SCOPED(buffer_free) Buffer differences = {0};
    const int count = add_differences(interned(&done->sources, id), record, &differences);
    if (count >= fewest) continue;
    fewest = count;
    nearest.size = 0;
    utf8_add_printable(&nearest, buffer_text(&differences));
  }
  print_message("warning: no row of %s matches this run, so --resume measures all its cases. The "
                "nearest rows have %s (pandas, R and spreadsheets can rewrite text, as 007 to 7)",
                path, buffer_text(&nearest));
}

bool is_done(DoneRows *done, const Record *record, const char *path) {
  SCOPED(buffer_free) Buffer key = {0};
  record_key(record, COLUMN_SOURCE, &key);
  const size_t explained = done->explained.keys.count;
  if (done->sources.keys.count && intern_find(&done->sources, key.bytes, key.size) == NO_ID &&
      intern(&done->explained, key.bytes, key.size) == explained)
    explain_mismatch(done, record, path);
  record_key(record, COLUMN_CASE | COLUMN_SOURCE, &key);
  return intern_find(&done->rows, key.bytes, key.size) != NO_ID;
}

void done_rows_free(DoneRows *done) {
  intern_free(&done->rows);
  intern_free(&done->sources);
  intern_free(&done->explained);
}
