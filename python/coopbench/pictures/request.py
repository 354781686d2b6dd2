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
    filters: dict[str, list[str]]
    """For each column, the values to keep."""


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
    parser.add_argument("--keep", action="append", default=[], metavar="COLUMN=VALUES")
    values = vars(parser.parse_args(arguments))
    filters: dict[str, list[str]] = {}
    for pair in values.pop("keep"):
        column, _, text = pair.partition("=")
        for value in [text] if column == "label" else filter(None, text.split(",")):
            filters.setdefault(column, []).append(value.strip())
    filters = {name: kept for name, kept in filters.items() if name == "label" or "all" not in kept}
    return Request(filters=filters, **values)
