// Waiting for another block or GPU, with a deadline.
#pragma once

#include "coopbench/collectives_barrier.cuh"
#include "sync/barrier.cuh"

namespace cb_sync {

// The deadline is a budget of polls for a thread's whole kernel, worth a second or so. Unlike a
// clock it costs nothing to check, and it stands still while another process has the GPU.
class Deadline {
public:
  __device__ explicit Deadline(const SyncMemory &memory) : report(memory.report) {}

  // Whether to poll again. If not, it reports that it gave up.
  __device__ bool operator()() {
    if (polls_left == 0) {
      report->gave_up = 1;
      return false;
    }
    polls_left--;
    return true;
  }

private:
  cb_sync_report *report;
  unsigned polls_left = 1 << 20;
};

// A barrier that makes blocks wait for each other, which only a cooperative launch allows.
struct AcrossGrid : BarrierDefaults {
  static constexpr int UNROLL = 1;
  static constexpr LaunchKind how() { return {true}; }
  __device__ Members members() const { return whole_grid(); }
};

} // namespace cb_sync
