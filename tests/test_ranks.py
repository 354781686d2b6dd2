"""Which rank a process is and which GPU it takes, from each launcher's variables."""

import pytest

from support.program import BUILD, Program, built, read_csv

RUN = ["--device", "local", "-s", "grid-sync", "-n", 200, "--reps", 1, "--no-baseline"]

# The names of the rank, the count and the rank within the node.
NAMES = {
    "generic": "RANK WORLD_SIZE LOCAL_RANK",
    "torchrun": "RANK WORLD_SIZE LOCAL_RANK TORCHELASTIC_RUN_ID",
    "openmpi": "OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_LOCAL_RANK",
    "mvapich": "MV2_COMM_WORLD_RANK MV2_COMM_WORLD_SIZE MV2_COMM_WORLD_LOCAL_RANK",
    "mpich": "PMI_RANK PMI_SIZE MPI_LOCALRANKID",
    "flux": "FLUX_TASK_RANK FLUX_JOB_SIZE FLUX_TASK_LOCAL_ID",
    "jsrun": "JSM_NAMESPACE_RANK JSM_NAMESPACE_SIZE JSM_NAMESPACE_LOCAL_RANK",
    "srun": "SLURM_PROCID SLURM_STEP_NUM_TASKS SLURM_LOCALID",
    "pals": "PALS_RANKID PALS_LOCAL_SIZE PALS_LOCAL_RANKID",
    "cray-pmi": "PMI_RANK PMI_SIZE PMI_LOCAL_RANK",
}
SBATCH = {"SLURM_PROCID": "0", "SLURM_LOCALID": "0", "SLURM_NTASKS": "8"}


def under(launcher, rank, count, local):
    return dict(zip(NAMES[launcher].split(), map(str, (rank, count, local, "any"))))


@pytest.fixture
def launch(tmp_path):
    program = Program(built(BUILD / "coopbench-fake-gpu"))

    def run(variables, *flags, cards="0,1,2,3", status=0):
        env = {"FAKE_SCENE": "node", "CUDA_VISIBLE_DEVICES": cards, **variables}
        return program(*RUN, *flags, env=env, cwd=tmp_path, status=status)

    return run


@pytest.fixture
def place(launch, tmp_path):
    """The rank that a process takes itself for, and the card that it measures."""

    def run(variables, **options):
        launch(variables, "-o", "%r.csv", **options)
        (path,) = tmp_path.iterdir()
        (row,) = read_csv(path)
        return int(path.stem), int(row["device_id"].removeprefix("GPU-")[:2])

    return run


@pytest.mark.parametrize("outside", [{}, SBATCH], ids=["alone", "in-sbatch"])
@pytest.mark.parametrize("launcher", NAMES)
def test_a_rank_takes_the_gpu_of_its_place_in_the_node(place, launcher, outside):
    assert place(outside | under(launcher, 6, 8, 2)) == (6, 2)


@pytest.mark.parametrize("launcher", ["openmpi", "mvapich", "mpich", "srun", "cray-pmi"])
def test_even_rank_0_knows_that_there_are_others(launch, launcher):
    assert "4 ranks" in launch(under(launcher, 0, 4, 0), "-o", "all.csv", status=2).stderr


@pytest.mark.parametrize("launcher", ["generic", "torchrun", "flux", "jsrun", "pals"])
def test_a_script_that_one_rank_runs_keeps_its_plain_name(launch, tmp_path, launcher):
    launch(under(launcher, 1, 4, 1), "-o", "mine.csv")
    assert "exists" in launch(under(launcher, 2, 4, 2), "-o", "mine.csv", status=4).stderr
    assert len(read_csv(tmp_path / "mine.csv")) == 1


@pytest.mark.parametrize("inner", ["generic", "pals"])
def test_a_step_of_one_task_gives_way_to_the_ranks_inside_it(place, inner):
    assert place(under("srun", 0, 1, 0) | under(inner, 2, 4, 2)) == (2, 2)


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        *((outer, "torchrun") for outer in ("srun", "openmpi", "mpich", "pals", "flux")),
        *(("srun", inner) for inner in ("openmpi", "mvapich", "mpich", "flux")),
        ("flux", "mpich"),
        ("generic", "srun"),  # exported once by the batch script
    ],
)
def test_the_innermost_launcher_counts(place, outer, inner):
    assert place(under(outer, 1, 2, 0) | under(inner, 6, 8, 2)) == (6, 2)


@pytest.mark.parametrize(
    "others",
    [{"PMI_RANK": "6", "PMI_SIZE": "8"}, {"PMIX_RANK": "6"}, under("torchrun", 0, 1, 0)],
)
@pytest.mark.parametrize("launcher", ["srun", "flux"])
def test_variables_that_say_less_do_not_hide_the_launcher(place, launcher, others):
    assert place(under(launcher, 6, 8, 2) | others) == (6, 2)


@pytest.mark.parametrize(
    "variables",
    [
        {},
        SBATCH,
        {"RANK": "3"},
        {"RANK": "3", "LOCAL_RANK": "3"},
        {"WORLD_SIZE": "8"},
        {"RANK": "captain", "WORLD_SIZE": "8"},
    ],
)
def test_a_lone_process_is_in_no_job(launch, place, variables):
    assert place(variables) == (0, 0)
    launch(variables, "-o", "plain.csv")


@pytest.mark.parametrize(
    "variables",
    [{"PMI_RANK": "1", "PMI_SIZE": "2"}, {"PMIX_RANK": "1"}, {"RANK": "1", "WORLD_SIZE": "2"}],
)
@pytest.mark.parametrize("outside", [{}, SBATCH], ids=["alone", "in-sbatch"])
def test_no_local_rank_is_refused_unless_one_gpu_is_visible(launch, place, variables, outside):
    message = launch(outside | variables, status=3).stderr
    assert next(iter(variables)) in message and "CUDA_VISIBLE_DEVICES" in message
    assert place(outside | variables, cards="5") == (1, 5)


@pytest.mark.parametrize("binding", ["gpu:per_task:2", "gres/gpu:verbose,per_task:2"])
@pytest.mark.parametrize(("local", "card"), [(0, 4), (1, 5), (2, 4), (3, 5)])
def test_a_task_with_gpus_of_its_own_takes_one_of_them(place, binding, local, card):
    variables = under("srun", local, 4, local) | {"SLURMD_TRES_BIND": binding}
    assert place(variables, cards="4,5") == (local, card)


@pytest.mark.parametrize(
    "variables",
    [
        under("openmpi", 2, 4, 2),
        under("srun", 2, 4, 2),
        under("srun", 2, 4, 2) | {"SLURM_GPUS_PER_TASK": "2", "SLURMD_TRES_BIND": "gpu:closest"},
        under("srun", 2, 4, 2) | {"SLURMD_TRES_BIND": "gpu:per_task:1"},
        under("srun", 2, 4, 2)
        | under("torchrun", 2, 4, 2)
        | {"SLURMD_TRES_BIND": "gpu:per_task:2"},
    ],
)
def test_ranks_that_would_share_a_gpu_are_refused(launch, variables):
    assert "share a GPU" in launch(variables, cards="4,5", status=3).stderr
