/* CUDA's error codes as messages with a remedy, and the reasons why no GPU can be used. */
#include "device/cuda_backend.h"

#include <stdlib.h>

static const char *remedy(int code) {
  switch (code) {
  case cudaErrorMemoryAllocation: return ". Free some GPU memory, or choose another --device";
  case cudaErrorDevicesUnavailable:
    return ". Another process may hold it in exclusive mode: see nvidia-smi";
  case cudaErrorSystemDriverMismatch:
    return ". The driver's kernel module and library differ: reboot, or reinstall the driver";
  case cudaErrorLaunchTimeout:
    return ". The display's watchdog ended the kernel: use a smaller size or another GPU";
  case cudaErrorIllegalAddress:
  case cudaErrorAssert:
  case cudaErrorHardwareStackError:
  case cudaErrorIllegalInstruction:
  case cudaErrorMisalignedAddress:
  case cudaErrorInvalidAddressSpace:
  case cudaErrorInvalidPc:
  case cudaErrorLaunchFailure:
    return ". This process cannot use the GPU again; compute-sanitizer can find the fault";
  default: return "";
  }
}

static bool is_wrong_binary(int code) {
  return code == cudaErrorNoKernelImageForDevice || code == cudaErrorUnsupportedPtxVersion;
}

Status gpu_explain(Device *device, int code, const char *doing, Error *error) {
  cudaGetLastError(); /* so that it is not reported again by the next launch */
  if (device && is_wrong_binary(code))
    return fail(error, STATUS_DEVICE,
                "%s: the code was built for another GPU (CUDA error %d). Rebuild coopbench with "
                "`make ARCH=sm_%d`, and any plugin with -arch=sm_%d",
                doing, code, device->info.limits.cc, device->info.limits.cc);
  return fail(error, STATUS_DEVICE, "%s: %s (CUDA error %d)%s", doing,
              cudaGetErrorString((cudaError_t)code), code, remedy(code));
}

static Status explain_driver(Error *error) {
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0)
    return fail(error, STATUS_DEVICE,
                "no NVIDIA driver was found. Install one (in a container, pass the GPU in), or use "
                "--device cpu");
  return fail(error, STATUS_DEVICE,
              "the NVIDIA driver is too old: it supports CUDA %d.%d, and this build needs CUDA %d. "
              "Update the driver, rebuild with an older toolkit, or use --device cpu",
              version / 1000, version % 1000 / 10, CUDART_VERSION / 1000);
}

static Status explain_no_device(Error *error) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible)
    return fail(error, STATUS_DEVICE,
                "no GPU is visible with CUDA_VISIBLE_DEVICES='%s'. Unset it, or use --device cpu",
                visible);
  return fail(error, STATUS_DEVICE,
              "the NVIDIA driver found no GPU. Check nvidia-smi (under a scheduler, ask for a "
              "GPU), or use --device cpu");
}

Status gpu_count(int *count, Error *error) {
  *count = 0;
  const cudaError_t code = cudaGetDeviceCount(count);
  if (code == cudaSuccess && *count > 0) return STATUS_OK;
  *count = 0;
  if (code == cudaErrorInsufficientDriver || code == cudaErrorStubLibrary)
    return explain_driver(error);
  if (code == cudaSuccess || code == cudaErrorNoDevice) return explain_no_device(error);
  return gpu_explain(NULL, (int)code, "cannot start CUDA (--device cpu works without it)", error);
}
