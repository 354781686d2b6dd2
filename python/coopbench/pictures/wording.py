"""How numbers and cases are written, in pictures and in the report alike."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .schema import JOB, variants

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
UNSURE = "too few samples or too wide an interval"
THE_CEILING = "The ceiling only reads the same inputs and writes as many bytes of output."

# How a variant of a case is written, where its column's name and value would not read well.
PHRASES = {
    "segments": "{:,} segments",
    "steps": "{:,} steps",
    "cache": "{} L2",
    "timing": "{} timing",
    "launch": "{} launch",
    "block_asked": "block {}",
    "grid_asked": "grid {}",
    "busy": "{} of the SMs held",
    "sms_asked": "{} SMs asked for",
    "ragged": "ragged rows ({})",
    "nan": "NaN {}d",
}
# The variants that `case_name` works into the job or the size.
WOVEN_IN = ("shape", "axis", "reverse", "out_dtype")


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
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def leaders_name(titles: Sequence[str]) -> str:
    """A sweep of launch shapes can have hundreds that tie."""
    return listed(titles, limit=10 if len(titles) <= 10 else 3)


def one_line(text: str, limit: int = 70) -> str:
    """Users' text fit for a picture: no control characters, and short with both ends kept."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def variant_name(column: str, value: float | str) -> str:
    phrase = PHRASES.get(column, column + " {}")
    return one_line(phrase.format(value if isinstance(value, str) else round(value)))


def variant_names(case: Mapping[str, Any]) -> list[str]:
    return [
        variant_name(column, case[column])
        for column, usual in variants().items()
        if case.get(column, usual) != usual and column not in WOVEN_IN
    ]


def square_name(n: float) -> str:
    side = math.isqrt(round(n))
    return f"{side}×{side}" if side * side == n else f"n = {size_name(n)}"


def step_noun(case: Mapping[str, Any]) -> str:
    return "iteration" if case["algo"] == "cg" else "step"


def cg_name(case: Mapping[str, Any]) -> str:
    """Such as "f64 cg, 512x512, 100 iterations". It has no operator and no axis."""
    parts = [f"{case['dtype']} cg" if "dtype" in case else "cg"]
    if case.get("shape"):
        parts.append(one_line(case["shape"].replace("x", "×")))
    elif "n" in case:
        parts.append(square_name(case["n"]))
    if "steps" in case:
        parts.append(counted(round(case["steps"]), "iteration"))
    return ", ".join([*parts, *variant_names({**case, "steps": 1})])


def case_name(case: Mapping[str, Any]) -> str:
    """Such as "f32 sum reduce, n = 10⁸, warm L2", from whichever columns `case` has."""
    if case.get("algo") == "cg":
        return cg_name(case)
    words = [case[column].replace("-scan", " scan") for column in JOB if column in case]
    if case.get("reverse") == "yes":
        words.insert(-1, "reverse")
    if case.get("out_dtype"):
        words.append(f"to {case['out_dtype']}")
    size = [f"n = {size_name(case['n'])}"] if "n" in case else []
    if case.get("shape"):
        size = [f"axis {case['axis']:.0f} of {one_line(case['shape'].replace('x', '×'))}"]
    return ", ".join([" ".join(words), *size, *variant_names(case)])
