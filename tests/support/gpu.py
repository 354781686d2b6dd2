"""Asks the driver for a GPU, so that a broken coopbench cannot make its own tests skip."""

import ctypes
import functools


@functools.cache
def missing_gpu():
    """Why there is no GPU to test on, or None."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "no NVIDIA driver"
    count = ctypes.c_int(0)
    error = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return None if count.value else f"the driver finds no GPU (CUDA error {error})"
