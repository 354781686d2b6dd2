/* Finds this program, and the files that come with it: in a checkout, installed, or in a wheel. */
#pragma once

#include "core/error.h"

/* The program's own file. Inside Python, that is what Python has named. */
Status find_program(const char **path, Error *error);
void name_program(const char *path);

/* The folder python/coopbench. */
Status find_package(const char **folder, Error *error);

/* The folder that holds coopbench/plugin.cuh. */
Status find_headers(const char **folder, Error *error);

/* This program as a shared library, which Python loads. */
Status find_engine(const char **path, Error *error);
