"""The CUDA back end against tests/faults: timing in simulated time, and every kind of failure."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.program import read_csv
from support.results import assert_wrong, figures

RELEASES = re.compile("Free|Destroy")


@pytest.fixture(scope="module")
def gpu(on_gpu):
    def run(*flags, strategies="grid-sync", **conditions):
        size = [] if "-n" in flags else ["-n", 200]
        return on_gpu("-s", strategies, *size, *flags, **conditions)

    return run


GRAPH_ALONE = ["--reps", 1, "--no-baseline", "--launch", "graph"]


@pytest.mark.parametrize(
    ("code", "flags", "fewest_calls"),
    [
        (999, ["--reps", 1], 100),
        (700, GRAPH_ALONE, 100),
        (2, GRAPH_ALONE, 100),
        (2, ["--profile"], 40),
        (999, ["--reps", 1, "--no-baseline", "--sms", 2, "--busy", 1], 100),
    ],
    ids=["passing", "sticky", "out-of-memory", "profiled", "busy"],
)
def test_every_cuda_call_may_fail(gpu, code, flags, fewest_calls):
    def fail(call):
        return gpu(*flags, "-n", 1, status=None, FAKE_FAIL=str(call), FAKE_CODE=str(code))

    with ThreadPoolExecutor(2) as pool:
        batches = (pool.map(fail, range(first, first + 8)) for first in itertools.count(1, 8))
        runs = itertools.chain.from_iterable(batches)
        results = list(itertools.takewhile(lambda result: "injected" in result.stderr, runs))
    assert len(results) > fewest_calls
    for result in results:
        call = re.search(r"injected into (\w+)", result.stderr)[1]
        statuses = [row["status"] for row in result.rows]
        assert "Sanitizer" not in result.stderr, result.stderr
        if RELEASES.search(call) and result.returncode == 0:
            assert statuses == ["ok"], call
            continue
        assert result.returncode == 3, result.stderr
        if statuses == ["skipped"]:
            assert (call, code) == ("cudaMalloc", 2)
            assert "out of memory" in result.rows[0]["note"]
        else:
            assert statuses in ([], ["error"]), call
            assert f"(CUDA error {code})" in result.stderr, call


@pytest.mark.parametrize(
    ("scene", "env", "message"),
    [
        ("no-driver", {}, "no NVIDIA driver.*--device cpu"),
        ("old-driver", {}, r"too old: it supports CUDA 11\.4.*Update the driver"),
        ("no-device", {"CUDA_VISIBLE_DEVICES": ""}, "CUDA_VISIBLE_DEVICES=''. Unset it"),
        ("other-gpu", {}, "built for another GPU.*make ARCH=sm_86"),
    ],
)
def test_an_unusable_gpu_gets_its_remedy(gpu, scene, env, message):
    result = gpu(scene=scene, status=3, **env)
    assert re.search(message, result.stderr), result.stderr
    assert not result.rows


def test_a_gpu_that_is_not_there_is_named(gpu):
    assert "there is no device 5" in gpu("--device", 5, status=3).stderr


@pytest.mark.parametrize(("culprit", "cause"), [("faults", "error 700"), ("stalls", "--timeout")])
def test_a_sweep_resumes_past_a_fault_or_a_hang(gpu, tmp_path, culprit, cause):
    path = tmp_path / "out.csv"
    flags = ["-o", path, "--timeout", 2]
    gpu(*flags, strategies="twin")
    everyone = f"twin,{culprit},grid-sync"
    result = gpu(*flags, "--resume", strategies=everyone, status=3)
    assert cause in result.stderr
    assert "--resume" in result.stderr
    gpu(*flags, "--resume", strategies=everyone, status=None)
    outcomes = [(row["strategy"], row["status"]) for row in read_csv(path)]
    assert outcomes == [("twin", "ok"), (culprit, "error"), ("grid-sync", "ok")]


def test_a_row_is_measured_against_cub_and_the_fastest_ceiling(gpu):
    [row] = gpu("-n", 20000, "--time-limit", 60).rows
    assert figures(row, "median_us", "cub_us", "ceiling_us") == pytest.approx([10, 20, 8])
    assert figures(row, "speedup_vs_cub", "pct_ceiling") == pytest.approx([2, 80])
    assert figures(row, "bytes", "gbps", "pct_peak") == pytest.approx([80004, 8, 50], rel=1e-2)
    assert figures(row, "samples", "sm_clock_mhz") == [100, 1000]
    assert row["device_id"] == "GPU-00112233-4455-6677-8899-aabbccddeeff"
    assert (row["cub_version"], row["cc"], row["note"]) == ("3.0.1", "8.6", "")


def test_cub_as_a_candidate_is_its_own_reference(gpu):
    mine, cub = gpu(strategies="grid-sync,cub", scene="noisy").rows
    assert mine["cub_us"] == cub["cub_us"] == cub["median_us"]


def test_a_wrong_cub_is_no_reference(gpu):
    [row] = gpu(scene="wrong-cub").rows
    assert (row["status"], row["cub_us"], row["speedup_vs_cub"]) == ("ok", "", "")
    assert "no CUB reference, as it was wrong" in row["note"]


def test_every_mode_gives_the_time_of_one_call(gpu):
    rows = gpu("--launch", "all", "--timing", "all", "--cache", "all", "--reps", 3).rows
    assert [row["status"] for row in rows] == ["ok"] * 12
    assert {float(row["median_us"]) for row in rows if row["timing"] != "latency"} == {10}


def test_noise_is_sampled_until_the_interval_is_tight(gpu):
    [row] = gpu("--time-limit", 60, scene="noisy").rows
    median, low, high, samples = figures(row, "median_us", "ci_low_us", "ci_high_us", "samples")
    assert samples >= 100
    assert max(median - low, high - median) <= 0.0051 * median
    assert "time limit" not in row["note"]


def test_the_time_limit_ends_sampling_with_a_note(gpu):
    [row] = gpu("--time-limit", 1e-6, scene="noisy").rows
    assert "the time limit ended sampling" in row["note"]


def test_a_strategy_ties_with_its_twin(gpu):
    flags = ["-n", "1..100:+1", "--no-baseline", "--time-limit", 60]
    rows = gpu(*flags, strategies="grid-sync,twin", scene="noisy").rows
    intervals = [figures(row, "ci_low_us", "ci_high_us") for row in rows]
    pairs = zip(intervals[::2], intervals[1::2], strict=True)
    assert sum(a[0] <= b[1] and b[0] <= a[1] for a, b in pairs) >= 95


@pytest.mark.parametrize(
    ("scene", "median", "note"),
    [
        ("dips", 10, "^fits in L2, but is flushed from it before each call$"),
        ("throttled", 20, "throttled in 100 of 100 samples"),
        ("locked", 20, "500 of a rated 1000 MHz"),
        ("blocking", 10, "launch cost"),
        ("mps", 10, "MPS"),
        ("mig", 10, "MIG"),
        ("other-process", 10, "another process is using this GPU"),
        ("desktop", 10, "graphics process is using this GPU"),
    ],
)
def test_the_conditions_are_noted(gpu, scene, median, note):
    [row] = gpu("--no-baseline", "--time-limit", 60, scene=scene).rows
    assert figures(row, "median_us", "p95_us") == [median, median]
    assert re.search(note, row["note"]), row["note"]


def test_too_many_launches_are_not_gated_unless_in_a_graph(gpu):
    stream, graph = gpu("--launch", "stream,graph", strategies="many").rows
    assert "launch cost" in stream["note"]
    assert "launch cost" not in graph["note"]


def test_each_problem_gets_one_verdict_across_launch_modes(gpu):
    table = gpu("-n", "200,400", "--launch", "all", "--format", "table").stdout
    verdict = "Tie: grid-sync (stream) and grid-sync (graph)"
    assert re.findall(r"^(?:Winner|Tie): .*(?= \(their)", table, re.MULTILINE) == [verdict] * 2


def test_a_table_shows_the_rows_before_a_fault(gpu):
    table = gpu("--format", "table", strategies="grid-sync,faults", status=3).stdout
    assert re.search("^faults +.*error", table, re.MULTILINE)


def test_work_must_stay_on_the_stream(gpu):
    rows = gpu(strategies="elsewhere,unjoined,waits,grid-sync", status=1).rows
    assert [row["status"] for row in rows] == ["wrong", "wrong", "skipped", "ok"]
    assert all("escapes the timer" in row["note"] for row in rows[:2])
    assert "must not wait" in rows[2]["note"]


@pytest.mark.parametrize(("strategy", "right"), [("stumbles", 16), ("flickers", 11)])
def test_an_intermittent_fault_is_not_blamed_on_another_stream(gpu, strategy, right):
    [row] = gpu(strategies=strategy, status=1).rows
    assert row["status"] == "wrong"
    assert f"intermittent: right in {right} of 16" in row["note"]
    assert "stream" not in row["note"]


@pytest.mark.parametrize(
    ("strategy", "mode", "note"),
    [
        ("hurries", ["--cache", "warm"], None),
        ("hurries", [], "right when called alone, .* 8 of 8 more samples with a cold cache"),
        ("hurries", ["--timing", "batch"], "right when called alone, but not in a batch"),
        ("overlaps", [], None),
        ("overlaps", ["--timing", "batch"], "calls probably overlap"),
    ],
)
def test_a_fault_that_only_the_timed_conditions_bring_out_is_caught(gpu, strategy, mode, note):
    flags = ["-t", "u32", "--reps", 3, *mode]
    row, other = gpu(*flags, strategies=f"{strategy},grid-sync", status=1 if note else 0).rows
    assert (other["status"], float(other["median_us"])) == ("ok", 10)
    if note:
        assert_wrong([row], note)


@pytest.mark.parametrize("pinner", ["pins", "windows"])
def test_nothing_stays_pinned_in_l2_through_a_flush(gpu, pinner):
    rows = gpu("-n", "200,300", "--reps", 9, strategies=f"{pinner},grid-sync").rows
    assert {tuple(figures(row, "min_us", "cub_us", "ceiling_us")) for row in rows} == {(10, 20, 8)}


def test_nothing_stays_pinned_where_the_next_race_has_no_buffer(on_gpu, tmp_path):
    # The large reference moves the first race's input beyond all of the second's buffers.
    suite = tmp_path / "two.suite"
    suite.write_text("-s pins -n 2e7\n-s grid-sync -n 200\n")
    _, later = on_gpu("--suite", suite, "--reps", 1, "--no-baseline").rows
    assert figures(later, "median_us") == [10]


def test_a_warm_cache_is_pinned_only_for_the_strategy_that_pins_it(gpu):
    rows = gpu("--cache", "warm", "--reps", 9, strategies="pins,grid-sync").rows
    assert [float(row["min_us"]) for row in rows] == [5, 10]


def test_a_share_of_l2_that_was_set_aside_ends_with_its_race(gpu):
    rows = gpu("-n", "100,200", "--reps", 3, strategies="sets-aside").rows
    assert [float(row["median_us"]) for row in rows] == [11, 10]


def test_a_rate_beyond_the_memory_is_wrong_unless_the_cache_explains_it(gpu):
    flags = ["-n", "1e4,24000", "--cache", "all", "--reps", 3]
    rows = gpu(*flags, strategies="too-fast", status=1).rows
    assert [(row["n"], row["cache"]) for row in rows if row["status"] == "ok"] == [
        ("10000", "warm")
    ]
    assert rows[-1]["note"].startswith(
        "too fast to be true: 0.096 MB in 1 us is 96 GB/s. L2 can hold 0.06554 MB of that, and the "
        "other 0.03047 MB take 1.904 us at the memory's peak of 16 GB/s"
    )


def test_an_integrated_gpu_is_held_only_to_the_rate_of_its_caches(gpu):
    flags = ["-n", 24000, "--reps", 3]
    fast, instant = gpu(*flags, strategies="too-fast,instant", scene="integrated", status=1).rows
    assert (fast["status"], fast["pct_peak"]) == ("ok", "")
    assert_wrong([instant], "9600 GB/s, .* more than 512 GB/s")


@pytest.mark.parametrize(
    ("strategy", "scene", "flags"),
    [("lingers", "", ["--timing", "batch"]), ("grid-sync", "slow-checks", [])],
)
def test_the_timeout_is_for_one_call(gpu, strategy, scene, flags):
    flags = ["--timeout", 0.02, "--reps", 1, "--no-baseline", *flags]
    assert gpu(*flags, strategies=strategy, scene=scene).rows[0]["status"] == "ok"


def test_a_lucky_start_in_one_mode_does_not_end_sampling(gpu):
    [row] = gpu("--time-limit", 60, strategies="bimodal").rows
    assert figures(row, "median_us", "min_us") == pytest.approx([7.2, 6.7])


def test_long_calls_and_fixed_counts_need_no_more_samples(gpu):
    assert gpu("--time-limit", 60, strategies="many").rows[0]["samples"] == "15"
    assert gpu("--reps", 20).rows[0]["samples"] == "20"


def test_a_reference_whose_interval_widens_again_is_sampled_further(gpu):
    cub, _ = gpu("--time-limit", 60, strategies="cub,late", scene="cub-shifts").rows
    assert figures(cub, "ci_low_us", "ci_high_us") == pytest.approx([22, 22], rel=0.005)


@pytest.mark.parametrize("buffer", ["input", "output", "scratch"])
def test_a_sanitizer_sees_one_byte_read_past_a_profiled_buffer(gpu, buffer):
    flags = ["--profile", "-a", "scan", "-t", "u8", "-n", 1001, "--offset", 1]
    result = gpu(*flags, strategies="peeks", scene=buffer, status=99)
    assert re.search(
        r"READ of size 1 .* in peek .* 0 bytes (after|to the right)", result.stderr, re.S
    )


def test_the_checks_of_a_profiled_call_reach_its_last_byte_and_no_further(gpu):
    flags = ["--profile", "-a", "all", "-t", "u8,f16,f32", "-n", "1,7,8,1001", "--offset", "0,1"]
    rows = gpu(*flags, strategies="changes,grid-sync", status=1).rows
    assert len(rows) == 144
    for row in rows:
        changed = f"changed its input at index {int(row['n']) - 1}:"
        assert (changed if row["strategy"] == "changes" else "profiled") in row["note"]


SYNC = ["sync", "-m", "block", "--block", 64, "--blocks-per-sm", 1, "--time-limit", 60]


@pytest.mark.parametrize(
    ("scene", "median", "note"),
    [
        ("", 50, "^$"),
        ("clock-dips", 50, "^$"),
        ("clock-drops", 100, "throttled in 15 of 15 samples"),
        ("locked", 100, "500 of a rated 1000 MHz"),
        ("blocking", 50, "launch cost"),
        ("mps", 50, "MPS"),
        ("mig", 50, "MIG"),
    ],
)
def test_sync_retakes_and_notes_as_run_does(on_gpu, scene, median, note):
    [row] = on_gpu(*SYNC, scene=scene).rows
    times = figures(row, "ci_low_ns", "median_ns", "ci_high_ns")
    assert times == pytest.approx([median] * 3, rel=1e-4)
    assert figures(row, "samples", "cycles") == pytest.approx([15, 50], rel=1e-4)
    assert re.search(note, row["note"]), row["note"]


def test_a_warp_barriers_row_says_that_it_includes_divergence(on_gpu):
    lines = on_gpu(*SYNC, "-m", "syncwarp", "--format", "table").stdout.splitlines()
    assert [line.split()[0] for line in lines if "includes divergence" in line] == ["syncwarp"]


def test_a_mechanism_that_hangs_gets_an_error_row(on_gpu):
    result = on_gpu(*SYNC, "--timeout", 0.2, scene="stalls", status=3)
    assert [(row["status"], row["note"][:4]) for row in result.rows] == [("error", "hung")]
    assert "block: hung" in result.stderr
    assert "--resume" in result.stderr


def test_every_cuda_call_of_sync_may_fail(on_gpu):
    for call in itertools.count(1):
        result = on_gpu(*SYNC, "--reps", 1, status=None, FAKE_FAIL=str(call))
        if "injected" not in result.stderr:
            break
        assert "Sanitizer" not in result.stderr, result.stderr
        if not RELEASES.search(result.stderr):
            assert result.returncode == 3, result.stderr
            assert [row["status"] for row in result.rows] in ([], ["error"])
    assert call > 50


TUNE = ["tune", "--time-limit", 4]


def test_tune_saves_nothing_from_a_shared_gpu(on_gpu, cache_home):
    result = on_gpu("tune", scene="mps", status=3)
    assert "shared through MPS" in result.stderr
    assert "--force" in result.stderr
    assert not list(cache_home.rglob("*.profile"))


@pytest.mark.parametrize(("scene", "flags"), [("mps", ["--force"]), ("mig", [])])
def test_tune_saves_when_forced_or_on_a_mig_instance(on_gpu, cache_home, scene, flags):
    saved = on_gpu(*TUNE, *flags, scene=scene).stdout
    [profile] = cache_home.rglob("*.profile")
    assert f"in {profile}" in saved


@pytest.mark.parametrize(
    ("scene", "kept", "gain", "medians"),
    [
        ("", [], None, [10, 10]),
        ("slow-auto", ["pick tunable 0"], "2.00", [10, 10]),
        ("likes-512", ["shape tunable 512", "pick tunable 512"], "1.25", [8, 8]),
    ],
)
def test_tune_keeps_only_what_beats_the_default(
    on_gpu, gpu, cache_home, scene, kept, gain, medians
):
    printed = on_gpu(*TUNE, scene=scene).stdout
    [profile] = cache_home.rglob("*.profile")
    rules = re.findall(r"^(\w+) reduce 4 1 3072 (\S+ \d+)", profile.read_text(), re.MULTILINE)
    assert [" ".join(rule) for rule in rules] == kept
    assert set(re.findall(r"([\d.]+)x as fast", printed)) == ({gain} if gain else set())

    rows = gpu("--reps", 3, "--no-baseline", strategies="auto,tunable", scene=scene).rows
    assert [float(row["median_us"]) for row in rows] == pytest.approx(medians)
    assert (f"picked by tuning profile {profile.name}" in rows[0]["note"]) == bool(kept)
