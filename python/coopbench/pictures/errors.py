"""Failures carry the exit statuses of the coopbench binary, and speak in its voice."""

import sys

USAGE = 2
FILE = 4
INTERRUPTED = 130


class PlotError(Exception):
    """Ends the command. An empty message means that the cause is already printed."""

    def __init__(self, status: int, message: str = "") -> None:
        super().__init__(message)
        self.status = status


def say(message: str) -> None:
    print(f"coopbench: {message}", file=sys.stderr)
