// CUB's scan, and its scan by key of equal rows, through reverse iterators.
#include "strategies/cub_row_keys.cuh"
#include "strategies/cub_scan_calls.cuh"

cudaError_t coopbench::cub_reverse_scan(const CubCall &call) {
  if (call.problem.segments > 1)
    return with_listed<CubSumOf<float>, CubSumOf<uint32_t>>(call.problem, [&](auto types) {
      return scan_by_key<decltype(types)>(call, row_keys(call), reversed(call, types.in(call)),
                                          reversed(call, types.out(call)));
    });
  return with_usual_scan(call.problem, [&](auto types) {
    return scan_through<decltype(types)>(call, reversed(call, types.in(call)),
                                         reversed(call, types.out(call)));
  });
}
