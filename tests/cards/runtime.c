/* A CUDA runtime under which the real strategies plan for any card. It runs no kernel, but refuses
 * the launches that the card would. NVIDIA's own calculator answers the occupancy queries. */
#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

enum { MAX_KERNELS = 4096, STATIC_SHARED_BYTES = 2048, DEFAULT_SHARED_LIMIT = 48 << 10 };

/* The test sets this. Every kernel is taken to need the same `registers`. */
struct {
  int cc, sm_count, l2_bytes, sm_threads, sm_shared_bytes, registers;
} card;

/* The test reads and resets these. */
int launches, cooperative_launches, lazy_loads, last_block, last_grid, last_shared_bytes;

typedef struct {
  const void *address;
  int shared_limit;
} Kernel;

static Kernel loaded[MAX_KERNELS];
static int loaded_count;

void unload_kernels(void) { loaded_count = 0; }

static Kernel *load(const void *address) {
  for (int i = 0; i < loaded_count; i++)
    if (loaded[i].address == address) return &loaded[i];
  loaded[loaded_count] = (Kernel){address, DEFAULT_SHARED_LIMIT - STATIC_SHARED_BYTES};
  return &loaded[loaded_count++];
}

static int reserved_bytes(void) { return card.cc >= 80 ? 1024 : 0; }

/* Pascal gives one block no more than the default. */
static int block_shared_bytes(void) {
  return card.cc >= 70 ? card.sm_shared_bytes - reserved_bytes() : DEFAULT_SHARED_LIMIT;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
  (void)device;
  switch (attr) {
  case cudaDevAttrComputeCapabilityMajor: *value = card.cc / 10; break;
  case cudaDevAttrComputeCapabilityMinor: *value = card.cc % 10; break;
  case cudaDevAttrMultiProcessorCount: *value = card.sm_count; break;
  case cudaDevAttrL2CacheSize: *value = card.l2_bytes; break;
  case cudaDevAttrMaxThreadsPerMultiProcessor: *value = card.sm_threads; break;
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor: *value = card.sm_shared_bytes; break;
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = block_shared_bytes(); break;
  case cudaDevAttrReservedSharedMemoryPerBlock: *value = reserved_bytes(); break;
  case cudaDevAttrCooperativeLaunch: *value = 1; break;
  default: return cudaErrorInvalidValue;
  }
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
  load(func);
  *attr = (struct cudaFuncAttributes){
      .sharedSizeBytes = STATIC_SHARED_BYTES, .maxThreadsPerBlock = 1024, .ptxVersion = card.cc};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
  Kernel *kernel = load(func);
  if (attr != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value + STATIC_SHARED_BYTES > block_shared_bytes()) return cudaErrorInvalidValue;
  kernel->shared_limit = value;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize) {
  const cudaOccDeviceProp device = {.computeMajor = card.cc / 10,
                                    .computeMinor = card.cc % 10,
                                    .maxThreadsPerBlock = 1024,
                                    .maxThreadsPerMultiprocessor = card.sm_threads,
                                    .regsPerBlock = 1 << 16,
                                    .regsPerMultiprocessor = 1 << 16,
                                    .warpSize = 32,
                                    .sharedMemPerBlock = DEFAULT_SHARED_LIMIT,
                                    .sharedMemPerMultiprocessor = card.sm_shared_bytes,
                                    .numSms = card.sm_count,
                                    .sharedMemPerBlockOptin = block_shared_bytes(),
                                    .reservedSharedMemPerBlock = reserved_bytes()};
  const cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = 1024,
                                        .numRegs = card.registers,
                                        .sharedSizeBytes = STATIC_SHARED_BYTES,
                                        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                        .maxDynamicSharedSizeBytes = load(func)->shared_limit};
  const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
  cudaOccResult result;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, blockSize,
                                              dynamicSMemSize) != CUDA_OCC_SUCCESS)
    return cudaErrorInvalidValue;
  *numBlocks = result.activeBlocksPerMultiprocessor;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned flags) {
  (void)flags;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize);
}

/* Only the data-centre cards go beyond the portable size. */
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *clusterSize, const void *func,
                                                 const cudaLaunchConfig_t *launchConfig) {
  (void)launchConfig;
  load(func);
  *clusterSize = card.sm_threads == 2048 ? 16 : 8;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
  (void)args;
  launches++;
  last_block = (int)config->blockDim.x;
  last_grid = (int)(config->gridDim.x * config->gridDim.y);
  last_shared_bytes = (int)config->dynamicSmemBytes;
  const int loaded_before = loaded_count;
  if (last_shared_bytes > load(func)->shared_limit) return cudaErrorInvalidValue;
  lazy_loads += loaded_count - loaded_before;

  int per_sm = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, func, last_block, last_shared_bytes);
  if (per_sm == 0 || last_grid == 0) return cudaErrorInvalidConfiguration;
  for (unsigned i = 0; i < config->numAttrs; i++) {
    const bool cooperative = config->attrs[i].id == cudaLaunchAttributeCooperative;
    if (!cooperative && card.cc < 90) return cudaErrorNotSupported;
    if (cooperative && last_grid > per_sm * card.sm_count)
      return cudaErrorCooperativeLaunchTooLarge;
    cooperative_launches += cooperative;
  }
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
  (void)devPtr;
  (void)value;
  (void)count;
  (void)stream;
  return cudaSuccess;
}
