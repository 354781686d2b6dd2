"""Several ranks under a real mpirun, on the CPU device of this one machine."""

import os
import shutil
import socket
import subprocess

import pytest

from support.program import read_csv

pytestmark = pytest.mark.skipif(not shutil.which("ompi_info"), reason="needs Open MPI's mpirun")

RANKS = 3
RUN = ["--device", "cpu", "-s", "grid-sync,multi-launch", "-n", "1000,2000", "--reps", "5", "-q"]
ROWS = 4
MPIRUN = [
    "mpirun",
    "--host",
    f"localhost:{RANKS}",
    "--oversubscribe",
    "--bind-to",
    "none",
    "-n",
    str(RANKS),
]
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_plm": "isolated",  # no remote shell is needed or wanted
    "OMP_NUM_THREADS": "1",
}


def mpirun(coopbench, folder, *flags):
    command, env = [*MPIRUN, *coopbench.command(*RUN, *flags)], {**os.environ, **ENVIRONMENT}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=120)


def test_each_rank_writes_its_own_file_and_they_merge(coopbench, tmp_path):
    done = mpirun(coopbench, tmp_path, "-o", "%h-%d-%r.csv")
    assert done.returncode == 0, done.stderr
    files = sorted(tmp_path.iterdir())
    assert [path.name for path in files] == [
        f"{socket.gethostname()}-cpu-{rank}.csv" for rank in range(RANKS)
    ]
    assert [row["status"] for row in coopbench.rows("merge", *files)] == ["ok"] * ROWS * RANKS


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_ranks_refuse_one_plain_name(coopbench, tmp_path, flags):
    done = mpirun(coopbench, tmp_path, "-o", "all.csv", *flags)
    assert done.returncode == 2 and "%r" in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_ranks_whose_names_collide_are_refused(coopbench, tmp_path, flags):
    done = mpirun(coopbench, tmp_path, "-o", "%h-%d.csv", *flags)
    assert done.returncode != 0 and "%r" in done.stderr


def test_ranks_share_a_file_on_purpose_with_append(coopbench, tmp_path):
    done = mpirun(coopbench, tmp_path, "-o", "all.csv", "--append")
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in read_csv(tmp_path / "all.csv")] == ["ok"] * ROWS * RANKS
