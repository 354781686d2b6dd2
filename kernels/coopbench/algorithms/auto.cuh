// auto: the fastest reproducible algorithm for each kind of rows, chosen by rule. All are plain
// launches. kernels/strategies/auto.cu applies the same rules to kernels that it shares with the
// other strategies.
#pragma once

#include "coopbench/algorithms/block_draining.cuh"
#include "coopbench/algorithms/column_reduce.cuh"
#include "coopbench/algorithms/column_scan.cuh"
#include "coopbench/algorithms/fallback.cuh"
#include "coopbench/algorithms/independent_rows.cuh"
#include "coopbench/algorithms/merge_path.cuh"
#include "coopbench/algorithms/row_scan.cuh"
#include "coopbench/algorithms/single_block.cuh"
#include "coopbench/algorithms/ticket.cuh"

namespace coopbench {

// Runs the first of the algorithms whose plan does not refuse. Each has a NAME.
template <class First, class... Later> struct FirstToAccept : NeedsZeroedScratch {
  static int plan(Planning &planning) {
    planning.plan = {};
    const int status = First::plan(planning);
    planning.plan.picked = First::NAME;
    if constexpr (sizeof...(Later) > 0)
      if (status == REFUSED) return FirstToAccept<Later...>::plan(planning);
    return status;
  }

  template <class Call> static int enqueue(const Call &call) {
    if constexpr (sizeof...(Later) > 0)
      if (call.plan.picked != First::NAME) return FirstToAccept<Later...>::enqueue(call);
    return First::enqueue(call);
  }
};

namespace pick {

template <class Op> struct SingleBlock : SingleBlockReduce<Op> {
  static constexpr char NAME[] = "single-block";
  static int plan(Planning &planning) {
    return is_tiny_reduction(planning.problem) ? SingleBlockReduce<Op>::plan(planning) : REFUSED;
  }
};

template <class Op> struct IndependentRows : IndependentRowsReduce<Op> {
  static constexpr char NAME[] = "independent rows";
  static int plan(Planning &planning) {
    if (!rows_are_independent(planning.problem, planning.gpu)) return REFUSED;
    return IndependentRowsReduce<Op>::plan(planning);
  }
};

template <class Op> struct OneBlockScan : BlockDrainingScan<Op> {
  static constexpr char NAME[] = "block-draining";
  static int plan(Planning &planning) {
    return is_tiny_scan(planning.problem) ? BlockDrainingScan<Op>::plan(planning) : REFUSED;
  }
};

template <class Op> struct OneWaveScan : FallbackScan<Op> {
  static constexpr char NAME[] = "fallback";
  static int plan(Planning &planning) {
    CB_TRY(FallbackScan<Op>::plan(planning));
    return is_one_wave(planning.plan) ? cudaSuccess : REFUSED;
  }
};

template <class Algorithm> struct Ticket : Algorithm {
  static constexpr char NAME[] = "ticket";
};
template <class Algorithm> struct ForColumns : Algorithm {
  static constexpr char NAME[] = "columns";
};
template <class Op> struct MergePath : MergePathReduce<Op> {
  static constexpr char NAME[] = "merge path";
};
template <class Op, class Input> struct Rows : RowScan<Op, Input> {
  static constexpr char NAME[] = "row scan";
};

} // namespace pick

template <class Op>
using AutoReduce = FirstToAccept<pick::SingleBlock<Op>, pick::Ticket<TicketReduce<Op>>>;
template <class Op>
using AutoRowsReduce =
    FirstToAccept<pick::IndependentRows<Op>, pick::SingleBlock<Op>, pick::Ticket<TicketReduce<Op>>>;
template <class Op> using AutoColumnReduce = FirstToAccept<pick::ForColumns<ColumnReduce<Op>>>;
template <class Op> using AutoRaggedReduce = FirstToAccept<pick::MergePath<Op>>;

// For equal rows, forwards and unconverted.
template <class Op>
using AutoScan =
    FirstToAccept<pick::OneBlockScan<Op>, pick::OneWaveScan<Op>, pick::Ticket<TicketScan<Op>>>;
template <class Op, class Input> using AutoRowScan = FirstToAccept<pick::Rows<Op, Input>>;
template <class Op, class Input>
using AutoColumnScan = FirstToAccept<pick::ForColumns<ColumnScan<Op, Input>>>;

} // namespace coopbench
