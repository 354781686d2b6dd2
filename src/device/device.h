/* A GPU or the CPU, as the rest of the program sees it. */
#ifndef COOPBENCH_DEVICE_DEVICE_H
#define COOPBENCH_DEVICE_DEVICE_H

#include "base/error.h"
#include "results/row.h"

enum { DEVICE_CPU = -1 };

typedef struct {
  int index; /* CUDA's, or DEVICE_CPU */
  cb_device limits;
  size_t memory_bytes;
  Origin origin; /* all but the timestamp, seed and label */
} DeviceInfo;

typedef struct Device Device;

/* Fails with the cause and its remedy where no GPU can be used. */
Status gpu_count(int *count, Error *error);

/* Makes the device current. Close one before opening the next. */
Status device_open(int index, Device **device, Error *error);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);

#endif
