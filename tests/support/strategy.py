"""kernels/strategy.h for ctypes, to call a CPU strategy on NumPy arrays."""

import ctypes
import itertools

import numpy as np

ALGOS = ["reduce", "inclusive-scan", "exclusive-scan"]
OPS = ["sum", "min", "max", "argmin", "argmax"]
DTYPES = ["f32", "f64", "f16", "bf16", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class Problem(ctypes.Structure):
    _fields_ = (
        *fields(ctypes.c_int, "algo op dtype"),
        ("steps", ctypes.c_uint32),
        *fields(ctypes.c_uint64, "n segments offset"),
        *fields(ctypes.c_int, "block grid"),
        ("has_nan", ctypes.c_bool),
        ("size", ctypes.c_uint32),
        ("stride", ctypes.c_uint64),
        *fields(ctypes.c_int, "offset_bytes nan_rule out_dtype"),
        *fields(ctypes.c_bool, "has_out_dtype reverse"),
    )


class Device(ctypes.Structure):
    _fields_ = (
        *fields(ctypes.c_int, "cc sm_count"),
        ("l2_bytes", ctypes.c_size_t),
        ("peak_gbps", ctypes.c_double),
    )


class Plan(ctypes.Structure):
    _fields_ = (
        *fields(ctypes.c_int, "block grid"),
        ("scratch_bytes", ctypes.c_size_t),
        ("note", ctypes.c_char * 200),
        ("state", ctypes.c_uint64 * 16),
        ("size", ctypes.c_uint32),
        *fields(ctypes.c_void_p, "context picked"),
    )


class Buffers(ctypes.Structure):
    _fields_ = (
        *fields(ctypes.c_void_p, "input output scratch stream"),
        *fields(ctypes.c_uint32, "size input_count"),
        ("inputs", ctypes.c_void_p * 4),
        ("row_offsets", ctypes.c_void_p),
    )


class Strategy(ctypes.Structure):
    _fields_ = (
        *fields(ctypes.c_char_p, "name summary"),
        ("flags", ctypes.c_uint),
        *fields(ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3), "plan prepare enqueue"),
    )

    def planned(self, problem):
        """The hook's status and its plan, on a device with two threads."""
        plan = Plan()
        return self.plan(*map(ctypes.byref, (problem, Device(sm_count=2), plan))), plan

    def run(self, problem, data, output):
        """Fills `output` from dirty scratch, on the second of two calls."""
        status, plan = self.planned(problem)
        assert status == 0, plan.note
        scratch = np.full(plan.scratch_bytes + 256, 0xA5, np.uint8)
        buffers = Buffers(
            data.ctypes.data, output.ctypes.data, -(-scratch.ctypes.data // 256) * 256
        )
        arguments = [ctypes.byref(argument) for argument in (problem, plan, buffers)]
        assert not self.prepare or self.prepare(*arguments) == 0
        for _ in range(2):
            output.view(np.uint8).fill(0x5A)
            assert self.enqueue(*arguments) == 0
        return output


def make_problem(algo, op, dtype, n, segments=1, steps=1, **shape):
    case = ALGOS.index(algo), OPS.index(op), [*DTYPES, "bool"].index(dtype)
    if "out_dtype" in shape:
        shape.update(out_dtype=DTYPES.index(shape["out_dtype"]), has_out_dtype=True)
    return Problem(*case, steps, n, segments, size=ctypes.sizeof(Problem), **shape)


def strategy_table(library, symbol):
    """A NULL-terminated table, by name."""
    pointer = ctypes.POINTER(Strategy)
    table = ctypes.pointer(pointer.in_dll(library, symbol))
    entries = itertools.takewhile(bool, (table[i] for i in itertools.count()))
    return {entry.contents.name.decode(): entry.contents for entry in entries}
