#include "compare/describe.h"

const char *entrant_name(const Dataset *data, uint32_t entrant) {
  return interned(&data->entrants, entrant);
}

void add_entrant_title(const Dataset *data, uint32_t entrant, Buffer *out) {
  const char *name = entrant_name(data, entrant);
  buffer_add(out, name);
  if (data->schema != SCHEMA_RUN) return;
  const char *block = next_cell(name);
  if (*block) buffer_printf(out, " block %s", block);
  if (*next_cell(block)) buffer_printf(out, " grid %s", next_cell(block));
}

void add_entrant_cell(const Dataset *data, uint32_t entrant, Section *section) {
  add_entrant_title(data, entrant, &section->cells);
  add_cell(section, "");
}

static void add_field_headings(const Dataset *data, const Field *fields, Section *section) {
  for (; *fields != FIELD_COUNT; fields++) {
    const Column *column = schema_column(data->schema, *fields);
    add_heading(section, column->name,
                column_is_numeric(column) ? STYLE_CONTEXT_COUNT : STYLE_CONTEXT);
  }
}

static void add_field_cells(const InternTable *table, uint32_t id, const Field *fields,
                            Section *section) {
  buffer_add_bytes(&section->cells, interned(table, id), table->keys.items[id].size);
  for (; *fields != FIELD_COUNT; fields++) section->cell_count++;
}

void add_setting_headings(const Dataset *data, Section *section) {
  add_field_headings(data, setting_fields[data->schema], section);
}

void add_setting_cells(const Dataset *data, const Timing *timing, Section *section) {
  add_field_cells(&data->settings, timing->setting, setting_fields[data->schema], section);
}

void add_race_headings(const Dataset *data, Section *section) {
  add_setting_headings(data, section);
  if (data->schema == SCHEMA_RUN) add_heading(section, "n", STYLE_CONTEXT_COUNT);
}

void add_race_cells(const Dataset *data, const Timing *timing, Section *section) {
  add_setting_cells(data, timing, section);
  if (data->schema == SCHEMA_RUN) add_count(section, timing->n);
}

void add_case_headings(const Dataset *data, Section *section) {
  add_race_headings(data, section);
  add_field_headings(data, entrant_fields[data->schema], section);
}

void add_case_cells(const Dataset *data, const Timing *timing, Section *section) {
  add_race_cells(data, timing, section);
  add_field_cells(&data->entrants, timing->entrant, entrant_fields[data->schema], section);
}
