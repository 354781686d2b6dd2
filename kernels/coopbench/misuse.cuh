// Turns a mistake in the types of a call of coopbench.cuh into one static_assert, and no other
// error.
#pragma once

#include "coopbench/binding.cuh"
#include "coopbench/builtin_ops.cuh"
#include "coopbench/plan.cuh"

namespace coopbench::misuse {

// A block keeps hundreds of them in shared memory.
constexpr size_t LARGEST_VALUE = 64;

// What stands for an identity that was left out.
struct NoIdentity {};

template <class, template <class...> class Expression, class... Arguments>
struct Compiles : std::false_type {};
template <template <class...> class Expression, class... Arguments>
struct Compiles<std::void_t<Expression<Arguments...>>, Expression, Arguments...> : std::true_type {
};
template <template <class...> class Expression, class... Arguments>
constexpr bool COMPILES = Compiles<void, Expression, Arguments...>::value;

template <class T> using Index = decltype(cuda::std::declval<const T &>()[0]);
template <class Op> using Identity = decltype(cuda::std::declval<const Op &>().identity());
template <class Op>
using Combination = decltype(static_cast<AccumOf<Op>>(cuda::std::declval<const Op &>().combine(
    cuda::std::declval<AccumOf<Op>>(), cuda::std::declval<AccumOf<Op>>())));
template <class Op>
using Lifting = decltype(cuda::std::declval<const Op &>().lift(cuda::std::declval<ItemOf<Op>>()));
template <class Op>
using Finishing =
    decltype(cuda::std::declval<const Op &>().finish(cuda::std::declval<AccumOf<Op>>()));
template <class To, class From> using Cast = decltype(static_cast<To>(cuda::std::declval<From>()));
template <class Out, class T>
using Assignment = decltype(cuda::std::declval<Index<Out>>() = cuda::std::declval<T>());

// Whether the operator keeps the default of that member.
template <class Op> using BaseOf = Operator<ItemOf<Op>, AccumOf<Op>, ResultOf<Op>>;
template <class Op>
using PlainFinish =
    std::enable_if_t<std::is_same_v<decltype(&Op::finish), decltype(&BaseOf<Op>::finish)>>;
template <class Op>
using PlainLower =
    std::enable_if_t<std::is_same_v<decltype(&Op::lower), decltype(&BaseOf<Op>::lower)>>;

// The host sees only a stand-in for a __device__ lambda, so the device's pass checks those.
template <class Functor>
constexpr bool IS_STAND_IN =
#if defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDA_ARCH__)
    __nv_is_extended_device_lambda_closure_type(Functor) ||
#endif
    false;

template <class Functor, class... Arguments>
using Returned =
    decltype(cuda::std::declval<const Functor &>()(cuda::std::declval<Arguments>()...));
template <class To, class Functor, class... Arguments>
using Call = Cast<To, Returned<Functor, Arguments...>>;
template <class To, class Functor, class... Arguments>
constexpr bool GIVES = IS_STAND_IN<Functor> || COMPILES<Call, To, Functor, Arguments...>;
template <class To, class Functor, class... Arguments>
constexpr bool GIVES<To, Commutative<Functor>, Arguments...> = GIVES<To, Functor, Arguments...>;

// A container has an operator[] too, but would be copied to the kernel.
template <class T>
constexpr bool IS_ITERATOR = COMPILES<Index, T> && std::is_trivially_destructible_v<T>;

template <class T>
constexpr bool IS_PLAIN = std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
                          sizeof(T) <= LARGEST_VALUE && alignof(T) <= VECTOR_BYTES;

template <class T>
constexpr bool IS_FLOAT =
    std::is_floating_point_v<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;
template <class From, class To>
constexpr bool TRUNCATES = IS_FLOAT<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>;
template <class From, class To>
constexpr bool NARROWS =
    TRUNCATES<From, To> ||
    (sizeof(From) > sizeof(To) && !std::is_same_v<To, bool> &&
     ((IS_FLOAT<From> && IS_FLOAT<To>) || (std::is_integral_v<From> && std::is_integral_v<To>)));

template <class Accum, class Transform, class Value> constexpr bool loses_bits() {
  if constexpr (std::is_same_v<Transform, Unchanged>)
    return NARROWS<Value, Accum>;
  else if constexpr (IS_STAND_IN<Transform>)
    return false;
  else
    return TRUNCATES<std::decay_t<Returned<Transform, Value>>, Accum>;
}

// Ends the function at the first condition that fails.
#define CB_REQUIRE(condition, message)                                                             \
  if constexpr (!(condition)) {                                                                    \
    static_assert(condition, "coopbench: " message);                                               \
    return false;                                                                                  \
  } else

template <class Shape> constexpr bool is_sound_shape() {
  static_assert(IS_EXTENTS<Shape>, "coopbench: the shape follows the output, and is an integer or "
                                   "comes from rows, columns or ragged");
  return IS_EXTENTS<Shape>;
}

template <class Combine, class Accum> constexpr bool is_sound_functor() {
  // clang-format off
  CB_REQUIRE((!std::is_same_v<Accum, NoIdentity> && !std::is_same_v<Accum, cudaStream_t>),
             "a functor must be followed by its identity, before the stream")
  CB_REQUIRE(IS_PLAIN<Accum>,
             "an accumulator must be trivially copyable, default constructible, and at most 64 bytes aligned to 16")
  CB_REQUIRE((GIVES<Accum, Combine, Accum, Accum>),
             "the operator must be const, take two values of the identity's type and return one")
  CB_REQUIRE((!std::is_pointer_v<Combine>),
             "a kernel cannot call through a function pointer: pass a functor or a lambda")
  return true;
  // clang-format on
}

template <bool SCANS, class Op, class In, class Out> struct Fit {
  static constexpr bool is_sound() {
    // clang-format off
    CB_REQUIRE((COMPILES<Identity, Op> && COMPILES<Combination, Op>),
               "an Operator must define identity() const and combine(a, b) const")
    CB_REQUIRE((COMPILES<Lifting, Op> && COMPILES<Finishing, Op> && COMPILES<ScannedOf, Op>),
               "an Operator's lift, finish and lower must be const")
    CB_REQUIRE(IS_PLAIN<ItemOf<Op>> && IS_PLAIN<AccumOf<Op>>,
               "an item and an accumulator must each be at most 64 bytes aligned to 16")
    CB_REQUIRE(!SCANS || !Op::HAS_REDUCER, "an operator that finds an index cannot scan")
    CB_REQUIRE((!SCANS || COMPILES<PlainFinish, Op> || !COMPILES<PlainLower, Op>),
               "a scan's outputs come from lower, not finish: this Operator must define it too")
    CB_REQUIRE((COMPILES<Cast, ItemOf<Op>, ReadAs<In>>),
               "the input's values do not convert to the operator's Item")
    CB_REQUIRE((!NARROWS<ReadAs<In>, ItemOf<Op>>), "the operator's Item would narrow the input's values")
    CB_REQUIRE((COMPILES<Assignment, Out, WrittenBy<Op, SCANS>>), "the output cannot be assigned the results")
    return true;
    // clang-format on
  }
};

template <bool SCANS, class Combine, class Accum, class Transform, class Finish, class In,
          class Out>
struct Fit<SCANS, FunctorOperator<Combine, Accum, Transform, Finish>, In, Out> {
  static constexpr bool is_sound() {
    using Value = ReadAs<In>;
    using Result = typename Finished<Out, Accum, Finish>::Type;
    constexpr bool TRANSFORMS = !std::is_same_v<Transform, Unchanged>;
    constexpr bool FINISHES = !std::is_same_v<Finish, Unchanged>;
    if constexpr (!is_sound_functor<Combine, Accum>()) {
      return false;
    } else {
      // clang-format off
      CB_REQUIRE(std::is_void_v<StoredItem<In>> || IS_PLAIN<Value>,
                 "an item must be trivially copyable, default constructible, and at most 64 bytes aligned to 16")
      CB_REQUIRE((TRANSFORMS || COMPILES<Cast, Accum, Value>),
                 "the input's values do not convert to the identity's type: give a transform")
      CB_REQUIRE((GIVES<Accum, Transform, Value>),
                 "the transform must be const, take one of the input's values and return the identity's type")
      CB_REQUIRE((!loses_bits<Accum, Transform, Value>()),
                 "the identity's type is the accumulator's, and would narrow the items: write 0.0f for floats, not 0")
      CB_REQUIRE(!std::is_void_v<Result>, "with a finish, the output must be a pointer or have a value_type")
      CB_REQUIRE((!FINISHES || GIVES<Result, Finish, Accum>),
                 "finish must be const, take a value of the identity's type and return the output's")
      CB_REQUIRE((GIVES<Result, Finish, Accum> && COMPILES<Assignment, Out, Result>),
                 "the output cannot be assigned the results")
      return true;
      // clang-format on
    }
  }
};

#define CB_REQUIRE_SIZING                                                                          \
  CB_REQUIRE((std::is_same_v<Sizing, size_t> || std::is_same_v<const Sizing, const Plan>),         \
             "the scratch must be followed by a size_t variable or a Plan")

template <bool SCANS, class Sizing, class Op, class In, class Out, class Shape>
constexpr bool is_sound_call() {
  // clang-format off
  CB_REQUIRE_SIZING
  CB_REQUIRE(IS_ITERATOR<In>, "the input must be a pointer to items or a random-access iterator")
  CB_REQUIRE(IS_ITERATOR<Out>, "the output must be a pointer to results or a random-access iterator")
  if constexpr (!is_sound_shape<Shape>()) return false; else
  CB_REQUIRE(SCANS || !decltype(extents_of(cuda::std::declval<Shape>()))::REVERSED, "only a scan can be reversed")
  return Fit<SCANS, Op, In, Out>::is_sound();
  // clang-format on
}

template <bool SCANS, class Sizing, class In, class Out, class Shape>
constexpr bool is_sound_exact_call() {
  using Item = std::remove_const_t<std::remove_pointer_t<In>>;
  // clang-format off
  CB_REQUIRE_SIZING
  CB_REQUIRE((std::is_pointer_v<In> && IS_FLOAT<Item> && !std::is_same_v<Item, long double>),
             "an exact sum's input must be a pointer to float, double, __half or __nv_bfloat16")
  CB_REQUIRE((!SCANS || std::is_same_v<Out, Item *>),
             "an exact scan's output must be a pointer to the input's type")
  CB_REQUIRE((SCANS || std::is_same_v<Out, Widened<Item> *>),
             "an exact sum's output must be a pointer to float, or to double for doubles")
  CB_REQUIRE((std::is_integral_v<Shape> || std::is_same_v<Shape, Extents<Layout::ROWS>>),
             "an exact sum's shape is an integer or comes from rows: it cannot be columns, ragged or reversed")
  return true;
  // clang-format on
}

#undef CB_REQUIRE_SIZING
#undef CB_REQUIRE

} // namespace coopbench::misuse
