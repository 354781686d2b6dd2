// Runs seeded sequences of grid collectives, of mixed kinds and types, and compares every thread's
// every result with a serial loop. It prints a CSV row for each launch shape.
//
// Different blocks are late for each call, so that the others get as far ahead as they can.
#include "coopbench/collectives.cuh"

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

using namespace coopbench;

namespace {

constexpr __host__ __device__ uint32_t mix(uint32_t a, uint32_t b) {
  uint32_t x = (a * 0x9E3779B1U) ^ (b * 0x85EBCA6BU);
  x = (x ^ (x >> 15)) * 0xC2B2AE35U;
  return x ^ (x >> 13);
}

// COUNT maps from h to a * h + b. Each a is odd, so no map's effect is ever lost.
template <class Word, int COUNT> struct Maps {
  Word a[COUNT], b[COUNT];
};

template <class Word, int COUNT> struct Compose : Operator<Maps<Word, COUNT>> {
  using Value = Maps<Word, COUNT>;

  __host__ __device__ Value identity() const {
    Value none{};
    for (Word &a : none.a) a = 1;
    return none;
  }
  __host__ __device__ Value combine(Value first, Value then) const {
    for (int i = 0; i < COUNT; i++) {
      first.a[i] = 1U * then.a[i] * first.a[i];
      first.b[i] = (1U * then.a[i] * first.b[i]) + then.b[i];
    }
    return first;
  }
  static __host__ __device__ Value value(uint32_t seed) {
    Value maps;
    for (int i = 0; i < COUNT; i++) {
      maps.a[i] = mix(seed, 2 * i) | 1;
      maps.b[i] = mix(seed, (2 * i) + 1);
    }
    return maps;
  }
  static __host__ __device__ uint32_t digest(Value maps) {
    uint32_t digest = 0;
    for (int i = 0; i < COUNT; i++) digest = mix(mix(digest, maps.a[i]), maps.b[i]);
    return digest;
  }
};

template <class Word> struct Add : Operator<Word> {
  static constexpr bool COMMUTATIVE = true;
  __host__ __device__ Word identity() const { return 0; }
  __host__ __device__ Word combine(Word a, Word b) const { return a + b; }
  static __host__ __device__ Word value(uint32_t seed) { return Word{seed} * seed; }
  static __host__ __device__ uint32_t digest(Word sum) { return mix(sum, uint64_t{sum} >> 32); }
};

// Of 4, 8, 2, 10 and 64 bytes. Two of them share a channel.
constexpr int TYPES = 5;
#pragma nv_exec_check_disable
template <class Visit> __host__ __device__ void with_operator(int type, Visit visit) {
  if (type == 0) visit(Add<uint32_t>{});
  if (type == 1) visit(Add<uint64_t>{});
  if (type == 2) visit(Compose<uint8_t, 1>{});
  if (type == 3) visit(Compose<uint8_t, 5>{});
  if (type == 4) visit(Compose<uint32_t, 8>{});
}

enum Kind { ALL_REDUCE, INCLUSIVE, EXCLUSIVE, BARRIER, KINDS };

struct Step {
  int kind, type;
  bool of_blocks, with_total;
  uint32_t seed;
};

template <class Op>
__device__ uint32_t call(GridCollectives &grid, const Op &op, const Step &step, unsigned thread) {
  // Only the first thread's value counts as the block's.
  const unsigned source = step.of_blocks && threadIdx.x == 0 ? grid.block_rank() : thread;
  const auto value = Op::value(mix(step.seed, source));
  auto result = op.identity(), total = op.identity();
  auto *wanted = step.with_total ? &total : nullptr;
  if (step.kind == ALL_REDUCE)
    result = step.of_blocks ? grid.all_reduce_blocks(op, value) : grid.all_reduce(op, value);
  else if (step.kind == INCLUSIVE)
    result = step.of_blocks ? grid.inclusive_scan_blocks(op, value, wanted)
                            : grid.inclusive_scan(op, value, wanted);
  else
    result = step.of_blocks ? grid.exclusive_scan_blocks(op, value, wanted)
                            : grid.exclusive_scan(op, value, wanted);
  return mix(Op::digest(result), Op::digest(total));
}

// Each thread folds its results into its digest. `mail` has two words for each thread.
__global__ __launch_bounds__(MAX_BLOCK_THREADS) void run_steps(GridScratch scratch,
                                                               const Step *steps, int count,
                                                               uint32_t *digests, uint32_t *mail) {
  GridCollectives grid(scratch);
  const unsigned threads = gridDim.x * gridDim.y * gridDim.z * blockDim.x;
  const unsigned thread = (grid.block_rank() * blockDim.x) + threadIdx.x;
  uint32_t digest = digests[thread];
  unsigned barriers = 0;
  for (int i = 0; i < count; i++) {
    const Step step = steps[i];
    if (mix(step.seed, thread / WARP_THREADS) % 64 == 0) pause_for(8000);
    if (step.kind == BARRIER) {
      uint32_t *letters = mail + (barriers++ % 2 * threads);
      letters[thread] = mix(step.seed, thread);
      grid.sync();
      digest = mix(digest, letters[threads - 1 - thread]);
    } else {
      with_operator(step.type,
                    [&](auto op) { digest = mix(digest, call(grid, op, step, thread)); });
    }
  }
  digests[thread] = digest;
}

// What each thread should get from a step.
std::vector<uint32_t> expected_of(const Step &step, unsigned blocks, unsigned block) {
  const unsigned threads = blocks * block, each = step.of_blocks ? block : 1;
  std::vector<uint32_t> results(threads);
  if (step.kind == BARRIER) {
    for (unsigned i = 0; i < threads; i++) results[i] = mix(step.seed, threads - 1 - i);
    return results;
  }
  with_operator(step.type, [&](auto op) {
    std::vector prefixes(1, op.identity());
    for (unsigned i = 0; i < threads / each; i++)
      prefixes.push_back(op.combine(prefixes.back(), op.value(mix(step.seed, i))));
    const auto total = step.with_total && step.kind != ALL_REDUCE ? prefixes.back() : op.identity();
    for (unsigned i = 0; i < threads; i++) {
      const unsigned taken =
          step.kind == ALL_REDUCE ? threads / each : (i / each) + (step.kind == INCLUSIVE);
      results[i] = mix(op.digest(prefixes[taken]), op.digest(total));
    }
  });
  return results;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(2);
}

template <class T> T *allocate(size_t count) {
  T *memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

template <class T> std::vector<T> fetch(const T *from, size_t count) {
  std::vector<T> copy(count);
  check(cudaMemcpy(copy.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, 0, cudaStreamPerThread, &cooperative, 1};
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Sets every count to just before it wraps. It knows the scratch's layout: the barrier's counters,
// and then for each size of value a counter for each block and two sets of statuses.
void age(char *scratch, unsigned blocks) {
  std::vector<uint32_t> words(GridBarrier::bytes(blocks) / 4, 0xFFFD0000);
  const size_t padded = round_up(blocks, WARP_THREADS);
  for (const int status_words : {1, 2, 4, 6, 8, 10, 12, 14, 16}) {
    words.insert(words.end(), padded, 0xFFFFFFFD);
    words.insert(words.end(), 4 * padded * status_words, 0);
  }
  check(4 * words.size() == GridScratch::bytes(blocks) ? cudaSuccess : cudaErrorInvalidValue);
  check(cudaMemcpy(scratch, words.data(), 4 * words.size(), cudaMemcpyHostToDevice));
}

// Launches and graph replays of many lengths, all on one scratch that is zeroed once.
void test_sequences(const char *name, dim3 grid, unsigned block, bool aged = false) {
  constexpr int MOST_STEPS = 41, GUARD_BYTES = 256;
  const unsigned blocks = grid.x * grid.y * grid.z, threads = blocks * block;
  const size_t bytes = GridScratch::bytes(blocks);
  char *memory = allocate<char>(bytes + GUARD_BYTES);
  auto *steps = allocate<Step>(MOST_STEPS);
  auto *digests = allocate<uint32_t>(threads), *mail = allocate<uint32_t>(size_t{2} * threads);
  check(cudaMemset(memory, 0x80, bytes + GUARD_BYTES));
  const GridScratch scratch(memory, blocks);
  check(scratch.zero());
  if (aged) age(memory, blocks);

  std::mt19937 random(blocks + block);
  std::vector<uint32_t> expected(threads);
  int calls = 0;
  for (const int count : {1, 1, 2, 3, MOST_STEPS, 0, 12}) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    launch(run_steps, grid, block, scratch, steps, count, digests, mail);
    check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    check(cudaGraphInstantiate(&replay, graph));
    for (int repeat = 0; repeat < 3; repeat++, calls += count) {
      std::vector<Step> script;
      for (int i = 0; i < count; i++) {
        // Runs of one kind and type are what would overrun a set.
        Step step{int(random() % KINDS), int(random() % TYPES), random() % 2 == 0,
                  random() % 2 == 0};
        if (i > 0 && random() % 2 == 0) step = script.back();
        step.seed = random();
        script.push_back(step);
        const auto results = expected_of(step, blocks, block);
        for (unsigned t = 0; t < threads; t++) expected[t] = mix(expected[t], results[t]);
      }
      check(cudaMemcpy(steps, script.data(), count * sizeof(Step), cudaMemcpyHostToDevice));
      if (repeat == 0)
        launch(run_steps, grid, block, scratch, steps, count, digests, mail);
      else
        check(cudaGraphLaunch(replay, cudaStreamPerThread));
    }
    check(cudaGraphExecDestroy(replay));
    check(cudaGraphDestroy(graph));
  }

  const auto actual = fetch(digests, threads);
  unsigned wrong = 0;
  for (unsigned t = 0; t < threads; t++) wrong += actual[t] != expected[t];
  for (const char byte : fetch(memory + bytes, GUARD_BYTES)) wrong += byte != char(0x80);
  printf("%s,%u,%u,%d,%u\n", name, blocks, block, calls, wrong);
  for (void *array : {(void *)memory, (void *)steps, (void *)digests, (void *)mail})
    check(cudaFree(array));
}

// It commutes only up to rounding, as one with a fused multiply-add does.
template <class T> struct Lopsided : Operator<T> {
  static constexpr bool COMMUTATIVE = true;
  __device__ T identity() const { return 0; }
  __device__ T combine(T a, T b) const { return fma(a, T{3}, b) - (2 * a); }
};

template <class T>
__global__ __launch_bounds__(MAX_BLOCK_THREADS) void add_floats(GridScratch scratch, T *sums) {
  const unsigned thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  // A second object takes over where the first left off.
  T sum = GridCollectives(scratch).all_reduce(Lopsided<T>{}, T{1} / (thread + 1));
  GridCollectives grid(scratch);
  T share = 0;
  const T again = grid.all_reduce(Lopsided<T>{}, sum / (thread + 3), [&] { share = sum / 7; });
  sums[thread] = again + share;
}

template <class T> void test_same_bits(unsigned blocks, unsigned block) {
  const unsigned threads = blocks * block;
  const GridScratch scratch(allocate<char>(GridScratch::bytes(blocks)), blocks);
  T *sums = allocate<T>(size_t{2} * threads);
  for (T *half : {sums, sums + threads}) launch(add_floats<T>, blocks, block, scratch, half);
  double first = 0, second = 1.0 / 7;
  for (unsigned i = 0; i < threads; i++) first += 1.0 / (i + 1), second += 1.0 / (i + 3);
  const auto actual = fetch(sums, size_t{2} * threads);
  unsigned wrong = !(fabs((actual[0] / (first * second)) - 1) < 1e-4);
  for (const T sum : actual) wrong += sum != actual[0];
  printf("same bits,%u,%u,4,%u\n", blocks, block, wrong);
}

unsigned resident_blocks(unsigned block) {
  int per_sm = 0;
  GpuLimits gpu{};
  check(cudaError_t(current_gpu(gpu)));
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, run_steps, block, 0));
  return per_sm * gpu.sm_count;
}

// A launch that the scratch does not fit must fail, and not hang.
void misuse(const char *how) {
  const GridScratch scratch(allocate<char>(GridScratch::bytes(2)), 2);
  const bool grid = !strcmp(how, "grid");
  const dim3 block = grid ? 32 : !strcmp(how, "block") ? 48 : dim3(32, 2);
  launch(add_floats<float>, grid ? 1 : 2, block, scratch, allocate<float>(128));
  check(cudaDeviceSynchronize());
}

} // namespace

int main(int argc, char **argv) {
  if (argc > 1) return misuse(argv[1]), 0;
  puts("test,blocks,block,calls,wrong");
  for (const unsigned block : {32, 96, 288, 1024}) {
    const unsigned most = resident_blocks(block);
    for (const unsigned blocks : {1U, 2U, 33U, 193U, 385U})
      if (blocks < most && blocks * block < 50000) test_sequences("sequences", blocks, block);
    test_sequences("sequences", most, block);
    test_same_bits<float>(most, block);
    test_same_bits<double>(resident_blocks(MAX_BLOCK_THREADS), block);
  }
  test_sequences("three dimensions", dim3(2, 3, 2), 64);
  test_sequences("wrapping counts", 5, 64, true);
  test_sequences("wrapping counts", std::min(resident_blocks(32), 400U), 32, true);
}
