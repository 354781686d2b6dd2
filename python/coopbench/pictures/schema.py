"""The columns of results files, as the program's own table describes them."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from .binary import BINARY

# The columns that the name of a case always gives. The others are its variants.
JOB = ("dtype", "op", "algo")


class SchemaColumn(NamedTuple):
    name: str
    default: str
    is_number: bool
    in_case: bool
    of_candidate: bool
    choices: list[str]

    @property
    def usual(self) -> float | str:
        """The default, with 0 for a number that has none."""
        return float(self.default or 0) if self.is_number else self.default


@cache
def schema_lines() -> list[list[str]]:
    return [line.split(",") for line in BINARY.ask("schemas").splitlines()]


def samples_for_interval() -> int:
    return int(schema_lines()[0][0])


def size_bands() -> list[int]:
    """The largest small size and the least large one."""
    return [int(n) for n in schema_lines()[0][1:3]]


@cache
def columns_of(schema: str) -> dict[str, SchemaColumn]:
    return {
        name: SchemaColumn(name, default, number == "1", case == "1", candidate == "1", choices)
        for owner, name, default, number, case, candidate, *choices in schema_lines()[1:]
        if owner == schema
    }


def usual_case(schema: str) -> dict[str, float | str]:
    """Every column that tells cases apart, with the value that an empty cell stands for."""
    return {name: column.usual for name, column in columns_of(schema).items() if column.in_case}


def case_columns(*without: str) -> list[str]:
    """What strategies must share to be drawn in one panel."""
    return [name for name in usual_case("run") if name not in ("strategy", *without)]


def shape_columns() -> list[str]:
    """Those of the case that may still differ within a race: the launch shape."""
    return [name for name in case_columns() if columns_of("run")[name].of_candidate]


@cache
def variants() -> dict[str, float | str]:
    """The columns that are named only where they differ from these values."""
    return {name: columns_of("run")[name].usual for name in case_columns(*JOB, "n")}
