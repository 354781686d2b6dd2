// How the blocks of the on-chip solver reach one another. A link has an inbox of tagged values for
// each block, in two sets, and these members, which every thread calls:
//
//   inbox(block)                       the set of this round
//   tag()                              of this round
//   all_reduce(dots, send, meanwhile)  ends the round. It calls send() and then meanwhile(), and a
//                                      block barrier follows send(). One must come between rounds.
//   close()                            after the last round
//
// A block cannot start round k + 2 until all have ended round k, so two sets are enough.
#pragma once

#include "coopbench/algorithms/cluster.cuh"
#include "coopbench/collectives.cuh"
#include "solver/recurrence.cuh"

namespace coopbench::solver {

// Through L2, for a cooperative grid.
template <class T> class GridLink {
public:
  // It has the collectives' memory, the number of rounds so far, and the inboxes.
  static size_t scratch_bytes(unsigned blocks, unsigned slots) {
    return GridScratch::bytes(blocks) + LINE_BYTES + (sizeof(TileStatus<T>) * 2 * blocks * slots);
  }
  static size_t shared_bytes(unsigned) { return 0; }

  __device__ GridLink(char *scratch, void *, unsigned slots)
      : grid(GridScratch(scratch, gridDim.x)), own(scratch + GridScratch::bytes(gridDim.x)),
        slots(slots), round(past_rounds()) {}

  __device__ TileStatus<T> *inbox(unsigned block) const {
    return reinterpret_cast<TileStatus<T> *>(own + LINE_BYTES) +
           (((2 * block) + (round % 2)) * slots);
  }
  __device__ uint32_t tag() const { return tag_of(round); }

  // The dot products have further to go than the halo, so they leave first.
  template <class Send, class Meanwhile>
  __device__ Dots<T> all_reduce(Dots<T> dots, Send send, Meanwhile meanwhile) {
    dots = grid.all_reduce(AddDots<T>{}, dots, [&] {
      send();
      meanwhile();
    });
    round++;
    return dots;
  }

  // Every block has read the count, since it has taken part in a round.
  __device__ void close() const {
    if (blockIdx.x == 0 && threadIdx.x == 0) past_rounds() = round;
  }

private:
  __device__ unsigned &past_rounds() const { return *reinterpret_cast<unsigned *>(own); }

  GridCollectives grid;
  char *own;
  unsigned slots, round;
};

// For a grid of one block, which has no neighbours.
template <class T> struct NoLink {
  static size_t shared_bytes(unsigned) { return 0; }
  __device__ NoLink(char *, void *, unsigned) {}
  __device__ TileStatus<T> *inbox(unsigned) const { return nullptr; }
  __device__ uint32_t tag() const { return 0; }
  template <class Send, class Meanwhile>
  __device__ Dots<T> all_reduce(Dots<T> dots, Send, Meanwhile meanwhile) {
    using Warps = WarpValues<AddDots<T>, NoLink>;
    Warps::offer(warp_reduce(AddDots<T>{}, dots));
    meanwhile();
    __syncthreads();
    return Warps::reduce({}, warp_count());
  }
  __device__ void close() const {}
};

// Through one another's shared memory, for a grid that is one cluster. Each block sends its dot
// products to all, so that it polls only its own memory.
template <class T> class ClusterLink {
public:
  static size_t shared_bytes(unsigned slots) { return sizeof(TileStatus<T>) * 2 * slots; }

#if __CUDA_ARCH__ >= 900
  __device__ ClusterLink(char *, void *shared, unsigned slots)
      : inboxes(static_cast<TileStatus<T> *>(shared)), slots(slots) {
    for (unsigned i = threadIdx.x; i < 2 * slots; i += blockDim.x) inboxes[i] = {};
    if (threadIdx.x < 2 * MAX_CLUSTER_BLOCKS) partials()[threadIdx.x] = {};
    Cluster::sync();
  }

  __device__ TileStatus<T> *inbox(unsigned block) const {
    TileStatus<T> *own = inboxes + (round % 2 * slots);
    return block == blockIdx.x ? own : Cluster::map_shared_rank(own, block);
  }
  __device__ uint32_t tag() const { return tag_of(round); }

  template <class Send, class Meanwhile>
  __device__ Dots<T> all_reduce(Dots<T> dots, Send send, Meanwhile meanwhile) {
    using Warps = WarpValues<AddDots<T>, ClusterLink>;
    const AddDots<T> add;
    TileStatus<Dots<T>> *set = partials() + (round % 2 * MAX_CLUSTER_BLOCKS);
    send();
    Warps::offer(warp_reduce(add, dots));
    __syncthreads();
    if (warp_id() == 0) {
      dots = Warps::reduce(add, warp_count());
      if (lane_id() < gridDim.x)
        Cluster::map_shared_rank(set + blockIdx.x, lane_id())->publish(dots, tag());
    }
    meanwhile();
    dots = lane_id() < gridDim.x ? set[lane_id()].wait_for(tag()) : add.identity();
    __syncwarp();
    round++;
    return warp_reduce(add, dots);
  }

  // A block's shared memory must outlast what others send to it.
  __device__ void close() const { Cluster::sync(); }

private:
  using Cluster = cooperative_groups::cluster_group;

  static __device__ TileStatus<Dots<T>> *partials() {
    __shared__ TileStatus<Dots<T>> sets[2 * MAX_CLUSTER_BLOCKS];
    return sets;
  }

  TileStatus<T> *inboxes;
  unsigned slots, round = 0;
#endif
};

} // namespace coopbench::solver
