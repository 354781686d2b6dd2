// Kernels as people write them, each of which needs another choice of launch.
#include <cooperative_groups.h>

__global__ void textbook(float *in, float *out, int n) {
  __shared__ float part[512];
  const int t = threadIdx.x, i = blockIdx.x * 1024 + t;
  part[t] = (i < n ? in[i] : 0) + (i + 512 < n ? in[i + 512] : 0);
  for (int half = 256; half; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) atomicAdd(out, part[0]);
}

template <class T> __global__ void greatest(const T *in, T *out, unsigned n) {
  extern __shared__ T seen[];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  seen[threadIdx.x] = in[min(i, n - 1)];
  __syncthreads();
  atomicMax(out, seen[blockDim.x - 1 - threadIdx.x]);
}

__global__ void after_barrier(const int *in, int *out, long n) {
  const auto grid = cooperative_groups::this_grid();
  unsigned sum = 0;
  for (long i = grid.thread_rank(); i < n; i += grid.size()) sum += in[i];
  grid.sync();
  atomicAdd(out, sum);
}

__global__ void one_block(const float *in, float *out, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
  atomicAdd(out, sum);
}

void launches(const float *in, float *out, int n, cudaStream_t stream) {
  cudaMemsetAsync(out, 0, sizeof *out, stream);
  textbook<<<(n + 1023) / 1024, 512, 0, stream>>>(const_cast<float *>(in), out, n);
}

void strays(const float *in, float *out, int n, cudaStream_t /*stream*/) {
  launches(in, out, n, nullptr);
}

void frees(const float *in, float *out, int n, cudaStream_t stream) {
  float *sum = nullptr;
  cudaMalloc(&sum, sizeof *sum);
  launches(in, sum, n, stream);
  cudaMemcpyAsync(out, sum, sizeof *sum, cudaMemcpyDefault, stream);
  cudaFree(sum);
}

int main() { return 1; }
