"""--help, the man page, completion and `list`: all with no driver."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.program import ROOT

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def flags_in(help_text):
    return re.findall(r"^  (?:-\w, |    )(--[\w-]+)", help_text, re.MULTILINE)


@pytest.fixture(scope="module")
def helps(coopbench):
    section = coopbench("--help", env=NO_GPU).stdout.split("Commands")[1].split("\n\n")[0]
    names = re.findall(r"^  (\w+)", section, re.MULTILINE)
    assert {"run", "list", "tune"} <= set(names)
    return {name: coopbench(name, "-h", env=NO_GPU).stdout for name in names}


def test_every_command_has_help_with_examples(coopbench, helps):
    for name, text in helps.items():
        assert "Examples:" in text
        assert coopbench("help", name).stdout == text


def test_no_group_of_flags_outgrows_a_screen(helps):
    for text in helps.values():
        assert max(len(flags_in(group)) for group in text.split("\n\n")) <= 18
    assert re.search(r"^What to compute:\n  -a, --algo", helps["run"], re.MULTILINE)


def test_the_examples_of_run_and_tune_are_valid(coopbench, helps):
    lines = re.findall(r"^  coopbench(.*)", helps["run"] + helps["tune"], re.MULTILINE)
    assert len(lines) > 5
    for line in lines:
        assert coopbench(*shlex.split(line), env=NO_GPU, status=None).returncode in (0, 3, 4)


def test_the_docs_cover_every_flag_of_run(helps):
    page = (ROOT / "docs" / "usage.md").read_text()
    assert [flag for flag in flags_in(helps["run"]) if not re.search(rf"{flag}\b", page)] == []


def test_version(coopbench):
    assert re.fullmatch(r"coopbench \d+\.\d+\.\d+\S*\n", coopbench("--version").stdout)


def test_help_on_a_full_disk_fails(coopbench):
    with Path("/dev/full").open("w") as full:
        coopbench("--help", stdout=full, status=4)


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
def test_the_man_page_renders_cleanly_with_every_flag(coopbench, helps):
    page = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou"],
        input=coopbench("manual").stdout,
        capture_output=True,
        text=True,
        check=True,
    )
    assert page.stderr == ""
    assert [flag for flag in flags_in("".join(helps.values())) if flag not in page.stdout] == []


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["tu"], ["tune"]),
        (["--seg"], ["--segments"]),
        (["-s", "grid"], ["grid-sync"]),
        (["run", "--dtype", "f32,u1"], ["f32,u16"]),
        (["--cache", "=", "w"], ["warm"]),
        (["--input", "my"], ["my array.npy"]),
        (["--suite", "qu"], ["quick"]),
        (["list", "d"], ["devices"]),
        (["tune", "--ti"], ["--time-limit"]),
        (["-n", ""], []),
    ],
)
def test_bash_completion(coopbench, words, offers):
    Path("my array.npy").touch()
    script = coopbench("completion", "bash").stdout
    script += 'COMP_WORDS=(coopbench "$@"); COMP_CWORD=$#; _coopbench\n'
    script += 'for offer in "${COMPREPLY[@]}"; do echo "$offer"; done'
    output = subprocess.check_output(["bash", "-c", script, "bash", *words], text=True)
    assert output.splitlines() == offers


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_completion_hands_each_commands_flags_to_arguments(coopbench, helps):
    script = 'compdef() { :; }; _arguments() { print -rl -- "$@"; }\n'
    script += coopbench("completion", "zsh").stdout
    script += "words=(coopbench $1 -); CURRENT=3; _coopbench"
    for name, text in helps.items():
        specs = subprocess.check_output(["zsh", "-fc", script, "zsh", name], text=True)
        assert set(flags_in(text)) <= set(re.findall(r"^\*(--[\w-]+)", specs, re.MULTILINE))


def test_list_says_what_can_run_and_why_the_rest_cannot(coopbench):
    text = coopbench("list", env=NO_GPU).stdout
    for words in ("No GPU can be used", "Device cpu", "grid-sync", "threads", "standard"):
        assert words in text
    assert re.search("Not on this device: .*pipeline", text)
    assert "Device" not in coopbench("list", "suites").stdout
    assert "'devices'" in coopbench("list", "device", status=2).stderr
    coopbench("list", "devices", "-d", 0, env=NO_GPU, status=3)
