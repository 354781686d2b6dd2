"""From a request to its file."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from .binary import BINARY
from .canvas import finish
from .errors import FILE, USAGE, PlotError, say
from .kinds import draw
from .points import Results, name_gpus
from .reading import read_rows
from .rendering import render
from .report.page import report_page
from .request import Request
from .style import use_style
from .wording import counted


def write_output(request: Request) -> None:
    BINARY.path = request.binary
    rows = name_gpus(read_rows(request.files, request.filters))
    if rows.run.empty and rows.sync.empty:
        raise PlotError(USAGE, "the files have no rows")
    results = Results(rows, request.filtered)
    failed = sum(frame["status"].isin(["wrong", "error"]).sum() for frame in (rows.run, rows.sync))
    if failed:
        say(f"{counted(failed, 'row')} with status wrong or error cannot be drawn")
    use_style()
    if request.command == "report":
        content, what = report_page(results, request.title).encode(errors="replace"), "report"
    else:
        kind, picture = draw(request.kind, results)
        for sentence in results.not_shown("sync" if kind == "sync" else "run"):
            say(f"not drawn: {sentence}")
            picture = replace(picture, caption=f"{picture.caption} Not drawn: {sentence}")
        file_format = request.output.name.rpartition(".")[2].lower()
        content = render(finish(picture, request.title), file_format, request.dpi)
        what = f"{kind} picture"
        if picture.left_out:
            what += f"; not shown: {picture.left_out}"
    replace_file(request.output, content)
    if not request.quiet:
        say(f"wrote {request.output} ({what})")


def replace_file(path: Path, content: bytes) -> None:
    """An earlier file stays whole until the new one is."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".coopbench-{os.getpid()}.tmp")
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)
            return
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PlotError(FILE, f"cannot write '{path}': {error.strerror}") from error
