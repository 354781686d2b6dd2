// cub: multi-launch's kernel updates the vectors, and one call of CUB gives both dot products.
#include "solver/sweep.cuh"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace coopbench::solver {

// The padding is zeros, so it stands for the border on both sides of a row.
template <class T> struct DotsOfPoint {
  const T *r;
  int64_t pitch, points;

  __device__ Dots<T> operator()(int64_t i) const {
    Dots<T> dots{};
    const T south = i + pitch < points ? r[i + pitch] : 0;
    add_point<T>(dots, r[i], south, i + 1 < points ? r[i + 1] : 0, i < pitch, i == 0);
    return dots;
  }
};

struct CombineDots {
  template <class T> __device__ Dots<T> operator()(Dots<T> a, Dots<T> b) const {
    return AddDots<T>{}.combine(a, b);
  }
};

template <class T> struct WithCub {
  Sweeps<T, false> sweeps;
  size_t storage_bytes;

  int plan(Planning &planning, Extent extent) {
    CB_TRY(sweeps.plan(planning, extent, false));
    if (sweeps.patches.points() > INT32_MAX)
      return refuse(planning, "cub takes grids of fewer than 2^31 points, with their padding");
    CB_TRY(reduce(nullptr, storage_bytes, nullptr, nullptr, nullptr));
    planning.plan.scratch_bytes += storage_bytes;
    return cudaSuccess;
  }

  int enqueue(const SolverCall<T> &call) const {
    return sweeps.enqueue(call, [&](const Sweep<T> &done) {
      size_t bytes = storage_bytes;
      return reduce(call.scratch + sweeps.scratch_bytes(), bytes, done.next_r, done.next_dots,
                    call.stream);
    });
  }

private:
  int reduce(void *storage, size_t &bytes, const T *r, Dots<T> *dots, cudaStream_t stream) const {
    const Patches &patches = sweeps.patches;
    const DotsOfPoint<T> dots_of{r, patches.pitch, patches.points()};
    const thrust::transform_iterator<DotsOfPoint<T>, thrust::counting_iterator<int>, Dots<T>,
                                     Dots<T>>
        shares(thrust::counting_iterator<int>(0), dots_of);
    return cub::DeviceReduce::Reduce(storage, bytes, shares, dots,
                                     static_cast<int>(patches.points()), CombineDots{}, Dots<T>{},
                                     stream);
  }
};

} // namespace coopbench::solver

const cb_strategy cb_cg_cub = coopbench::solver::make_solver<coopbench::solver::WithCub>(
    "cub", "a kernel for each iteration, and CUB for its dot products");
