"""Installs from the tarball and from a clone, removes the sources, and uses what is left."""

import os
import re
import shlex
import shutil
import tarfile

import pytest

from support.gpu import missing_gpu
from support.make import clone, last_setting, make_in, share_wheels, unpack, write
from support.program import BUILD, ROOT, Program

pytestmark = pytest.mark.skipif(not last_setting("CUDA_HOME"), reason="needs the CUDA build")

CPU_RACE = ["--device", "cpu", "-n", "1e4,1e5", "--reps", 5]
C_EXAMPLE = ROOT / "examples/library/running_total.c"
SONAME = "libcoopbench.so.0"
TOOLKIT = ROOT / last_setting("CUDA_HOME")
FIRST_PROGRAM = """
    #include <coopbench/coopbench.cuh>
    #include <cstdio>
    struct Times { __device__ int operator()(int a, int b) const { return a * b; } };
    int main() {
      int *numbers = nullptr;
      void *scratch = nullptr;
      size_t bytes = 0;
      cudaError_t status = cudaMallocManaged(&numbers, 6 * sizeof(int));
      for (int i = 0; i < 5 && !status; i++) numbers[i] = i + 1;
      if (!status) status = coopbench::reduce(scratch, bytes, numbers, numbers + 5, 5, Times{}, 1);
      if (!status) status = cudaMalloc(&scratch, bytes);
      if (!status) status = coopbench::reduce(scratch, bytes, numbers, numbers + 5, 5, Times{}, 1);
      if (!status) status = cudaDeviceSynchronize();
      if (status) fprintf(stderr, "%s\\n", cudaGetErrorName(status));
      return status || numbers[5] != 120;
    }"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    path = tmp_path_factory.mktemp("dist") / "coopbench.tar.gz"
    make_in(ROOT)("dist", f"TARBALL={path}")
    return path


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


def test_it_races_a_python_function_and_compiles_a_plain_kernel(installed, tmp_path):
    write(tmp_path, {"mine.py": "def mine(x): return x.sum()"})
    rows = installed.rows(*CPU_RACE, "--plugin", "mine.py", "-s", "mine")
    assert [row["status"] for row in rows] == ["ok"] * 2
    kernel = ["--plugin", ROOT / "examples/race/reduce.cu", "--kernel", "reduce"]
    listing = installed("list", "strategies", *kernel, env={"CUDA_HOME": str(TOOLKIT)}).stdout
    assert "a plain kernel" in listing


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


def pkg_config(libdir, *query):
    if last_setting("CUDA_HOME").startswith(".toolkit"):  # the wheels went with the checkout
        query += tuple(
            f"--define-variable=cuda_{part}dir={TOOLKIT / part}" for part in ("include", "lib")
        )
    flags = Program("pkg-config")(*query, env={"PKG_CONFIG_PATH": str(libdir / "pkgconfig")})
    return shlex.split(flags.stdout)


def run_example(path, **env):
    """With no GPU it must still start, and get as far as CUDA's complaint."""
    result = Program(path)(env={"LD_LIBRARY_PATH": "", **env}, status=1 if missing_gpu() else 0)
    assert not missing_gpu() or re.search("CUDA|cuda", result.stderr)


def needed_by(path):
    return re.findall(r"\(NEEDED\).*\[(.*coopbench.*)\]", Program("readelf")("-d", path).stdout)


def build_the_examples(libdir, tmp_path):
    flags = pkg_config(libdir, "--cflags", "--libs", "coopbench")
    examples = list(ROOT.glob("examples/library/*.c"))
    assert examples
    for source in examples:
        Program("cc")(source, "-o", tmp_path / "example", *flags)
        assert needed_by(tmp_path / "example") == []
        run_example(tmp_path / "example")


@needs("pkg-config")
def test_pkg_config_builds_the_examples_with_the_archive(prefix, tmp_path):
    build_the_examples(prefix / "lib", tmp_path)


@needs("pkg-config")
def test_pkg_config_finds_the_c_headers_and_hides_none_of_a_programs_own(prefix, tmp_path):
    own = {f"own/{path.name}": "#define OWN" for path in ROOT.glob("kernels/coopbench/*.*")}
    names = [name.removeprefix("own/") for name in own]
    lines = [f'#include "{name}"\n#ifndef OWN\n#error {name}\n#endif\n#undef OWN' for name in names]
    lines += ['#include "strategy.h"', "#include <coopbench.h>", "#include <coopbench/coopbench.h>"]
    write(tmp_path, own | {"main.c": "\n".join([*lines, "coopbench_plan plan;"])})
    flags = pkg_config(prefix / "lib", "--cflags", "coopbench")
    Program("cc")("-fsyntax-only", "main.c", *flags, "-Iown", cwd=tmp_path)


@needs("pkg-config")
def test_pkg_config_links_the_shared_library_by_its_own_name(prefix, tmp_path):
    flags = pkg_config(prefix / "lib", "--cflags", "--libs", "coopbench-shared")
    Program("cc")(C_EXAMPLE, "-o", tmp_path / "example", *flags)
    assert needed_by(tmp_path / "example") == [SONAME]
    run_example(tmp_path / "example", LD_LIBRARY_PATH=str(prefix / "lib"))


def test_the_shared_library_exports_just_the_headers_functions(prefix):
    symbols = Program("nm")("-D", "--defined-only", "--format=posix", prefix / "lib" / SONAME)
    header = (prefix / "include/coopbench/coopbench.h").read_text()
    declared = set(re.findall(r"^\w.*\b(coopbench_\w+)\(", header, re.MULTILINE))
    assert "coopbench_run" in declared
    assert {line.split()[0] for line in symbols.stdout.splitlines()} == declared


def test_every_header_is_installed_and_needs_only_includedir(prefix, tmp_path):
    names = sorted(files_under(ROOT / "kernels/coopbench"))
    write(tmp_path, {"all.cu": "\n".join(f"#include <coopbench/{name}>" for name in names)})
    nvcc = Program(TOOLKIT / "bin/nvcc")
    used = nvcc("-M", "-std=c++17", f"-I{prefix}/include", "all.cu", cwd=tmp_path).stdout
    assert "coopbench/coopbench.cuh" in used and "coopbench/plugin.cuh" in used


def configure(folder, search, languages, *lines, settings=(), status=0):
    """A CMake project that looks for packages in `search`. It is built in folder/out."""
    start = ["cmake_minimum_required(VERSION 3.18)", f"project(user LANGUAGES {languages})"]
    write(folder, {"CMakeLists.txt": "\n".join([*start, *lines])})
    command = ["-S", folder, "-B", folder / "out", f"-DCMAKE_PREFIX_PATH={search}", *settings]
    return Program("cmake")(*command, status=status)


def program_with(target, source):
    return (
        f"add_executable({target} [[{source}]])\n"
        f"target_link_libraries({target} PRIVATE coopbench::{target})"
    )


def build_with_cmake(folder, search):
    """The C example needs a CUDA runtime of its own beside the shared library's."""
    runtime = next(TOOLKIT.glob("lib*/**/libcudart_static.a"))
    configure(
        folder,
        search,
        "C",
        "find_package(coopbench 0.1 REQUIRED COMPONENTS shared)",
        "find_package(coopbench REQUIRED)",
        program_with("shared", C_EXAMPLE),
        f"target_include_directories(shared PRIVATE [[{TOOLKIT / 'include'}]])",
        f"target_link_libraries(shared PRIVATE [[{runtime}]] stdc++ rt dl pthread)",
        "if(TARGET coopbench::static)",
        program_with("static", C_EXAMPLE),
        "endif()",
    )
    Program("cmake")("--build", folder / "out")
    assert needed_by(folder / "out/shared") == [SONAME]
    run_example(folder / "out/shared")
    if not last_setting("CUDA_HOME").startswith(".toolkit"):  # CMake cannot find the wheels
        assert needed_by(folder / "out/static") == []
        run_example(folder / "out/static")


@pytest.fixture
def moved(prefix, tmp_path):
    yield prefix.rename(tmp_path / "moved tree")
    (tmp_path / "moved tree").rename(prefix)


@needs("cmake")
def test_cmake_links_either_library_of_a_moved_tree(moved, tmp_path):
    build_with_cmake(tmp_path, moved)


@needs("cmake")
def test_cmake_compiles_the_header_library_of_a_moved_tree(moved, tmp_path):
    """The project asks for an older C++ than the headers need."""
    write(tmp_path, {"first.cu": FIRST_PROGRAM})
    architecture = last_setting("ARCHS").split()[-1].split("_")[1]
    settings = {"COMPILER": TOOLKIT / "bin/nvcc", "ARCHITECTURES": architecture, "STANDARD": 14}
    configure(
        tmp_path,
        moved,
        "CUDA",
        "find_package(coopbench REQUIRED)",
        program_with("headers", "first.cu"),
        settings=[f"-DCMAKE_CUDA_{name}={value}" for name, value in settings.items()],
    )
    Program("cmake")("--build", tmp_path / "out", timeout=600)
    run_example(tmp_path / "out/headers")


@needs("cmake")
def test_cmake_refuses_a_later_version_and_an_unknown_part(prefix, tmp_path):
    version = Program(prefix / "bin/coopbench")("--version").stdout.split()[1]
    for request, complaint in [
        (f"{version} EXACT", None),
        ("0.0.1", None),
        (f"0...{version}", None),
        ("0.0.1 EXACT", "exactly matches"),
        (f"{version}.1", "compatible"),
        (f"0...<{version}", "compatible"),
        ("COMPONENTS headers python", "There is no coopbench::python"),
    ]:
        line = f"find_package(coopbench {request} REQUIRED)"
        result = configure(tmp_path, prefix, "C", line, status=1 if complaint else 0)
        assert not complaint or complaint in " ".join(result.stderr.split())


@needs("cmake")
def test_cmake_falls_back_on_the_toolkit_that_built_the_archive(prefix, tmp_path):
    copy = tmp_path / "usr"
    shutil.copytree(prefix, copy, symlinks=True, ignore=shutil.ignore_patterns("bin", "share"))
    lines = ["find_package(coopbench REQUIRED static)", program_with("static", C_EXAMPLE)]
    unfound = ["-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"]
    if not last_setting("CUDA_HOME").startswith(".toolkit"):  # the wheels went with the checkout
        configure(tmp_path, copy, "C", *lines, settings=unfound)
        Program("cmake")("--build", tmp_path / "out")
        run_example(tmp_path / "out/static")

    config = copy / "lib/cmake/coopbench/coopbench-config.cmake"
    config.write_text(config.read_text().replace("libcudart_static.a", "gone.a"))
    result = configure(tmp_path, copy, "C", *lines, settings=unfound, status=1)
    assert "set CUDAToolkit_ROOT" in " ".join(result.stderr.split())


def test_uninstall_removes_only_its_own_files(prefix, tmp_path):
    copy = tmp_path / "usr"
    shutil.copytree(prefix, copy, symlinks=True)
    (copy / "bin/other").touch()
    make_in(ROOT)("uninstall", f"DESTDIR={tmp_path}", "PREFIX=/usr")
    assert files_under(copy) == {"bin/other"}
    assert not list(copy.rglob("coopbench*"))


@needs("cmake")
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
    build_with_cmake(tmp_path / "project", root / "my libraries/cmake")

    make_in(ROOT)("uninstall", *settings)
    assert files_under(root) == {"notes/mine", "deep/er/other"}
