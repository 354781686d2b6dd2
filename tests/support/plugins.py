"""Builds a plugin from C source, as a user would."""

import subprocess

from support.program import ROOT


def compile_plugin(source, plugin, *flags, header_in=ROOT / "kernels"):
    command = ["cc", "-shared", "-fPIC", f"-I{header_in}", *flags, "-xc", "-", "-o", plugin]
    subprocess.run(command, input=source, text=True, check=True)
    return plugin
