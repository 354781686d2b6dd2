#include "results/input_files.h"

#include "io/terminal.h"
#include "io/whole_file.h"
#include "results/reader/reader.h"

#include <errno.h>
#include <fts.h>
#include <strings.h>
#include <sys/stat.h>

static void add_file(InputFiles *found, FileSource source, const char *path) {
  const size_t count = found->sources.count;
  if (!count || found->sources.items[count - 1].name != source.name) PUSH(found->sources, source);
  PUSH(found->files, (InputFile){path, (int)found->sources.count - 1, false});
}

/* The shell creates the file of `merge out > out/all.csv` before the folder is read. */
static bool has_results_name(const FTSENT *entry) {
  const char *ending = strrchr(entry->fts_name, '.');
  if (!ending || same_file(entry->fts_path, "/dev/stdout")) return false;
  return !strcasecmp(ending, ".csv") || !strcasecmp(ending, ".tsv") || !strcasecmp(ending, ".json");
}

/* Other tables, such as the output of `compare`, can share many columns, but not `schema`. A file
 * that cannot be opened counts, so that reading it reports why. */
static bool holds_results(const char *path) {
  SCOPED(reader_close) Reader reader = {.quiet = true};
  Error ignored;
  if (reader_open(&reader, path, &ignored)) return true;
  Status status = STATUS_OK;
  while (!status && !reader.has_ended && !reader.layout.count)
    status = reader_next(&reader, &ignored);
  if (reader.layout.count && reader.layout.positions[FIELD_SCHEMA] >= 0) return true;
  print_message("warning: passing over %s, which has no header of coopbench results", path);
  return false;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Each entry at `source_level` is a source. The folder itself is at level 0. */
static Status walk_folder(FTS *walk, int source_level, InputFiles *found, Error *error) {
  FileSource source = {0};
  for (FTSENT *entry; (entry = fts_read(walk));) {
    const int kind = entry->fts_info;
    if (entry->fts_level && entry->fts_name[0] == '.') {
      fts_set(walk, entry, FTS_SKIP);
      continue;
    }
    if (kind == FTS_DNR || kind == FTS_ERR)
      return fail(error, STATUS_FILE, "cannot read %s: %s", entry->fts_path,
                  strerror(entry->fts_errno));
    if (entry->fts_level == source_level)
      source = (FileSource){lasting_text("%s", entry->fts_path), kind == FTS_D};
    if (kind != FTS_F || !has_results_name(entry) || !holds_results(entry->fts_path)) continue;
    add_file(found, source, lasting_text("%s", entry->fts_path));
    found->files.items[found->files.count - 1].is_in_folder = true;
  }
  return STATUS_OK;
}

static Status add_folder(char *folder, bool is_alone, InputFiles *found, Error *error) {
  FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, by_name);
  if (!walk) return fail(error, STATUS_FILE, "cannot read %s: %s", folder, strerror(errno));
  const size_t before = found->files.count;
  const Status status = walk_folder(walk, is_alone, found, error);
  fts_close(walk);
  found->has_folder = true;
  if (status || found->files.count > before) return status;
  return fail(error, STATUS_FILE, "the folder %s holds no results in a .csv, .tsv or .json file",
              folder);
}

Status find_input_files(char *const *operands, int count, InputFiles *found, Error *error) {
  for (int i = 0; i < count; i++) {
    struct stat info;
    if (strcmp(operands[i], "-") != 0 && stat(operands[i], &info) == 0 && S_ISDIR(info.st_mode))
      TRY(add_folder(operands[i], count == 1, found, error));
    else
      add_file(found, (FileSource){.name = operands[i]}, operands[i]);
  }
  return STATUS_OK;
}
