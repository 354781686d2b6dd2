/* The text of --explain. */
#pragma once

#include "cli/run.h"

/* Adds a paragraph on a timed row. `device` is CUDA's index, or DEVICE_CPU. */
void add_explanation(const RunRow *row, const Explanation *found, int device, const Run *run,
                     const PluginFlags *plugins, Buffer *text);
