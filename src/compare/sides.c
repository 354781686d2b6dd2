#include "compare/comparison.h"

#include <stdlib.h>

/* Sets of SideText: the parts that a side is known or named by. */
enum {
  FILE_PART = 1 << SIDE_FILE,
  MODEL_PART = 1 << SIDE_MODEL,
  CARD_PART = 1 << SIDE_HOST | 1 << SIDE_DEVICE_ID,
  LABEL_PART = 1 << SIDE_LABEL
};

enum { MAX_METHOD_VALUES = 64 };

static const Field method_fields[METHOD_COUNT] = {FIELD_CACHE, FIELD_TIMING, FIELD_LAUNCH,
                                                  FIELD_VERSION, FIELD_CUB_VERSION};

const char *side_text(const Comparison *self, uint32_t side, SideText text) {
  return interned(&self->side_texts, self->sides.items[side].texts[text]);
}

const char *side_name(const Comparison *self, uint32_t side) {
  return self->sides.items[side].name;
}

static unsigned identifying_parts(const CompareOptions *options) {
  switch (options->outliers ? BY_DEVICE : options->by) {
  case BY_FILE: return FILE_PART;
  case BY_DEVICE: return MODEL_PART | CARD_PART;
  case BY_MODEL: return MODEL_PART;
  case BY_LABEL: return LABEL_PART;
  default: return FILE_PART | MODEL_PART | CARD_PART;
  }
}

/* Sides that agree in these parts get the same number. A file that is named twice is two files. */
static uint32_t intern_parts(InternTable *table, const Side *side, unsigned parts) {
  uint32_t key[SIDE_TEXTS] = {0};
  for (SideText text = 0; text < SIDE_TEXTS; text++)
    if (parts >> text & 1)
      key[text] = text == SIDE_FILE ? (uint32_t)side->source : side->texts[text];
  return intern(table, key, sizeof key);
}

uint32_t side_of_row(Comparison *self, int source, const Record *record) {
  const char *const *cells = record->cells;
  const char *const texts[SIDE_TEXTS] = {self->options.inputs.sources.items[source].name,
                                         cells[FIELD_DEVICE], cells[FIELD_HOST],
                                         cells[FIELD_DEVICE_ID], cells[FIELD_LABEL]};
  Side side = {.source = source};
  for (SideText text = 0; text < SIDE_TEXTS; text++)
    side.texts[text] = intern_text(&self->side_texts, texts[text]);
  const uint32_t id = intern_parts(&self->side_keys, &side, identifying_parts(&self->options));
  if (id == self->sides.count) PUSH(self->sides, side);
  for (int i = 0; i < METHOD_COUNT; i++) {
    if (!*cells[method_fields[i]]) continue;
    const uint32_t value = intern_text(&self->method_values[i], cells[method_fields[i]]);
    if (value < MAX_METHOD_VALUES) self->sides.items[id].methods[i] |= 1ULL << value;
  }
  return id;
}

static bool has_card_in_two_sources(const Comparison *self) {
  SCOPED(intern_free) InternTable cards = {0};
  for (size_t i = 0; i < self->sides.count; i++)
    intern_parts(&cards, &self->sides.items[i], MODEL_PART | CARD_PART);
  return cards.keys.count < self->sides.count;
}

/* A folder has one side for each model, unless its cards can be compared with themselves. */
void pool_cards_of_folders(Comparison *self) {
  const CompareOptions *options = &self->options;
  if (options->by != BY_AUTO || options->outliers || has_card_in_two_sources(self)) return;
  SCOPED(intern_free) InternTable keys = {0};
  Side *sides = self->sides.items;
  uint32_t *ids = allocate(self->sides.count, sizeof *ids);
  for (size_t i = 0; i < self->sides.count; i++) {
    Side side = sides[i];
    if (options->inputs.sources.items[side.source].is_folder)
      side.texts[SIDE_HOST] = side.texts[SIDE_DEVICE_ID] = intern_text(&self->side_texts, "");
    const size_t known = keys.keys.count;
    ids[i] = intern_parts(&keys, &side, identifying_parts(options));
    if (ids[i] == known) sides[known] = side;
    for (int m = 0; m < METHOD_COUNT; m++) sides[ids[i]].methods[m] |= side.methods[m];
  }
  self->sides.count = keys.keys.count;
  for (size_t i = 0; i < self->timings.count; i++)
    self->timings.items[i].side = ids[self->timings.items[i].side];
  free(ids);
}

/* Returns whether the names all differ. */
static bool name_by_parts(Comparison *self, unsigned parts, bool numbered) {
  SCOPED(intern_free) InternTable names = {0};
  for (uint32_t side = 0; side < self->sides.count; side++) {
    const char *name = "";
    for (SideText text = 0; text < SIDE_TEXTS; text++) {
      const char *word = side_text(self, side, text);
      if (parts >> text & 1 && *word) name = lasting_text("%s%s%s", name, *name ? " " : "", word);
    }
    if (!*name) name = "(unnamed)";
    self->sides.items[side].name = numbered ? lasting_text("%s #%u", name, side + 1) : name;
    intern_text(&names, name);
  }
  return names.keys.count == self->sides.count;
}

/* Gives each the shortest kind of name that tells them all apart. */
void name_sides(Comparison *self) {
  static const unsigned choices[] = {
      MODEL_PART, FILE_PART, LABEL_PART, CARD_PART, FILE_PART | CARD_PART, FILE_PART | MODEL_PART};
  const unsigned parts = identifying_parts(&self->options);
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
    if ((choices[i] & parts) == choices[i] && name_by_parts(self, choices[i], false)) return;
  name_by_parts(self, parts & FILE_PART ? FILE_PART : parts, true);
}

/* The side that --baseline names: exactly, or else by part of its model. NULL if none. */
static Side *find_side(const Comparison *self, const char *name) {
  for (uint32_t side = 0; side < self->sides.count; side++)
    for (SideText text = 0; text < SIDE_TEXTS; text++)
      if (!strcmp(text == SIDE_MODEL ? side_name(self, side) : side_text(self, side, text), name))
        return &self->sides.items[side];
  for (uint32_t side = 0; side < self->sides.count; side++)
    if (strcasestr(side_text(self, side, SIDE_MODEL), name)) return &self->sides.items[side];
  return NULL;
}

/* Where a card of `source` is in another file too, as before and after a change on a whole node,
 * it is compared with itself. The cards of `source` are then not compared with each other. */
static void pair_up_cards(Comparison *self, int source) {
  Side *all = self->sides.items;
  SCOPED(intern_free) InternTable cards = {0};
  uint32_t *owners = allocate(self->sides.count, sizeof *owners);
  for (uint32_t i = 0; i < self->sides.count; i++)
    if (all[i].source == source) owners[intern_parts(&cards, &all[i], MODEL_PART | CARD_PART)] = i;
  const size_t known = cards.keys.count;
  bool has_pairs = false;
  for (uint32_t i = 0; i < self->sides.count; i++) {
    const uint32_t card = intern_parts(&cards, &all[i], MODEL_PART | CARD_PART);
    if (all[i].source == source || card >= known) continue;
    all[i].baseline = &all[owners[card]];
    has_pairs = true;
  }
  for (size_t card = 0; has_pairs && card < known; card++) all[owners[card]].baseline = NULL;
  free(owners);
}

/* Each side gets the first or the asked-for side, or else its own card in that side's file. */
Status choose_baselines(Comparison *self, Error *error) {
  const char *asked = self->options.baseline;
  Side *first = self->sides.items, *end = first + self->sides.count;
  Side *baseline = asked ? find_side(self, asked) : first;
  if (!baseline)
    return fail(
        error, STATUS_USAGE,
        "--baseline '%s' is no file, folder, model, host, device id or label of these results",
        asked);
  for (Side *side = first; side < end; side++) side->baseline = side == baseline ? NULL : baseline;
  if (self->options.by == BY_AUTO) pair_up_cards(self, baseline->source);
  for (Side *side = first; side < end; side++)
    if (side->baseline) PUSH(side->baseline->followers, side);
  return STATUS_OK;
}

/* Such as "cold and warm in h100.csv". */
static const char *describe_method(const Comparison *self, const Side *side, int method) {
  const char *text = "";
  for (uint32_t id = 0; id < MAX_METHOD_VALUES; id++)
    if (side->methods[method] >> id & 1)
      text = lasting_text("%s%s%s", text, *text ? " and " : "",
                          interned(&self->method_values[method], id));
  return lasting_text("%s in %s", text, side->name);
}

void warn_of_methods(Comparison *self) {
  const Side *first = self->sides.items, *end = first + self->sides.count;
  for (int method = 0; method < METHOD_COUNT; method++)
    for (const Side *side = first; side < end && first->methods[method]; side++) {
      if (!side->methods[method] || side->methods[method] == first->methods[method]) continue;
      add_warning(self, lasting_text("the methods differ: %s is %s but %s",
                                     schema_column(SCHEMA_RUN, method_fields[method])->name,
                                     describe_method(self, first, method),
                                     describe_method(self, side, method)));
      break;
    }
}
