/* The runtime for a .cu file that is compiled with -cudart=none. No device code runs: the file
 * gives each kernel a twin on the host, which gets the launch shape in its cb_problem. */
#include "fake.h"

#include <string.h>

enum { MAX_KERNELS = 64 };

typedef struct {
  const void *kernel;
  KernelBody *twin;
  int most_threads, shared_bytes;
  bool is_serial; /* more blocks make it no faster */
} Twin;

static Twin twins[MAX_KERNELS];
static int twin_count;

int fake_define_twin(const void *kernel, KernelBody *twin, int most_threads, int shared_bytes,
                     bool is_serial) {
  twins[twin_count] = (Twin){kernel, twin, most_threads, shared_bytes, is_serial};
  return twin_count++;
}

/* The one kernel with no twin is coopbench's start_output, whose second argument is the bits. */
static void start_output(const cb_problem *problem, const cb_buffers *buffers) {
  memcpy(buffers->out, &problem->n, (size_t)problem->block);
}

static Twin twin_of(const void *kernel) {
  for (int i = 0; i < twin_count; i++)
    if (twins[i].kernel == kernel) return twins[i];
  return (Twin){kernel, start_output};
}

static cudaError_t launch(const void *kernel, dim3 grid, dim3 block, void **args, void *stream,
                          bool cooperative) {
  FakeKernel made = {twin_of(kernel).twin,
                     12,
                     {.block = (int)block.x, .grid = (int)grid.x},
                     .buffers.stream = stream,
                     .cooperative = cooperative};
  const bool has_input = made.body != start_output;
  if (has_input) made.buffers.in = *(void **)*args++;
  made.buffers.out = *(void **)args[0];
  made.problem.n = has_input ? *(uint32_t *)args[1] : *(uint64_t *)args[1];
  if (has_input)
    made.us += 0.01 * (double)made.problem.n / (twin_of(kernel).is_serial ? 1 : grid.x);
  made.problem.steps = cooperative; /* so that a twin can tell */
  return fake_launch(made);
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
  (void)sharedMem;
  return launch(func, gridDim, blockDim, args, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream) {
  (void)sharedMem;
  return launch(func, gridDim, blockDim, args, stream, true);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
  *attr = (struct cudaFuncAttributes){.sharedSizeBytes = (size_t)twin_of(func).shared_bytes,
                                      .maxThreadsPerBlock = twin_of(func).most_threads};
  return fake_call(__func__);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned flags) {
  (void)func, (void)dynamicSMemSize, (void)flags;
  *numBlocks = SM_THREADS / blockSize;
  return fake_call(__func__);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks, func, blockSize,
                                                                dynamicSMemSize, 0);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
  return cudaMemsetAsync(devPtr, value, count, NULL);
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
  return cudaMemcpyAsync(dst, src, count, kind, NULL);
}

/* nvcc's own code calls these, and needs nothing of them. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__cudaRegisterFatBinary(void) { return NULL; }
void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaRegisterFunction(void) {}
void __cudaInitModule(void) {}
void __cudaPushCallConfiguration(void) {}
void __cudaPopCallConfiguration(void) {}
void __cudaGetKernel(void) {}
void __cudaLaunchKernel(void) {}
// NOLINTEND(bugprone-reserved-identifier)
