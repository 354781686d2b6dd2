// CUB with another determinism than its default, in the versions that offer the choice: a scan that
// must repeat from run to run, a sum that must repeat on any GPU, and a sum that need not repeat.
#include "strategies/cub.cuh"

#if CB_CUB_HAS_DETERMINISM
#include <algorithm>
#include <cub/device/device_reduce.cuh>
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

template <class Determinism> auto environment_for(const CubCall &call, Determinism determinism) {
  return cuda::std::execution::env{
      cuda::stream_ref{call.stream},
      cuda::std::execution::prop{cuda::mr::get_memory_resource,
                                 LentStorage{call.storage, call.bytes}},
      cuda::execution::require(determinism)};
}

template <class T> cudaError_t scan(const CubCall &call) {
  const auto environment = environment_for(call, cuda::execution::determinism::run_to_run);
  const auto *in = static_cast<const T *>(call.in);
  auto *out = static_cast<T *>(call.out);
  return with_count<cuda::std::plus<>>(call, [&](auto n) {
    return call.problem.algo == CB_INCLUSIVE_SCAN
               ? cub::DeviceScan::InclusiveSum(in, out, n, environment)
               : cub::DeviceScan::ExclusiveSum(in, out, n, environment);
  });
}

template <class T, class Determinism>
cudaError_t sum(const CubCall &call, Determinism determinism) {
  const auto environment = environment_for(call, determinism);
  return with_count<CubPlus<T>>(call, [&](auto n) {
    return cub::DeviceReduce::Reduce(static_cast<const T *>(call.in),
                                     static_cast<CubReduceSum<T> *>(call.out), n, CubPlus<T>{},
                                     CubReduceSum<T>{}, environment);
  });
}

} // namespace

cudaError_t cub_reproducible_scan(const CubCall &call) {
  if (call.storage) return call.problem.dtype == CB_F32 ? scan<float>(call) : scan<double>(call);
  // It cannot be asked how much it needs. Its tiles hold over 512 items and their states 32 bytes.
  call.bytes = (call.problem.n / 16) + (64 << 10);
  return cudaSuccess;
}

cudaError_t cub_atomic_sum(const CubCall &call) {
  if (!call.storage) {
    call.bytes = 64 << 10; // it cannot be asked either, and keeps at most a partial for each block
    return cudaSuccess;
  }
  const auto sum_of = [&](auto item) {
    return sum<decltype(sum_item<4>(item))>(call, cuda::execution::determinism::not_guaranteed);
  };
  const cb_dtype dtype = call.problem.dtype;
  return cb_dtype_size(dtype) >= 4 ? with_item_type<true>(dtype, sum_of)
                                   : with_item_type<false>(dtype, sum_of);
}

cudaError_t cub_any_gpu_sum(const CubCall &call) {
  if (!call.storage) {
    // Each block leaves up to 48 bytes. A block takes more items than that, and there are at most
    // 160 blocks for each SM, so this serves 500 SMs.
    call.bytes = std::min<uint64_t>(call.problem.n, 4 << 20) + (64 << 10);
    return cudaSuccess;
  }
  constexpr auto any_gpu = cuda::execution::determinism::gpu_to_gpu;
  return call.problem.dtype == CB_F32 ? sum<float>(call, any_gpu) : sum<double>(call, any_gpu);
}

} // namespace coopbench
#else
cudaError_t coopbench::cub_reproducible_scan(const CubCall &) { return cudaErrorNotSupported; }
cudaError_t coopbench::cub_atomic_sum(const CubCall &) { return cudaErrorNotSupported; }
cudaError_t coopbench::cub_any_gpu_sum(const CubCall &) { return cudaErrorNotSupported; }
#endif
