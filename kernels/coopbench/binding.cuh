// Fits a user's operator, input and output to one another, as the algorithms take them.
#pragma once

#include "coopbench/functors.cuh"

namespace coopbench {

// An operator whose algorithms take these in the place of pointers to its own types.
template <class Op, class In, class Out> struct Bound : Op {
  using Input = In;
  using Output = Out;
};

// An iterator's value_type, which unwraps a reference such as Thrust's, or else what it gives.
template <class Iterator, class = void> struct IteratorValue {
  using Type = std::decay_t<decltype(cuda::std::declval<const Iterator &>()[0])>;
};
template <class Iterator>
struct IteratorValue<Iterator, std::void_t<typename Iterator::value_type>> {
  using Type = typename Iterator::value_type;
};
template <class Iterator> using ReadAs = typename IteratorValue<Iterator>::Type;

// An iterator's values, transformed and converted as they are read.
template <class Item, class Iterator, class Transform> struct Transformed {
  using value_type = Item;
  Iterator iterator;
  Transform transform;

  __device__ Item operator[](int64_t i) const {
    return static_cast<Item>(transform(static_cast<ReadAs<Iterator>>(iterator[i])));
  }
};

// The kernels' view of an input whose items are stored as they are given to the operator.
template <class In> struct Stored {
  using Item = void;
};
template <class T> struct Stored<T *> {
  using Item = std::conditional_t<IS_PLANAR<std::remove_const_t<T>>, void, std::remove_const_t<T>>;
  static const T *input(const T *items) { return items; }
};
template <class A, class B> struct Stored<Zip<A, B>> {
  using Item = Zipped<A, B>;
  static Cursor<Zip<A, B>> input(Zip<A, B> arrays) { return {arrays}; }
};
template <class In> using StoredItem = typename Stored<In>::Item;

template <class Op, bool SCANS>
using WrittenBy = std::conditional_t<SCANS, ScannedOf<Op>, ResultOf<Op>>;

template <class Op, class In, class Out> struct Binding {
  Op op;
  In in;
  Out out;
};

// With pointers to the operator's own types, the kernels are the very ones that the benchmark has.
template <class Written, class Op, class In, class Out>
auto bind_output(const Op &op, In in, Out out) {
  if constexpr (!std::is_same_v<Out, Written *>)
    return Binding<Bound<Op, In, Cursor<Out>>, In, Cursor<Out>>{{op}, in, {out}};
  else if constexpr (!std::is_pointer_v<In>)
    return Binding<Bound<Op, In, Out>, In, Out>{{op}, in, out};
  else
    return Binding<Op, In, Out>{op, in, out};
}

template <bool SCANS, class Op, class In, class Out, class Transform = Unchanged>
auto bind_input(const Op &op, In in, Out out, Transform transform = {}) {
  using Item = ItemOf<Op>;
  using Written = WrittenBy<Op, SCANS>;
  if constexpr (std::is_same_v<StoredItem<In>, Item>)
    return bind_output<Written>(op, Stored<In>::input(in), out);
  else
    return bind_output<Written>(op, Cursor<Transformed<Item, In, Transform>>{{in, transform}}, out);
}

template <bool SCANS, class Op, class In, class Out> auto bind(const Op &op, In in, Out out) {
  return bind_input<SCANS>(op, in, out);
}

// What `finish` should give: the type that the output holds, if it tells.
template <class Out, class Accum, class Finish> struct Finished {
  using Type = std::conditional_t<std::is_same_v<Finish, Unchanged>, Accum, ReadAs<Out>>;
};
template <class T, class Accum, class Finish> struct Finished<T *, Accum, Finish> {
  using Type = T;
};

// Stored items are transformed where they are used, so they can be moved unseen. An iterator's are
// transformed at once, so its own type need not be a plain one.
template <bool SCANS, class Combine, class Accum, class Transform, class Finish, class In,
          class Out>
auto bind(const FunctorOperator<Combine, Accum, Transform, Finish> &op, In in, Out out) {
  using Result = typename Finished<Out, Accum, Finish>::Type;
  if constexpr (std::is_void_v<StoredItem<In>>) {
    using Fitted = FunctorOperator<Combine, Accum, Unchanged, Finish, Accum, Result>;
    return bind_input<SCANS>(Fitted{{}, op.combiner, op.neutral, {}, op.finisher}, in, out,
                             op.transform);
  } else {
    using Fitted = FunctorOperator<Combine, Accum, Transform, Finish, StoredItem<In>, Result>;
    return bind_input<SCANS>(Fitted{{}, op.combiner, op.neutral, op.transform, op.finisher}, in,
                             out);
  }
}

} // namespace coopbench
