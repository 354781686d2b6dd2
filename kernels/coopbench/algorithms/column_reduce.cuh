// column reduce: a reduction along any axis but the last.
//
// Each block reduces a part of some columns. If a column has several parts, their partials are
// columns too, and a second launch reduces those. Its strips are narrow, so that many blocks share
// what would take one block microseconds. The price is that launch, and loads of single items.
#pragma once

#include "coopbench/reduce.cuh"
#include "coopbench/short_columns.cuh"

namespace coopbench {

template <class Op> struct OfPartials : Operator<AccumOf<Op>, AccumOf<Op>, ResultOf<Op>> {
  using Accum = AccumOf<Op>;
  using Output = typename Op::Output;
  static constexpr bool COMMUTATIVE = Op::COMMUTATIVE;
  Op op;

  __device__ Accum identity() const { return op.identity(); }
  __device__ Accum combine(Accum a, Accum b) const { return op.combine(a, b); }
  __device__ ResultOf<Op> finish(Accum value) const { return op.finish(value); }
};

template <class Op>
__global__ __launch_bounds__(LARGE_BLOCK,
                             2) void reduce_columns(Op op, InputOf<Op> in, ReduceOutput<Op> out,
                                                    Columns columns, AccumOf<Op> *partials) {
  __shared__ Uninitialised<AccumOf<Op>[LARGE_BLOCK]> shared;
  const ColumnThread me(columns, blockIdx.x);
  const auto share = thread_share<Op>(me.count, me.lane, columns.lanes);
  const uint64_t first = me.first + share.first;
  wait_for_previous_kernel();
  AccumOf<Op> partial = op.identity();
  for_each_strided<ITEMS_IN_FLIGHT<ItemOf<Op>>>(
      in + me.index(columns, first), share.step * columns.stride, count_of(share),
      [&](unsigned i, ItemOf<Op> item) {
        partial = op.combine(partial, ReducerOf<Op>::lift(op, item, first + (i * share.step)));
      });
  partial = scan_lanes(op, columns, me.lane, partial, shared.get());
  if (me.count == 0 || me.lane < columns.lanes - 1) return;
  const uint64_t index = (((me.slab * columns.parts) + me.part) * columns.stride) + me.column;
  if (columns.parts == 1)
    out[index] = op.finish(partial);
  else
    partials[index] = partial;
}

template <class Op>
__global__ __launch_bounds__(SMALL_BLOCK) void reduce_short_columns(Op op, InputOf<Op> in,
                                                                    ReduceOutput<Op> out,
                                                                    ShortColumns columns) {
  AccumOf<Op> partials[THREAD_COLUMNS];
  for (auto &partial : partials) partial = op.identity();
  columns.walk(in, [&](int k, unsigned position, uint64_t, ItemOf<Op> item) {
    partials[k] = op.combine(partials[k], ReducerOf<Op>::lift(op, item, position));
  });
#pragma unroll
  for (int k = 0; k < THREAD_COLUMNS; k++)
    if (columns.has(k)) out[columns.number(k)] = op.finish(partials[k]);
}

template <class Op> struct ColumnReduce : NeedsNoPreparation {
  static int plan(Planning &planning) {
    auto &[problem, gpu, plan, refusal] = planning;
    if (reduces_short_columns(problem))
      return plan_short_columns(planning, reduce_short_columns<Op>);
    CB_TRY(plan_columns(planning, column_reduce_shape(problem, gpu)));
    if (plan.columns.parts > 1)
      plan.scratch_bytes = plan.columns.parts * problem.rows * sizeof(AccumOf<Op>);
    CB_TRY(plan_overlap(planning));
    return load_kernels({reduce_columns<Op>, reduce_columns<OfPartials<Op>>});
  }

  static int enqueue(const ReduceCall<Op> &call) {
    KernelLaunch launch(call, call.plan.grid);
    if (reduces_short_columns(call.problem))
      return launch(reduce_short_columns<Op>, call.op, call.in, call.out,
                    ShortColumns(call.problem, false));
    auto *partials = static_cast<AccumOf<Op> *>(call.scratch);
    CB_TRY(launch(reduce_columns<Op>, call.op, call.in, call.out,
                  Columns(call.problem, call.plan.columns), partials));
    if (call.plan.columns.parts == 1) return cudaSuccess;

    ProblemShape rest = call.problem;
    rest.n = rest.rows * call.plan.columns.parts;
    rest.item_bytes = sizeof *partials;
    const ColumnShape shape = column_partials_shape(rest);
    return KernelLaunch(call.stream, shape.blocks(), shape.block())
        .early(call.plan.overlaps)(reduce_columns<OfPartials<Op>>, OfPartials<Op>{{}, call.op},
                                   partials, call.out, Columns(rest, shape), nullptr);
  }
};

} // namespace coopbench
