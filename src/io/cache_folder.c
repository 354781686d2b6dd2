#include "io/cache_folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cache_path(const char *name, char path[PATH_MAX]) {
  const char *cache = getenv("XDG_CACHE_HOME");
  const char *home = getenv("HOME");
  path[0] = 0;
  if (cache && cache[0] == '/')
    snprintf(path, PATH_MAX, "%s/coopbench/%s", cache, name);
  else if (home && home[0])
    snprintf(path, PATH_MAX, "%s/.cache/coopbench/%s", home, name);
}

Status make_cache_folders(const char *path, const char *user, Error *error) {
  if (!path[0])
    return fail(error, STATUS_FILE, "%s needs a cache folder: set XDG_CACHE_HOME or HOME", user);
  char *folder = strdupa(path);
  for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    if (access(folder, F_OK) != 0 && mkdir(folder, 0700) != 0 && errno != EEXIST)
      return fail(error, STATUS_FILE,
                  "cannot make the folder '%.800s': %s. XDG_CACHE_HOME can name another", folder,
                  strerror(errno));
    *slash = '/';
  }
  return STATUS_OK;
}
