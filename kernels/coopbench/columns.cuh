// Any axis of a C-ordered array but the last. The array is slabs by length by stride, and each of
// its columns is a row of the problem, whose items lie `stride` apart.
//
// Neighbouring threads take neighbouring columns, so their loads are contiguous whatever the width.
// Where columns are too few to fill a block, several threads, its lanes, share each one.
// column_shape.h has the sizes.
#pragma once

#include "coopbench/block.cuh"
#include "coopbench/launch.cuh"

namespace coopbench {

inline int plan_columns(Planning &planning, const ColumnShape &shape) {
  if (planning.problem.ragged || planning.problem.steps > 1)
    return refuse(planning, "it takes equal columns, once");
  if (shape.blocks() > INT32_MAX) return refuse(planning, "its columns need too many blocks");
  planning.plan.columns = shape;
  planning.plan.block = shape.block();
  planning.plan.grid = static_cast<int>(shape.blocks());
  return cudaSuccess;
}

// Divides a thread's index by a number of threads, with one multiplication.
class ThreadDivisor {
public:
  explicit ThreadDivisor(unsigned by) : reciprocal(divide_up(1 << 20, by)) {}
  __device__ unsigned divide(unsigned index) const { return index * reciprocal >> 20; }

private:
  unsigned reciprocal;
};

// The columns, as a kernel sees them.
struct Columns {
  uint64_t all_slabs, length, stride;
  unsigned slabs, lanes, width, each, parts, strips;
  ThreadDivisor by_width, by_lanes;

  Columns(const ProblemShape &problem, const ColumnShape &shape)
      : all_slabs(problem.rows / problem.stride), length(row_length(problem)),
        stride(problem.stride), slabs(shape.slabs), lanes(shape.lanes), width(shape.width),
        each(shape.each), parts(shape.parts), strips(shape.strips), by_width(width),
        by_lanes(lanes) {}
};

// One thread's place in the block that takes some tile of the columns.
struct ColumnThread {
  unsigned lane, part;
  unsigned own_slab, own_column; // within the block
  uint64_t slab, column;
  uint64_t first; // the position in the column at which the block's part starts
  unsigned count; // the column's items in that part; 0 if the thread has no column

  __device__ ColumnThread(const Columns &columns, unsigned tile) {
    const unsigned line = columns.by_width.divide(threadIdx.x);
    own_column = threadIdx.x - (line * columns.width);
    own_slab = columns.by_lanes.divide(line);
    lane = line - (own_slab * columns.lanes);
    const unsigned band = tile / columns.strips;
    const unsigned group = band / columns.parts;
    part = band - (group * columns.parts);
    slab = (uint64_t{group} * columns.slabs) + own_slab;
    column = (uint64_t{tile - (band * columns.strips)} * columns.width) + own_column;
    const unsigned depth = columns.lanes * columns.each;
    first = uint64_t{part} * depth;
    const bool has_column =
        own_slab < columns.slabs && slab < columns.all_slabs && column < columns.stride;
    count = has_column && first < columns.length ? min(columns.length - first, uint64_t{depth}) : 0;
  }

  // Where in the array an item of its column lies.
  __device__ uint64_t index(const Columns &columns, uint64_t position) const {
    return (((slab * columns.length) + position) * columns.stride) + column;
  }
};

inline __device__ unsigned count_of(StridedRange<unsigned> range) {
  return range.first < range.end ? ((range.end - range.first - 1) / range.step) + 1 : 0;
}

// An inclusive scan across the lanes of each column. `shared` has room for every thread's value,
// and holds the results afterwards.
template <class Op>
__device__ AccumOf<Op> scan_lanes(const Op &op, const Columns &columns, unsigned lane,
                                  AccumOf<Op> value, AccumOf<Op> *shared) {
  if (columns.lanes == 1) return value;
#pragma unroll 1
  for (unsigned distance = 1;; distance *= 2) {
    shared[threadIdx.x] = value;
    __syncthreads();
    if (distance >= columns.lanes) return value;
    if (lane >= distance)
      value = op.combine(shared[threadIdx.x - (distance * columns.width)], value);
    __syncthreads();
  }
}

// Asks L2 to fetch whole lines from DRAM. A warp's load that straddles two is slower without it.
#if __CUDA_ARCH__ >= 800
#define CB_WHOLE_LINES ".L2::256B"
#else
#define CB_WHOLE_LINES ""
#endif

// An item on its way from global memory. Narrow ones get a word each, as packing would wait for
// the load.
template <class In> class Loaded {
  using T = ValueOf<In>;
  static constexpr bool AS_BITS = std::is_pointer_v<In> && IS_SCALAR<T>;
  using Held =
      std::conditional_t<!AS_BITS, T, std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

public:
  __device__ void load(const In &from) {
    if constexpr (!AS_BITS)
      held = from[0];
    else if constexpr (sizeof(T) == 8)
      asm volatile("ld.global" CB_WHOLE_LINES ".u64 %0, [%1];"
                   : "=l"(held)
                   : "l"(__cvta_generic_to_global(from))
                   : "memory");
    else
      asm volatile("ld.global" CB_WHOLE_LINES ".u%2 %0, [%1];"
                   : "=r"(held)
                   : "l"(__cvta_generic_to_global(from)), "n"(8 * sizeof(T))
                   : "memory");
  }
  __device__ T item() const {
    if constexpr (AS_BITS)
      return bit_cast<T>(static_cast<Bits<T>>(held));
    else
      return held;
  }

private:
  Held held{};
};

template <class T>
constexpr unsigned ITEMS_IN_FLIGHT = sizeof(T) <= 4   ? 16
                                     : sizeof(T) <= 8 ? 8
                                                      : 4;

// Calls use(i, items[i * step]) for each i below `count`. For the reason of the branch, see
// add_batch.
template <unsigned BATCH, class In, class Use>
__device__ void for_each_strided(In items, int64_t step, unsigned count, Use use) {
  const auto next = [&] {
    items += step;
    // Or the compiler keeps every multiple of the step.
    if constexpr (std::is_pointer_v<In>)
      asm volatile("" : "+l"(items));
    else
      asm volatile("" : "+l"(items.index));
  };
#pragma unroll 1
  for (unsigned first = 0; first < count; first += BATCH) {
    Loaded<In> batch[BATCH];
    if (first + BATCH <= count) {
#pragma unroll
      for (unsigned k = 0; k < BATCH; k++, next()) batch[k].load(items);
    } else {
#pragma unroll
      for (unsigned k = 0; k < BATCH; k++, next())
        if (first + k < count) batch[k].load(items);
    }
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      if (first + k < count) use(first + k, batch[k].item());
  }
}

} // namespace coopbench
