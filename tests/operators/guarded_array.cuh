#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <vector>

inline void require(int status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(static_cast<cudaError_t>(status)));
  exit(1);
}

// `count` items that start `offset` items into an allocation, with guard bytes on both sides.
template <class T> class GuardedArray {
public:
  GuardedArray(size_t count, size_t offset)
      : before(GUARD_BYTES + (offset * sizeof(T))),
        bytes(before + (count * sizeof(T)) + GUARD_BYTES) {
    require(cudaMalloc(&memory, bytes));
    wipe();
  }
  GuardedArray(const GuardedArray &) = delete;
  ~GuardedArray() { cudaFree(memory); }

  T *data() const { return reinterpret_cast<T *>(memory + before); }
  void wipe() const { require(cudaMemset(memory, FILL, bytes)); }

  bool holds(const std::vector<T> &expected) const {
    std::vector<char> found(bytes);
    require(cudaMemcpy(found.data(), memory, bytes, cudaMemcpyDeviceToHost));
    const auto untouched = [](char byte) { return byte == FILL; };
    return std::all_of(found.begin(), found.begin() + before, untouched) &&
           std::all_of(found.end() - GUARD_BYTES, found.end(), untouched) &&
           memcmp(&found[before], expected.data(), expected.size() * sizeof(T)) == 0;
  }

private:
  static constexpr size_t GUARD_BYTES = 256;
  static constexpr char FILL = 0x5B;
  size_t before, bytes;
  char *memory = nullptr;
};
