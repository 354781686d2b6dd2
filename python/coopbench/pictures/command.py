"""Runs a request and turns failures into exit statuses. It loads with no package installed."""

from __future__ import annotations

import shlex
import sys

from .errors import FILE, INTERRUPTED, PlotError, say
from .request import parse_request

OLDEST_MATPLOTLIB = (3, 6)  # the first that can leave dollar signs in text alone


def require_packages() -> None:
    try:
        import matplotlib
        import pandas  # noqa: F401

        if matplotlib.__version_info__[:2] >= OLDEST_MATPLOTLIB:
            return
        cause = f"its matplotlib {matplotlib.__version__} is too old"
    except ImportError as error:
        cause = str(error)
    python = shlex.quote(sys.executable)
    packages = "pandas 'matplotlib>={}.{}'".format(*OLDEST_MATPLOTLIB)
    raise PlotError(
        FILE,
        f"pictures need pandas and matplotlib, and {python} says: {cause}\n"
        f"Install them with:\n  {python} -m pip install {packages}\n"
        "or, where that Python is not yours to change:\n"
        f"  {python} -m venv ~/.venvs/coopbench\n"
        f"  ~/.venvs/coopbench/bin/pip install {packages}\n"
        "  export COOPBENCH_PYTHON=~/.venvs/coopbench/bin/python",
    )


def main(arguments: list[str]) -> int:
    request = parse_request(arguments)
    try:
        require_packages()
        from .output import write_output

        write_output(request)
    except PlotError as error:
        if str(error):
            say(str(error))
        return error.status
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
