// A whole iteration in one pass over vectors in global memory, for the solvers that launch a kernel
// for each.
//
// Ap is never stored. A warp takes a patch with a border, and works out the border's new p and r
// again for itself, so it waits for no other. Since neighbours read the old r and p, there are two
// copies of each. x takes two iterations' steps at once. An iteration thus moves five vectors.
#pragma once

#include "coopbench/collectives_exchange.cuh"
#include "solver/hooks.cuh"
#include "solver/recurrence.cuh"

namespace coopbench::solver {

// The points of a row that a lane holds.
template <class T> struct alignas(VECTOR_BYTES) Points {
  static constexpr int COUNT = VECTOR_BYTES / sizeof(T);
  T at[COUNT];
};

// The first and last lanes hold a patch's border.
template <class T> constexpr int PATCH_COLUMNS = (WARP_THREADS - 2) * Points<T>::COUNT;

// How the vectors lie in the scratch, and how patches cover them.
struct Patches {
  Extent extent;
  int64_t pitch; // rows are padded with at least one zero, to whole 32-byte sectors
  unsigned across, count;
  unsigned stack_shift; // 2^this patches in a row of warps lie above one another, and share L1

  __host__ __device__ int64_t points() const { return extent.height * pitch; }
};

template <class T> struct Sweep {
  Patches patches;
  T *r, *p, *next_r, *next_p, *x;
  T *out; // set in the last iteration, which writes nothing else
  Dots<T> *dots, *next_dots;
  unsigned dot_count;
  History<T> *history, *next_history;
  bool even; // counting from 1
};

// Writes the block's share of the dot products.
template <class T> __device__ void write_dots(Dots<T> own, Dots<T> *dots) {
  using Warps = WarpValues<AddDots<T>, Sweep<T>>;
  Warps::offer(warp_reduce(AddDots<T>{}, own));
  __syncthreads();
  if (warp_id() > 0) return;
  own = Warps::reduce({}, warp_count());
  if (threadIdx.x == 0) dots[blockIdx.x] = own;
}

// The last kernel's partial dot products. Each warp adds up a few for itself, which is quicker than
// synchronising with the others.
template <class T> class PartialDots {
public:
  // It starts the loads, and does not wait for them.
  __device__ PartialDots(const Dots<T> *partials, unsigned count)
      : partials(partials), count(count) {
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++)
      loaded[k] = index(k) < count ? partials[index(k)] : Dots<T>{};
  }

  __device__ Dots<T> total() const {
    const AddDots<T> add;
    Dots<T> sum = reduce_tree<IN_FLIGHT>(add, [&](int k) { return loaded[k]; });
    if (by_warp()) return warp_reduce(add, sum);
#pragma unroll 1
    for (int k = IN_FLIGHT; index(k) < count; k++) sum = add.combine(sum, partials[index(k)]);
    using Warps = WarpValues<AddDots<T>, PartialDots>;
    Warps::offer(warp_reduce(add, sum));
    __syncthreads();
    return Warps::reduce(add, warp_count());
  }

private:
  static constexpr int IN_FLIGHT = 3;
  __device__ bool by_warp() const { return count <= IN_FLIGHT * WARP_THREADS; }
  __device__ unsigned index(int k) const {
    return by_warp() ? lane_id() + (k * WARP_THREADS) : threadIdx.x + (k * blockDim.x);
  }

  const Dots<T> *partials;
  unsigned count;
  Dots<T> loaded[IN_FLIGHT];
};

// A point's share of r.r and r.Ar. The second is a sum of squared differences along the grid's
// edges, of which a point takes those to its south and east, and any that lead out of the grid.
template <class T>
__device__ void add_point(Dots<T> &dots, T centre, T south, T east, bool top, bool left) {
  dots.rr += centre * centre;
  dots.rar += ((centre - south) * (centre - south)) + ((centre - east) * (centre - east));
  if (top) dots.rar += centre * centre;
  if (left) dots.rar += centre * centre;
}

// Sets r = b and p = x = 0, as the `next` of an iteration before the first.
template <class T, bool DOTS> CB_KERNEL void start_sweeps(Sweep<T> sweep, const T *b) {
  wait_for_previous_kernel();
  const auto [height, width] = sweep.patches.extent;
  const int64_t pitch = sweep.patches.pitch;
  Dots<T> dots{};
#pragma unroll 2
  for (int64_t i = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < height * pitch;
       i += int64_t{gridDim.x} * blockDim.x) {
    const int64_t row = i / pitch, column = i - (row * pitch);
    const T *point = b + (row * width) + column;
    const T centre = column < width ? *point : 0;
    if (DOTS && column < width)
      add_point<T>(dots, centre, row + 1 < height ? point[width] : 0,
                   column + 1 < width ? point[1] : 0, row == 0, column == 0);
    sweep.next_r[i] = centre;
    sweep.next_p[i] = sweep.x[i] = 0;
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) *sweep.next_history = {};
  if constexpr (DOTS) write_dots(dots, sweep.next_dots);
}

// A warp's patch, in registers, with one row above it and two below.
template <class T, int ROWS> class Patch {
  static constexpr int COUNT = Points<T>::COUNT;

public:
  // Odd iterations go backwards, and so start with what the last left in L2.
  __device__ void locate(const Sweep<T> &sweep, unsigned index) {
    const Patches &patches = sweep.patches;
    if (!sweep.even) index = patches.count - 1 - index;
    const unsigned stack = index >> patches.stack_shift;
    const unsigned down = ((stack / patches.across) << patches.stack_shift) +
                          (index - (stack << patches.stack_shift));
    row = int64_t{down} * ROWS;
    column = (int64_t{stack % patches.across} *
              PATCH_COLUMNS<T>)+((static_cast<int>(lane_id()) - 1) * COUNT);
    const bool stored = column >= 0 && column < patches.pitch;
    rows_left = stored ? max(min(patches.extent.height - row, int64_t{ROWS + 2}), int64_t{-1}) : -1;
    columns_left = min(patches.extent.width - column, int64_t{COUNT});
  }

  __device__ void load(const Sweep<T> &sweep) {
#pragma unroll
    for (int k = -1; k < ROWS + 2; k++) {
      const bool inside = k < rows_left && (k >= 0 || row > 0);
      r[k + 1] = inside ? *at(sweep, sweep.r, k) : Points<T>{};
      p[k + 1] = inside ? *at(sweep, sweep.p, k) : Points<T>{};
    }
#pragma unroll
    for (int k = 0; k < ROWS; k++)
      x[k] = (sweep.even || sweep.out) && owns(k) ? *at(sweep, sweep.x, k) : Points<T>{};
  }

  // `owed` is the last iteration's alpha, if x has yet to take that step, and otherwise 0.
  __device__ void step_x_and_p(const Sweep<T> &sweep, const Iteration<T> &now, T owed) {
    if (owed > 0) add_p_to_x(owed);
#pragma unroll
    for (int k = 0; k < ROWS + 3; k++)
#pragma unroll
      for (int j = 0; j < COUNT; j++) p[k].at[j] = fma(now.beta, p[k].at[j], r[k].at[j]);
    if (!sweep.even && !sweep.out) return;
    if (now.moves()) add_p_to_x(now.alpha);
#pragma unroll
    for (int k = 0; k < ROWS; k++) {
      if (!owns(k)) continue;
      if (!sweep.out) *at(sweep, sweep.x, k) = x[k];
#pragma unroll
      for (int j = 0; j < COUNT; j++)
        if (sweep.out && j < columns_left)
          sweep.out[((row + k) * sweep.patches.extent.width) + column + j] = x[k].at[j];
    }
  }

  __device__ void step_r(const Sweep<T> &sweep, T alpha) {
#pragma unroll
    for (int k = 0; k <= ROWS; k++) {
      const T *centre = p[k + 1].at;
      const T west = shuffle_up(centre[COUNT - 1], 1), east = from_next_lane(centre[0]);
#pragma unroll
      for (int j = 0; j < COUNT; j++) {
        const T ap = stencil(centre[j], p[k].at[j], p[k + 2].at[j], j > 0 ? centre[j - 1] : west,
                             j + 1 < COUNT ? centre[j + 1] : east);
        if (k < rows_left && j < columns_left) r[k + 1].at[j] = fma(-alpha, ap, r[k + 1].at[j]);
      }
      if (k == ROWS || !owns(k)) continue;
      *at(sweep, sweep.next_r, k) = r[k + 1];
      *at(sweep, sweep.next_p, k) = p[k + 1];
    }
  }

  __device__ void add_dots(Dots<T> &dots) const {
#pragma unroll
    for (int k = 0; k < ROWS; k++) {
      const T *centre = r[k + 1].at;
      const T east = from_next_lane(centre[0]);
      if (!owns(k)) continue;
#pragma unroll
      for (int j = 0; j < COUNT; j++)
        add_point(dots, centre[j], r[k + 2].at[j], j + 1 < COUNT ? centre[j + 1] : east,
                  k == 0 && row == 0, j == 0 && column == 0);
    }
  }

private:
  static __device__ T from_next_lane(T value) { return __shfl_down_sync(ALL_LANES, value, 1); }

  __device__ bool owns(int k) const {
    return k < rows_left && lane_id() > 0 && lane_id() < WARP_THREADS - 1;
  }
  __device__ Points<T> *at(const Sweep<T> &sweep, T *vector, int k) const {
    return reinterpret_cast<Points<T> *>(vector + ((row + k) * sweep.patches.pitch) + column);
  }
  __device__ void add_p_to_x(T alpha) {
#pragma unroll
    for (int k = 0; k < ROWS; k++)
#pragma unroll
      for (int j = 0; j < COUNT; j++) x[k].at[j] = fma(alpha, p[k + 1].at[j], x[k].at[j]);
  }

  int64_t row, column;
  int rows_left, columns_left; // inside the grid, from this lane's first point
  Points<T> r[ROWS + 3], p[ROWS + 3], x[ROWS];
};

// For a block, and for an SM: a patch needs more registers than more threads would leave it.
constexpr int MOST_SWEEP_THREADS = 512;

// With DOTS, each block adds up the last kernel's partial dot products for itself, while its first
// patches load, and leaves its own. Without, something else must work them out between kernels.
template <class T, int ROWS, bool DOTS>
__global__ __launch_bounds__(MOST_SWEEP_THREADS, 1) void iterate(Sweep<T> sweep) {
  unsigned index = (blockIdx.x * warp_count()) + warp_id();
  Patch<T, ROWS> patch;
  patch.locate(sweep, index);
  wait_for_previous_kernel();
  const History<T> before = *sweep.history;
  const PartialDots<T> partials(sweep.dots, DOTS ? sweep.dot_count : 1);
  if (index < sweep.patches.count) patch.load(sweep);
  const Iteration<T> now(before, partials.total());

  Dots<T> dots{};
  while (index < sweep.patches.count) {
    patch.step_x_and_p(sweep, now, sweep.even ? before.alpha : 0);
    if (!sweep.out) patch.step_r(sweep, now.alpha);
    if constexpr (DOTS) patch.add_dots(dots);
    index += gridDim.x * warp_count();
    if (index >= sweep.patches.count) break;
    patch.locate(sweep, index);
    patch.load(sweep);
  }
  if constexpr (DOTS) write_dots(dots, sweep.next_dots);
  if (blockIdx.x == 0 && threadIdx.x == blockDim.x - 1) *sweep.next_history = now.history();
}

struct SweepShape {
  int rows, block; // of a patch, and the threads of a block
};

// The fastest on H100. A small grid needs short patches, to keep every SM busy. Tall ones read less
// of their borders, which pays where L2 is the limit.
inline SweepShape sweep_shape(const Patches &patches, size_t vector_bytes, const GpuLimits &gpu,
                              bool overlap) {
  const uint64_t rows_for_each_sm = divide_up(patches.across * patches.extent.height, gpu.sm_count);
  if (patches.extent.height == 1) return {1, SMALL_BLOCK};
  if (overlap && rows_for_each_sm <= 4) return {2, 128};
  if (rows_for_each_sm <= 10) return {1, overlap ? SMALL_BLOCK : 128};
  const bool l2_is_the_limit = vector_bytes > gpu.l2_bytes / 8 && vector_bytes <= gpu.l2_bytes / 3;
  return {l2_is_the_limit ? 4 : 2, SMALL_BLOCK};
}

// The plan of a solver's sweeps. Its scratch has two histories, two sets of partial dot products
// and five vectors.
template <class T, bool DOTS> struct Sweeps {
  Patches patches;
  int rows, block, grid;
  bool overlap; // whether each kernel is launched while the last still runs

  int plan(Planning &planning, Extent extent, bool overlaps) {
    overlap = overlaps;
    auto &[problem, gpu, plan, refusal] = planning;
    patches.extent = extent;
    patches.pitch = round_up(extent.width + 1, 32 / sizeof(T));
    patches.across = divide_up(patches.pitch, PATCH_COLUMNS<T>);
    const SweepShape shape = sweep_shape(patches, vector_bytes(), gpu, overlap);
    block = problem.block ? problem.block : shape.block;
    if (block > MOST_SWEEP_THREADS)
      return refuse(planning, "cg takes blocks of at most %d threads", MOST_SWEEP_THREADS);
    rows = shape.rows;
    const uint64_t down = divide_up(extent.height, rows);
    patches.stack_shift = down >= 16 ? 2 : 0;
    const uint64_t count = patches.across * round_up(down, 1 << patches.stack_shift);
    if (count > INT32_MAX) return refuse(planning, "the grid has too many rows");
    patches.count = count;
    const int filled = std::min<uint64_t>(divide_up(count, block / WARP_THREADS),
                                          MOST_SWEEP_THREADS / block * gpu.sm_count);
    grid = problem.grid ? problem.grid : filled;
    plan.block = block;
    plan.grid = grid;
    plan.scratch_bytes = scratch_bytes();
    return load_kernels({start_sweeps<T, DOTS>, kernel()});
  }

  size_t scratch_bytes() const { return head_bytes() + (5 * vector_bytes()); }

  // Queues every kernel. between(sweep) is called after each but the last.
  template <class Between> int enqueue(const SolverCall<T> &call, Between between) const {
    CB_TRY(KernelLaunch(call.stream, grid, block)(start_sweeps<T, DOTS>, sweep(call, 0), call.b));
    for (unsigned done = 0; done < call.iterations; done++) {
      CB_TRY(between(sweep(call, done)));
      CB_TRY(
          KernelLaunch(call.stream, grid, block).early(overlap)(kernel(), sweep(call, done + 1)));
    }
    return cudaSuccess;
  }

private:
  auto kernel() const {
    return rows == 1 ? iterate<T, 1, DOTS> : rows == 2 ? iterate<T, 2, DOTS> : iterate<T, 4, DOTS>;
  }
  size_t head_bytes() const {
    return round_up(2 * (sizeof(History<T>) + (grid * sizeof(Dots<T>))), 256);
  }
  size_t vector_bytes() const { return round_up(patches.points() * sizeof(T), 256); }

  Sweep<T> sweep(const SolverCall<T> &call, unsigned iteration) const {
    const unsigned now = iteration % 2, next = 1 - now;
    auto *histories = reinterpret_cast<History<T> *>(call.scratch);
    auto *dots = reinterpret_cast<Dots<T> *>(histories + 2);
    const auto vector = [&](unsigned i) {
      return reinterpret_cast<T *>(call.scratch + head_bytes() + (i * vector_bytes()));
    };
    return {patches,
            vector(now),
            vector(2 + now),
            vector(next),
            vector(2 + next),
            vector(4),
            iteration == call.iterations ? call.x : nullptr,
            dots + (now * grid),
            dots + (next * grid),
            static_cast<unsigned>(grid),
            histories + now,
            histories + next,
            now == 0};
  }
};

} // namespace coopbench::solver
