#!/usr/bin/env python3
"""Writes seeded .npy inputs on which to race exact sums, each named TYPE-KIND.npy.

normal        standard normal values
any-exponent  random finite bit patterns
cancelling    a, b, -a, -b of any exponent, then a small term: among the slowest for a scan
weights       values from 0 up to 1, as a sampler would scan (f32 only)
softmax       unscaled probabilities, of normal logits with a deviation of 3 (f32 only)
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy has no bf16, so those files hold untyped pairs of bytes.
DTYPES = {"f32": "<f4", "f64": "<f8", "f16": "<f2", "bf16": "V2"}
INFINITY_BITS = {"f32": 0x7F80_0000, "f64": 0x7FF0 << 48, "f16": 0x7C00, "bf16": 0x7F80}


def normal(generator: np.random.Generator, dtype: str, n: int) -> NDArray[Any]:
    if dtype == "f64":
        return generator.standard_normal(n)
    values = generator.standard_normal(n, np.float32)
    if dtype != "bf16":
        return values.astype(DTYPES[dtype], copy=False)
    bits = values.view(np.uint32)
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16).astype("<u2")  # to nearest even


def any_exponent(generator: np.random.Generator, dtype: str, n: int) -> NDArray[Any]:
    size = np.dtype(DTYPES[dtype]).itemsize
    unsigned = np.dtype(f"<u{size}")
    bits: NDArray[Any] = generator.integers(INFINITY_BITS[dtype], size=n, dtype=unsigned)
    bits |= generator.integers(2, size=n, dtype=unsigned) << unsigned.type(8 * size - 1)
    return bits


def cancelling(generator: np.random.Generator, dtype: str, n: int) -> NDArray[Any]:
    groups = any_exponent(generator, dtype, n + -n % 5).reshape(-1, 5)
    sign = groups.dtype.type(1 << 8 * groups.itemsize - 1)
    groups[:, 2:4] = groups[:, :2] ^ sign
    groups[:, 4] &= ~(sign >> groups.dtype.type(1))  # the exponent's highest bit
    return groups.ravel()[:n]


def weights(generator: np.random.Generator, dtype: str, n: int) -> NDArray[Any]:
    return generator.random(n, np.dtype(DTYPES[dtype]))


def softmax(generator: np.random.Generator, dtype: str, n: int) -> NDArray[Any]:
    values: NDArray[Any] = np.exp(3 * normal(generator, dtype, n))
    return values


def count(text: str) -> int:
    value = float(text)
    if value < 1 or not value.is_integer():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least 1")
    return int(value)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it is missing")
    parser.add_argument("n", type=count, nargs="?", default="1e8", help="elements (default: 1e8)")
    arguments = parser.parse_args()
    inputs = [(dtype, make) for dtype in DTYPES for make in (normal, any_exponent, cancelling)]
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for seed, (dtype, make) in enumerate([*inputs, ("f32", weights), ("f32", softmax)]):
            path = arguments.folder / f"{dtype}-{make.__name__.replace('_', '-')}.npy"
            np.save(path, make(np.random.default_rng(seed), dtype, arguments.n).view(DTYPES[dtype]))
            print(path)
    except (OSError, MemoryError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
