// A block's exact scan of one tile: through a Window if that leaves no doubt, and otherwise again,
// with LongSums.
#pragma once

#include "coopbench/exact/bins.cuh"
#include "coopbench/exact/staged.cuh"
#include "coopbench/exact/window.cuh"

namespace coopbench::exact {

// A tile is a part of one long row, or holds whole short rows, to scan or only to sum.
enum class TileJob { SCAN_PART, SCAN_ROWS, SUM_ROWS };

// A block's shared memory.
template <class T> struct TileMemory {
  // As many threads have long sums as fit in the place of the bins.
  static constexpr unsigned LONG_SUMS = sizeof(T) == 8 ? 32 : 64;
  // One more than that keeps both a thread's words and a word's threads in different banks.
  static constexpr int STRIDE = LONG_SUMS + 1;

  Vector<T> vectors[TILE_VECTORS<T>];
  union {
    Bins<T> bins;
    int64_t long_sums[Limbs<T>::WORDS][STRIDE];
  };
  int64_t carry[Limbs<T>::WORDS];
  typename Window<T>::Sum carry_bounds, warp_sums[BLOCK / WARP_THREADS];
  Window<T> carry_window;
  int top, top_of_warps;
  bool restarts[LONG_SUMS];
};

// The whole block calls each public function, in their order.
template <class T, TileJob JOB> class Tile {
  static constexpr bool HAS_ROWS = JOB != TileJob::SCAN_PART, SCANS = JOB != TileJob::SUM_ROWS;
  using Sum = typename Window<T>::Sum;

public:
  using Result = std::conditional_t<SCANS, T, Widened<T>>;

  // Loads the items and adds up each thread's run. A part counts as one row.
  __device__ Tile(TileMemory<T> &memory, const T *in, unsigned count, unsigned row_length)
      : memory(memory), items(memory.vectors, in, count), row_length(row_length) {
    if (threadIdx.x == 0) memory.top = memory.top_of_warps = Limbs<T>::ORIGIN;
    items.load();
    Span<T> span;
    items.walk_run([&](T item) { span.add(item); });
    bottom = span.bottom();
    atomicMax(&memory.top, span.top());
    atomicMax(&memory.top_of_warps, span.top_of_warp());
    __syncthreads();
    if (!is_finite()) return;
    sharpen_bottom();
    sum_runs();
  }

  // Thread i gets word i of a part's sum, which is smaller than 2^32.
  __device__ int64_t word_of_sum() const {
    const Sum sum = sum_of_warps(BLOCK / WARP_THREADS);
    if (!is_finite() || sum.slack > 0 || (sum.floor == 0 && is_minus_zero(*items.begin())))
      return memory.bins.sum(items.begin(), items.size());
    if (threadIdx.x < Limbs<T>::COUNT) return own_window().limb_of(sum.floor, threadIdx.x);
    return threadIdx.x == Limbs<T>::WORDS - 1; // NOT_MINUS_ZERO
  }

  // Writes an output for each item, or for each row. A part starts from memory.carry.
  __device__ void finish(Result *out, bool exclusive, bool continues_row) const {
    const bool fits = is_finite() && (HAS_ROWS || place_carry(exclusive && continues_row));
    if (__syncthreads_or(!fits || scan_in_window(out, exclusive))) {
      if (SCANS) items.load();
      scan_in_long_sums(out, exclusive, continues_row);
    }
    if constexpr (SCANS) items.store(out);
  }

private:
  struct AddBounds {
    using Accum = Sum;
    __device__ Sum combine(Sum a, Sum b) const { return a + b; }
  };

  // Follows the rows along a thread's run.
  struct Column {
    unsigned row_length, index;

    __device__ bool starts_row() const { return HAS_ROWS && index == 0; }
    // Returns whether that ended a row.
    __device__ bool advance() {
      if (++index == row_length) index = 0;
      return starts_row();
    }
  };

  __device__ bool is_finite() const { return memory.top <= Limbs<T>::BIAS + 1; }
  __device__ int top_of_sums() const {
    static_assert(BLOCK / WARP_THREADS == 1 << 3);
    return min(memory.top + 32 - __clz(row_length), memory.top_of_warps + 3);
  }
  __device__ Window<T> own_window() const { return Window<T>::below(top_of_sums()); }
  __device__ Sum slack_of_run(Window<T> window) const {
    return {0, bottom < window.unit ? StagedItems<T>::RUN : 0};
  }

  // These rows before the tile keep a run's start positive.
  static constexpr unsigned ROWS_BEFORE = Vector<T>::ITEMS;
  __device__ unsigned run_start() const { return items.run_start() + (ROWS_BEFORE * row_length); }
  __device__ Column first_column() const { return {row_length, run_start() % row_length}; }

  // A small item may end in zeros, and lose nothing. Needless slack would put every tie in doubt.
  __device__ void sharpen_bottom() {
    const int unit = own_window().unit;
    if (bottom >= unit || bottom + Format<T>::PRECISION < unit) return;
    bottom = INT32_MAX;
    items.walk_run([&](T item) {
      const auto [significand, position] = term_of(item);
      if (significand) bottom = min(bottom, Limbs<T>::ORIGIN + position + __ffsll(significand) - 1);
    });
  }

  __device__ void sum_runs() {
    const Window<T> window = own_window();
    Column column = first_column();
    bool restarts = false;
    Sum sum = slack_of_run(window);
    items.walk_run([&](T item) {
      restarts |= column.starts_row();
      sum.floor = (column.starts_row() ? 0 : sum.floor) + window.floor(item);
      column.advance();
    });
    const Sum through = warp_scan(AddBounds{}, Sum{}, sum, restarts);
    const unsigned restarting = __ballot_sync(ALL_LANES, restarts);
    if (lane_id() == WARP_THREADS - 1) {
      memory.warp_sums[warp_id()] = through;
      memory.restarts[warp_id()] = restarting != 0;
    }
    __syncthreads();
    const bool follows_warps = (restarting & ((1U << lane_id()) - 1)) == 0;
    before_run = sum_of_warps(follows_warps ? warp_id() : 0) + from_previous_lane(through, Sum{});
  }

  __device__ Sum sum_of_warps(unsigned count) const {
    Sum sum{};
#pragma unroll 1
    for (unsigned warp = 0; warp < count; warp++)
      sum = (HAS_ROWS && memory.restarts[warp] ? Sum{} : sum) + memory.warp_sums[warp];
    return sum;
  }

  // Finds a window that holds the carry too. Returns false if an output could be an infinity, a
  // NaN or -0, which a window does not have.
  __device__ bool place_carry(bool outputs_carry) const {
    __syncthreads();
    bool fails = false;
    if (threadIdx.x == 0) {
      const LongSum<T> carry({memory.carry});
      memory.carry_window = Window<T>::below(max(top_of_sums(), carry.exponent_above()));
      const auto [floor, slack] = carry.in_units(memory.carry_window.unit);
      memory.carry_bounds = {static_cast<typename Window<T>::Integer>(floor), slack};
      fails = !carry.is_finite() ||
              (carry.is_minus_zero() && (outputs_carry || is_minus_zero(*items.begin())));
    }
    return !__syncthreads_or(fails);
  }

  // Leaves a scan's results in the items' place. Returns whether any of this thread's is in doubt.
  __device__ bool scan_in_window(Result *out, bool exclusive) const {
    const Window<T> window = HAS_ROWS ? own_window() : memory.carry_window;
    const Sum slack = slack_of_run(window);
    Sum sum = slack +
              (HAS_ROWS ? before_run : memory.carry_bounds + window.take(before_run, own_window()));
    Column column = first_column();
    bool in_doubt = false;
    const auto start_item = [&](T item) {
      if (column.starts_row()) sum = slack;
      in_doubt |= column.starts_row() && is_minus_zero(item);
    };

    if constexpr (SCANS) {
      // An exclusive scan adds each item one place later.
      T previous = Format<T>::from_bits(0);
      items.walk_run([&](T item) {
        start_item(item);
        sum.floor += window.floor(exclusive ? previous : item);
        previous = column.advance() ? Format<T>::from_bits(0) : item;
        return window.template round<T>(sum, in_doubt);
      });
    } else {
      unsigned row = (run_start() / row_length) - ROWS_BEFORE;
      const unsigned rows = items.size() / row_length;
      items.walk_run([&](T item) {
        start_item(item);
        sum.floor += window.floor(item);
        if (!column.advance()) return;
        if (row < rows) out[row] = window.template round<Result>(sum, in_doubt);
        row++;
      });
    }
    return in_doubt;
  }

  __device__ void scan_in_long_sums(Result *out, bool exclusive, bool continues_row) const {
    constexpr unsigned THREADS = TileMemory<T>::LONG_SUMS;
    const unsigned each = ((items.size() + THREADS - 1) / THREADS) | 1; // odd, for the banks
    const unsigned first = min(threadIdx.x * each, items.size());
    const unsigned last = min(first + each, items.size());
    const LooseSum<T, TileMemory<T>::STRIDE> loose{&memory.long_sums[0][threadIdx.x % THREADS]};
    if (threadIdx.x < THREADS) {
      const unsigned counted = HAS_ROWS ? max(last - (last % row_length), first) : first;
      memory.restarts[threadIdx.x] = HAS_ROWS && last % row_length <= last - first;
      loose.assign(items.begin() + counted, last - counted);
    }
    __syncthreads();
    if (threadIdx.x < Limbs<T>::WORDS) scan_word(threadIdx.x);
    __syncthreads();

    if (first < last) {
      LongSum sum(loose);
      Column column{row_length, first % row_length};
      bool is_empty = exclusive && (HAS_ROWS ? column.starts_row() : first == 0 && !continues_row);
      T previous = minus_zero<T>();
#pragma unroll 1
      for (unsigned i = first; i < last; i++) {
        const T item = items.begin()[i];
        sum.add(exclusive ? previous : item);
        const bool ends_row = column.advance();
        if constexpr (SCANS)
          items.begin()[i] = is_empty ? Format<T>::from_bits(0) : sum.template round<T>();
        else if (ends_row)
          out[i / row_length] = sum.template round<Result>();
        if (ends_row) sum.clear();
        previous = ends_row ? minus_zero<T>() : item;
        is_empty = exclusive && ends_row;
      }
    }
    __syncthreads();
  }

  // Turns one word of each thread's long sum into that of the sum before it.
  __device__ void scan_word(unsigned word) const {
    int64_t carry = HAS_ROWS ? 0 : memory.carry[word];
#pragma unroll 8
    for (unsigned thread = 0; thread < TileMemory<T>::LONG_SUMS; thread++) {
      const int64_t own = memory.long_sums[word][thread];
      memory.long_sums[word][thread] = carry;
      carry = (HAS_ROWS && memory.restarts[thread] ? 0 : carry) + own;
    }
  }

  TileMemory<T> &memory;
  StagedItems<T> items;
  unsigned row_length;
  int bottom;       // each item of this thread's run is a multiple of 2 to this power
  Sum before_run{}; // since the start of its row or part, in own_window
};

} // namespace coopbench::exact
