"""Built-in suites and users' own."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.program import ROOT

BUILT_IN = sorted((ROOT / "bench" / "suites").glob("*.suite"))
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def run_suite(run):
    def run_suite(text, *flags, **options):
        Path("my.suite").write_bytes(text.encode())
        return run("--suite", "my.suite", *flags, **options)

    return run_suite


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: path.stem)
def test_a_built_in_suite_is_valid_and_listed(coopbench, path):
    assert "--device cpu" in coopbench("--suite", path.stem, status=3, env=NO_GPU).stderr
    summary = path.read_text().splitlines()[0].removeprefix("# ")
    assert f"{path.stem} {summary}" in " ".join(coopbench("list", "suites").stdout.split())


def test_the_command_line_replaces_a_suites_flag(run):
    rows = run("--suite", "quick", "-n", 100, "-s", "grid-sync").rows
    assert [(row["algo"], row["n"]) for row in rows] == [
        ("reduce", "100"),
        ("inclusive-scan", "100"),
    ]


def test_lines_are_independent_and_survive_an_editor(run_suite):
    text = "\ufeff# mine\r\n\r\n-n 10 -t i8 --label 'a # b'  # why\r\n\t-n 20"
    rows = run_suite(text, "-s", "grid-sync").rows
    assert [(row["n"], row["dtype"], row["label"]) for row in rows] == [
        ("10", "i8", "a # b"),
        ("20", "f32", ""),
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end_closes_a_comment_and_counts_once(run_suite, end):
    text = end.join(["-s grid-sync -n 10 # a", "", "-s grid-sync -n 20", ""])
    assert [row["n"] for row in run_suite(text).rows] == ["10", "20"]
    assert "my.suite:4:" in run_suite(text + "-n x", status=2).stderr


def test_a_line_with_no_flags_does_not_end_the_suite(run_suite):
    rows = run_suite("-t i8\n--\n-t u8\n", "-s", "grid-sync", "-n", 10).rows
    assert [row["dtype"] for row in rows] == ["i8", "f32", "u8"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 99), st.text("ab '\"#\\é$")), min_size=1, max_size=4))
def test_words_are_quoted_as_in_a_shell(run_suite, runs):
    lines = [f"-s grid-sync -n {n} --label {shlex.quote('x' + label)}" for n, label in runs]
    rows = run_suite("\n".join(lines)).rows
    assert [(int(row["n"]), row["label"][1:]) for row in rows] == runs


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-n 1.5", "'1.5'"),
        ("-s gridsync", "'grid-sync'"),
        ("-a scan --op argmax", "'argmax'"),
        ("--label 'open", "not closed"),
        ("-o out.csv", "--csv belongs on the command line"),
        ("--plugin mine.so", "--plugin belongs"),
        ("--suite my.suite", "--suite belongs"),
        ("--help", "--help belongs"),
        ("coopbench -n 5", "'coopbench'"),
        ("-n 5 " * 200, "at most 256"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_named_before_anything_runs(run_suite, line, cause):
    result = run_suite(f"-n 10\n\n{line}\n", status=2)
    assert "my.suite:3: " in result.stderr
    assert cause in result.stderr
    assert result.stdout == ""


def test_files_that_are_no_suite(run, run_suite):
    assert "no runs" in run_suite("# nothing\n", status=2).stderr
    assert "UTF-8" in run_suite("-\0n\0", status=2).stderr
    assert "at most 1000 runs" in run_suite("-n 1\n" * 1001, status=2).stderr
    assert "limit" in run_suite("#" * (2**20 + 1), status=4).stderr
    assert "mean 'standard'" in run("--suite", "standrad", status=2).stderr
    assert "absent.suite" in run("--suite", "absent.suite", status=4).stderr
