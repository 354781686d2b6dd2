/* Hands the process over to a part of the Python package. These return only on failure. */
#pragma once

#include "core/error.h"

void pass_to_python(const char *argument);

/* To python/coopbench/pictures. Adds --binary, the path of this program. */
Status exec_pictures(Error *error);

/* To python/coopbench/racing, which loads this program as a library and runs `words` in it. */
Status exec_functions(char *const *words, Error *error);
