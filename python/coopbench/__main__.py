"""The `coopbench` command that pip installs. It hands the process over to the program."""

import os
import signal
import sys

from .installation import find_program


def main() -> None:
    os.environ["COOPBENCH_PYTHON"] = os.environ.get("COOPBENCH_PYTHON") or sys.executable
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it
    os.execv(find_program(), ["coopbench", *sys.argv[1:]])


if __name__ == "__main__":
    main()
