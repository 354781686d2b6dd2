// How running blocks pass values to one another through global memory, by polling for a tag.
#pragma once

#include "coopbench/grid.cuh"
#include "coopbench/warp.cuh"

namespace coopbench {

// Two relaxed atomic accesses in one instruction. Pascal calls that order volatile.
#if __CUDA_ARCH__ >= 700
#define CB_RELAXED "relaxed.gpu"
#else
#define CB_RELAXED "volatile"
#endif

inline __device__ void store_pair(uint64_t *to, uint64_t first, uint64_t second) {
  asm volatile("st." CB_RELAXED ".v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(first), "l"(second)
               : "memory");
}

inline __device__ void load_pair(const uint64_t *from, uint64_t &first, uint64_t &second) {
  asm volatile("ld." CB_RELAXED ".v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(from)
               : "memory");
}

template <class T> struct Tagged {
  T value;
  uint32_t tag;
};

// Passes a value of any size between running blocks with no fence. Each 32 bits of it travel in one
// atomic word with a tag, so a reader that sees the tag it expects has the value too. It orders no
// other memory.
template <class T> class TileStatus {
  static constexpr int COUNT = Words<T>::COUNT;
  // Several words go in pairs, which halves the traffic to a line that every block polls.
  static constexpr int WORDS = COUNT == 1 ? 1 : COUNT + (COUNT % 2);

public:
  __device__ void publish(T value, uint32_t tag) {
    const auto payload = Words<T>::of(value);
    const auto tagged = [&](int i) { return uint64_t{tag} << 32 | payload.word[i % COUNT]; };
    if constexpr (WORDS == 1)
      DeviceAtomic<uint64_t>(words[0]).store(tagged(0), cuda::memory_order_relaxed);
#pragma unroll
    for (int i = 0; i + 1 < WORDS; i += 2) store_pair(words + i, tagged(i), tagged(i + 1));
  }

  // The tag is 0 if nothing is published, or if the words disagree because a writer is half done.
  __device__ Tagged<T> poll() {
    uint64_t seen[WORDS];
    if constexpr (WORDS == 1)
      seen[0] = DeviceAtomic<uint64_t>(words[0]).load(cuda::memory_order_relaxed);
#pragma unroll
    for (int i = 0; i + 1 < WORDS; i += 2) load_pair(words + i, seen[i], seen[i + 1]);
    Words<T> payload;
    uint32_t tag = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      payload.word[i] = static_cast<uint32_t>(seen[i]);
      tag = i == 0 || seen[i] >> 32 == tag ? seen[i] >> 32 : 0;
    }
    return {payload.value(), tag};
  }

  __device__ T wait_for(uint32_t tag) {
    Tagged<T> seen = poll();
    while (seen.tag != tag) seen = poll();
    return seen.value;
  }

private:
  alignas(WORDS == 1 ? 8 : 16) uint64_t words[WORDS];
};

// Polls status(k) for each value that lacks the tag, all in one trip. Returns whether all have it.
template <class T, int COUNT, class Status>
__device__ bool poll_together(Tagged<T> (&seen)[COUNT], uint32_t tag, Status status) {
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    if (seen[k].tag != tag) seen[k] = status(k).poll();
  bool complete = true;
  for (const auto &value : seen) complete &= value.tag == tag;
  return complete;
}

// The statuses that a warp polls in one trip, EACH for every lane.
template <class Op, int EACH, class Status = TileStatus<AccumOf<Op>>> class StatusBatch {
public:
  static constexpr unsigned SIZE = EACH * WARP_THREADS;

  // The statuses from `first` on that come before `end`.
  __device__ StatusBatch(const Op &op, Status *statuses, unsigned first, unsigned end, uint32_t tag)
      : op(op), own(first + (lane_id() * (Op::COMMUTATIVE ? 1 : EACH))), tag(tag),
        statuses(statuses + own) {
    // A status past the end starts with the right tag, and so is never polled.
#pragma unroll
    for (int k = 0; k < EACH; k++) seen[k] = {op.identity(), index(k) < end ? tag + 1 : tag};
  }

  __device__ const StatusBatch &wait() {
    while (!poll()) {
    }
    return *this;
  }
  __device__ bool arrives_within(unsigned polls) {
#pragma unroll 1
    for (; polls > 0; polls--)
      if (__all_sync(ALL_LANES, poll())) return true;
    return false;
  }
  // Takes the tag off the statuses before `end`.
  __device__ void clear(unsigned end) const {
#pragma unroll
    for (int k = 0; k < EACH; k++)
      if (index(k) < end) statuses[k * STEP] = {};
  }
  // Gives status i a value that was found in another way.
  __device__ void set(unsigned i, AccumOf<Op> value) {
#pragma unroll
    for (int k = 0; k < EACH; k++) seen[k].value = index(k) == i ? value : seen[k].value;
  }

  // Every lane gets the aggregate of the statuses i for which wanted(i).
  template <class Wanted> __device__ AccumOf<Op> reduce(Wanted wanted) const {
    AccumOf<Op> partial = op.identity();
#pragma unroll
    for (int k = 0; k < EACH; k++)
      if (wanted(index(k))) partial = op.combine(partial, seen[k].value);
    return warp_reduce(op, partial);
  }

private:
  static constexpr unsigned STEP = Op::COMMUTATIVE ? WARP_THREADS : 1;
  __device__ unsigned index(int k) const { return own + (k * STEP); }
  __device__ bool poll() {
    return poll_together(seen, tag, [&](int k) -> auto & { return statuses[k * STEP]; });
  }

  const Op &op;
  unsigned own;
  uint32_t tag;
  Status *statuses; // from this lane's first
  Tagged<AccumOf<Op>> seen[EACH];
};

inline __device__ void pause_for(uint32_t cycles) {
  const uint32_t start = clock();
  while (static_cast<uint32_t>(clock()) - start < cycles) {
  }
}

template <class Op> using StatusScratch = ScratchArrays<TileStatus<AccumOf<Op>>>;

// The tag of the nth message since the scratch was zeroed, so that a status needs no reset between
// calls. It is even, which leaves the next number for a second kind of message, and never 0.
// The count must be kept on the device: a graph would freeze a kernel argument.
inline __device__ uint32_t tag_of(uint32_t message) { return 2 * message | 0x80000000; }
inline __device__ uint32_t tag_after(uint32_t tag) { return tag_of((tag / 2) + 1); }

} // namespace coopbench
