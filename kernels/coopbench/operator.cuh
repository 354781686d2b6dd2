// What the algorithms need to know about an operator.
//
// An operator derives from Operator and defines two functions:
//
//   struct Xor : coopbench::Operator<uint32_t> {
//     __device__ uint32_t identity() const { return 0; }
//     __device__ uint32_t combine(uint32_t a, uint32_t b) const { return a ^ b; }
//   };
//
// `combine` gets the earlier value first. It must be associative, and `identity` must change
// nothing on either side of it. Every other member has a default below, which the operator may
// replace. An operator is passed to the kernels by value, so it may hold data.
#pragma once

#include "coopbench/convert.cuh"
#include "coopbench/iterator.cuh"

namespace coopbench {

template <class ItemType, class AccumType = ItemType, class ResultType = AccumType>
struct Operator {
  using Item = ItemType;     // what the input holds
  using Accum = AccumType;   // the accumulator, which `identity` gives and `combine` joins
  using Result = ResultType; // what a reduction writes
  // The pointers or Cursors that an algorithm is given. Bound, in binding.cuh, replaces them.
  using Input = const Item *;
  using Output = void;

  static_assert(std::is_trivially_copyable_v<Item> && std::is_default_constructible_v<Item> &&
                    alignof(Item) <= VECTOR_BYTES,
                "an item must be a plain type, aligned to at most 16 bytes");
  static_assert(std::is_trivially_copyable_v<Accum> && std::is_default_constructible_v<Accum>,
                "an accumulator must be a plain type");

  // Turns an item into an accumulator. Beyond an array's ends it may be given Item{}, and what
  // comes of that is dropped.
  __device__ Accum lift(Item item) const { return coopbench::convert<Accum>(item); }
  // Turns an accumulator into a scan's output, of any type. Reductions do not need it.
  __device__ Item lower(Accum value) const { return coopbench::convert<Item>(value); }
  // Turns an accumulator into a reduction's output. Scans do not need it.
  __device__ Result finish(Accum value) const { return coopbench::convert<Result>(value); }

  // Whether combine(a, b) equals combine(b, a). If so, neighbouring threads read neighbouring
  // vectors, which is faster. If not, an algorithm keeps the items in order or fails to compile.
  static constexpr bool COMMUTATIVE = false;

  // Each of the rest turns on a fast path, and promises the member that it names.

  // Item padding() const
  // An item that lifts to the identity. It fills vectors that pass an array's ends, which then need
  // no masks.
  static constexpr bool HAS_PADDING = false;

  // Accum reduce_vector(const Vector<Item> &) const
  // The aggregate of a vector's items, for example by packed instructions.
  static constexpr bool HAS_VECTOR_REDUCE = false;

  // Accum reduce_warp(Accum) const
  // Gives every lane the aggregate of all 32, as redux.sync does. It is called only from sm_80 on.
  static constexpr bool HAS_WARP_REDUCE = false;

  // void combine_atomically(Accum &target, Accum value) const
  // A relaxed atomic on global memory. AtomicReduce needs it.
  static constexpr bool HAS_ATOMIC = false;

  // struct Reducer
  // Takes the place of ThreadReducer, below, and so of `lift`. It is told the items' indices. The
  // operator must be commutative and have padding, and cannot scan. For ragged rows it also needs
  // Reducer::renumber.
  static constexpr bool HAS_REDUCER = false;

  // void follow(Result previous, uint32_t step)
  // Turns the operator into that of a later step, given the result of the step before. It may
  // change how items are lifted, but not `combine`. It allows ProblemShape::steps above 1.
  static constexpr bool HAS_STEPS = false;

  // Whether a reduction's kernel fits 32 registers a thread, so that an SM can hold more
  // threads. The compiler spills to local memory if that is untrue.
  static constexpr bool FITS_32_REGISTERS = false;
};

template <class Op> using ItemOf = typename Op::Item;
template <class Op> using AccumOf = typename Op::Accum;
template <class Op> using ResultOf = typename Op::Result;
template <class Op> using VectorOf = Vector<ItemOf<Op>>;
template <class Op>
using ScannedOf =
    decltype(cuda::std::declval<const Op &>().lower(cuda::std::declval<AccumOf<Op>>()));

template <class Op> using InputOf = typename Op::Input;
template <class Op, class T>
using OutputOf = std::conditional_t<std::is_void_v<typename Op::Output>, T *, typename Op::Output>;
template <class Op> using ReduceOutput = OutputOf<Op, ResultOf<Op>>;
template <class Op> using ScanOutput = OutputOf<Op, ScannedOf<Op>>;

// What stands in for the items beyond an array's ends. Unless it is padding, it must be masked.
template <class Op> __device__ ItemOf<Op> filler(const Op &op) {
  if constexpr (Op::HAS_PADDING)
    return op.padding();
  else
    return {};
}

// Combines COUNT of the values value(i) as a tree, which is shorter and rounds less than a chain.
template <int COUNT, int FIRST = 0, class Op, class Value>
__device__ AccumOf<Op> reduce_tree(const Op &op, Value value) {
  if constexpr (COUNT == 1)
    return value(FIRST);
  else
    return op.combine(reduce_tree<COUNT / 2, FIRST>(op, value),
                      reduce_tree<COUNT - (COUNT / 2), FIRST + (COUNT / 2)>(op, value));
}

template <class Op>
__device__ AccumOf<Op> reduce_pairwise(const Op &op, const VectorOf<Op> &vector) {
  return reduce_tree<VectorOf<Op>::ITEMS>(op, [&](int i) { return op.lift(vector.item(i)); });
}

template <class Op> __device__ AccumOf<Op> vector_reduce(const Op &op, const VectorOf<Op> &vector) {
  if constexpr (Op::HAS_VECTOR_REDUCE)
    return op.reduce_vector(vector);
  else
    return reduce_pairwise(op, vector);
}

// One thread's running partial in a reduction. Its vectors come in batches, in ascending order.
template <class Op> struct ThreadReducer {
  const Op &op;
  AccumOf<Op> partial = op.identity();

  // Lifts an item that lies in no whole vector. The last argument is its index in the row.
  static __device__ AccumOf<Op> lift(const Op &op, ItemOf<Op> item, uint64_t) {
    return op.lift(item);
  }

  // The aggregate that the same items would have if their indices were greater by some amount.
  static __device__ AccumOf<Op> renumber(const Op &, AccumOf<Op> aggregate, int64_t) {
    return aggregate;
  }

  // is_inside(k) is false if vector k of the batch is filler.
  template <class IsInside>
  __device__ void add(const Batch<ItemOf<Op>> &batch, IsInside is_inside) {
#pragma unroll
    for (int k = 0; k < THREAD_VECTORS; k++)
      if (Op::HAS_PADDING || is_inside(k))
        partial = op.combine(partial, vector_reduce(op, batch[k]));
  }

  // start_of(j) is the index in the row of the first item of this thread's jth vector.
  template <class StartOf> __device__ AccumOf<Op> result(StartOf) const { return partial; }
};

template <class Op, bool = Op::HAS_REDUCER> struct ReducerChoice {
  using Type = ThreadReducer<Op>;
};
template <class Op> struct ReducerChoice<Op, true> {
  static_assert(Op::COMMUTATIVE && Op::HAS_PADDING,
                "an operator with its own Reducer must be commutative and have padding");
  using Type = typename Op::Reducer;
};
template <class Op> using ReducerOf = typename ReducerChoice<Op>::Type;

// The indices first, first + step, ... that lie below end.
template <class Index> struct StridedRange {
  Index first, end, step;
};

// Which of `count` values fall to thread `rank` of `threads`. The threads of a commutative operator
// interleave. Otherwise each takes one run, so that combining the threads by rank keeps the order.
template <class Op, class Index>
__device__ StridedRange<Index> thread_share(Index count, Index rank, Index threads) {
  if constexpr (Op::COMMUTATIVE) {
    return {rank, count, threads};
  } else {
    const Index each = (count + threads - 1) / threads;
    return {rank * each, min((rank + 1) * each, count), 1};
  }
}

} // namespace coopbench
