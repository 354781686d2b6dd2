#include "io/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Status cannot_write(const char *path, Error *error) {
  if (errno == EEXIST)
    return fail(error, STATUS_FILE, "'%s' exists: choose another name, or give --force", path);
  return fail(error, STATUS_FILE, "cannot write '%s': %s", path, strerror(errno));
}

/* Follows symbolic links, so that the file is replaced and the link stays. */
static Status choose_target(const char *path, StagedFile *file, Error *error) {
  struct stat existing;
  if (stat(path, &existing) != 0) {
    if (errno != ENOENT) return cannot_write(path, error);
    snprintf(file->path, sizeof file->path, "%s", path);
    return STATUS_OK;
  }
  if (!S_ISREG(existing.st_mode))
    return fail(error, STATUS_FILE, "cannot write '%s': it is not a regular file", path);
  errno = EEXIST;
  if (!file->overwrite || access(path, W_OK) != 0 || !realpath(path, file->path))
    return cannot_write(path, error);
  return STATUS_OK;
}

/* Keeps the old file's owner, group and mode where we may. Another group gets no rights. */
static void inherit_access(const StagedFile *file) {
  struct stat old;
  if (stat(file->path, &old) != 0) return;
  const int descriptor = fileno(file->stream);
  const bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                         fchown(descriptor, (uid_t)-1, old.st_gid) == 0;
  fchmod(descriptor, old.st_mode & (has_group ? 0777 : 0707));
}

Status staged_open(const char *path, bool overwrite, StagedFile *file, Error *error) {
  *file = (StagedFile){.overwrite = overwrite};
  TRY(choose_target(path, file, error));
  for (int attempt = 0; !file->stream; attempt++) {
    snprintf(file->staged_path, sizeof file->staged_path, "%s.%d.partial", file->path, attempt);
    file->stream = fopen(file->staged_path, "wbxe");
    if (!file->stream && errno != EEXIST) return cannot_write(path, error);
  }
  inherit_access(file);
  return STATUS_OK;
}

Status staged_write(StagedFile *file, const void *bytes, size_t size, Error *error) {
  return fwrite(bytes, 1, size, file->stream) == size ? STATUS_OK : cannot_write(file->path, error);
}

/* Refuses a file that appeared in the meantime. Network file systems can only do that by link(). */
static int move_into_place(const StagedFile *file) {
  if (file->overwrite) return rename(file->staged_path, file->path);
  if (renameat2(AT_FDCWD, file->staged_path, AT_FDCWD, file->path, RENAME_NOREPLACE) == 0) return 0;
  if (errno == EEXIST || link(file->staged_path, file->path) != 0) return -1;
  return unlink(file->staged_path);
}

Status staged_commit(StagedFile *file, Error *error) {
  if (fflush(file->stream) != 0 || ferror(file->stream) || fsync(fileno(file->stream)) != 0 ||
      move_into_place(file) != 0) {
    const Status status = cannot_write(file->path, error);
    staged_discard(file);
    return status;
  }
  fclose(file->stream);
  file->stream = NULL;
  return STATUS_OK;
}

void staged_discard(StagedFile *file) {
  if (!file->stream) return;
  fclose(file->stream);
  unlink(file->staged_path);
  file->stream = NULL;
}
