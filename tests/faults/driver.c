/* The parts of the driver and of NVML that coopbench looks up at run time. */
#include "fake.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { SM_GRANULE = 8, NVML_INSUFFICIENT_SIZE = 7 };

struct CUgreenCtx_st {
  int sm_count;
};

void *__real_dlopen(const char *path, int flags);

/* This program stands in for both libraries. An old driver has none of these functions. */
void *__wrap_dlopen(const char *path, int flags) {
  if (!strcmp(path, "libcuda.so.1") && in_scene("no-green-contexts")) path = "libm.so.6";
  const bool is_ours = !strcmp(path, "libcuda.so.1") || !strcmp(path, "libnvidia-ml.so.1");
  return __real_dlopen(is_ours ? NULL : path, flags);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return (CUresult)fake_call(__func__);
}

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource *resource, CUdevResourceType type) {
  (void)device;
  if (in_scene("green-unsupported")) return CUDA_ERROR_NOT_SUPPORTED;
  *resource = (CUdevResource){.type = type, .sm.smCount = (unsigned)fake_sm_count()};
  return (CUresult)fake_call(__func__);
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *result, unsigned *nbGroups,
                                     const CUdevResource *input, CUdevResource *remaining,
                                     unsigned useFlags, unsigned minCount) {
  (void)remaining;
  (void)useFlags;
  *result = *input;
  result->sm.smCount = (minCount + SM_GRANULE - 1) / SM_GRANULE * SM_GRANULE;
  *nbGroups = result->sm.smCount <= input->sm.smCount;
  return (CUresult)fake_call(__func__);
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *phDesc, CUdevResource *resources,
                                   unsigned nbResources) {
  (void)nbResources;
  *phDesc = (CUdevResourceDesc)resources;
  return (CUresult)fake_call(__func__);
}

CUresult cuGreenCtxCreate(CUgreenCtx *phCtx, CUdevResourceDesc desc, CUdevice dev, unsigned flags) {
  (void)dev;
  if (flags != CU_GREEN_CTX_DEFAULT_STREAM) return CUDA_ERROR_INVALID_VALUE;
  const CUresult injected = (CUresult)fake_call(__func__);
  if (injected != CUDA_SUCCESS) return injected;
  *phCtx = malloc(sizeof **phCtx);
  (*phCtx)->sm_count = (int)((const CUdevResource *)desc)->sm.smCount;
  return CUDA_SUCCESS;
}

CUresult cuGreenCtxDestroy(CUgreenCtx hCtx) {
  free(hCtx);
  return (CUresult)fake_call(__func__);
}

CUresult cuCtxFromGreenCtx(CUcontext *pContext, CUgreenCtx hCtx) {
  *pContext = (CUcontext)hCtx;
  return (CUresult)fake_call(__func__);
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  fake.current_sms = ((CUgreenCtx)ctx)->sm_count;
  return (CUresult)fake_call(__func__);
}

/* A graph's node and its function are both the FakeKernel. */
CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS_v2 *nodeParams) {
  const cb_problem *problem = &((FakeKernel *)hNode)->problem;
  *nodeParams = (CUDA_KERNEL_NODE_PARAMS_v2){NULL,
                                             problem->grid ? problem->grid : 18,
                                             1,
                                             1,
                                             problem->block ? problem->block : 256,
                                             1,
                                             1,
                                             .sharedMemBytes = 1024,
                                             .kern = (CUkernel)hNode};
  return (CUresult)fake_call(__func__);
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel) {
  *pFunc = (CUfunction)kernel;
  return (CUresult)fake_call(__func__);
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc) {
  /* void sums::(anonymous namespace)::solve<float>(float *) */
  *name = ((FakeKernel *)hfunc)->body ? "_ZN4sums12_GLOBAL__N_15solveIfEEvPT_" : "i";
  return (CUresult)fake_call(__func__);
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
  const bool spills = !((FakeKernel *)hfunc)->body;
  *pi = attrib == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? 24 * spills : 128;
  if (attrib == CU_FUNC_ATTRIBUTE_NUM_REGS) *pi = 40;
  return (CUresult)fake_call(__func__);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize) {
  (void)func, (void)dynamicSMemSize;
  *numBlocks = 1024 / blockSize;
  return (CUresult)fake_call(__func__);
}

int nvmlInit_v2(void) { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, const void **card) {
  *card = address;
  return 0;
}

static int count_processes(unsigned running, unsigned *count) {
  *count = running;
  return running ? NVML_INSUFFICIENT_SIZE : 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *card, unsigned *count, void *list) {
  (void)card;
  (void)list;
  return count_processes(1 + in_scene("other-process"), count);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void *card, unsigned *count, void *list) {
  (void)card;
  (void)list;
  return count_processes(in_scene("desktop"), count);
}
