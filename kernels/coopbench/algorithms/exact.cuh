// exact: float sums whose every output is the true sum, rounded once to nearest even. Integers add
// in any order, so the bits depend on nothing but a row's items.
//
// A reduction's blocks each sum a part of a row in Bins, and add that to a tally. As in ticket, the
// block that started last waits for the rest, and rounds. A scan's blocks draw tickets for Tiles,
// and pass their sums on through a CarryTree. Short rows share a tile and need neither.
#pragma once

#include "coopbench/exact/tally.cuh"
#include "coopbench/exact/tile.cuh"

namespace coopbench {
namespace exact {

// The blocks that an SM should hold. Of those with a tile, that is as many as its shared memory
// allows. Code for any GPU but Hopper would spill with so few registers.
constexpr int SUM_BLOCKS = 6;
template <class T> constexpr int TILE_BLOCKS = sizeof(T) == 8 ? 4 : 5;
#if __CUDA_ARCH__ == 900
#define CB_EXACT_KERNEL(blocks) __global__ __launch_bounds__(BLOCK, blocks)
#else
#define CB_EXACT_KERNEL(blocks) __global__ __launch_bounds__(BLOCK, 4)
#endif

// Cuts each of some equal stretches of the input into parts, one for each block.
struct Parts {
  uint64_t stretch;
  unsigned part_items, per_stretch;

  struct Part {
    unsigned stretch, index;
    uint64_t first;
    unsigned count;
  };

  Parts(uint64_t stretch, uint64_t part_items)
      : stretch(stretch), part_items(part_items), per_stretch(divide_up(stretch, part_items)) {}

  __device__ Part operator[](unsigned number) const {
    const unsigned which = number / per_stretch;
    const unsigned index = number - (which * per_stretch);
    const uint64_t start = uint64_t{index} * part_items;
    return {which, index, (which * stretch) + start,
            static_cast<unsigned>(min(stretch - start, uint64_t{part_items}))};
  }
};

template <class T> using Scratch = ScratchArrays<Tallies<T>>;

inline __host__ __device__ unsigned tallies_for(unsigned parts) {
  return (parts + Tally::MOST_ADDENDS - 1) / Tally::MOST_ADDENDS;
}

// The scratch has a ticket counter and tallies for each row, which are left as zeros.
template <class T>
CB_EXACT_KERNEL(SUM_BLOCKS)
void sum_parts(const T *in, Widened<T> *out, Parts parts, Scratch<T> scratch) {
  __shared__ Bins<T> bins;
  __shared__ int64_t words[Limbs<T>::WORDS];
  const auto part = parts[blockIdx.x];
  const unsigned count = parts.per_stretch;
  const bool has_word = threadIdx.x < Limbs<T>::WORDS;
  Tallies<T> *tallies = scratch.values + (part.stretch * tallies_for(count));
  Tally &own = tallies[part.index / Tally::MOST_ADDENDS].word[has_word ? threadIdx.x : 0];
  unsigned ticket = count;
  if (count > 1 && has_word && part.index == 0) prefetch(&own);
  if (count > 1 && threadIdx.x == 0) ticket = atomicInc(scratch.counters + part.stretch, count - 1);

  int64_t word = bins.sum(in + part.first, part.count);
  if (count > 1) {
    if (has_word) own.add(word);
    if (!__syncthreads_or(ticket == count - 1)) return;
    word = 0;
    for (unsigned first = 0; first < count && has_word; first += Tally::MOST_ADDENDS) {
      Tally &tally = tallies[first / Tally::MOST_ADDENDS].word[threadIdx.x];
      word += tally.wait_for(min(count - first, Tally::MOST_ADDENDS));
      tally = {};
    }
  }
  if (has_word) words[threadIdx.x] = word;
  __syncthreads();
  if (threadIdx.x == 0) out[part.stretch] = LongSum<T>({words}).template round<Widened<T>>();
}

// The scratch has the ticket counter and a node for each tile.
template <class T>
CB_EXACT_KERNEL(TILE_BLOCKS<T>)
void scan_parts(const T *in, T *out, Parts parts, bool exclusive, Scratch<T> scratch) {
  __shared__ Uninitialised<TileMemory<T>> memory;
  if (threadIdx.x < Limbs<T>::WORDS) memory.get().carry[threadIdx.x] = 0;
  const unsigned ticket = threadIdx.x == 0 ? atomicAdd(scratch.counters, 1) : 0;
  const auto part = parts[from_first_thread(ticket)];
  const Tile<T, TileJob::SCAN_PART> tile(memory.get(), in + part.first, part.count, part.count);

  const CarryTree<T> tree{scratch.values + (part.stretch * parts.per_stretch), parts.per_stretch};
  if (part.index + 1 < tree.tiles) tree.add(part.index, tile.word_of_sum());
  tree.fetch_carry(part.index, memory.get().carry);
  tile.finish(out + part.first, exclusive, part.index > 0);
}

template <class T, TileJob JOB>
CB_EXACT_KERNEL(TILE_BLOCKS<T>)
void short_rows(const T *in, typename Tile<T, JOB>::Result *out, Parts parts, unsigned row_length,
                bool exclusive) {
  __shared__ Uninitialised<TileMemory<T>> memory;
  const auto part = parts[blockIdx.x];
  const Tile<T, JOB> tile(memory.get(), in + part.first, part.count, row_length);
  if constexpr (JOB == TileJob::SUM_ROWS)
    tile.finish(out + (uint64_t{blockIdx.x} * (parts.part_items / row_length)), false, false);
  else
    tile.finish(out + part.first, exclusive, false);
}

#undef CB_EXACT_KERNEL

// The items that a tile can hold, wherever in a vector they start.
template <class T> uint64_t tile_room(const ProblemShape &problem) {
  const bool aligned =
      problem.lead_bytes == 0 && (problem.rows == 1 || row_bytes(problem) % VECTOR_BYTES == 0);
  return ((TILE_VECTORS<T> * VECTOR_BYTES) - (aligned ? 0 : LINE_BYTES)) / sizeof(T);
}

template <class T> Parts tiles_of_rows(const ProblemShape &problem) {
  return {problem.n, tile_room<T>(problem) / row_length(problem) * row_length(problem)};
}

// Whole cache lines, as evenly as that allows.
inline Parts parts_of_rows(const ProblemShape &problem, uint64_t most_items) {
  const uint64_t length = row_length(problem);
  return {length, round_up(divide_up(length, divide_up(length, most_items)),
                           LINE_BYTES / problem.item_bytes)};
}

inline int plan_grid(Planning &planning, uint64_t blocks, KernelAddress kernel) {
  if (blocks > INT32_MAX) return refuse(planning, "it would take more blocks than a grid can have");
  planning.plan.block = BLOCK;
  planning.plan.grid = static_cast<int>(blocks);
  return load_kernels({kernel});
}

} // namespace exact

template <class T> struct ExactSumCall : CallContext {
  const T *in;
  Widened<T> *out; // one for each row
};

template <class T> struct ExactReduce : NeedsZeroedScratch {
  static constexpr auto SHORT_ROWS = exact::short_rows<T, exact::TileJob::SUM_ROWS>;

  // A block for each of them would spend more on its bins than on its items.
  static bool has_short_rows(const ProblemShape &problem) {
    return problem.rows > 1 && row_length(problem) <= 2048;
  }
  static exact::Parts parts_for(const ProblemShape &problem, const LaunchPlan &plan) {
    return exact::parts_of_rows(problem, plan.chunk_tiles * tile_bytes(exact::BLOCK) / sizeof(T));
  }

  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (has_short_rows(problem))
      return exact::plan_grid(planning, exact::tiles_of_rows<T>(problem).per_stretch, SHORT_ROWS);
    // Parts are as large as they may be, since each folds its bins, and come in full waves.
    const uint64_t bytes = problem.n * sizeof(T);
    const uint64_t wave = gpu.sm_count * std::min(gpu.sm_threads / exact::BLOCK, exact::SUM_BLOCKS);
    const uint64_t blocks = round_up(divide_up(bytes, exact::MOST_BINNED_BYTES), wave);
    plan.chunk_tiles = divide_up(bytes, blocks * tile_bytes(exact::BLOCK));
    const unsigned parts = parts_for(problem, plan).per_stretch;
    if (parts > 1)
      plan.scratch_bytes =
          exact::Scratch<T>::bytes(problem.rows, problem.rows * exact::tallies_for(parts));
    return exact::plan_grid(planning, problem.rows * parts, exact::sum_parts<T>);
  }

  static int enqueue(const ExactSumCall<T> &call) {
    const ProblemShape &problem = call.problem;
    KernelLaunch launch(call, call.plan.grid);
    if (has_short_rows(problem))
      return launch(SHORT_ROWS, call.in, call.out, exact::tiles_of_rows<T>(problem),
                    static_cast<unsigned>(row_length(problem)), false);
    return launch(exact::sum_parts<T>, call.in, call.out, parts_for(problem, call.plan),
                  exact::Scratch<T>(call, problem.rows));
  }
};

template <class T> struct ExactScanCall : CallContext {
  const T *in;
  T *out; // may be `in`
  bool exclusive;
};

template <class T> struct ExactScan : NeedsNoPreparation {
  static constexpr auto SHORT_ROWS = exact::short_rows<T, exact::TileJob::SCAN_ROWS>;

  static bool has_short_rows(const ProblemShape &problem) {
    return row_length(problem) <= exact::tile_room<T>(problem);
  }
  static exact::Parts tiles_for(const ProblemShape &problem) {
    return exact::parts_of_rows(problem, exact::tile_room<T>(problem));
  }

  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (has_short_rows(problem))
      return exact::plan_grid(planning, exact::tiles_of_rows<T>(problem).per_stretch, SHORT_ROWS);
    const uint64_t tiles = problem.rows * tiles_for(problem).per_stretch;
    plan.scratch_bytes = exact::Scratch<T>::bytes(1, tiles);
    return exact::plan_grid(planning, tiles, exact::scan_parts<T>);
  }

  static int enqueue(const ExactScanCall<T> &call) {
    const ProblemShape &problem = call.problem;
    KernelLaunch launch(call, call.plan.grid);
    if (has_short_rows(problem))
      return launch(SHORT_ROWS, call.in, call.out, exact::tiles_of_rows<T>(problem),
                    static_cast<unsigned>(row_length(problem)), call.exclusive);
    CB_TRY(NeedsZeroedScratch::prepare(call));
    return launch(exact::scan_parts<T>, call.in, call.out, tiles_for(problem), call.exclusive,
                  exact::Scratch<T>(call, 1));
  }
};

} // namespace coopbench
