"""NumPy, for the CPU device."""

from __future__ import annotations

import tracemalloc
from collections.abc import Callable

from .base import Framework

# Python's own objects take about this much in any call.
NOISE_BYTES = 4096


class NumPy(Framework):
    title = "NumPy"

    def allocates(self, call: Callable[[], object], device: int) -> bool:
        was_tracing = tracemalloc.is_tracing()
        tracemalloc.start()
        try:
            tracemalloc.reset_peak()
            before, _ = tracemalloc.get_traced_memory()
            call()
            _, peak = tracemalloc.get_traced_memory()
        finally:
            if not was_tracing:
                tracemalloc.stop()
        return peak - before > NOISE_BYTES
