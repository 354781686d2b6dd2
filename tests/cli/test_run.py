"""From flags to rows and exit statuses."""

import contextlib
import fcntl
import itertools
import json
import os
import pty
import signal
import struct
import subprocess
import termios
from pathlib import Path

import pytest

from support.program import BUILD, Program, built, read_csv

CPU_STRATEGIES = ["multi-launch", "grid-sync", "block-draining"]
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_defaults(run):
    rows = run("-n", 1000).rows
    assert [row["strategy"] for row in rows] == CPU_STRATEGIES
    columns = ("algo", "op", "dtype", "segments", "steps", "offset", "timing", "launch", "status")
    assert set(cells(rows, *columns)) == {
        ("reduce", "sum", "f32", "1", "1", "0", "gpu", "stream", "ok")
    }


def test_lists_and_repeated_flags_multiply(run):
    rows = run(
        *("-s", "Grid_Sync", "-a", "reduce,SCAN", "-t", "double", "--dtype=uint8"),
        *("-n", "64..128", "--offset", "0,3", "--block", "32,96", "--grid", "1,2"),
    ).rows
    assert cells(rows, "algo", "dtype", "n", "offset", "block", "grid") == list(
        itertools.product(
            ("reduce", "inclusive-scan"),
            ("f64", "u8"),
            ("64", "128"),
            ("0", "3"),
            ("32", "96"),
            ("1", "2"),
        )
    )
    assert set(cells(rows, "strategy", "status")) == {("grid-sync", "ok")}


def test_a_race_with_very_many_entrants_loses_none(run):
    rows = run("-n", 100, "--block", "32..1024:+32").rows
    blocks = map(str, range(32, 1025, 32))
    assert cells(rows, "strategy", "block") == list(itertools.product(CPU_STRATEGIES, blocks))


def test_a_name_given_twice_races_itself_but_all_adds_no_repeat(run):
    assert len(run("-n", 100, "-s", "grid-sync,grid-sync").rows) == 2
    assert len(run("-n", 100, "-s", "all,grid-sync").rows) == len(CPU_STRATEGIES)


def test_scalar_flags_reach_the_row(run):
    flags = ("--reps", 7, "--seed", "2^64-1", "--label", "a, b", "--check-calls", 2)
    rows = run("-n", 100, "-s", "grid-sync", *flags).rows
    assert cells(rows, "samples", "seed", "label") == [("7", str(2**64 - 1), "a, b")]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-n", "0"], ["--size", "'0'"]),
        (["-n", "1,,2"], ["--size", "empty"]),
        (["-n", "1,000,000"], ["'1,000,000'", "thousands"]),
        (["-n", "10", "20"], ["'20'", "commas"]),
        (["-t", "flaot"], ["'flaot'", "mean 'float'", "f32, f64"]),
        (["-s", "gridsync"], ["'gridsync'", "mean 'grid-sync'", "look-back"]),
        (["-d", "gpu0"], ["'gpu0'", "index"]),
        (["-d", "-1"], ["'-1'"]),
        (["--block", "100"], ["'100'", "multiple of 32"]),
        (["--block", "2048"], ["'2048'", "1024"]),
        (["--grid", "0"], ["'0'"]),
        (["--reps", "1e9"], ["'1e9'", "1e5"]),
        (["--timeout", "nan"], ["'nan'"]),
        (["--time-limit", "0"], ["'0'"]),
        (["--label", "x" * 5000], ["4096"]),
        (["--format", "xml"], ["'xml'", "json"]),
        (["--strat", "cub"], ["'--strat'", "mean '--strategy'"]),
        (["--size"], ["'--size'", "needs a value"]),
        (["--quiet=1"], ["'--quiet=1'", "no value"]),
        (["-z"], ["'-z'"]),
        (["-op=max"], ["'-op'", "'--op'"]),
        (["-strategy", "cub"], ["'-strategy'", "'--strategy'"]),
        (["-n", "2^10-2^20"], ["'2^10-2^20'", "FIRST..LAST"]),
        (["lsit"], ["'lsit'", "mean 'list'"]),
        (["-a", "scan", "--op", "argmin"], ["'argmin'", "reduce"]),
        (["-n", "100", "--segments", "3"], ["'3'", "divide"]),
        (["--steps", "2", "--op", "max"], ["'2'", "sum reduction"]),
        (["-n", "1..1000:+1", "--offset", "0..1000:+1"], ["1000000"]),
        (["-d", "cpu", "-n", "1..1000:+1", "--grid", "1..1000:+1"], ["1000000"]),
    ],
)
def test_bad_input_is_a_usage_error_even_with_no_gpu(coopbench, flags, words):
    result = coopbench(*flags, status=2, env=NO_GPU)
    assert result.stdout == ""
    for word in words:
        assert word in result.stderr


@pytest.mark.parametrize("flags", [[], ["-d", "all"], ["-d", "local"], ["-d", "cpu,0"]])
def test_no_gpu_is_never_a_silent_fallback(coopbench, flags):
    result = coopbench(*flags, "-o", "out.csv", status=3, env=NO_GPU)
    assert "--device cpu" in result.stderr
    assert result.stdout == ""
    assert not Path("out.csv").exists()


def test_a_named_strategy_that_the_device_lacks_is_skipped(run):
    skipped, fine = run("-n", 100, "-s", "pipeline,grid-sync").rows
    assert (skipped["status"], skipped["median_us"], fine["status"]) == ("skipped", "", "ok")
    assert "CPU device" in skipped["note"]


def test_exit_3_when_no_case_could_run(run):
    result = run("-n", 100, "-s", "cub", status=3)
    assert cells(result.rows, "status") == [("skipped",)]
    assert "no case could run" in result.stderr


def test_the_sweep_goes_on_past_a_case_too_large(run):
    rows = run("-s", "grid-sync", "-n", "2^56,100").rows
    assert cells(rows, "status") == [("skipped",), ("ok",)]


def test_all_leaves_out_impossible_products_silently(run):
    result = run("-s", "grid-sync", "-n", 100, "-a", "all", "--op", "all")
    assert [row["status"] for row in result.rows] == ["ok"] * (5 + 3 + 3)
    assert "leaving out" not in result.stderr


def test_an_impossible_product_that_was_spelt_out_is_reported(run):
    flags = ("-n", "100,128", "--segments", 32)
    named = run("-s", "grid-sync", *flags).rows
    assert cells(named, "n", "status") == [("100", "skipped"), ("128", "ok")]
    assert "divide" in named[0]["note"]
    under_all = run(*flags)
    assert {row["n"] for row in under_all.rows} == {"128"}
    assert "divide n=100" in under_all.stderr
    assert run(*flags, "-q").stderr == ""


def test_resume_runs_only_what_is_missing(run):
    flags = ("-s", "grid-sync,cub", "--block", "32,64", "-o", "out.csv")
    run("-n", 100, *flags)
    before = Path("out.csv").read_bytes()
    assert {row["n"] for row in run("-n", "100,200", *flags, "--resume").rows} == {"200"}
    assert run("-n", "100,200", *flags, "--resume").rows == []
    assert Path("out.csv").read_bytes().startswith(before)
    assert len(read_csv("out.csv")) == 6


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_resumes(coopbench, run, hurry, number):
    flags = ("-s", "grid-sync", "-n", "1..500:+1", "--label", "x" * 300, "-o", "out.csv")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    # The rows overfill the pipe, so the sweep cannot end before the signal comes.
    with subprocess.Popen(coopbench.command(*hurry, *flags), **pipes) as process:
        process.stdout.readline()
        process.stdout.readline()
        process.send_signal(number)
        message = process.communicate()[1]
    if number != signal.SIGKILL:
        assert process.returncode == 130
        assert b"--resume" in message
    assert 0 < len(read_csv("out.csv")) < 500
    run(*flags, "--resume")
    assert [int(row["n"]) for row in read_csv("out.csv")] == list(range(1, 501))


@pytest.fixture
def screen(coopbench):
    """What a command prints to one of its streams on a terminal."""

    def screen(*flags, stream="stdout", columns=80):
        reader, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        coopbench(*flags, **{stream: terminal})
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that nothing is left
            while piece := os.read(reader, 65536):
                shown += piece
        os.close(reader)
        return shown.decode()

    return screen


@pytest.mark.parametrize("columns", [80, 120])
def test_a_terminal_gets_a_table_that_fits_and_a_verdict(screen, hurry, columns):
    lines = screen(
        *hurry, "-n", 100, "--reps", 6, "-s", "all,dependent-launch", columns=columns
    ).splitlines()
    assert lines[-1].endswith(".")
    assert any(line.startswith(("Winner", "Tie", "No verdict")) for line in lines[-4:])
    assert max(map(len, lines)) <= columns
    (heading,) = (line for line in lines if line.startswith("strategy"))
    (skipped,) = (line for line in lines if line.startswith("dependent-launch"))
    assert skipped.index("skipped") == heading.index("status")


def test_too_few_samples_give_no_interval_and_no_verdict(screen, hurry):
    table, verdict = screen(*hurry, "-n", 100, "--reps", 5).split("No verdict")
    assert "%" not in table.split("+/-:")[0]
    assert "6 samples" in verdict


def test_progress_shows_from_the_first_race_and_is_wiped(screen, hurry):
    shown = screen(*hurry, "-n", "100,200", stream="stderr")
    assert "starting: reduce sum f32 n=100" in shown
    assert "s left: reduce sum f32 n=200" in shown
    assert shown.endswith("\r\033[K")


def test_list_takes_all_and_names_a_device_once(coopbench):
    listed = coopbench("list", "ALL", "-d", "cpu,cpu").stdout
    assert listed == coopbench("list", "-d", "cpu").stdout


def test_list_goes_on_past_a_gpu_that_fails():
    result = Program(built(BUILD / "coopbench-fake-gpu"))("list", "devices", "suites", status=3)
    assert result.stdout.index("Failed: ") < result.stdout.index("Device cpu")
    assert "standard" in result.stdout


def test_json(run):
    assert "grid-sync" in json.dumps(json.loads(run("-n", 100, "--format", "json").stdout))


@pytest.mark.parametrize(
    "job",
    [
        {"SLURM_PROCID": "3", "SLURM_STEP_NUM_TASKS": "4"},
        {"OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "4", "SLURM_PROCID": "0"},
        {"PMI_RANK": "3", "PMI_SIZE": "4"},
    ],
)
def test_ranks_get_files_of_their_own(run, job):
    run("-n", 100, "-o", "%d-%r.csv", env=job)
    assert "%r" in run("-n", 100, "-o", "one.csv", "--force", env=job, status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["cpu-3.csv"]


def test_a_strategy_that_the_build_lacks_is_listed_and_skipped(on_gpu):
    assert "needs a newer CUB" in on_gpu("list", "strategies").stdout
    (row,) = on_gpu("-s", "absent", "-n", 100, status=None).rows
    assert (row["status"], row["note"]) == ("skipped", "not in this build: needs a newer CUB")
