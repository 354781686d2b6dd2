"""The problems that are checked against an answer key: cg, and a plugin's operator."""

import numpy as np
import pytest

from support.program import BUILD, built
from support.results import assert_wrong

CPU = ["-d", "cpu", "--no-baseline"]
RIGHT_SOLVERS = "textbook,chained_dots,fused,single_reduction,shuffled_dots"
OPERATORS = ["squares", "product", "max-abs", "shifted-squares", "affine", "distance"]


def statuses(rows):
    return [row["status"] for row in rows]


@pytest.fixture
def solve(coopbench):
    plugin = built(BUILD / "tests/plugins/solvers_cpu.so")

    def run(strategies, *flags, reps=2, status=1):
        command = [*CPU, "--plugin", plugin, "-a", "cg", "-s", strategies, "--reps", reps]
        return coopbench.rows(*command, *flags, status=status)

    return run


@pytest.fixture
def own(coopbench, monkeypatch):
    plugin = built(BUILD / "tests/plugins/own_operator_cpu.so")

    def run(operator, strategies, *flags, reps=2, status=1):
        monkeypatch.setenv("OPERATOR", operator)
        command = [*CPU, "--plugin", plugin, "--op", "own", "-s", strategies, "--reps", reps]
        return coopbench.rows(*command, *flags, status=status)

    return run


@pytest.mark.parametrize("seed", [1, 2])
def test_every_form_of_cg_passes_before_and_after_it_converges(solve, seed):
    flags = ["--shape", "1x1,2x2,5x5,1x40,3x30,13x19", "--steps", "1,2,13,30,60,2000"]
    rows = solve(RIGHT_SOLVERS, *flags, "-t", "f32,f64", "--seed", seed, status=0)
    assert statuses(rows) == ["ok"] * 360


def test_so_it_does_on_a_grid_whose_dot_products_have_several_levels(solve):
    rows = solve(RIGHT_SOLVERS, "--shape", "100x101", "--steps", 5, "-t", "f32,f64", status=0)
    assert statuses(rows) == ["ok"] * 10


@pytest.mark.parametrize(
    "mistake",
    [
        "one_more",
        "one_fewer",
        "stale_halo",
        "stale_halo_once",
        "stale_part",
        "stale_dot",
        "wraps_around",
        "narrow_vectors",
        "starts_from_output",
    ],
)
def test_a_solvers_mistake_is_caught(solve, mistake):
    rows = solve(mistake, "--shape", "32x40", "--steps", "2,10,40", "-t", "f32,f64")
    assert len(rows) == 6
    assert_wrong(rows, "wrong output")


def test_a_solver_that_diverges_after_its_residual_underflows_is_told_so(solve):
    rows = solve(
        "never_stops", "--shape", ",".join(f"{k}x{k}" for k in range(4, 20)), "--steps", 5000
    )
    assert_wrong([row for row in rows if row["status"] != "ok"], "dot products underflow")


def test_a_mistake_still_shows_long_after_convergence(solve):
    rows = solve("stale_halo", "--shape", "5x5,8x8,16x16", "--steps", 5000, "-t", "f32,f64")
    assert_wrong(rows, "wrong output")


def test_a_barrier_that_is_missed_now_and_then_is_caught(solve):
    rows = solve("racy", "--shape", "20x20", "--steps", 10, "-t", "f32,f64", reps=30)
    assert_wrong(rows, "intermittent")


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_a_kept_solution_is_caught_beside_other_strategies(solve, cache):
    flags = ["--shape", "30x30", "--steps", 10, "--cache", cache]
    textbook, keeper = solve("textbook,keeps_late", *flags, reps=20)
    assert textbook["status"] == "ok"
    assert_wrong([keeper], "on random data")


def test_the_reference_solver_agrees_with_a_direct_solve(solve, tmp_path):
    b = np.random.default_rng(1).normal(size=(6, 9))
    np.save(tmp_path / "b.npy", b)
    flags = ["--input", tmp_path / "b.npy", "--steps", 200, "--dump", tmp_path / "x.npy"]
    (row,) = solve("textbook", *flags, status=0)
    down, across = (2 * np.eye(k) - np.eye(k, k=1) - np.eye(k, k=-1) for k in b.shape)
    x = np.linalg.solve(np.kron(down, np.eye(9)) + np.kron(np.eye(6), across), b.ravel())
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), x.reshape(b.shape), atol=1e-13)
    assert float(row["max_rel_error"]) < 1e-14


@pytest.mark.parametrize("value", [0, 1, 1e-30, 1e30, np.nan, np.inf])
def test_any_right_hand_side_passes(solve, tmp_path, value):
    np.save(tmp_path / "b.npy", np.full((12, 12), value, np.float32))
    rows = solve(RIGHT_SOLVERS, "--input", tmp_path / "b.npy", "--steps", "3,15,99", status=0)
    assert statuses(rows) == ["ok"] * 15


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["-t", "f16"], "cg takes f32 or f64, not 'f16'"),
        (["--op", "max"], "cg takes no --op"),
        (["--reverse"], "is for scans, not cg"),
        (["--out-dtype", "f64"], "'f64' is not the f32 that cg gives"),
    ],
)
def test_cg_refuses_what_it_cannot_solve(coopbench, flags, reason):
    assert reason in coopbench("-d", "cpu", "-a", "cg", *flags, status=2).stderr


@pytest.mark.parametrize("operator", OPERATORS)
def test_a_right_strategy_for_a_plugins_operator_passes(own, operator):
    flags = ["-a", "all", "-n", "1,2,300"]
    rows = own(operator, "tree,chain", *flags, "-t", "f32,f64,f16,bf16", status=0)
    rows += own(f"{operator} integers", "tree", *flags, "-t", "i8,u32,i64", status=0)
    assert statuses(rows) == ["ok"] * 99


@pytest.mark.parametrize(
    "shape",
    [
        ["-a", "all", "--shape", "2x30x3", "--axis", 1],
        ["-a", "all", "--ragged", "short", "-n", 300, "--offset", 1],
        ["-a", "scan,exclusive-scan", "--ragged", "skewed", "-n", 300, "--reverse"],
        ["-a", "scan", "-n", 100, "--timing", "batch", "--cache", "warm"],
    ],
)
@pytest.mark.parametrize(("operator", "dtype"), [("affine", "f32"), ("affine integers", "i16")])
def test_so_it_does_on_every_shape(own, operator, dtype, shape):
    assert set(statuses(own(operator, "tree", "-t", dtype, *shape, status=0))) == {"ok"}


@pytest.mark.parametrize("operator", OPERATORS)
def test_its_mistakes_are_caught(own, operator):
    flags = ["-a", "reduce,scan", "-n", 500]
    skips = "skips_one,skips_last,skips_a_lane"
    rows = own(operator, f"{skips},narrow,narrow_inputs", *flags, "-t", "f32,f64")
    if operator != "max-abs":
        rows += own(f"{operator} integers", skips, *flags, "-t", "i32,u64")
    assert_wrong(rows, "wrong output")


@pytest.mark.parametrize(("operator", "dtype"), [("affine", "f32"), ("affine integers", "u32")])
def test_so_is_the_wrong_order(own, operator, dtype):
    rows = own(operator, "swaps", "-a", "reduce,scan", "-t", dtype, "-n", 600)
    assert_wrong(rows, "wrong order")


@pytest.mark.parametrize("operator", ["squares", "product", "max-abs", "affine"])
def test_so_is_an_answer_that_is_kept_only_while_timed(own, operator):
    assert_wrong(own(operator, "keeps_late", "-n", 300, "--seed", 2, reps=80), "on random data")


def test_so_is_one_element_among_more_than_an_f32_can_show(own):
    assert_wrong(own("squares", "skips_one", "-n", 400000), "wrong output")


def test_an_operators_own_tolerance_is_the_only_one(own):
    assert statuses(own("squares 1e-2", "narrow_inputs", "-n", 500, status=0)) == ["ok"]
    assert_wrong(own("squares 1e-9", "tree", "-n", 500), "the operator's tolerance")


def test_on_a_gpu_the_operators_own_strategies_run_as_auto_and_cub(on_gpu):
    plugin = built(BUILD / "tests/plugins/own_operator_cpu.so")
    flags = ["--plugin", plugin, "--op", "own", "-s", "auto,cub", "-n", 100]
    assert [(row["strategy"], row["note"]) for row in on_gpu(*flags, status=3).rows] == [
        ("auto", "declined by own-auto"),
        ("cub", "declined by own-cub"),
    ]
