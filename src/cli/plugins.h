/* The --plugin and --kernel flags, and the peers that Python brings. */
#pragma once

#include "cli/values.h"

typedef struct {
  TextList files, kernels;
  List files_before; /* for each kernel, how many files were named before it */
} PluginFlags;

ValueReader read_plugin, read_kernels; /* PluginFlags */

/* Loads each file by its ending: .cu, .py, or else a shared library. For a .py file the command
 * starts again, inside Python. */
Status load_plugins(const PluginFlags *flags, Error *error);

/* Loads the peer of that name, if there is one, as it would a .py file. */
Status load_peer(const char *name, Error *error);

/* The strategies of plain kernels and Python functions, which the user has asked for by bringing
 * them. */
const TextList *brought_strategies(void);
void bring_strategy(const char *name);

/* Those brought so far came from coopbench.race, and from no file. */
void mark_handed_over(void);
bool is_handed_over(const char *strategy);

void forget_plugins(void);

/* What starting again in Python runs. Parsing changes the words, so call this first. */
void remember_command(char *const *words);

/* Set inside Python. It takes a .py file and the names of its functions, which end with NULL, or
 * else a peer's name and NULL. */
extern Status (*load_in_python)(const char *source, const char *const *names, Error *error);

// clang-format off
#define PLUGIN_OPTIONS(Settings, member)                                                           \
  {"plugin", VALUE("FILE", read_plugin), FIELD(Settings, member),                                  \
   .help = "your own kernels, functions or operator, in a .cu, .py or .so file; may be repeated"}, \
  {"kernel", VALUE("LIST", read_kernels), FIELD(Settings, member),                                 \
   .help = "the kernels or functions of that file to race"}
// clang-format on
