"""--plugin FILE.py and the peers, from the command line."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from support.program import ROOT, read_csv

SMALL = ["-d", "cpu", "-n", 2000, "--reps", 2, "--cache", "warm"]
FUNCTIONS = """
import numpy as np
from os.path import basename
from helper import total

def by_helper(x):
    print("chatter")
    return total(x)

def fills(x, out):
    out[0] = x.sum()

def _private(x):
    return x.sum()

def main():
    raise SystemExit(9)

if __name__ == "__main__":
    main()
"""


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "helper.py").write_text("def total(x): return x.sum()")

    def write(text, name="mine.py"):
        (tmp_path / name).write_text(textwrap.dedent(text))
        return tmp_path / name

    return write


def statuses(rows):
    return {row["strategy"]: row["status"] for row in rows}


def test_a_files_public_functions_race_and_its_prints_stay_out_of_the_rows(program, plugin):
    result = program(*SMALL, "--plugin", plugin(FUNCTIONS, "-my $(file)'s.v2.py"))
    found = statuses(result.rows)
    assert set(found.values()) == {"ok"} and {"by_helper", "fills", "auto"} <= set(found)
    assert not {"total", "basename", "_private", "main"} & set(found)
    assert "chatter" in result.stderr and "chatter" not in result.stdout


@pytest.mark.parametrize(
    ("more", "flags"),
    [("", ["--kernel", "fills"]), ("__all__ = ['fills']", []), ("", ["-s", "fills"])],
)
def test_functions_can_be_chosen(program, plugin, more, flags):
    found = statuses(program.rows(*SMALL, "--plugin", plugin(FUNCTIONS + more), *flags))
    assert "fills" in found and "by_helper" not in found


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        ("def f(x): return 0", [], 1, "f is wrong"),
        ("def f(x): return 1 / 0", [], 3, "line 1, in f"),
        ("def f(x:", [], 4, "SyntaxError"),
        ("import absent_package", [], 4, "COOPBENCH_PYTHON names another"),
        ("raise SystemExit", [], 4, "SystemExit"),
        ("x = 1", [], 2, "has no function to race"),
        ("def f(x): pass", ["--kernel", "g"], 2, "no function 'g'. Its functions: f"),
        ("def auto(x): pass", [], 2, "already taken"),
    ],
)
def test_each_failure_has_its_status_and_cause(program, plugin, text, flags, status, message):
    assert message in program(*SMALL, "--plugin", plugin(text), *flags, status=status).stderr


def test_a_function_that_never_returns_times_out(program, plugin):
    path = plugin("def spins(x):\n  while True: pass")
    result = program(*SMALL, "--plugin", path, "-s", "spins", "--timeout", 1, status=3)
    assert statuses(result.rows) == {"spins": "error"}


def test_resume_goes_on_past_an_exception(program, plugin, tmp_path):
    path = plugin("def f(x): return x.sum() if len(x) > 1 else 1 / 0")
    flags = [*SMALL, "--plugin", path, "-s", "f", "-o", tmp_path / "rows.csv"]
    program(*flags, "-n", 1, status=3)
    program(*flags, "-n", 1, "-n", 5, "--resume", status=None)
    rows = read_csv(tmp_path / "rows.csv")
    assert {row["n"]: row["status"] for row in rows} == {"2000": "ok", "1": "error", "5": "ok"}


STALLS = """
import sys, time
def stalls(x):
    if len(x) == 2:
        print("stalled", file=sys.stderr, flush=True)
        {stall}
    return x.sum()
"""


def interrupt(command, number=signal.SIGINT):
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            assert "stalled" in child.stderr.readline()
            child.send_signal(number)
            return child.wait(30), child.stdout.read()
        finally:
            child.kill()


@pytest.mark.parametrize(
    ("stall", "number"), [("while True: pass", signal.SIGTERM), ("time.sleep(99)", signal.SIGINT)]
)
def test_a_signal_stops_a_function_and_keeps_the_rows(program, plugin, tmp_path, stall, number):
    flags = ["-d", "cpu", "-n", "1,2", "--reps", 1, "-s", "stalls", "-o", tmp_path / "rows.csv"]
    path = plugin(STALLS.format(stall=stall))
    assert interrupt(program.command(*flags, "--plugin", path), number)[0] == 130
    assert [(row["n"], row["status"]) for row in read_csv(tmp_path / "rows.csv")] == [("1", "ok")]


def test_ctrl_c_returns_to_a_script_which_can_race_again(program, plugin, monkeypatch):
    script = """
import signal, coopbench
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    coopbench.race({"stalls": stalls}, device="cpu", n=2)
except KeyboardInterrupt:
    print(*coopbench.race({"stalls": stalls}, device="cpu", n=3, reps=1, strategy="stalls").status)
"""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"), prepend=os.pathsep)
    path = plugin(STALLS.format(stall="while True: pass") + script)
    assert interrupt([sys.executable, path]) == (0, "ok\n")


def test_a_timeout_warns_a_script_that_rows_are_missing(program, plugin):
    script = """
        import coopbench, time
        coopbench.race({"f": lambda x: time.sleep(9)}, device="cpu", n=9, timeout=0.2)"""
    result = type(program)(sys.executable)(plugin(script), env={"PYTHONPATH": str(ROOT / "python")})
    assert "RuntimeWarning: the sweep ended early" in result.stderr


PEER_CASES = [
    ["-a", "reduce,scan", "--op", "sum,min,max", "-t", "f64,i32,i64,u8"],
    ["--op", "argmin,argmax,dot,variance", "-t", "f64", "--segments", "1,10"],
    ["-a", "scan", "-t", "i16", "--out-dtype", "i64", "--segments", 4, "--reverse"],
    ["--op", "max,sum", "-t", "f32", "--out-dtype", "f64", "--nan", "propagate"],
]


@pytest.mark.parametrize("peer", ["numpy", "torch"])
@pytest.mark.parametrize("flags", PEER_CASES)
def test_a_peer_gives_right_answers(program, peer, flags):
    pytest.importorskip(peer)
    rows = program.rows(*SMALL, "-s", peer, *flags)
    assert rows and {row["status"] for row in rows} == {"ok"}, [row["note"] for row in rows]


def test_a_peer_skips_what_it_has_no_call_for(program):
    rows = program.rows(*SMALL, "-s", "numpy,auto", "-a", "exclusive-scan")
    assert [row["status"] for row in rows] == ["skipped", "ok"]
    assert rows[0]["note"] == "numpy has no call for this case"


def test_a_peer_that_is_not_installed_is_skipped(program, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('no torch here')")
    rows = program.rows(*SMALL, "-s", "torch,auto", env={"PYTHONPATH": str(tmp_path)})
    assert [row["status"] for row in rows] == ["skipped", "ok"]
    assert "no torch here" in rows[0]["note"]


def test_a_peer_with_no_python_is_no_usage_error(program):
    said = program(*SMALL, "-s", "numpy", env={"COOPBENCH_PYTHON": "/absent"}, status=4).stderr
    assert "COOPBENCH_PYTHON" in said
