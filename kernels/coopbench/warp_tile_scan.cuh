// How a warp scans the warp tile in its registers, once it knows the carry and where rows begin.
#pragma once

#include "coopbench/warp_tile.cuh"

namespace coopbench {

// Calls use(k, the carry into this lane's vector k), for a warp tile within one row. Returns the
// carry out of the warp tile.
template <class Op, class Use>
__device__ AccumOf<Op> find_vector_carries(const Op &op, const WarpTileOf<Op> &tile,
                                           AccumOf<Op> carry, Use use) {
  AccumOf<Op> through[THREAD_VECTORS];
#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) through[k] = vector_reduce(op, tile.vector[k]);
  warp_scans(op, through);
#pragma unroll
  for (int k = 0; k < THREAD_VECTORS; k++) {
    const AccumOf<Op> before = op.combine(carry, from_previous_lane(through[k], op.identity()));
    carry = op.combine(carry, from_last_lane(through[k]));
    use(k, before);
  }
  return carry;
}

template <class Op>
__device__ ScannedVector<Op> scan_vector(const Op &op, const VectorOf<Op> &vector,
                                         AccumOf<Op> before, bool exclusive) {
  AccumOf<Op> running = before;
  ScannedVector<Op> scanned{};
#pragma unroll
  for (int i = 0; i < VectorOf<Op>::ITEMS; i++) {
    running = op.combine(running, op.lift(vector.item(i)));
    scanned.set_item(i, op.lower(running));
  }
  return exclusive ? scanned.shifted(op.lower(before)) : scanned;
}

// Scans one vector of each lane, and moves `carry` past them all. Bit i of `beginnings` is set if a
// row begins at item i.
template <class Op>
__device__ ScannedVector<Op> scan_with_restarts(const Op &op, VectorOf<Op> vector,
                                                AccumOf<Op> &carry, unsigned beginnings,
                                                bool exclusive) {
  using Accum = AccumOf<Op>;
  constexpr int ITEMS = VectorOf<Op>::ITEMS;
  const auto carry_into = [&](int i, Accum running) {
    return beginnings >> i & 1 ? op.identity() : running;
  };
  Accum running = op.identity();
#pragma unroll
  for (int i = 0; i < ITEMS; i++)
    running = op.combine(carry_into(i, running), op.lift(vector.item(i)));

  const Accum through = coopbench::warp_scan(op, carry, running, beginnings != 0);
  running = from_previous_lane(through, carry);
  carry = from_last_lane(through);

  // Bytes are unpacked afresh, as keeping them would spill.
  if constexpr (sizeof(ItemOf<Op>) == 1)
    for (uint32_t &word : vector.word) word = opaque(word);
  ScannedVector<Op> scanned{};
#pragma unroll
  for (int i = 0; i < ITEMS; i++) {
    const Accum before = carry_into(i, running);
    running = op.combine(before, op.lift(vector.item(i)));
    scanned.set_item(i, op.lower(exclusive ? before : running));
  }
  return scanned;
}

// If a row begins in the warp tile, beginnings(k) says where in this lane's vector k. If none does,
// find_carries(use) has the job of find_vector_carries.
template <class Op, class Beginnings, class FindCarries>
__device__ ScannedTile<Op>
scan_warp_tile(const Op &op, const WarpTileOf<Op> &tile, AccumOf<Op> &carry, const bool &exclusive,
               bool row_begins, Beginnings beginnings, FindCarries find_carries) {
  ScannedTile<Op> scanned;
  if (row_begins) {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      scanned.vector[k] = scan_with_restarts(op, tile.vector[k], carry, beginnings(k), exclusive);
  } else {
    find_carries([&](int k, AccumOf<Op> before) {
      scanned.vector[k] = scan_vector(op, tile.vector[k].repacked(), before, exclusive);
    });
  }
  return scanned;
}

} // namespace coopbench
