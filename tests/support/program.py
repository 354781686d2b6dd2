"""Finds the built program, runs it and reads its CSV."""

import csv
import io
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("COOPBENCH_BUILD", "build")

# A sanitizer's report must not pass for one of the program's own exit statuses.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


def built(path):
    """A product of the build, which must be there."""
    assert path.exists(), f"{path} is not built: run `make test`"
    return path


def find_binary():
    """$COOPBENCH, else ./coopbench, else the build without CUDA."""
    if os.environ.get("COOPBENCH"):
        return built(Path(os.environ["COOPBENCH"]).resolve())
    full = ROOT / "coopbench"
    return full if full.exists() else built(BUILD / "coopbench-cpu")


def parse_csv(text):
    """One dict of strings per row."""
    return list(csv.DictReader(io.StringIO(text, newline="")))


def read_csv(path):
    return parse_csv(Path(path).read_bytes().decode())


class Result:
    """A finished process. Its text keeps line endings as they were written."""

    def __init__(self, process):
        self.returncode = process.returncode
        self.stdout = (process.stdout or b"").decode(errors="replace")
        self.stderr = (process.stderr or b"").decode(errors="replace")

    @property
    def rows(self):
        return parse_csv(self.stdout)


class Program:
    """`program("-n", 100)` runs it and asserts the exit status; `status=None` takes any."""

    def __init__(self, path):
        self.path = Path(path)

    def command(self, *args):
        return [str(self.path), *(arg if isinstance(arg, bytes) else str(arg) for arg in args)]

    def __call__(self, *args, status=0, env=None, timeout=300, **options):
        """`env` adds to the environment. Other options go to subprocess.run."""
        if isinstance(options.get("input"), str):
            options["input"] = options["input"].encode()
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        environment = {**SANITIZER_OPTIONS, **os.environ, **(env or {})}
        command = self.command(*args)
        result = Result(subprocess.run(command, env=environment, timeout=timeout, **options))
        assert status in (None, result.returncode), (
            f"{command} exited {result.returncode}, not {status}\n"
            f"{result.stderr[-4000:]}\n{result.stdout[-4000:]}"
        )
        return result

    def rows(self, *args, **options):
        return self(*args, **options).rows
