#pragma once

#include <cstdint>
#include <iterator>

namespace coopbench {

// An output for CUB that takes a Value and stores convert(value). Thrust's would give T as its
// value_type, from which CUB picks some of its accumulators.
template <class Value, class T, class Convert> struct ConvertingOutput {
  using value_type = Value;
  using difference_type = int64_t;
  using iterator_category = std::random_access_iterator_tag;
  using pointer = void;
  using reference = ConvertingOutput;

  T *place;
  Convert convert{};

  __device__ ConvertingOutput operator*() const { return *this; }
  __device__ ConvertingOutput operator[](int64_t index) const { return *this + index; }
  __host__ __device__ ConvertingOutput operator+(int64_t count) const {
    return {place + count, convert};
  }
  __host__ __device__ ConvertingOutput &operator+=(int64_t count) {
    place += count;
    return *this;
  }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy has nothing to return
  __device__ void operator=(const Value &value) const { *place = convert(value); }
};

} // namespace coopbench
