// A sum that knows nothing of coopbench:
//   coopbench --plugin examples/race/reduce.cu --kernel reduce --explain

// Each warp adds its share to `out`, which must start at zero.
__global__ void reduce(const float *in, float *out, size_t n) {
  const size_t threads = static_cast<size_t>(gridDim.x) * blockDim.x;
  float sum = 0;
  for (size_t i = (static_cast<size_t>(blockIdx.x) * blockDim.x) + threadIdx.x; i < n; i += threads)
    sum += in[i];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xFFFFFFFF, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}
