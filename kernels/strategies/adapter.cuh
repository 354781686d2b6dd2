// Translates between the structs of strategy.h and those of the header library.
#pragma once

#include "builtin.h"
#include "coopbench/launch.cuh"
#include "coopbench/ragged.cuh"
#include "strategies/strategies.h"

namespace coopbench {

static_assert(REFUSED == CB_SKIP && CB_LINE_BYTES == LINE_BYTES);

// The operators that dispatch.cuh maps. Strategies made from the header library are given no other.
constexpr uint64_t DISPATCHED_OPS =
    CB_BIT(CB_SUM) | CB_BIT(CB_MIN) | CB_BIT(CB_MAX) | CB_BIT(CB_ARGMIN) | CB_BIT(CB_ARGMAX);

// What a built-in strategy keeps in cb_plan.state.
struct SavedPlan {
  LaunchPlan launch;
  const cb_strategy *picked; // by `auto`

  static SavedPlan load(const cb_plan &plan) {
    SavedPlan saved;
    memcpy(&saved, plan.state, sizeof saved);
    return saved;
  }
  void store(cb_plan &plan) const {
    static_assert(sizeof(SavedPlan) <= sizeof plan.state);
    memcpy(plan.state, this, sizeof *this);
  }
};

inline bool is_reduction(const cb_problem &problem) { return problem.algo == CB_REDUCE; }

inline ProblemShape shape_of(const cb_problem &problem) {
  const unsigned item_bytes = cb_dtype_size(problem.dtype);
  const unsigned lead_bytes = problem.offset * item_bytes % LINE_BYTES;
  return {problem.n,
          problem.segments,
          item_bytes,
          lead_bytes,
          problem.steps,
          problem.block,
          problem.grid,
          std::max<uint64_t>(problem.stride, 1),
          problem.offset_bytes != 0};
}

inline RowOffsets offsets_of(const cb_problem &problem, const cb_buffers &buffers) {
  if (problem.offset_bytes == 0) return {};
  if (problem.offset_bytes == 8) return static_cast<const uint64_t *>(buffers.row_offsets);
  return static_cast<const uint32_t *>(buffers.row_offsets);
}

// Calls plan_with(Planning &), and writes its plan, or its reason to refuse, into `plan`.
template <class PlanWith>
int fill_plan(const cb_problem &problem, const cb_device &device, cb_plan &plan,
              PlanWith plan_with) {
  GpuLimits gpu{};
  CB_TRY(current_gpu(gpu));
  gpu.sm_count = device.sm_count; // a green context has fewer than the GPU reports
  Planning planning{shape_of(problem), gpu};
  const int status = plan_with(planning);
  plan.block = planning.plan.block;
  plan.grid = planning.plan.grid;
  plan.scratch_bytes = planning.plan.scratch_bytes;
  snprintf(plan.note, sizeof plan.note, "%s", planning.refusal);
  SavedPlan{planning.plan, nullptr}.store(plan);
  return status;
}

// Calls visit(const CallContext &).
template <class Visit>
int with_context(const cb_problem &problem, const cb_plan &plan, const cb_buffers &buffers,
                 Visit visit) {
  const ProblemShape shape = shape_of(problem);
  const LaunchPlan launch = SavedPlan::load(plan).launch;
  return visit(
      CallContext{shape, launch, buffers.scratch, static_cast<cudaStream_t>(buffers.stream)});
}

// Whether the plan is that of cb_independent_rows.
inline bool has_independent_rows(const cb_plan &plan) {
  return SavedPlan::load(plan).launch.row_lanes != 0;
}

} // namespace coopbench
