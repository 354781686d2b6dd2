"""Race your own functions, and call coopbench's reductions and scans on CUDA tensors."""

from .arrays import (
    argmax,
    argmin,
    cumsum,
    dot,
    logcumsumexp,
    logsumexp,
    max,
    min,
    recurrence,
    sum,
    variance,
)
from .racing import race

__all__ = [
    "argmax",
    "argmin",
    "cumsum",
    "dot",
    "logcumsumexp",
    "logsumexp",
    "max",
    "min",
    "race",
    "recurrence",
    "sum",
    "variance",
]
