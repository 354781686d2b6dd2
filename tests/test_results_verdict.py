"""The sentence that ends a race, on times chosen to give each answer."""

import ctypes

import pytest


class Buffer(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_void_p), ("size", ctypes.c_size_t), ("room", ctypes.c_size_t))


class Standing(ctypes.Structure):
    _fields_ = (
        ("strategy", ctypes.c_char_p),
        ("note", ctypes.c_char_p),
        ("block", ctypes.c_int),
        ("grid", ctypes.c_int),
        ("samples", ctypes.c_int),
        ("times", ctypes.c_double * 6),
    )


def entrant(strategy, median, note="", block=0, samples=6):
    times = (median, median - 1, median + 1)
    return Standing(strategy.encode(), note.encode(), block, 0, samples, times)


@pytest.mark.parametrize(
    ("race", "sentence"),
    [
        ([entrant("cub", 20), entrant("ours", 10)], "Winner: ours, 2.00x as fast as cub."),
        (
            [entrant("cub", 12), entrant("slow", 30), entrant("ours", 10, block=64)],
            "Tie: ours block 64 and cub (their intervals overlap).",
        ),
        (
            [
                entrant("auto", 9.9, "picked grid-sync"),
                entrant("grid-sync", 10),
                entrant("cub", 15),
            ],
            "Winner: grid-sync, 1.50x as fast as cub.",
        ),
        (
            [entrant("auto", 10, "picked grid-sync"), entrant("grid", 11)],
            "Tie: auto and grid (their intervals overlap).",
        ),
        (
            [entrant("auto", 5, "picked grid-sync"), entrant("grid-sync", 10)],
            "Winner: auto, 2.00x as fast as grid-sync.",
        ),
        (
            [entrant("cub", 20, samples=5), entrant("ours", 10)],
            "No verdict: a 95% interval needs at least 6 samples.",
        ),
        ([entrant("cub", 20)], ""),
    ],
)
def test_a_winner_needs_separate_intervals(host_library, race, sentence):
    out = Buffer()
    standings = (Standing * len(race))(*race)
    host_library.add_verdict(ctypes.byref(out), standings, ctypes.c_size_t(len(race)))
    assert ctypes.string_at(out.bytes, out.size).decode() == sentence
    host_library.buffer_free(ctypes.byref(out))
