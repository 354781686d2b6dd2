// An Operator from plain functors or lambdas, as CUB takes them.
#pragma once

#include "coopbench/operator.cuh"

#include <cuda/functional>
#include <cuda/std/functional>

namespace coopbench {

// The transform that does nothing.
struct Unchanged {
  template <class T> __host__ __device__ T operator()(const T &value) const { return value; }
};

template <class Combine> struct Commutative {
  Combine combine;

  template <class T> __device__ T operator()(const T &a, const T &b) const { return combine(a, b); }
};

// Promises that combine(a, b) equals combine(b, a), which makes a reduction faster.
template <class Combine> Commutative<Combine> commutative(Combine combine) { return {combine}; }

template <class Combine, class Accum> constexpr bool COMMUTES = false;
template <class Combine, class Accum> constexpr bool COMMUTES<Commutative<Combine>, Accum> = true;
template <class T, class Accum>
constexpr bool COMMUTES<cuda::std::plus<T>, Accum> = std::is_arithmetic_v<Accum>;
#if CCCL_VERSION >= 2008000
template <class T, class Accum>
constexpr bool COMMUTES<cuda::minimum<T>, Accum> = std::is_arithmetic_v<Accum>;
template <class T, class Accum>
constexpr bool COMMUTES<cuda::maximum<T>, Accum> = std::is_arithmetic_v<Accum>;
#endif

// binding.cuh gives it the items of a call's input, and the results of its output.
template <class Combine, class Accum, class Transform, class Finish, class Item = Accum,
          class Result = Accum>
struct FunctorOperator : Operator<Item, Accum, Result> {
  static constexpr bool COMMUTATIVE = COMMUTES<Combine, Accum>;

  Combine combiner;
  Accum neutral;
  Transform transform;
  Finish finisher;

  __host__ __device__ Accum identity() const { return neutral; }
  __device__ Accum combine(Accum a, Accum b) const { return combiner(a, b); }
  __device__ Accum lift(Item item) const { return static_cast<Accum>(transform(item)); }
  __device__ Result finish(Accum value) const { return static_cast<Result>(finisher(value)); }
  __device__ Result lower(Accum value) const { return finish(value); }
};

// `combine` gets the earlier value first, and must be associative. `identity` changes nothing on
// either side of it, and its type is the accumulator's. `transform` turns an item into an
// accumulator, and `finish` an accumulator into an output.
template <class Combine, class Accum, class Transform = Unchanged, class Finish = Unchanged>
FunctorOperator<Combine, Accum, Transform, Finish>
make_operator(Combine combine, Accum identity, Transform transform = {}, Finish finish = {}) {
  return {{}, combine, identity, transform, finish};
}

} // namespace coopbench
