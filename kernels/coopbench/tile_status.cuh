// How running blocks pass values to one another through global memory, by polling for a tag.
#pragma once

#include "coopbench/grid.cuh"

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

// A value as it travels. Each 32 bits of it share an atomic word with a tag, so a reader that sees
// the tag it expects in every word has the value too.
template <class T> struct Tagged {
  static constexpr int COUNT = Words<T>::COUNT;
  // Several words go in pairs, which halves the traffic to a line that every block polls.
  static constexpr int WORDS = COUNT == 1 ? 1 : COUNT + (COUNT % 2);
  uint64_t word[WORDS];

  static __device__ Tagged of(T value, uint32_t tag) {
    const auto payload = Words<T>::of(value);
    Tagged tagged;
#pragma unroll
    for (int i = 0; i < WORDS; i++) tagged.word[i] = uint64_t{tag} << 32 | payload.word[i % COUNT];
    return tagged;
  }

  // The first word's. The others differ only while a writer is half done.
  __device__ uint32_t tag() const { return word[0] >> 32; }
  __device__ bool has(uint32_t tag) const {
    bool all = true;
#pragma unroll
    for (int i = 0; i < COUNT; i++) all &= static_cast<uint32_t>(word[i] >> 32) == tag;
    return all;
  }
  __device__ T value() const {
    Words<T> payload;
#pragma unroll
    for (int i = 0; i < COUNT; i++) payload.word[i] = static_cast<uint32_t>(word[i]);
    return payload.value();
  }
};

// Passes a value of any size between running blocks with no fence. It orders no other memory.
template <class T> class TileStatus {
  static constexpr int WORDS = Tagged<T>::WORDS;

public:
  __device__ void publish(T value, uint32_t tag) {
    const auto sent = Tagged<T>::of(value, tag);
    if constexpr (WORDS == 1)
      DeviceAtomic<uint64_t>(words[0]).store(sent.word[0], cuda::memory_order_relaxed);
#pragma unroll
    for (int i = 0; i + 1 < WORDS; i += 2) store_pair(words + i, sent.word[i], sent.word[i + 1]);
  }

  // It does not look at what it reads, so several polls can be in flight together.
  __device__ Tagged<T> poll() {
    Tagged<T> seen;
    if constexpr (WORDS == 1)
      seen.word[0] = DeviceAtomic<uint64_t>(words[0]).load(cuda::memory_order_relaxed);
#pragma unroll
    for (int i = 0; i + 1 < WORDS; i += 2) load_pair(words + i, seen.word[i], seen.word[i + 1]);
    return seen;
  }

  __device__ T wait_for(uint32_t tag) {
    Tagged<T> seen = poll();
    while (!seen.has(tag)) seen = poll();
    return seen.value();
  }

private:
  alignas(WORDS == 1 ? 8 : 16) uint64_t words[WORDS];
};

// What a poller starts with. A status that is not needed has the tag already, so is never polled.
template <class Op> __device__ Tagged<AccumOf<Op>> unseen(const Op &op, bool needed, uint32_t tag) {
  return Tagged<AccumOf<Op>>::of(op.identity(), needed ? tag + 1 : tag);
}

// Polls status(k) for each value that lacks the tag, all in one trip. Returns whether all have it.
template <class T, int COUNT, class Status>
__device__ bool poll_together(Tagged<T> (&seen)[COUNT], uint32_t tag, Status status) {
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    if (!seen[k].has(tag)) seen[k] = status(k).poll();
  bool complete = true;
  for (const auto &value : seen) complete &= value.has(tag);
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
#pragma unroll
    for (int k = 0; k < EACH; k++) seen[k] = unseen(op, index(k) < end, tag);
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

  // Every lane gets the aggregate of the statuses i for which wanted(i).
  template <class Wanted> __device__ AccumOf<Op> reduce(Wanted wanted) const {
    AccumOf<Op> partial = op.identity();
#pragma unroll
    for (int k = 0; k < EACH; k++)
      if (wanted(index(k))) partial = op.combine(partial, seen[k].value());
    return coopbench::warp_reduce(op, partial);
  }

  // The same bits without polling. The whole warp calls value_of(i) for each that is wanted.
  template <class Wanted, class ValueOf>
  static __device__ AccumOf<Op> reduce_values(const Op &op, unsigned first, Wanted wanted,
                                              ValueOf value_of) {
    AccumOf<Op> partial = op.identity();
#pragma unroll 1
    for (unsigned i = 0; i < SIZE; i++) {
      if (!wanted(first + i)) continue;
      const AccumOf<Op> value = value_of(first + i);
      if (lane_id() == (Op::COMMUTATIVE ? i % WARP_THREADS : i / EACH))
        partial = op.combine(partial, value);
    }
    return coopbench::warp_reduce(op, partial);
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
