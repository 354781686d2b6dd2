/* The folder of tuning profiles and compiled kernels. */
#pragma once

#include "core/error.h"

#include <limits.h>

/* The path of a file there, or "" if neither XDG_CACHE_HOME nor HOME is set. */
void cache_path(const char *name, char path[PATH_MAX]);

/* Makes the folders that lead to such a path. `user` needs them: "a profile". */
Status make_cache_folders(const char *path, const char *user, Error *error);
