"""--busy and --sms on the simulated GPU, whose kernels slow in proportion to the SMs they lose."""

import re

import pytest

from support.program import read_csv
from support.results import figures, run_row, save


@pytest.fixture(scope="module")
def gpu(on_gpu):
    def run(*flags, strategies="grid-sync", **conditions):
        flags = ["-s", strategies, "-n", 200, "--reps", 6, *flags]
        return on_gpu(*flags, FAKE_SMS="36", **conditions)

    return run


def test_a_neighbour_slows_the_strategy_cub_and_the_ceiling(gpu):
    idle, busy = gpu("--busy", "0,18").rows
    assert (idle["busy"], busy["busy"], busy["sm_count"]) == ("0", "18", "36")
    assert figures(idle, "median_us", "cub_us", "ceiling_us") == pytest.approx([10, 20, 8])
    assert figures(busy, "median_us", "cub_us", "ceiling_us") == pytest.approx([20, 40, 16])
    assert "waited" not in busy["note"]


@pytest.mark.parametrize("launch", ["stream", "graph"])
@pytest.mark.parametrize("timing", ["gpu", "batch"])
def test_a_row_says_when_its_call_waited(gpu, launch, timing):
    flags = ["--busy", "0,1", "--launch", launch, "--timing", timing]
    rows = gpu(*flags, strategies="cooperative,grid-sync").rows
    assert ["waited" in row["note"] for row in rows] == [False, False, True, False]
    assert "waited for its neighbour, which left after 5 ms, in 6 of 6 samples" in rows[2]["note"]
    calls = 100 if timing == "batch" else 1
    assert float(rows[2]["median_us"]) == pytest.approx(10 + 5000 / calls, rel=1e-3)


def test_the_verdict_and_compare_say_that_a_call_waited(gpu, on_gpu, tmp_path):
    path = tmp_path / "waited.csv"
    table = gpu("--busy", "0,1", "-o", path, "--format", "table", strategies="cooperative").stdout
    idle, busy = re.findall(r"^It .*", table, re.MULTILINE)
    assert idle.startswith("It runs at")
    assert busy == "It waited for its neighbour, whose stay sets the time."
    assert "neighbour show how long it stayed (2)" in on_gpu("compare", path, path).stderr
    assert "neighbour" not in on_gpu("compare", path, path, "--busy", 0).stderr


def test_the_neighbour_outlasts_a_slow_call(gpu):
    flags = ["--busy", 27, "-n", 1e7, "--no-baseline"]
    waits, runs = gpu(*flags, strategies="cooperative,grid-sync").rows[2:]
    assert float(runs["median_us"]) == pytest.approx(16_000, rel=1e-3)
    assert "waited" not in runs["note"]
    assert "left after 80 ms" in waits["note"]


def test_the_neighbour_counts_down_under_latency_timing(gpu):
    [row] = gpu("--busy", 1, "--timing", "latency", strategies="cooperative").rows
    assert row["status"] == "ok"


def test_a_fault_that_only_a_neighbour_brings_out_is_wrong(gpu):
    idle, busy = gpu("--busy", "0,1", strategies="crowded-out", status=1).rows
    assert (idle["status"], busy["status"]) == ("ok", "wrong")
    assert "right when called alone" in busy["note"]
    assert "beside a neighbour" in busy["note"]


@pytest.mark.parametrize(
    ("scene", "timing"),
    [("blocking", "gpu"), ("one-queue", "gpu"), ("one-queue", "latency"), ("one-queue", "batch")],
)
def test_a_neighbour_that_does_not_stay_is_an_error(gpu, scene, timing):
    result = gpu("--busy", 1, "--timing", timing, scene=scene, status=3)
    assert "cannot keep --busy 1 beside the call" in result.stderr
    assert [row["median_us"] for row in result.rows] == [""]


def test_a_green_context_gives_the_sms_that_it_got_to_rows_and_plans(gpu):
    rows = gpu("--sms", "5,all,16,36", strategies="cooperative").rows
    assert [(row["sms_asked"], row["sm_count"], row["grid"]) for row in rows] == [
        ("5", "8", "8"),
        ("", "36", "36"),
        ("16", "16", "16"),
        ("36", "36", "36"),
    ]
    assert ["rounded --sms 5 up to 8" in row["note"] for row in rows] == [True, False, False, False]
    for row in rows:
        slowdown = 36 / int(row["sm_count"])
        expected = [10 * slowdown, 20 * slowdown, 8 * slowdown]
        assert figures(row, "median_us", "cub_us", "ceiling_us") == pytest.approx(expected)


def test_a_neighbour_holds_sms_of_the_green_context(gpu):
    rows = gpu("--sms", "16,8", "--busy", 4).rows
    assert [float(row["median_us"]) for row in rows] == pytest.approx([30, 90])


@pytest.mark.parametrize(
    ("flags", "scene", "reason"),
    [
        (["--busy", "36,0"], "", "none of the 36 SMs is left .* --busy 36"),
        (["--busy", "8,0", "--sms", 8], "", "none of the 8 SMs is left .* --busy 8"),
        (["--busy", "1,0", "--profile"], "", "--profile is made alone"),
        (["--busy", "1,0"], "volta", "sm_75 or later takes --busy"),
        (["--sms", "37,all"], "", "36 SMs, fewer than --sms 37"),
        (["--sms", "33,32"], "", "cannot split 33 SMs"),
        (["--sms", "8,all"], "no-green-contexts", "lacks green contexts .* CUDA 12.4"),
        (["--sms", "8,all"], "green-unsupported", "lacks green contexts .* on this GPU"),
    ],
)
def test_what_cannot_be_had_is_skipped_and_the_sweep_goes_on(gpu, flags, scene, reason):
    skipped, next_row = gpu(*flags, scene=scene).rows
    assert (skipped["status"], next_row["status"]) == ("skipped", "ok")
    assert re.search(reason, skipped["note"]), skipped["note"]


@pytest.mark.parametrize("flag", ["--busy", "--sms"])
def test_the_cpu_device_skips_them(coopbench, flag):
    rows = coopbench("-d", "cpu", "-s", "grid-sync", "-n", 100, "--reps", 1, flag, "1,0").rows
    assert [row["status"] for row in rows] == ["skipped", "ok"]
    assert re.fullmatch(f"only a GPU.* takes {flag}", rows[0]["note"])


@pytest.mark.parametrize(
    ("flag", "value"), [("--busy", "-1"), ("--busy", "2000"), ("--sms", "some"), ("--sms", "2000")]
)
def test_a_bad_count_is_named(coopbench, flag, value):
    message = coopbench("-d", "cpu", f"{flag}={value}", status=2).stderr
    assert flag in message and value in message


def test_a_profile_tuned_on_an_idle_gpu_is_not_applied(on_gpu):
    on_gpu("tune", "--time-limit", 4, scene="slow-auto")
    flags = ["-s", "auto", "-n", 200, "--reps", 1, "--busy", "0,1", "--sms", "all,2"]
    rows = on_gpu(*flags, scene="slow-auto").rows
    assert ["tuning profile" in row["note"] for row in rows] == [True, False, False, False]


@pytest.fixture
def saved(gpu, tmp_path):
    path = tmp_path / "shared.csv"
    gpu("-o", path)
    gpu("-o", path, "--resume", "--busy", "0,4", "--sms", "all,16")
    return path


def conditions(rows):
    return [(row["busy"], row["sms_asked"]) for row in rows]


def test_they_are_part_of_a_cases_identity(on_gpu, saved):
    cases = [("0", ""), ("4", ""), ("0", "16"), ("4", "16")]
    assert conditions(read_csv(saved)) == cases
    compared = on_gpu("compare", saved, saved, "--format", "csv").rows
    assert conditions(compared) == cases
    table = on_gpu("merge", saved, "--format", "table").stdout
    assert "n = 200, busy 4, sms 16, cold cache" in table


@pytest.fixture
def made_up(tmp_path):
    """The cases of `saved` for the sanitized program, which has no simulated GPU."""
    rows = [run_row(busy=busy, sms_asked=sms) for sms in ("", 16) for busy in (0, 4)]
    rows[-1]["note"] = "waited for its neighbour, which left after 5 ms, in 6 of 6 samples"
    return save(tmp_path / "made-up.csv", rows)


def test_compare_keeps_them_apart_and_counts_the_rows_that_waited(coopbench, made_up):
    compared = coopbench("compare", made_up, made_up, "--format", "csv")
    assert conditions(compared.rows) == [("0", ""), ("4", ""), ("0", "16"), ("4", "16")]
    assert "neighbour show how long it stayed (2)" in compared.stderr


def test_merge_names_them_in_its_table(coopbench, made_up):
    assert "busy 4, sms 16, cold cache" in coopbench("merge", made_up, "--format", "table").stdout


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        (["--busy", 4], [("4", ""), ("4", "16")]),
        (["--sms", 16, "--busy", 0], [("0", "16")]),
        (["--sms", 0], [("0", ""), ("4", "")]),
        (["--sms", "all", "--busy", 0], [("0", "")]),
        (["--sms", "all,16", "--busy", 0], [("0", ""), ("0", "16")]),
    ],
)
def test_they_are_filters(coopbench, made_up, filters, kept):
    assert conditions(coopbench("merge", made_up, *filters, "--format", "csv").rows) == kept
