/* nvcc passes its arguments through a shell. So it gets no name of the user's: it compiles a copy
 * of the text, runs in the user's folder, and finds our headers through CPATH.
 *
 * The cache has two files for a source: KEY.inputs lists the headers that it read, and
 * KEY-CONTENTS.so is named for the text and for what those headers hold. */
#include "cli/nvcc.h"

#include "cli/installation.h"
#include "core/list.h"
#include "device/device.h"
#include "io/cache_folder.h"
#include "io/child.h"
#include "io/staged_file.h"
#include "io/terminal.h"
#include "io/whole_file.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  CudaSource source;
  const char *folder; /* of the source, in full */
  const char *cpath;  /* CPATH=... */
  ARRAY(const char *) words;
  char stem[PATH_MAX]; /* the cache's KEY */
} Compilation;

/* FNV-1a, from any start. */
static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001B3;
  return hash;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
  return hash_bytes(hash, text, strlen(text) + 1);
}

static const char *variable(const char *name) { return getenv(name) ? getenv(name) : ""; }

static const char *nvcc_in(const char *folder) {
  char path[PATH_MAX];
  const bool found = realpath(lasting_text("%s/nvcc", folder), path) && access(path, X_OK) == 0;
  return found ? lasting_text("%s", path) : NULL;
}

/* In make's order, and then the toolkit that make fetches. */
static const char *find_nvcc(const char *headers) {
  if (*variable("CUDA_HOME")) return nvcc_in(lasting_text("%s/bin", variable("CUDA_HOME")));
  char *folders = lasting_text("%s:%s/bin:/usr/local/cuda/bin:%s/../.toolkit/nvidia/cu13/bin",
                               variable("PATH"), variable("CUDA_PATH"), headers);
  const char *nvcc = NULL;
  while (folders && !nvcc) nvcc = nvcc_in(strsep(&folders, ":"));
  return nvcc;
}

/* With no GPU nvcc takes its default, which still shows the file's errors. */
static void add_architectures(Compilation *job) {
  List seen = {0};
  for (int index = 0, cc = 0; (cc = gpu_capability(index)); index++) {
    if (list_find(&seen, cc) >= 0 || list_add(&seen, cc, &(Error){""})) continue;
    PUSH(job->words, lasting_text("-gencode=arch=compute_%d,code=sm_%d", cc, cc));
  }
}

static void choose_stem(Compilation *job, const char *compiler) {
  static const char *const settings[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"};
  struct stat nvcc = {0};
  stat(compiler, &nvcc);
  uint64_t key = hash_text(hash_text((uint64_t)nvcc.st_mtime, job->folder), job->cpath);
  key = hash_text(key, basename(strdupa(job->source.path)));
  for (size_t i = 0; i < job->words.count; i++) key = hash_text(key, job->words.items[i]);
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    key = hash_text(key, variable(settings[i]));
  cache_path(lasting_text("kernels/%016" PRIx64, key), job->stem);
}

static Status make_command(Compilation *job, Error *error) {
  const char *headers = NULL;
  TRY(find_headers(&headers, error));
  const char *nvcc = find_nvcc(headers);
  if (!nvcc)
    return fail(
        error, STATUS_FILE,
        "a .cu file needs nvcc, and there is none %s. Install the CUDA toolkit, and put its "
        "bin folder on the PATH or set CUDA_HOME to it",
        *variable("CUDA_HOME") ? "in $CUDA_HOME/bin" : "on the PATH");
  job->cpath = lasting_text("CPATH=%s:%s/coopbench/c%s%s", headers, headers,
                            *variable("CPATH") ? ":" : "", variable("CPATH"));
  const char *const common[] = {nvcc, "-std=c++17", "-O3", "-shared", "-Xcompiler=-fPIC,-iquote."};
  for (size_t i = 0; i < sizeof common / sizeof *common; i++) PUSH(job->words, common[i]);
  if (!job->source.exports_all) {
    PUSH(job->words, "-Xcompiler=-fvisibility=hidden,-ffunction-sections");
    PUSH(job->words, "-Xlinker=--gc-sections,--wrap=cudaFree");
  }
  add_architectures(job);
  choose_stem(job, nvcc);
  return STATUS_OK;
}

static int64_t changed_ns(const char *path) {
  struct stat facts = {0};
  stat(path, &facts);
  return ((int64_t)facts.st_ctim.tv_sec * 1000000000) + facts.st_ctim.tv_nsec;
}

/* `inputs` is nvcc's rule for make. Its first line names the copy, and each other line a header, or
 * whatever a #line has named. After compiling, `copy` tells when that began: if a header is
 * younger, nvcc may have read other contents, so the library gets a name that no search will find.
 */
static const char *library_for(const Compilation *job, const WholeFile *inputs, const char *copy) {
  uint64_t contents = hash_text(1, job->source.text);
  SCOPED(buffer_free) Buffer rule = {0};
  SCOPED(buffer_free) Buffer path = {0};
  buffer_add_bytes(&rule, inputs->bytes, inputs->size);
  for (const char *at = strchrnul(buffer_text(&rule), '\n'); *at; path.size = 0) {
    at += strspn(at, " \n");
    if (*at != '/') buffer_printf(&path, "%s/", job->folder);
    while (*at && *at != '\n' && !skip_prefix(&at, " \\"))
      buffer_add_char(&path, skip_prefix(&at, "\\ ") ? ' ' : *at++);
    SCOPED(whole_file_close) WholeFile header = {0};
    whole_file_open(buffer_text(&path), SIZE_MAX, &header, &(Error){""});
    contents = hash_text(hash_bytes(contents, header.bytes, header.size), "");
    if (copy && changed_ns(buffer_text(&path)) > changed_ns(copy))
      contents = hash_text(contents, copy);
  }
  return lasting_text("%s-%016" PRIx64 ".so", job->stem, contents);
}

static Status save(const char *path, const void *bytes, size_t size, Error *error) {
  SCOPED(staged_discard) StagedFile file = {0};
  TRY(staged_open(path, true, &file, error));
  TRY(staged_write(&file, bytes, size, error));
  return staged_commit(&file, error);
}

/* Another process may be about to load one that is younger than this. */
enum { KEPT_S = 600 };

static void remove_old_libraries(const Compilation *job) {
  glob_t found;
  if (glob(lasting_text("%s-*.so", job->stem), 0, NULL, &found) != 0) return;
  struct stat facts;
  for (char **path = found.gl_pathv; *path; path++)
    if (stat(*path, &facts) == 0 && facts.st_mtime < time(NULL) - KEPT_S) unlink(*path);
  globfree(&found);
}

enum { COPY, LIBRARY, INPUTS, WORK_FILE_COUNT };

static Status run_nvcc(Compilation *job, const char *const files[WORK_FILE_COUNT], Buffer *messages,
                       const char **library, Error *error) {
  TRY(save(files[COPY], job->source.text, strlen(job->source.text), error));
  const char *const last[] = {"-MD", "-MF", files[INPUTS], "-o", files[LIBRARY], files[COPY], NULL};
  for (size_t i = 0; i < sizeof last / sizeof *last; i++) PUSH(job->words, last[i]);
  const int status = run_child((Child){job->words.items, job->folder, job->cpath}, messages);
  fputs(buffer_text(messages), stderr);
  if (interrupted()) return fail(error, STATUS_INTERRUPTED, "interrupted");
  if (status != 0)
    return fail(error, STATUS_FILE,
                "nvcc could not compile '%.700s'. If it needs flags, such as -I or -l, put them in "
                "NVCC_APPEND_FLAGS",
                job->source.path);

  SCOPED(whole_file_close) WholeFile inputs = {0};
  SCOPED(whole_file_close) WholeFile made = {0};
  TRY(whole_file_open(files[INPUTS], SIZE_MAX, &inputs, error));
  TRY(whole_file_open(files[LIBRARY], SIZE_MAX, &made, error));
  *library = library_for(job, &inputs, files[COPY]);
  remove_old_libraries(job);
  TRY(save(*library, made.bytes, made.size, error));
  return save(lasting_text("%s.inputs", job->stem), inputs.bytes, inputs.size, error);
}

static Status compile_afresh(Compilation *job, Buffer *messages, const char **library,
                             Error *error) {
  TRY(make_cache_folders(job->stem, "a .cu file", error));
  catch_interrupts(); /* so that Ctrl-C leaves no files behind */
  char *folder =
      lasting_text("%s/coopbench-XXXXXX", *variable("TMPDIR") == '/' ? variable("TMPDIR") : "/tmp");
  if (!mkdtemp(folder))
    return fail(error, STATUS_FILE, "cannot make the folder '%.800s': %s", folder, strerror(errno));
  const char *const files[] = {lasting_text("%s/plugin.cu", folder),
                               lasting_text("%s/plugin.so", folder),
                               lasting_text("%s/plugin.d", folder)};
  const Status status = run_nvcc(job, files, messages, library, error);
  for (int i = 0; i < WORK_FILE_COUNT; i++) unlink(files[i]);
  rmdir(folder);
  return status;
}

static Status find_or_compile(Compilation *job, Buffer *messages, const char **library,
                              Error *error) {
  TRY(make_command(job, error));
  SCOPED(whole_file_close) WholeFile inputs = {0};
  if (!whole_file_open(lasting_text("%s.inputs", job->stem), SIZE_MAX, &inputs, &(Error){""})) {
    *library = library_for(job, &inputs, NULL);
    if (access(*library, R_OK) == 0) return STATUS_OK;
  }
  return compile_afresh(job, messages, library, error);
}

Status compile_cuda(CudaSource source, Buffer *messages, const char **library, Error *error) {
  char folder[PATH_MAX];
  if (!realpath(dirname(strdupa(source.path)), folder))
    return fail(error, STATUS_FILE, "cannot read '%.800s': %s", source.path, strerror(errno));
  Compilation job = {source, folder};
  const Status status = find_or_compile(&job, messages, library, error);
  free((void *)job.words.items);
  return status;
}
