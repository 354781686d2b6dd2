import pytest

# Few samples and no cache flush: these tests are about the front end, not about times.
HURRY = ("--device", "cpu", "--reps", 1, "--cache", "warm", "--no-baseline")


@pytest.fixture
def hurry():
    return HURRY


@pytest.fixture
def run(coopbench):
    """`coopbench run` on the CPU device, as quickly as it can go."""
    return lambda *args, **options: coopbench(*HURRY, *args, **options)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module", autouse=True)
def threads_that_yield():
    """On a busy machine, OpenMP's spinning threads make the smallest race take seconds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_WAIT_POLICY", "passive")
        yield
