// What CUB's calls for other shapes and results share. Each instance of CUB costs seconds of build
// time, so they are compiled for lists of types and operators, and for n below 2^31.
#pragma once

#include "strategies/cub.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench {

template <bool LEAST> struct ExtremumOrNan {
  template <class T> __device__ T operator()(T a, T b) const {
    return (LEAST ? a < b : a > b) || a != a ? a : b;
  }
};

// The types and the operator of one instance.
template <class InType, class OutType, class OpType> struct CubTypes {
  using In = InType;
  using Out = OutType;
  using Op = OpType;
  using Accum = std::conditional_t<IS_HALF<Out>, float, Out>;
  static constexpr bool LEAST =
      std::is_same_v<Op, CubMin> || std::is_same_v<Op, ExtremumOrNan<true>>;
  static constexpr bool SUMS =
      !LEAST && !std::is_same_v<Op, CubMax> && !std::is_same_v<Op, ExtremumOrNan<false>>;

  static Accum identity() { return SUMS ? Accum{} : extremum_identity<LEAST, Accum>(); }
  static const In *in(const CubCall &call) { return static_cast<const In *>(call.in); }
  static Out *out(const CubCall &call) { return static_cast<Out *>(call.out); }

  static bool serves(const cb_problem &problem) {
    const cb_dtype result = cb_output_dtype(&problem);
    const bool propagates = std::is_same_v<Op, ExtremumOrNan<LEAST>>;
    if (problem.op != (SUMS    ? CB_SUM
                       : LEAST ? CB_MIN
                               : CB_MAX) ||
        propagates != cb_propagates_nan(&problem))
      return false;
    // A sum's sign matters only as its items widen.
    return holds<In>(problem.dtype, !SUMS || sizeof(In) < sizeof(Out)) && holds<Out>(result, !SUMS);
  }

private:
  template <class T> static bool holds(cb_dtype dtype, bool sign_matters) {
    bool found = false;
    const auto compare = [&](auto item) {
      found = sign_matters
                  ? std::is_same_v<decltype(item), T>
                  : std::is_same_v<decltype(sum_item<1>(item)), decltype(sum_item<1>(T{}))>;
      return cudaSuccess;
    };
    cb_dtype_size(dtype) >= 4 ? with_item_type<true>(dtype, compare)
                              : with_item_type<false>(dtype, compare);
    return found;
  }
};

template <class In, class Out = In> using CubSumOf = CubTypes<In, Out, CubPlus<Out>>;
template <class T> using CubMaxOf = CubTypes<T, T, CubMax>;
template <class T> using CubMinOf = CubTypes<T, T, CubMin>;
template <class T, bool LEAST> using CubNanOf = CubTypes<T, T, ExtremumOrNan<LEAST>>;

// Calls visit(types) with the first of the list that serves the problem.
template <class... List, class Visit>
cudaError_t with_listed(const cb_problem &problem, Visit visit) {
  cudaError_t status = cudaErrorNotSupported;
  static_cast<void>(((List::serves(problem) && (status = visit(List{}), true)) || ...));
  return status;
}

template <class Visit> cudaError_t with_usual_scan(const cb_problem &problem, Visit visit) {
  return with_listed<CubSumOf<float>, CubSumOf<double>, CubSumOf<__half>, CubSumOf<__nv_bfloat16>,
                     CubSumOf<uint32_t>, CubSumOf<uint64_t>, CubMaxOf<float>, CubMinOf<float>,
                     CubMaxOf<int32_t>>(problem, visit);
}

// Wider sums, and NaN that propagates. `More` extends the list.
template <class... More, class Visit>
cudaError_t with_special_op(const cb_problem &problem, Visit visit) {
  return with_listed<CubSumOf<uint8_t, uint64_t>, CubSumOf<int32_t, uint64_t>,
                     CubSumOf<float, double>, CubNanOf<float, true>, CubNanOf<float, false>,
                     More...>(problem, visit);
}

template <class To> struct ConvertTo {
  template <class From> __host__ __device__ To operator()(From item) const {
    return static_cast<To>(item);
  }
};

// Item i of the result is items[index_of(i)].
template <class IndexOf, class T> auto permuted(T *items, IndexOf index_of) {
  return thrust::make_permutation_iterator(
      items, thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0), index_of));
}

} // namespace coopbench
