// From the untyped buffers of strategy.h to an operator and its typed input and output.
#pragma once

#include "coopbench/builtin_ops.cuh"
#include "strategy.h"

#include <cstdio>

namespace coopbench::plugin {

template <class T> constexpr cb_dtype dtype_of() {
  if (std::is_same_v<T, __half>) return CB_F16;
  if (std::is_same_v<T, __nv_bfloat16>) return CB_BF16;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? CB_F32 : CB_F64;
  static_assert((std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) ||
                    std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>,
                "coopbench: a race takes floats and integers");
  constexpr cb_dtype UNSIGNED[] = {CB_U8, CB_U16, CB_U32, CB_U32, CB_U64};
  constexpr cb_dtype SIGNED[] = {CB_I8, CB_I16, CB_I32, CB_I32, CB_I64};
  return (std::is_signed_v<T> ? SIGNED : UNSIGNED)[sizeof(T) / 2];
}

template <class... Types> constexpr uint64_t DTYPES = (CB_BIT(dtype_of<Types>()) | ...);

// What a reduction writes: see cb_default_output_dtype.
template <class T>
using Reduced =
    std::conditional_t<!std::is_integral_v<T>, Widened<T>,
                       std::conditional_t<std::is_signed_v<T> && sizeof(T) < 4, int32_t,
                                          std::conditional_t<sizeof(T) < 4, uint32_t, T>>>;

template <template <class...> class Op, class T>
constexpr bool TAKES_TWO = std::is_same_v<ItemOf<Op<T>>, Zipped<T, T>>;

// Calls visit(operator, input, a reduction's output, a scan's output) for the problem's type.
template <template <class...> class Op, class T, class... Later, class Visit>
int with_arrays(const cb_problem &problem, const cb_buffers &buffers, Visit visit) {
  if constexpr (sizeof...(Later) > 0)
    if (problem.dtype != dtype_of<T>()) return with_arrays<Op, Later...>(problem, buffers, visit);
  const auto *first = static_cast<const T *>(buffers.inputs[0]);
  auto *reduced = static_cast<Reduced<T> *>(buffers.out);
  auto *scanned = static_cast<T *>(buffers.out);
  if constexpr (TAKES_TWO<Op, T>)
    return visit(Op<T>{}, zip(first, static_cast<const T *>(buffers.inputs[1])), reduced, scanned);
  else
    return visit(Op<T>{}, first, reduced, scanned);
}

inline int skip(cb_plan &plan, const char *reason) {
  snprintf(plan.note, sizeof plan.note, "%s", reason);
  return CB_SKIP;
}

} // namespace coopbench::plugin
