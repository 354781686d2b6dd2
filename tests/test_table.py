"""The table that people read, on saved rows whose right reading is known."""

import re

import pytest

from support.results import FORMATS, run_row, save, sync_row, to_csv


@pytest.fixture
def table(coopbench):
    def show(*rows):
        return coopbench("merge", "-", "--format", "table", input=to_csv(rows)).stdout

    return show


def timed(strategy, median, **cells):
    return run_row(strategy, median=median, reach=0.001, **cells)


def cells_under(text, heading):
    """The words that end or start where the heading does."""
    head, *lines = text[text.index("strategy") :].splitlines()
    start = head.index(heading)
    edges = (start, start + len(heading))
    rows = (line for line in lines if re.search(r" (ok|skipped|WRONG)\b", line))
    words = (word for line in rows for word in re.finditer(r"\S+", line))
    return [word[0] for word in words if word.start() == edges[0] or word.end() == edges[1]]


def test_rows_are_sorted_by_time_and_those_without_one_come_last(table):
    wrong = run_row("broken", median=None, status="wrong")
    text = table(timed("slow", 100), wrong, timed("b", 9), timed("a", 9), timed("middle", 20))
    assert cells_under(text, "strategy") == ["b", "a", "middle", "slow", "broken"]
    assert cells_under(text, "status") == ["ok"] * 4 + ["WRONG"]


def test_a_close_race_ends_with_its_lesson(table):
    limits = {"pct_peak": 92, "pct_ceiling": 98, "result": 42}
    times = {"a": 100, "b": 100.3, "c": 101.9, "d": 102.1}
    text = table(*(timed(name, time, **limits) for name, time in times.items()))
    assert text.splitlines()[-5:] == [
        "+/-: 95% interval. peak: % of the memory's rated GB/s. "
        "ceiling: % of a bare read and write's speed.",
        "Result: 42.",
        "Winner: a, 1.003x as fast as b.",
        "3 of the 4 are within 2% of each other, so the choice among them hardly matters.",
        "The fastest runs at 98% of what the memory allows (the ceiling).",
    ]


@pytest.mark.parametrize(
    ("cells", "ending"),
    [
        ({"pct_peak": 2}, "the ceiling. At this size latency sets the time, not bandwidth."),
        ({"pct_peak": 70, "cache": "warm"}, "80% of the ceiling."),
        ({"pct_peak": 120}, "80% of the ceiling."),
        ({}, "80% of the ceiling."),
    ],
)
def test_memory_is_blamed_only_where_the_ceiling_nears_its_peak(table, cells, ending):
    assert table(timed("a", 5, pct_ceiling=80, **cells)).rstrip().endswith(ending)


def test_two_close_candidates_are_both(table):
    assert "Both are within 2% of each other" in table(timed("a", 10), timed("b", 10.1))


def test_auto_beside_its_pick_is_no_close_race(table):
    text = table(timed("auto", 10, picked="a"), timed("a", 10), timed("b", 20))
    assert "Winner: a, 2.00x" in text
    assert "within 2%" not in text


def test_one_kernel_in_two_launch_modes_is_no_close_race(table):
    assert "within 2%" not in table(timed("a", 10), timed("a", 10, launch="graph"), timed("b", 20))


def test_labels_and_files_keep_their_races_apart(coopbench, tmp_path):
    path = save(tmp_path / "a.csv", [timed("a", 1, label="p1", op="argmax", result=7)])
    text = coopbench("merge", path, path, "--format", "table").stdout
    assert text.count("cold cache, label p1") == text.count("Result: index 7.") == 2


def test_results_that_differ_are_shown_as_a_range(table):
    text = table(timed("a", 1, result=1.5), timed("b", 2, result=1.25), timed("c", 3, result=1.3))
    assert "Result: 1.25 to 1.5," in text
    assert "Result (last output): 7." in table(timed("a", 1, result=7, algo="inclusive-scan"))


def test_a_shared_remark_stands_once_and_the_others_stay_on_their_rows(table):
    skipped = run_row("c", median=None, status="skipped", note="fits in L2")
    rows = timed("a", 1, note="picked b; fits in L2"), timed("b", 2, note="fits in L2; fits")
    lines = table(*rows, skipped).splitlines()
    notes = [re.split(" (?:ok|skipped) +", line)[1] for line in lines[4:7]]
    assert notes == ["picked b", "fits", "fits in L2"]
    assert lines[7] == "Every timed row: fits in L2."


def test_a_sweep_has_its_legend_once(table):
    text = table(*(timed("a", 1, n=n) for n in (1, 2, 3)))
    assert (text.count("strategy"), text.count("+/-:")) == (3, 1)


def test_steps_show_the_time_of_each_and_launch_modes_share_a_verdict(table):
    times = {("a", "stream"): 300, ("b", "stream"): 200, ("a", "graph"): 100, ("b", "graph"): 400}
    figures = {"steps": 50, "gbps": 1.4, "pct_peak": 0.04, "pct_ceiling": 3}
    text = table(*(timed(s, time, launch=mode, **figures) for (s, mode), time in times.items()))
    assert cells_under(text, "us/step") == ["2.00", "4.00", "6.00", "8.00"]
    assert cells_under(text, "launch") == ["graph", "stream", "stream", "graph"]
    assert not re.search("GB/s|peak|ceiling", text)
    assert text.splitlines()[-3:] == [
        "Winner: a (graph), 2.00x as fast as b (stream).",
        "a gains most from a graph: it is 3.00x as fast as on a stream.",
        "The fastest takes 2.00 us for each of the 50 steps.",
    ]


def test_a_noisy_row_is_named_and_a_long_tie_is_cut_short(table):
    tied = [timed("s", 10, block_asked=32 * i) for i in range(1, 31)]
    text = " ".join(table(run_row("noisy", median=10, reach=470), *tied).split())
    assert "Too noisy to judge (over +/-50%): noisy." in text
    assert "s block 96 and 27 more (their intervals overlap)" in text
    assert "All 30 are within 2%" in text


def test_sync_rows_keep_their_order_and_have_no_verdict(table):
    lines = table(sync_row("grid", 900), sync_row("software", 100, note="two")).splitlines()
    assert [line.split()[0] for line in lines[2:]] == ["mechanism", "grid", "software", "+/-:"]
    assert lines[4].endswith("ok  two")


@pytest.mark.parametrize("name", ["run-1-h100.csv", "sync-1-h100.csv"])
def test_real_results_fit_the_line(coopbench, name):
    lines = coopbench("merge", FORMATS / name, "--format", "table").stdout.splitlines()
    assert len(lines) > 40
    assert max(map(len, lines)) <= 100
