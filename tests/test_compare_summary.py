"""What `coopbench compare` shows people first."""

import json
import re

import pytest

from support.program import ROOT
from support.results import run_row, save, sync_row

SIZES = (2**20, 2**20 + 1, 10**8 - 1, 10**8)
STANDARD = [ROOT / "results" / gpu / "standard.csv" for gpu in ("h100", "h200")]


def gpu(name, *medians, strategy="cub", **cells):
    return [run_row(strategy, n, time, device=name, **cells) for n, time in zip(SIZES, medians)]


@pytest.fixture
def compare(coopbench, tmp_path):
    def run(rows, *flags, form="table", **options):
        path = save(tmp_path / "rows.csv", rows)
        return coopbench("compare", path, *flags, "--format", form, **options)

    return run


def test_the_faster_gpu_is_named_first_whichever_is_the_baseline(compare):
    rows = gpu("A", 10, 10, 10, 10) + gpu("B", 5, 5, 5, 5)
    for baseline, speed in (("A", "2.00x"), ("B", "0.50x")):
        text = compare(rows, "--baseline", baseline).stdout
        assert text.startswith("B is 2.00x as fast as A")
        assert text.count(f"{speed}  {'faster' if baseline == 'A' else 'slower'}") == 4


def test_speeds_are_split_by_size_and_use_each_sides_fastest_shared_strategy(compare):
    rows = gpu("A", 10, 10, 40, 90) + gpu("A", 20, 20, 20, 20, strategy="ours")
    rows += gpu("B", 40, 40, 40, 40) + gpu("B", 10, 5, 2.5, 4, strategy="ours")
    rows += gpu("B", 1, 1, 1, 1, strategy="unshared")
    fastest, every = compare(rows, "--section", "sizes", form="csv").rows
    speeds = [float(fastest[band]) for band in ("small", "middle", "large", "overall")]
    assert speeds == pytest.approx([1, 4, 5, 80**0.25])
    assert (fastest["strategy"], fastest["count"]) == ("fastest", "4")
    assert (every["strategy"], every["count"]) == ("all", "8")
    assert float(every["small"]) == pytest.approx(0.5**0.5)


def test_a_noisy_case_stays_out_of_the_summary(compare):
    rows = gpu("A", 10, 10) + gpu("B", 5) + [run_row(n=SIZES[1], median=9e3, reach=9, device="B")]
    lines = compare(rows).stdout.splitlines()
    assert lines[0].startswith("B is 2.00x as fast as A")
    assert lines[2] == "Cases too noisy to count (over +/-50%): 1."


def test_a_wide_interval_that_is_clear_of_the_baseline_still_counts(compare):
    text = compare(gpu("A", 10) + gpu("B", 100, reach=0.6)).stdout
    assert text.startswith("A is 10.00x as fast as B")
    assert "noisy" not in text


def test_the_headline_splits_sizes(compare):
    text = compare(gpu("A", 10, 10, 10, 10) + gpu("B", 20, 10, 10, 5)).stdout
    assert text.splitlines()[:2] == [
        "B is about as fast as A overall:",
        "  0.50x up to n = 2^20, 1.00x at middle sizes, 2.00x from n = 1e8.",
    ]


def test_runs_of_one_model_are_judged_by_every_case_after_the_gate(compare):
    rows = gpu("A", 10, label="old") + gpu("A", 20, strategy="ours", label="old")
    rows += gpu("A", 10, label="new") + gpu("A", 80, strategy="ours", label="new")
    text = compare(rows, "--by", "label", "--fail-above", 5, status=1).stdout
    assert text.splitlines()[:2] == [
        "Regressions (over 5% slower, wrong or failing): 1.",
        "old is 2.00x as fast as new overall.",
    ]


def test_one_gpu_names_its_best_strategy_and_a_fleet_its_slow_cards(compare):
    rows = gpu("A", 10) + gpu("A", 20, strategy="slow") + gpu("A", 4, strategy="quick")
    assert compare(rows).stdout.startswith("quick is 2.50x as fast as cub overall.")
    fleet = [row for i in range(5) for row in gpu("A", 13 if i == 2 else 10, device_id=i)]
    assert compare(fleet, "--outliers").stdout.startswith("Of 5 cards, 1 is slow and 0 failed.")
    assert "--outliers finds slow cards" in compare(fleet).stdout


def test_the_largest_changes_each_way_and_every_failure_are_on_the_screen(compare):
    times = {n: 100 * 1.1 ** (n - 10) for n in range(1, 21)}
    rows = [run_row(n=n, median=100) for n in range(1, 31)]
    rows += [run_row(n=n, median=time, device="B") for n, time in times.items()]
    rows += [run_row(n=30, median=None, status="wrong", device="B")]
    text = compare(rows, "--fail-above", 5, status=1).stdout
    assert re.findall(r"f32, n = (\d+)", text) == ["1", "2", "3", "18", "19", "20"]
    assert "B is faster in 9, slower in 10 and level in 1." in text
    assert "Wrong answers or errors: 1, the first from cub on B." in text
    assert "and 3 more: --section regressions" in text
    assert "10 cases were not compared" in text


def test_of_many_sides_the_fastest_and_the_slowest_are_named(compare):
    rows = [row for name, time in zip("ABCD", (8, 4, 32, 2)) for row in gpu(name, time)]
    lines = compare(rows).stdout.splitlines()
    assert [line.removesuffix(" overall.") for line in lines[:2]] == [
        "D is 4.00x as fast as A",
        "A is 4.00x as fast as C",
    ]


def test_every_mechanism_counts_in_sync(compare):
    rows = [sync_row("grid", 100), sync_row("software", 10)]
    rows += [sync_row("grid", 25, device="B"), sync_row("software", 10, device="B")]
    assert compare(rows).stdout.startswith("B is 2.00x as fast as GPU A overall.\n")


def test_two_real_gpus_fit_one_screen(coopbench):
    text = coopbench("compare", *STANDARD, "--format", "table").stdout
    lines = text.splitlines()
    assert re.match(r"NVIDIA H200 is 1\.\d\dx as fast as NVIDIA H100", text)
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    everything = coopbench("compare", *STANDARD, "--format", "table", "--section", "all").stdout
    assert len(everything.splitlines()) > 1400


def test_json_has_the_summary_only_on_request(compare):
    rows = gpu("A", 10) + gpu("B", 5)
    usual = list(json.loads(compare(rows, form="json").stdout))
    assert usual == ["schema", "cases", "unmatched", "best", "crossovers", "means", "warnings"]
    whole = json.loads(compare(rows, "--section", "all", form="json").stdout)
    assert set(whole) - set(usual) == {"sizes", "changes"}


@pytest.mark.parametrize(
    ("name", "shown"), [("# B", r"\# B"), ("1. B", r"1\. B"), ("B\n# C", "B # C")]
)
def test_a_sides_name_stays_text_at_the_start_of_markdown(compare, name, shown):
    text = compare(gpu("A", 10) + gpu(name, 5), form="markdown").stdout
    assert text.startswith(f"{shown} is 2.00x as fast as A")
