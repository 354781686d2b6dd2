// CUB's DeviceSegmentedReduce. Row offsets are computed, not stored, so they cost no bandwidth.
#include "strategies/cub_index_output.cuh"

#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench {
namespace {

#if !CB_CUB_HAS_EQUAL_ROWS
struct RowStart {
  int row_length;
  __host__ __device__ int operator()(int row) const { return row * row_length; }
};
#endif

// Calls visit(rows...) with the arguments that describe the rows to this version of CUB.
template <class Visit> cudaError_t with_rows(const CubCall &call, Visit visit) {
  const auto rows = static_cast<int64_t>(call.problem.segments);
  const auto length = static_cast<int>(call.row_length());
#if CB_CUB_HAS_EQUAL_ROWS
  return visit(rows, length);
#else
  const auto starts =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{length});
  return visit(rows, starts, starts + 1);
#endif
}

template <bool LEAST, class T> cudaError_t arg_reduce_rows(const CubCall &call, const T *in) {
  using cub::DeviceSegmentedReduce;
  const IndexOutput<T> out{static_cast<int64_t *>(call.out)};
  return with_rows(call, [&](auto... rows) {
#if CB_CUB_HAS_EQUAL_ROWS
    if constexpr (LEAST)
      return DeviceSegmentedReduce::ArgMin(call.storage, call.bytes, in, out, rows..., call.stream);
    else
      return DeviceSegmentedReduce::ArgMax(call.storage, call.bytes, in, out, rows..., call.stream);
#else
    // What ArgMin and ArgMax do, but from the true identity: they give 1 for a row of infinities.
    const cub::KeyValuePair<int, T> identity{0, extremum_identity<LEAST, T>()};
    return DeviceSegmentedReduce::Reduce(
        call.storage, call.bytes, cub::ArgIndexInputIterator<const T *, int, T>(in), out, rows...,
        std::conditional_t<LEAST, cub::ArgMin, cub::ArgMax>{}, identity, call.stream);
#endif
  });
}

} // namespace

template <bool WIDE> cudaError_t cub_reduce_rows(const CubCall &call) {
  if (cb_op_is_arg(call.problem.op))
    return with_item_type<WIDE>(call.problem.dtype, [&](auto item) {
      const auto *in = static_cast<const decltype(item) *>(call.in);
      return call.problem.op == CB_ARGMIN ? arg_reduce_rows<true>(call, in)
                                          : arg_reduce_rows<false>(call, in);
    });
  return with_cub_reduce_op<WIDE>(call.problem, [&](auto item, auto op, auto identity) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *out = static_cast<decltype(identity) *>(call.out);
    return with_rows(call, [&](auto... rows) {
      return cub::DeviceSegmentedReduce::Reduce(call.storage, call.bytes, in, out, rows..., op,
                                                identity, call.stream);
    });
  });
}

template cudaError_t cub_reduce_rows<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
