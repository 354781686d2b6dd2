// How a call of coopbench.cuh is planned, and what it does with its scratch.
#pragma once

#include "coopbench/extents.cuh"
#include "coopbench/launch.cuh"

namespace coopbench {

// Takes the place of a call's `bytes`, to plan once and run many times. It owns nothing.
class Plan {
public:
  // For a green context, give its SMs. The device would report all of its own.
  explicit Plan(int sm_count = 0) : sm_count(sm_count) {}

  // Never 0. The scratch must be aligned to 256 bytes, and zeroed once before its first call.
  size_t scratch_bytes() const { return std::max<size_t>(launch.scratch_bytes, 1); }
  const LaunchPlan &launch_plan() const { return launch; }

  template <class Algorithm> int make(ProblemShape problem) {
    GpuLimits gpu{};
    CB_TRY(current_gpu(gpu));
    if (sm_count > 0) gpu.sm_count = sm_count;
    // One plan serves every input that does not start a cache line.
    lead_bytes = problem.lead_bytes = problem.lead_bytes ? LINE_BYTES - problem.item_bytes : 0;
    Planning planning{problem, gpu};
    const int status = problem.n == 0 ? cudaSuccess : Algorithm::plan(planning);
    launch = planning.plan;
    signature = status ? 0 : signature_of<Algorithm>(problem);
    return status == REFUSED ? cudaErrorNotSupported : status;
  }

  // Calls enqueue(const CallContext &), if this is a plan for the problem.
  template <class Algorithm, class Enqueue>
  int run(ProblemShape problem, void *scratch, cudaStream_t stream, Enqueue enqueue) const {
    if (signature != signature_of<Algorithm>(problem) || (problem.lead_bytes && !lead_bytes) ||
        reinterpret_cast<uintptr_t>(scratch) % SCRATCH_ALIGNMENT)
      return cudaErrorInvalidValue;
    problem.lead_bytes = lead_bytes;
    return enqueue(CallContext{problem, launch, scratch, stream});
  }

  static constexpr size_t SCRATCH_ALIGNMENT = 256;

private:
  // A plan for other kernels or sizes could make a call hang.
  template <class Algorithm> static uint64_t signature_of(const ProblemShape &problem) {
    auto hash = reinterpret_cast<uint64_t>(&Algorithm::plan);
    for (const uint64_t size : {problem.n, problem.rows, problem.stride})
      hash = (hash ^ (hash >> 31) ^ size) * 0x9E3779B97F4A7C15;
    return hash;
  }

  LaunchPlan launch{};
  uint64_t signature = 0;
  unsigned lead_bytes = 0;
  int sm_count;
};

template <class Algorithm, class Enqueue>
int plan_or_run(void *scratch, Plan &plan, const ProblemShape &problem, cudaStream_t stream,
                Enqueue enqueue) {
  return scratch ? plan.run<Algorithm>(problem, scratch, stream, enqueue)
                 : plan.make<Algorithm>(problem);
}

template <class Algorithm, class Enqueue>
int plan_or_run(void *scratch, const Plan &plan, const ProblemShape &problem, cudaStream_t stream,
                Enqueue enqueue) {
  return scratch ? plan.run<Algorithm>(problem, scratch, stream, enqueue) : cudaErrorInvalidValue;
}

// As in CUB, the size holds for an input at any address, and the scratch may hold anything.
template <class Algorithm, class Enqueue>
int plan_or_run(void *scratch, size_t &bytes, ProblemShape problem, cudaStream_t stream,
                Enqueue enqueue) {
  Plan plan;
  if (!scratch) {
    bytes = 0;
    for (const unsigned lead_bytes : {0, 1}) {
      problem.lead_bytes = lead_bytes;
      CB_TRY(plan.make<Algorithm>(problem));
      bytes = std::max(bytes, plan.scratch_bytes() + Plan::SCRATCH_ALIGNMENT - 1);
    }
    return cudaSuccess;
  }
  CB_TRY(plan.make<Algorithm>(problem));
  const size_t skipped = -reinterpret_cast<uintptr_t>(scratch) % Plan::SCRATCH_ALIGNMENT;
  if (skipped + plan.scratch_bytes() > bytes) return cudaErrorInvalidValue;
  return plan.run<Algorithm>(problem, static_cast<char *>(scratch) + skipped, stream,
                             [&](const CallContext &context) -> int {
                               if (context.plan.scratch_bytes > 0)
                                 CB_TRY(Algorithm::prepare(context));
                               return enqueue(context);
                             });
}

} // namespace coopbench
