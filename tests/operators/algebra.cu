// XOR, a product of 2x2 matrices and a composition of affine maps. None has a padding item.
#include "check.cuh"

// A first step is plain XOR. Later steps add a number to each item, so filler must not count.
struct Xor : Operator<uint32_t> {
  static constexpr bool COMMUTATIVE = true;
  static constexpr bool HAS_ATOMIC = true;
  static constexpr bool HAS_STEPS = true;

  uint32_t addend = 0;

  __host__ __device__ uint32_t identity() const { return 0; }
  __host__ __device__ uint32_t combine(uint32_t a, uint32_t b) const { return a ^ b; }
  __host__ __device__ uint32_t lift(uint32_t item) const { return item + addend; }
  __host__ __device__ void follow(uint32_t previous, uint32_t step) { addend = previous + step; }
  __device__ void combine_atomically(uint32_t &target, uint32_t value) const {
    atomicXor(&target, value);
  }
  static uint32_t random_item(std::mt19937 &random) { return random(); }
};

struct alignas(16) Matrix2x2 {
  uint32_t a, b, c, d;
};

struct MatrixProduct : Operator<Matrix2x2> {
  __host__ __device__ Matrix2x2 identity() const { return {1, 0, 0, 1}; }
  __host__ __device__ Matrix2x2 combine(Matrix2x2 x, Matrix2x2 y) const {
    return {(x.a * y.a) + (x.b * y.c), (x.a * y.b) + (x.b * y.d), (x.c * y.a) + (x.d * y.c),
            (x.c * y.b) + (x.d * y.d)};
  }
  // The determinant is odd. Otherwise a long product would wrap to zero, in any order.
  static Matrix2x2 random_item(std::mt19937 &random) {
    const auto next = [&] { return static_cast<uint32_t>(random()); };
    for (;;) {
      const Matrix2x2 x{next(), next(), next(), next()};
      if (((x.a * x.d) - (x.b * x.c)) % 2) return x;
    }
  }
};

// h -> a * h + b
struct alignas(8) AffineMap {
  uint32_t a, b;
};

struct ComposeAffine : Operator<AffineMap> {
  __host__ __device__ AffineMap identity() const { return {1, 0}; }
  __host__ __device__ AffineMap combine(AffineMap first, AffineMap then) const {
    return {then.a * first.a, (then.a * first.b) + then.b};
  }
  // An even factor would soon forget the earlier maps.
  static AffineMap random_item(std::mt19937 &random) {
    return {static_cast<uint32_t>(random()) | 1, static_cast<uint32_t>(random())};
  }
};

// Its wrong answers show that the data can tell one order from another.
struct FalselyCommutative : ComposeAffine {
  static constexpr bool COMMUTATIVE = true;
};

int main() {
  print_header();
  report<Xor>("xor", check_every_algorithm);
  report<MatrixProduct>("matrix", check_every_algorithm);
  report<ComposeAffine>("affine", check_every_algorithm);
  report_shapes<Xor>("xor");
  report_shapes<MatrixProduct>("matrix");
  report<FalselyCommutative>("falsely-commutative", [](auto &checker) {
    checker.template check_reduce<BlockDrainingReduce>("block-draining");
    checker.template check_scan<LookBackScan>("look-back");
  });
}
