// The whole solve in one kernel whose vectors never leave the SMs.
//
// Each block owns a tile of the grid, and each thread a few rows of one of its columns. With w = Ar
// and s = Ap, an iteration is s = w + beta s and r -= alpha s, so only r meets the stencil. A block
// also keeps r and s for its halo, the points around its tile. Their w comes from the neighbours
// while the dot products travel, and so an iteration waits just once.
#pragma once

#include "solver/hooks.cuh"
#include "solver/links.cuh"

namespace coopbench::solver {

constexpr int MOST_TILE_THREADS = 512;

// How tiles cover the grid. Block i has tile i, in C order.
struct Tiling {
  int height, width; // of the grid
  int rows, columns; // of a tile
  int across, down;

  __host__ __device__ int tiles() const { return across * down; }
  // The halo's points are numbered along the top and bottom, and then the left and right.
  __host__ __device__ int level_halo_points() const { return down > 1 ? 2 * columns : 0; }
  __host__ __device__ int halo_points() const {
    return level_halo_points() + (across > 1 ? 2 * rows : 0);
  }
  // A tile of r lies in shared memory with its halo around it, column after column, so that a
  // thread's points are at constant offsets. An odd pitch gives each lane a bank of its own.
  __host__ __device__ int pitch() const { return (rows + 2) | 1; }
  __host__ __device__ int framed_points() const { return (columns + 2) * pitch(); }
  __device__ int framed(int row, int column) const { return ((column + 1) * pitch()) + row + 1; }
  __device__ int top() const { return static_cast<int>(blockIdx.x) / across * rows; }
  __device__ int left() const { return static_cast<int>(blockIdx.x) % across * columns; }
};

// A thread's point of the halo, if it has one. In return for it, the neighbour gets the point of
// our tile that lies next to it.
template <class T> class HaloPoint {
public:
  __device__ HaloPoint(const Tiling &tiling, T *tile, const T *b)
      : tile(tile), pitch(tiling.pitch()) {
    const bool beside = index() >= tiling.level_halo_points();
    const int side = beside ? tiling.rows : tiling.columns;
    const int along = beside ? index() - tiling.level_halo_points() : index();
    const int outwards = along < side ? -1 : 1;
    const int row = beside ? along % side : outwards < 0 ? -1 : tiling.rows;
    const int column = !beside ? along % side : outwards < 0 ? -1 : tiling.columns;
    const int y = tiling.top() + row, x = tiling.left() + column;
    if (index() >= tiling.halo_points() || y < 0 || y >= tiling.height || x < 0 ||
        x >= tiling.width)
      return;
    at = tiling.framed(row, column);
    edge = at - (outwards * (beside ? pitch : 1));
    neighbour = blockIdx.x + (outwards * (beside ? 1 : tiling.across));
    their_index = index() - (outwards * side);
    tile[at] = r = b[(y * tiling.width) + x];
  }

  // It works out the edge's w again, so that the thread that owns it need not stop to send it.
  template <class Link> __device__ void send(const Link &link) const {
    if (!at) return;
    const T *point = tile + edge;
    link.inbox(neighbour)[their_index].publish(
        stencil(*point, point[-1], point[1], point[-pitch], point[pitch]), link.tag());
  }

  template <class Link> __device__ void receive(const Link &link) {
    if (at) w = link.inbox(blockIdx.x)[index()].wait_for(link.tag());
  }

  // The same operations as the point's owner does, and so the same bits.
  __device__ void step(const Iteration<T> &now) {
    s = fma(now.beta, s, w);
    r = fma(-now.alpha, s, r);
    if (at) tile[at] = r;
  }

private:
  // The last threads take the halo, since the first poll for the dot products.
  static __device__ int index() { return blockDim.x - 1 - threadIdx.x; }

  T *tile;
  int pitch;
  int at = 0, edge = 0; // in the framed tile, whose first corner is no point of the halo
  int neighbour = 0, their_index = 0;
  T r = 0, s = 0, w = 0;
};

// Whether a thread with this many rows has registers for s and w alone.
template <class T> constexpr __host__ __device__ bool is_crowded(int rows) {
  return rows * sizeof(T) > 64;
}

// A thread's points of one vector, which start at zero.
template <class T, int ROWS, bool SHARED> struct Column {
  T points[ROWS]{};
  __device__ explicit Column(T *) {}
  __device__ T &operator[](int k) { return points[k]; }
};
template <class T, int ROWS> struct Column<T, ROWS, true> {
  T *points;
  __device__ explicit Column(T *shared)
      : points(shared + (warp_id() * ROWS * WARP_THREADS) + lane_id()) {
#pragma unroll
    for (int k = 0; k < ROWS; k++) (*this)[k] = 0;
  }
  __device__ T &operator[](int k) { return points[k * WARP_THREADS]; }
};

// The shared memory holds the framed tile, x and p if registers are crowded, and the link's part.
template <class T>
__host__ __device__ size_t solver_shared_bytes(const Tiling &tiling, int thread_rows) {
  const int x_and_p = is_crowded<T>(thread_rows) ? 2 * tiling.rows * tiling.columns : 0;
  const size_t bytes = (tiling.framed_points() + x_and_p) * sizeof(T);
  return (bytes + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
}

template <class T, int ROWS, class Link>
__device__ void solve_tile(const Tiling &tiling, const SolverCall<T> &call) {
  extern __shared__ uint4 solver_memory[];
  char *shared = reinterpret_cast<char *>(solver_memory);
  T *tile = reinterpret_cast<T *>(shared);
  for (int i = threadIdx.x; i < tiling.framed_points(); i += blockDim.x) tile[i] = 0;
  __syncthreads();
  HaloPoint<T> halo(tiling, tile, call.b);

  const int row = threadIdx.x / tiling.columns * ROWS, column = threadIdx.x % tiling.columns;
  const int first = ((tiling.top() + row) * tiling.width) + tiling.left() + column;
  const int inside = tiling.left() + column < tiling.width ? tiling.height - tiling.top() - row : 0;
  T *own = tile + tiling.framed(row, column);
  const int pitch = tiling.pitch();

  T *x_and_p = tile + tiling.framed_points();
  Column<T, ROWS, is_crowded<T>(ROWS)> x(x_and_p), p(x_and_p + (tiling.rows * tiling.columns));
  T r_copy[ROWS];
  T *r = is_crowded<T>(ROWS) ? own : r_copy;
  T w[ROWS], s[ROWS]{};
#pragma unroll
  for (int k = 0; k < ROWS; k++)
    own[k] = r[k] = k < inside ? call.b[first + (k * tiling.width)] : 0;
  Link link(call.scratch, shared + solver_shared_bytes<T>(tiling, ROWS), tiling.halo_points());

  Iteration<T> now;
  const auto step_x = [&] {
#pragma unroll
    for (int k = 0; k < ROWS; k++) x[k] = fma(now.alpha, p[k], x[k]);
  };
  for (unsigned done = 0; done < call.iterations; done++) {
    __syncthreads();
    Dots<T> dots{};
#pragma unroll
    for (int k = 0; k < ROWS; k++) {
      w[k] = stencil(r[k], k > 0 ? r[k - 1] : own[-1], k + 1 < ROWS ? r[k + 1] : own[ROWS],
                     own[k - pitch], own[k + pitch]);
      if (k >= inside) w[k] = 0;
      dots = {fma(r[k], r[k], dots.rr), fma(r[k], w[k], dots.rar)};
    }

    History<T> before;
    dots = link.all_reduce(
        dots, [&] { halo.send(link); },
        [&] {
          step_x();
          before = done > 0 ? now.history() : History<T>{};
          halo.receive(link);
        });
    now = Iteration<T>(before, dots);
    if (!now.moves()) break;

#pragma unroll
    for (int k = 0; k < ROWS; k++) {
      p[k] = fma(now.beta, p[k], r[k]);
      s[k] = fma(now.beta, s[k], w[k]);
      own[k] = r[k] = fma(-now.alpha, s[k], r[k]);
    }
    halo.step(now);
  }
  if (now.moves()) step_x();
#pragma unroll
  for (int k = 0; k < ROWS; k++)
    if (k < inside) call.x[first + (k * tiling.width)] = x[k];
  link.close();
}

template <class T, int ROWS, class Link>
__global__ __launch_bounds__(MOST_TILE_THREADS, 1) void solve_on_chip(Tiling tiling,
                                                                      SolverCall<T> call) {
#if __CUDA_ARCH__ < 900
  if constexpr (!std::is_same_v<Link, ClusterLink<T>>)
#endif
    solve_tile<T, ROWS, Link>(tiling, call);
}

} // namespace coopbench::solver
