"""The rules of docs/architecture.md that keep the tree readable."""

import collections
import re
import subprocess

import pytest

from support.program import BUILD, ROOT, built

LAYERS = ["core", "io", "device", "results", "engine", "compare", "cli"]
QUIET_LAYERS = ["core", "device", "engine"]
PRINTS_OR_EXITS = re.compile(
    r"stdout|stderr|print_message|print_buffer\w*|(__)?v?printf(_chk)?|puts|putchar|perror"
    r"|_?exit|_Exit|on_exit|atexit|raise|signal|sigaction"
)


def sources(folder):
    return [
        path for path in (ROOT / folder).rglob("*") if path.suffix in {".c", ".h", ".cu", ".cuh"}
    ]


def folders_included_by(path):
    """Those of src/ alone."""
    included = re.findall(r'^#include "([^"]+)"', path.read_text(), re.MULTILINE)
    assert not any(".." in name for name in included), path
    return {name.split("/")[0] for name in included if (ROOT / "src" / name).exists()}


def undefined_symbols(source):
    listing = subprocess.check_output(
        ["nm", "--undefined-only", built(BUILD / f"{source.relative_to(ROOT)}.o")], text=True
    )
    return [line.split()[-1] for line in listing.splitlines()]


def test_the_manual_lists_every_folder_from_the_top_down():
    listed = re.findall(r"^\| `src/(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert listed == LAYERS[::-1]
    assert sorted(folder.name for folder in (ROOT / "src").iterdir()) == sorted(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_includes_only_those_below_it(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1])
    upward = {path.name: folders_included_by(path) - allowed for path in sources(f"src/{layer}")}
    assert upward
    assert not any(upward.values()), upward


def test_kernels_include_nothing_of_src():
    assert not [path for path in sources("kernels") if folders_included_by(path)]


def test_the_check_for_printing_finds_it_in_the_command_line():
    assert any(map(PRINTS_OR_EXITS.fullmatch, undefined_symbols(ROOT / "src/cli/program.c")))


@pytest.mark.parametrize("layer", QUIET_LAYERS)
def test_the_engine_and_what_it_stands_on_never_print_or_exit(layer):
    files = [path for path in sources(f"src/{layer}") if path.suffix == ".c"]
    for path in files:
        if not path.name.startswith("cuda_") or (BUILD / f"{path.relative_to(ROOT)}.o").exists():
            assert not list(filter(PRINTS_OR_EXITS.fullmatch, undefined_symbols(path))), path


def test_no_two_types_of_the_host_code_share_a_name():
    homes = collections.defaultdict(list)
    for path in sources("src") + sources("kernels"):
        for name in re.findall(r"^(?:typedef .*)?\} (\w+);$", path.read_text(), re.MULTILINE):
            homes[name].append(path.name)
    assert "RunRow" in homes
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
