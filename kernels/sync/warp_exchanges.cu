// Ways for the lanes of a warp to exchange values. Each step takes the result of the one before,
// so the time is a latency until enough warps compete for it to be a throughput.
#include "sync/barrier.cuh"

namespace cb_sync {

// An exchange has input(round), step(value), and holds(round, result), which tells whether a
// step's result has what the other lanes gave. alone(value) is a step without the exchange.
struct Lane {
  static constexpr int MIN_CC = 60;
  unsigned lane = threadIdx.x % WARP;

  __device__ explicit Lane(const SyncMemory &) {}
  __device__ unsigned alone(unsigned value) const { return value; }
};

struct Shuffle : Lane {
  using Lane::Lane;
  __device__ unsigned input(unsigned round) const { return round * WARP + lane; }
  __device__ unsigned step(unsigned value) const { return __shfl_sync(ALL_LANES, value, lane + 1); }
  __device__ bool holds(unsigned round, unsigned result) const {
    return result == round * WARP + (lane + 1) % WARP;
  }
};

struct Ballot : Lane {
  using Lane::Lane;
  __device__ static unsigned votes(unsigned round) { return round * 0x9E3779B1U; }
  __device__ unsigned input(unsigned round) const { return votes(round) & 1U << lane; }
  __device__ unsigned step(unsigned value) const {
    return __ballot_sync(ALL_LANES, value & 1U << lane);
  }
  __device__ bool holds(unsigned round, unsigned result) const { return result == votes(round); }
};

struct Match : Lane {
  static constexpr int MIN_CC = 70;
  using Lane::Lane;
  __device__ unsigned input(unsigned round) const { return (lane + round) % 4; }
  __device__ unsigned step(unsigned value) const {
#if __CUDA_ARCH__ >= 700
    value = __match_any_sync(ALL_LANES, value);
#endif
    return value;
  }
  __device__ bool holds(unsigned, unsigned result) const {
    return result == 0x11111111U << lane % 4;
  }
};

// Each lane takes a ticket from its warp's counter in global memory.
struct Tickets : Lane {
  unsigned *counter, zero;

  __device__ explicit Tickets(const SyncMemory &memory)
      : Lane(memory), counter(memory.slots + (thread_in_grid() - lane)), zero(memory.zero) {}

  // The compiler aggregates an atomic whose address it knows to be the same in every lane.
  // This hides that, and makes the step wait for the one before.
  __device__ unsigned *counter_after(unsigned value) const {
    return counter + ((value ^ lane) & zero);
  }

  __device__ unsigned input(unsigned) const { return 0; }
  __device__ unsigned alone(unsigned) const {
    const unsigned ticket = *counter;
    __syncwarp();
    *counter = ticket + 1;
    return ticket;
  }

  // The lanes hold the round's 32 tickets, one each.
  __device__ bool holds(unsigned round, unsigned ticket) const {
    unsigned taken = ticket / WARP == round - 1 ? 1U << ticket % WARP : 0;
    for (unsigned distance = 1; distance < WARP; distance *= 2)
      taken |= __shfl_xor_sync(ALL_LANES, taken, distance);
    return taken == ALL_LANES;
  }
};

struct PlainAtomic : Tickets {
  using Tickets::Tickets;
  __device__ unsigned step(unsigned value) const { return atomicAdd(counter_after(value), 1); }
};

struct AggregatedAtomic : Tickets {
  using Tickets::Tickets;
  __device__ unsigned step(unsigned value) const {
    unsigned first = 0;
    if (lane == 0) first = atomicAdd(counter_after(value), WARP);
    return __shfl_sync(ALL_LANES, first, 0) + lane;
  }
};

template <class Exchange> CB_SYNC_KERNEL void repeat_exchange(SyncMemory memory, int repeats) {
  constexpr int UNROLL = BarrierDefaults::UNROLL;
  const Exchange exchange(memory);
  unsigned value = exchange.input(1);
#pragma unroll 1
  for (int done = 0; done < repeats; done += UNROLL) {
#pragma unroll
    for (int i = 0; i < UNROLL; i++) value = exchange.step(value);
  }
  if (value & memory.zero) *memory.slots = value; // or the compiler would drop the loop
}

template <class Exchange> CB_SYNC_KERNEL void prove_exchange(SyncMemory memory, bool removed) {
  const Exchange exchange(memory);
#pragma unroll 1
  for (unsigned round = 1; round <= CB_PROOF_ROUNDS; round++) {
    const unsigned input = exchange.input(round);
    const unsigned result = removed ? exchange.alone(input) : exchange.step(input);
    record_round(memory, round, exchange.holds(round, result));
  }
}

template <class Exchange> struct ExchangeHooks {
  static int prepare(cb_sync_case *run) {
    const void *timed = address(repeat_exchange<Exchange>);
    CB_SYNC_TRY(require_cc(run, timed, Exchange::MIN_CC));
    return require_resident(run, {}, {timed});
  }

  static int enqueue(cb_sync_case *run, int repeats) {
    return launch(run, stream(run), {}, repeat_exchange<Exchange>, workspace(run).memory, repeats);
  }

  static int prove(cb_sync_case *run, bool removed) {
    CB_SYNC_TRY(clear_memory(run));
    return launch(run, stream(run), {}, prove_exchange<Exchange>, workspace(run).memory, removed);
  }

  static constexpr cb_sync_hooks all = {prepare, enqueue, prove};
};

} // namespace cb_sync

using namespace cb_sync;
extern "C" const cb_sync_hooks cb_sync_shuffle = ExchangeHooks<Shuffle>::all;
extern "C" const cb_sync_hooks cb_sync_ballot = ExchangeHooks<Ballot>::all;
extern "C" const cb_sync_hooks cb_sync_match = ExchangeHooks<Match>::all;
extern "C" const cb_sync_hooks cb_sync_atomic = ExchangeHooks<PlainAtomic>::all;
extern "C" const cb_sync_hooks cb_sync_aggregated_atomic = ExchangeHooks<AggregatedAtomic>::all;
