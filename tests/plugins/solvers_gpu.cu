// The textbook's conjugate gradient in f64, whole and with each of its barriers left out.
#include "strategy.h"

#include <cooperative_groups.h>

namespace {

constexpr int BLOCKS = 8, THREADS = 128;

enum class Missing { none, after_pap, after_rr, after_p };

template <Missing MISSING, Missing THIS> __device__ void barrier() {
  if (MISSING == THIS)
    __syncthreads();
  else
    cooperative_groups::this_grid().sync();
}

template <Missing MISSING, Missing THIS>
__device__ double sum(double value, volatile double *partials) {
  __shared__ double values[THREADS];
  values[threadIdx.x] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int i = 1; i < THREADS; i++) value += values[i];
    partials[blockIdx.x] = value;
  }
  barrier<MISSING, THIS>();
  double total = 0;
  for (int i = 0; i < BLOCKS; i++) total += partials[i];
  return total;
}

// A block owns a run of points. The last has half as many as the others, and so is ahead of them.
template <Missing MISSING>
__global__ void solve(int n, int width, unsigned steps, const double *b, double *x, double *r) {
  double *p = r + n, *ap = p + n, *rr_partials = ap + n, *pap_partials = rr_partials + BLOCKS;
  const int each = (2 * n / ((2 * BLOCKS) - 1)) + 1;
  const int first = (blockIdx.x * each) + threadIdx.x, end = min(n, (blockIdx.x + 1) * each);
  double own = 0;
  for (int i = first; i < end; i += THREADS) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    own += b[i] * b[i];
  }
  double rr = sum<Missing::none, Missing::after_rr>(own, rr_partials);
  for (unsigned step = 0; step < steps; step++) {
    own = 0;
    for (int i = first; i < end; i += THREADS) {
      ap[i] = (4 * p[i]) - (i >= width ? p[i - width] : 0) - (i + width < n ? p[i + width] : 0) -
              (i % width > 0 ? p[i - 1] : 0) - ((i + 1) % width > 0 ? p[i + 1] : 0);
      own += p[i] * ap[i];
    }
    const double pap = sum<MISSING, Missing::after_pap>(own, pap_partials);
    const double alpha = rr > 0 && pap > 0 ? rr / pap : 0;
    own = 0;
    for (int i = first; i < end; i += THREADS) {
      x[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
      own += r[i] * r[i];
    }
    const double next_rr = sum<MISSING, Missing::after_rr>(own, rr_partials);
    for (int i = first; i < end; i += THREADS) p[i] = r[i] + (rr > 0 ? next_rr / rr * p[i] : 0);
    rr = next_rr;
    barrier<MISSING, Missing::after_p>();
  }
}

int plan(const cb_problem *problem, const cb_device *, cb_plan *plan) {
  plan->scratch_bytes = ((3 * problem->n) + (2 * BLOCKS)) * sizeof(double);
  return problem->dtype == CB_F64 && problem->n < 1 << 24 ? CB_OK : CB_SKIP;
}

template <Missing MISSING>
int enqueue(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  int n = problem->n, width = problem->width;
  unsigned steps = problem->steps;
  cb_buffers arrays = *buffers;
  void *arguments[] = {&n, &width, &steps, &arrays.in, &arrays.out, &arrays.scratch};
  return cudaLaunchCooperativeKernel(solve<MISSING>, BLOCKS, THREADS, arguments, 0,
                                     static_cast<cudaStream_t>(buffers->stream));
}

template <Missing MISSING> constexpr cb_strategy entry(const char *name) noexcept {
  return {name, "a test of the checks", CB_CAN_CG, plan, nullptr, enqueue<MISSING>};
}

const cb_strategy strategies[] = {
    entry<Missing::none>("every-barrier"), entry<Missing::after_pap>("none-after-pap"),
    entry<Missing::after_rr>("none-after-rr"), entry<Missing::after_p>("none-after-p")};

} // namespace

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
