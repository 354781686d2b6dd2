#include "results/file.h"

#include "base/interrupt.h"
#include "results/encode.h"
#include "results/existing.h"
#include "results/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct ResultsFile {
  Buffer path, line;
  int descriptor;
  off_t size;          /* up to the end of the last whole row */
  bool is_regular;     /* not a pipe or a device */
  bool is_disposable;  /* we created it, and it has no row yet */
  bool replace_first;  /* --force keeps the old rows until there is a new one */
  bool needs_line_end; /* the last line of an existing file has none */
  ExistingRows existing;
};

static Status cannot_write(const ResultsFile *file, Error *error) {
  return fail(error, STATUS_FILE, "cannot write %s: %s", file->path.bytes, strerror(errno));
}

static const char *rank_advice(const SinkOptions *options) {
  return options->rank_count > 1 ? " (if another rank wrote it, put %r in the name)" : "";
}

/* Held until the file is closed. A file system without locks is no reason to refuse. */
static Status lock(const ResultsFile *file, const SinkOptions *options, Error *error) {
  const char *path = file->path.bytes;
  for (bool told = false; flock(file->descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
       told = true) {
    if (!options->append && !options->resume)
      return fail(error, STATUS_FILE, "another process is writing %s%s", path,
                  rank_advice(options));
    if (!told) print_message("waiting for another process to finish writing %s", path);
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

static Status open_and_lock(ResultsFile *file, const SinkOptions *options, struct stat *info,
                            Error *error) {
  const char *path = file->path.bytes;
  const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
  file->descriptor = open(path, flags | O_EXCL, 0666);
  const bool created = file->descriptor >= 0;
  const bool name_taken = !created && errno == EEXIST;
  const bool existed = name_taken && access(path, F_OK) == 0; /* a link may lead to no file yet */
  if (name_taken) file->descriptor = open(path, flags, 0666);
  if (file->descriptor < 0 || fstat(file->descriptor, info)) return cannot_write(file, error);
  file->is_regular = S_ISREG(info->st_mode);
  if (!file->is_regular) return STATUS_OK;
  if (is_open_as(STDOUT_FILENO, info) || is_open_as(STDERR_FILENO, info))
    return fail(error, STATUS_FILE,
                "%s also receives what is printed, which would damage it: use -o or a "
                "redirection, not both",
                path);
  if (existed && !options->append && !options->resume && !options->force)
    return fail(error, STATUS_FILE,
                "%s exists: add to it with --append, complete it with --resume or replace it "
                "with --force%s",
                path, rank_advice(options));
  TRY(lock(file, options, error));
  if (fstat(file->descriptor, info)) return cannot_write(file, error);
  file->size = info->st_size;
  file->is_disposable = created && file->size == 0;
  return STATUS_OK;
}

/* One write, so that no signal can come between two halves of a row. */
static Status write_line(ResultsFile *file, Error *error) {
  const size_t size = file->line.size;
  file->line.size = 0;
  if (write_all(file->descriptor, file->line.bytes, size)) {
    file->size += (off_t)size;
    return STATUS_OK;
  }
  const Status status = cannot_write(file, error);
  if (file->is_regular && ftruncate(file->descriptor, file->size))
    print_message("%s may end in part of a row: %s", file->path.bytes, strerror(errno));
  return status;
}

static void add_header(ResultsFile *file, SchemaId schema) {
  Layout *layout = &file->existing.layout;
  *layout = (Layout){.schema = schema, .count = schemas[schema].column_count, .delimiter = ','};
  for (int i = 0; i < layout->count; i++) layout->columns[i] = &schemas[schema].columns[i];
  csv_add_header(&file->line, schema);
  buffer_add_char(&file->line, '\n');
}

static bool ends_with_line_end(const ResultsFile *file) {
  char last = '\0';
  const int descriptor = open(file->path.bytes, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool was_read = pread(descriptor, &last, 1, file->size - 1) == 1;
  close(descriptor);
  return was_read && (last == '\n' || last == '\r');
}

static Status prepare(ResultsFile *file, SchemaId schema, const SinkOptions *options,
                      Error *error) {
  struct stat info = {0};
  do { /* the writer that we waited for may have removed the file */
    if (file->descriptor >= 0) close(file->descriptor);
    TRY(open_and_lock(file, options, &info, error));
  } while (file->is_regular && info.st_nlink == 0 && access(file->path.bytes, F_OK) != 0);
  if (file->size && !options->force) {
    file->needs_line_end = !ends_with_line_end(file);
    return read_existing_rows(file->path.bytes, schema, options->resume, &file->existing, error);
  }
  add_header(file, schema);
  file->replace_first = file->size > 0;
  return file->replace_first ? STATUS_OK : write_line(file, error);
}

Status results_file_open(const char *path, SchemaId schema, const SinkOptions *options,
                         ResultsFile **file, Error *error) {
  *file = allocate(1, sizeof **file);
  (*file)->descriptor = -1;
  buffer_add_bytes(&(*file)->path, path, strlen(path) + 1);
  const Status status = prepare(*file, schema, options, error);
  if (status) {
    results_file_close(*file, &(Error){0});
    *file = NULL;
  }
  return status;
}

bool results_file_has(ResultsFile *file, const Record *record) {
  Buffer key = {0};
  record_resume_key(record, &key);
  const bool found = intern_find(&file->existing.cases, key.bytes, key.size) != NO_ID;
  buffer_free(&key);
  return found;
}

Status results_file_write(ResultsFile *file, const Record *record, Error *error) {
  if (file->replace_first) {
    if (ftruncate(file->descriptor, 0)) return cannot_write(file, error);
    file->size = 0;
  }
  if (file->needs_line_end) buffer_add(&file->line, file->existing.layout.crlf ? "\r\n" : "\n");
  add_row_in_layout(&file->line, &file->existing.layout, record);
  TRY(write_line(file, error));
  file->replace_first = file->needs_line_end = file->is_disposable = false;
  return STATUS_OK;
}

Status results_file_close(ResultsFile *file, Error *error) {
  Status status = STATUS_OK;
  if (file->is_disposable) unlink(file->path.bytes);
  /* A network file system may report a full disk only now. */
  if (file->descriptor >= 0 && close(file->descriptor)) status = cannot_write(file, error);
  intern_free(&file->existing.cases);
  buffer_free(&file->path);
  buffer_free(&file->line);
  free(file);
  return status;
}
