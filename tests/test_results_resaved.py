"""Files that R or pandas has read and saved again."""

import csv

import pandas as pd
import pytest

from support.program import read_csv
from support.results import run_row, save, sync_row, to_csv

RUN = ("--device", "cpu", "-s", "grid-sync", "-n", "8,16", "--reps", 1, "--cache", "warm")


@pytest.mark.parametrize("spelling", ["NA", "nan", "None", "#N/A"])
def test_a_word_for_empty_is_empty_in_text_columns_too(coopbench, tmp_path, spelling):
    path = tmp_path / "run.csv"
    clean = coopbench(*RUN, "-o", path).stdout
    save(path, [{name: cell or spelling for name, cell in row.items()} for row in read_csv(path)])
    assert coopbench("merge", path).stdout == clean
    assert coopbench.rows(*RUN, "-o", path, "--resume") == []


@pytest.mark.parametrize("label", ["NA", "None", "nan"])
def test_such_a_word_is_still_a_label_in_our_own_files(coopbench, tmp_path, label):
    run = (*RUN, "--label", label, "-o", tmp_path / "run.csv")
    coopbench(*run)
    assert [row["label"] for row in coopbench.rows("merge", run[-1])] == [label] * 2
    assert coopbench.rows(*run, "--resume") == []


@pytest.mark.parametrize(
    ("note", "quoting", "label"),
    [("", csv.QUOTE_MINIMAL, "NA"), ("", csv.QUOTE_ALL, ""), ("NA", csv.QUOTE_MINIMAL, "")],
)
def test_a_row_with_every_number_is_read_by_its_other_signs(coopbench, note, quoting, label):
    numbers = {"samples": 9, "cycles": 1, "sm_count": 1, "sm_clock_mhz": 1, "l2_bytes": 1}
    text = to_csv([sync_row(label="NA", note=note, **numbers)], quoting=quoting)
    assert coopbench.rows("merge", "-", input=text)[0]["label"] == label


def test_only_the_files_own_word_for_empty_is_empty(coopbench):
    text = to_csv([run_row(label="None", grid="NA", cub_version="NA")])
    [row] = coopbench.rows("merge", "-", input=text)
    assert (row["label"], row["cub_version"]) == ("None", "")


@pytest.mark.parametrize(
    ("label", "saved"), [("007", "7"), ("1.10", "1.1"), ("TRUE", "True"), ("NA", "")]
)
def test_resume_says_first_why_a_rewritten_label_does_not_match(coopbench, tmp_path, label, saved):
    path = tmp_path / "run.csv"
    coopbench(*RUN, "--label", label, "-o", path)
    pd.read_csv(path).to_csv(path, index=False)
    assert coopbench.rows(*RUN, f"--label={saved}", "-o", path, "--resume") == []
    with (tmp_path / "both").open("w") as both:
        coopbench(*RUN, "--label", label, "-o", path, "--resume", "-q", stdout=both, stderr=both)
    warning, _header, *rows = (tmp_path / "both").read_text().splitlines()
    assert f"have label '{saved}' where this run has '{label}'" in warning
    assert len(rows) == 2
