"""For pip: builds the program with make, and puts it in the wheel. mk/engine.mk says what."""

from __future__ import annotations

import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run(["make", "native"], cwd=self.root, check=True)
        if version == "editable":  # the package finds the program in its checkout
            return
        native = os.path.join(self.root, os.environ.get("BUILD", "build"), "native")
        build_data["force_include"][native] = "coopbench/native"
        # It is loaded through ctypes, so it suits any Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False
