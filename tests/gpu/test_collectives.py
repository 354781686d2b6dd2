"""The grid collectives, in programs of their own."""

import functools

import pytest

from support.program import BUILD, Program, built


def sequences():
    return Program(built(BUILD / "tests" / "collectives" / "sequences"))


@functools.cache
def rows():
    return sequences().rows(timeout=60)


@pytest.mark.parametrize(
    ("test", "least_shapes", "least_calls"),
    [
        ("sequences", 12, 100),
        ("three dimensions", 1, 100),
        ("wrapping counts", 2, 100),
        ("same bits", 8, 4),
    ],
)
def test_every_thread_gets_what_a_serial_loop_gives(test, least_shapes, least_calls):
    shapes = [row for row in rows() if row["test"] == test]
    assert len(shapes) >= least_shapes
    assert not [row for row in shapes if row["wrong"] != "0" or int(row["calls"]) < least_calls]


@pytest.mark.parametrize("misfit", ["grid", "block", "two-dimensional block"])
def test_a_launch_that_does_not_fit_fails_and_does_not_hang(misfit):
    assert "launch failure" in sequences()(misfit, status=2, timeout=60).stderr


def test_the_example_finds_its_outliers():
    said = Program(built(BUILD / "examples" / "collectives" / "outliers"))(timeout=60).stdout
    assert said == "found 20 outliers of the 20 that were planted\n"
