"""The Makefile's rules, on a project of a few lines that compiles in seconds."""

import re
import shutil
import zipfile

import pytest

from support.make import fake_gpus, last_setting, make_in, share_wheels, write
from support.program import ROOT, Program

pytestmark = pytest.mark.skipif(not last_setting("CUDA_HOME"), reason="needs the CUDA build")

SOURCES = {
    "src/cli/main.c": """
        #include <omp.h>
        #include <stdio.h>
        const char *flavour(void);
        int main(int count, char **words) {
          printf("%s %d %s", flavour(), omp_get_max_threads() > 0, words[count - 1]);
        }""",
    "src/cuda_flavour.c": """
        #include <cuda_runtime_api.h>
        const char *flavour(void) { return cudaGetErrorName(cudaSuccess); }""",
    "src/no_gpu.c": 'const char *flavour(void) { return "no GPU"; }',
    "kernels/tile.cuh": "constexpr int tile = 1;",
    "kernels/plain.cu": '#include "tile.cuh"\n__global__ void plain(int *x) { *x = tile; }',
}
INSTALLED_SOURCES = dict.fromkeys(
    ["LICENSE", "kernels/strategy.h", "kernels/library/coopbench.h", "python/coopbench/draw.py"], ""
)
LOCAL_MEMORY = "__global__ void f(int *x) { volatile int a[99]; a[x[0]] = 1; x[0] = a[x[1]]; }"


@pytest.fixture
def make(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    for folder in ("mk", "requirements"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("faults.mk", "library.mk"):  # their test programs have no sources here
        rules = tmp_path / "mk" / name
        rules.write_text(re.sub(r"(?m)^test-programs:.*", "", rules.read_text()))
    write(tmp_path, SOURCES)
    share_wheels(tmp_path)
    run = make_in(tmp_path)
    toolkit = f"CUDA_HOME={last_setting('CUDA_HOME')}"
    return lambda *args, **options: run(toolkit, *args, **options)


def made(result):
    return set(re.findall(r"^[A-Z]+ +(?:\S*/)?(\S+)$", result.stdout, re.MULTILINE))


def codes(result):
    return set(re.findall(r"code=(\w+)", result.stdout))


def test_only_what_changed_is_rebuilt(make, tmp_path):
    kernel = {"plain.cu.o", "coopbench", "coopbench-engine.so"}
    assert made(make("ARCH=sm_80")) >= kernel
    assert made(make("ARCH=sm_80")) == set()
    assert made(make("ARCH=compute_75")) == kernel
    write(tmp_path, {"kernels/tile.cuh": "constexpr int tile = 2;"})
    assert made(make("ARCH=compute_75")) == kernel
    assert made(make("ARCH=compute_75", "NVCCFLAGS=-lineinfo")) == kernel
    host = made(make("ARCH=compute_75", "NVCCFLAGS=-lineinfo", "CFLAGS=-O1"))
    assert "main.c.o" in host and "plain.cu.o" not in host


def test_the_program_needs_only_libc_even_with_dynamic_parallelism(make, tmp_path):
    nested = "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }"
    write(tmp_path, {"kernels/nested.rdc.cu": nested})
    # Parallel jobs would mix their traces within a line.
    commands = make("--output-sync", "ARCH=sm_80", "BUILD=other", "V=1").stderr.splitlines()
    assert [line.split()[-1] for line in commands if "-rdc" in line] == ["kernels/nested.rdc.cu"]
    assert not (tmp_path / "coopbench").exists()
    binary = tmp_path / "other/coopbench"
    assert Program(binary)("word").stdout == "cudaSuccess 1 word"
    assert not re.search("cudart|gomp|stdc", Program("ldd")(binary).stdout)


def test_the_sanitized_tests_need_no_toolkit(tmp_path):
    plan = make_in(ROOT)("-n", "test-sanitized", f"BUILD={tmp_path}", "CUDA_HOME=missing").stdout
    assert "coopbench-asan" in plan
    assert "missing/bin/nvcc" not in plan


def test_the_cpu_build_needs_no_toolkit(make, tmp_path):
    make("cpu", "CUDA_HOME=missing")
    assert Program(tmp_path / "build/coopbench-cpu")("word").stdout == "no GPU 1 word"


def test_run_uses_the_cpu_only_without_a_gpu_and_says_so(make, tmp_path):
    result = make("run", "ARGS=", path=fake_gpus(tmp_path))
    assert result.stdout.endswith("no GPU 1 cpu") and "no GPU" in result.stderr
    result = make("run", "ARGS=", path=fake_gpus(tmp_path, "8.0"))
    assert result.stdout.endswith("cudaSuccess 1 ./coopbench") and "no GPU" not in result.stderr


@pytest.mark.parametrize("toolkit", ["missing", "wheels"])
def test_run_without_a_gpu_neither_needs_nor_fetches_cuda(make, tmp_path, toolkit):
    (tmp_path / ".toolkit").unlink(missing_ok=True)
    result = make("run", f"CUDA_HOME={toolkit}", path=fake_gpus(tmp_path))
    assert "nvcc" not in (result.stdout + result.stderr).lower()
    assert not (tmp_path / ".toolkit").exists()
    assert Program(tmp_path / "coopbench")("word").stdout == "no GPU 1 word"


def test_the_full_program_replaces_the_cpu_one_and_never_the_reverse(make, tmp_path):
    def flavours():
        programs = ("coopbench", "build/coopbench-cpu")
        return [Program(tmp_path / name)("word").stdout.split(" 1 ")[0] for name in programs]

    no_gpu = fake_gpus(tmp_path)
    make("ARCH=compute_75")
    make("run", path=no_gpu)
    assert flavours() == ["cudaSuccess", "no GPU"]
    (tmp_path / "coopbench").unlink()
    make("run", path=no_gpu)
    assert flavours() == ["no GPU", "no GPU"]
    assert made(make("ARCH=compute_75")) == {"coopbench"}  # although no object is newer
    assert flavours() == ["cudaSuccess", "no GPU"]


@pytest.fixture
def make_offline(make, tmp_path):
    """Pictures need the package `easel`, and pip can install only from the folder wheels/."""
    (tmp_path / ".venv").unlink(missing_ok=True)
    (tmp_path / "wheels").mkdir()
    write(tmp_path, {"requirements/plot.txt": "easel"})
    pip = ["PIP_NO_INDEX=1", f"PIP_FIND_LINKS={tmp_path}/wheels"]
    return lambda *args, **options: make(*pip, *args, path=fake_gpus(tmp_path), **options)


def offer_easel(folder):
    with zipfile.ZipFile(folder / "wheels/easel-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("easel.py", "")
        wheel.writestr(
            "easel-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: easel\nVersion: 1"
        )
        wheel.writestr("easel-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("easel-1.dist-info/RECORD", "")


def test_run_fetches_what_plot_needs(make_offline, tmp_path):
    offer_easel(tmp_path)
    assert "cannot draw" not in make_offline("run").stderr
    Program(tmp_path / ".venv/bin/python")("-c", "import easel")


def test_run_with_no_network_races_and_says_how_to_plot(make_offline, tmp_path):
    result = make_offline("run")
    assert "no GPU 1" in result.stdout and "could not install easel" in result.stderr
    assert "easel" in (tmp_path / "build/pip.log").read_text()
    assert "installing" not in make_offline("run").stderr  # it does not wait for pip again
    remedy = re.search("run `make (.*?)`", result.stderr)[1]
    make_offline(remedy, status=2)
    offer_easel(tmp_path)
    make_offline(remedy)
    Program(tmp_path / ".venv/bin/python")("-c", "import easel")
    assert "cannot draw" not in make_offline("run").stderr


@pytest.mark.parametrize(
    ("gpus", "args", "want"),
    [
        ([], [], "sm_75 sm_80 sm_90 compute_90"),
        (["No devices were found"], [], "sm_75 sm_80 sm_90 compute_90"),
        (["8.6", "8.6"], [], "sm_86 compute_86"),
        (["9.0", "7.5"], [], "sm_75 sm_90 compute_90"),
        (["19.0"], [], "compute_90"),
        (["8.6"], ["ARCH=sm_75,sm_90"], "sm_75 sm_90 compute_90"),
        (["8.6"], ["ARCH=compute_75"], "compute_75"),
        ([], ["test"], "sm_90 compute_90"),
        ([], ["test", "ARCH=sm_75"], "sm_75 compute_75"),
        (["8.6"], ["test"], "sm_86 compute_86"),
        ([], ["all", "test"], "sm_75 sm_80 sm_90 compute_90"),
    ],
)
def test_architectures(make, tmp_path, gpus, args, want):
    assert codes(make("-n", *args, path=fake_gpus(tmp_path, *gpus))) == set(want.split())


def test_the_tests_one_architecture_is_not_installed(make, tmp_path):
    no_gpu = fake_gpus(tmp_path)
    make("test-programs", path=no_gpu)
    assert made(make("test-programs", path=no_gpu)) == set()
    write(tmp_path, INSTALLED_SOURCES)
    assert codes(make("-n", "install", path=no_gpu)) >= {"sm_75", "sm_80", "sm_90"}


def test_install_follows_gnus_variables_and_compiles_nothing(make, tmp_path, monkeypatch):
    home = tmp_path / "my home"
    write(tmp_path, INSTALLED_SOURCES)
    make("ARCH=compute_75")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("bindir", str(home / "stray"))
    usual = {
        "coopbench": "bin",
        "libcoopbench.a": "lib",
        "strategy.h": "include/coopbench",
        "draw.py": "share/coopbench/python/coopbench",
        "coopbench-engine.so": "lib/coopbench",
        "coopbench.1": "share/man/man1",
        "LICENSE": "share/doc/coopbench",
    }
    under_exec_prefix = {
        name: f"../x/{usual[name]}" for name in usual if usual[name].startswith(("bin", "lib"))
    }
    for settings, base, moved in [
        (["PREFIX=~/a~ b"], "a~ b", {}),
        (["PREFIX=~/no", "prefix=~/a b"], "a b", {}),
        (["DESTDIR=~/stage"], "stage/usr/local", {}),
        (["exec_prefix=~/x"], "a", under_exec_prefix),
        (["mandir=~/x", "docdir=~/y"], "a", {"coopbench.1": "../x/man1", "LICENSE": "../y"}),
        (["man1dir=~/x"], "a", {"coopbench.1": "../x"}),
    ]:
        words = [*(["prefix=~/a"] if moved else []), *settings]
        assert not [name for name in made(make("install", *words)) if name.endswith(".o")]
        for name, folder in (usual | moved).items():
            assert (home / base / folder / name).resolve().is_file(), settings
        make("uninstall", *words)
        assert not [path for path in home.rglob("*") if path.is_file()]


def test_install_takes_a_packagers_commands(make, tmp_path):
    write(tmp_path, INSTALLED_SOURCES)
    commands = ["INSTALL=install -p", "INSTALL_PROGRAM=install -m 700"]
    make("install", "ARCH=compute_75", "prefix=out", *commands)
    assert (tmp_path / "out/bin/coopbench").stat().st_mode & 0o777 == 0o700
    licence = (tmp_path / "out/share/doc/coopbench/LICENSE").stat()
    assert licence.st_mode & 0o777 == 0o644
    assert licence.st_mtime == (tmp_path / "LICENSE").stat().st_mtime


def test_the_tests_keep_a_finished_build_but_not_a_failed_one(make, tmp_path):
    no_gpu = fake_gpus(tmp_path)
    make(path=no_gpu)
    assert not made(make("test-programs", path=no_gpu)) & {"plain.cu.o", "coopbench"}
    assert made(make(path=no_gpu)) == set()
    make("-k", "ARCH=sm_9", status=2)
    assert codes(make("-n", "test", path=no_gpu)) == {"sm_90", "compute_90"}


def test_the_slowest_files_start_first(make, tmp_path):
    write(
        tmp_path,
        {f"kernels/{name}.cu": "" for name in ("common/a", "strategies/b", "strategies/cub_c")},
    )
    started = re.findall(r"(\w+)\.cu$", make("-n", "-j1").stdout, re.MULTILINE)
    assert started == ["cub_c", "b", "a", "plain"]


def test_times_gives_each_files_seconds_and_hides_no_failure(make, tmp_path):
    timed = re.findall(r"^\d+ s (\S+)$", make("cpu", "TIMES=1").stdout, re.MULTILINE)
    assert {"build/src/cli/main.c.o", "build/coopbench-cpu"} <= set(timed)
    write(tmp_path, {"src/no_gpu.c": "#error broken"})
    make("cpu", "TIMES=1", status=2)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("ARCH=sm_9", "ARCH=sm_9 is not one of"),
        ("CUDA_HOME=missing", "Cannot run missing/bin/nvcc"),
        ("CCCL=missing", "CCCL=missing holds no cub/version.cuh"),
    ],
)
def test_a_bad_setting_is_named(make, setting, message):
    assert message in make(setting, status=2).stderr


@pytest.mark.parametrize("layout", ["cub", "nvidia/cu13/include/cccl"])
def test_cccl_replaces_the_toolkits(make, tmp_path, layout):
    write(tmp_path, {"kernels/cub.cu": "#include <cub/version.cuh>"})
    write(tmp_path, {f"new/{layout}/cub/version.cuh": "#error the new CUB"})
    make("ARCH=compute_75", "build/kernels/cub.cu.o")
    result = make("ARCH=compute_75", "CCCL=new", "build/kernels/cub.cu.o", status=2)
    assert "the new CUB" in result.stderr


def test_the_library_has_the_solver_but_not_cub(make, tmp_path):
    """Two of its objects have the same name."""
    names = ["strategies/grid_sync", "solver/grid_sync", "solver/cub_dots", "sync/other"]
    write(
        tmp_path,
        {
            f"kernels/{name}.cu": f'extern "C" void coopbench_{i}() {{}}'
            for i, name in enumerate(names)
        },
    )
    make("ARCH=compute_75", "library")
    symbols = Program("nm")("-D", "--defined-only", tmp_path / "build/libcoopbench.so.0").stdout
    assert symbols.split()[2::3] == ["coopbench_0", "coopbench_1"]


def test_plugins_and_examples_are_rebuilt_when_their_headers_change(make, tmp_path):
    sources = ["plugin/a.c", "plugin/b.cu", "collectives/c.cu"]
    text = '#include "number.h"\nint main(void) { return NUMBER; }'
    write(tmp_path, {f"examples/{name}": text for name in sources})
    write(tmp_path, {"kernels/number.h": "#define NUMBER 1", "kernels/strategy.h": ""})
    goals = ["ARCH=compute_75", "plugins", "build/examples/collectives/c"]
    make(*goals)
    assert made(make(*goals)) == set()
    write(tmp_path, {"kernels/number.h": "#define NUMBER 2"})
    assert made(make(*goals)) == {"a.c.o", "a.so", "b.so", "c.cu.o", "c"}


def test_only_cub_and_the_operators_may_use_local_memory(make, tmp_path):
    exempt = ["kernels/cub_scan.cu", "kernels/strategies/operator_dot.cu"]
    write(tmp_path, dict.fromkeys([*exempt, "kernels/ours.cu"], LOCAL_MEMORY))
    make("ARCH=sm_90", "WERROR=1", *(f"build/{name}.o" for name in exempt))
    for settings in (["ARCH=sm_90", "WERROR=1"], ["ARCH=sm_80", "NO_SPILLS=1"]):
        result = make(*settings, "build/kernels/ours.cu.o", status=2)
        assert "local memory" in result.stderr.lower()
    make("ARCH=sm_80", "WERROR=1", "build/kernels/ours.cu.o")  # unasked, only sm_90 is held to it


@pytest.mark.parametrize("version", ["11.8", "12.0", "12.3"])
def test_an_old_toolkit_is_refused_before_anything_compiles(make, tmp_path, version):
    nvcc = f"#!/bin/sh\necho 'Cuda compilation tools, release {version}, V{version}.89'"
    write(tmp_path, {"old/bin/nvcc": nvcc})
    (tmp_path / "old/bin/nvcc").chmod(0o755)
    result = make("CUDA_HOME=old", "ARCH=sm_80", status=2)
    assert f"is CUDA {version}, and coopbench needs 12.4 or later" in result.stderr.splitlines()[0]
    assert made(result) == set()


def test_a_plugin_shares_the_programs_openmp(make, tmp_path):
    main = """
        #include <dlfcn.h>
        #include <omp.h>
        int main(void) {
          omp_set_num_threads(77);
          return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "threads"))();
        }"""
    plugin = "#include <omp.h>\nint threads(void) { return omp_get_max_threads(); }"
    write(tmp_path, {"src/cli/main.c": main, "plugin.c": plugin})
    make("ARCH=compute_75")
    Program("cc")("-shared", "-fPIC", "-fopenmp", "plugin.c", "-o", "plugin.so", cwd=tmp_path)
    Program(tmp_path / "coopbench")(cwd=tmp_path, status=77)
