// coopbench.cuh on pointers and zips, at every alignment.
#include "public_calls.cuh"

// From 1, the structs are not aligned to their size.
static void check_structs(CountsByName &counts, size_t word_offset) {
  for_each_case([&](const char *name, const auto &which) {
    const auto words = odd_numbers(2 * which.n, 1);
    const DeviceCopy in(words, word_offset);
    check_public_calls(
        name, counts, which, reinterpret_cast<const Map *>(in.data()),
        make_operator(Compose{}, Map{1, 0}),
        [&](uint64_t i) { return Map{words[2 * i], words[(2 * i) + 1]}; }, Unchanged{},
        word_offset / 2);
  });
}

static void check_zip(CountsByName &counts, size_t first_offset, size_t second_offset) {
  for_each_case([&](const char *name, const auto &which) {
    const auto a = odd_numbers(which.n, 2);
    const auto b = odd_numbers(which.n, 3);
    const DeviceCopy first(a, first_offset);
    const DeviceCopy second(b, second_offset);
    check_public_calls(
        name, counts, which, zip(first.data(), second.data()),
        make_operator(Compose{}, Map{1, 0}, MapOfPair{}, TermOf{}),
        [&](uint64_t i) { return Map{a[i], b[i]}; }, Unchanged{}, first_offset);
  });
}

static void check_refusals(CountsByName &counts) {
  const GuardedArray<Map> maps(1 << 20, 0);
  const GuardedArray<char> scratch(1 << 20, 0);
  const auto call = [&](auto &sizing, void *memory, int n, size_t offset = 0) {
    return coopbench::reduce(memory, sizing, maps.data() + offset, maps.data(), n, Compose{},
                             Map{1, 0});
  };
  size_t bytes = 0;
  size_t too_few = 8;
  Plan plan;
  const Plan unmade;
  require(call(plan, nullptr, 500000));
  for (const cudaError_t status :
       {call(bytes, nullptr, -1), call(too_few, scratch.data(), 500000),
        call(plan, scratch.data(), 400000), call(plan, scratch.data() + 8, 500000),
        call(plan, scratch.data(), 500000, 1), call(unmade, scratch.data(), 500000),
        call(unmade, nullptr, 500000)})
    (status == cudaErrorInvalidValue ? counts["refusal"].right : counts["refusal"].wrong)++;
}

int main() {
  print_header();
  CountsByName structs;
  for (const size_t word_offset : {0, 1, 6}) check_structs(structs, word_offset);
  print_counts("struct", structs);
  CountsByName zips;
  for (const auto &[first, second] : {std::pair{0, 0}, {3, 7}, {1, 2}})
    check_zip(zips, first, second);
  print_counts("zip", zips);
  CountsByName refusals;
  check_refusals(refusals);
  print_counts("misuse", refusals);
}
