#include "cli/result_files.h"

static const char *const schema_names[SCHEMA_COUNT] = {"run", "sync"};
static const Alias schema_aliases[] = {{"run/1", SCHEMA_RUN}, {"sync/1", SCHEMA_SYNC}, {0}};
const Choices schema_choices = {"schema", schema_names, SCHEMA_COUNT, schema_aliases};

Status read_schema(const Option *option, const char *text, void *field, Error *error) {
  SchemaChoice *choice = field;
  choice->asked = true;
  return read_choice(option, text, &choice->schema, error);
}

Status check_result_files(Operands files, SchemaChoice *choice, Error *error) {
  if (!choice->asked) choice->schema = SCHEMA_COUNT;
  if (files.count) return STATUS_OK;
  return fail(error, STATUS_USAGE, "name at least one results file, or - for standard input");
}
