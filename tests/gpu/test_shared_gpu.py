"""What `run`, `sync` and `tune` say beside another process."""

import subprocess
import time

import pytest

SHARED = "another process is using this GPU"


@pytest.fixture(scope="module")
def neighbour(coopbench):
    command = coopbench.command("-s", "cub", "-n", "1e8,2e8,3e8", "--reps", 100000, "-q")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(10):
                time.sleep(1)
                if SHARED in coopbench.rows("-s", "auto", "-n", 1000, "--reps", 1)[0]["note"]:
                    break
            else:
                pytest.skip("NVML does not show other processes here")
            yield
        finally:
            process.kill()


@pytest.mark.usefixtures("neighbour")
def test_sync_notes_a_shared_gpu(coopbench):
    rows = coopbench.rows(
        "sync", "-m", "host,block", "--block", 64, "--blocks-per-sm", 1, "--reps", 3
    )
    assert [SHARED in row["note"] for row in rows] == [True, True]


@pytest.mark.usefixtures("neighbour")
def test_tune_saves_nothing_unasked(coopbench, cache_home):
    assert SHARED in coopbench("tune", status=3).stderr
    assert not list(cache_home.rglob("*.profile"))
