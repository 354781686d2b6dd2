#include "device/cpu_system.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

/* The rest of the first line that starts with `key`. */
static bool read_field(const char *path, const char *key, char *value, size_t size) {
  FILE *file = fopen(path, "re");
  if (!file) return false;
  char line[256];
  bool found = false;
  while (!found && fgets(line, sizeof line, file)) found = strncmp(line, key, strlen(key)) == 0;
  fclose(file);
  if (!found) return false;
  const char *text = line + strlen(key);
  text += strspn(text, " \t:");
  snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
  return true;
}

/* 0 if there is none. */
static size_t read_number(const char *path, const char *key) {
  char text[32];
  return read_field(path, key, text, sizeof text) ? strtoull(text, NULL, 10) : 0;
}

void system_cpu_name(char *name, size_t size) {
  if (!read_field("/proc/cpuinfo", "model name", name, size) || strcmp(name, "unknown") == 0)
    snprintf(name, size, "CPU");
}

size_t system_memory(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize(); }

size_t system_free_memory(void) {
  const size_t limits[] = {1024 * read_number("/proc/meminfo", "MemAvailable"),
                           read_number("/sys/fs/cgroup/memory.max", ""),
                           read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")};
  size_t least = system_memory();
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
    if (limits[i] != 0 && limits[i] < least) least = limits[i];
  return least;
}

size_t system_cache_bytes(void) {
  long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
  if (bytes <= 0) bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return bytes > 0 ? (size_t)bytes : 0;
}

static void evict_line(const char *line) {
#ifdef __x86_64__
  /* CLFLUSHOPT, which overlaps its evictions. Older processors read it as plain CLFLUSH. */
  __asm__ volatile(".byte 0x66; clflush %0" : : "m"(*line));
#elif defined(__aarch64__)
  __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
#else
  (void)line;
#endif
}

void system_evict(char *start, size_t bytes) {
  if (bytes == 0) return;
  for (size_t at = 0; at < bytes; at += CACHE_LINE) evict_line(start + at);
  evict_line(start + bytes - 1);
  __sync_synchronize();
}
