"""Finds the program that belongs to this package, and its engine: see mk/engine.mk."""

from __future__ import annotations

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = ("coopbench", "build/native/coopbench", "build/coopbench-cpu")


@cache
def find_program() -> str:
    """A wheel's own, or else the one that is named, in this checkout, or on the PATH."""
    places = [PACKAGE / "native/coopbench", os.environ.get("COOPBENCH_PROGRAM")]
    if not places[-1]:
        places += [*(PACKAGE.parents[1] / path for path in IN_CHECKOUT), shutil.which("coopbench")]
    for place in places:
        if place and os.path.isfile(place):
            return os.path.realpath(place)
    raise FileNotFoundError(
        "cannot find the coopbench program: run `make`, or set COOPBENCH_PROGRAM to its path"
    )


@cache
def find_engine() -> str:
    done = subprocess.run([find_program(), "internal", "engine"], capture_output=True)
    if done.returncode != 0:
        raise FileNotFoundError(os.fsdecode(done.stderr).strip())
    return os.fsdecode(done.stdout)
