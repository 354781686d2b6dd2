"""libcoopbench for ctypes."""

import ctypes

from support.program import BUILD, built

REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN, CG = range(4)
SUM, MIN, MAX, ARGMIN, ARGMAX, DOT, VARIANCE, LOGSUMEXP, RECURRENCE = range(9)
PLUGIN_OP = 63
F32, F64, U8, U32, I64 = 0, 1, 5, 9, 10
INVALID = -1


def load_library(name):
    loaded = ctypes.CDLL(str(built(BUILD / name)))
    pointer, count, choice = ctypes.c_void_p, ctypes.c_uint64, ctypes.c_int
    loaded.coopbench_make_plan.argtypes = [pointer, choice, choice, choice, count, count]
    loaded.coopbench_make_exact_plan.argtypes = [pointer, choice, choice, count, count]
    loaded.coopbench_scratch_bytes.restype = ctypes.c_size_t
    loaded.coopbench_prepare.argtypes = [pointer] * 3
    loaded.coopbench_run.argtypes = [pointer] * 5
    loaded.coopbench_run_ragged.argtypes = [pointer] * 6
    loaded.coopbench_run_pair.argtypes = [pointer] * 7
    loaded.coopbench_explain.restype = ctypes.c_char_p
    return loaded


def blank_plan():
    return (ctypes.c_uint64 * 128)()
