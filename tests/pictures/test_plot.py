"""`coopbench plot` as users run it: files, formats, messages and exit statuses."""

import os
import re
import shutil
import struct
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from coopbench.pictures.kinds import KINDS
from support.invented import race, run_row, standard, sync_sweep, untimed_row, write_rows
from support.program import ROOT, Program


@pytest.fixture
def results(tmp_path):
    return write_rows(tmp_path / "results.csv", race())


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_draws_a_real_run(coopbench, tmp_path):
    coopbench("--device", "cpu", "-n", "2^10..2^13", "--reps", 5, "-o", tmp_path / "run.csv")
    done = coopbench("plot", "run.csv", "-o", "run.svg", cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("", "coopbench: wrote run.svg (bandwidth picture)\n")
    assert {"grid-sync", "Bandwidth (GB/s)", "n (elements)"} <= set(texts(tmp_path / "run.svg"))


def test_png_has_the_asked_resolution(coopbench, results, tmp_path):
    assert coopbench("plot", results, "-q", "--dpi", 50, "-o", tmp_path / "a.PNG").stderr == ""
    image = (tmp_path / "a.PNG").read_bytes()
    assert image.startswith(b"\x89PNG") and struct.unpack(">I", image[16:20]) == (360,)


def test_pdf_is_reproducible_and_has_no_type_3_font(coopbench, results, tmp_path):
    pdf = tmp_path / "a.pdf"
    coopbench("plot", results, "-o", pdf)
    first = pdf.read_bytes()
    coopbench("plot", results, "-o", pdf)
    assert first.startswith(b"%PDF") and b"/Type3" not in first and pdf.read_bytes() == first


def test_reads_a_spreadsheet_from_a_pipe(coopbench, results, tmp_path):
    saved = results.read_text().replace(",", ";").encode("utf-16")
    coopbench("plot", results, "-o", tmp_path / "clean.svg")
    coopbench("plot", "-", "-o", tmp_path / "piped.svg", input=saved)
    assert (tmp_path / "piped.svg").read_bytes() == (tmp_path / "clean.svg").read_bytes()


def test_users_text_stays_text(coopbench, tmp_path):
    name = "-$(touch x) it's.csv"
    write_rows(tmp_path / name, race(device=r"$\frac$ <b>", label="'=A1\n$x$"))
    (tmp_path / "pandas.py").write_text("raise SystemExit(9)")
    coopbench("plot", "-o", "a.svg", "--", name, cwd=tmp_path)
    assert r"$\frac$ <b> (=A1 $x$)" in " ".join(texts(tmp_path / "a.svg"))
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "a.svg", "pandas.py"]


def test_filters_take_aliases_and_parts_of_names(coopbench, tmp_path):
    files = [write_rows(tmp_path / f"{d}.csv", standard(device=f"GPU {d}100")) for d in "AB"]
    filters = ["-a", "scan", "-t", "float", "--op", "SUM", "-s", "Look_Back,pipeline", "-d", "b100"]
    coopbench(
        "plot", *files, *filters, "-n", "2^20..2^40", "--title", "Mine", "-o", tmp_path / "a.svg"
    )
    drawn = set(texts(tmp_path / "a.svg"))
    assert {"Mine", "f32 sum inclusive scan", "look-back", "pipeline", "cub", "2²⁰"} <= drawn
    assert not {"auto", "f32 sum reduce", "2¹⁰"} & drawn


def test_says_what_it_could_not_draw(coopbench, tmp_path):
    rows = [run_row(), untimed_row("wrong", strategy="mine")]
    done = coopbench("plot", write_rows(tmp_path / "a.csv", rows), "-o", tmp_path / "a.svg")
    assert "1 row with status wrong or error" in done.stderr
    assert "mine" not in texts(tmp_path / "a.svg")


def test_says_which_runs_it_left_out(coopbench, tmp_path):
    rows = [run_row(label="trial"), *race()]
    done = coopbench("plot", write_rows(tmp_path / "a.csv", rows), "-o", tmp_path / "a.svg")
    for words in (done.stderr, " ".join(texts(tmp_path / "a.svg"))):
        assert (
            "1 other run of Invented A, beside its main one (no label): --label reaches trial"
            in words
        )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("results.csv", 2, "needs -o"),
        ("-o old.png", 2, "file"),
        ("results.csv -o results.csv", 2, "must end in .png, .svg or .pdf"),
        ("results.csv -o link.png", 2, "would overwrite the results"),
        ("results.csv -o old.png --kind bandwith", 2, "bandwidth"),
        ("results.csv -o old.png --kind sync", 2, "needs rows from `coopbench sync`"),
        ("results.csv -o old.png --kind time", 2, "two or more sizes"),
        ("results.csv -o old.png -t u8", 2, "no row has dtype 'u8'; the files have f32"),
        ("results.csv -o old.png -s auto,nope", 2, "no row has strategy 'nope'"),
        ("results.csv -o absent/a.png", 4, "cannot write 'absent/a.png'"),
    ],
)
def test_refusals_lose_nothing(coopbench, results, tmp_path, arguments, status, message):
    (tmp_path / "old.png").write_text("old")
    (tmp_path / "link.png").symlink_to(results)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in coopbench("plot", *arguments.split(), status=status, cwd=tmp_path).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["absent.csv", "cut.csv"])
def test_passes_on_the_readers_errors(coopbench, results, tmp_path, name):
    (tmp_path / "cut.csv").write_bytes(results.read_bytes()[:-150])
    merged = coopbench("merge", name, status=None, cwd=tmp_path)
    plotted = coopbench("plot", name, "-o", "a.png", status=merged.returncode, cwd=tmp_path)
    assert merged.returncode != 0 and plotted.stderr == merged.stderr


def test_binary_and_package_know_the_same_kinds(coopbench):
    source = (ROOT / "src/cli/plot_command.c").read_text()
    names = re.findall(r'"([\w-]+)"', re.search(r"kind_names\[\] = {(.*?)}", source, re.S)[1])
    assert sorted(names) == sorted(["auto", *KINDS])


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin/python"


def test_missing_packages_get_the_install_command(coopbench, results, tmp_path, bare_python):
    env = {"COOPBENCH_PYTHON": str(bare_python), "PYTHONPATH": ""}
    message = coopbench("plot", results, "-o", tmp_path / "a.png", env=env, status=4).stderr
    assert f"{bare_python} -m pip install pandas 'matplotlib" in message
    assert "Traceback" not in message


def copy_program(coopbench, root, binary, package):
    (root / binary).parent.mkdir(parents=True)
    shutil.copy(coopbench.path, root / binary)
    if package:
        shutil.copytree(ROOT / "python", root / package / "python")
    return Program(root / binary)


def offer_python(path):
    path.parent.mkdir(parents=True)
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    path.chmod(0o755)


def test_installed_program_finds_its_package_and_a_python_with_pandas(
    coopbench, results, tmp_path, bare_python
):
    program = copy_program(coopbench, tmp_path / "my prefix", "bin/coopbench", "share/coopbench")
    (tmp_path / "link").symlink_to(program.path)
    offer_python(tmp_path / "first/python")
    env = {"COOPBENCH_PYTHON": "", "PATH": f"{tmp_path}/first:{bare_python.parent}"}
    Program(tmp_path / "link")("plot", results, "-o", tmp_path / "a.svg", env=env)
    assert "auto" in texts(tmp_path / "a.svg")


def test_checkout_uses_its_venv_and_says_when_there_is_no_python(coopbench, results, tmp_path):
    program = copy_program(coopbench, tmp_path / "checkout", "build/coopbench-cpu", ".")
    command = ("plot", results, "-o", tmp_path / "a.svg")
    env = {"COOPBENCH_PYTHON": "", "PATH": str(tmp_path)}
    assert "need Python 3.9" in program(*command, env=env, status=4).stderr
    offer_python(tmp_path / "checkout/.venv/bin/python")
    program(*command, env=env)
    assert "auto" in texts(tmp_path / "a.svg")


def test_lone_binary_says_what_is_missing(coopbench, results, tmp_path):
    program = copy_program(coopbench, tmp_path, "a/b/coopbench", None)
    message = program("plot", results, "-o", "a.png", status=4).stderr
    assert "cannot find python/coopbench/pictures" in message


def test_make_figures_draws_each_folder_and_the_comparisons(tmp_path):
    for gpu in "ab":
        (tmp_path / gpu).mkdir()
        write_rows(tmp_path / gpu / "sync.csv", sync_sweep(device=gpu))
    env = {**os.environ, "MAKEFLAGS": ""}
    subprocess.run(["make", "figures", f"RESULTS={tmp_path}"], cwd=ROOT, env=env, check=True)
    drawn = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.png")}
    assert drawn == {"a/sync.png", "b/sync.png", "sync.png"}
