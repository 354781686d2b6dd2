#include "common/chunk.cuh"
#include "common/dispatch.cuh"

namespace coopbench {
namespace {

template <class Op>
CB_KERNEL void scan_chunks(ScanJob<Op> job, uint64_t chunk, const ValueOf<Op> *carries) {
  await_previous_kernel();
  // The first pass read the last chunks last, so they may still be in L2.
  const unsigned index = gridDim.x - 1 - blockIdx.x;
  const uint64_t end = min((index + 1) * chunk, job.in.end);
  ValueOf<Op> carry = index > 0 ? carries[index - 1] : job.op.identity();
  for (uint64_t start = index * chunk; start < end; start += tile_items<Op>())
    carry = Tile<Op>(job, start).scan_and_store(carry);
}

} // namespace

int enqueue_chunk_scans(const Call &call, const void *carries, bool early) {
  return with_scan_op(call.problem, [&](auto op) {
    using Op = decltype(op);
    return Launch(call, call.plan.grid)
        .early(early)(scan_chunks<Op>, ScanJob(op, call), chunk_items(call),
                      static_cast<const ValueOf<Op> *>(carries));
  });
}

} // namespace coopbench
