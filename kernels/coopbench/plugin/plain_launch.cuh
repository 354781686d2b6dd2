// Launches a plain kernel, and finds a shape at which it covers its input.
#pragma once

#include "coopbench/plugin/trial.cuh"

#include <algorithm>
#include <climits>
#include <cstdio>

namespace coopbench::plugin {

// The bits that a reduction's output starts from.
inline uint64_t starting_bits(const cb_problem &problem) {
  if (problem.algo != CB_REDUCE || (problem.op != CB_MIN && problem.op != CB_MAX)) return 0;
  const cb_dtype dtype = cb_output_dtype(&problem);
  const uint64_t sign = uint64_t{1} << ((8 * cb_dtype_size(dtype)) - 1);
  constexpr uint64_t INFINITIES[] = {0x7F800000, 0x7FF0000000000000, 0x7C00, 0x7F80};
  if (cb_dtype_is_float(dtype)) return INFINITIES[dtype] | (problem.op == CB_MAX ? sign : 0);
  const bool is_signed = dtype == CB_I8 || dtype == CB_I16 || dtype == CB_I32 || dtype == CB_I64;
  const uint64_t least = is_signed ? sign : 0;
  return problem.op == CB_MAX ? least : least ^ (sign | (sign - 1));
}

static __global__ void start_output(unsigned char *out, uint64_t bits) {
  out[threadIdx.x] = static_cast<unsigned char>(bits >> (8 * threadIdx.x));
}

inline cudaError_t clear_output(const cb_problem &problem, void *out, cudaStream_t stream) {
  const size_t bytes = cb_dtype_size(cb_output_dtype(&problem));
  uint64_t bits = starting_bits(problem);
  if (bits == 0) return cudaMemsetAsync(out, 0, bytes, stream);
  void *arguments[] = {static_cast<void *>(&out), &bits};
  return cudaLaunchKernel(start_output, 1, static_cast<unsigned>(bytes), arguments, 0, stream);
}

struct PlainLaunch {
  const void *kernel;
  unsigned block, grid;
  size_t shared_bytes;
  bool cooperative;

  // On a little-endian host, a count of any width starts where its 64 bits do.
  cudaError_t enqueue(const cb_problem &problem, const void *in, void *out, uint64_t n,
                      cudaStream_t stream) const {
    if (problem.algo == CB_REDUCE)
      if (const cudaError_t code = clear_output(problem, out, stream)) return code;
    void *arguments[] = {static_cast<void *>(&in), static_cast<void *>(&out), &n};
    return cooperative
               ? cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, stream)
               : cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
  }
};

// A kernel that only works at one size usually shows it: by its launch bounds, or in a reduction by
// a shared array with an element for each thread.
inline unsigned usual_block(const cb_problem &problem, const cudaFuncAttributes &facts) {
  const auto most = static_cast<unsigned>(facts.maxThreadsPerBlock);
  const size_t elements = facts.sharedSizeBytes / cb_dtype_size(cb_output_dtype(&problem));
  for (unsigned block = 1024; block >= 64; block /= 2)
    if (problem.algo == CB_REDUCE && elements == block && block <= most) return block;
  // Registers limit a block too, in steps of 128 threads, each of which has a multiple of 8.
  const unsigned by_registers = 65536 / ((std::max(facts.numRegs, 1) + 7) / 8 * 8) / 128 * 128;
  if (most < std::min(by_registers, 1024U)) return most;
  unsigned power = 32;
  while (2 * power <= most) power *= 2;
  return most < 1024 ? power : 256;
}

// For `extern __shared__`: two elements a thread, unless the kernel has such an array of its own.
inline size_t dynamic_shared_bytes(const cb_problem &problem, const cudaFuncAttributes &facts,
                                   unsigned block) {
  const size_t array = block * std::max({cb_dtype_size(problem.dtype), sizeof(float),
                                         cb_dtype_size(cb_output_dtype(&problem))});
  return facts.sharedSizeBytes >= array ? 0 : 2 * array;
}

// Whether the last output of a single block depends on the end of an input of n elements.
inline bool one_block_covers(const cb_problem &problem, PlainLaunch launch, uint64_t n,
                             Trial &trial) {
  launch.grid = 1;
  const bool wants_least = problem.op == CB_MIN || problem.op == CB_ARGMIN;
  const auto last_output = [&] {
    trial.fill_output(LOW_BYTE);
    trial.run([&] { return launch.enqueue(problem, trial.in, trial.out, n, nullptr); });
    return trial.output_bits(problem.algo == CB_REDUCE ? 0 : n - 1);
  };
  trial.fill_input(wants_least ? MIDDLE_BYTE : 0);
  const uint64_t before = last_output();
  trial.set_input(n - 2, wants_least ? 0 : MIDDLE_BYTE); // an exclusive scan ignores the very last
  return last_output() != before;
}

// A kernel that was written for one block does all of the work in each.
inline bool blocks_share_the_work(const cb_problem &problem, PlainLaunch launch, uint64_t n,
                                  uint64_t resident, Trial &trial) {
  const auto time_on = [&](uint64_t grid) {
    launch.grid = grid;
    return trial.time([&] { return launch.enqueue(problem, trial.in, trial.out, n, nullptr); });
  };
  return time_on(std::min<uint64_t>(resident, 32)) < 0.8F * time_on(1);
}

inline bool writes_partials(const cb_problem &problem, PlainLaunch launch, uint64_t n,
                            Trial &trial) {
  launch.grid = 2;
  trial.fill_output(LOW_BYTE);
  trial.run([&] { return launch.enqueue(problem, trial.in, trial.out, n, nullptr); });
  return trial.wrote(1);
}

inline int skip(cb_plan &plan, const char *reason) {
  snprintf(plan.note, sizeof plan.note, "%s", reason);
  return CB_SKIP;
}

// As reductions, these would write far past their output.
constexpr const char *IS_A_SCAN = "it writes many outputs, as a scan does: add -a scan";
constexpr const char *LEAVES_PARTIALS = "it leaves a partial result for each block: race a host "
                                        "function that launches it and then combines those";

inline uint64_t blocks_for(uint64_t n, uint64_t per_block) { return ((n - 1) / per_block) + 1; }

// A kernel that loops over its input gets as many blocks as the GPU holds at once, and any other as
// many as cover the input. A user's grid is kept. `most_n` is what the kernel's count can hold.
inline int choose_grid(const cb_problem &problem, uint64_t most_n, uint64_t resident,
                       PlainLaunch &launch, cb_plan &plan) {
  constexpr uint64_t MOST_FOR_A_THREAD = 256; // without a loop over the input
  uint64_t far = MOST_FOR_A_THREAD * launch.block;
  while (far * resident < problem.n) far *= 2;
  far = std::min(far, most_n);
  Trial trial(problem, far);
  const bool loops = one_block_covers(problem, launch, far, trial);
  if (problem.algo == CB_REDUCE && trial.wrote(1)) return skip(plan, IS_A_SCAN);
  uint64_t reach = launch.block;
  while (!loops && 2 * reach < far && one_block_covers(problem, launch, 2 * reach, trial))
    reach *= 2;

  uint64_t grid = blocks_for(problem.n, reach);
  const bool reduces = problem.algo == CB_REDUCE;
  // Without a grid barrier, the blocks of a scan have no way to pass their carries on.
  if (loops) grid = std::min(grid, reduces || launch.cooperative ? resident : 1);
  if (reduces && (problem.grid ? problem.grid : grid) > 1 &&
      writes_partials(problem, launch, far, trial))
    return skip(plan, LEAVES_PARTIALS);
  // A cooperative launch is tried too, since the barrier may be in another kernel of the file.
  if (loops && grid > 1 && !problem.grid &&
      !blocks_share_the_work(problem, launch, far, resident, trial)) {
    grid = 1;
    snprintf(plan.note, sizeof plan.note, "one block, since more were no faster");
  }
  if (trial.status) return trial.status;
  launch.grid = problem.grid ? problem.grid : std::min<uint64_t>(grid, INT_MAX);
  if (launch.grid <= resident) return CB_OK;
  if (launch.cooperative && loops) {
    snprintf(plan.note, sizeof plan.note, "a cooperative launch holds at most %llu blocks of %u",
             static_cast<unsigned long long>(resident), launch.block);
    return CB_SKIP;
  }
  launch.cooperative = false;
  return CB_OK;
}

inline int plan_launch(const cb_problem &problem, const cb_device &device, uint64_t most_n,
                       PlainLaunch &launch, cb_plan &plan) {
  cudaFuncAttributes facts;
  if (const int code = cudaFuncGetAttributes(&facts, launch.kernel)) return code;
  if (problem.block > facts.maxThreadsPerBlock) {
    snprintf(plan.note, sizeof plan.note, "its blocks can have at most %d threads",
             facts.maxThreadsPerBlock);
    return CB_SKIP;
  }
  launch.block = problem.block ? problem.block : usual_block(problem, facts);
  launch.shared_bytes = dynamic_shared_bytes(problem, facts, launch.block);
  int per_sm = 0;
  if (const int code = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
          &per_sm, launch.kernel, static_cast<int>(launch.block), launch.shared_bytes))
    return code;
  const int code =
      choose_grid(problem, most_n, std::max(1, per_sm * device.sm_count), launch, plan);
  plan.block = static_cast<int>(launch.block);
  plan.grid = static_cast<int>(launch.grid);
  return code;
}

} // namespace coopbench::plugin
