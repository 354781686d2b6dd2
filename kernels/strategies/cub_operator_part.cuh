// Makes the part of `cub` for one operator of float_ops.cuh.
#pragma once

#include "coopbench/float_ops.cuh"
#include "coopbench/plugin/cub_hooks.cuh"
#include "strategies/strategies.h"

namespace coopbench {

template <template <class...> class Op, unsigned JOBS> constexpr cb_strategy make_cub_part() {
  using Hooks = plugin::CubHooks<Op, JOBS, float, double, __half, __nv_bfloat16>;
  return {"", "", 0, Hooks::plan, nullptr, Hooks::enqueue};
}

} // namespace coopbench
