/* Opens a GPU, describes it and manages its memory. */
#include "builtin.h"
#include "core/buffer.h"
#include "device/cuda_backend.h"

#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

/* Twice what an SM's L1 delivers, which leaves room for clocks above the rated one. */
enum { SM_BYTES_PER_CYCLE = 256 };

/* Streams and events belong to the context that is current when they are made. */
static Status open_stream(Device *device, Error *error) {
  Gpu *gpu = as_gpu(device);
  cudaStream_t stream = NULL;
  TRY_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cannot create a stream");
  device->stream = stream;
  TRY_CUDA(cudaEventCreate(&gpu->start), "cannot create an event");
  TRY_CUDA(cudaEventCreate(&gpu->stop), "cannot create an event");
  return STATUS_OK;
}

static void close_streams(Gpu *gpu) {
  if (gpu->start) cudaEventDestroy(gpu->start);
  if (gpu->stop) cudaEventDestroy(gpu->stop);
  if (gpu->device.stream) cudaStreamDestroy(gpu->device.stream);
  if (gpu->other_stream) cudaStreamDestroy(gpu->other_stream);
  gpu->start = gpu->stop = NULL;
  gpu->device.stream = gpu->other_stream = NULL;
}

static void gpu_close(Device *device) {
  Gpu *gpu = as_gpu(device);
  nvml_close(&gpu->nvml);
  if (gpu->zeros.start) cudaFree(gpu->zeros.start);
  if (gpu->pinned) cudaFreeHost(gpu->pinned);
  close_streams(gpu);
  green_close(&gpu->green);
  free(gpu);
}

static Status gpu_enter(Device *device, Error *error) {
  TRY_CUDA(cudaSetDevice(device->info.index), "cannot use the GPU");
  TRY_CUDA(green_enter(&as_gpu(device)->green), "cannot use the green context");
  return STATUS_OK;
}

static Status gpu_confine(Device *device, int sms, char refusal[REASON_SIZE], Error *error) {
  Gpu *gpu = as_gpu(device);
  const int all_sms = device->info.origin.sm_count;
  if (sms == gpu->green.sms_asked) return STATUS_OK;
  device_release_arena(device);
  close_streams(gpu);
  TRY_CUDA(cudaSetDevice(device->info.index), "cannot leave the green context");
  green_close(&gpu->green);
  if (sms > all_sms)
    cb_refuse(refusal, "this GPU has %d SMs, fewer than --sms %d", all_sms, sms);
  else if (sms)
    TRY(green_open(device, sms, refusal, error));
  device->info.limits.sm_count = gpu->green.context ? gpu->green.sm_count : all_sms;
  TRY(gpu_enter(device, error));
  return open_stream(device, error);
}

static Status gpu_free_memory(Device *device, size_t *bytes, Error *error) {
  size_t total = 0;
  return device_check(device, (int)cudaMemGetInfo(bytes, &total), "cannot query memory", error);
}

static Status gpu_allocate(Device *device, size_t bytes, char **memory, Error *error) {
  const cudaError_t code = cudaMalloc((void **)memory, bytes);
  if (code != cudaSuccess) *memory = NULL;
  if (code != cudaErrorMemoryAllocation)
    return device_check(device, (int)code, "cannot allocate memory", error);
  cudaGetLastError();
  return STATUS_OK;
}

static void gpu_release(char *memory) { cudaFree(memory); }

static Status gpu_fill(Device *device, Region region, int byte, Error *error) {
  allow_for_harness(device);
  TRY_CUDA(cudaMemsetAsync(region.start, byte, region.bytes, device->stream), "cannot fill memory");
  return STATUS_OK;
}

static Status gpu_copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
  allow_for_harness(device);
  TRY_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device->stream),
           "cannot copy memory");
  return STATUS_OK;
}

static Status gpu_run_task(Device *device, const Task *task, Error *error) {
  allow_for_harness(device);
  TRY_CUDA(harness_run_task(task, device->info.limits.sm_count, device->stream),
           "cannot launch a check");
  return STATUS_OK;
}

static void gpu_mark(const char *name) {
  if (name) {
    nvtxRangePushA(name);
  } else {
    nvtxRangePop();
  }
}

static int gpu_launch_empty(Device *device) { return harness_launch_empty(device->stream); }

static Sharing gpu_sharing(Device *device) {
  Gpu *gpu = as_gpu(device);
  if (gpu->partition) return gpu->partition;
  return nvml_sharing(&gpu->nvml);
}

static const DeviceOps gpu_ops = {.close = gpu_close,
                                  .enter = gpu_enter,
                                  .free_memory = gpu_free_memory,
                                  .allocate = gpu_allocate,
                                  .release = gpu_release,
                                  .fill = gpu_fill,
                                  .copy = gpu_copy,
                                  .run_task = gpu_run_task,
                                  .flush = gpu_flush,
                                  .sample = gpu_sample,
                                  .explain = gpu_explain,
                                  .wait = gpu_wait,
                                  .confine = gpu_confine,
                                  .warm = gpu_warm,
                                  .unpin = gpu_unpin,
                                  .restore_cache = gpu_restore_cache,
                                  .capture = gpu_capture,
                                  .replay = gpu_replay,
                                  .discard = gpu_discard,
                                  .inspect = gpu_inspect,
                                  .launch_empty = gpu_launch_empty,
                                  .mark = gpu_mark,
                                  .sharing = gpu_sharing};

/* As nvidia-smi -L prints it. */
static void format_uuid(const cudaUUID_t *uuid, char *text) {
  text += sprintf(text, "GPU");
  for (int i = 0; i < 16; i++) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += sprintf(text, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid->bytes[i]);
  }
}

static Status describe_software(Device *device, Error *error) {
  Origin *origin = &device->info.origin;
  int driver = 0;
  TRY_CUDA(cudaDriverGetVersion(&driver), "cannot query the driver");
  snprintf(origin->driver, sizeof origin->driver, "%d.%d", driver / 1000, driver % 1000 / 10);
  nvml_driver_version(&as_gpu(device)->nvml, origin->driver, sizeof origin->driver);
  snprintf(origin->runtime, sizeof origin->runtime, "%d.%d", CUDART_VERSION / 1000,
           CUDART_VERSION % 1000 / 10);
  snprintf(origin->cub_version, sizeof origin->cub_version, "%d.%d.%d", cb_cub_version / 100000,
           cb_cub_version / 100 % 1000, cb_cub_version % 100);
  return STATUS_OK;
}

static Status query(Device *device, enum cudaDeviceAttr attribute, int *value, Error *error) {
  TRY_CUDA(cudaDeviceGetAttribute(value, attribute, device->info.index), "cannot query the GPU");
  return STATUS_OK;
}

static Status find_partition(Device *device, Error *error) {
  int mps = 0;
  /* Drivers older than the attribute reject it. */
  const cudaError_t code = cudaDeviceGetAttribute(&mps, cudaDevAttrMpsEnabled, device->info.index);
  if (code != cudaErrorInvalidValue) TRY_CUDA(code, "cannot query the GPU");
  cudaGetLastError();
  if (mps) as_gpu(device)->partition = SHARING_MPS;
  if (strstr(device->info.origin.device, "MIG")) as_gpu(device)->partition = SHARING_MIG;
  return STATUS_OK;
}

static Status describe(Device *device, Error *error) {
  DeviceInfo *info = &device->info;
  struct cudaDeviceProp card;
  TRY_CUDA(cudaGetDeviceProperties(&card, info->index), "cannot query the GPU");
  int sm_khz = 0;
  int memory_khz = 0;
  TRY(query(device, cudaDevAttrClockRate, &sm_khz, error));
  TRY(query(device, cudaDevAttrMemoryClockRate, &memory_khz, error));

  info->limits = (cb_device){.cc = (10 * card.major) + card.minor,
                             .sm_count = card.multiProcessorCount,
                             .l2_bytes = (size_t)card.l2CacheSize};
  info->memory_bytes = card.totalGlobalMem;
  device->rated_mhz = info->origin.sm_clock_mhz = sm_khz / 1e3;
  /* An integrated GPU's memory clock does not give its peak. */
  if (!card.integrated) info->limits.peak_gbps = 2e-6 * memory_khz * card.memoryBusWidth / 8;
  device->cache_gbps = 1e-6 * sm_khz * card.multiProcessorCount * SM_BYTES_PER_CYCLE;
  snprintf(info->origin.device, sizeof info->origin.device, "%s", card.name);
  snprintf(info->origin.cc, sizeof info->origin.cc, "%d.%d", card.major, card.minor);
  format_uuid(&card.uuid, info->origin.device_id);

  char pci_address[32];
  snprintf(pci_address, sizeof pci_address, "%08x:%02x:%02x.0", (unsigned)card.pciDomainID,
           (unsigned)card.pciBusID, (unsigned)card.pciDeviceID);
  nvml_open(&as_gpu(device)->nvml, pci_address);
  TRY(find_partition(device, error));
  TRY(gpu_note_pinning(device, &card, error));
  return describe_software(device, error);
}

static Status start(Device *device, Error *error) {
  TRY(gpu_enter(device, error));
  TRY(describe(device, error));
  TRY(open_stream(device, error));
  return gpu_start_timing(device, error);
}

Status gpu_open(int index, Device **device, Error *error) {
  int count = 0;
  TRY(gpu_count(&count, error)); /* which explains a missing driver or GPU */
  Gpu *gpu = allocate(1, sizeof *gpu);
  gpu->device = (Device){.ops = &gpu_ops, .info.index = index, .timeout_s = DEFAULT_TIMEOUT_S};
  const Status status = start(&gpu->device, error);
  if (status == STATUS_OK) {
    *device = &gpu->device;
  } else {
    device_close(&gpu->device);
  }
  return status;
}

int gpu_capability(int index) {
  int count = 0;
  struct cudaDeviceProp card;
  if (cudaGetDeviceCount(&count) || index >= count || cudaGetDeviceProperties(&card, index))
    return 0;
  return (10 * card.major) + card.minor;
}
