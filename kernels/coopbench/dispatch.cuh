// From a call of coopbench.cuh to the algorithm for its shape.
#pragma once

#include "coopbench/algorithms/auto.cuh"
#include "coopbench/misuse.cuh"
#include "coopbench/plan.cuh"

namespace coopbench {

enum class Task { REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN };

template <class In, class Shape> ProblemShape problem_for(const In &in, const Shape &shape) {
  ProblemShape problem{shape.n, shape.rows, ITEM_BYTES<ValueOf<In>>, lead_bytes(in)};
  problem.stride = shape.stride;
  problem.ragged = Shape::LAYOUT == Layout::RAGGED;
  return problem;
}

template <class Shape> bool is_possible(const Shape &shape) {
  return shape.n <= MOST_ITEMS && shape.rows <= MOST_ROWS && (shape.n == 0 || shape.rows > 0);
}

// The algorithms need at least one item.
template <class Op> __global__ void reduce_empty_rows(Op op, ReduceOutput<Op> out, uint64_t rows) {
  const uint64_t row = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (row < rows) out[row] = op.finish(op.identity());
}

template <class Op, Layout LAYOUT>
using ReduceFor = std::conditional_t<
    LAYOUT == Layout::FLAT, AutoReduce<Op>,
    std::conditional_t<
        LAYOUT == Layout::ROWS, AutoRowsReduce<Op>,
        std::conditional_t<LAYOUT == Layout::COLUMNS, AutoColumnReduce<Op>, AutoRaggedReduce<Op>>>>;

template <class Sizing, class Op, class In, class Out, class Shape>
int dispatch_reduce(void *scratch, Sizing &sizing, const Binding<Op, In, Out> &bound,
                    const Shape &shape, cudaStream_t stream) {
  using Algorithm = ReduceFor<Op, Shape::LAYOUT>;
  const auto enqueue = [&](const CallContext &context) -> int {
    if (shape.n > 0)
      return Algorithm::enqueue(
          ReduceCall<Op>{context, bound.op, bound.in, bound.out, shape.offsets});
    if (shape.rows == 0) return cudaSuccess;
    return KernelLaunch(stream, divide_up(shape.rows, SMALL_BLOCK),
                        SMALL_BLOCK)(reduce_empty_rows<Op>, bound.op, bound.out, shape.rows);
  };
  return plan_or_run<Algorithm>(scratch, sizing, problem_for(bound.in, shape), stream, enqueue);
}

// `in` gives the operator's items, or is a pointer to narrower numbers.
template <class Sizing, class Op, class In, class Out, class Shape>
int dispatch_scan(void *scratch, Sizing &sizing, const Binding<Op, In, Out> &bound,
                  const Shape &shape, bool exclusive, cudaStream_t stream) {
  using Input = StoredLike<In>;
  constexpr bool IS_PLAIN = std::is_same_v<In, InputOf<Op>> && !Shape::REVERSED &&
                            (Shape::LAYOUT == Layout::FLAT || Shape::LAYOUT == Layout::ROWS);
  using Algorithm =
      std::conditional_t<IS_PLAIN, AutoScan<Op>,
                         std::conditional_t<Shape::LAYOUT == Layout::COLUMNS,
                                            AutoColumnScan<Op, Input>, AutoRowScan<Op, Input>>>;
  const auto enqueue = [&](const CallContext &context) -> int {
    if (shape.n == 0) return cudaSuccess;
    if constexpr (IS_PLAIN)
      return Algorithm::enqueue(ScanCall<Op>{context, bound.op, bound.in, bound.out, exclusive});
    else
      return Algorithm::enqueue(ShapedScanCall<Op, Input>{
          context, bound.op, bound.in, bound.out, exclusive, Shape::REVERSED, shape.offsets});
  };
  return plan_or_run<Algorithm>(scratch, sizing, problem_for(bound.in, shape), stream, enqueue);
}

// Whether a scan only converts numbers to wider ones, such as flags to offsets. A thread then
// cannot hold the outputs of a whole vector, so it takes the items in parts.
template <class Op, class In, class Out> constexpr bool WIDENS = false;
template <class Combine, class T, class Narrow>
constexpr bool WIDENS<FunctorOperator<Combine, T, Unchanged, Unchanged>, Narrow *, T *> =
    std::is_arithmetic_v<T> && IS_SCALAR<Narrow> && sizeof(Narrow) < sizeof(T);

template <Task TASK, class Sizing, class In, class Out, class Shape, class Op>
cudaError_t dispatch(void *scratch, Sizing &sizing, In in, Out out, Shape shape, const Op &op,
                     cudaStream_t stream) {
  constexpr bool SCANS = TASK != Task::REDUCE;
  int status = cudaErrorInvalidValue;
  if constexpr (misuse::is_sound_call<SCANS, Sizing, Op, In, Out, Shape>()) {
    const auto extents = extents_of(shape);
    constexpr bool EXCLUSIVE = TASK == Task::EXCLUSIVE_SCAN;
    if (!is_possible(extents)) return cudaErrorInvalidValue;
    if constexpr (!SCANS)
      status =
          dispatch_reduce(scratch, sizing, coopbench::bind<false>(op, in, out), extents, stream);
    else if constexpr (WIDENS<Op, In, Out>)
      status = dispatch_scan(scratch, sizing, Binding<Op, const ValueOf<In> *, Out>{op, in, out},
                             extents, EXCLUSIVE, stream);
    else
      status = dispatch_scan(scratch, sizing, coopbench::bind<true>(op, in, out), extents,
                             EXCLUSIVE, stream);
  }
  return static_cast<cudaError_t>(status);
}

// For the arguments of a call that follow its shape: an Operator and a stream, or a functor, its
// identity and a stream.
template <Task TASK, class Sizing, class In, class Out, class Shape, class Combine, class Identity>
cudaError_t dispatch(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                     const Combine &combine, const Identity &identity, cudaStream_t stream) {
  if constexpr (misuse::is_sound_shape<Shape>())
    if constexpr (misuse::is_sound_functor<Combine, Identity>())
      return coopbench::dispatch<TASK>(scratch, sizing, in, out, shape,
                                       coopbench::make_operator(combine, identity), stream);
  return cudaErrorInvalidValue;
}

} // namespace coopbench
