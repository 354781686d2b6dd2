#include "results/file.h"

#include "io/terminal.h"
#include "results/encode.h"
#include "results/reader/reader.h"
#include "results/upgrade.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static Status cannot_write(const ResultsFile *file, Error *error) {
  return fail(error, STATUS_FILE, "cannot write %s: %s", file->path, strerror(errno));
}

static const char *rank_advice(const SinkOptions *options) {
  return options->rank_count > 1 ? " (if another rank wrote it, put %r in the name)" : "";
}

/* Held until the file is closed. A file system without locks is no reason to refuse. */
static Status lock(const ResultsFile *file, Error *error) {
  const SinkOptions *options = file->options;
  for (bool told = false; flock(file->descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
       told = true) {
    if (!options->append && !options->resume)
      return fail(error, STATUS_FILE, "another process is writing %s%s", file->path,
                  rank_advice(options));
    if (!told) print_message("waiting for another process to finish writing %s", file->path);
    if (interrupted()) return fail(error, STATUS_INTERRUPTED, "interrupted");
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
  }
  return STATUS_OK;
}

static bool is_open_as(int descriptor, const struct stat *file) {
  struct stat info;
  return fstat(descriptor, &info) == 0 && info.st_dev == file->st_dev &&
         info.st_ino == file->st_ino;
}

/* Leaves the file closed if the writer that it waited for has removed or replaced it. */
static Status open_and_lock(ResultsFile *file, Error *error) {
  const SinkOptions *options = file->options;
  const char *path = file->path;
  const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
  file->descriptor = open(path, flags | O_EXCL, 0666);
  const bool created = file->descriptor >= 0;
  const bool name_taken = !created && errno == EEXIST;
  const bool existed = name_taken && access(path, F_OK) == 0; /* a link may lead to no file yet */
  if (name_taken) file->descriptor = open(path, flags, 0666);
  struct stat info;
  if (file->descriptor < 0 || fstat(file->descriptor, &info)) return cannot_write(file, error);
  if (!S_ISREG(info.st_mode)) return STATUS_OK;
  if (is_open_as(STDOUT_FILENO, &info) || is_open_as(STDERR_FILENO, &info))
    return fail(error, STATUS_FILE,
                "%s also receives what is printed, which would damage it: use -o or a "
                "redirection, not both",
                path);
  if (existed && !options->append && !options->resume && !options->force)
    return fail(error, STATUS_FILE,
                "%s exists: add to it with --append, complete it with --resume or replace it "
                "with --force%s",
                path, rank_advice(options));
  TRY(lock(file, error));
  struct stat now;
  if (stat(path, &now) != 0 || !is_open_as(file->descriptor, &now)) {
    close(file->descriptor);
    file->descriptor = -1;
    return STATUS_OK;
  }
  file->size = now.st_size;
  file->is_disposable = created && file->size == 0;
  return STATUS_OK;
}

/* After a failed write, removes the part of a row that it left. */
static Status cut_back(const ResultsFile *file, Error *error) {
  const Status status = cannot_write(file, error);
  if (ftruncate(file->descriptor, file->size) && errno != EINVAL) /* a pipe or a device */
    print_message("%s may end in part of a row: %s", file->path, strerror(errno));
  return status;
}

static void end_line(const ResultsFile *file, Buffer *lines) {
  buffer_add(lines, file->layout.crlf ? "\r\n" : "\n");
}

/* Ends the last line. One write, so that no signal can come between two halves of a row. */
static Status write_lines(ResultsFile *file, Buffer *lines, Error *error) {
  end_line(file, lines);
  for (size_t sent = 0; sent < lines->size;) {
    const ssize_t written = write(file->descriptor, lines->bytes + sent, lines->size - sent);
    if (written < 0) return cut_back(file, error);
    sent += (size_t)written;
  }
  file->size += (off_t)lines->size;
  return STATUS_OK;
}

/* Reads every row, and fails unless ours can follow them, at most after an upgrade. */
static Status read_existing(ResultsFile *file, const char *path, Error *error) {
  SCOPED(reader_close) Reader reader = {.quiet = true};
  TRY(reader_open(&reader, path, error));
  while (!reader.has_ended) {
    TRY(reader_next(&reader, error));
    if (reader.record && file->options->resume) add_done_row(&file->done, reader.record);
  }
  const Schema *schema = &schemas[file->layout.schema];
  if (reader.is_json || reader.source.encoding != ENCODING_UTF8)
    return fail(error, STATUS_FILE, "cannot add to %s: it is not CSV in UTF-8; " MERGE_ADVICE,
                path);
  if (reader.layout.schema != file->layout.schema)
    return fail(error, STATUS_FILE, "cannot add %s rows to %s: it holds %s results", schema->name,
                path, schemas[reader.layout.schema].name);
  for (int i = 0; i < schema->original_count; i++)
    if (reader.layout.positions[schema->columns[i].field] < 0)
      return fail(error, STATUS_FILE, "cannot add to %s: it lacks the column %s; " MERGE_ADVICE,
                  path, schema->columns[i].name);
  file->layout = reader.layout;
  file->lacks_line_end = reader.source.is_mid_line;
  return STATUS_OK;
}

Status results_file_open(ResultsFile *file, Error *error) {
  for (file->descriptor = -1; file->descriptor < 0;) TRY(open_and_lock(file, error));
  file->is_untouched = file->size > 0;
  if (file->is_untouched)
    return file->options->force ? STATUS_OK : read_existing(file, file->path, error);
  SCOPED(buffer_free) Buffer header = {0};
  csv_add_header(&header, &file->layout);
  return write_lines(file, &header, error);
}

/* The copy is read back and locked before it takes the file's place. */
static Status upgrade(ResultsFile *file, Error *error) {
  SCOPED(staged_discard) StagedFile copy = {0};
  TRY(staged_open(file->path, true, &copy, error));
  TRY(write_upgraded(file->path, &copy, error));
  if (fflush(copy.stream) != 0) return cannot_write(file, error);
  TRY(read_existing(file, copy.staged_path, error));
  const int descriptor = open(copy.staged_path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor < 0) return cannot_write(file, error);
  flock(descriptor, LOCK_EX);
  const Status status = staged_commit(&copy, error);
  close(status ? descriptor : file->descriptor);
  if (!status) file->descriptor = descriptor;
  file->size = lseek(file->descriptor, 0, SEEK_END);
  return status;
}

/* Makes way for the first new row. What must be written with it goes into `lines`. */
static Status make_way(ResultsFile *file, Buffer *lines, Error *error) {
  if (file->options->force) {
    if (ftruncate(file->descriptor, 0)) return cannot_write(file, error);
    file->size = 0;
    csv_add_header(lines, &file->layout);
    end_line(file, lines);
    return STATUS_OK;
  }
  if (file->lacks_line_end) end_line(file, lines);
  const Layout old = file->layout;
  if (!lacks_newer_column(&old) || upgrade(file, error) == STATUS_OK) return STATUS_OK;
  file->layout = old;
  fail(error, STATUS_FILE, "cannot add this release's columns by replacing the file: %s",
       error->message);
  print_message("warning: %s. The new rows go without them", error->message);
  return STATUS_OK;
}

/* Without a column of its case, a row would pass for one that has the default there. */
static Status check_case_fits(const ResultsFile *file, const Record *record, Error *error) {
  const Schema *schema = &schemas[record->schema];
  for (int i = schema->original_count; i < schema->column_count; i++) {
    const Column *column = &schema->columns[i];
    if (column->flags & COLUMN_CASE && file->layout.positions[column->field] < 0 &&
        strcmp(record->cells[column->field], column->fallback ? column->fallback : "") != 0)
      return fail(error, STATUS_FILE, "cannot add a row of --%s to %s, which lacks the column %s",
                  column_flag(column), file->path, column->name);
  }
  return STATUS_OK;
}

Status results_file_write(ResultsFile *file, const Record *record, Error *error) {
  SCOPED(buffer_free) Buffer lines = {0};
  if (file->is_untouched) TRY(make_way(file, &lines, error));
  TRY(check_case_fits(file, record, error));
  csv_add_row(&lines, &file->layout, record->cells);
  TRY(write_lines(file, &lines, error));
  file->is_untouched = file->is_disposable = false;
  return STATUS_OK;
}

Status results_file_close(ResultsFile *file, Error *error) {
  Status status = STATUS_OK;
  if (file->is_disposable) unlink(file->path);
  /* A network file system may report a full disk only now. */
  if (file->descriptor >= 0 && close(file->descriptor)) status = cannot_write(file, error);
  done_rows_free(&file->done);
  free(file->path);
  return status;
}
