// What the files of the `cub` strategy share. They are split only so that they compile in parallel.
#pragma once

#include "strategy.h"

#include <cub/thread/thread_operators.cuh>
#include <cub/version.cuh>
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

// make compiles each *.by_width.cu twice: as it is, and with this set to false.
#ifndef CB_WIDE_ITEMS
#define CB_WIDE_ITEMS true
#endif

// Each is the first CUB with the feature that coopbench has been built against. Large counts are
// those from 2^31 in scans, argmin and argmax.
#define CB_CUB_HAS_TRANSFORM_REDUCE (CUB_VERSION >= 200400)
#define CB_CUB_HAS_LARGE_COUNTS (CUB_VERSION >= 200800)
#define CB_CUB_HAS_EQUAL_ROWS (CUB_VERSION >= 300100)
#define CB_CUB_HAS_DETERMINISM (CUB_VERSION >= 300500)
#define CB_CUB_HAS_SEGMENTED_SCAN (CUB_VERSION >= 300500)

namespace coopbench {

// One call into CUB. With no storage it only sets `bytes`, as CUB's own functions do.
struct CubCall {
  const cb_problem &problem;
  const void *in;
  void *out;
  void *storage;
  size_t &bytes;
  cudaStream_t stream;
  const void *row_offsets = nullptr;

  uint64_t row_length() const { return problem.n / problem.segments; }
  // The count's type picks CUB's kernel, and the 32-bit one is the faster.
  bool needs_wide_count() const { return problem.n > UINT32_MAX - (1U << 26); }
};

// WIDE is for items of 4 and 8 bytes, and otherwise they have 1 or 2.
template <bool WIDE> cudaError_t cub_sum(const CubCall &call);
template <bool WIDE> cudaError_t cub_extremum(const CubCall &call);
template <bool WIDE> cudaError_t cub_arg_reduce(const CubCall &call);
template <bool WIDE> cudaError_t cub_reduce_rows(const CubCall &call);
template <bool WIDE> cudaError_t cub_inclusive_scan(const CubCall &call);
template <bool WIDE> cudaError_t cub_exclusive_scan(const CubCall &call);
template <bool WIDE> cudaError_t cub_inclusive_scan_rows(const CubCall &call);
template <bool WIDE> cudaError_t cub_exclusive_scan_rows(const CubCall &call);

// For problems with cb_special_needs. Each has only the types and operators that people use it on
// (see cub_special.cuh), and gives cudaErrorNotSupported for the rest.
cudaError_t cub_special_reduce(const CubCall &call);
cudaError_t cub_reduce_columns(const CubCall &call);
cudaError_t cub_special_scan(const CubCall &call);
cudaError_t cub_reverse_scan(const CubCall &call);
cudaError_t cub_scan_ragged(const CubCall &call);
cudaError_t cub_scan_columns(const CubCall &call);

cudaError_t cub_reproducible_scan(const CubCall &call);
cudaError_t cub_atomic_sum(const CubCall &call);

// It has no case for an infinity, which it turns into NaN.
cudaError_t cub_any_gpu_sum(const CubCall &call);

template <class T>
constexpr bool IS_HALF = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

// Halves accumulate in f32. Other types keep the plain operator that CUB's tunings recognise. It
// widens narrow integers, which CUB scans 2% faster than it does at their own width.
template <class T> using CubPlus = cuda::std::plus<std::conditional_t<IS_HALF<T>, float, void>>;
template <class T> using CubScanSum = std::conditional_t<IS_HALF<T>, float, T>;
template <class T>
using CubReduceSum =
    std::conditional_t<IS_HALF<T>, float, std::conditional_t<sizeof(T) < 4, uint32_t, T>>;

#if CUB_VERSION >= 200800
using CubMin = cuda::minimum<>;
using CubMax = cuda::maximum<>;
#else
using CubMin = cub::Min;
using CubMax = cub::Max;
#endif

template <bool WIDE, class Visit> cudaError_t with_item_type(cb_dtype dtype, Visit visit) {
  if constexpr (WIDE) {
    switch (dtype) {
    case CB_F32: return visit(float{});
    case CB_F64: return visit(double{});
    case CB_I32: return visit(int32_t{});
    case CB_U32: return visit(uint32_t{});
    case CB_I64: return visit(int64_t{});
    default: return visit(uint64_t{});
    }
  } else {
    switch (dtype) {
    case CB_F16: return visit(__half{});
    case CB_BF16: return visit(__nv_bfloat16{});
    case CB_I8: return visit(int8_t{});
    case CB_BOOL:
    case CB_U8: return visit(uint8_t{});
    case CB_I16: return visit(int16_t{});
    default: return visit(uint16_t{});
    }
  }
}

// Sums that wrap at the items' own width have the same bits signed or unsigned: one kernel serves.
template <size_t RESULT_BYTES, class T> auto sum_item(T item) {
  if constexpr (std::is_integral_v<T> && sizeof(T) >= RESULT_BYTES)
    return std::make_unsigned_t<T>{};
  else
    return item;
}

// CUB's own Min and Max start from finite limits, which is wrong on infinities.
template <bool LEAST, class T> T extremum_identity() {
  if constexpr (std::is_integral_v<T>) {
    return LEAST ? cuda::std::numeric_limits<T>::max() : cuda::std::numeric_limits<T>::lowest();
  } else {
    const float infinity = cuda::std::numeric_limits<float>::infinity();
    return T(LEAST ? infinity : -infinity);
  }
}

// Calls visit(item, operator, identity) for min or max.
template <class T, class Visit> cudaError_t with_extremum(cb_op op, T item, Visit visit) {
  return op == CB_MIN ? visit(item, CubMin{}, extremum_identity<true, T>())
                      : visit(item, CubMax{}, extremum_identity<false, T>());
}

template <bool WIDE, class Visit>
cudaError_t with_cub_reduce_op(const cb_problem &problem, Visit visit) {
  return with_item_type<WIDE>(problem.dtype, [&](auto item) {
    using T = decltype(sum_item<4>(item));
    if (problem.op == CB_SUM) return visit(T{}, CubPlus<T>{}, CubReduceSum<T>{});
    return with_extremum(problem.op, item, visit);
  });
}

template <bool WIDE, class Visit>
cudaError_t with_cub_scan_op(const cb_problem &problem, Visit visit) {
  return with_item_type<WIDE>(problem.dtype, [&](auto item) {
    using T = decltype(sum_item<1>(item));
    if (problem.op == CB_SUM) return visit(T{}, CubPlus<T>{}, CubScanSum<T>{});
    return with_extremum(problem.op, item, visit);
  });
}

template <class Op>
constexpr bool IS_SUM = !std::is_same_v<Op, CubMin> && !std::is_same_v<Op, CubMax>;

// Calls visit(n) with the narrowest count that holds it. Each instance of CUB costs seconds of
// build time, so only sums get the wide one; the strategy's plan skips the rest.
template <class Op, class Visit> cudaError_t with_count(const CubCall &call, Visit visit) {
  if constexpr (IS_SUM<Op>)
    if (call.needs_wide_count()) return visit(call.problem.n);
  return visit(static_cast<uint32_t>(call.problem.n));
}

} // namespace coopbench
