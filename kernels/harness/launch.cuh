#pragma once

#include <cuda_runtime.h>

namespace harness {

// Unlike <<<>>> and cudaGetLastError, this cannot return an error that a strategy left behind.
template <class... Parameters>
int launch(void (*kernel)(Parameters...), unsigned grid, unsigned block, void *stream,
           Parameters... arguments) {
  void *pointers[] = {static_cast<void *>(&arguments)...};
  return cudaLaunchKernel(kernel, grid, block, pointers, 0, static_cast<cudaStream_t>(stream));
}

} // namespace harness
