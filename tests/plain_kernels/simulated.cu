// Plain kernels for the simulated GPU, which runs a twin of each: tests/faults/plain_kernels.c.
#include "items.h"
#include "strategy.h"

#include <algorithm>
#include <stdexcept>

extern "C" int fake_define_twin(const void *kernel,
                                void (*twin)(const cb_problem *, const cb_buffers *),
                                int most_threads, int shared_bytes, bool is_serial = false);

// Combines into the output each element that a thread would reach: `ITEMS` of them, or with 0 all.
template <class T, int ITEMS, bool IS_MAX = false>
void reduce_twin(const cb_problem *launch, const cb_buffers *buffers) {
  const uint64_t reach = uint64_t{ITEMS} * launch->block * launch->grid;
  const T *in = static_cast<const T *>(buffers->in);
  T &out = *static_cast<T *>(buffers->out);
  double sum = 0;
  for (uint64_t i = 0; i < (ITEMS ? std::min(reach, launch->n) : launch->n); i++) {
    sum += in[i];
    if (IS_MAX) out = std::max(out, in[i]);
  }
  if (!IS_MAX) out += static_cast<T>(sum);
}

// Written for one block, so each block adds all of the input.
inline void serial_twin(const cb_problem *launch, const cb_buffers *buffers) {
  for (int block = 0; block < launch->grid; block++) reduce_twin<float, 0>(launch, buffers);
}

inline void partials_twin(const cb_problem *launch, const cb_buffers *buffers) {
  std::fill_n(static_cast<float *>(buffers->out), launch->grid, 0.0F);
  reduce_twin<float, 1>(launch, buffers);
}

// Several blocks need a cooperative launch, for which `steps` stands.
inline void scan_twin(const cb_problem *launch, const cb_buffers *buffers) {
  unsigned sum = 0;
  for (uint64_t i = 0; i < launch->n && (launch->grid == 1 || launch->steps); i++)
    static_cast<unsigned *>(buffers->out)[i] = sum += static_cast<const unsigned *>(buffers->in)[i];
}

#define TWIN(name, kernel, ...)                                                                    \
  static const int name = fake_define_twin(reinterpret_cast<const void *>(kernel), __VA_ARGS__)

#define N 7 // a name that our headers must not mind

__global__ void loops(const float *in, float *out, size_t n) {}
__global__ void one_each(float *in, float *out, int n) {}
__global__ void tiled(const double *in, double *out, unsigned n) {}
__global__ void greatest(const float *in, float *out, long n) {}
__global__ void scan(const unsigned *in, unsigned *out, int n) {}
__global__ void serial(const float *in, float *out, int n) {}
__global__ void partials(const float *in, float *out, int n) {}
namespace sums {
template <class T, int BLOCK> __global__ void of(const T *in, T *out, int n) {}
} // namespace sums

TWIN(a, loops, reduce_twin<float, 0>, 1024, 0);
TWIN(b, one_each, reduce_twin<float, 1>, 1024, 512 * sizeof(float));
TWIN(c, tiled, reduce_twin<double, TILED_ITEMS>, 128, 0);
TWIN(d, greatest, reduce_twin<float, 0, true>, 1024, 0);
TWIN(e, scan, scan_twin, 1024, 0);
TWIN(f, (sums::of<float, 64>), reduce_twin<float, 0>, 96, 0);
TWIN(g, serial, serial_twin, 1024, 0, true);
TWIN(h, partials, partials_twin, 1024, 0);

cudaError_t adds(const float *in, float *out, int n, cudaStream_t stream) {
  void *arguments[] = {static_cast<void *>(&in), static_cast<void *>(&out), &n};
  return cudaLaunchKernel(loops, 3, 32, arguments, 0, stream);
}

void sets(const float *in, float *out, int n, cudaStream_t stream) noexcept {
  cudaMemsetAsync(out, 0, sizeof *out, stream);
  adds(in, out, n, stream);
}

void frees(const float *in, float *out, int n, cudaStream_t stream) {
  float *spare = nullptr;
  cudaMalloc(&spare, sizeof *spare);
  sets(in, out, n, stream);
  cudaFree(spare);
}

void throws(const float * /*in*/, float * /*out*/, int /*n*/, cudaStream_t /*stream*/) {
  throw std::runtime_error("no luck");
}

void only_in_a_library();
int main() { only_in_a_library(); }
