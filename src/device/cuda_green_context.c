/* The green context of --sms, which confines all work to some of the GPU's SMs. Only the driver's
 * interface has one. Its functions are looked up at run time, as an older driver lacks them. */
#include "device/cuda_backend.h"
#include "device/symbols.h"

#define DRIVER_FUNCTIONS(X)                                                                        \
  X(cuDeviceGet)                                                                                   \
  X(cuDeviceGetDevResource)                                                                        \
  X(cuDevSmResourceSplitByCount)                                                                   \
  X(cuDevResourceGenerateDesc)                                                                     \
  X(cuGreenCtxCreate)                                                                              \
  X(cuGreenCtxDestroy)                                                                             \
  X(cuCtxFromGreenCtx)                                                                             \
  X(cuCtxSetCurrent)

DEFINE_DRIVER(DRIVER_FUNCTIONS)

/* The driver rounds `sms` up to a size that the GPU can be split into. */
static CUresult create(GreenContext *green, int index, int sms) {
  CUdevice card = 0;
  CUdevResource whole;
  CUresult code = driver.cuDeviceGet(&card, index);
  if (!code) code = driver.cuDeviceGetDevResource(card, &whole, CU_DEV_RESOURCE_TYPE_SM);
  if (code) return code;

  CUdevResource part = whole;
  CUdevResource rest;
  unsigned parts = 1;
  if ((unsigned)sms < whole.sm.smCount)
    code = driver.cuDevSmResourceSplitByCount(&part, &parts, &whole, &rest, 0, (unsigned)sms);
  if (!code && parts == 0) code = CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION;
  CUdevResourceDesc description = NULL;
  if (!code) code = driver.cuDevResourceGenerateDesc(&description, &part, 1);
  if (!code)
    code = driver.cuGreenCtxCreate(&green->handle, description, card, CU_GREEN_CTX_DEFAULT_STREAM);
  if (!code) code = driver.cuCtxFromGreenCtx(&green->context, green->handle);
  if (!code) green->sm_count = (int)part.sm.smCount;
  return code;
}

Status green_open(Device *device, int sms, char refusal[REASON_SIZE], Error *error) {
  GreenContext *green = &as_gpu(device)->green;
  if (!find_driver_functions()) {
    cb_refuse(refusal, "the driver lacks green contexts for --sms: they came with CUDA 12.4");
    return STATUS_OK;
  }
  const CUresult code = create(green, device->info.index, sms);
  if (code == CUDA_SUCCESS) {
    green->sms_asked = sms;
    return STATUS_OK;
  }
  green_close(green);
  if (code == CUDA_ERROR_NOT_SUPPORTED)
    cb_refuse(refusal, "the driver lacks green contexts for --sms on this GPU");
  else if (code == CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION || code == CUDA_ERROR_INVALID_VALUE)
    cb_refuse(refusal, "the driver cannot split %d SMs off this GPU: try fewer", sms);
  else /* the runtime gives an error the driver's number */
    return device_check(device, (int)code, "cannot create a green context", error);
  return STATUS_OK;
}

int green_enter(const GreenContext *green) {
  return green->context ? (int)driver.cuCtxSetCurrent(green->context) : 0;
}

void green_close(GreenContext *green) {
  if (green->handle) driver.cuGreenCtxDestroy(green->handle);
  *green = (GreenContext){0};
}
