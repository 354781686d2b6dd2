#pragma once

#include <cuda_runtime.h>

namespace harness {

// Unlike <<<>>> and cudaGetLastError, this cannot return an error that a strategy left behind.
template <class... Parameters>
int launch(void (*kernel)(Parameters...), unsigned grid, unsigned block, void *stream,
           Parameters... arguments) {
  void *pointers[] = {static_cast<void *>(&arguments)...};
  return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), grid, block, pointers, 0,
                          static_cast<cudaStream_t>(stream));
}

// The kernel may start before the one before it ends, so it must begin with pass_overlap_on.
// Code that was compiled for an older GPU cannot wait, and gets a plain launch.
template <class Parameter>
int launch_overlapping(void (*kernel)(Parameter), unsigned grid, unsigned block, void *stream,
                       Parameter argument) {
  cudaFuncAttributes compiled;
  if (const int code = cudaFuncGetAttributes(&compiled, kernel)) return code;
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {
      grid, block, 0, static_cast<cudaStream_t>(stream), &overlap, compiled.ptxVersion >= 90};
  return cudaLaunchKernelEx(&config, kernel, argument);
}

// Lets the next kernel start as early as if this one were not there, then waits for the last.
inline __device__ void pass_overlap_on() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

} // namespace harness
