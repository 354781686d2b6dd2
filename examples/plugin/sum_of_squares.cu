// An operator of your own, raced with `auto` and CUB.
//
//   nvcc -std=c++17 -O3 -arch=native -Ikernels -shared -Xcompiler -fPIC \
//     examples/plugin/sum_of_squares.cu -o squares.so
//   coopbench --plugin squares.so --op sum-of-squares -a reduce,scan
#include <coopbench/plugin.cuh>

template <class T> struct SumOfSquares : coopbench::Operator<T> {
  static constexpr bool COMMUTATIVE = true;

  __host__ __device__ T identity() const { return 0; }
  __device__ T lift(T item) const { return item * item; }
  __device__ T combine(T a, T b) const { return a + b; }
};

static void reference(const cb_value *a, const cb_value *, uint64_t length, cb_value *answers) {
  long double sum = 0;
  answers[0].real = 0;
  for (uint64_t i = 0; i < length; i++) {
    sum += a[i].real * a[i].real;
    answers[i + 1].real = static_cast<double>(sum);
  }
}

const cb_operator coopbench_operator =
    coopbench::plugin_operator<SumOfSquares, CB_CAN_REDUCE | CB_CAN_SCAN, float>("sum-of-squares",
                                                                                 reference);
