// Makes a plugin's operator from an Operator, so that `auto` and CUB race with it:
//
//   const cb_operator coopbench_operator =
//       coopbench::plugin_operator<Squares, CB_CAN_REDUCE, float, double>("squares", reference);
#pragma once

#include "coopbench/plugin/auto_hooks.cuh"
#include "coopbench/plugin/cub_hooks.cuh"

namespace coopbench {

// Op<T> is the operator for each of the types. Its Item is T or, for two inputs, Zipped<T, T>, and
// its identity() also works on the host. FLAGS has CB_CAN_REDUCE, CB_CAN_SCAN or both, and any of
// CB_CAN_COLUMNS, CB_CAN_RAGGED and CB_CAN_REVERSE. For `reference`, see cb_operator.
template <template <class...> class Op, unsigned FLAGS, class T, class... Others>
cb_operator plugin_operator(const char *name, decltype(cb_operator::reference) reference) {
  constexpr unsigned JOBS = FLAGS & (CB_CAN_REDUCE | CB_CAN_SCAN);
  static_assert(JOBS != 0, "coopbench: the flags need CB_CAN_REDUCE or CB_CAN_SCAN");
  constexpr uint64_t DTYPES = plugin::DTYPES<T, Others...>;
  using Auto = plugin::AutoHooks<Op, FLAGS, T, Others...>;
  using Cub = plugin::CubHooks<Op, FLAGS, T, Others...>;
  static const cb_strategy automatic{"auto",
                                     "coopbench.cuh with the plugin's operator",
                                     FLAGS | CB_CAN_SEGMENTS | CB_REPRODUCIBLE,
                                     Auto::plan,
                                     Auto::prepare,
                                     Auto::enqueue,
                                     /*context=*/nullptr,
                                     /*release=*/nullptr,
                                     DTYPES,
                                     CB_BIT(CB_PLUGIN_OP)};
  static const cb_strategy cub{"cub",
                               "CUB with the plugin's operator",
                               FLAGS | CB_CAN_SEGMENTS,
                               Cub::plan,
                               /*prepare=*/nullptr,
                               Cub::enqueue,
                               /*context=*/nullptr,
                               /*release=*/nullptr,
                               DTYPES,
                               CB_BIT(CB_PLUGIN_OP)};
  return {CB_INTERFACE_VERSION, name, JOBS, DTYPES, plugin::TAKES_TWO<Op, T> ? 2U : 1U, reference,
          &automatic,           &cub};
}

} // namespace coopbench
