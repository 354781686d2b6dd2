// grid-sync: one cooperative launch, with grid.sync() between the phases.
//
// Blocks live through the barrier, and so does their shared memory: a scan reads what fits there
// only once, and dependent steps never leave the chip. The price is that the whole grid must be
// co-resident, so no later blocks even out the SMs that finish early.
#pragma once

#include "coopbench/exchange.cuh"

#include <cooperative_groups.h>

namespace coopbench {

// An exchange (see exchange.cuh) through an array and a barrier. Rounds alternate between two
// arrays, since a fast block may write the next round while a slow one still reads this one.
template <class Op> class BarrierExchange {
public:
  using Storage = AccumOf<Op> *;
  static size_t scratch_bytes(int grid) { return 2 * sizeof(AccumOf<Op>) * grid; }
  static Storage storage(const CallContext &call) { return static_cast<Storage>(call.scratch); }

  __device__ BarrierExchange(const Op &op, Storage arrays) : op(op), arrays(arrays) {}

  __device__ void publish(unsigned round, AccumOf<Op> partial) const {
    AccumOf<Op> *array = partials(round);
    if (threadIdx.x == 0) array[blockIdx.x] = partial;
    cooperative_groups::this_grid().sync();
  }
  __device__ AccumOf<Op> reduce_all(unsigned round) const {
    return block_reduce_array(op, partials(round), gridDim.x);
  }

private:
  __device__ AccumOf<Op> *partials(unsigned round) const {
    return arrays + (((2 * blockIdx.y) + (round % 2)) * gridDim.x);
  }

  const Op &op;
  Storage arrays;
};

template <class Op>
struct GridSyncReduce : CooperativeReduce<Op, BarrierExchange<Op>>, NeedsNoPreparation {};

template <class Op>
CB_KERNEL void grid_sync_scan(PrefixScan<Op> scan, uint64_t chunk, unsigned kept,
                              AccumOf<Op> *aggregates) {
  const Op &op = scan.op;
  const uint64_t start = blockIdx.x * chunk;
  const auto aggregate = reduce_and_keep(scan, start, start + chunk, kept);
  if (threadIdx.x == 0) aggregates[blockIdx.x] = aggregate;
  if (gridDim.x > 1) cooperative_groups::this_grid().sync();

  const RowReach earlier(scan.rows, 0, chunk, blockIdx.x);
  const auto share = thread_share<Op>(blockIdx.x, threadIdx.x, blockDim.x);
  AccumOf<Op> partial = op.identity();
  for (unsigned i = share.first; i < share.end; i += share.step)
    if (earlier.includes(i)) partial = op.combine(partial, aggregates[i]);
  scan_kept(scan, start, start + chunk, kept, block_reduce(op, partial));
}

template <class Op> struct GridSyncScan : NeedsNoPreparation {
  static int plan(Planning &planning) {
    planning.plan.block = block_for(planning.problem, view_bytes(planning.problem));
    CB_TRY(plan_resident_chunks<Op>(planning, grid_sync_scan<Op>, INT32_MAX));
    planning.plan.scratch_bytes = planning.plan.grid * sizeof(AccumOf<Op>);
    return cudaSuccess;
  }

  static int enqueue(const ScanCall<Op> &call) {
    return KernelLaunch(call, call.plan.grid)
        .cooperative()
        .shared(kept_bytes<Op>(call.plan))(grid_sync_scan<Op>, PrefixScan(call), chunk_items(call),
                                           call.plan.shared_tiles,
                                           static_cast<AccumOf<Op> *>(call.scratch));
  }
};

} // namespace coopbench
