/* What only NVML knows. It is optional: without it, these functions learn nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  void *library, *card;
  double asked_s;
  bool shared;
} Nvml;

/* NVML numbers cards in its own way, so they are matched by PCI address. */
void nvml_open(Nvml *nvml, const char *pci_address);
void nvml_close(Nvml *nvml);

/* Leaves `version` alone if it is not known. */
void nvml_driver_version(const Nvml *nvml, char *version, size_t size);

/* Whether a second process computes on the card. The answer may be a second old. */
bool nvml_card_is_shared(Nvml *nvml);
