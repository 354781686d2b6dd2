// The hooks of strategy.h for an operator, through CUB. Iterators apply its lift and its finish.
#pragma once

#include "coopbench/plugin/arrays.cuh"
#include "coopbench/plugin/converting_output.cuh"
#include "coopbench/plugin/row_of.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench::plugin {

template <class Op> struct Combine {
  Op op;
  __device__ AccumOf<Op> operator()(AccumOf<Op> a, AccumOf<Op> b) const { return op.combine(a, b); }
};
template <class Op> struct Lift {
  Op op;
  __device__ AccumOf<Op> operator()(ItemOf<Op> item) const { return op.lift(item); }
};
template <class Op, class In> struct LiftAt {
  Op op;
  In in;
  __device__ AccumOf<Op> operator()(int index) const { return op.lift(in[index]); }
};
template <class Op> struct Finish {
  Op op;
  __device__ ResultOf<Op> operator()(AccumOf<Op> value) const { return op.finish(value); }
};
template <class Op> struct Lower {
  Op op;
  __device__ ScannedOf<Op> operator()(AccumOf<Op> value) const { return op.lower(value); }
};
struct TimesLength {
  int length;
  __host__ __device__ int operator()(int row) const { return row * length; }
};

// CUB 3.0 passes a struct between a scan's tiles with fences, and an integer without.
template <class Op> struct AsInteger : Operator<ItemOf<Op>, uint64_t> {
  using Unpacked = AccumOf<Op>;
  Op op;

  uint64_t identity() const { return coopbench::bit_cast<uint64_t>(op.identity()); }
  __device__ uint64_t combine(uint64_t a, uint64_t b) const {
    return coopbench::bit_cast<uint64_t>(
        op.combine(coopbench::bit_cast<Unpacked>(a), coopbench::bit_cast<Unpacked>(b)));
  }
  __device__ uint64_t lift(ItemOf<Op> item) const {
    return coopbench::bit_cast<uint64_t>(op.lift(item));
  }
  __device__ ScannedOf<Op> lower(uint64_t value) const {
    return op.lower(coopbench::bit_cast<Unpacked>(value));
  }
};

template <class Op> auto fastest_to_scan(const Op &op) {
  if constexpr (sizeof(AccumOf<Op>) == sizeof(uint64_t) && std::is_class_v<AccumOf<Op>>)
    return AsInteger<Op>{{}, op};
  else
    return op;
}

// One call into CUB. With no storage it only sets `bytes`, as CUB's own functions do.
template <class Op, class In> struct CubOperatorCall {
  Op op;
  In in;
  int n, rows;
  void *storage;
  size_t &bytes;
  cudaStream_t stream;

  template <class T> int reduce(T *results) const {
    const ConvertingOutput<AccumOf<Op>, T, Finish<Op>> out{results, {op}};
    if (rows > 1) return reduce_rows(out);
#if CUB_VERSION >= 200400
    // This one reads an array by vectors.
    if constexpr (std::is_pointer_v<In>)
      return cub::DeviceReduce::TransformReduce(storage, bytes, in, out, n, Combine<Op>{op},
                                                Lift<Op>{op}, op.identity(), stream);
    else
#endif
      return cub::DeviceReduce::Reduce(storage, bytes, lifted(), out, n, Combine<Op>{op},
                                       op.identity(), stream);
  }

  template <class T> int scan(T *outputs, bool inclusive) const {
    using cub::DeviceScan;
    const ConvertingOutput<AccumOf<Op>, T, Lower<Op>> out{outputs, {op}};
    const Combine<Op> combine{op};
    if (rows == 1)
      return inclusive
                 ? DeviceScan::InclusiveScan(storage, bytes, lifted(), out, combine, n, stream)
                 : DeviceScan::ExclusiveScan(storage, bytes, lifted(), out, combine, op.identity(),
                                             n, stream);
    const auto keys =
        thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0), RowOf(n / rows));
    const cuda::std::equal_to<> same;
    return inclusive ? DeviceScan::InclusiveScanByKey(storage, bytes, keys, lifted(), out, combine,
                                                      n, same, stream)
                     : DeviceScan::ExclusiveScanByKey(storage, bytes, keys, lifted(), out, combine,
                                                      op.identity(), n, same, stream);
  }

private:
  auto lifted() const {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                           LiftAt<Op, In>{op, in});
  }

  template <class Out> int reduce_rows(Out out) const {
#if CUB_VERSION >= 300100
    return cub::DeviceSegmentedReduce::Reduce(storage, bytes, lifted(), out, rows, n / rows,
                                              Combine<Op>{op}, op.identity(), stream);
#else
    const auto starts =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), TimesLength{n / rows});
    return cub::DeviceSegmentedReduce::Reduce(storage, bytes, lifted(), out, rows, starts,
                                              starts + 1, Combine<Op>{op}, op.identity(), stream);
#endif
  }
};

// For equal rows. FLAGS has the jobs to compile. CUB needs Op<T>::identity() on the host.
template <template <class...> class Op, unsigned FLAGS, class... Types> class CubHooks {
public:
  static int plan(const cb_problem *problem, const cb_device *, cb_plan *plan) {
    if (cb_special_needs(problem))
      return skip(*plan, "this build calls CUB with this operator only on equal rows, forwards");
    if (problem->n > INT32_MAX)
      return skip(*plan, "this build calls CUB with this operator only for n below 2^31");
    if (problem->algo == CB_REDUCE && !(Op<Types>::COMMUTATIVE && ...))
      return skip(*plan, "CUB reduces only with a commutative operator");
    return call(*problem, cb_buffers{}, plan->scratch_bytes);
  }

  static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    size_t bytes = plan->scratch_bytes;
    return call(*problem, *buffers, bytes);
  }

private:
  static int call(const cb_problem &problem, const cb_buffers &buffers, size_t &bytes) {
    return with_arrays<Op, Types...>(
        problem, buffers, [&](auto op, auto in, auto *reduced, auto *scanned) -> int {
          const auto with = [&](auto chosen) {
            return CubOperatorCall<decltype(chosen), decltype(in)>{
                chosen,
                in,
                static_cast<int>(problem.n),
                static_cast<int>(problem.segments),
                buffers.scratch,
                bytes,
                static_cast<cudaStream_t>(buffers.stream)};
          };
          if constexpr ((FLAGS & CB_CAN_REDUCE) != 0)
            if (problem.algo == CB_REDUCE) return with(op).reduce(reduced);
          if constexpr ((FLAGS & CB_CAN_SCAN) != 0)
            return with(fastest_to_scan(op)).scan(scanned, problem.algo == CB_INCLUSIVE_SCAN);
          return cudaErrorNotSupported;
        });
  }
};

} // namespace coopbench::plugin
