"""Operators that coopbench does not know, through every algorithm of the header library."""

import functools
import re

import pytest

from support.program import BUILD, Program, built

REDUCE_AND_SCAN = ("multi-launch", "block-draining", "grid-sync", "mailbox", "ticket")
KEEP_ORDER = {
    *(f"{name} reduce" for name in (*REDUCE_AND_SCAN, "single-block", "independent-rows")),
    *(f"{name} scan" for name in (*REDUCE_AND_SCAN, "look-back", "pipeline", "fallback")),
    "backwards fallback scan",
}
SHAPED = {"column reduce", "column scan", "ragged reduce", "ragged scan"}
NEED_HOPPER = {"cluster reduce", "cluster scan", "dependent-launch reduce", "dependent-launch scan"}


@functools.cache
def run(program):
    return Program(built(BUILD / "tests" / "operators" / program))()


def rows_of(program, operator):
    return {row["algorithm"]: row for row in run(program).rows if row["operator"] == operator}


@pytest.mark.parametrize(
    ("program", "operator", "others"),
    [
        ("algebra", "xor", {"atomic reduce", *SHAPED}),
        ("algebra", "matrix", SHAPED),
        ("algebra", "affine", set()),
        ("odd_sizes", "unitriangular", SHAPED),
        ("odd_sizes", "hash", SHAPED),
    ],
)
def test_every_algorithm_agrees_with_a_serial_loop(code_generation, program, operator, others):
    rows = rows_of(program, operator)
    assert set(rows) == KEEP_ORDER | others | (NEED_HOPPER if code_generation >= 90 else set())
    assert not [name for name, row in rows.items() if row["wrong"] != "0"], run(program).stderr
    assert all(int(row["right"]) >= 50 for row in rows.values()), rows


PUBLIC_CALLS = {
    f"{shape} {job}"
    for shape in ("flat", "rows", "columns", "ragged")
    for job in ("reduce", "scan")
}
EXACT_CALLS = {call for call in PUBLIC_CALLS if call.startswith(("flat", "rows"))}


@pytest.mark.parametrize(
    ("program", "kind", "calls"),
    [
        ("arrays", "struct", PUBLIC_CALLS),
        ("arrays", "zip", PUBLIC_CALLS),
        ("arrays", "misuse", {"refusal"}),
        ("exact", "f32", EXACT_CALLS),
        ("exact", "f64", EXACT_CALLS),
        ("iterators", "thrust", PUBLIC_CALLS),
        ("iterators", "widened", {"flat reduce", "flat scan"}),
        ("iterators", "transformed", {"flat reduce", "flat scan"}),
    ],
)
def test_the_public_calls_agree_with_a_serial_loop(program, kind, calls):
    rows = rows_of(program, kind)
    assert set(rows) == calls
    assert all(row["wrong"] == "0" for row in rows.values()), run(program).stderr


def test_the_data_tells_one_order_from_another():
    rows = rows_of("algebra", "falsely-commutative")
    assert set(rows) == {"block-draining reduce", "look-back scan"}
    assert all(int(row["wrong"]) > 0 for row in rows.values())


def test_the_example_solves_its_recurrence():
    said = Program(built(BUILD / "examples" / "algorithms" / "recurrence"))().stdout
    scanned, serial = re.findall(r"\d+", said)
    assert scanned == serial
