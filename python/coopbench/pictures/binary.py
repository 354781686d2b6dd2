"""The coopbench program that started us. It reads the files, lists the columns and judges races."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass

from .errors import FILE, PlotError


@dataclass
class Binary:
    path: str = "coopbench"

    def ask(self, question: str, lines: str = "") -> str:
        """src/cli/internal_command.c has the questions."""
        command = [self.path, "internal", question]
        done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True)
        if done.returncode != 0:
            raise PlotError(FILE, f"`coopbench internal {question}` failed")
        return done.stdout


BINARY = Binary()
