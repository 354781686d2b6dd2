"""Reads the build's GPU code, with no GPU."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.program import BUILD


def dump(source, section):
    """What cuobjdump prints of the object that was built from a file in kernels/."""
    folders = [os.environ["PATH"], str(Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin"))]
    path = os.pathsep.join(folders)
    if not (shutil.which("cuobjdump", path=path) and shutil.which("nvdisasm", path=path)):
        pytest.skip("needs cuobjdump and nvdisasm on the PATH")
    built = BUILD / "kernels" / f"{source}.o"
    if not built.exists():
        pytest.skip("needs the CUDA kernels: run `make`")
    command = [shutil.which("cuobjdump", path=path), f"-{section}", built]
    return subprocess.check_output(command, env={"PATH": path}, text=True)
