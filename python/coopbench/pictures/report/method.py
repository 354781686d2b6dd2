"""How the figures were measured. Only the modes that the rows used are described."""

from __future__ import annotations

from ..points import Results
from ..schema import samples_for_interval
from ..wording import THE_CEILING
from .markup import Html, tag

JOBS = (
    "A reduce combines an array into one value, and a scan (prefix sum) keeps every running total. "
    f"CUB is NVIDIA's library for both. {THE_CEILING} It shows what the memory allows."
)
SM = "An SM is one of the GPU's multiprocessors, on which blocks of threads run."
MODES = {
    ("algo", "cg"): (
        "Conjugate gradient on the five-point Laplacian of a grid, for a fixed number of "
        "iterations. Each iteration is a step, and its time is the measure. CUB does the dot "
        "products of its row."
    ),
    ("timing", "gpu"): (
        "Time on the device between two events, with the host's launch cost hidden. On the CPU "
        "device, the host's clock."
    ),
    ("timing", "latency"): (
        "Time on the host's clock, from the first launch until the result is ready."
    ),
    ("timing", "batch"): "Time for each of many calls made back to back.",
    ("cache", "cold"): "The cache is flushed before each sample by reading another buffer.",
    ("cache", "warm"): "The cache keeps what the previous call left in it.",
    ("launch", "graph"): "The call is captured once and replayed as a CUDA graph.",
}
CONDITIONS = {
    "busy": (
        "A kernel on another stream holds that many whole SMs until well after the call should "
        "have ended. A sample that waits for it lasts as long as it stays, which is 5 ms or more. "
        "A batch spreads that over its calls."
    ),
    "sms_asked": "The race runs in a green context, which has only that many SMs or a few more.",
}
RUN_TERMS = {
    "Verification": (
        "Each row's output is checked against a reference, with the launch shape that is timed. A "
        "wrong answer gets no time."
    ),
    "References": f"CUB and the ceiling are timed in turn with each row's samples. {THE_CEILING}",
    "Bandwidth": (
        "The least that the job must move, input once and output once, over the median time. A GB "
        "is 10⁹ bytes. Data that fits in L2 can exceed the memory's peak."
    ),
}
SYNC_TERMS = {
    "Synchronisation": (
        "The cost of one, from the difference between two repeat counts, which removes the "
        "overhead of the launch."
    ),
}
STATISTICS = (
    "Times are medians, with the 95% interval of the median. One strategy beats another only "
    "where their intervals do not overlap, and an interval needs at least {} samples. A time "
    "with a very wide interval neither wins nor ties. Repeats of a case in one run of a GPU model "
    "are pooled: their median, in an interval that covers at least their middle half."
)


def method(results: Results) -> Html:
    run = results.rows.run
    terms = {
        **({} if run.empty else RUN_TERMS),
        **{
            f"--{column} {mode}": text
            for (column, mode), text in MODES.items()
            if (run[column] == mode).any()
        },
        **{
            f"--{column.removesuffix('_asked')}": text
            for column, text in CONDITIONS.items()
            if (run[column] > 0).any()
        },
        **({} if results.rows.sync.empty else SYNC_TERMS),
        "Statistics": STATISTICS.format(samples_for_interval()),
    }
    return tag(
        "dl", *(tag(name, text) for term in terms.items() for name, text in zip(("dt", "dd"), term))
    )
