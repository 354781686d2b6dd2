// From a problem's run-time type and operator to a compile-time one. Types share an instance
// wherever the bits agree: 26 instances cover the 60 reductions, and 16 cover the 36 scans.
#pragma once

#include "coopbench/builtin_ops.cuh"
#include "strategy.h"

namespace coopbench {

// The sum of a reduction, whose items carry the weight of its step: see cb_step_weight.
template <class T> struct WeightedSum : Sum<T> {
  using Accum = Widened<T>;
  static constexpr bool HAS_VECTOR_REDUCE = true;
  static constexpr bool HAS_STEPS = true;

  Accum weight = 1;

  __device__ void follow(Accum previous, uint32_t step) {
    weight = static_cast<Accum>(cb_step_weight(bit_cast<Bits<Accum>>(previous), step));
  }
  __device__ Accum lift(T item) const { return weight * Sum<T>::lift(item); }
  __device__ Accum reduce_vector(const Vector<T> &vector) const {
    return weight * vector_reduce<Sum<T>>(*this, vector);
  }
};

// Calls visit(item) with the float type, or the unsigned integer of the same width.
template <class Visit> int with_storage_type(cb_dtype dtype, Visit visit) {
  switch (dtype) {
  case CB_F32: return visit(float{});
  case CB_F64: return visit(double{});
  case CB_F16: return visit(__half{});
  case CB_BF16: return visit(__nv_bfloat16{});
  case CB_BOOL:
  case CB_I8:
  case CB_U8: return visit(uint8_t{});
  case CB_I16:
  case CB_U16: return visit(uint16_t{});
  case CB_I32:
  case CB_U32: return visit(uint32_t{});
  default: return visit(uint64_t{});
  }
}

// The bits that turn the problem's order into the one that Min knows.
inline uint64_t order_flips(const cb_problem &problem) {
  const cb_dtype dtype = problem.dtype;
  const size_t width = 8 * cb_dtype_size(dtype);
  uint64_t signs = 0;
  for (size_t bit = width - 1; bit < 64; bit += width) signs |= uint64_t{1} << bit;

  const bool reversed = problem.op == CB_MAX || problem.op == CB_ARGMAX;
  if (cb_dtype_is_float(dtype)) return reversed ? signs : 0;
  // Only the identity's last bit then comes back, which makes it a bool.
  if (dtype == CB_BOOL) return reversed ? UINT64_MAX : 0xFEFEFEFEFEFEFEFE;
  const bool is_signed = dtype == CB_I8 || dtype == CB_I16 || dtype == CB_I32 || dtype == CB_I64;
  return (is_signed ? signs : 0) ^ (reversed ? UINT64_MAX : 0);
}

template <class Visit> int with_scan_op(const cb_problem &problem, Visit visit) {
  return with_storage_type(problem.dtype, [&](auto item) -> int {
    using T = decltype(item);
    switch (problem.op) {
    case CB_SUM: return visit(Sum<T>{});
    case CB_MIN:
    case CB_MAX: return visit(Min<T>(order_flips(problem)));
    default: return cudaErrorNotSupported;
    }
  });
}

template <class Visit> int with_reduce_op(const cb_problem &problem, Visit visit) {
  // These sums widen, so their sign matters.
  if (problem.op == CB_SUM && problem.dtype == CB_I8) return visit(WeightedSum<int8_t>{});
  if (problem.op == CB_SUM && problem.dtype == CB_I16) return visit(WeightedSum<int16_t>{});
  return with_storage_type(problem.dtype, [&](auto item) -> int {
    using T = decltype(item);
    switch (problem.op) {
    case CB_SUM: return visit(WeightedSum<T>{});
    case CB_MIN:
    case CB_MAX: return visit(Min<T>(order_flips(problem)));
    case CB_ARGMIN:
    case CB_ARGMAX: return visit(ArgMin<T>(order_flips(problem)));
    default: return cudaErrorNotSupported;
    }
  });
}

} // namespace coopbench
