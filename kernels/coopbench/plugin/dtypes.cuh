// The cb_dtype of a C++ type.
#pragma once

// --kernel includes it first, past any file of that name in the user's folder.
#ifndef COOPBENCH_STRATEGY_H
#include "strategy.h"
#endif

#include <type_traits>

// Their headers take a second to compile, and define names that a user's file may have too.
struct __half;        // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16; // NOLINT(bugprone-reserved-identifier)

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

} // namespace coopbench::plugin
