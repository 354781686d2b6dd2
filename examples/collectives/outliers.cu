// Packs the indices of an array's outliers, in order, in one kernel that reads the array once.
//
//   nvcc -std=c++17 -O3 -arch=native -Ikernels examples/collectives/outliers.cu -o outliers
#include <coopbench/coopbench.cuh>

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BLOCKS = 8, THREADS = 256, N = BLOCKS * THREADS;

template <class AddReals, class AddCounts>
__global__ void find_outliers(coopbench::GridScratch scratch, AddReals add_reals,
                              AddCounts add_counts, const double *in, int *outliers, int *count) {
  coopbench::GridCollectives grid(scratch);
  const int i = (blockIdx.x * blockDim.x) + threadIdx.x;
  const double value = in[i];
  const double centred = value - (grid.all_reduce(add_reals, value) / N);
  const double variance = grid.all_reduce(add_reals, centred * centred) / N;
  const bool is_outlier = centred * centred > 9 * variance;

  int total = 0;
  const int place = grid.exclusive_scan(add_counts, is_outlier, &total);
  if (is_outlier) outliers[place] = i;
  if (i == 0) *count = total;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

int main() {
  double *in = nullptr;
  int *outliers = nullptr, *count = nullptr;
  check(cudaMallocManaged(&in, N * sizeof *in));
  check(cudaMallocManaged(&outliers, N * sizeof *outliers));
  check(cudaMallocManaged(&count, sizeof *count));
  std::vector<int> planted;
  for (int i = 50; i < N; i += 101) planted.push_back(i);
  for (int i = 0; i < N; i++) in[i] = 1000 + (i % 7);
  for (const int i : planted) in[i] += 100;

  // Zero the scratch once. It then serves every launch of this many blocks.
  void *memory = nullptr;
  check(cudaMalloc(&memory, coopbench::GridScratch::bytes(BLOCKS)));
  coopbench::GridScratch scratch(memory, BLOCKS);
  check(scratch.zero());

  auto add_reals = coopbench::make_operator(cuda::std::plus<>{}, 0.0);
  auto add_counts = coopbench::make_operator(cuda::std::plus<>{}, 0);
  void *arguments[] = {&scratch, &add_reals, &add_counts, &in, &outliers, &count};
  check(cudaLaunchCooperativeKernel(find_outliers<decltype(add_reals), decltype(add_counts)>,
                                    BLOCKS, THREADS, arguments));
  check(cudaDeviceSynchronize());
  printf("found %d outliers of the %zu that were planted\n", *count, planted.size());
  return std::vector(outliers, outliers + *count) != planted;
}
