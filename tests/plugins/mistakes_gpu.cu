// One reduction in two launches, with one ordinary mistake after another. Those whose names start
// with "right" have none.
#include "strategy.h"

#include <cuda_fp16.h>

namespace {

constexpr int BLOCKS = 512, THREADS = 256;

enum Mistake {
  NONE,
  SKIPS_LANE,
  SKIPS_WARP,
  STOPS_EARLY,
  TF32_INPUTS,
  HALF_INPUTS,
  LAST_BIT_AS_FLAG,
  HALF_ACCUMULATOR,
  RARE,
  MEMO,
  OUTPUT_MEMO,
  NO_MEMSET,
  EVICT_LAST,
  WINDOW,
  STREAM_WINDOW
};

struct Scratch {
  float partials[BLOCKS];
  float keys[2], answer;
  unsigned calls, remembers, total, tickets;
};

struct Call {
  const void *in;
  uint64_t n;
  void *out;
  Scratch *scratch;
  cudaStream_t stream;

  Call(const cb_problem *problem, const cb_buffers *buffers)
      : in(buffers->in), n(problem->n), out(buffers->out),
        scratch(static_cast<Scratch *>(buffers->scratch)),
        stream(static_cast<cudaStream_t>(buffers->stream)) {}

  template <class T> __device__ T at(uint64_t i) const { return static_cast<const T *>(in)[i]; }
  template <class T> __device__ T &result() const { return *static_cast<T *>(out); }
};

template <bool MAX, class T> __device__ T combine(T a, T b) {
  if (MAX) return a > b ? a : b;
  return a + b;
}

template <bool MAX, class T> __device__ T reduce_block(T value) {
  __shared__ T values[THREADS];
  values[threadIdx.x] = value;
  for (int half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      values[threadIdx.x] = combine<MAX>(values[threadIdx.x], values[threadIdx.x + half]);
  }
  return values[threadIdx.x];
}

__device__ float load_to_stay(const float *address) {
  float value = *address;
#if __CUDA_ARCH__ >= 800
  uint64_t policy;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  asm volatile("ld.global.L2::cache_hint.f32 %0, [%1], %2;"
               : "=f"(value)
               : "l"(address), "l"(policy));
#endif
  return value;
}

template <Mistake M, class T> __device__ float load(const Call &call, uint64_t i) {
  if (M == EVICT_LAST) return load_to_stay(static_cast<const float *>(call.in) + i);
  const auto value = static_cast<float>(call.at<T>(i));
  if (M == TF32_INPUTS) return __uint_as_float(__float_as_uint(value) & ~0x1FFFU);
  return M == HALF_INPUTS ? __half2float(__float2half(value)) : value;
}

template <Mistake M, class T, bool MAX> __global__ void reduce_parts(Call call) {
  if (call.scratch->remembers) return;
  float value = MAX ? -INFINITY : 0;
#pragma unroll 8
  for (uint64_t i = (blockIdx.x * THREADS) + threadIdx.x; i < call.n; i += BLOCKS * THREADS) {
    if ((M == SKIPS_LANE && i % 16 == 6) || (M == SKIPS_WARP && i / 32 % 16 == 9)) continue;
    value = combine<MAX>(value, load<M, T>(call, i));
    if (M == HALF_ACCUMULATOR) value = __half2float(__float2half(value));
    if (M == STOPS_EARLY && __any_sync(__activemask(), value == 255)) break;
  }
  value = reduce_block<MAX>(value);
  if (M == LAST_BIT_AS_FLAG) value = __uint_as_float(__float_as_uint(value) & ~1U);
  if (threadIdx.x == 0) call.scratch->partials[blockIdx.x] = value;
}

template <Mistake M, class Result, bool MAX> __global__ void reduce_partials(Call call) {
  Scratch &scratch = *call.scratch;
  float value =
      combine<MAX>(scratch.partials[threadIdx.x], scratch.partials[threadIdx.x + THREADS]);
  if (M == RARE && threadIdx.x == 7 && ++scratch.calls % 50 == 0) value = 0;
  value = reduce_block<MAX>(value);
  if (threadIdx.x > 0) return;
  if (M == NO_MEMSET) value += call.result<float>();
  scratch.answer = value;
  call.result<Result>() = static_cast<Result>(value);
}

template <Mistake M> __global__ void look_up(Call call) {
  Scratch &scratch = *call.scratch;
  const float first = call.at<float>(0);
  const float last = call.at<float>(call.n - 1);
  scratch.remembers = M == MEMO ? first == scratch.keys[0] && last == scratch.keys[1]
                                : call.result<float>() == scratch.answer;
  scratch.keys[0] = first;
  scratch.keys[1] = last;
}

template <Mistake M, class T, class Result, bool MAX>
int enqueue_reduction(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  const Call call(problem, buffers);
  cudaLaunchAttribute window = {cudaLaunchAttributeAccessPolicyWindow};
  window.val.accessPolicyWindow = {const_cast<void *>(call.in), call.n * sizeof(T), 1,
                                   cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  if (M == STREAM_WINDOW) cudaStreamSetAttribute(call.stream, window.id, &window.val);
  if (M == MEMO || M == OUTPUT_MEMO) look_up<M><<<1, 1, 0, call.stream>>>(call);
  const cudaLaunchConfig_t config = {BLOCKS, THREADS, 0, call.stream, &window, M == WINDOW};
  cudaLaunchKernelEx(&config, reduce_parts<M, T, MAX>, call);
  reduce_partials<M, Result, MAX><<<1, THREADS, 0, call.stream>>>(call);
  return cudaGetLastError();
}

// The races are sums of u32, which have one right answer.
__device__ void add_part(const Call &call, unsigned blocks) {
  unsigned sum = 0;
  for (uint64_t i = (blockIdx.x * THREADS) + threadIdx.x; i < call.n; i += blocks * THREADS)
    sum += call.at<unsigned>(i);
  sum = reduce_block<false>(sum);
  if (threadIdx.x == 0) atomicAdd(&call.scratch->total, sum);
}

// The last block waits a while in place of a barrier: long enough only if the input is in L2.
template <int CYCLES> __global__ void sum_after_delay(Call call) {
  if (blockIdx.x < gridDim.x - 1) return add_part(call, gridDim.x - 1);
  if (threadIdx.x > 0) return;
  for (const long long start = clock64(); clock64() - start < CYCLES;) {
  }
  call.result<unsigned>() = atomicAdd(&call.scratch->total, 0);
}

template <int CYCLES>
int enqueue_delay(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  const Call call(problem, buffers);
  cudaMemsetAsync(&call.scratch->total, 0, sizeof(unsigned), call.stream);
  sum_after_delay<CYCLES><<<65, THREADS, 0, call.stream>>>(call);
  return cudaGetLastError();
}

// It lets the next call start at once, and that call never waits for it.
__global__ void sum_without_waiting(Call call) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  add_part(call, gridDim.x);
  __threadfence();
  if (threadIdx.x == 0 && atomicInc(&call.scratch->tickets, gridDim.x - 1) == gridDim.x - 1)
    call.result<unsigned>() = atomicExch(&call.scratch->total, 0);
}

template <bool OVERLAPS>
int enqueue_draining(const cb_problem *problem, const cb_plan *, const cb_buffers *buffers) {
  const Call call(problem, buffers);
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {128, THREADS, 0, call.stream, &overlap, OVERLAPS};
  return cudaLaunchKernelEx(&config, sum_without_waiting, call);
}

int plan_any(const cb_problem *, const cb_device *, cb_plan *plan) {
  plan->scratch_bytes = sizeof(Scratch);
  return CB_OK;
}

int prepare(const cb_problem *, const cb_plan *, const cb_buffers *buffers) {
  return cudaMemsetAsync(buffers->scratch, 0, sizeof(Scratch),
                         static_cast<cudaStream_t>(buffers->stream));
}

constexpr cb_strategy entry(const char *name, decltype(cb_strategy::enqueue) enqueue,
                            cb_dtype dtype = CB_F32, cb_op op = CB_SUM) noexcept {
  return {name,    "a test of the checks", CB_CAN_REDUCE, plan_any, prepare, enqueue, nullptr,
          nullptr, CB_BIT(dtype),          CB_BIT(op)};
}

template <Mistake M, class T = float> constexpr auto SUM = enqueue_reduction<M, T, float, false>;
template <Mistake M, class T = float> constexpr auto MAX = enqueue_reduction<M, T, T, true>;

const cb_strategy strategies[] = {entry("right-sum", SUM<NONE>),
                                  entry("right-f16-sum", SUM<NONE, __half>, CB_F16),
                                  entry("right-max", MAX<NONE>, CB_F32, CB_MAX),
                                  entry("right-draining", enqueue_draining<false>, CB_U32),
                                  entry("skips-lane", MAX<SKIPS_LANE>, CB_F32, CB_MAX),
                                  entry("skips-warp", MAX<SKIPS_WARP, uint8_t>, CB_U8, CB_MAX),
                                  entry("stops-early", MAX<STOPS_EARLY, uint8_t>, CB_U8, CB_MAX),
                                  entry("tf32-inputs", SUM<TF32_INPUTS>),
                                  entry("half-inputs", SUM<HALF_INPUTS>),
                                  entry("last-bit-as-flag", SUM<LAST_BIT_AS_FLAG>),
                                  entry("half-accumulator", SUM<HALF_ACCUMULATOR>),
                                  entry("f16-accumulator", SUM<HALF_ACCUMULATOR, __half>, CB_F16),
                                  entry("rare", SUM<RARE>),
                                  entry("memo", SUM<MEMO>),
                                  entry("output-memo", SUM<OUTPUT_MEMO>),
                                  entry("no-memset", SUM<NO_MEMSET>),
                                  entry("evict-last", SUM<EVICT_LAST>),
                                  entry("window", SUM<WINDOW>),
                                  entry("stream-window", SUM<STREAM_WINDOW>),
                                  entry("short-delay", enqueue_delay<1500>, CB_U32),
                                  entry("delay", enqueue_delay<2500>, CB_U32),
                                  entry("long-delay", enqueue_delay<3500>, CB_U32),
                                  entry("overlaps", enqueue_draining<true>, CB_U32)};

} // namespace

const cb_plugin coopbench_plugin = {CB_INTERFACE_VERSION, sizeof strategies / sizeof *strategies,
                                    strategies};
