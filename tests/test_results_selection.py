"""Folders and filters, which compare, merge, plot and report share."""

import os

import pytest

from support.results import run_row, save, sync_row, to_csv

COMMANDS = [("merge",), ("compare",), ("plot", "-o", "x.svg"), ("report", "-o", "x.html")]


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    """Two models, each measured on several cards."""
    monkeypatch.chdir(tmp_path)
    files = {
        "all/a/1.csv": [run_row(n=1, median=10), run_row("ours", n=1, median=5)],
        "all/a/deep/2.CSV": [run_row(n=2, median=10, device_id=1, dtype="i32", label="second try")],
        "all/a/sync.csv": [sync_row()],
        "all/b/1.csv": [run_row(n=1, median=5, device="GPU B", host="node_2", bytes=4)],
        "all/b/2.csv": [run_row(n=2, median=2, device="GPU B", device_id=7, dtype="i32")],
        "all/b/sync.csv": [sync_row(median=2201, device="GPU B")],
        "all/a/notes.txt": "not results",
        "all/a/.~lock.1.csv": "not results",
        "all/.git/old.csv": "not results",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        save(tmp_path / name, content)
    os.symlink("..", "all/a/deep/loop")


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_a_folder_stands_for_its_results_files_in_order(coopbench):
    files = ["all/a/1.csv", "all/a/deep/2.CSV", "all/b/1.csv", "all/b/2.csv"]
    assert coopbench("merge", "all", "--schema", "run").stdout == coopbench("merge", *files).stdout
    assert "--schema" in coopbench("merge", "all", status=2).stderr


def test_files_that_are_not_results_are_passed_over_aloud(coopbench, tmp_path):
    expected = coopbench("compare", "all/a", "all/b").stdout
    strays = {"cmp.csv": expected, "empty.csv": "", "meta.json": '{"job": 7}'}
    strays["died.csv"] = to_csv([run_row()]).splitlines()[0]
    for name, content in strays.items():
        save(tmp_path / "all/a" / name, content)
    result = coopbench("compare", "all/a", "all/b")
    assert result.stdout == expected
    assert [name for name in strays if name not in result.stderr] == []
    assert "died.csv" in coopbench("compare", "all/a", "all/b", "--fail-above", 5, status=2).stderr
    save(tmp_path / "all/a/cut.csv", to_csv([run_row()])[:-40])
    assert "cut short" in coopbench("compare", "all/a", "all/b", status=4).stderr


def test_a_gate_does_not_take_its_baseline_from_the_order_of_names(coopbench):
    assert "needs --baseline" in coopbench("compare", "all", "--fail-above", 5, status=2).stderr
    coopbench("compare", "all", "--fail-above", 5, "--baseline", "all/a")
    coopbench("compare", "all", "--fail-above", 5, "--baseline", "all/b", status=1)


def test_a_whole_name_can_be_told_from_a_part(coopbench):
    text = to_csv([run_row(label=label) for label in ("v1", "v10", "")])
    loose = coopbench("merge", "-", "--label", "v1", input=text)
    assert pick(loose.rows, "label") == [("v1",), ("v10",)]
    assert "'^v1$'" in loose.stderr
    for label in ("v1", ""):
        exact = coopbench("merge", "-", "--label", f"^{label}$", input=text)
        assert (pick(exact.rows, "label"), exact.stderr) == ([(label,)], "")


def test_merge_does_not_read_the_file_that_it_is_writing(coopbench, tmp_path):
    with (tmp_path / "all/b/joined.csv").open("w") as out:
        coopbench("merge", "all/b", "--schema", "run", stdout=out)
    assert len(coopbench.rows("merge", "all/b/joined.csv")) == 2


@pytest.mark.parametrize("operands", [["all/a", "all/b/"], ["all"]])
def test_a_folder_is_one_side_with_its_cards_pooled(coopbench, operands):
    result = coopbench("compare", *operands)
    assert pick(result.rows, "n", "side", "baseline", "ratio") == [
        ("1", "GPU B", "GPU A", "0.5"),
        ("2", "GPU B", "GPU A", "0.2"),
    ]
    assert "--schema sync compares those" in result.stderr
    for flags in (["--schema", "sync"], ["--mechanism", "grid"]):
        assert pick(coopbench.rows("compare", *operands, *flags), "ratio") == [("2",)]


def test_cards_that_are_in_two_folders_meet_themselves(coopbench, tmp_path):
    for folder, medians in {"before": (10, 30), "after": (10, 36)}.items():
        (tmp_path / folder).mkdir()
        for card, median in enumerate(medians):
            save(tmp_path / folder / f"{card}.csv", [sync_row(median=median, device_id=card)])
    rows = coopbench.rows("compare", "before", "after", "--fail-above", 5, status=1)
    assert pick(rows, "side", "baseline", "ratio") == [
        ("after node1 0", "before node1 0", "1"),
        ("after node1 1", "before node1 1", "1.2"),
    ]
    cards = coopbench.rows("compare", "--outliers", "after")
    assert pick(cards, "device_id", "verdict") == [("1", "slow"), ("0", "ok")]


@pytest.mark.parametrize(
    ("flags", "medians"),
    [
        (["-t", "int"], ["10", "2"]),
        (["-n", "2..64", "-d", "gpu b"], ["2"]),
        (["-s", "OURS"], ["5"]),
        (["-s", "all", "-a", "all", "-n", 1], ["10", "5", "5"]),
        (["-s", "ours", "-s", "all", "-t", "all", "-t", "i32", "-n", 1], ["10", "5", "5"]),
        (["--host", "NODE-2", "--steps", 1], ["5"]),
        (["--label", "try", "--schema", "run"], ["10"]),
    ],
)
def test_filters_keep_the_rows_that_pass_them_all(coopbench, flags, medians):
    assert [row["median_us"] for row in coopbench.rows("merge", "all", *flags)] == medians


def test_a_filter_on_strategies_keeps_their_baseline(coopbench):
    rows = coopbench.rows("compare", "all/a/1.csv", "-s", "ours")
    assert pick(rows, "strategy", "baseline", "ratio") == [("ours", "cub", "0.5")]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_refuses_alike(coopbench, tmp_path, command):
    refusals = {
        ("-s", "cub,our"): "no row has strategy 'our'; the files have cub, ours",
        ("-n", 1, "-t", "i32"): "no row matches all the filters together",
        ("-t", "f31"): "unknown dtype 'f31'",
    }
    for flags, message in refusals.items():
        assert message in coopbench(*command, "all", *flags, status=2).stderr
    (tmp_path / "empty").mkdir()
    assert "folder empty holds no" in coopbench(*command, "all", "empty", status=4).stderr


@pytest.mark.parametrize("command", COMMANDS[2:])
def test_pictures_take_folders_and_filters(coopbench, tmp_path, command):
    coopbench(*command, "all", "-d", "GPU B")
    text = (tmp_path / command[-1]).read_text()
    assert "GPU B" in text
    assert "GPU A" not in text
