"""The README's first commands, typed in a fresh copy on a machine with no GPU and no CUDA."""

import re

import pytest

from support.make import fake_gpus, make_in, unpack
from support.program import ROOT, Program, read_csv


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    make_in(ROOT)("dist", f"TARBALL={folder}/sources.tar.gz")
    checkout = unpack(folder / "sources.tar.gz", folder)
    return checkout, make_in(checkout)("run", "CUDA_HOME=missing", path=fake_gpus(folder))


def test_make_run_races_the_cpu_and_saves_the_rows(first_run):
    checkout, result = first_run
    rows = read_csv(checkout / "build/race.csv")
    assert {(row["device_id"], row["status"]) for row in rows} == {("cpu", "ok")}
    assert {int(row["n"]) for row in rows} == {2**24}
    assert "no GPU" in result.stderr and "grid-sync" in result.stdout


def test_the_readmes_plot_example_then_works(first_run):
    checkout, _ = first_run
    example = re.search(r"^\./coopbench plot .*", (checkout / "README.md").read_text(), re.M)[0]
    Program("sh")("-c", example, cwd=checkout)
    (picture,) = checkout.glob("*.png")
    assert picture.read_bytes().startswith(b"\x89PNG")
