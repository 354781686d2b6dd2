// The row of an index, as a key for CUB.
#pragma once

#include <cstdint>

namespace coopbench {

// Divides by the row length with a multiplication and a shift: exact for indices below 2^31.
class RowOf {
public:
  explicit RowOf(uint64_t row_length) {
    while ((uint64_t{1} << (shift - 31)) < row_length) shift++;
    multiplier = static_cast<uint32_t>(((uint64_t{1} << shift) + row_length - 1) / row_length);
  }
  __host__ __device__ uint32_t operator()(uint32_t index) const {
    return static_cast<uint32_t>(uint64_t{index} * multiplier >> shift);
  }

private:
  uint32_t multiplier;
  uint32_t shift = 31;
};

} // namespace coopbench
