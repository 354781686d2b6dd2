"""What the coopbench binary starts, once it has checked the flags and found a Python."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python put this folder first on the path, where our modules could hide others.
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    from coopbench.pictures.command import main

    sys.exit(main(sys.argv[1:]))
