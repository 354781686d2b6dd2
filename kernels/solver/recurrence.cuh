// Conjugate gradient with one reduction an iteration, after Chronopoulos and Gear.
//
// The textbook reduces r.r to get p, and then p.Ap. But p = r + beta p' is conjugate to the earlier
// p', so p.Ap = r.Ar - beta^2 p'.Ap'. One reduction of r.r and r.Ar thus gives both coefficients.
#pragma once

#include "coopbench/warp.cuh"
#include "strategy.h"

namespace coopbench::solver {

template <class T> struct alignas(2 * sizeof(T)) Dots {
  T rr, rar;
};

#if __CUDA_ARCH__ == 900
// Two of Hopper's matrix products by ones add up a warp's doubles sooner than five shuffles do.
inline __device__ double add_lanes(double value) {
  const auto multiply = [](double a, double b) {
    double2 product;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %4};"
                 : "=d"(product.x), "=d"(product.y)
                 : "d"(a), "d"(b), "d"(0.0));
    return product;
  };
  const double2 fours = multiply(1, value);
  return multiply(fours.x + fours.y, 1).x;
}
#endif

template <class T> struct AddDots : Operator<Dots<T>> {
  static constexpr bool COMMUTATIVE = true, HAS_WARP_REDUCE = true;

  __device__ Dots<T> identity() const { return {0, 0}; }
  __device__ Dots<T> combine(Dots<T> a, Dots<T> b) const { return {a.rr + b.rr, a.rar + b.rar}; }
  __device__ Dots<T> reduce_warp(Dots<T> dots) const {
#if __CUDA_ARCH__ == 900
    if constexpr (sizeof(T) == 8) return {add_lanes(dots.rr), add_lanes(dots.rar)};
#endif
    return group_reduce(*this, dots, WARP_THREADS);
  }
};

// What an iteration needs from the one before. It is all zeros before the first.
template <class T> struct alignas(4 * sizeof(T)) History {
  T alpha, rr_inverse, pap;
};

template <class T> __device__ bool can_move(T rr, T pap) {
  return rr > static_cast<T>(cb_cg_least_dot(sizeof(T) == 8 ? CB_F64 : CB_F32)) && pap > 0;
}

// An iteration: p = r + beta p, x += alpha p, r -= alpha Ap.
template <class T> struct Iteration {
  T alpha = 0, beta = 0, rr = 1, pap = 0;

  Iteration() = default;
  __device__ Iteration(const History<T> &before, Dots<T> dots)
      : beta(dots.rr * before.rr_inverse), rr(dots.rr), pap(dots.rar - (beta * beta * before.pap)) {
    alpha = rr / pap;
    if (moves()) return;
    alpha = beta = 0;
    pap = NAN; // so that no later iteration moves
  }

  __device__ bool moves() const { return can_move(rr, pap); }
  __device__ History<T> history() const { return {alpha, 1 / rr, pap}; }
};

// A point of A v. Its order of operations is fixed, so that two threads get the same bits.
template <class T> __device__ T stencil(T centre, T north, T south, T west, T east) {
  return fma(T{4}, centre, -((north + south) + (west + east)));
}

} // namespace coopbench::solver
