// Reductions and scans with your own types and operator. docs/headers.md is the manual.
//
//   size_t bytes = 0;
//   void *scratch = nullptr;
//   coopbench::inclusive_scan(scratch, bytes, in, out, n, combine, identity, stream); // sets bytes
//   cudaMalloc(&scratch, bytes);
//   coopbench::inclusive_scan(scratch, bytes, in, out, n, combine, identity, stream); // queues it
//
// A call never allocates or waits, so a graph can capture it. Its parameters are:
//
//   scratch   Device memory, which calls that may overlap need one each of. If it is null, the call
//             only fills `sizing`.
//   sizing    A size_t, as in CUB: each call then plans afresh and zeroes its scratch. Or a Plan
//             (plan.cuh), which saves both.
//   in        A pointer, zip(a, b), or anything whose operator[] works on the device.
//   out       A pointer, or anything whose operator[] can be assigned. A reduction writes one
//             result for each row. A scan's may be `in`, if they point to types of one size.
//   shape     A count, or rows(), columns() or ragged(), perhaps reversed(): see extents.cuh.
//   op        From make_operator (functors.cuh), or derived from Operator (operator.cuh). The
//             `combine` and `identity` that make_operator takes may stand in its place.
#pragma once

#include "coopbench/collectives.cuh"
#include "coopbench/dispatch.cuh"
#include "coopbench/exact/dispatch.cuh"
#include "coopbench/float_ops.cuh"

namespace coopbench {

template <class Op> using IfOperator = std::enable_if_t<misuse::COMPILES<AccumOf, Op>, cudaError_t>;
template <class Op> using IfFunctor = std::enable_if_t<!misuse::COMPILES<AccumOf, Op>, cudaError_t>;

// Combines all the items of each row. An empty row gives the identity.
template <class Sizing, class In, class Out, class Shape, class Op>
IfOperator<Op> reduce(void *scratch, Sizing &sizing, In in, Out out, Shape shape, Op op,
                      cudaStream_t stream = nullptr) {
  return coopbench::dispatch<Task::REDUCE>(scratch, sizing, in, out, shape, op, stream);
}

template <class Sizing, class In, class Out, class Shape, class Combine,
          class Identity = misuse::NoIdentity>
IfFunctor<Combine> reduce(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                          Combine combine, Identity identity = {}, cudaStream_t stream = nullptr) {
  return coopbench::dispatch<Task::REDUCE>(scratch, sizing, in, out, shape, combine, identity,
                                           stream);
}

template <class Sizing, class In, class Out, class Shape, class Combine, class Transform,
          class Identity>
cudaError_t transform_reduce(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                             Combine combine, Transform transform, Identity identity,
                             cudaStream_t stream = nullptr) {
  return coopbench::reduce(scratch, sizing, in, out, shape,
                           coopbench::make_operator(combine, identity, transform), stream);
}

// Output i combines its row's items up to and with item i.
template <class Sizing, class In, class Out, class Shape, class Op>
IfOperator<Op> inclusive_scan(void *scratch, Sizing &sizing, In in, Out out, Shape shape, Op op,
                              cudaStream_t stream = nullptr) {
  return coopbench::dispatch<Task::INCLUSIVE_SCAN>(scratch, sizing, in, out, shape, op, stream);
}

template <class Sizing, class In, class Out, class Shape, class Combine,
          class Identity = misuse::NoIdentity>
IfFunctor<Combine> inclusive_scan(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                                  Combine combine, Identity identity = {},
                                  cudaStream_t stream = nullptr) {
  return coopbench::dispatch<Task::INCLUSIVE_SCAN>(scratch, sizing, in, out, shape, combine,
                                                   identity, stream);
}

// Output i combines its row's items before item i, so a row's first is the identity.
template <class Sizing, class In, class Out, class Shape, class Op>
IfOperator<Op> exclusive_scan(void *scratch, Sizing &sizing, In in, Out out, Shape shape, Op op,
                              cudaStream_t stream = nullptr) {
  return coopbench::dispatch<Task::EXCLUSIVE_SCAN>(scratch, sizing, in, out, shape, op, stream);
}

template <class Sizing, class In, class Out, class Shape, class Combine,
          class Identity = misuse::NoIdentity>
IfFunctor<Combine> exclusive_scan(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                                  Combine combine, Identity identity = {},
                                  cudaStream_t stream = nullptr) {
  return coopbench::dispatch<Task::EXCLUSIVE_SCAN>(scratch, sizing, in, out, shape, combine,
                                                   identity, stream);
}

// Sums of floats whose every output is the true sum, rounded once to nearest even. They take
// pointers, and a count or rows(). A sum of 16-bit items is a float.
template <class Sizing, class In, class Out, class Shape>
cudaError_t exact_sum(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                      cudaStream_t stream = nullptr) {
  return coopbench::dispatch_exact<Task::REDUCE>(scratch, sizing, in, out, shape, stream);
}

template <class Sizing, class In, class Out, class Shape>
cudaError_t exact_inclusive_sum(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                                cudaStream_t stream = nullptr) {
  return coopbench::dispatch_exact<Task::INCLUSIVE_SCAN>(scratch, sizing, in, out, shape, stream);
}

template <class Sizing, class In, class Out, class Shape>
cudaError_t exact_exclusive_sum(void *scratch, Sizing &sizing, In in, Out out, Shape shape,
                                cudaStream_t stream = nullptr) {
  return coopbench::dispatch_exact<Task::EXCLUSIVE_SCAN>(scratch, sizing, in, out, shape, stream);
}

} // namespace coopbench
