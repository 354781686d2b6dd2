"""srun and the sbatch example under a real Slurm, on the CPU device and on simulated GPUs."""

import os
import shlex
import socket
from pathlib import Path

import pytest

from support.invented import write_rows
from support.program import BUILD, ROOT, built, read_csv
from support.slurm import cluster, missing_slurm

TASKS = 3
CASES = ["-s", "grid-sync", "-n", "1000,2000", "--reps", 5, "-q"]
ROWS = 2
ON_CPU = ["--device", "cpu", *CASES]
ON_GPU = ["--device", "local", *CASES]


@pytest.fixture(scope="module")
def running_cluster():
    if reason := missing_slurm():
        (pytest.fail if os.environ.get("COOPBENCH_NEEDS_SLURM") else pytest.skip)(reason)
    with cluster() as slurm:
        yield slurm


@pytest.fixture
def slurm(running_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("FAKE_SCENE", "node")
    return running_cluster


@pytest.fixture
def simulated():
    return built(BUILD / "coopbench-fake-gpu")


def survey(slurm, program, flags, status=0, **env):
    """Runs the example to its end, and returns the job's number and what it printed."""
    request = ["--wait", "--parsable", "--output=log", "--nodes=1", f"--ntasks-per-node={TASKS}"]
    env["COOPBENCH"] = str(program)
    done = slurm("sbatch", *request, ROOT / "bench/survey.sbatch", *flags, env=env, status=None)
    printed = Path("log").read_text()
    assert done.returncode == status, done.stderr + printed
    return done.stdout.strip(), printed


def cards(folder):
    """The card in each file, in the order of their names."""
    identities = [read_csv(path)[0]["device_id"] for path in sorted(folder.glob("*.csv"))]
    return [int(identity.removeprefix("GPU-")[:2]) for identity in identities]


@pytest.mark.parametrize("mpi", ["none", "pmi2"])
def test_each_task_writes_its_own_file(slurm, coopbench, tmp_path, mpi):
    slurm("srun", f"-n{TASKS}", f"--mpi={mpi}", coopbench.path, *ON_CPU, "-o", "%h-%r.csv")
    files = sorted(tmp_path.iterdir())
    assert [path.stem for path in files] == [f"{socket.gethostname()}-{n}" for n in range(TASKS)]
    assert [row["status"] for row in coopbench.rows("merge", *files)] == ["ok"] * ROWS * TASKS


def test_tasks_refuse_one_plain_name(slurm, coopbench, tmp_path):
    done = slurm("srun", f"-n{TASKS}", coopbench.path, *ON_CPU, "-o", "all.csv", status=2)
    assert done.stderr.count("%r") == TASKS
    assert list(tmp_path.iterdir()) == []


def test_a_batch_script_is_one_process(slurm, coopbench, tmp_path):
    command = shlex.join(coopbench.command(*ON_CPU, "-o", "one.csv"))
    slurm("sbatch", "--wait", f"-n{TASKS}", "--wrap", command)
    assert len(read_csv(tmp_path / "one.csv")) == ROWS


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("--gpus-per-node=4", [0, 1, 2, 3]),
        ("--gpus-per-node=4 --mpi=pmi2", [0, 1, 2, 3]),
        ("--gpus-per-task=1", [0, 1, 2, 3]),
        ("--gpus-per-task=2", [0, 3, 4, 7]),
        ("--gpus-per-task=2 --mpi=pmi2", [0, 3, 4, 7]),
        ("--gpus-per-task=2 --gpu-bind=closest", [0, 1, 2, 3]),
    ],
)
def test_each_task_measures_a_card_of_its_own(slurm, simulated, tmp_path, request_, expected):
    slurm("srun", "-n4", *request_.split(), simulated, *ON_GPU, "-o", "%r.csv")
    assert cards(tmp_path) == expected


@pytest.mark.parametrize(
    "request_", ["--gpus-per-node=2", "--gpus-per-task=2 --gpu-bind=mask_gpu:3"]
)
def test_tasks_that_would_share_a_card_are_refused(slurm, simulated, tmp_path, request_):
    done = slurm("srun", "-n4", *request_.split(), simulated, *ON_GPU, "-o", "%r.csv", status=3)
    assert done.stderr.count("share a GPU") == 2
    assert cards(tmp_path) == [0, 1]


def test_the_survey_measures_compares_and_resumes(slurm, coopbench, tmp_path):
    """The tasks share one CPU, so a copy of its rows under another host is the second card."""
    out = tmp_path / "my results"
    out.mkdir()
    write_rows(out / "peer.csv", [{**row, "host": "peer"} for row in coopbench.rows(*ON_CPU)])
    contents = []
    for _ in range(2):
        _, printed = survey(slurm, coopbench.path, ON_CPU, OUT=str(out))
        assert "peer" in printed
        contents.append([read_csv(path) for path in sorted(out.iterdir())])
    assert [len(rows) for rows in contents[0]] == [ROWS] * (TASKS + 1)
    assert contents[1] == contents[0]


def test_the_survey_goes_on_past_a_faulty_card_and_fails(slurm, simulated, tmp_path):
    program = tmp_path / "faulty"
    fault = '[ "$CUDA_VISIBLE_DEVICES" != 1 ] || export FAKE_SCENE=no-device'
    program.write_text(f'#!/bin/sh\n{fault}\nexec "{simulated}" "$@"\n')
    program.chmod(0o755)
    job, printed = survey(slurm, program, ON_GPU, status=3)
    assert cards(tmp_path / f"coopbench-{job}") == [0, 2]
    assert "GPU-00" in printed and "GPU-02" in printed
