// CUB's argmin and argmax of one row.
#include "strategies/cub_index_output.cuh"

#include <cub/device/device_reduce.cuh>

namespace coopbench {

#if CB_CUB_HAS_LARGE_COUNTS
template <bool WIDE> cudaError_t cub_arg_reduce(const CubCall &call) {
  // CUB also writes the winning value. It goes at the front of the storage.
  constexpr size_t VALUE_BYTES = 256;
  void *storage = call.storage ? static_cast<char *>(call.storage) + VALUE_BYTES : nullptr;
  size_t bytes = call.storage ? call.bytes - VALUE_BYTES : 0;

  const cudaError_t status = with_item_type<WIDE>(call.problem.dtype, [&](auto item) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    auto *value = static_cast<decltype(item) *>(call.storage);
    auto *index = static_cast<int64_t *>(call.out);
    const auto n = static_cast<int64_t>(call.problem.n);
    if (call.problem.op == CB_ARGMIN)
      return cub::DeviceReduce::ArgMin(storage, bytes, in, value, index, n, call.stream);
    return cub::DeviceReduce::ArgMax(storage, bytes, in, value, index, n, call.stream);
  });
  call.bytes = bytes + VALUE_BYTES;
  return status;
}
#else
template <bool WIDE> cudaError_t cub_arg_reduce(const CubCall &call) {
  return with_item_type<WIDE>(call.problem.dtype, [&](auto item) {
    const auto *in = static_cast<const decltype(item) *>(call.in);
    const IndexOutput<cub::KeyValuePair<int, decltype(item)>> out{static_cast<int64_t *>(call.out)};
    const auto n = static_cast<int>(call.problem.n);
    if (call.problem.op == CB_ARGMIN)
      return cub::DeviceReduce::ArgMin(call.storage, call.bytes, in, out, n, call.stream);
    return cub::DeviceReduce::ArgMax(call.storage, call.bytes, in, out, n, call.stream);
  });
}
#endif

template cudaError_t cub_arg_reduce<CB_WIDE_ITEMS>(const CubCall &);

} // namespace coopbench
