// Sums of 32-bit integers, each with one deliberate fault.
#include "strategy.h"

namespace {

enum class Fault { none, dropped_tail, overrun, cached, other_stream, default_stream, unjoined };

cudaStream_t side_stream;
cudaEvent_t fork_event;

__global__ void add_up(const unsigned *in, uint64_t n, unsigned *out, const unsigned *skip) {
  if (skip && *skip) return;
  unsigned sum = 0;
  const uint64_t stride = uint64_t{gridDim.x} * blockDim.x;
  for (uint64_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < n; i += stride) sum += in[i];
  atomicAdd(out, sum);
}

int plan_sum(const cb_problem *problem, const cb_device *, cb_plan *plan) {
  plan->scratch_bytes = 2 * sizeof(unsigned);
  return problem->op == CB_SUM && problem->dtype == CB_U32 ? CB_OK : CB_SKIP;
}

int prepare_sum(const cb_problem *, const cb_plan *plan, const cb_buffers *buffers) {
  if (!side_stream) cudaStreamCreateWithFlags(&side_stream, cudaStreamNonBlocking);
  if (!fork_event) cudaEventCreateWithFlags(&fork_event, cudaEventDisableTiming);
  return cudaMemsetAsync(buffers->scratch, 0, plan->scratch_bytes,
                         static_cast<cudaStream_t>(buffers->stream));
}

cudaStream_t pick_stream(Fault fault, cudaStream_t given) {
  if (fault == Fault::unjoined) {
    cudaEventRecord(fork_event, given);
    cudaStreamWaitEvent(side_stream, fork_event);
  }
  if (fault == Fault::other_stream || fault == Fault::unjoined) return side_stream;
  return fault == Fault::default_stream ? nullptr : given;
}

template <Fault FAULT>
int enqueue_sum(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  cudaStream_t stream = pick_stream(FAULT, static_cast<cudaStream_t>(buffers->stream));
  const auto *in = static_cast<const unsigned *>(buffers->in);
  auto *out = static_cast<unsigned *>(buffers->out);
  if (FAULT == Fault::cached) {
    auto *answer = static_cast<unsigned *>(buffers->scratch);
    unsigned *known = answer + 1;
    add_up<<<32, 256, 0, stream>>>(in, problem->n, answer, known);
    cudaMemsetAsync(known, 1, sizeof *known, stream);
    cudaMemcpyAsync(out, answer, sizeof *out, cudaMemcpyDeviceToDevice, stream);
  } else {
    cudaMemsetAsync(out, 0, (FAULT == Fault::overrun ? 2 : 1) * sizeof *out, stream);
    add_up<<<32, 256, 0, stream>>>(in, problem->n - (FAULT == Fault::dropped_tail ? 1 : 0), out,
                                   nullptr);
  }
  return cudaGetLastError();
}

__global__ void trap() { __trap(); }

// Ends by itself after some seconds, so that a test can never leave the GPU busy.
__global__ void stall() {
  const long long start = clock64();
  while (clock64() - start < 10'000'000'000LL) {
  }
}

template <void (*KERNEL)()>
int enqueue_only(const cb_problem *, const cb_plan *, const cb_buffers *buffers) {
  KERNEL<<<1, 1, 0, static_cast<cudaStream_t>(buffers->stream)>>>();
  return cudaGetLastError();
}

constexpr cb_strategy entry(const char *name, decltype(cb_strategy::enqueue) enqueue) noexcept {
  return {name, "a test of the checks", CB_CAN_REDUCE, plan_sum, prepare_sum, enqueue};
}

const cb_strategy strategies[] = {entry("right", enqueue_sum<Fault::none>),
                                  entry("dropped-tail", enqueue_sum<Fault::dropped_tail>),
                                  entry("overrun", enqueue_sum<Fault::overrun>),
                                  entry("cached", enqueue_sum<Fault::cached>),
                                  entry("other-stream", enqueue_sum<Fault::other_stream>),
                                  entry("default-stream", enqueue_sum<Fault::default_stream>),
                                  entry("unjoined", enqueue_sum<Fault::unjoined>),
                                  entry("traps", enqueue_only<trap>),
                                  entry("stalls", enqueue_only<stall>)};

} // namespace

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
