// Solves h[i] = a[i] * h[i - 1] + b[i] with a scan of the header library, and checks it.
//
//   nvcc -std=c++17 -O3 -arch=native -Ikernels examples/algorithms/recurrence.cu -o recurrence
#include "coopbench/algorithms/pipeline.cuh"

#include <cstdio>
#include <cstdlib>

using namespace coopbench;

// The map from h to a * h + b.
struct alignas(8) AffineMap {
  uint32_t a, b;
};

// The order of two maps matters, so COMMUTATIVE keeps its default.
struct Compose : Operator<AffineMap> {
  __device__ AffineMap identity() const { return {1, 0}; }
  __device__ AffineMap combine(AffineMap first, AffineMap then) const {
    return {then.a * first.a, (then.a * first.b) + then.b};
  }
};

using Algorithm = PipelineScan<Compose>;

static void check(int status, const char *refusal = "") {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", status == REFUSED ? refusal : cudaGetErrorString(cudaError_t(status)));
  exit(1);
}

int main() {
  const uint32_t n = 1 << 24;
  AffineMap *maps = nullptr;
  check(cudaMallocManaged(&maps, n * sizeof *maps));
  uint32_t serial = 0;
  for (uint32_t i = 0; i < n; i++) {
    maps[i] = {(2 * i) + 1, i};
    serial = (maps[i].a * serial) + maps[i].b;
  }

  // Plan and prepare once.
  GpuLimits gpu{};
  check(current_gpu(gpu));
  Planning planning{problem_shape(maps, n), gpu};
  check(Algorithm::plan(planning), planning.refusal);
  void *scratch = nullptr;
  check(cudaMalloc(&scratch, planning.plan.scratch_bytes));
  const CallContext context{planning.problem, planning.plan, scratch, cudaStreamPerThread};
  const ScanCall<Compose> call{context, Compose{}, maps, maps, /*exclusive=*/false};
  check(Algorithm::prepare(call));

  // Enqueue as often as you like. From h = 0, each output's b is that element's h.
  check(Algorithm::enqueue(call));
  check(cudaStreamSynchronize(context.stream));
  printf("the last h is %u, and a serial loop gives %u\n", maps[n - 1].b, serial);
  return maps[n - 1].b != serial;
}
