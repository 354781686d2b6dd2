// Runs an operator over columns and ragged rows, and compares every output with a serial loop.
#pragma once

#include "calls.cuh"
#include "coopbench/algorithms/column_reduce.cuh"
#include "coopbench/algorithms/column_scan.cuh"
#include "coopbench/algorithms/merge_path.cuh"
#include "coopbench/algorithms/row_scan.cuh"

#include <random>

// The indices of each row's items.
using RowIndices = std::vector<std::vector<uint32_t>>;

// The first scan is inclusive. The second is exclusive, backwards and in place.
template <class Reduce, class Scan, class Op>
void check_rows(const std::string &name, CountsByName &counts, ProblemShape problem,
                const RowIndices &rows, RowOffsets offsets) {
  using Item = ItemOf<Op>;
  const Op op{};
  std::mt19937 random(problem.n);
  std::vector<Item> items(problem.n);
  for (Item &item : items) item = Op::random_item(random);
  std::vector<Item> forwards(problem.n);
  std::vector<Item> backwards(problem.n);
  std::vector<ResultOf<Op>> results;
  for (const auto &row : rows) {
    AccumOf<Op> running = op.identity();
    for (const uint32_t i : row) {
      running = op.combine(running, static_cast<AccumOf<Op>>(items[i]));
      forwards[i] = static_cast<Item>(running);
    }
    results.push_back(running);
    running = op.identity();
    for (auto i = row.rbegin(); i != row.rend(); i++) {
      backwards[*i] = static_cast<Item>(running);
      running = op.combine(running, static_cast<AccumOf<Op>>(items[*i]));
    }
  }

  GpuLimits gpu{};
  require(current_gpu(gpu));
  for (const unsigned offset : {0, 1, 7}) {
    const GuardedArray<Item> in(problem.n, offset);
    const GuardedArray<Item> scanned(problem.n, offset);
    const GuardedArray<ResultOf<Op>> reduced(rows.size(), 0);
    const auto filled = [&](const GuardedArray<Item> &array) {
      require(cudaMemcpy(array.data(), items.data(), problem.n * sizeof(Item), cudaMemcpyDefault));
      return array.data();
    };
    problem.lead_bytes = lead_bytes(filled(in));
    check_two_calls<Reduce>(name, counts[name + " reduce"], {problem, gpu}, reduced,
                            {&results, &results}, [&](const CallContext &context, int) {
                              return ReduceCall<Op>{context, op, in.data(), reduced.data(),
                                                    offsets};
                            });
    check_two_calls<Scan>(name, counts[name + " scan"], {problem, gpu}, scanned,
                          {&forwards, &backwards}, [&](const CallContext &context, int call) {
                            return ShapedScanCall<Op>{
                                context,        op,        call ? filled(scanned) : in.data(),
                                scanned.data(), call == 1, call == 1,
                                offsets};
                          });
  }
}

template <class Op>
void check_columns(CountsByName &counts, uint32_t slabs, uint32_t length, uint32_t width) {
  RowIndices rows(size_t{slabs} * width);
  for (uint32_t i = 0; i < slabs * length * width; i++)
    rows[(i / width / length * width) + (i % width)].push_back(i);
  const ProblemShape problem = column_problem<ItemOf<Op>>(nullptr, slabs, length, width);
  check_rows<ColumnReduce<Op>, ColumnScan<Op>, Op>("column", counts, problem, rows, {});
}

template <class Op> void check_ragged(CountsByName &counts, uint32_t count, uint32_t longest) {
  std::mt19937 random(count);
  RowIndices rows(count);
  std::vector<uint32_t> offsets{0};
  for (auto &row : rows) {
    const uint32_t length = offsets.size() == count ? longest : random() % (longest + 1);
    while (row.size() < length) row.push_back(offsets.back() + row.size());
    offsets.push_back(offsets.back() + length);
  }
  const GuardedArray<uint32_t> on_gpu(offsets.size(), 0);
  require(cudaMemcpy(on_gpu.data(), offsets.data(), offsets.size() * sizeof(uint32_t),
                     cudaMemcpyDefault));
  const ProblemShape problem = ragged_problem<ItemOf<Op>>(nullptr, offsets.back(), count);
  check_rows<MergePathReduce<Op>, RowScan<Op>, Op>("ragged", counts, problem, rows, on_gpu.data());
}

template <class Op> void report_shapes(const char *name) {
  CountsByName counts;
  const uint32_t shapes[][3] = {{1, 1, 2},      {9, 3, 70},     {50, 9, 3},
                                {7, 30, 33},    {1, 500009, 2}, {3, 20011, 33},
                                {1, 5003, 193}, {2, 100, 3001}, {1, 9001, 256}};
  for (const auto &[slabs, length, width] : shapes) check_columns<Op>(counts, slabs, length, width);
  const uint32_t raggeds[][2] = {{1, 1},      {3, 17},     {1000, 1},   {100003, 3}, {30011, 32},
                                 {3001, 700}, {301, 9001}, {5, 500009}, {1, 3000017}};
  for (const auto &[count, longest] : raggeds) check_ragged<Op>(counts, count, longest);
  print_counts(name, counts);
}
