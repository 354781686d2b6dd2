// grid-sync: the textbook's iteration in one cooperative kernel, with its vectors in global memory
// and grid.sync() after each of its three phases.
#include "coopbench/block.cuh"
#include "coopbench/builtin_ops.cuh"
#include "solver/hooks.cuh"
#include "solver/recurrence.cuh"

#include <cooperative_groups.h>

namespace coopbench::solver {

// Every thread gets the sum of all the threads' values. `partials` has one for each block.
template <class T> __device__ T grid_sum(T value, T *partials) {
  value = block_reduce(Sum<T>{}, value);
  if (threadIdx.x == 0) partials[blockIdx.x] = value;
  cooperative_groups::this_grid().sync();
  return block_reduce_array(Sum<T>{}, partials, gridDim.x);
}

template <class T>
__global__ __launch_bounds__(MAX_BLOCK_THREADS, 1) void solve(Extent extent, SolverCall<T> call) {
  const int64_t width = extent.width, n = extent.height * width;
  T *x = call.x, *r = reinterpret_cast<T *>(call.scratch), *p = r + n, *ap = p + n;
  T *rr_partials = ap + n, *pap_partials = rr_partials + gridDim.x;
  const int64_t first = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  const int64_t first_column = first % width, column_stride = stride % width;

  T sum = 0;
#pragma unroll 1
  for (int64_t i = first; i < n; i += stride) {
    const T b = call.b[i];
    x[i] = 0;
    r[i] = p[i] = b;
    sum += b * b;
  }
  T rr = grid_sum(sum, rr_partials);

  for (unsigned iteration = 0; iteration < call.iterations; iteration++) {
    sum = 0;
#pragma unroll 1
    for (int64_t i = first, column = first_column; i < n; i += stride) {
      const T centre = p[i];
      const T product =
          stencil<T>(centre, i >= width ? p[i - width] : 0, i + width < n ? p[i + width] : 0,
                     column > 0 ? p[i - 1] : 0, column + 1 < width ? p[i + 1] : 0);
      ap[i] = product;
      sum += centre * product;
      column += column_stride - (column + column_stride >= width ? width : 0);
    }
    const T pap = grid_sum(sum, pap_partials);
    if (!can_move(rr, pap)) return;

    const T alpha = rr / pap;
    sum = 0;
#pragma unroll 1
    for (int64_t i = first; i < n; i += stride) {
      const T residual = r[i] - (alpha * ap[i]);
      x[i] += alpha * p[i];
      r[i] = residual;
      sum += residual * residual;
    }
    const T next_rr = grid_sum(sum, rr_partials);

    const T beta = next_rr / rr;
    rr = next_rr;
#pragma unroll 1
    for (int64_t i = first; i < n; i += stride) p[i] = r[i] + (beta * p[i]);
    cooperative_groups::this_grid().sync();
  }
}

template <class T> struct Textbook {
  Extent extent;
  int block, grid;

  int plan(Planning &planning, Extent asked) {
    auto &[problem, gpu, plan, refusal] = planning;
    extent = asked;
    // Few blocks make the barrier cheap, so they grow before there is more than one for each SM.
    const uint64_t for_each_sm = round_up(divide_up(problem.n, gpu.sm_count), SMALL_BLOCK);
    plan.block = problem.block ? problem.block : std::min<uint64_t>(for_each_sm, MAX_BLOCK_THREADS);
    unsigned resident = 0;
    CB_TRY(co_resident_blocks(planning, solve<T>, 0, resident));
    plan.grid = problem.grid ? problem.grid
                             : std::min<uint64_t>(divide_up(problem.n, plan.block), resident);
    plan.scratch_bytes = ((3 * problem.n) + (2 * size_t(plan.grid))) * sizeof(T);
    block = plan.block;
    grid = plan.grid;
    return cudaSuccess;
  }

  int enqueue(const SolverCall<T> &call) const {
    return KernelLaunch(call.stream, grid, block).cooperative()(solve<T>, extent, call);
  }
};

} // namespace coopbench::solver

const cb_strategy cb_cg_grid_sync = coopbench::solver::make_solver<coopbench::solver::Textbook>(
    "grid-sync", "one kernel, with three grid.sync() in each iteration");
