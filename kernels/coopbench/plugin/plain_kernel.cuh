// Makes strategies of functions that know nothing of coopbench. src/cli/kernel_file.c puts this
// before the user's file, and COOPBENCH_PLAIN_KERNELS after it.
#pragma once

#include "coopbench/plugin/plain_launch.cuh"

#include <cstring>
#include <exception>
#include <limits>

namespace coopbench::plugin {

// The linker sends the file's calls of cudaFree through __wrap_cudaFree, which counts them.
static int frees;

template <class In, class Out, class Count> struct PlainSignature {
  static_assert(!std::is_const_v<Out>, "coopbench: the input comes first, and then the output");
  static_assert(std::is_integral_v<Count>, "coopbench: the third parameter must be an integer, n");
  static constexpr cb_dtype IN = dtype_of<std::remove_cv_t<In>>();
  static constexpr cb_dtype OUT = dtype_of<std::remove_cv_t<Out>>();
  static constexpr uint64_t MOST_N = std::numeric_limits<Count>::max();

  static bool takes(const cb_problem &problem, cb_plan &plan) {
    static const char *const names[] = {"f32", "f64", "f16", "bf16", "i8",  "u8",
                                        "i16", "u16", "i32", "u32",  "i64", "u64"};
    const cb_dtype wanted = cb_output_dtype(&problem);
    if (wanted != OUT)
      snprintf(plan.note, sizeof plan.note, "it writes %s, but this case's output is %s: %s",
               names[OUT], names[wanted],
               cb_dtype_size(OUT) > cb_dtype_size(wanted) ? "ask for its type with --out-dtype"
                                                          : "change the type of `out`");
    else if (problem.n > MOST_N)
      snprintf(plan.note, sizeof plan.note, "the type of its count holds at most %llu",
               static_cast<unsigned long long>(MOST_N));
    return !*plan.note;
  }

  template <class Hooks> static cb_strategy strategy(const char *name, unsigned flags) {
    cb_strategy made = {
        name,        Hooks::SUMMARY, flags | CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_WIDEN,
        Hooks::plan, nullptr,        Hooks::enqueue};
    made.dtypes = CB_BIT(IN);
    made.ops = (CB_BIT(CB_ARGMAX + 1) - 1) | CB_BIT(CB_VARIANCE) | CB_BIT(CB_LOGSUMEXP);
    return made;
  }
};

template <auto KERNEL, class Signature, bool COOPERATIVE> struct KernelHooks {
  static constexpr const char *SUMMARY = "a plain kernel";

  static int plan(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
    if (!Signature::takes(*problem, *plan)) return CB_SKIP;
    PlainLaunch launch = {reinterpret_cast<const void *>(KERNEL), 0, 0, 0, COOPERATIVE};
    const int code = plan_launch(*problem, *device, Signature::MOST_N, launch, *plan);
    static_assert(sizeof launch <= sizeof plan->state);
    memcpy(plan->state, &launch, sizeof launch);
    return code;
  }

  static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    PlainLaunch launch;
    memcpy(&launch, plan->state, sizeof launch);
    return launch.enqueue(*problem, buffers->in, buffers->out, problem->n,
                          static_cast<cudaStream_t>(buffers->stream));
  }
};

template <auto FUNCTION, class In, class Out, class Count> struct HostHooks {
  static constexpr const char *SUMMARY = "a host function that launches plain kernels";

  static int call(const void *in, void *out, uint64_t n, cudaStream_t stream) {
    const auto run = [&] {
      return FUNCTION(static_cast<In *>(const_cast<void *>(in)), static_cast<Out *>(out),
                      static_cast<Count>(n), stream);
    };
    try {
      if constexpr (std::is_same_v<decltype(run()), cudaError_t>) {
        if (const cudaError_t code = run()) return code;
      } else {
        run();
      }
    } catch (const std::exception &error) {
      fprintf(stderr, "coopbench: a host function threw: %s\n", error.what());
      return cudaErrorNotSupported; // as Thrust throws when a capture refuses to wait
    } catch (...) {
      return cudaErrorNotSupported;
    }
    return cudaGetLastError();
  }

  // Only a reduction that combines with its output pays for clearing it. The trial has the whole
  // size, because a function may size a buffer of its own at its first call.
  static int plan(const cb_problem *problem, const cb_device * /*device*/, cb_plan *plan) {
    if (!PlainSignature<In, Out, Count>::takes(*problem, *plan)) return CB_SKIP;
    const bool reduces = problem->algo == CB_REDUCE;
    Trial trial(*problem, problem->n);
    if (trial.status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return skip(*plan, "there is too little memory to try it on buffers of its own");
    }
    const auto result_after = [&](int byte) {
      frees = 0;
      trial.fill_output(byte);
      trial.run([&] { return call(trial.in, trial.out, problem->n, nullptr); });
      return trial.output_bits(0);
    };
    trial.fill_input(cb_op_is_extreme(problem->op) ? MIDDLE_BYTE : 0);
    const bool combines = result_after(LOW_BYTE) != result_after(HIGH_BYTE);
    if (trial.status) return trial.status;
    if (reduces && problem->n > 1 && trial.wrote(problem->n - 1)) return skip(*plan, IS_A_SCAN);
    if (frees) // a graph of the call would use memory that is gone
      return skip(*plan, "it calls cudaFree, which waits for the GPU: keep the memory between "
                         "calls, or use cudaMallocAsync and cudaFreeAsync");
    plan->state[0] = reduces && combines;
    if (plan->state[0]) snprintf(plan->note, sizeof plan->note, "its output is cleared for it");
    return CB_OK;
  }

  static int enqueue(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
    auto *stream = static_cast<cudaStream_t>(buffers->stream);
    if (plan->state[0])
      if (const cudaError_t code = clear_output(*problem, buffers->out, stream)) return code;
    return call(buffers->in, buffers->out, problem->n, stream);
  }
};

template <auto KERNEL, bool COOPERATIVE, class In, class Out, class Count>
cb_strategy plain_strategy(const char *name, void (* /*kernel*/)(In *, Out *, Count)) {
  // Never runs. It is an error for a function that is not __global__.
  if (!name) KERNEL<<<1, 1>>>(nullptr, nullptr, 0);
  using Signature = PlainSignature<In, Out, Count>;
  return Signature::template strategy<KernelHooks<KERNEL, Signature, COOPERATIVE>>(name,
                                                                                   CB_CAN_SHAPE);
}

template <auto FUNCTION, bool, class Result, class In, class Out, class Count>
cb_strategy plain_strategy(const char *name,
                           Result (* /*function*/)(In *, Out *, Count, cudaStream_t)) {
  return PlainSignature<In, Out, Count>::template strategy<HostHooks<FUNCTION, In, Out, Count>>(
      name, 0);
}

template <auto OTHER, bool> cb_strategy plain_strategy(const char * /*name*/, ...) {
  static_assert(sizeof(OTHER) == 0, "coopbench: the parameters must be an input, an output and n, "
                                    "and for a host function a stream");
  return {};
}

} // namespace coopbench::plugin

extern "C" cudaError_t __real_cudaFree(void *memory);

extern "C" __attribute__((__used__)) inline cudaError_t __wrap_cudaFree(void *memory) {
  coopbench::plugin::frees += memory != nullptr;
  return __real_cudaFree(memory);
}

// One name, so that a macro of the user's is unlikely to spoil it.
template <auto FUNCTION, bool COOPERATIVE> cb_strategy coopbench_plain_kernel(const char *name) {
  return coopbench::plugin::plain_strategy<FUNCTION, COOPERATIVE>(name, FUNCTION);
}

#define COOPBENCH_PLAIN_KERNELS(...)                                                               \
  static const cb_strategy coopbench_strategies[] = {__VA_ARGS__};                                 \
  extern "C" __attribute__((__visibility__("default"))) const cb_plugin coopbench_plugin = {       \
      CB_INTERFACE_VERSION, sizeof coopbench_strategies / sizeof *coopbench_strategies,            \
      coopbench_strategies};
