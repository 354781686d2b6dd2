"""The front end's paths that only a GPU takes."""

import numpy as np


def test_input_and_dump_agree_with_numpy(coopbench, tmp_path):
    array = np.random.default_rng(1).integers(-1000, 1000, (1001, 333), "i4")
    np.save(tmp_path / "in.npy", array)
    files = ("--input", tmp_path / "in.npy", "--dump", tmp_path / "out.npy")
    coopbench("-s", "auto", "-a", "scan", "--reps", 3, *files)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), array.cumsum(dtype="i4"))


def test_a_tuned_run_is_right_and_a_grid_too_large_falls_back(coopbench, cache_home):
    coopbench("tune", "--time-limit", 4, "--force")  # PyTorch may hold a context in this process
    (profile,) = (cache_home / "coopbench").iterdir()
    head, rules = profile.read_text().split("\n", 1)
    planted = "shape reduce 4 1 9999 grid-sync 256 1000000\npick reduce 4 1 9999 multi-launch 96 7"
    profile.write_text(f"{head}\n{planted}\n{rules}")
    rows = coopbench.rows("-s", "grid-sync,auto", "-a", "reduce,scan", "-n", 5000, "--reps", 3)
    assert [row["status"] for row in rows] == ["ok"] * 4
    assert "tuning profile" not in rows[0]["note"]
    assert (rows[1]["strategy"], rows[1]["block"]) == ("auto", "96")
    assert rows[1]["note"].startswith("multi-launch, picked")
    assert rows[1]["picked"] == "multi-launch"


def test_cubs_atomic_sum_is_right_or_says_what_it_needs(coopbench):
    (row,) = coopbench.rows("-s", "cub-atomic", "-n", "1e6", "--reps", 1, status=None)
    assert row["status"] == "ok" or (row["status"] == "skipped" and "CUB 3.5" in row["note"])


def test_auto_names_the_strategy_whose_launch_it_made(coopbench):
    rows = coopbench.rows("-a", "reduce,scan", "-n", "1000,2^20,2^25", "--reps", 1, "--no-baseline")
    launches = {(row["algo"], row["n"], row["strategy"]): row["grid"] for row in rows}
    picks = [row for row in rows if row["picked"]]
    assert [row["strategy"] for row in picks] == ["auto"] * 6
    assert all(launches[row["algo"], row["n"], row["picked"]] == row["grid"] for row in picks)
