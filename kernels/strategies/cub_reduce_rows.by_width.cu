// CUB's DeviceSegmentedReduce.
#include "strategies/cub_index_output.cuh"
#include "strategies/cub_offsets.cuh"

namespace coopbench {
namespace {

template <bool LEAST, class T> cudaError_t arg_reduce_rows(const CubCall &call, const T *in) {
  using cub::DeviceSegmentedReduce;
  auto *indices = static_cast<int64_t *>(call.out);
  const auto rows = static_cast<int64_t>(call.problem.segments);
#if CB_CUB_HAS_EQUAL_ROWS
  if (!call.problem.offset_bytes) {
    const IndexOutput<cuda::std::pair<int, T>> out{indices};
    const auto length = static_cast<int>(call.row_length());
    if constexpr (LEAST)
      return DeviceSegmentedReduce::ArgMin(call.storage, call.bytes, in, out, rows, length,
                                           call.stream);
    else
      return DeviceSegmentedReduce::ArgMax(call.storage, call.bytes, in, out, rows, length,
                                           call.stream);
  }
#endif
  // What ArgMin and ArgMax do, but from the true identity: they give 1 for a row of infinities.
  const cub::KeyValuePair<int, T> identity{0, extremum_identity<LEAST, T>()};
  const auto starts = row_starts(call);
  return DeviceSegmentedReduce::Reduce(
      call.storage, call.bytes, cub::ArgIndexInputIterator<const T *, int, T>(in),
      IndexOutput<cub::KeyValuePair<int, T>>{indices}, rows, starts, starts + 1,
      std::conditional_t<LEAST, cub::ArgMin, cub::ArgMax>{}, identity, call.stream);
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
    return reduce_segments(call, in, out, op, identity);
  });
}

template cudaError_t cub_reduce_rows<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
