"""Conjugate gradient on a GPU."""

import numpy as np
import pytest

from support.gpu_races import QUICK, race
from support.program import BUILD, built
from support.results import assert_wrong

# They reach each link of the on-chip solver, and leave tiles and patches partly filled.
THIN = "1x1,1x2,2x1,1x1000,1000x1,777x2,3x5001"
SMALL = "2x2,5x7,31x17,33x59,60x60,61x121,127x128"
LARGE = "129x127,161x159,190x250,255x257,300x500,511x513,700x720"


@pytest.fixture(scope="module")
def solvers(code_generation):
    portable = {"multi-launch", "grid-sync", "cub", "auto"}
    return portable | ({"dependent-launch"} if code_generation >= 90 else set())


def race_cg(coopbench, solvers, *flags):
    rows = race(coopbench, "-a", "cg", "-s", ",".join(solvers), *flags, expected=solvers)
    assert {row["reproducible"] for row in rows} == {"yes"}
    return rows


def solve(b, iterations):
    """The textbook's iteration, in f64."""
    x, r = np.zeros(b.shape), b.astype(float)
    p = r.copy()
    for _ in range(iterations):
        framed = np.pad(p, 1)
        ap = 4 * p - framed[:-2, 1:-1] - framed[2:, 1:-1] - framed[1:-1, :-2] - framed[1:-1, 2:]
        rr = np.vdot(r, r)
        alpha = rr / np.vdot(p, ap)
        x += alpha * p
        r -= alpha * ap
        p = r + np.vdot(r, r) / rr * p
    return x


@pytest.mark.parametrize("shapes", [THIN, SMALL, LARGE])
def test_every_solver_is_right_on_odd_shapes(coopbench, solvers, shapes):
    flags = ("--shape", shapes, "-t", "f32,f64", "--steps", "1,2,25", "--launch", "all")
    assert len(race_cg(coopbench, solvers, *flags)) == len(solvers) * len(shapes.split(",")) * 12


def test_iterations_after_convergence_do_no_harm(coopbench, solvers):
    race_cg(coopbench, solvers, "--shape", "1x1,3x3,40x70", "-t", "f32,f64", "--steps", 700)
    race_cg(coopbench, solvers, "--shape", "5x5", "--steps", 1000, "--seed", 3)


def test_an_input_at_any_offset_and_a_launch_shape_that_was_asked_for(coopbench, solvers):
    race_cg(coopbench, solvers, "--shape", "65x131", "-t", "f32,f64", "--steps", 9, "--offset", 1)
    flags = ("--shape", "65x131", "--steps", 9, "--block", "32,96,512", "--grid", "1,7")
    rows = race_cg(coopbench, {"multi-launch", "grid-sync"}, *flags)
    assert all(
        (row["block"], row["grid"]) == (row["block_asked"], row["grid_asked"]) for row in rows
    )


def test_auto_leaves_the_chip_only_when_the_vectors_do_not_fit(coopbench, solvers):
    flags = ("--shape", "64x64,1001x1003,1300x1400,2500x2501", "-t", "f32,f64", "--steps", 5)
    rows = race_cg(coopbench, {"auto"}, *flags)
    launches = "dependent-launch" if "dependent-launch" in solvers else "multi-launch"
    assert all("on chip" in row["note"] for row in rows if row["shape"] == "64x64")
    assert {row["picked"] for row in rows if row["shape"] == "2500x2501"} == {launches}


def test_every_solver_is_right_in_a_green_context(coopbench, solvers):
    flags = ("--shape", "64x64,128x128,250x250,600x600", "-t", "f64", "--steps", 9, "--sms", "8,16")
    (probe,) = coopbench.rows(
        "-s", "auto", "-a", "cg", "--shape", "2x2", *QUICK, "--sms", 8, status=None
    )
    if "lacks green contexts" in probe["note"]:
        pytest.skip(probe["note"])
    race_cg(coopbench, solvers, *flags)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-12)])
def test_the_dumped_solution_is_numpys(coopbench, solvers, tmp_path, dtype, tolerance):
    b = np.random.default_rng(1).normal(size=(150, 211)).astype(dtype)
    np.save(tmp_path / "b.npy", b)
    expected = solve(b, 41)
    for solver in solvers:
        flags = ("--input", tmp_path / "b.npy", "--steps", 41, "--dump", tmp_path / f"{solver}.npy")
        coopbench("-a", "cg", "-s", solver, *QUICK, *flags)
        x = np.load(tmp_path / f"{solver}.npy")
        assert (x.shape, x.dtype) == (b.shape, b.dtype)
        assert np.abs(x - expected).max() < tolerance * np.abs(expected).max(), solver


def test_a_missing_barrier_is_wrong(coopbench):
    names = "every-barrier,none-after-pap,none-after-rr,none-after-p"
    flags = ("--plugin", built(BUILD / "tests/plugins/solvers_gpu.so"), "-s", names, "-t", "f64")
    whole, *others = coopbench.rows("-a", "cg", "--shape", "256x256", *QUICK, *flags, status=1)
    assert (whole["strategy"], whole["status"], len(others)) == ("every-barrier", "ok", 3)
    assert_wrong(others, "wrong output")
