"""A sum in Triton: coopbench --plugin examples/race/triton_sum.py"""

import torch
import triton
import triton.language as tl

TILE = 8192


@triton.jit
def add_tiles(x: tl.tensor, out: tl.tensor, n: tl.tensor, TILE: tl.constexpr) -> None:
    index = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    tl.atomic_add(out, tl.sum(tl.load(x + index, mask=index < n, other=0)), sem="relaxed")


def triton_sum(x: torch.Tensor, out: torch.Tensor) -> None:
    out.zero_()
    add_tiles[(triton.cdiv(x.numel(), TILE),)](x, out, x.numel(), TILE, num_warps=8)
