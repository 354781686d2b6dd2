/* What the driver knows of a graph's launches. The runtime could not say: a plugin's kernels and a
 * framework's belong to runtimes of their own. */
#include "device/cuda_backend.h"
#include "device/symbols.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define DRIVER_FUNCTIONS(X)                                                                        \
  X(cuGraphKernelNodeGetParams_v2)                                                                 \
  X(cuKernelGetFunction)                                                                           \
  X(cuFuncGetName)                                                                                 \
  X(cuFuncGetAttribute)                                                                            \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor)

DEFINE_DRIVER(DRIVER_FUNCTIONS)

// NOLINTNEXTLINE(bugprone-reserved-identifier): cxxabi.h is for C++
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* Without its namespaces and arguments, which can fill a screen. */
static void shorten_name(const char *mangled, char *name, size_t size) {
  char *demangled = __cxa_demangle(mangled, NULL, NULL, &(int){0});
  const char *full = demangled && !strncmp(mangled, "_Z", 2) ? demangled : mangled;
  const char *end = full + strcspn(full, "<(");
  while (skip_prefix(&end, "(anonymous namespace)")) end += strcspn(end, "<(");
  const char *start = end;
  while (start > full && (isalnum((unsigned char)start[-1]) || start[-1] == '_')) start--;
  snprintf(name, size, "%.*s", (int)(end - start), start);
  free(demangled);
}

/* The runtime gives an error the driver's number. */
static Status describe_kernel(Device *device, cudaGraphNode_t node, KernelLaunch *launch,
                              Error *error) {
  static const char doing[] = "cannot query a kernel";
  CUDA_KERNEL_NODE_PARAMS_v2 given = {0};
  TRY_CUDA(driver.cuGraphKernelNodeGetParams_v2(node, &given), doing);
  if (!given.func) TRY_CUDA(driver.cuKernelGetFunction(&given.func, given.kern), doing);
  launch->blocks = (uint64_t)given.gridDimX * given.gridDimY * given.gridDimZ;
  launch->threads = (int)(given.blockDimX * given.blockDimY * given.blockDimZ);

  const char *mangled = "";
  TRY_CUDA(driver.cuFuncGetName(&mangled, given.func), doing);
  shorten_name(mangled, launch->name, sizeof launch->name);
  TRY_CUDA(driver.cuFuncGetAttribute(&launch->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, given.func),
           doing);
  TRY_CUDA(driver.cuFuncGetAttribute(&launch->local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                                     given.func),
           doing);
  TRY_CUDA(driver.cuFuncGetAttribute(&launch->shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                     given.func),
           doing);
  launch->shared_bytes += (int)given.sharedMemBytes;
  TRY_CUDA(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
               &launch->blocks_per_sm, given.func, launch->threads, given.sharedMemBytes),
           doing);

  int sm_threads = 0;
  TRY_CUDA(cudaDeviceGetAttribute(&sm_threads, cudaDevAttrMaxThreadsPerMultiProcessor,
                                  device->info.index),
           doing);
  launch->occupancy =
      (double)(launch->blocks_per_sm * 32 * groups_of(32, launch->threads)) / sm_threads;
  return STATUS_OK;
}

static Status add_node(Device *device, cudaGraphNode_t node, Launches *launches, Error *error) {
  enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  TRY_CUDA(cudaGraphNodeGetType(node, &type), "cannot inspect a graph");
  KernelLaunch launch = {0};
  if (type == cudaGraphNodeTypeMemset)
    strcpy(launch.name, "memset");
  else if (type == cudaGraphNodeTypeMemcpy)
    strcpy(launch.name, "memcpy");
  else if (type != cudaGraphNodeTypeKernel)
    return STATUS_OK;
  else if (find_driver_functions())
    TRY(describe_kernel(device, node, &launch, error));
  else
    strcpy(launch.name, "a kernel, which a driver older than CUDA 12.3 cannot describe");
  PUSH(*launches, launch);
  return STATUS_OK;
}

Status gpu_inspect(Device *device, const Graph *graph, Launches *launches, Error *error) {
  size_t count = graph->launches;
  cudaGraphNode_t *nodes = (cudaGraphNode_t *)allocate(count, sizeof(cudaGraphNode_t));
  Status status = device_check(device, (int)cudaGraphGetNodes(graph->captured, nodes, &count),
                               "cannot inspect a graph", error);
  for (size_t i = 0; i < count && status == STATUS_OK; i++)
    status = add_node(device, nodes[i], launches, error);
  free((void *)nodes);
  return status;
}
