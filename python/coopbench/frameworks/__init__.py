"""NumPy, CuPy and PyTorch behind one interface. Each is imported only when it is asked for."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache

from .base import Framework, GpuFramework
from .cupy_arrays import CuPy
from .numpy_arrays import NumPy
from .torch_tensors import PyTorch

ON_GPU: dict[str, type[GpuFramework]] = {"torch": PyTorch, "cupy": CuPy}


@cache
def load_gpu_framework(name: str) -> GpuFramework:
    return ON_GPU[name](name)


@cache
def load_framework(name: str) -> Framework:
    """Raises ImportError if it is not installed."""
    return NumPy(name) if name == "numpy" else load_gpu_framework(name)


def imported_gpu_frameworks() -> list[GpuFramework]:
    return [load_gpu_framework(name) for name in ON_GPU if sys.modules.get(name)]


def any_gpu_framework() -> GpuFramework:
    """One that is imported already, or else one that is installed."""
    for name in sorted(ON_GPU, key=lambda name: name not in sys.modules):
        with suppress(ImportError):
            if load_gpu_framework(name).has_gpu():
                return load_gpu_framework(name)
    raise ImportError("GPU arrays need PyTorch or CuPy, and this Python has neither with CUDA")
