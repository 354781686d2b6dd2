// Plain kernels for the simulated GPU, which runs a twin of each: tests/faults/plain_kernels.c.
#pragma once

#include "strategy.h"

#include <algorithm>

extern "C" int fake_define_twin(const void *kernel,
                                void (*twin)(const cb_problem *, const cb_buffers *),
                                int most_threads, int shared_bytes);

// Combines into the output each element that a thread would reach: `ITEMS` of them, or with 0 all.
template <class T, int ITEMS, bool IS_MAX = false>
void reduce_twin(const cb_problem *launch, const cb_buffers *buffers) {
  const uint64_t reach = uint64_t{ITEMS} * launch->block * launch->grid;
  const T *in = static_cast<const T *>(buffers->in);
  T &out = *static_cast<T *>(buffers->out);
  double sum = 0;
  for (uint64_t i = 0; i < (ITEMS ? std::min(reach, launch->n) : launch->n); i++) {
    sum += in[i];
    if (IS_MAX) out = std::max(out, in[i]);
  }
  if (!IS_MAX) out += static_cast<T>(sum);
}

// Several blocks need a cooperative launch, for which `steps` stands.
inline void scan_twin(const cb_problem *launch, const cb_buffers *buffers) {
  unsigned sum = 0;
  for (uint64_t i = 0; i < launch->n && (launch->grid == 1 || launch->steps); i++)
    static_cast<unsigned *>(buffers->out)[i] = sum += static_cast<const unsigned *>(buffers->in)[i];
}

#define TWIN(name, kernel, ...)                                                                    \
  static const int name = fake_define_twin(reinterpret_cast<const void *>(kernel), __VA_ARGS__)
