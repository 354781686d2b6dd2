/* What a comparison prints, in the format compare/1. */
#include "compare/comparison.h"
#include "core/text_table.h"
#include "core/utf8.h"
#include "io/terminal.h"
#include "results/encode.h"

const char *const section_names[SECTION_COUNT] = {"cases", "unmatched", "best",       "crossovers",
                                                  "means", "cards",     "regressions"};

Section *start_section(Comparison *self, SectionId id, const char *title) {
  self->sections[id] = (Section){.title = title, .unit = schemas[self->schema].unit};
  return &self->sections[id];
}

void add_warning(Comparison *self, const char *text) {
  Buffer printable = {0};
  utf8_add_printable(&printable, text);
  PUSH(self->warnings, buffer_text(&printable));
  print_message("warning: %s", printable.bytes);
}

static bool is_shown(const Comparison *self, SectionId id) {
  const SectionId only = self->options.section;
  return self->sections[id].title && (only == SECTION_COUNT || only == id);
}

/* CSV has room for one section: the one asked for, or else the first. */
static void print_csv(Comparison *self, Buffer *out) {
  SectionId only = self->options.section;
  if (only == SECTION_COUNT) {
    only = self->sections[SECTION_CASES].title ? SECTION_CASES : SECTION_CARDS;
    /* The user must hear of these even though the CSV has no room for them. */
    section_print_messages(&self->sections[SECTION_UNMATCHED]);
    section_print_messages(&self->sections[SECTION_REGRESSIONS]);
  }
  section_print_csv(&self->sections[only], out);
}

static void print_json(Comparison *self, Buffer *out) {
  buffer_add(out, "{\"schema\": \"compare/1\",\n");
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    if (!is_shown(self, id)) continue;
    buffer_printf(out, "\"%s\": ", section_names[id]);
    section_print_json(&self->sections[id], out);
    buffer_add(out, ",\n");
  }
  buffer_add(out, "\"warnings\": [");
  for (size_t i = 0; i < self->warnings.count; i++) {
    if (i) buffer_add(out, ", ");
    json_add_string(out, self->warnings.items[i]);
  }
  buffer_add(out, "]}\n");
}

static void print_tables(Comparison *self, bool markdown, Buffer *out) {
  size_t printed = 0;
  for (SectionId id = 0; id < SECTION_COUNT; id++) {
    if (!is_shown(self, id) || !self->sections[id].cells.size) continue;
    if (printed++) buffer_add_char(out, '\n');
    section_print_table(&self->sections[id], markdown, out);
  }
  /* Markdown is pasted elsewhere, without the warnings on standard error. */
  for (size_t i = 0; markdown && i < self->warnings.count; i++) {
    buffer_add(out, "\n**Warning:** ");
    add_escaped(out, self->warnings.items[i], true);
    buffer_add_char(out, '\n');
  }
}

Status print_report(Comparison *self, Error *error) {
  SCOPED(buffer_free) Buffer out = {0};
  const Format format = resolve_format(self->options.format);
  if (format == FORMAT_CSV)
    print_csv(self, &out);
  else if (format == FORMAT_JSON)
    print_json(self, &out);
  else
    print_tables(self, format == FORMAT_MARKDOWN, &out);
  return print_buffer(&out, error);
}
