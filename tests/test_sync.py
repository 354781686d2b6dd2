"""`coopbench sync` on the CPU device: its rows, proofs, flags and files."""

import json
import signal
import subprocess
import time

import pytest

from support.program import ROOT, read_csv

TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
ON_CPU = ("sync", "--device", "cpu")
TIMES = ("median_ns", "ci_low_ns", "ci_high_ns", "cycles")


def test_the_cpu_device_measures_its_two_mechanisms(coopbench):
    rows = coopbench.rows(*ON_CPU, "--reps", 15, "--label", "a,b", env=TWO_THREADS)
    assert [row["mechanism"] for row in rows] == ["omp-barrier", "fork-join"]
    for row in rows:
        assert (row["schema"], row["status"], row["label"]) == ("sync/1", "ok", "a,b")
        assert (row["block"], row["grid"], row["samples"]) == ("1", "2", "15")
        assert 0 <= float(row["ci_low_ns"]) <= float(row["median_ns"]) <= float(row["ci_high_ns"])
        assert row["cycles"] == ""


@pytest.mark.parametrize("threads", ["2", "5"])
def test_without_its_barrier_each_proof_fails(coopbench, threads):
    result = coopbench(*ON_CPU, "--remove-barrier", status=1, env={"OMP_NUM_THREADS": threads})
    assert [row["status"] for row in result.rows] == ["wrong", "wrong"]
    assert all("stale data" in row["note"] for row in result.rows)
    assert not any(row[column] for row in result.rows for column in TIMES)
    assert "--remove-barrier" in result.stderr


@pytest.mark.parametrize("flag", ["--remove-barrier", "--list"])
def test_a_flag_that_times_nothing_cannot_complete_a_file(coopbench, tmp_path, flag):
    path = tmp_path / "sync.csv"
    coopbench(*ON_CPU, "--reps", "1", "-o", path, env=TWO_THREADS)
    before = path.read_bytes()
    result = coopbench(*ON_CPU, flag, "-o", path, "--resume", status=2, env=TWO_THREADS)
    assert flag in result.stderr
    assert path.read_bytes() == before


def test_sampling_that_the_time_limit_ends_says_so(coopbench):
    rows = coopbench.rows(*ON_CPU, "--time-limit", "0.000001", env=TWO_THREADS)
    assert [(row["samples"], row["note"]) for row in rows] == [
        ("6", "stopped at the time limit")
    ] * 2


def test_a_gpu_mechanism_asked_of_the_cpu_is_skipped_and_the_sweep_goes_on(coopbench):
    rows = coopbench.rows(*ON_CPU, "-m", "GRID,multi_grid,fork-join", env=TWO_THREADS)
    assert [row["status"] for row in rows] == ["skipped", "skipped", "ok"]
    assert rows[0]["note"] == "needs a GPU"


def test_no_runnable_case_is_a_device_error(coopbench):
    result = coopbench(*ON_CPU, status=3, env={"OMP_NUM_THREADS": "1"})
    assert "no case could run" in result.stderr
    assert "OMP_NUM_THREADS" in result.stderr


def test_a_device_listed_twice_is_measured_once(coopbench):
    assert len(coopbench.rows("sync", "-d", "cpu,cpu", env=TWO_THREADS)) == 2


def test_a_missing_gpu_is_never_replaced_by_the_cpu(coopbench):
    result = coopbench("sync", status=3, env={"CUDA_VISIBLE_DEVICES": ""})
    assert "--device cpu" in result.stderr
    assert result.rows == []


@pytest.mark.parametrize(
    ("flag", "value", "hint"),
    [
        ("--mechanism", "sofware", "'software'"),
        ("--block", "48", "32"),
        ("--block", "2048", "1024"),
        ("--blocks-per-sm", "0", "--blocks-per-sm"),
        ("--blocks-per-sm", "65", "64"),
        ("--reps", "0", "--reps"),
    ],
)
def test_a_bad_value_is_quoted(coopbench, flag, value, hint):
    message = coopbench(*ON_CPU, flag, value, status=2).stderr
    assert value in message
    assert hint in message


def test_json_holds_the_same_rows(coopbench):
    text = coopbench(*ON_CPU, "--format", "json", env=TWO_THREADS).stdout
    assert [row["mechanism"] for row in json.loads(text)] == ["omp-barrier", "fork-join"]


def test_resume_runs_only_the_missing_cases(coopbench, tmp_path):
    path = tmp_path / "sync.csv"
    coopbench(*ON_CPU, "-m", "fork-join", "-o", path, env=TWO_THREADS)
    first = read_csv(path)
    for _ in range(2):
        coopbench(*ON_CPU, "-o", path, "--resume", env=TWO_THREADS)
        assert read_csv(path)[:1] == first
        assert [row["mechanism"] for row in read_csv(path)] == ["fork-join", "omp-barrier"]


def test_an_interrupt_keeps_the_finished_rows(coopbench, tmp_path):
    path = tmp_path / "sync.csv"
    command = coopbench.command(*ON_CPU, "-m", "grid,fork-join", "--reps", 100000, "-o", path)
    with subprocess.Popen(command, env=TWO_THREADS, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (path.exists() and read_csv(path)):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    assert [row["mechanism"] for row in read_csv(path)] == ["grid"]


def test_the_manual_describes_every_mechanism(coopbench):
    listed = [line.split()[:2] for line in coopbench("sync", "--list").stdout.splitlines()]
    manual = (ROOT / "docs" / "sync.md").read_text()
    assert len(listed) >= 22
    assert [name for name, scope in listed if f"| `{name}` | {scope} |" not in manual] == []


def test_a_call_that_outlasts_the_timeout_is_an_error_as_in_run(coopbench):
    result = coopbench(*ON_CPU, "--timeout", "0.000001", status=3, env=TWO_THREADS)
    assert [row["status"] for row in result.rows] == ["error"]
    assert "--timeout" in result.rows[0]["note"]


def test_an_interrupt_before_any_row_names_no_file(coopbench, tmp_path):
    path = tmp_path / "sync.csv"
    command = coopbench.command(*ON_CPU, "--reps", 100000, "-o", path)
    with subprocess.Popen(command, env=TWO_THREADS, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not path.exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == "coopbench: interrupted\n"
    assert not path.exists()
