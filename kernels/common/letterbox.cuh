// Passes a value between running blocks with no fence. Each 32 bits of it travel in one atomic
// word with a tag, so a reader that sees the tag it expects has the value too.
#pragma once

#include "common/vector.cuh"

#include <cuda/atomic>

namespace coopbench {

template <class T> class Letterbox {
public:
  struct Letter {
    T value;
    uint32_t tag; // NO_TAG if the words disagree because a writer is half done
  };
  static constexpr uint32_t NO_TAG = 0;

  __device__ void post(T value, uint32_t tag) {
    const auto payload = bit_cast<Words<T>>(value);
#pragma unroll
    for (int i = 0; i < Words<T>::COUNT; i++)
      Word(words[i]).store(uint64_t{tag} << 32 | payload.word[i], cuda::memory_order_relaxed);
  }

  __device__ Letter peek() {
    Words<T> payload;
    uint32_t tag = NO_TAG;
#pragma unroll
    for (int i = 0; i < Words<T>::COUNT; i++) {
      const uint64_t word = Word(words[i]).load(cuda::memory_order_relaxed);
      payload.word[i] = static_cast<uint32_t>(word);
      tag = i == 0 || word >> 32 == tag ? word >> 32 : NO_TAG;
    }
    return {bit_cast<T>(payload), tag};
  }

  __device__ T await(uint32_t tag) {
    Letter letter = peek();
    while (letter.tag != tag) letter = peek();
    return letter.value;
  }

private:
  using Word = cuda::atomic_ref<uint64_t, cuda::thread_scope_device>;
  uint64_t words[Words<T>::COUNT];
};

// A tag for the nth message since the scratch was zeroed. It is even, so that the next value is
// free for a second kind of message, and never NO_TAG, even when the count wraps.
inline __device__ uint32_t tag_of(uint32_t message) { return 2 * message | 0x80000000; }

} // namespace coopbench
