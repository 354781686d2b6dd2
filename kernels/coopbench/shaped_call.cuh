// A scan that may run backwards, along ragged rows or columns, and from narrower items.
#pragma once

#include "coopbench/launch.cuh"
#include "coopbench/ragged.cuh"
#include "coopbench/stored.cuh"

namespace coopbench {

// The problem's item_bytes and lead_bytes are those of the stored items.
template <class Op, class Input = StoredLike<InputOf<Op>>> struct ShapedScanCall : CallContext {
  Op op;
  Input in;
  ScanOutput<Op> out; // may be `in`, if nothing is converted
  bool exclusive;
  bool reverse = false; // from the end of each row
  RowOffsets offsets{};
};

} // namespace coopbench
