// Solves h[i] = a[i] * h[i - 1] + b[i] with a scan and an operator of its own, and checks it.
//
//   nvcc -std=c++17 -O3 -arch=native -Ikernels examples/algorithms/recurrence.cu -o recurrence
#include <coopbench/coopbench.cuh>

#include <cstdio>

// The map from h to a * h + b.
struct Map {
  unsigned a, b;
};

// It is associative, but not commutative.
struct Compose {
  __device__ Map operator()(Map first, Map then) const {
    return {then.a * first.a, (then.a * first.b) + then.b};
  }
};

int main() {
  const unsigned n = 1 << 24;
  Map *maps = nullptr;
  if (cudaMallocManaged(&maps, n * sizeof *maps)) return puts("no GPU memory"), 1;
  unsigned serial = 0;
  for (unsigned i = 0; i < n; i++) {
    maps[i] = {(2 * i) + 1, i};
    serial = (maps[i].a * serial) + maps[i].b;
  }

  // As in CUB, the first call only asks for the size of the scratch.
  void *scratch = nullptr;
  size_t bytes = 0;
  const Map identity{1, 0};
  coopbench::inclusive_scan(scratch, bytes, maps, maps, n, Compose{}, identity);
  cudaMalloc(&scratch, bytes);
  cudaError_t status =
      coopbench::inclusive_scan(scratch, bytes, maps, maps, n, Compose{}, identity);
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) return puts(cudaGetErrorString(status)), 1;

  // From h = 0, each output's b is that element's h.
  printf("the last h is %u, and a serial loop gives %u\n", maps[n - 1].b, serial);
  return maps[n - 1].b != serial;
}
