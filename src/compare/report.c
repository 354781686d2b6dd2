#include "compare/report.h"

#include "base/utf8.h"
#include "compare/aligned.h"
#include "results/encode.h"
#include "results/output.h"

#include <stdlib.h>

enum { MAX_ROWS_IN_MESSAGES = 20 };

const char *const section_names[SECTION_COUNT] = {"cases", "unmatched", "best",       "crossovers",
                                                  "means", "cards",     "regressions"};

void add_heading(Section *section, const char *name, Style style) {
  Heading heading = {.style = style};
  snprintf(heading.name, sizeof heading.name, "%s", name);
  PUSH(section->headings, heading);
}

void add_time_heading(Section *section, const char *name, SchemaId schema, Style style) {
  Heading heading = {.style = style};
  snprintf(heading.name, sizeof heading.name, "%s_%s", name, schemas[schema].unit);
  PUSH(section->headings, heading);
}

void add_cell(Section *section, const char *text) {
  buffer_add_bytes(&section->cells, text, strlen(text) + 1);
  section->cell_count++;
}

void add_count(Section *section, uint64_t count) {
  char text[NUMBER_SIZE];
  add_cell(section, format_count(count, text));
}

void add_real(Section *section, double value) {
  char text[NUMBER_SIZE];
  add_cell(section, format_real(value, text));
}

void add_warning(Report *report, Buffer *text) {
  const size_t start = report->warnings.size;
  utf8_add_printable(&report->warnings, buffer_text(text));
  buffer_add_char(&report->warnings, '\0');
  print_message("warning: %s", report->warnings.bytes + start);
  buffer_free(text);
}

static Status print_csv(const Section *section, Buffer *out, Error *error) {
  const size_t columns = section->headings.count;
  for (size_t i = 0; i < columns; i++)
    buffer_printf(out, "%s%c", section->headings.items[i].name, i + 1 < columns ? ',' : '\n');
  const char *cell = section->cells.bytes;
  for (size_t row = row_count(section); row > 0; row--) {
    for (size_t i = 0; i < columns; i++, cell = next_cell(cell)) {
      csv_add_cell(out, cell, is_number_style(section->headings.items[i].style));
      buffer_add_char(out, i + 1 < columns ? ',' : '\n');
    }
    TRY(print_buffer_when_full(out, error));
  }
  return STATUS_OK;
}

/* For what the user must hear of even though CSV has no room for it. */
static void print_as_messages(const Section *section) {
  const char *cell = section->cells.bytes;
  for (size_t row = 0; row < row_count(section) && row < MAX_ROWS_IN_MESSAGES; row++) {
    Buffer line = {0};
    for (size_t i = 0; i < section->headings.count; i++, cell = next_cell(cell)) {
      const Heading *heading = &section->headings.items[i];
      if (!*cell || heading->style == STYLE_DETAIL) continue;
      buffer_printf(&line, "%s%s ", line.size ? ", " : "", heading->name);
      utf8_add_printable(&line, cell);
    }
    print_message("%s: %s", section->title, buffer_text(&line));
    buffer_free(&line);
  }
  if (row_count(section) > MAX_ROWS_IN_MESSAGES)
    print_message("%s: %zu more; --section lists them all", section->title,
                  row_count(section) - MAX_ROWS_IN_MESSAGES);
}

static Status print_one_csv(const Report *report, SectionId only, Buffer *out, Error *error) {
  if (only == SECTION_COUNT) {
    only = report->sections[SECTION_CASES].title ? SECTION_CASES : SECTION_CARDS;
    print_as_messages(&report->sections[SECTION_UNMATCHED]);
    print_as_messages(&report->sections[SECTION_REGRESSIONS]);
  }
  return print_csv(&report->sections[only], out, error);
}

static Status print_json_rows(const Section *section, Buffer *out, Error *error) {
  const char *cell = section->cells.bytes;
  for (size_t row = 0; row < row_count(section); row++) {
    buffer_add(out, row ? ",\n  {" : "\n  {");
    for (size_t i = 0; i < section->headings.count; i++, cell = next_cell(cell)) {
      const Heading *heading = &section->headings.items[i];
      if (i) buffer_add(out, ", ");
      json_add_member(out, heading->name, cell, is_number_style(heading->style));
    }
    buffer_add_char(out, '}');
    TRY(print_buffer_when_full(out, error));
  }
  return STATUS_OK;
}

static bool is_shown(const Report *report, SectionId id, SectionId only) {
  return report->sections[id].title && (only == SECTION_COUNT || only == id);
}

static Status print_json(const Report *report, SectionId only, Buffer *out, Error *error) {
  buffer_add(out, "{\"schema\": \"compare/1\",\n");
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    if (!is_shown(report, id, only)) continue;
    buffer_printf(out, "\"%s\": [", section_names[id]);
    TRY(print_json_rows(&report->sections[id], out, error));
    buffer_add(out, "],\n");
  }
  buffer_add(out, "\"warnings\": [");
  for (size_t at = 0; at < report->warnings.size; at += strlen(report->warnings.bytes + at) + 1) {
    if (at) buffer_add(out, ", ");
    json_add_string(out, report->warnings.bytes + at);
  }
  buffer_add(out, "]}\n");
  return STATUS_OK;
}

static Status print_for_people(const Report *report, bool markdown, SectionId only, Buffer *out,
                               Error *error) {
  bool is_first = true;
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    if (!is_shown(report, id, only) || !row_count(&report->sections[id])) continue;
    if (!is_first) buffer_add_char(out, '\n');
    is_first = false;
    TRY(print_aligned(&report->sections[id], markdown, out, error));
  }
  /* Markdown travels without the messages of standard error. */
  for (size_t at = 0; markdown && at < report->warnings.size;
       at += strlen(report->warnings.bytes + at) + 1) {
    buffer_add(out, "\n**Warning:** ");
    add_shown_text(out, report->warnings.bytes + at, true);
    buffer_add_char(out, '\n');
  }
  return STATUS_OK;
}

Status print_report(const Report *report, Format format, SectionId only, Error *error) {
  Buffer out = {0};
  Status status = STATUS_OK;
  format = resolve_format(format);
  if (format == FORMAT_CSV)
    status = print_one_csv(report, only, &out, error);
  else if (format == FORMAT_JSON)
    status = print_json(report, only, &out, error);
  else
    status = print_for_people(report, format == FORMAT_MARKDOWN, only, &out, error);
  if (!status) status = print_buffer(&out, error);
  buffer_free(&out);
  return status;
}

void report_free(Report *report) {
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    free(report->sections[id].headings.items);
    buffer_free(&report->sections[id].cells);
  }
  buffer_free(&report->warnings);
}
