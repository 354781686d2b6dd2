"""Plugins opt in to shapes, and are checked on them as strictly as on a flat array."""

import pytest

from support.program import BUILD, built

ROWS = ["-n 40001", "--shape 5x700x3 --axis 0,1,2", "-n 40001 --ragged all"]
SPECIAL = {
    "--shape 9x4 --axis 0": "an --axis other than the last",
    "-n 9 --ragged short": "--ragged",
    "-n 9 -a scan --reverse": "--reverse",
    "-n 9 --out-dtype f64": "--out-dtype",
    "-n 9 --op max --nan propagate": "--nan propagate",
    "-n 9 --op max -t bool": "bool",
}


@pytest.fixture
def race(coopbench):
    quick = ["-d", "cpu", "--reps", 1, "--no-baseline", "--cache", "warm"]
    plugin = ["--plugin", built(BUILD / "tests/plugins/shapes_cpu.so")]
    return lambda name, flags, status=0: coopbench.rows(
        *quick, *plugin, "-s", name, *flags.split(), status=status
    )


@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("more", ["--nan all", "--reverse --out-dtype f64"])
def test_right_strategies_pass(race, rows, more):
    ops = "sum,max" if "reverse" in more else "sum,max,argmax"
    results = race("right,block-draining", f"-a all --op {ops} --grid 3 {rows} {more}")
    assert {row["status"] for row in results if "is an operator for" not in row["note"]} == {"ok"}


@pytest.mark.parametrize(("flags", "lacking"), SPECIAL.items())
def test_a_plugin_meets_only_what_it_opts_in_to(race, flags, lacking):
    row = race("plain,auto", flags)[0]
    assert (row["status"], row["note"]) == ("skipped", f"this strategy does not support {lacking}")


@pytest.mark.parametrize("flags", ["--shape 9x4", "--nan propagate -n 9", "--out-dtype f32 -n 9"])
def test_a_flag_that_changes_nothing_needs_no_opting_in(race, flags):
    assert race("plain", flags)[0]["status"] == "ok"


@pytest.mark.parametrize(
    ("mistake", "flags", "said"),
    [
        ("keeps-offsets", "-n 9001 --ragged all -a reduce,scan --op sum,max", "wrong output"),
        ("changes-offsets", "-n 9001 --ragged short", "changed its input"),
        ("skips-empty-rows", "-n 9001 --ragged short --op sum,max", "wrong output"),
        ("skips-a-lane", "--ragged all -n 90001 -a reduce,scan --op sum,max", "wrong output"),
        ("skips-a-lane", "--shape 30001x3,9x700x5 --axis -2 -a all --op sum,max", "wrong output"),
        ("skips-a-lane", "-n 90001 -a scan --reverse --op sum,max", "wrong output"),
        ("flat-index", "--ragged all -n 9001 --op argmax", "wrong output"),
        ("flat-index", "--shape 50x7 --axis 0 --op argmax", "wrong output"),
        ("forwards", "--shape 50x7 --axis 0,1 -a scan --reverse --op sum,max", "wrong output"),
        ("last-axis", "--shape 8x8 --axis 0 -a reduce,scan", "wrong output"),
        ("narrow-accumulator", "-n 1000,90001 -a reduce,scan --out-dtype f64", "wrong output"),
        ("drops-some-nans", "-n 90001 -a reduce,scan --op max --nan propagate", "NaN"),
        ("takes-last-nan", "-n 90001 --op argmax --nan propagate", "a later NaN the first"),
    ],
)
def test_mistakes_are_caught(race, mistake, flags, said):
    rows = race(mistake, flags, status=1)
    assert {row["status"] for row in rows} == {"wrong"}
    assert all(said in row["note"] for row in rows), rows


def test_a_wrong_scan_names_its_row(race):
    (row,) = race("forwards", "--shape 50x7 --axis 0 -a scan --reverse", status=1)
    assert "at index 0:" in row["note"]
    assert "that is position 49 of row 0" in row["note"]
