// cub: NVIDIA's DeviceReduce, DeviceScan and their segmented forms, as the baseline.
//
// A reduction is two launches once it outgrows one block. A scan is a launch that resets the tile
// states, then a decoupled look-back, whose float sums vary from run to run.
#include "strategies/cub.cuh"

#include "builtin.h"
#include "coopbench/plugin/arrays.cuh"
#include "solver/solver.h"
#include "strategies/strategies.h"

#include <algorithm>

namespace coopbench {
namespace {

using plugin::skip;

using CubFunction = cudaError_t(const CubCall &);

// Null if the usual calls serve, as they do for ragged reductions and for narrow sums of 32 bits.
CubFunction *special_function_for(const cb_problem &problem) {
  const bool reduces = problem.algo == CB_REDUCE;
  const bool keeps_bits =
      reduces && problem.op == CB_SUM && cb_dtype_size(cb_output_dtype(&problem)) == 4;
  const bool has_special_op = cb_propagates_nan(&problem) || (cb_widens(&problem) && !keeps_bits);
  if (problem.stride > 1) return reduces ? cub_reduce_columns : cub_scan_columns;
  if (reduces) return has_special_op ? cub_special_reduce : nullptr;
  if (problem.offset_bytes) return cub_scan_ragged;
  if (problem.reverse) return cub_reverse_scan;
  return has_special_op ? cub_special_scan : nullptr;
}

template <bool WIDE> CubFunction *function_for(const cb_problem &problem) {
  if (CubFunction *special = special_function_for(problem)) return special;
  const bool rows = problem.segments > 1 || problem.offset_bytes;
  if (problem.algo == CB_INCLUSIVE_SCAN)
    return rows ? cub_inclusive_scan_rows<WIDE> : cub_inclusive_scan<WIDE>;
  if (problem.algo == CB_EXCLUSIVE_SCAN)
    return rows ? cub_exclusive_scan_rows<WIDE> : cub_exclusive_scan<WIDE>;
  if (rows) return cub_reduce_rows<WIDE>;
  if (cb_op_is_arg(problem.op)) return cub_arg_reduce<WIDE>;
  return problem.op == CB_SUM ? cub_sum<WIDE> : cub_extremum<WIDE>;
}

cudaError_t call_cub(const CubCall &call) {
  const bool wide = cb_dtype_size(call.problem.dtype) >= 4;
  return (wide ? function_for<true> : function_for<false>)(call.problem)(call);
}

template <CubFunction FUNCTION>
int plan(const cb_problem *problem, const cb_device *, cb_plan *plan) {
  const CubCall query{*problem, nullptr, nullptr, nullptr, plan->scratch_bytes, nullptr};
  if (problem->has_nan && problem->op != CB_SUM && !cb_propagates_nan(problem))
    return skip(*plan, "CUB leaves the min or max of a NaN undefined");
  if (problem->dtype == CB_BOOL && problem->op == CB_MIN &&
      (problem->algo == CB_EXCLUSIVE_SCAN || problem->offset_bytes))
    return skip(*plan, "this build calls CUB on bool as u8, whose min has another identity");
  if (cb_special_needs(problem) && std::max(problem->n, problem->segments) > INT32_MAX)
    return skip(*plan, "this build calls CUB on such a shape or result only for n below 2^31");
  if (problem->segments > 1 && problem->n > INT32_MAX)
    return skip(*plan, "this build calls CUB on rows only for n below 2^31");
  if (!CB_CUB_HAS_TRANSFORM_REDUCE && problem->steps > 1)
    return skip(*plan,
                "steps need TransformReduce, which this build's CUB lacks: see make CCCL=DIR");
  if (!CB_CUB_HAS_LARGE_COUNTS && problem->n > INT32_MAX &&
      (problem->algo != CB_REDUCE || cb_op_is_arg(problem->op)))
    return skip(
        *plan, "this build's CUB scans and finds indices only for n below 2^31: see make CCCL=DIR");
  const bool extremum = problem->op == CB_MIN || problem->op == CB_MAX;
  if (query.needs_wide_count() && (extremum || problem->steps > 1))
    return skip(*plan, "this build calls CUB for min, max and steps only up to n = 2^32 - 2^26");
  const cudaError_t status = FUNCTION(query);
  if (status != cudaErrorNotSupported) return status;
  return skip(
      *plan,
      "this build calls CUB on such a shape or result only for the usual types and operators");
}

template <CubFunction FUNCTION>
int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  size_t bytes = plan->scratch_bytes;
  return FUNCTION({*problem, buffers->in, buffers->out, buffers->scratch, bytes,
                   static_cast<cudaStream_t>(buffers->stream), buffers->row_offsets});
}

// The part that has its own hooks for the problem, if there is one.
const cb_strategy *part_for(const cb_problem &problem) {
  switch (problem.op) {
  case CB_DOT: return &cb_cub_dot;
  case CB_VARIANCE: return &cb_cub_variance;
  case CB_LOGSUMEXP: return &cb_cub_logsumexp;
  case CB_RECURRENCE: return &cb_cub_recurrence;
  default: return nullptr;
  }
}

int plan_any(const cb_problem *problem, const cb_device *device, cb_plan *out) {
  const cb_strategy *part = part_for(*problem);
  return (part ? part->plan : plan<call_cub>)(problem, device, out);
}

int prepare_nothing(const cb_problem *, const cb_plan *, const cb_buffers *) { return CB_OK; }

int enqueue_any(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const cb_strategy *part = part_for(*problem);
  return (part ? part->enqueue : enqueue<call_cub>)(problem, plan, buffers);
}

cudaError_t call_reproducible(const CubCall &call) {
  return call.problem.algo == CB_REDUCE ? cub_any_gpu_sum(call) : cub_reproducible_scan(call);
}

int plan_reproducible(const cb_problem *problem, const cb_device *device, cb_plan *out) {
  if (problem->op != CB_SUM || (problem->dtype != CB_F32 && problem->dtype != CB_F64))
    return skip(*out, "it differs from cub only for f32 and f64 sums");
  if (problem->algo == CB_REDUCE && problem->n >= INT32_MAX)
    return skip(*out, "CUB's any-GPU sum gives wrong answers here from n = 2^31 - 1 on");
  return plan<call_reproducible>(problem, device, out);
}

int plan_atomic(const cb_problem *problem, const cb_device *device, cb_plan *out) {
  if (problem->op != CB_SUM) return skip(*out, "it differs from cub only for sums");
  return plan<cub_atomic_sum>(problem, device, out);
}

} // namespace
} // namespace coopbench

using namespace coopbench;

const int cb_cub_version = CUB_VERSION;

constexpr cb_strategy REDUCE_AND_SCAN = {
    "cub",
    "NVIDIA's CUB library, the baseline",
    (CB_CAN_DO_ALL & ~CB_CAN_SHAPE) | CB_CAN_DO_SPECIAL,
    plan_any,
    prepare_nothing,
    enqueue_any,
    /*context=*/nullptr,
    /*release=*/nullptr,
    CB_EVERY_DTYPE,
    CB_EVERY_OP,
};
const cb_strategy cb_cub = with_solver<REDUCE_AND_SCAN, cb_cg_cub>();

// With an older CUB these admit no algorithm, so only a race that names one gets a row for it.
const cb_strategy cb_cub_reproducible = {
    "cub-reproducible",
    "CUB's any-GPU float sum and run-to-run float scan (needs a build with CUB 3.5 or later)",
    CB_CUB_HAS_DETERMINISM ? CB_CAN_REDUCE | CB_CAN_SCAN | CB_REPRODUCIBLE : 0,
    plan_reproducible,
    nullptr,
    enqueue<call_reproducible>,
};

const cb_strategy cb_cub_atomic = {
    "cub-atomic",
    "CUB's sum with determinism not required (needs a build with CUB 3.5 or later)",
    CB_CUB_HAS_DETERMINISM ? CB_CAN_REDUCE : 0,
    plan_atomic,
    nullptr,
    enqueue<cub_atomic_sum>,
};
