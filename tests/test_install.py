"""Installs from the tarball and from a clone, removes the sources, and uses what is left."""

import os
import shlex
import shutil
import subprocess
import tarfile

import pytest

from support.gpu import missing_gpu
from support.make import last_setting, make_in, share_wheels, unpack, write
from support.program import BUILD, ROOT, Program

pytestmark = pytest.mark.skipif(not last_setting("CUDA_HOME"), reason="needs the CUDA build")

CPU_RACE = ["--device", "cpu", "-n", "1e4,1e5", "--reps", 5]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    path = tmp_path_factory.mktemp("dist") / "coopbench.tar.gz"
    make_in(ROOT)("dist", f"TARBALL={path}")
    return path


def clone(tarball, folder):
    """Commits the sources and clones them, which leaves out whatever .gitignore names."""
    origin, git = unpack(tarball, folder), Program("git")
    git("init", cwd=origin)
    git("add", ".", cwd=origin)
    git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m.", cwd=origin)
    git("clone", origin.as_uri(), folder / "clone")
    return folder / "clone"


def reuse_kernels(checkout):
    """Copies the compiled kernels, to save minutes. A missing source still fails the build."""
    share_wheels(checkout)
    shutil.copytree(BUILD / "settings", checkout / "build/settings")
    for path in (BUILD / "kernels").rglob("*.cu.*[od]"):
        target = checkout / "build" / path.relative_to(BUILD)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".d":
            target.write_text(path.read_text().replace(os.path.relpath(BUILD, ROOT), "build", 1))
        else:
            shutil.copy(path, target)


@pytest.fixture(scope="module", params=[unpack, pytest.param(clone, marks=needs("git"))])
def prefix(request, tarball, tmp_path_factory):
    """Staged under DESTDIR and then moved into place, as a package manager would."""
    sources, home = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("home")
    prefix, stage = home / "my programs", home / "stage"
    checkout = request.param(tarball, sources)
    reuse_kernels(checkout)
    settings = [f"ARCH={last_setting('ARCHS')}", "CFLAGS=-O0"]
    make_in(checkout)("install", f"PREFIX={prefix}", f"DESTDIR={stage}", *settings)
    assert not prefix.exists()
    (stage / prefix.relative_to("/")).rename(prefix)
    assert files_under(stage) == set()
    shutil.rmtree(sources)
    return prefix


@pytest.fixture
def installed(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program(prefix / "bin/coopbench")


def test_the_tarball_has_one_folder_of_sources_only(tarball):
    with tarfile.open(tarball) as archive:
        names = archive.getnames()
    (folder,) = {name.split("/")[0] for name in names}
    assert f"{folder}/LICENSE" in names
    assert not [name for name in names if name.endswith((".o", ".pyc", ".so"))]


def test_it_races_and_plots(installed, tmp_path):
    rows = installed.rows(*CPU_RACE, "-o", "race.csv")
    assert [row["status"] for row in rows] == ["ok"] * 6
    installed("plot", "race.csv", "-o", "race.png")
    assert (tmp_path / "race.png").read_bytes().startswith(b"\x89PNG")


def test_it_runs_its_suites(installed):
    listing = installed("list", "suites").stdout
    assert all(name in listing for name in ("quick", "standard", "full"))
    rows = installed.rows("--device", "cpu", "--suite", "quick", "--reps", 1, "-n", 1000)
    assert {row["status"] for row in rows} == {"ok"}


@needs("man")
def test_man_finds_the_page(prefix):
    page = Program("man")("coopbench", env={"MANPATH": str(prefix / "share/man"), "LC_ALL": "C"})
    assert "--strategy" in page.stdout


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("bash", "bash-completion/completions/coopbench"),
        pytest.param("zsh", "zsh/site-functions/_coopbench", marks=needs("zsh")),
    ],
)
def test_completion_is_where_the_shell_looks(prefix, shell, script):
    assert "--strategy" in (prefix / "share" / script).read_text()
    Program(shell)("-n", prefix / "share" / script)


def build_the_examples(libdir, tmp_path):
    query = ["--cflags", "--libs", "coopbench"]
    if last_setting("CUDA_HOME").startswith(".toolkit"):  # the wheels went with the checkout
        wheels = ROOT / last_setting("CUDA_HOME")
        query += [
            f"--define-variable=cuda_{part}dir={wheels / part}" for part in ("include", "lib")
        ]
    flags = Program("pkg-config")(*query, env={"PKG_CONFIG_PATH": str(libdir / "pkgconfig")})
    examples = list(ROOT.glob("examples/library/*.c"))
    assert examples
    for source in examples:
        Program("cc")(source, "-o", tmp_path / "example", *shlex.split(flags.stdout))
        succeeded = subprocess.run([tmp_path / "example"], capture_output=True).returncode == 0
        assert succeeded == (not missing_gpu())


@needs("pkg-config")
def test_pkg_config_builds_the_examples(prefix, tmp_path):
    build_the_examples(prefix / "lib", tmp_path)


def test_uninstall_removes_only_its_own_files(prefix, tmp_path):
    copy = tmp_path / "usr"
    shutil.copytree(prefix, copy)
    (copy / "bin/other").touch()
    make_in(ROOT)("uninstall", f"DESTDIR={tmp_path}", "PREFIX=/usr")
    assert files_under(copy) == {"bin/other"}


@needs("pkg-config")
def test_folders_that_are_unrelated_to_each_other(tarball, tmp_path, monkeypatch):
    """One of them is reached through a link, and another holds a file of the user's."""
    checkout, root = unpack(tarball, tmp_path), tmp_path / "root"
    reuse_kernels(checkout)
    write(root, {"notes/mine": "", "deep/er/other": ""})
    (root / "programs").symlink_to("deep/er")
    folders = {
        "prefix": "unused",
        "bindir": "programs",
        "libdir": "my libraries",
        "includedir": "my headers",
        "datarootdir": "shared",
        "datadir": """it's "my" data""",
        "docdir": "notes",
    }
    settings = [f"{name}={root / folder}" for name, folder in folders.items()]
    make_in(checkout)("install", f"ARCH={last_setting('ARCHS')}", "CFLAGS=-O0", *settings)
    shutil.rmtree(checkout)
    assert not (root / "unused").exists()

    monkeypatch.chdir(tmp_path)
    installed = Program(root / "programs/coopbench")
    installed(*CPU_RACE, "-o", "race.csv")
    installed("plot", "race.csv", "-o", "race.png")
    assert (tmp_path / "race.png").read_bytes().startswith(b"\x89PNG")
    build_the_examples(root / "my libraries", tmp_path)

    make_in(ROOT)("uninstall", *settings)
    assert files_under(root) == {"notes/mine", "deep/er/other"}
