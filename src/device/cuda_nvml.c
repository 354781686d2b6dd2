#include "device/cuda_nvml.h"

#include "core/clock.h"
#include "device/symbols.h"

#include <stdio.h>

enum { NVML_SUCCESS = 0, NVML_INSUFFICIENT_SIZE = 7, NVML_VERSION_BYTES = 80 };

static bool call(void *library, const char *name) {
  int (*function)(void);
  return find_function(library, name, (void *)&function) && function() == NVML_SUCCESS;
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
  if (!find_function(library, "nvmlDeviceGetHandleByPciBusId_v2", (void *)&card_at) ||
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
  if (find_function(nvml->library, "nvmlSystemGetDriverVersion", (void *)&get_version) &&
      get_version(text, sizeof text) == NVML_SUCCESS)
    snprintf(version, size, "%s", text);
}

static unsigned count_processes(const Nvml *nvml, const char *lister) {
  int (*list_processes)(void *, unsigned *, void *);
  unsigned count = 0; /* with no room for the list, NVML gives its length */
  const bool counted = find_function(nvml->library, lister, (void *)&list_processes) &&
                       list_processes(nvml->card, &count, NULL) == NVML_INSUFFICIENT_SIZE;
  return counted ? count : 0;
}

Sharing nvml_sharing(Nvml *nvml) {
  if (!nvml->card || now_s() - nvml->asked_s < 1) return nvml->sharing;
  nvml->sharing = SHARING_NONE;
  if (count_processes(nvml, "nvmlDeviceGetComputeRunningProcesses_v3") > 1)
    nvml->sharing = SHARING_PROCESS;
  else if (count_processes(nvml, "nvmlDeviceGetGraphicsRunningProcesses_v3") > 0)
    nvml->sharing = SHARING_GRAPHICS;
  nvml->asked_s = now_s();
  return nvml->sharing;
}
