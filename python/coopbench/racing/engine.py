"""The functions of src/cli/embedding.c. A command runs on its own thread, so that Ctrl-C works."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_ssize_t, c_void_p
from functools import cache
from itertools import count, takewhile

from ..abi import ON_CPU
from ..installation import find_engine, find_program
from ..pictures.errors import FILE, INTERRUPTED, USAGE
from .case import Entrant
from .hooks import Hooks, write_text
from .peers import Peer
from .plugin_file import PluginError, read_plugin

ERROR_SIZE = 1024
PATIENCE_S = 3  # after Ctrl-C, for a function that is asleep or inside a library

Loader = CFUNCTYPE(c_int, c_char_p, POINTER(c_char_p), c_void_p)


class Engine:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(find_engine())
        self.library.engine_has_hung.restype = ctypes.c_bool
        self.library.engine_add_function.argtypes = (c_ssize_t, c_char_p, c_char_p, c_int, c_void_p)
        self.hooks = Hooks(self.library.engine_interrupt)
        self.loader = Loader(self.load)
        self.lock = threading.Lock()  # the engine has one of everything
        self.library.engine_embed(os.fsencode(find_program()), byref(self.hooks.table), self.loader)

    def run(self, words: Sequence[str]) -> int:
        """As the program would, to its exit status."""
        return self.on_own_thread(lambda: self.library.engine_main(*argument_vector(words)))

    def capture(self, words: Sequence[str], entrants: Sequence[Entrant]) -> tuple[int, bytes, str]:
        """The exit status, the output and the cause of a failure."""
        error = ctypes.create_string_buffer(ERROR_SIZE)
        printed = b""

        def command() -> int:
            nonlocal printed
            output = c_char_p()
            status = self.add(entrants, ctypes.addressof(error))
            if status == 0:
                status = self.library.engine_capture(*argument_vector(words), byref(output), error)
            printed = output.value or b""
            return status

        status = self.on_own_thread(command)
        if status == INTERRUPTED:
            raise KeyboardInterrupt
        return status, printed, os.fsdecode(error.value)

    def has_hung(self) -> bool:
        return bool(self.library.engine_has_hung())

    def on_own_thread(self, command: Callable[[], int]) -> int:
        if self.hooks.is_in_race():
            raise RuntimeError("a function that is being raced cannot start a race")
        outcome: Future[int] = Future()

        def work() -> None:
            try:
                self.library.engine_reset()
                self.hooks.reset()
                outcome.set_result(command())
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                self.lock.release()

        self.lock.acquire()
        if self.has_hung():
            self.lock.release()
            raise RuntimeError(
                "a call of an earlier race outlasted its timeout: start Python again"
            )
        try:
            threading.Thread(target=work, name="coopbench", daemon=True).start()
            return outcome.result()
        except KeyboardInterrupt:
            self.hooks.interrupt()
            wait([outcome], PATIENCE_S)
            raise

    def add(self, entrants: Sequence[Entrant], error: int) -> int:
        for entrant in entrants:
            self.hooks.entrants.append(entrant)
            texts = os.fsencode(entrant.name), os.fsencode(entrant.summary)
            for device_flag in (0, ON_CPU):
                status: int = self.library.engine_add_function(
                    len(self.hooks.entrants) - 1, *texts, entrant.flags | device_flag, error
                )
                if status:
                    return status
        return 0

    def load(self, source: bytes, names: ctypes._Pointer[c_char_p], error: int) -> int:
        """load_in_python of src/cli/plugins.h."""
        if not names:
            return self.add([Peer(source.decode())], error)
        chosen = [name.decode() for name in takewhile(bool, (names[i] for i in count()))]
        try:
            with self.hooks.in_race():
                return self.add(read_plugin(os.fsdecode(source), chosen), error)
        except PluginError as failure:
            write_text(error, str(failure), ERROR_SIZE)
            return FILE if failure.__cause__ else USAGE


def argument_vector(words: Sequence[str]) -> tuple[int, ctypes.Array[c_char_p]]:
    """The program may change the words, and point to them until its next command."""
    KEPT_WORDS[:] = (
        ctypes.create_string_buffer(os.fsencode(word)) for word in ("coopbench", *words)
    )
    addresses = [ctypes.cast(word, c_char_p) for word in KEPT_WORDS]
    return len(KEPT_WORDS), (c_char_p * (len(KEPT_WORDS) + 1))(*addresses)


KEPT_WORDS: list[ctypes.Array[ctypes.c_char]] = []


@cache
def load_engine() -> Engine:
    return Engine()
