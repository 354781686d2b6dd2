"""One case of a race, as an entrant sees it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..abi import Dtype, Problem
from ..frameworks.base import Array, Framework


class Skip(Exception):
    """The entrant cannot run this case, for the reason given."""


@dataclass(frozen=True)
class Case:
    problem: Problem
    framework: Framework
    operands: tuple[Array, ...]
    offsets: Array | None  # of ragged rows
    out: Array
    out_dtype: Dtype
    axis: int


class Entrant(Protocol):
    name: str
    summary: str
    flags: int

    def framework(self, device: int) -> Framework:
        """Whose arrays it takes there."""

    def bind(self, case: Case) -> tuple[Callable[[], object], bool]:
        """One call, and whether that fills `case.out`. If not, it returns the answer."""
