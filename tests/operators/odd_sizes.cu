// Operators that are not commutative, and whose types are not a whole number of words.
#include "check.cuh"

// The matrix [[1, a, c], [0, 1, b], [0, 0, 1]]. Six bytes do not pack into a vector.
struct Unitriangular {
  uint16_t a, b, c;
};

struct UnitriangularProduct : Operator<Unitriangular> {
  static constexpr bool HAS_PADDING = true;

  __host__ __device__ Unitriangular identity() const { return {}; }
  __host__ __device__ Unitriangular combine(Unitriangular x, Unitriangular y) const {
    return {static_cast<uint16_t>(x.a + y.a), static_cast<uint16_t>(x.b + y.b),
            static_cast<uint16_t>(x.c + y.c + (uint32_t{x.a} * y.b))};
  }
  __device__ Unitriangular padding() const { return {}; }
  static Unitriangular random_item(std::mt19937 &random) {
    const auto next = [&] { return static_cast<uint16_t>(random()); };
    return {next(), next(), next()};
  }
};

// The polynomial hash of some bytes, and the base to the power of their count. No byte lifts to
// the identity, and the type has constructors.
struct PolynomialHash {
  uint32_t hash = 0, power = 1;

  PolynomialHash() = default;
  __host__ __device__ explicit PolynomialHash(uint8_t byte) : hash(byte), power(16777619) {}
  __host__ __device__ explicit operator uint8_t() const { return hash >> 24; }
};

struct HashBytes : Operator<uint8_t, PolynomialHash> {
  __host__ __device__ PolynomialHash identity() const { return {}; }
  __host__ __device__ PolynomialHash combine(PolynomialHash first, PolynomialHash then) const {
    first.hash = (first.hash * then.power) + then.hash;
    first.power *= then.power;
    return first;
  }
  static uint8_t random_item(std::mt19937 &random) { return random(); }
};

int main() {
  print_header();
  report<UnitriangularProduct>("unitriangular", check_every_algorithm);
  report<HashBytes>("hash", check_every_algorithm);
  report_shapes<UnitriangularProduct>("unitriangular");
  report_shapes<HashBytes>("hash");
}
