// Calls a plain kernel on buffers of its own, to learn what its signature does not say.
#pragma once

#include "coopbench/plugin/dtypes.cuh"

#include <algorithm>
#include <cuda_runtime.h>

namespace coopbench::plugin {

// Any type reads these bytes as ordinary positive numbers, in this order.
enum : int { LOW_BYTE = 0x30, MIDDLE_BYTE = 0x40, HIGH_BYTE = 0x50 };

// After a failure it does nothing more, and `status` has the cause.
class Trial {
public:
  cudaError_t status = cudaSuccess;
  char *in = nullptr, *out = nullptr;

  Trial(const cb_problem &problem, uint64_t n)
      : in_size(cb_dtype_size(problem.dtype)), out_size(cb_dtype_size(cb_output_dtype(&problem))) {
    // The spare room is for kernels that take n to be a multiple of their tile.
    constexpr uint64_t SPARE = 1 << 16;
    in_bytes = (n + SPARE) * in_size;
    out_bytes = (n + SPARE) * out_size;
    status = cudaMalloc(&in, in_bytes);
    if (!status) status = cudaMalloc(&out, out_bytes);
  }
  Trial(const Trial &) = delete;
  ~Trial() {
    cudaFree(in);
    cudaFree(out);
  }

  void fill_input(int byte) { fill(in, byte, in_bytes); }
  void set_input(uint64_t index, int byte) { fill(in + (index * in_size), byte, in_size); }
  void fill_output(int byte) { fill(out, byte, out_bytes); }

  // `call` uses the default stream, and gives a cudaError_t.
  template <class Call> void run(Call call) {
    if (!status) status = static_cast<cudaError_t>(call());
    if (!status) status = cudaDeviceSynchronize();
  }

  // The least of a few tries.
  template <class Call> float time(Call call) {
    cudaEvent_t start = nullptr, stop = nullptr;
    if (!status) status = cudaEventCreate(&start);
    if (!status) status = cudaEventCreate(&stop);
    float least = 1e9F;
    for (int i = 0; i < 3; i++) {
      float ms = 0;
      if (!status) status = cudaEventRecord(start, nullptr);
      if (!status) status = static_cast<cudaError_t>(call());
      run([&] { return cudaEventRecord(stop, nullptr); });
      if (!status) status = cudaEventElapsedTime(&ms, start, stop);
      least = std::min(least, ms);
    }
    if (start) cudaEventDestroy(start);
    if (stop) cudaEventDestroy(stop);
    return least;
  }

  uint64_t output_bits(uint64_t index) {
    uint64_t bits = 0;
    if (!status) status = cudaMemcpy(&bits, out + (index * out_size), out_size, cudaMemcpyDefault);
    return bits;
  }

  // Whether an output differs from the last spare one, which still holds the fill.
  bool wrote(uint64_t index) {
    return output_bits(index) != output_bits((out_bytes / out_size) - 1) && !status;
  }

private:
  size_t in_size, out_size, in_bytes = 0, out_bytes = 0;

  void fill(char *start, int byte, size_t bytes) {
    if (!status) status = cudaMemset(start, byte, bytes);
  }
};

} // namespace coopbench::plugin
