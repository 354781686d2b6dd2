// A min or max with a wider result. It is found in the input's own type, and a second launch
// converts the results, so no reduction is compiled again for it.
#include "strategies/adapter.cuh"
#include "strategies/special_dispatch.cuh"

namespace coopbench {
namespace {

// An empty row's identity is that of the wider type.
template <class T>
__global__ void convert_results(SourcesOf<T> results, T *out, uint64_t rows, bool ragged,
                                RowOffsets offsets, Min<T> op) {
  const uint64_t row = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (row >= rows) return;
  results.visit([&](auto *narrow) {
    out[row] = ragged && offsets[row] == offsets[row + 1] ? op.padding() : convert<T>(narrow[row]);
  });
}

cb_problem without_widening(cb_problem problem) {
  problem.has_out_dtype = false;
  return problem;
}

// The narrow results start the scratch.
size_t result_bytes(const cb_problem &problem) {
  return round_up(problem.segments * cb_dtype_size(problem.dtype), 256);
}

cb_buffers narrow_buffers(const cb_problem &problem, cb_buffers buffers) {
  buffers.out = buffers.scratch;
  buffers.scratch = static_cast<char *>(buffers.scratch) + result_bytes(problem);
  return buffers;
}

int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const cb_problem narrow = without_widening(*problem);
  CB_TRY(cb_auto.plan(&narrow, device, plan));
  plan->scratch_bytes += result_bytes(*problem);
  return with_storage_type(problem->out_dtype, [](auto item) {
    return load_kernels({convert_results<decltype(item)>});
  });
}

int prepare(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const cb_problem narrow = without_widening(*problem);
  const cb_buffers inner = narrow_buffers(*problem, *buffers);
  return cb_auto.prepare(&narrow, plan, &inner);
}

int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  const cb_problem narrow = without_widening(*problem);
  const cb_buffers inner = narrow_buffers(*problem, *buffers);
  CB_TRY(cb_auto.enqueue(&narrow, plan, &inner));
  cb_problem wide = *problem;
  wide.dtype = problem->out_dtype;
  return with_storage_type(wide.dtype, [&](auto item) {
    using T = decltype(item);
    return KernelLaunch(static_cast<cudaStream_t>(buffers->stream),
                        divide_up(wide.segments, SMALL_BLOCK), SMALL_BLOCK)(
        convert_results<T>, stored_items<T>(inner.out, narrow.dtype),
        static_cast<T *>(buffers->out), wide.segments, wide.offset_bytes != 0,
        offsets_of(wide, *buffers), Min<T>(order_flips(wide)));
  });
}

} // namespace
} // namespace coopbench

const cb_strategy cb_widened_extremum = {
    "", "", 0, coopbench::plan, coopbench::prepare, coopbench::enqueue};
