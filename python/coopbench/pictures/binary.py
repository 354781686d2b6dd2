"""The coopbench program that started us. It reads files, lists columns, judges and compares."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass

from .errors import FILE, PlotError


@dataclass
class Binary:
    path: str = "coopbench"

    def ask(self, question: str, lines: str = "") -> str:
        """src/cli/internal_command.c has the questions."""
        return self.run(["internal", question], lines)

    def run(self, arguments: list[str], lines: str, silent_on: int = 0) -> str:
        """The output, which is empty if the command exits with the status `silent_on`."""
        command = [self.path, *arguments]
        done = subprocess.run(command, input=lines.encode(), capture_output=True)
        if done.returncode not in (0, silent_on):
            cause = done.stderr.decode(errors="replace").strip()
            raise PlotError(FILE, f"`coopbench {' '.join(arguments)}` failed: {cause}")
        return "" if done.returncode else done.stdout.decode()


BINARY = Binary()
