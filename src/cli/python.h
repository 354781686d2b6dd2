/* Hands the process over to the Python package that draws, python/coopbench/pictures. */
#pragma once

#include "core/error.h"

void pass_to_pictures(const char *argument);

/* Adds --binary, the path of this program. Returns only on failure. */
Status exec_pictures(Error *error);
