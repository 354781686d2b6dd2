"""How numbers and cases are written, in pictures and in the report alike."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

# What a case is unless it says otherwise, and how it says so.
VARIANTS = {
    "segments": (1, "{:,.0f} segments"),
    "steps": (1, "{:,.0f} steps"),
    "offset": (0, "offset {:.0f}"),
    "cache": ("cold", "{} L2"),
    "timing": ("gpu", "{} timing"),
    "launch": ("stream", "{} launch"),
    "block_asked": (0, "block {:.0f}"),
    "grid_asked": (0, "grid {:.0f}"),
    "input": ("", "input {}"),
}


def power(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(SUPERSCRIPTS)}"


def size_name(n: float) -> str:
    for base in (2, 10):
        exponent = round(math.log(max(n, 1), base))
        if n >= 1000 and base**exponent == n:
            return power(base, exponent)
    return f"{n:,.0f}"


def three_figures(value: float) -> str:
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(decimals, 0)}f}"


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= 0.9995 * size:
            return f"{three_figures(nanoseconds / size)} {unit}"
    return f"{three_figures(nanoseconds)} ns"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], limit: int = 12) -> str:
    items = list(names)
    if len(items) > limit:
        items = [*items[:limit], f"{len(items) - limit} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def one_line(text: str, limit: int = 70) -> str:
    """Users' text fit for a picture: no control characters, and short with both ends kept."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def variant_names(case: Mapping[str, Any]) -> list[str]:
    return [
        one_line(form.format(case[column]))
        for column, (usual, form) in VARIANTS.items()
        if case.get(column, usual) != usual
    ]


def case_name(case: Mapping[str, Any]) -> str:
    """Such as "f32 sum reduce, n = 10⁸, warm L2", from whichever columns `case` has."""
    job = " ".join(case[column] for column in ("dtype", "op", "algo") if column in case)
    size = [f"n = {size_name(case['n'])}"] if "n" in case else []
    return ", ".join([job.replace("-scan", " scan"), *size, *variant_names(case)])
