/* Every strategy that can be raced: the built-in ones, then those of plugins. And the
 * operators of plugins. */
#pragma once

#include "core/error.h"
#include "strategy.h"

enum { MAX_PLUGIN_OPERATORS = 64 };

/* Loads a shared library. Messages call it `name`. */
Status registry_load_plugin(const char *path, const char *name, Error *error);

Status registry_add(const cb_strategy *strategy, Error *error);

/* Leaves only the built-in strategies. Plugins stay loaded, and can be added again. */
void registry_reset(void);

/* The strategies of the CPU device or of GPUs, ending with NULL. Needs no driver. */
const cb_strategy *const *registry_strategies(bool on_cpu);

/* In the order of loading, ending with NULL. */
const cb_operator *const *registry_operators(void);

/* The operator of the plugin that brought this strategy, or NULL. */
const cb_operator *operator_beside(const cb_strategy *strategy);

/* The strategy of that name in a table that ends with NULL, or NULL. */
const cb_strategy *find_strategy(const cb_strategy *const *strategies, const char *name);

/* Whether it is the built-in `auto` or `cub` of GPUs. Those are compiled without a plugin's
 * operator, which brings its own to run in their place. */
bool takes_stand_in(const cb_strategy *strategy);

/* That stand-in if there is one, or else the strategy itself. Either argument may be NULL. */
const cb_strategy *strategy_in_place_of(const cb_strategy *strategy, const cb_operator *op);
