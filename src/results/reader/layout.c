#include "results/reader/layout.h"

enum { MIN_KNOWN_NAMES = 3, NAME_SIZE = 32 };

/* Keeps letters and digits only, in lower case, so that "Median (µs)" equals median_us. */
static void squeeze(const char *name, char squeezed[NAME_SIZE]) {
  int size = 0;
  for (; *name && size < NAME_SIZE - 1; name++) {
    if (strncmp(name, "\u00B5", 2) == 0 || strncmp(name, "\u03BC", 2) == 0) {
      squeezed[size++] = 'u';
      name++;
    } else if (strncmp(name, "\u00A0", 2) == 0) {
      name++;
    } else if (!strchr(" _-.()[]", *name)) {
      squeezed[size++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    }
  }
  squeezed[size] = '\0';
}

static bool equals_squeezed(const char *ours, const char *squeezed) {
  for (; *ours; ours++)
    if (*ours != '_' && *ours != *squeezed++) return false;
  return !*squeezed;
}

static const Column *column_named(SchemaId schema, const char *name) {
  char squeezed[NAME_SIZE];
  squeeze(name, squeezed);
  for (int i = 0; *squeezed && i < schemas[schema].column_count; i++)
    if (equals_squeezed(schemas[schema].columns[i].name, squeezed))
      return &schemas[schema].columns[i];
  return NULL;
}

static int known_names(SchemaId schema, const Cells *cells) {
  int known = 0;
  for (int i = 0; i < cells->count; i++) known += column_named(schema, cell_at(cells, i)) != NULL;
  return known;
}

/* A row can hold column names too, such as the mechanism `grid`; its numbers tell it apart. */
bool is_header(const Cells *cells) {
  int numbers = 0;
  for (int i = 0; i < cells->count; i++)
    numbers += *cell_at(cells, i) >= '0' && *cell_at(cells, i) <= '9';
  const int needed = numbers < MIN_KNOWN_NAMES ? MIN_KNOWN_NAMES : numbers + 1;
  return known_names(SCHEMA_RUN, cells) >= needed || known_names(SCHEMA_SYNC, cells) >= needed;
}

bool remove_joined_header(Cells *row, const Cells *names) {
  const int last = names->count - 1;
  if (row->count != last + names->count) return false;
  for (int i = 1; i < names->count; i++)
    if (strcmp(cell_at(row, last + i), cell_at(names, i)) != 0) return false;
  char *joint = row->text.bytes + row->starts[last];
  const size_t name_length = strlen(cell_at(names, 0));
  if (strlen(joint) < name_length) return false;
  char *name = joint + strlen(joint) - name_length;
  if (strcmp(name, cell_at(names, 0)) != 0) return false;
  *name = '\0';
  char *byte_order_mark = strstr(joint, "\uFEFF");
  if (byte_order_mark) *byte_order_mark = '\0';
  for (int i = names->count; i < row->count; i++) row->text.bytes[row->starts[i]] = '\0';
  return true;
}

Status layout_from_header(const Cells *names, char delimiter, Layout *layout, Error *error) {
  const bool is_sync = known_names(SCHEMA_SYNC, names) > known_names(SCHEMA_RUN, names);
  layout->schema = is_sync ? SCHEMA_SYNC : SCHEMA_RUN;
  layout->count = names->count;
  layout->delimiter = delimiter;
  layout->crlf = names->has_crlf;
  for (int field = 0; field < FIELD_COUNT; field++) layout->positions[field] = -1;
  for (int i = 0; i < names->count; i++) {
    const Column *column = layout->columns[i] = column_named(layout->schema, cell_at(names, i));
    if (!column) continue;
    if (layout->positions[column->field] >= 0)
      return fail(error, STATUS_FILE, "the header names the column %s twice", column->name);
    layout->positions[column->field] = i;
  }
  const Schema *schema = &schemas[layout->schema];
  for (int i = 0; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if ((column->flags & COLUMN_REQUIRED) && layout->positions[column->field] < 0)
      return fail(error, STATUS_FILE, "the header lacks the column %s", column->name);
  }
  return STATUS_OK;
}
