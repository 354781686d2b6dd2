// Runs an operator through the header library's algorithms and compares every output with a serial
// loop on the host. It prints CSV: how many calls of each algorithm were right and wrong.
#pragma once

#include "check_shapes.cuh"
#include "coopbench/algorithms/atomic.cuh"
#include "coopbench/algorithms/block_draining.cuh"
#include "coopbench/algorithms/cluster.cuh"
#include "coopbench/algorithms/fallback.cuh"
#include "coopbench/algorithms/grid_sync.cuh"
#include "coopbench/algorithms/independent_rows.cuh"
#include "coopbench/algorithms/look_back.cuh"
#include "coopbench/algorithms/mailbox.cuh"
#include "coopbench/algorithms/multi_launch.cuh"
#include "coopbench/algorithms/pipeline.cuh"
#include "coopbench/algorithms/single_block.cuh"
#include "coopbench/algorithms/ticket.cuh"

#include <map>
#include <random>
#include <string>
#include <vector>

struct CheckedCase {
  uint64_t length, rows;
  unsigned in_offset, out_offset;
  int block = 0, grid = 0;
  unsigned steps = 1;
};

template <class Op> std::vector<CheckedCase> awkward_cases() {
  const uint64_t warp_tile = WarpTileOf<Op>::ITEMS;
  const uint64_t many_tiles = (700 * warp_tile) + 5;
  const uint64_t millions = (48 * MIB / sizeof(ItemOf<Op>)) + 1; // more than shared memory holds
  std::vector<CheckedCase> cases{{millions, 1, 3, 3}, {millions / 3, 3, 0, 0}, {3, 100003, 1, 1}};
  for (const uint64_t length :
       std::vector<uint64_t>{1, 2, 3, 33, warp_tile - 1, warp_tile, warp_tile + 1,
                             (40 * warp_tile) + 7, many_tiles}) {
    cases.insert(cases.end(),
                 {{length, 1, 0, 0}, {length, 1, 1, 1}, {length, 1, 7, 2}, {length, 7, 1, 1}});
    if (Op::HAS_STEPS) cases.push_back({length, 1, 1, 0, 0, 0, 5});
  }
  // Few blocks make many rounds. Small blocks make more partials than one block has threads.
  const std::pair<int, int> shapes[] = {{192, 2}, {96, 15}, {1024, 5}, {32, 700}, {192, 200}};
  for (const auto &[block, grid] : shapes)
    cases.insert(cases.end(),
                 {{many_tiles, 1, 1, 1, block, grid}, {many_tiles / 5, 5, 1, 1, block, grid}});
  return cases;
}

// One case of one operator: its data on the GPU, and the right answers.
template <class Op> class CaseChecker {
  using Item = ItemOf<Op>;
  using Accum = AccumOf<Op>;

public:
  CaseChecker(const CheckedCase &which, const GpuLimits &gpu, CountsByName &counts)
      : which(which), gpu(gpu), counts(counts), in(which.length * which.rows, which.in_offset),
        problem(problem_shape(in.data(), which.length * which.rows, which.rows)) {
    problem.block = which.block;
    problem.grid = which.grid;
    problem.steps = which.steps;
    std::mt19937 random(problem.n);
    std::vector<Item> items(problem.n);
    for (Item &item : items) item = Op::random_item(random);
    require(
        cudaMemcpy(in.data(), items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice));
    compute_serially(items);
  }

  template <template <class> class Algorithm> void check_reduce(const std::string &name) {
    const bool one_block_a_row = std::is_same_v<Algorithm<Op>, IndependentRowsReduce<Op>>;
    if (rows_are_independent(problem, gpu) && !one_block_a_row) return;
    const GuardedArray<ResultOf<Op>> out(results.size(), 0);
    call_twice<Algorithm<Op>>(name + " reduce", out, {&results, &results},
                              [&](const CallContext &context, int) {
                                return ReduceCall<Op>{context, Op{}, in.data(), out.data()};
                              });
  }

  template <template <class> class Algorithm> void check_scan(const std::string &name) {
    if (problem.steps > 1) return;
    const GuardedArray<Item> out(problem.n, which.out_offset);
    call_twice<Algorithm<Op>>(
        name + " scan", out, {&inclusive, &exclusive}, [&](const CallContext &context, int call) {
          const bool in_place = call == 1 && which.in_offset == which.out_offset;
          if (in_place)
            require(cudaMemcpy(out.data(), in.data(), problem.n * sizeof(Item), cudaMemcpyDefault));
          return ScanCall<Op>{context, Op{}, in_place ? out.data() : in.data(), out.data(),
                              call == 1};
        });
  }

private:
  void compute_serially(const std::vector<Item> &items) {
    Op op;
    for (unsigned step = 0; step < which.steps; step++) {
      for (uint64_t row = 0; row < which.rows; row++) {
        Accum running = op.identity();
        for (uint64_t i = row * which.length; i < (row + 1) * which.length; i++) {
          exclusive.push_back(static_cast<Item>(running));
          if constexpr (Op::HAS_STEPS)
            running = op.combine(running, op.lift(items[i]));
          else
            running = op.combine(running, static_cast<Accum>(items[i]));
          inclusive.push_back(static_cast<Item>(running));
        }
        results.push_back(running);
      }
      if constexpr (Op::HAS_STEPS) op.follow(results.back(), step + 1);
    }
  }

  template <class Algorithm, class T, class MakeCall>
  void call_twice(const std::string &name, const GuardedArray<T> &out,
                  const std::vector<const std::vector<T> *> &expected, MakeCall make_call) {
    check_two_calls<Algorithm>(name, counts[name], {problem, gpu}, out, expected, make_call);
  }

  const CheckedCase &which;
  const GpuLimits &gpu;
  CountsByName &counts;
  GuardedArray<Item> in;
  ProblemShape problem;
  std::vector<ResultOf<Op>> results;
  std::vector<Item> inclusive, exclusive;
};

template <class Op> CB_WAVE_KERNEL void scan_backwards(FallbackWave<Op> wave) {
  wave.run(gridDim.x - 1 - blockIdx.x);
}

// No GPU is known to start blocks out of order. This one starts the last tiles first, in a wave
// larger than the GPU holds, so it hangs unless blocks fall back.
template <class Op> struct BackwardsFallbackScan : FallbackScan<Op> {
  static int plan(Planning &planning) {
    GpuLimits larger = planning.gpu;
    larger.sm_count *= 3;
    Planning on_larger{planning.problem, larger};
    CB_TRY(FallbackScan<Op>::plan(on_larger));
    planning.plan = on_larger.plan;
    size_t budget = 0;
    return shared_budget(scan_backwards<Op>, 1, budget);
  }
  static int enqueue(const ScanCall<Op> &call) {
    return FallbackScan<Op>::enqueue_with(call, scan_backwards<Op>);
  }
};

template <class Op> void check_every_algorithm(CaseChecker<Op> &checker) {
  checker.template check_reduce<SingleBlockReduce>("single-block");
  checker.template check_reduce<IndependentRowsReduce>("independent-rows");
  checker.template check_reduce<MultiLaunchReduce>("multi-launch");
  checker.template check_reduce<DependentLaunchReduce>("dependent-launch");
  checker.template check_reduce<BlockDrainingReduce>("block-draining");
  checker.template check_reduce<GridSyncReduce>("grid-sync");
  checker.template check_reduce<MailboxReduce>("mailbox");
  checker.template check_reduce<ClusterReduce>("cluster");
  checker.template check_reduce<TicketReduce>("ticket");
  if constexpr (Op::HAS_ATOMIC) checker.template check_reduce<AtomicReduce>("atomic");

  checker.template check_scan<MultiLaunchScan>("multi-launch");
  checker.template check_scan<DependentLaunchScan>("dependent-launch");
  checker.template check_scan<BlockDrainingScan>("block-draining");
  checker.template check_scan<GridSyncScan>("grid-sync");
  checker.template check_scan<MailboxScan>("mailbox");
  checker.template check_scan<ClusterScan>("cluster");
  checker.template check_scan<LookBackScan>("look-back");
  checker.template check_scan<PipelineScan>("pipeline");
  checker.template check_scan<TicketScan>("ticket");
  checker.template check_scan<FallbackScan>("fallback");
  checker.template check_scan<BackwardsFallbackScan>("backwards fallback");
}

// Calls check(checker) for every case, and prints a row for each algorithm that it ran.
template <class Op> void report(const char *name, void (*check)(CaseChecker<Op> &)) {
  GpuLimits gpu{};
  require(current_gpu(gpu));
  CountsByName counts;
  for (const CheckedCase &which : awkward_cases<Op>()) {
    CaseChecker<Op> checker(which, gpu, counts);
    check(checker);
  }
  print_counts(name, counts);
}
