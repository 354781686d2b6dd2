// Kernel boundaries as barriers: the ways in which the host can order a chain of kernels.
// Each is a Chain whose queue(run, work, steps, removed) serves both the timing and the proof.
#include "sync/steps.cuh"

namespace cb_sync {

template <class Work> CB_SYNC_KERNEL void chain_step(Work work, unsigned step) { work(step); }

// Lets the next kernel start at once, so that its launch overlaps this one, and then waits for
// the one before.
template <class Work>
CB_SYNC_KERNEL void dependent_step(Work work, unsigned step, [[maybe_unused]] bool removed) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  if (!removed) cudaGridDependencySynchronize();
#endif
  work(step);
}

// A stream's order cannot be switched off, so removing it means fusing the kernels.
template <bool Cooperative> struct InStream {
  static constexpr bool REMOVED_BY_FUSING = true;

  static int prepare(cb_sync_case *run) {
    if (!Cooperative) return CB_OK;
    return require_resident(run, {true}, {address(chain_step<Idle>), address(chain_step<Relay>)});
  }

  template <class Work> static int queue(cb_sync_case *run, Work work, int steps, bool) {
    for (int step = 0; step < steps; step++)
      CB_SYNC_TRY(launch(run, stream(run), {Cooperative}, chain_step<Work>, work, step));
    return CB_OK;
  }
};

struct Dependent {
  static constexpr bool REMOVED_BY_FUSING = false;

  static int prepare(cb_sync_case *run) {
    return require_cc(run, address(dependent_step<Idle>), 90);
  }

  // The first kernel follows whatever was in the stream in the ordinary way.
  template <class Work> static int queue(cb_sync_case *run, Work work, int steps, bool removed) {
    for (int step = 0; step < steps; step++)
      CB_SYNC_TRY(
          launch(run, stream(run), {false, step > 0}, dependent_step<Work>, work, step, removed));
    return CB_OK;
  }
};

// The kernels take turns in two streams, so that nothing but the hand-over orders them.
template <bool ThroughHost> struct TwoStreams {
  static constexpr bool REMOVED_BY_FUSING = false;

  static int prepare(cb_sync_case *run) {
    CB_SYNC_TRY(cudaStreamCreateWithFlags(&workspace(run).sides[0], cudaStreamNonBlocking));
    return cudaEventCreateWithFlags(&workspace(run).event, cudaEventDisableTiming);
  }

  static int hand_over(cb_sync_case *run, cudaStream_t from, cudaStream_t to) {
    if constexpr (ThroughHost) {
      return cudaStreamSynchronize(from);
    } else {
      CB_SYNC_TRY(cudaEventRecord(workspace(run).event, from));
      return cudaStreamWaitEvent(to, workspace(run).event);
    }
  }

  template <class Work> static int queue(cb_sync_case *run, Work work, int steps, bool removed) {
    const cudaStream_t streams[] = {stream(run), workspace(run).sides[0]};
    CB_SYNC_TRY(hand_over(run, streams[0], streams[1]));
    for (int step = 0; step < steps; step++) {
      CB_SYNC_TRY(launch(run, streams[step % 2], {}, chain_step<Work>, work, step));
      if (!removed) CB_SYNC_TRY(hand_over(run, streams[step % 2], streams[1 - step % 2]));
    }
    return hand_over(run, streams[1], streams[0]);
  }
};

template <class Chain> struct ChainHooks {
  static int enqueue(cb_sync_case *run, int repeats) {
    return Chain::queue(run, Idle{}, repeats, false);
  }

  static int prove(cb_sync_case *run, bool removed) {
    CB_SYNC_TRY(clear_memory(run));
    const Relay relay = {workspace(run).memory, removed && Chain::REMOVED_BY_FUSING};
    return Chain::queue(run, relay, PROOF_STEPS, removed);
  }

  static constexpr cb_sync_hooks all = {Chain::prepare, enqueue, prove};
};

// A plain chain, captured once and replayed.
namespace graph {

using Plain = ChainHooks<InStream<false>>;

static int prepare(cb_sync_case *run) {
  for (int i = 0; i < 2; i++) {
    const auto chain = [&] { return Plain::enqueue(run, run->repeats[i]); };
    CB_SYNC_TRY(capture(stream(run), chain, &workspace(run).graphs[i]));
  }
  return CB_OK;
}

static int enqueue(cb_sync_case *run, int repeats) {
  return cudaGraphLaunch(workspace(run).graphs[repeats == run->repeats[1]], stream(run));
}

static int prove(cb_sync_case *run, bool removed) {
  cudaGraphExec_t &proof = workspace(run).graphs[2];
  CB_SYNC_TRY(capture(stream(run), [&] { return Plain::prove(run, removed); }, &proof));
  return cudaGraphLaunch(proof, stream(run));
}

} // namespace graph
} // namespace cb_sync

using namespace cb_sync;
extern "C" const cb_sync_hooks cb_sync_launch = ChainHooks<InStream<false>>::all;
extern "C" const cb_sync_hooks cb_sync_cooperative_launch = ChainHooks<InStream<true>>::all;
extern "C" const cb_sync_hooks cb_sync_dependent_launch = ChainHooks<Dependent>::all;
extern "C" const cb_sync_hooks cb_sync_stream_event = ChainHooks<TwoStreams<false>>::all;
extern "C" const cb_sync_hooks cb_sync_host = ChainHooks<TwoStreams<true>>::all;
extern "C" const cb_sync_hooks cb_sync_graph = {graph::prepare, graph::enqueue, graph::prove};
