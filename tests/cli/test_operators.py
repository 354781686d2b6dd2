"""--op dot, variance, logsumexp and recurrence, and --input2."""

from pathlib import Path

import numpy as np
import pytest

from support.program import read_csv

ONE = ("-s", "grid-sync")
BOTH = ("--input", "a.npy", "--input2", "b.npy")


@pytest.fixture
def arrays():
    a, b = np.random.default_rng(1).uniform(-1, 1, (2, 6, 50))
    np.save("a.npy", a)
    np.save("b.npy", np.asfortranarray(b))
    return a, b


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_all_keeps_its_members(run):
    rows = run(*ONE, "-n", 100, "--op", "all").rows
    assert [row["op"] for row in rows] == ["sum", "min", "max", "argmin", "argmax"]
    rows = run(*ONE, "-n", 100, "-a", "all").rows
    assert [row["algo"] for row in rows] == ["reduce", "inclusive-scan", "exclusive-scan"]


def test_each_operator_does_its_own_job_unless_told(run):
    result = run("-n", 100, "--op", "dot,Variance", "--op", "logsumexp,recurrence")
    assert list(dict.fromkeys(cells(result.rows, "op", "algo", "status"))) == [
        ("dot", "reduce", "ok"),
        ("variance", "reduce", "ok"),
        ("logsumexp", "reduce", "ok"),
        ("recurrence", "inclusive-scan", "ok"),
    ]
    assert result.stderr == ""


def test_what_all_makes_impossible_is_left_out_silently(run):
    result = run(*ONE, "-n", 100, "--op", "dot,recurrence", "-a", "all", "-t", "all")
    jobs = [("reduce", "dot"), ("inclusive-scan", "recurrence"), ("exclusive-scan", "recurrence")]
    assert cells(result.rows, "algo", "op", "dtype", "status") == [
        (*job, dtype, "ok") for job in jobs for dtype in ("f32", "f64", "f16", "bf16")
    ]
    assert result.stderr == ""


def test_an_impossible_combination_that_was_named_is_explained(run):
    flags = ("-n", 100, "--op", "dot", "-a", "reduce,scan")
    assert [row["status"] for row in run(*ONE, *flags).rows] == ["ok", "skipped"]
    assert "leaving out 1 combination, inclusive-scan dot" in run(*flags).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--op variance -a scan", "variance"),
        ("--op recurrence -a reduce", "recurrence"),
        ("--op logsumexp -t i32", "logsumexp"),
        ("--op plugin", "unknown operator 'plugin'"),
        ("--op varience", "did you mean 'variance'"),
        ("--op dot --input a.npy", "add --input2"),
        ("--op sum,recurrence --input a.npy", "'recurrence' takes two arrays"),
        ("--op dot --input2 b.npy", "needs --input"),
        ("--input a.npy --input2 b.npy", "an --op that takes two arrays"),
        ("--op dot --input a.npy --input2 flat.npy", "'flat.npy' holds f64 of shape (300)"),
        ("--op dot --input a.npy --input2 narrow.npy", "'narrow.npy' holds f32 of shape (6x50)"),
        ("--op dot --input a.npy --input2 b.npy -o b.npy --force", "both --csv and --input2"),
    ],
)
def test_misuse_names_its_cause(run, arrays, flags, cause):
    np.save("flat.npy", arrays[1].ravel())
    np.save("narrow.npy", arrays[1].astype("f4"))
    result = run(*flags.split(), status=2)
    assert cause in result.stderr
    assert result.stdout == ""
    np.testing.assert_array_equal(np.load("b.npy"), arrays[1])


def test_a_missing_second_file_is_a_file_error(run, arrays):
    assert "c.npy" in run("--op", "dot", "--input", "a.npy", "--input2", "c.npy", status=4).stderr


def test_input_is_a_and_input2_is_b(run, arrays):
    a, b = arrays
    run(*ONE, *BOTH, "--op", "recurrence", "--axis", 1, "--dump", "y.npy")
    expected = b.copy()
    for i in range(1, a.shape[1]):
        expected[:, i] += a[:, i] * expected[:, i - 1]
    np.testing.assert_allclose(np.load("y.npy"), expected, atol=1e-12)


def test_an_operator_of_one_array_leaves_b_aside(run, arrays):
    a, b = arrays
    np.save("rows.npy", np.array([0, 100, 300]))
    rows = run("-s", "auto", *BOTH, "--op", "sum,dot", "--ragged", "rows.npy").rows
    assert cells(rows, "input", "input2") == [("a.npy", ""), ("a.npy", "b.npy")]
    assert float(rows[0]["result"]) == pytest.approx(a.ravel()[100:].sum())
    dot, variance = run(*ONE, *BOTH, "--op", "dot,variance").rows
    assert float(dot["result"]) == pytest.approx(np.vdot(a, b))
    assert float(variance["result"]) == pytest.approx(a.var())


def test_a_suite_takes_both_inputs_and_keeps_the_jobs_of_its_lines(run, arrays):
    Path("my.suite").write_text("--op logsumexp -a scan -n 5 -t f16\n--op dot\n")
    rows = run(*ONE, *BOTH, "--suite", "my.suite").rows
    assert cells(rows, "algo", "n", "input2") == [
        ("inclusive-scan", "300", ""),
        ("reduce", "300", "b.npy"),
    ]


def test_input2_is_part_of_the_case(run, arrays):
    np.save("c.npy", arrays[0])
    for name in ("b.npy", "c.npy", "b.npy"):
        run(*ONE, "--op", "dot", "--input", "a.npy", "--input2", name, "-o", "r.csv", "--resume")
    assert [row["input2"] for row in read_csv("r.csv")] == ["b.npy", "c.npy"]


def test_list_gives_each_operator_its_jobs(coopbench):
    listing = " ".join(coopbench("list", "operators").stdout.split())
    for entry in ("dot reduce floats", "logsumexp reduce, scan floats", "recurrence scan floats"):
        assert entry in listing
    assert "plugin" not in listing


def test_the_suite_runs_every_operator_flat_and_in_rows(run):
    rows = run("--suite", "operators", "-n", 64, "--segments", "1,4", "-s", "auto").rows
    assert set(cells(rows, "op", "segments", "status")) == {
        (op, segments, "ok")
        for op in ("dot", "variance", "logsumexp", "recurrence")
        for segments in "14"
    }
