// The hooks of strategy.h for an operator, through the calls of coopbench.cuh and nothing else.
#pragma once

#include "coopbench/coopbench.cuh"
#include "coopbench/plugin/arrays.cuh"

namespace coopbench::plugin {

// Op<T> is the operator for each of the types. FLAGS has the jobs to compile, and any shapes beyond
// equal rows.
template <template <class...> class Op, unsigned FLAGS, class... Types> class AutoHooks {
public:
  static int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
    alignas(LINE_BYTES) static const char line[LINE_BYTES]{};
    cb_buffers buffers{};
    // Planning looks only at where in its cache line the input starts.
    buffers.inputs[0] = line + (problem->offset * cb_dtype_size(problem->dtype) % LINE_BYTES);
    Plan made(device->sm_count);
    const int status = call(*problem, buffers, made);
    if (status == cudaErrorNotSupported) return skip(*plan, "no algorithm fits it on this GPU");
    if (status != cudaSuccess) return status;
    plan->block = made.launch_plan().block;
    plan->grid = made.launch_plan().grid;
    plan->scratch_bytes = made.scratch_bytes();
    snprintf(plan->note, sizeof plan->note, "picked %s", made.launch_plan().picked);
    static_assert(sizeof made <= sizeof plan->state);
    memcpy(plan->state, &made, sizeof made);
    return CB_OK;
  }

  static int prepare(const cb_problem *, const cb_plan *plan, const cb_buffers *buffers) {
    return cudaMemsetAsync(buffers->scratch, 0, plan->scratch_bytes,
                           static_cast<cudaStream_t>(buffers->stream));
  }

  static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    Plan made;
    memcpy(static_cast<void *>(&made), plan->state, sizeof made);
    return call(*problem, *buffers, made);
  }

private:
  template <class Visit>
  static int with_shape(const cb_problem &problem, const void *offsets, Visit visit) {
    const uint64_t count = problem.segments;
    if constexpr ((FLAGS & CB_CAN_COLUMNS) != 0)
      if (problem.stride > 1)
        return visit(columns(count / problem.stride, problem.n / count, problem.stride));
    if constexpr ((FLAGS & CB_CAN_RAGGED) != 0)
      if (problem.offset_bytes)
        return visit(problem.offset_bytes == 8
                         ? ragged(static_cast<const uint64_t *>(offsets), count, problem.n)
                         : ragged(static_cast<const uint32_t *>(offsets), count, problem.n));
    return visit(rows(count, problem.n / count));
  }

  static int call(const cb_problem &problem, const cb_buffers &buffers, Plan &plan) {
    void *scratch = buffers.scratch;
    auto *stream = static_cast<cudaStream_t>(buffers.stream);
    return with_arrays<Op, Types...>(
        problem, buffers, [&](auto op, auto in, auto *reduced, auto *scanned) {
          return with_shape(problem, buffers.row_offsets, [&](auto shape) -> int {
            if constexpr ((FLAGS & CB_CAN_REDUCE) != 0)
              if (problem.algo == CB_REDUCE)
                return reduce(scratch, plan, in, reduced, shape, op, stream);
            if constexpr ((FLAGS & CB_CAN_SCAN) != 0) {
              const auto scan = [&](auto directed) {
                return problem.algo == CB_INCLUSIVE_SCAN
                           ? inclusive_scan(scratch, plan, in, scanned, directed, op, stream)
                           : exclusive_scan(scratch, plan, in, scanned, directed, op, stream);
              };
              if constexpr ((FLAGS & CB_CAN_REVERSE) != 0)
                if (problem.reverse) return scan(reversed(shape));
              return scan(shape);
            }
            return cudaErrorNotSupported;
          });
        });
  }
};

} // namespace coopbench::plugin
