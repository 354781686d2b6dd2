// Rows of unequal length, as a CSR matrix has them. Row r is the items from offsets[r] up to
// offsets[r + 1]. The offsets start at 0, never fall, and end at n.
#pragma once

#include <cstdint>
#include <type_traits>

namespace coopbench {

// In device memory, of 32 or 64 bits each. One kernel serves both.
class RowOffsets {
public:
  RowOffsets() = default;
  template <class T> RowOffsets(const T *offsets) : offsets(offsets), wide(sizeof(T) == 8) {
    static_assert(std::is_integral_v<T> && sizeof(T) >= 4,
                  "coopbench: offsets must be integers of 32 or 64 bits");
  }

  __device__ const void *address(uint64_t row) const {
    return static_cast<const char *>(offsets) + (row * (wide ? 8 : 4));
  }
  __device__ uint64_t operator[](uint64_t row) const {
    return wide ? static_cast<const uint64_t *>(offsets)[row]
                : static_cast<const uint32_t *>(offsets)[row];
  }

private:
  const void *offsets = nullptr;
  bool wide = false;
};

} // namespace coopbench
