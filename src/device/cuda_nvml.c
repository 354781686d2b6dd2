#include "device/cuda_nvml.h"

#include "core/clock.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { NVML_SUCCESS = 0, NVML_INSUFFICIENT_SIZE = 7, NVML_VERSION_BYTES = 80 };

/* Sets a function pointer, which ISO C cannot cast from dlsym's result. */
static bool find(void *library, const char *name, void *function) {
  const void *address = library ? dlsym(library, name) : NULL;
  memcpy(function, (const void *)&address, sizeof address);
  return address != NULL;
}

static bool call(void *library, const char *name) {
  int (*function)(void);
  return find(library, name, (void *)&function) && function() == NVML_SUCCESS;
}

void nvml_open(Nvml *nvml, const char *pci_address) {
  *nvml = (Nvml){0};
  void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!call(library, "nvmlInit_v2")) {
    if (library) dlclose(library);
    return;
  }
  nvml->library = library;
  int (*card_at)(const char *, void **);
  if (!find(library, "nvmlDeviceGetHandleByPciBusId_v2", (void *)&card_at) ||
      card_at(pci_address, &nvml->card) != NVML_SUCCESS)
    nvml->card = NULL;
}

void nvml_close(Nvml *nvml) {
  if (!nvml->library) return;
  call(nvml->library, "nvmlShutdown");
  dlclose(nvml->library);
}

void nvml_driver_version(const Nvml *nvml, char *version, size_t size) {
  int (*get_version)(char *, unsigned);
  char text[NVML_VERSION_BYTES];
  if (find(nvml->library, "nvmlSystemGetDriverVersion", (void *)&get_version) &&
      get_version(text, sizeof text) == NVML_SUCCESS)
    snprintf(version, size, "%s", text);
}

bool nvml_card_is_shared(Nvml *nvml) {
  if (!nvml->card || now_s() - nvml->asked_s < 1) return nvml->shared;
  int (*list_processes)(void *, unsigned *, void *);
  unsigned count = 0; /* with no room for the list, NVML gives its length */
  nvml->shared =
      find(nvml->library, "nvmlDeviceGetComputeRunningProcesses_v3", (void *)&list_processes) &&
      list_processes(nvml->card, &count, NULL) == NVML_INSUFFICIENT_SIZE && count > 1;
  nvml->asked_s = now_s();
  return nvml->shared;
}
