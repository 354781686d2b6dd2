/* What the CPU device needs from Linux and from the instruction set. */
#pragma once

#include <stddef.h>

void system_cpu_name(char *name, size_t size);
size_t system_memory(void);

/* What can be allocated without swapping or passing the control group's limit. */
size_t system_free_memory(void);

/* The last-level cache; 0 if not known. */
size_t system_cache_bytes(void);

/* Drops the bytes from every cache, on x86-64 and AArch64. */
void system_evict(char *start, size_t bytes);
