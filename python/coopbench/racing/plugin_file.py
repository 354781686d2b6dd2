"""The functions of a .py file that was given as --plugin."""

from __future__ import annotations

import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType

from .functions import Function, package_of

MOST_ARRAYS = 3  # a, b and out


class PluginError(Exception):
    """Its cause is set if the file itself raised an exception."""


def run_file(path: Path) -> ModuleType:
    """As a module, so that its `if __name__ == "__main__"` stays out."""
    module = ModuleType(f"coopbench_plugin_{path.stem}".replace(".", "_"))
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module
    if str(path.resolve().parent) not in sys.path:
        sys.path.insert(0, str(path.resolve().parent))
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        traceback.print_exception(type(error), error, getattr(error.__traceback__, "tb_next", None))
        hint = ""
        if isinstance(error, ModuleNotFoundError):
            hint = f". This is {sys.executable}; COOPBENCH_PYTHON names another"
        raise PluginError(f"cannot load '{path}': {type(error).__name__}: {error}{hint}") from error
    return module


def read_plugin(path: str, chosen: list[str]) -> list[Function]:
    """Those that are chosen, or in `__all__`, or else every public one that could take an array."""
    module = run_file(Path(path))
    own = [
        Function(name, value)
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_"
    ]
    own = [function for function in own if 1 <= len(function.arrays) <= MOST_ARRAYS]
    names = chosen or getattr(module, "__all__", [])
    if not names and not own:
        raise PluginError(f"'{path}' has no function to race: define `f(x)` or `f(x, out)`")
    for name in names:
        value = vars(module).get(name)
        if package_of(value) == "triton":
            raise PluginError(f"'{name}' is a Triton kernel: race a function that launches it")
        if not callable(value):
            others = ", ".join(function.name for function in own) or "none"
            raise PluginError(f"'{path}' has no function '{name}'. Its functions: {others}")
    return [Function(name, vars(module)[name]) for name in names] or own
