"""Runs make in a copy of the project."""

import os
import shutil

from support.program import BUILD, ROOT, Program

SETTINGS = ["ARCH", "ARGS", "BINARY", "BUILD", "CCCL", "COOPBENCH_PYTHON", "CUDA_HOME", "DESTDIR"]
SETTINGS += ["NO_SPILLS", "PREFIX", "TIMES", "V", "WERROR"]


def last_setting(name):
    """What the build under test was made with, or "" if it has compiled no kernels."""
    path = BUILD / "settings" / name
    return path.read_text().strip() if path.exists() else ""


def compile_with_headers(source, *flags, status):
    """Runs the build's nvcc on a file that includes the header library."""
    nvcc = Program(ROOT / last_setting("CUDA_HOME") / "bin" / "nvcc")
    output = source.with_suffix(".ptx" if "-ptx" in flags else ".o")
    return nvcc(*flags, "-std=c++17", "-I", ROOT / "kernels", "-o", output, source, status=status)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


def unpack(tarball, folder):
    Program("tar")("xf", tarball, "-C", folder)
    return next(folder.glob("coopbench-*"))


def clone(tarball, folder):
    """Commits the sources and clones them, which leaves out whatever .gitignore names."""
    origin, git = unpack(tarball, folder), Program("git")
    git("init", cwd=origin)
    git("add", ".", cwd=origin)
    git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m.", cwd=origin)
    git("clone", origin.as_uri(), folder / "clone")
    return folder / "clone"


def fake_gpus(folder, *capabilities):
    """A folder for the PATH, with an nvidia-smi that lists these GPUs."""
    script = "\n".join(["#!/bin/sh", *(f"echo {capability}" for capability in capabilities)])
    write(folder, {"bin/nvidia-smi": script})
    (folder / "bin/nvidia-smi").chmod(0o755)
    return folder / "bin"


def share_wheels(folder):
    if (ROOT / ".toolkit").exists():
        (folder / ".toolkit").symlink_to(ROOT / ".toolkit")
        (folder / ".venv").symlink_to(ROOT / ".venv")


def make_in(folder):
    """A function that runs make there, with none of the outer make's settings."""
    unset = [f"--unset={name}" for name in SETTINGS]
    env = Program(shutil.which("env"))

    def make(*args, path=None, **options):
        search = {"PATH": f"{path}{os.pathsep}{os.environ['PATH']}"} if path else {}
        return env(*unset, "make", *args, cwd=folder, env=search, timeout=3600, **options)

    return make
