// row scan: ticket's scan (see ticket_scan.cuh) for rows that may be ragged, forwards or backwards,
// and from narrower items.
//
// Ragged rows first become flags, in a launch whose work goes by rows. The scan's then goes by
// items, so no mix of lengths can unbalance either. The price is that launch, and a bit of scratch
// for each item.
#pragma once

#include "coopbench/algorithms/ticket_scan.cuh"
#include "coopbench/row_flags.cuh"
#include "coopbench/shaped_ring.cuh"

namespace coopbench {

// The flags end the scratch.
template <class Op, class Input = StoredLike<InputOf<Op>>> struct RowScan : NeedsZeroedScratch {
  using Ring = ring::ShapedRing<Op, Input>;

  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (problem.stride > 1) return refuse(planning, "it scans rows, not columns");
    CB_TRY((ring::plan_ticket_ring<Op, Ring>(planning)));
    if (!problem.ragged) return cudaSuccess;
    plan.scratch_bytes = round_up(plan.scratch_bytes, LINE_BYTES) + flag_bytes(problem, plan);
    CB_TRY(plan_overlap(planning));
    return load_kernels({flag_rows<>});
  }

  static int enqueue(const ShapedScanCall<Op, Input> &call) {
    const ProblemShape &problem = call.problem;
    ring::TicketRoles<Ring> roles(call);
    if (problem.ragged) {
      char *end = static_cast<char *>(call.scratch) + call.plan.scratch_bytes;
      roles.flags = reinterpret_cast<uint32_t *>(end - flag_bytes(problem, call.plan));
      const uint64_t origin = call.reverse ? roles.positions - roles.view.begin : roles.view.begin;
      const unsigned grid = divide_up(problem.rows, SMALL_BLOCK * FLAGGED_ROWS_PER_THREAD);
      CB_TRY(KernelLaunch(call.stream, grid, SMALL_BLOCK)(flag_rows<>, call.offsets, problem.rows,
                                                          origin, call.reverse, roles.flags));
    }
    return ring::launch_ticket_ring<Op>(call, roles);
  }

private:
  static size_t flag_bytes(const ProblemShape &problem, const LaunchPlan &plan) {
    return ring::ring_positions(problem, plan.block) / 8;
  }
};

} // namespace coopbench
