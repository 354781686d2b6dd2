// The exact sums of coopbench.cuh, built with --use_fast_math, against 128-bit integers.
#include "public_calls.cuh"

#include <cmath>
#include <limits>

// Whole numbers of 2^unit, of up to 24 bits and `spread` more, so that their sums must round.
template <class T, class Shape>
static void check_exact_calls(const std::string &name, CountsByName &counts,
                              const ShapeCase<Shape> &which, int unit, int spread) {
  const auto rounded = [=](__int128_t whole) { return std::ldexp(static_cast<T>(whole), unit); };
  std::vector<T> items;
  std::vector<T> totals;
  std::vector<T> through;
  std::vector<T> before;
  std::mt19937 random(which.n);
  for (uint64_t row = 0; row < which.rows; row++) {
    __int128_t sum = 0;
    for (uint64_t i = 0; i < which.length(row); i++) {
      const __int128_t scale = __int128_t{1} << random() % (spread + 1);
      const __int128_t term = (static_cast<int32_t>(random()) / 256) * scale;
      items.push_back(rounded(term));
      before.push_back(rounded(sum));
      sum += term;
      through.push_back(rounded(sum));
    }
    totals.push_back(rounded(sum));
  }

  const DeviceCopy in(items, spread % 4);
  const auto check = [&](const char *job, const std::vector<T> &expected, auto call) {
    const GuardedArray<T> out(expected.size(), spread % 4);
    check_both_ways(name + job, counts[name + job], out, expected,
                    [&](void *scratch, auto &sizing, cudaStream_t stream) {
                      return call(scratch, sizing, in.data(), out.data(), which.shape, stream);
                    });
  };
  check(" reduce", totals, [](auto &&...arguments) { return exact_sum(arguments...); });
  check(" scan", through, [](auto &&...arguments) { return exact_inclusive_sum(arguments...); });
  check(" scan", before, [](auto &&...arguments) { return exact_exclusive_sum(arguments...); });
}

template <class T> static void check_type(const char *type) {
  using Limits = std::numeric_limits<T>;
  constexpr int LEAST = Limits::min_exponent - Limits::digits;
  CountsByName counts;
  for_each_case([&](const char *name, const auto &which) {
    constexpr Layout LAYOUT = decltype(extents_of(which.shape))::LAYOUT;
    if constexpr (LAYOUT == Layout::FLAT || LAYOUT == Layout::ROWS) {
      check_exact_calls<T>(name, counts, which, LEAST, 0);
      check_exact_calls<T>(name, counts, which, LEAST, 71);
    }
  });
  print_counts(type, counts);
}

int main() {
  print_header();
  check_type<float>("f32");
  check_type<double>("f64");
}
