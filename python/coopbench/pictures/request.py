"""What the user asked for. The binary owns the flags and their help, and hands them over here."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Request:
    command: str
    binary: str
    files: list[str]
    output: Path
    kind: str
    title: str
    dpi: int
    quiet: bool
    filters: list[str]
    """The filter flags as they were typed."""
    filtered: list[str]
    """The columns in which they name values."""


def parse_request(arguments: list[str]) -> Request:
    parser = argparse.ArgumentParser(description="Use `coopbench plot` or `coopbench report`.")
    parser.add_argument("--command", choices=["plot", "report"], required=True)
    parser.add_argument("--binary", required=True)
    parser.add_argument("--file", action="append", required=True, dest="files")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--kind", default="auto")
    parser.add_argument("--title", default="")
    parser.add_argument("--dpi", type=int, required=True)
    parser.add_argument("--quiet", action="store_true")
    parser.add_argument("--filter", action="append", default=[], dest="filters")
    parser.add_argument("--filtered", action="append", default=[])
    return Request(**vars(parser.parse_args(arguments)))
