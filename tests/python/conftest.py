import importlib

import pytest

from support.package import package_on
from support.program import BUILD, Program, built


@pytest.fixture(scope="module")
def cupy():
    """The package on the simulated GPU, with a CuPy for it."""
    with package_on(BUILD / "coopbench-fake-gpu", simulates_cupy=True):
        yield importlib.import_module("cupy")


@pytest.fixture(scope="module")
def program():
    """The program with no CUDA and no sanitizers, which has an engine for Python."""
    with package_on(BUILD / "coopbench-cpu"):
        yield Program(built(BUILD / "coopbench-cpu"))
