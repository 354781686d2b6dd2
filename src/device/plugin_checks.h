/* What is wrong with a plugin's strategy or operator, taken alone. The registry checks for clashes.
 * No message names the plugin's file. */
#pragma once

#include "core/error.h"
#include "strategy.h"

Status check_plugin_strategy(const cb_strategy *strategy, Error *error);
Status check_plugin_operator(const cb_operator *op, Error *error);
