// coopbench.cuh on Thrust's iterators, and on outputs that are wider than the items.
#include "public_calls.cuh"

#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>

struct MapOfTuple {
  template <class Tuple> __device__ Map operator()(const Tuple &tuple) const {
    return {thrust::get<0>(tuple), thrust::get<1>(tuple)};
  }
};

static void check_thrust(CountsByName &counts) {
  for_each_case([&](const char *name, const auto &which) {
    const auto a = odd_numbers(which.n, 4);
    const DeviceCopy factors(a);
    const auto in = thrust::make_zip_iterator(thrust::device_pointer_cast(factors.data()),
                                              thrust::counting_iterator<uint32_t>(7));
    check_public_calls(
        name, counts, which, in, make_operator(Compose{}, Map{1, 0}, MapOfTuple{}, TermOf{}),
        [&](uint64_t i) { return Map{a[i], static_cast<uint32_t>(7 + i)}; },
        [](uint32_t *out) { return thrust::device_pointer_cast(out); }, 1);
  });
}

struct Square {
  __host__ __device__ uint64_t operator()(uint64_t item) const { return item * item; }
};

template <class Narrow, class Op>
void check_wider(CountsByName &counts, const Op &op, size_t offset) {
  for_each_flat_case([&](const char *name, const auto &which) {
    const auto words = odd_numbers(which.n, 5);
    const std::vector<Narrow> items(words.begin(), words.end());
    const DeviceCopy in(items, offset);
    check_public_calls(
        name, counts, which, in.data(), op, [&](uint64_t i) { return op.transform(items[i]); },
        Unchanged{}, offset);
  });
}

int main() {
  print_header();
  CountsByName thrust;
  check_thrust(thrust);
  print_counts("thrust", thrust);
  CountsByName widened;
  CountsByName transformed;
  for (const size_t offset : {0, 3}) {
    check_wider<int8_t>(widened, make_operator(cuda::std::plus<>{}, 0), offset);
    check_wider<uint32_t>(transformed, make_operator(cuda::std::plus<>{}, uint64_t{0}, Square{}),
                          offset);
  }
  print_counts("widened", widened);
  print_counts("transformed", transformed);
}
