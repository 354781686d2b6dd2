"""Fixtures and settings for every test."""

import ctypes
import os
import re
import sys

import pytest

from support.gpu import missing_gpu
from support.program import BUILD, ROOT, Program, built, find_binary

try:
    from hypothesis import HealthCheck, settings
except ImportError:
    pass  # the GPU tests do without it, as GPU nodes often cannot install packages
else:
    settings.register_profile(
        "seeded",
        derandomize=True,
        deadline=None,
        max_examples=100,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )
    settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--only-program-tests",
        action="store_true",
        help="run only the tests that use the `coopbench` fixture, to try another build of it",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--only-program-tests"):
        items[:] = [item for item in items if "coopbench" in item.fixturenames]
    for item in items:
        if ROOT / "tests" / "gpu" in item.path.parents:
            item.add_marker(pytest.mark.gpu)
        if item.get_closest_marker("gpu") and missing_gpu():
            item.add_marker(pytest.mark.skip(reason=f"needs a GPU: {missing_gpu()}"))


@pytest.fixture(scope="session")
def coopbench():
    """The program under test: see support.program.Program."""
    return Program(find_binary())


@pytest.fixture(scope="session")
def code_generation(coopbench):
    """The sm_NN whose code paths run on this GPU in this build, with 90 for any later one."""
    (row,) = coopbench.rows("-s", "cluster", "-n", 1, "--reps", 1, status=None)
    older = re.search(r"need sm_90; .* sm_(\d+)", row["note"])
    return int(older[1]) if older else 90


@pytest.fixture(scope="session")
def on_gpu():
    """The program on the simulated GPU of tests/faults."""
    program = Program(built(BUILD / "coopbench-fake-gpu"))

    def run(*words, scene="", status=0, **env):
        environment = {"FAKE_SCENE": scene, "OMP_NUM_THREADS": "1", **env}
        return program(*words, status=status, env=environment)

    return run


@pytest.fixture(scope="session")
def host_library():
    """All the C code but main, built without CUDA."""
    return ctypes.CDLL(str(built(BUILD / "libcoopbench-host.so")))


@pytest.fixture(scope="session", autouse=True)
def session_environment(tmp_path_factory):
    """Keeps the user's tuning profiles away from fixtures that outlive one test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        # Otherwise matplotlib would rebuild its font list in each test's empty cache.
        patch.setenv("MPLCONFIGDIR", str(tmp_path_factory.mktemp("matplotlib")))
        # On a busy machine, spinning OpenMP threads make a tiny race take seconds.
        patch.setenv("OMP_WAIT_POLICY", "passive")
        # `coopbench plot` should find the Python that has the packages.
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def cache_home(tmp_path_factory, monkeypatch):
    """An empty XDG cache folder for each test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder
