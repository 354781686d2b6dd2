/* A .cu file as a plugin: its plain kernels, or the coopbench_plugin that it defines. */
#pragma once

#include "core/list.h"

/* Each of `kernels` is a name in C++, such as `sums::reduce<float, 256>`. */
Status load_kernel_file(const char *path, const TextList *kernels, Error *error);

/* The strategy that such a kernel enters as: sums-reduce-float-256. The text lasts. */
const char *strategy_of_kernel(const char *kernel);
