/* What only NVML knows. It is optional: without it, these functions learn nothing. */
#pragma once

#include "device/device.h"

typedef struct {
  void *library, *card;
  double asked_s;
  Sharing sharing;
} Nvml;

/* NVML numbers cards in its own way, so they are matched by PCI address. */
void nvml_open(Nvml *nvml, const char *pci_address);
void nvml_close(Nvml *nvml);

/* Leaves `version` alone if it is not known. */
void nvml_driver_version(const Nvml *nvml, char *version, size_t size);

/* Whether a second process computes or draws on the card. The answer may be a second old. */
Sharing nvml_sharing(Nvml *nvml);
