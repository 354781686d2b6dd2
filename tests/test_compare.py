"""`coopbench compare`, on made-up times whose right answers are known."""

import json

import pytest

from support.program import read_csv
from support.results import FORMATS, run_row, save, sync_row, to_csv


@pytest.fixture
def compare(coopbench, tmp_path):
    """Each list among the arguments becomes a file: a.csv, b.csv and so on."""

    def run(*args, form="json", **options):
        names = (f"{letter}.csv" for letter in "abcdefghijklmnop")
        args = [save(tmp_path / next(names), a).name if isinstance(a, list) else a for a in args]
        result = coopbench("compare", *args, "--format", form, cwd=tmp_path, **options)
        if form == "json" and result.stdout:
            result.report = json.loads(result.stdout)
        return result

    return run


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def sweep(*medians, strategy="cub", **cells):
    return [run_row(strategy, 1000 * (i + 1), median, **cells) for i, median in enumerate(medians)]


def test_verdicts_come_from_the_intervals(compare):
    report = compare(sweep(100, 100, 100), sweep(50, 101.5, 400, device="GPU B")).report
    assert pick(report["cases"], "n", "side", "baseline", "ratio", "verdict") == [
        (1000, "GPU B", "GPU A", 0.5, "faster"),
        (2000, "GPU B", "GPU A", 1.015, "same"),
        (3000, "GPU B", "GPU A", 4, "slower"),
    ]
    overall = report["means"][-1]
    assert pick([overall], "strategy", "faster", "slower", "same") == [("all", 1, 1, 1)]
    assert overall["ratio"] == pytest.approx((0.5 * 1.015 * 4) ** (1 / 3))


@pytest.mark.parametrize(("before", "after"), [(5, 31), (31, 5), (1, 1)])
def test_too_few_samples_give_no_verdict_and_no_way_through_the_gate(compare, before, after):
    files = (sweep(100, 100, 100, samples=before), sweep(50, 104, 200, samples=after))
    report = compare(*files, "--fail-above", 5, status=1).report
    assert pick(report["cases"], "verdict") == [("unsure",)] * 3
    assert pick(report["means"][-1:], "faster", "slower", "same", "unsure") == [(0, 0, 0, 3)]
    assert pick(report["regressions"], "n", "verdict") == [(3000, "unsure")]
    assert "fewer than 6 samples" in report["warnings"][0]


@pytest.mark.parametrize(("samples", "repeats", "judged"), [(5, 1, 0), (6, 1, 1), (3, 2, 1)])
def test_winners_need_six_samples_in_all(compare, samples, repeats, judged):
    rows = sweep(10, 40, samples=samples) + sweep(20, 20, strategy="atomic", samples=samples)
    report = compare(rows * repeats).report
    assert [row["tied_with"] is None for row in report["best"]] == [judged] * 2
    assert len(report["crossovers"]) == judged


def test_devices_in_one_file_and_the_choice_of_baseline(compare):
    rows = sweep(100) + sweep(50, device="GPU B")
    assert pick(compare(rows).report["cases"], "side", "ratio") == [("GPU B", 0.5)]
    chosen = compare(rows, "--baseline", "gpu b").report
    assert pick(chosen["cases"], "side", "ratio") == [("GPU A", 2)]
    assert "'GPU C'" in compare(rows, "--baseline", "GPU C", status=2).stderr


def test_only_a_shape_that_was_asked_for_is_part_of_the_case(compare):
    first = [run_row(grid=132), run_row(block=64, block_asked=64)]
    second = [run_row(grid=264), run_row(block=128, block_asked=128)]
    report = compare(first, second).report
    assert pick(report["cases"], "block_asked") == [(None,)]
    assert pick(report["unmatched"], "block_asked", "reason") == [
        (64, "only in a.csv"),
        (128, "only in b.csv"),
    ]


def test_one_file_compares_strategies_with_cub(compare):
    rows = sweep(50, strategy="grid-sync") + sweep(100) + sweep(200, strategy="atomic")
    assert pick(compare(rows).report["cases"], "strategy", "baseline", "ratio") == [
        ("grid-sync", "cub", 0.5),
        ("atomic", "cub", 2),
    ]
    assert pick(compare(rows, "--baseline", "atomic").report["cases"], "ratio") == [(0.25,), (0.5,)]


def test_best_strategies_and_crossovers_ignore_noise_and_auto(compare):
    ours = (5, 20.1, 29.9, 80)
    rows = sweep(10, 20, 30, 40) + sweep(*ours, strategy="grid-sync")
    rows += sweep(4.99, strategy="auto", picked="grid-sync")
    report = compare(rows[::-1]).report
    assert pick(report["best"], "n", "best", "tied_with") == [
        (1000, "grid-sync", None),
        (2000, "cub", "grid-sync"),
        (3000, "grid-sync", "cub"),
        (4000, "cub", None),
    ]
    assert pick(report["crossovers"], "before", "up_to_n", "after", "from_n") == [
        ("grid-sync", 3000, "cub", 4000)
    ]


def test_a_lead_that_was_only_a_tie_makes_no_crossover(compare):
    rows = sweep(10, 20, 30, 40) + sweep(10.01, 20.01, 15, 80, strategy="atomic")
    assert pick(compare(rows).report["crossovers"], "before", "after") == [("atomic", "cub")]


def test_each_mechanism_has_one_mean(compare):
    rows = [sync_row("grid"), sync_row("software")]
    rows += [sync_row(name, scope="kernel") for name in ("launch", "graph")]
    assert pick(compare(rows).report["means"], "mechanism") == [("software",), ("graph",)]


def test_auto_is_best_where_its_pick_did_not_race(compare):
    rows = sweep(10, 20) + sweep(12, strategy="atomic")
    rows += sweep(5, 19.9, strategy="auto", picked="grid-sync")
    best = compare(rows).report["best"]
    assert pick(best, "best", "tied_with") == [("auto", None), ("auto", "cub")]


@pytest.mark.parametrize(
    ("after", "status"),
    [
        (sweep(100, 104), 0),
        (sweep(100, 106), 1),
        (sweep(100, 120, reach=0.3), 0),
        (sweep(100), 0),
        ([*sweep(100), run_row(n=2000, median=None, status="error")], 1),
        ([*sweep(100, 100), run_row(n=5, median=None, status="wrong")], 1),
        (sweep(100, 100) + sweep(None, status="wrong"), 1),
        (sweep(100, dtype="i8"), 2),
        (sweep(None, None, status="skipped"), 2),
        (sweep(None, None), 2),
    ],
)
def test_the_gate(compare, after, status):
    report = compare(sweep(100, 100), after, "--fail-above", "5%", status=status).report
    assert len(report["regressions"]) == (status == 1)


def test_the_gate_fails_a_side_that_it_cannot_judge(compare):
    files = (sweep(100), sweep(100), sweep(100, dtype="i8"))
    assert "c.csv" in compare(*files, "--fail-above", 5, status=2).stderr
    assert pick(compare(*files).report["unmatched"], "reason") == [
        ("missing from c.csv",),
        ("only in c.csv, not a.csv",),
    ]


def test_each_card_of_a_node_meets_its_earlier_self(compare):
    node = sweep(100) + sweep(300, device_id=1)
    report = compare(node, node, "--fail-above", 5).report
    assert pick(report["cases"], "side", "baseline", "ratio") == [
        ("b.csv node1 0", "a.csv node1 0", 1),
        ("b.csv node1 1", "a.csv node1 1", 1),
    ]


@pytest.mark.parametrize("present", [(0,), (0, 1), (1, 2)])
def test_a_card_that_left_the_node_is_named_and_stops_the_gate(compare, present):
    node = [run_row(median=100 * (card + 1), device_id=card) for card in range(3)]
    after = [node[card] for card in present]
    lost = [f"a.csv node1 {card}" for card in range(3) if card not in present]
    report = compare(node, after).report
    assert pick(report["cases"], "ratio") == [(1,)] * len(present)
    assert pick(report["unmatched"], "reason") == [(f"only in {name}",) for name in lost]
    assert lost[0] in compare(node, after, "--fail-above", 5, status=2).stderr


def test_other_methods_warn_and_match_only_on_request(compare):
    files = (sweep(100, version="1.0"), sweep(50, cache="warm", version="1.1"))
    refused = compare(*files, status=2).stderr
    assert "cache is cold in a.csv but warm in b.csv" in refused
    assert "nothing matched" in refused
    report = compare(*files, "--ignore", "cache").report
    assert (pick(report["cases"], "ratio"), len(report["warnings"])) == ([(0.5,)], 2)


def test_repeats_are_pooled_unless_labels_part_them(compare):
    repeats = sweep(90, label="old") + sweep(180, label="new") + sweep(100, label="old")
    pooled = compare(sweep(150), repeats)
    assert pick(pooled.report["cases"], "median_us", "verdict") == [(100, "same")]
    assert "pooled" in pooled.stderr
    parted = compare(repeats, "--by", "label").report
    assert pick(parted["cases"], "side", "baseline_us") == [("new", 95)]


def test_sync_results_match_by_blocks_per_sm(compare):
    first = [sync_row("grid", 1000), sync_row("software", 800)]
    second = [sync_row("grid", 2000, grid=108, device="GPU B")]
    cases = compare(first, second).report["cases"]
    assert pick(cases, "mechanism", "median_ns", "ratio") == [("grid", 2000, 2)]
    assert pick(compare(first).report["cases"], "mechanism", "ratio") == [("software", 0.8)]


def cluster(*factors, **cells):
    return [
        row
        for i, factor in enumerate(factors)
        for row in sweep(10 * factor, 100 * factor, host=f"node{i}", **cells)
    ]


def verdicts(result):
    return {(card["host"], card["verdict"]) for card in result.report["cards"]} - {
        (f"node{i}", "ok") for i in range(10)
    }


def test_outliers_are_judged_within_their_model(compare):
    healthy = cluster(1, 1.01, 0.985, 1.03, 1) + cluster(3, 3.05, device="GPU B")
    assert verdicts(compare(healthy, "--outliers", "--fail-above", 0)) == set()
    sick = cluster(1, 1.01, 1.12, 0.7, 1) + cluster(9, device="GPU C")
    assert verdicts(compare(sick, "--outliers")) == {("node2", "slow"), ("node0", "no peers")}
    compare(sick, "--outliers", "--fail-above", 10, status=1)
    compare(sick, "--outliers", "--fail-above", 20)
    assert verdicts(compare(cluster(1, 1, 1.12), "--outliers", "--spread", 15)) == set()
    assert "nothing matched" in compare(cluster(1), "--outliers", status=2).stderr


def test_outliers_include_a_card_that_is_wrong_or_slow_at_large_sizes_only(compare):
    cards = [sweep(1, 2, 3, 100, host=f"node{i}") for i in range(3)]
    cards += [sweep(1, 2, 3, 112, host="memory"), sweep(None, host="bits", status="wrong")]
    assert verdicts(compare(*cards, "--outliers")) == {("memory", "slow"), ("bits", "failed")}


def test_outliers_name_a_card_that_lacks_cases(compare):
    rows = cluster(1, 1, 1) + sweep(10, host="died") + sweep(None, host="full", status="skipped")
    assert compare(rows, "--outliers").report["warnings"] == [
        "full 0 is judged on only 0 of the 2 cases that are usual for its model",
        "died 0 is judged on only 1 of the 2 cases that are usual for its model",
    ]
    assert compare(cluster(1, 1, 1), "--outliers").report["warnings"] == []


def test_every_format_keeps_text_as_text(compare):
    files = (sweep(100, 100), sweep(50, device="=B|<i>\x1b[2J"))
    as_csv = compare(*files, form="csv")
    assert pick(as_csv.rows, "side", "ratio") == [("'=B|<i>\x1b[2J", "0.5")]
    assert "only in GPU A" in as_csv.stderr
    table = compare(*files, form="table").stdout
    assert "2.00x  faster" in table
    assert "\x1b" not in table
    markdown = compare(*files, form="markdown").stdout
    assert r"=B\|\<i\>" in markdown
    assert "|   2.00x | faster  |" in markdown
    means = compare(*files, "--section", "means", form="csv").rows
    assert pick(means, "strategy", "ratio") == [("cub", "0.5"), ("all", "0.5")]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((), "at least one"),
        ((sweep(1),), "nothing matched"),
        ((sweep(1), "--by", "file"), "one side"),
        ((sweep(1), "--fail-above", "-1"), "'-1'"),
        ((sweep(1), "--fail-above", "5x"), "'5x'"),
        ((sweep(1), "--spread", "5"), "--outliers"),
        ((sweep(1), "--section", "cards"), "--outliers"),
        ((sweep(1), [sync_row()]), "--schema"),
    ],
)
def test_refusals(compare, args, message):
    assert message in compare(*args, status=2).stderr


@pytest.mark.parametrize("flags", [(), ("--schema", "run")])
def test_a_file_without_rows_never_passes(compare, flags):
    header = to_csv(sweep(1)).splitlines()[0]
    assert "has no rows" in compare(sweep(1), sweep(1), "-", *flags, input=header, status=2).stderr


SAMPLES = FORMATS / "compare-1"
TWO_GPUS = ("input-h200.csv", "input-h100.csv")


@pytest.mark.parametrize(
    ("sample", "files"), [("gpus.csv", TWO_GPUS), ("sync.csv", ["input-sync.csv"])]
)
def test_csv_starts_with_the_released_columns_and_values(coopbench, sample, files):
    released = read_csv(SAMPLES / sample)
    rows = coopbench.rows("compare", *files, cwd=SAMPLES)
    assert [list(row.items())[: len(released[0])] for row in rows] == [
        list(row.items()) for row in released
    ]


@pytest.mark.parametrize(
    ("sample", "args", "status"),
    [
        ("gpus.json", (*TWO_GPUS, "--fail-above", 2), 1),
        ("outliers.json", (*TWO_GPUS[::-1], "--outliers"), 2),
    ],
)
def test_json_keeps_the_released_sections_columns_and_values(coopbench, sample, args, status):
    released = json.loads((SAMPLES / sample).read_text())
    for row in released.get("best", []):
        if row["steps"] == 100:  # the release left `auto` out, though its pick had not raced
            row["tied_with"] = "auto"
    result = coopbench("compare", *args, "--format", "json", cwd=SAMPLES, status=status)
    report = json.loads(result.stdout)
    assert report["schema"] == released.pop("schema") == "compare/1"
    assert report["warnings"] == released.pop("warnings")
    for name, rows in released.items():
        assert rows, name
        for old, new in zip(rows, report[name], strict=True):
            assert [item for item in new.items() if item[0] in old] == list(old.items())
