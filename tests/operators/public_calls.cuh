// Calls coopbench.cuh as a user does, and compares every output with a serial loop.
#pragma once

#include "calls.cuh"
#include "coopbench/coopbench.cuh"

#include <functional>
#include <numeric>
#include <random>

template <class T> class DeviceCopy : public GuardedArray<T> {
public:
  explicit DeviceCopy(const std::vector<T> &items, size_t offset = 0)
      : GuardedArray<T>(items.size(), offset) {
    require(cudaMemcpy(this->data(), items.data(), items.size() * sizeof(T), cudaMemcpyDefault));
  }
};

inline std::vector<uint32_t> odd_numbers(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<uint32_t> numbers(count);
  for (uint32_t &number : numbers) number = random() | 1;
  return numbers;
}

// A shape, and the index of each row's items worked out apart from it.
template <class Shape> struct ShapeCase {
  Shape shape;
  uint64_t n, rows;
  std::function<uint64_t(uint64_t row)> length;
  std::function<uint64_t(uint64_t row, uint64_t i)> index;
};

template <class Shape>
ShapeCase<Shape> middle_axis(Shape shape, uint64_t slabs, uint64_t length, uint64_t width) {
  return {shape, slabs * length * width, slabs * width, [=](uint64_t) { return length; },
          [=](uint64_t row, uint64_t i) {
            return (((row / width * length) + i) * width) + (row % width);
          }};
}

template <class Check> void for_each_flat_case(Check check) {
  for (const int n : {0, 1, 2, 33, 1000, 4097, 20011, 300007, 12000017})
    check("flat", middle_axis(n, 1, n, 1));
}

template <class Check> void for_each_case(Check check) {
  for_each_flat_case(check);
  const uint64_t equal[][2] = {{0, 5},     {5, 0},      {1, 100},    {7, 3},      {100003, 3},
                               {1001, 37}, {301, 1000}, {200, 9001}, {3, 100003}, {9, 1000003}};
  for (const auto &[count, length] : equal)
    check("rows", middle_axis(rows(count, length), count, length, 1));
  const uint64_t cubes[][3] = {{2, 0, 3},      {2, 3, 0},      {9, 3, 70},
                               {50, 9, 3},     {3, 20011, 1},  {1, 500009, 2},
                               {3, 20011, 33}, {2, 100, 3001}, {1, 9001, 256}};
  for (const auto &[slabs, length, width] : cubes)
    check("columns", middle_axis(columns(slabs, length, width), slabs, length, width));
  const uint32_t raggeds[][2] = {{4, 0}, {3, 17}, {100003, 3}, {3001, 700}, {5, 1000003}};
  for (const auto &[count, longest] : raggeds) {
    std::mt19937 random(count);
    std::vector<int> offsets{0};
    while (offsets.size() <= count)
      offsets.push_back(offsets.back() + static_cast<int>(random() % (longest + 1)));
    const DeviceCopy on_gpu(offsets);
    const auto shape = ragged(on_gpu.data(), count, offsets.back());
    check("ragged",
          ShapeCase<std::decay_t<decltype(shape)>>{
              shape, shape.n, count, [&](uint64_t row) { return offsets[row + 1] - offsets[row]; },
              [&](uint64_t row, uint64_t i) { return offsets[row] + i; }});
  }
}

// call(scratch, sizing, stream) once in CUB's way, on a dirty and unaligned scratch. Then twice
// from a graph, with a Plan.
template <class T, class Call>
void check_both_ways(const std::string &name, CallCounts &counts, const GuardedArray<T> &out,
                     const std::vector<T> &expected, Call call) {
  const auto judge = [&](const GuardedArray<char> &scratch) {
    require(cudaDeviceSynchronize());
    if (out.holds(expected) && scratch.holds({}))
      counts.right++;
    else if (counts.wrong++ == 0)
      fprintf(stderr, "%s is wrong on %zu outputs\n", name.c_str(), expected.size());
    out.wipe();
    require(cudaDeviceSynchronize());
  };
  size_t bytes = 0;
  require(call(nullptr, bytes, nullptr));
  const GuardedArray<char> dirty(bytes, 3);
  require(call(dirty.data(), bytes, nullptr));
  judge(dirty);

  Plan plan;
  require(call(nullptr, plan, nullptr));
  const GuardedArray<char> zeroed(plan.scratch_bytes(), 0);
  require(cudaMemset(zeroed.data(), 0, plan.scratch_bytes()));
  require(cudaDeviceSynchronize());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replayable = nullptr;
  require(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  require(call(zeroed.data(), plan, cudaStreamPerThread));
  require(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  require(cudaGraphInstantiate(&replayable, graph, 0));
  for (int replay = 0; replay < 2; replay++) {
    require(cudaGraphLaunch(replayable, cudaStreamPerThread));
    judge(zeroed);
  }
  require(cudaGraphExecDestroy(replayable));
  require(cudaGraphDestroy(graph));
}

// `value(i)` is the accumulator of item i, on the host. `wrap` makes the output of a pointer.
template <class Shape, class In, class Op, class Value, class Wrap>
void check_public_calls(const std::string &name, CountsByName &counts,
                        const ShapeCase<Shape> &which, In in, const Op &op, Value value, Wrap wrap,
                        size_t out_offset) {
  using T = decltype(op.finisher(op.neutral));
  std::vector<T> results(which.rows);
  std::vector<T> forwards(which.n);
  std::vector<T> backwards(which.n);
  std::vector<T> before(which.n);
  for (uint64_t row = 0; row < which.rows; row++) {
    const uint64_t length = which.length(row);
    auto up = op.neutral;
    auto down = op.neutral;
    for (uint64_t i = 0; i < length; i++) {
      const uint64_t early = which.index(row, i);
      const uint64_t late = which.index(row, length - 1 - i);
      before[early] = op.finisher(up);
      up = op.combiner(up, value(early));
      down = op.combiner(down, value(late));
      forwards[early] = op.finisher(up);
      backwards[late] = op.finisher(down);
    }
    results[row] = op.finisher(up);
  }

  const auto check = [&](const char *job, const std::vector<T> &expected, auto call) {
    const GuardedArray<T> out(expected.size(), out_offset);
    check_both_ways(name + job, counts[name + job], out, expected,
                    [&](void *scratch, auto &sizing, cudaStream_t stream) {
                      return call(scratch, sizing, wrap(out.data()), stream);
                    });
  };
  check(" reduce", results, [&](void *scratch, auto &sizing, auto out, cudaStream_t stream) {
    return coopbench::reduce(scratch, sizing, in, out, which.shape, op, stream);
  });
  check(" scan", forwards, [&](void *scratch, auto &sizing, auto out, cudaStream_t stream) {
    return coopbench::inclusive_scan(scratch, sizing, in, out, which.shape, op, stream);
  });
  check(" scan", before, [&](void *scratch, auto &sizing, auto out, cudaStream_t stream) {
    return coopbench::exclusive_scan(scratch, sizing, in, out, which.shape, op, stream);
  });
  check(" scan", backwards, [&](void *scratch, auto &sizing, auto out, cudaStream_t stream) {
    return coopbench::inclusive_scan(scratch, sizing, in, out, reversed(which.shape), op, stream);
  });
}

// The map from h to a * h + b. Its alignment is less than its size, as most users' structs' is.
struct Map {
  uint32_t a, b;
};

struct Compose {
  __host__ __device__ Map operator()(Map first, Map then) const {
    return {then.a * first.a, (then.a * first.b) + then.b};
  }
};

struct MapOfPair {
  template <class A, class B> __device__ Map operator()(Zipped<A, B> pair) const {
    return {pair.first, pair.second};
  }
};

struct TermOf {
  __host__ __device__ uint32_t operator()(Map map) const { return map.b; }
};
