// CUB's scan with run-to-run determinism required, in the versions that have one.
#include "strategies/cub.cuh"

#if CB_CUB_HAS_REPRODUCIBLE_SCAN
#include <cub/device/device_scan.cuh>
#include <cuda/execution>
#include <cuda/memory_resource>
#include <cuda/stream>

namespace coopbench {
namespace {

// This form of the call allocates its own storage. Lending it the scratch keeps that untimed.
struct LentStorage {
  void *storage;
  size_t capacity;

  void *allocate_sync(size_t bytes, size_t) const {
    if (bytes > capacity) throw std::bad_alloc();
    return storage;
  }
  void *allocate(cuda::stream_ref, size_t bytes, size_t alignment) const {
    return allocate_sync(bytes, alignment);
  }
  void deallocate_sync(void *, size_t, size_t) const noexcept {}
  void deallocate(cuda::stream_ref, void *, size_t, size_t) const noexcept {}
  bool operator==(const LentStorage &other) const { return storage == other.storage; }
  bool operator!=(const LentStorage &other) const { return storage != other.storage; }
  [[maybe_unused]] friend constexpr void get_property(const LentStorage &,
                                                      cuda::mr::device_accessible) noexcept {}
};

template <class T> cudaError_t scan(const CubCall &call) {
  namespace execution = cuda::execution;
  const cuda::std::execution::env environment{
      cuda::stream_ref{call.stream},
      cuda::std::execution::prop{cuda::mr::get_memory_resource,
                                 LentStorage{call.storage, call.bytes}},
      execution::require(execution::determinism::run_to_run)};
  const auto *in = static_cast<const T *>(call.in);
  auto *out = static_cast<T *>(call.out);
  return with_count<cuda::std::plus<>>(call, [&](auto n) {
    return call.problem.algo == CB_INCLUSIVE_SCAN
               ? cub::DeviceScan::InclusiveSum(in, out, n, environment)
               : cub::DeviceScan::ExclusiveSum(in, out, n, environment);
  });
}

} // namespace

cudaError_t cub_reproducible_scan(const CubCall &call) {
  if (call.storage) return call.problem.dtype == CB_F32 ? scan<float>(call) : scan<double>(call);
  // It cannot be asked how much it needs. Its tiles hold over 512 items and their states 32 bytes.
  call.bytes = (call.problem.n / 16) + (64 << 10);
  return cudaSuccess;
}

} // namespace coopbench
#else
cudaError_t coopbench::cub_reproducible_scan(const CubCall &) { return cudaErrorNotSupported; }
#endif
