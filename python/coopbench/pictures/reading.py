"""Results come through `coopbench merge`, whose reader and filters every command shares."""

from __future__ import annotations

import io
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .binary import BINARY
from .errors import FILE, PlotError
from .schema import columns_of

# The apostrophe that keeps a spreadsheet from running a cell as a formula.
FORMULA_GUARD = "^'(?=[' ]*[-=+@\t\r])"


@dataclass(frozen=True)
class ResultRows:
    """The rows of each schema. An unknown number is NaN, and unknown text is empty."""

    run: pd.DataFrame
    sync: pd.DataFrame


def read_rows(files: list[str], filters: Sequence[str] = ()) -> ResultRows:
    with tempfile.TemporaryDirectory(prefix="coopbench-") as folder:
        paths = [rereadable(name, Path(folder) / f"{i}.pipe") for i, name in enumerate(files)]
        names = dict(zip(paths, files))
        said: set[str] = set()
        run, sync = (parse(merge(name, filters, names, said), name) for name in ("run", "sync"))
    # These rows' count follows from their other cells, and would split a sweep of sizes.
    counted = (run["shape"] != "") | (run["ragged"] != "")
    # So does a square grid of cg.
    square = (run["algo"] == "cg") & run["shape"].map(is_square).astype(bool)
    run = run.assign(segments=run["segments"].mask(counted, 1), shape=run["shape"].mask(square, ""))
    return ResultRows(run, sync)


def is_square(shape: str) -> bool:
    height, _, width = shape.partition("x")
    return height == width


def rereadable(name: str, copy: Path) -> str:
    """Each schema takes a pass over the files, so the bytes of a pipe are kept in `copy`."""
    if name != "-" and not (os.path.exists(name) and stat.S_ISFIFO(os.stat(name).st_mode)):
        return name
    try:
        with open(0 if name == "-" else name, "rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
    except OSError as error:
        raise PlotError(FILE, f"cannot read '{name}': {error.strerror}") from error
    return str(copy)


def merge(schema: str, filters: Sequence[str], names: dict[str, str], said: set[str]) -> bytes:
    """Passes on the reader's messages, once each and with the user's names for the files."""
    command = [BINARY.path, "merge", "--schema", schema, *filters, "--", *names]
    done = subprocess.run(command, capture_output=True, close_fds=False)  # for /dev/fd/N
    messages = done.stderr.decode(errors="replace")
    for path, name in names.items():
        messages = messages.replace(path, name)
    lines = messages.splitlines(keepends=True)
    sys.stderr.writelines(line for line in lines if line not in said)
    said.update(lines)
    if done.returncode < 0:
        raise PlotError(FILE, f"`coopbench merge` was ended by signal {-done.returncode}")
    if done.returncode != 0:
        raise PlotError(done.returncode)
    return done.stdout


def parse(csv: bytes, schema: str, infers_numbers: bool = False) -> pd.DataFrame:
    """Numbers are floats, unless they are inferred: then a column of whole ones has integers."""
    numbers = {name for name, column in columns_of(schema).items() if column.is_number}
    header = csv[: csv.index(b"\n")].decode().strip().split(",")
    rows = pd.read_csv(
        io.BytesIO(csv),
        dtype={name: str for name in header if name not in numbers}
        | {name: float for name in header if name in numbers and not infers_numbers},
        keep_default_na=False,
        na_values={name: [""] for name in numbers},
        encoding_errors="replace",
    )
    for name in set(header) - numbers:
        rows[name] = rows[name].str.replace(FORMULA_GUARD, "", regex=True)
    return rows
