#include "compare/sides.h"

#include <stdlib.h>

enum { FILE_PART = 1, MODEL_PART = 2, CARD_PART = 4, LABEL_PART = 8, NUMBER_PART = 16 };
enum { MAX_METHOD_VALUES = 64 };

static const Field method_fields[METHOD_COUNT] = {FIELD_CACHE, FIELD_TIMING, FIELD_LAUNCH,
                                                  FIELD_VERSION, FIELD_CUB_VERSION};

static unsigned identifying_parts(const CompareOptions *options) {
  switch (options->outliers ? BY_DEVICE : options->by) {
  case BY_FILE: return FILE_PART;
  case BY_DEVICE: return MODEL_PART | CARD_PART;
  case BY_MODEL: return MODEL_PART;
  case BY_LABEL: return LABEL_PART;
  default: return FILE_PART | MODEL_PART | CARD_PART;
  }
}

static void add_key_part(Buffer *key, const char *text) {
  buffer_add_bytes(key, text, strlen(text) + 1);
}

static void note_methods(Sides *sides, Side *side, const Record *record) {
  for (int i = 0; i < METHOD_COUNT; i++) {
    const char *value = record->cells[method_fields[i]];
    if (!*value) continue;
    const uint32_t id = intern_text(&sides->method_values[i], value);
    if (id < MAX_METHOD_VALUES) side->methods[i] |= 1ULL << id;
  }
}

uint32_t side_of_row(Sides *sides, const CompareOptions *options, int file, const Record *record) {
  const char *const *cells = record->cells;
  const unsigned parts = identifying_parts(options);
  Buffer *key = &sides->key;
  key->size = 0;
  if (parts & FILE_PART) buffer_add_bytes(key, &file, sizeof file);
  if (parts & MODEL_PART) add_key_part(key, cells[FIELD_DEVICE]);
  if (parts & CARD_PART) add_key_part(key, cells[FIELD_HOST]);
  if (parts & CARD_PART) add_key_part(key, cells[FIELD_DEVICE_ID]);
  if (parts & LABEL_PART) add_key_part(key, cells[FIELD_LABEL]);
  const uint32_t id = intern(&sides->keys, key->bytes, key->size);
  if (id == sides->all.count) {
    const Side side = {.file = file,
                       .model = intern_text(&sides->texts, cells[FIELD_DEVICE]),
                       .host = intern_text(&sides->texts, cells[FIELD_HOST]),
                       .device_id = intern_text(&sides->texts, cells[FIELD_DEVICE_ID]),
                       .label = intern_text(&sides->texts, cells[FIELD_LABEL])};
    PUSH(sides->all, side);
  }
  note_methods(sides, &sides->all.items[id], record);
  return id;
}

static void add_word(Buffer *name, const char *word) {
  if (name->size && *word) buffer_add_char(name, ' ');
  buffer_add(name, word);
}

/* Returns whether the names differ. */
static bool try_names(Sides *sides, const CompareOptions *options, unsigned parts) {
  InternTable names = {0};
  Buffer *name = &sides->key;
  for (size_t i = 0; i < sides->all.count; i++) {
    Side *side = &sides->all.items[i];
    name->size = 0;
    if (parts & FILE_PART) add_word(name, options->paths[side->file]);
    if (parts & MODEL_PART) add_word(name, interned(&sides->texts, side->model));
    if (parts & CARD_PART) add_word(name, interned(&sides->texts, side->host));
    if (parts & CARD_PART) add_word(name, interned(&sides->texts, side->device_id));
    if (parts & LABEL_PART) add_word(name, interned(&sides->texts, side->label));
    if (!name->size) buffer_add(name, "(unnamed)");
    if (parts & NUMBER_PART) buffer_printf(name, " #%zu", i + 1);
    intern_text(&names, buffer_text(name));
    side->name = intern_text(&sides->texts, buffer_text(name));
  }
  const bool differ = names.keys.count == sides->all.count;
  intern_free(&names);
  return differ;
}

void name_sides(Sides *sides, const CompareOptions *options) {
  static const unsigned choices[] = {MODEL_PART, FILE_PART, LABEL_PART, CARD_PART,
                                     FILE_PART | CARD_PART};
  const unsigned parts = identifying_parts(options);
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
    if ((choices[i] & parts) == choices[i] && try_names(sides, options, choices[i])) return;
  try_names(sides, options, ((parts & FILE_PART) ? FILE_PART : parts) | NUMBER_PART);
}

static bool answers_to(const Sides *sides, const CompareOptions *options, const Side *side) {
  const uint32_t texts[] = {side->name, side->host, side->device_id, side->label};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    if (strcmp(interned(&sides->texts, texts[i]), options->baseline) == 0) return true;
  return strcmp(options->paths[side->file], options->baseline) == 0;
}

static Status find_baseline(const Sides *sides, const CompareOptions *options, uint32_t *found,
                            Error *error) {
  *found = 0;
  if (!options->baseline) return STATUS_OK;
  for (; *found < sides->all.count; ++*found)
    if (answers_to(sides, options, &sides->all.items[*found])) return STATUS_OK;
  for (*found = 0; *found < sides->all.count; ++*found)
    if (strcasestr(interned(&sides->texts, sides->all.items[*found].model), options->baseline))
      return STATUS_OK;
  return fail(error, STATUS_USAGE,
              "--baseline '%s' is no file, model, host, device id or label of these results",
              options->baseline);
}

static uint32_t intern_card(InternTable *cards, const Side *side) {
  const uint32_t card[] = {side->model, side->host, side->device_id};
  return intern(cards, card, sizeof card);
}

Status choose_baselines(const Sides *sides, const CompareOptions *options, uint32_t *baselines,
                        Error *error) {
  uint32_t first = 0;
  TRY(find_baseline(sides, options, &first, error));
  const Side *all = sides->all.items;
  for (uint32_t i = 0; i < sides->all.count; i++) baselines[i] = i == first ? NO_ID : first;
  if (options->by != BY_AUTO) return STATUS_OK;
  InternTable cards = {0};
  uint32_t *owners = allocate(sides->all.count, sizeof *owners);
  for (uint32_t i = 0; i < sides->all.count; i++)
    if (all[i].file == all[first].file) owners[intern_card(&cards, &all[i])] = i;
  const size_t known = cards.keys.count;
  bool has_pairs = false;
  for (uint32_t i = 0; i < sides->all.count; i++) {
    const uint32_t card = intern_card(&cards, &all[i]);
    if (all[i].file == all[first].file || card >= known) continue;
    baselines[i] = owners[card];
    has_pairs = true;
  }
  /* Before and after on a whole node: its cards are not also judged against each other. */
  for (uint32_t i = 0; has_pairs && i < sides->all.count; i++)
    if (all[i].file == all[first].file) baselines[i] = NO_ID;
  free(owners);
  intern_free(&cards);
  return STATUS_OK;
}

static void add_method(const Sides *sides, uint32_t side, int method, Buffer *text) {
  const char *separator = " ";
  for (uint32_t id = 0; id < MAX_METHOD_VALUES; id++) {
    if (!(sides->all.items[side].methods[method] >> id & 1)) continue;
    buffer_printf(text, "%s%s", separator, interned(&sides->method_values[method], id));
    separator = " and ";
  }
  buffer_printf(text, " in %s", side_name(sides, side));
}

void warn_of_methods(const Sides *sides, Report *report) {
  for (int method = 0; method < METHOD_COUNT; method++) {
    const uint64_t first = sides->all.items[0].methods[method];
    for (uint32_t side = 1; first && side < sides->all.count; side++) {
      const uint64_t other = sides->all.items[side].methods[method];
      if (!other || other == first) continue;
      Buffer text = {0};
      buffer_printf(&text, "the methods differ: %s is",
                    schema_column(SCHEMA_RUN, method_fields[method])->name);
      add_method(sides, 0, method, &text);
      buffer_add(&text, " but");
      add_method(sides, side, method, &text);
      add_warning(report, &text);
      break;
    }
  }
}

void sides_free(Sides *sides) {
  free(sides->all.items);
  intern_free(&sides->keys);
  intern_free(&sides->texts);
  for (int i = 0; i < METHOD_COUNT; i++) intern_free(&sides->method_values[i]);
  buffer_free(&sides->key);
}
