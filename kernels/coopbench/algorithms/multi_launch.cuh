// multi-launch: the end of a kernel is the only grid-wide barrier.
//
// It needs no atomics, no fences and no limit on the grid, and runs on any GPU. The price is a
// kernel boundary between phases, during which the GPU drains and idles.
//
// dependent-launch: the very same kernels, each launched while the one before it still runs.
//
// Each starts early and blocks in wait_for_previous_kernel, so the boundary costs only the wait for
// memory to be flushed, not a whole launch. It needs sm_90.
#pragma once

#include "coopbench/chunk.cuh"

namespace coopbench {

inline int require_dependent_launch(Planning &planning) {
  return require_hopper(planning, "programmatic dependent launches");
}

// The block of a kernel that gives a thread to each of `count` values.
inline unsigned finishing_block(unsigned count) {
  return std::min<unsigned>(round_up(count, WARP_THREADS), MAX_BLOCK_THREADS);
}

template <class Op>
CB_REDUCE_KERNEL void reduce_parts(Reduction<Op> reduction, AccumOf<Op> *partials) {
  wait_for_previous_kernel();
  const auto partial = reduction.reduce_part();
  if (gridDim.x == 1) return reduction.write_result(partial);
  if (threadIdx.x == 0) partials[(blockIdx.y * gridDim.x) + blockIdx.x] = partial;
}

template <class Op>
CB_KERNEL void reduce_partials(Reduction<Op> reduction, const AccumOf<Op> *partials,
                               unsigned parts) {
  wait_for_previous_kernel();
  reduction.reduce_partials(partials + (blockIdx.y * parts), parts);
}

// With OVERLAP, each kernel but a call's first may be launched before the previous one ends.
template <class Op, bool OVERLAP> struct ReduceInLaunches : NeedsNoPreparation {
  static int plan(Planning &planning) {
    if (OVERLAP) CB_TRY(require_dependent_launch(planning));
    plan_streamed_parts<Op>(planning);
    planning.plan.scratch_bytes = planning.plan.grid * sizeof(AccumOf<Op>);
    return load_kernels({reduce_parts<Op>, reduce_partials<Op>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    auto *partials = static_cast<AccumOf<Op> *>(call.scratch);
    const dim3 grid = call.grid();
    return for_each_step(call, [&](const Reduction<Op> &reduction) -> int {
      CB_TRY(KernelLaunch(call, grid)
                 .early(OVERLAP && reduction.step > 0)(reduce_parts<Op>, reduction, partials));
      if (grid.x == 1) return cudaSuccess;
      return KernelLaunch(call.stream, {1, grid.y}, finishing_block(divide_up(grid.x, 4)))
          .early(OVERLAP)(reduce_partials<Op>, reduction, partials, grid.x);
    });
  }
};

template <class Op>
CB_REDUCE_KERNEL void reduce_chunks(PrefixScan<Op> scan, uint64_t chunk, AccumOf<Op> *aggregates) {
  wait_for_previous_kernel();
  const auto aggregate = reduce_chunk(scan, chunk);
  if (threadIdx.x == 0) aggregates[blockIdx.x] = aggregate;
}

template <class Op>
CB_KERNEL void find_carries(PrefixScan<Op> scan, uint64_t chunk, AccumOf<Op> *aggregates,
                            unsigned count) {
  wait_for_previous_kernel();
  scan_chunk_aggregates(scan, chunk, aggregates, count);
}

template <class Op, bool OVERLAP> struct ScanInLaunches : NeedsNoPreparation {
  static int plan(Planning &planning) {
    if (OVERLAP) CB_TRY(require_dependent_launch(planning));
    plan_streamed_chunks(planning);
    planning.plan.scratch_bytes = planning.plan.grid * sizeof(AccumOf<Op>);
    return load_kernels({reduce_chunks<Op>, find_carries<Op>, scan_chunks<Op>});
  }

  static int enqueue(const ScanCall<Op> &call) {
    const PrefixScan scan(call);
    const uint64_t chunk = chunk_items(call);
    const unsigned chunks = call.plan.grid;
    auto *aggregates = static_cast<AccumOf<Op> *>(call.scratch);
    if (chunks > 1) {
      CB_TRY(KernelLaunch(call, chunks)(reduce_chunks<Op>, scan, chunk, aggregates));
      CB_TRY(KernelLaunch(call.stream, 1, finishing_block(chunks))
                 .early(OVERLAP)(find_carries<Op>, scan, chunk, aggregates, chunks));
    }
    return KernelLaunch(call, chunks)
        .early(OVERLAP && chunks > 1)(scan_chunks<Op>, scan, chunk, aggregates);
  }
};

template <class Op> using MultiLaunchReduce = ReduceInLaunches<Op, false>;
template <class Op> using MultiLaunchScan = ScanInLaunches<Op, false>;
template <class Op> using DependentLaunchReduce = ReduceInLaunches<Op, true>;
template <class Op> using DependentLaunchScan = ScanInLaunches<Op, true>;

} // namespace coopbench
