"""The one reader, seen through `coopbench merge`."""

import csv
import gzip
import io
import json
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.program import ROOT, read_csv
from support.results import FIRST_RUN_COLUMNS, FORMATS, RUN_COLUMNS, run_row, save, sync_row, to_csv

ROWS = [
    run_row("cub", 1024, 2.125, gbps="1.929", bytes=4100, result="-3.5"),
    run_row("grid-sync", 1048576, 1234.5, max_rel_error="1.5e-08", label="Zürich, µ"),
    run_row("pipeline", 100_000_000, None, status="skipped", note='no "reduce"\nhere'),
]
CLEAN = to_csv(ROWS)
HEADER, BODY = CLEAN.split("\n", 1)
NUMBER = re.compile(r"-?\d+(\.\d+)?(e-\d+)?")


def respelled(spell, **dialect):
    rows = [{k: spell(v) if NUMBER.fullmatch(v) else v for k, v in row.items()} for row in ROWS]
    return to_csv(rows, **dialect)


def grouped(number, thousands, mark):
    whole, point, fraction = number.partition(".")
    return f"{int(whole):,}".replace(",", thousands) + (mark + fraction if point else "")


FORMS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": to_csv(ROWS, lineterminator="\r\n"),
    "cr": to_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be-unmarked": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "tabs": to_csv(ROWS, delimiter="\t"),
    "semicolons": "sep=;\n" + to_csv(ROWS, delimiter=";"),
    "decimal-commas": respelled(lambda v: v.replace(".", ","), delimiter=";"),
    "quoted-decimal-commas": respelled(lambda v: v.replace(".", ",")),
    "thousands-commas": respelled(lambda v: grouped(v, ",", ".")),
    "thousands-points": respelled(lambda v: grouped(v, ".", ","), delimiter=";"),
    "thousands-spaces": respelled(lambda v: grouped(v, "\u202f", ","), delimiter=";"),
    "scientific": CLEAN.replace("100000000", "1.00E+08").replace("1048576", "1.048576E+06"),
    "whole-with-point": CLEAN.replace(",1024,", ",1024.0,").replace(",9.0,", ",9,"),
    "header-words": HEADER.replace("_", " ").title().replace(" Us", " (µs)") + "\n" + BODY,
    "upper-case-values": CLEAN.replace("reduce,sum,f32", "Reduce, SUM ,F32"),
    "reordered": to_csv([dict(reversed(row.items())) for row in ROWS]),
    "empty-rows": f"\n{HEADER}\n,,,,\n\n{BODY}  \n\n",
    "empty-column": to_csv([row | {"": ""} for row in ROWS]),
    "title": 'Our "new" node, March,,\n\n' + CLEAN,
    "repeated-header": to_csv(ROWS[:1]) + "\ufeff" + to_csv(ROWS[1:]),
    "cat-without-line-end": to_csv(ROWS[:2])[:-1] + to_csv(ROWS[2:]),
    "cat-without-line-end-bom": to_csv(ROWS[:2])[:-1] + "\ufeff" + to_csv(ROWS[2:]),
    "cat-without-line-end-or-rows": CLEAN[:-1] + HEADER,
    "cat-of-two-forms": to_csv(ROWS[:1]) + "Second\n" + to_csv(ROWS[1:], delimiter=";"),
    "no-final-newline": CLEAN[:-1],
    "final-empty-cells-dropped": CLEAN.replace(",,,,\n", "\n"),
    "na": CLEAN.replace(",,,,\n", ",NA,NA,NA,NA\n"),
    "json": json.dumps([{k: v or None for k, v in row.items()} for row in ROWS], indent=1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_file(coopbench, tmp_path, form):
    result = coopbench("merge", save(tmp_path / "in.csv", FORMS[form]))
    assert (result.stdout, result.stderr) == (CLEAN, "")


def one_row(**cells):
    return to_csv([run_row() | cells])


DAMAGE = {
    "cut": (one_row()[:-30], ":2: the last row is cut short"),
    "cut-in-first-cell": (one_row() + "ru", ":3: the last row is cut short"),
    "cut-in-quote": (CLEAN[: CLEAN.index("here")], ":4: a quote is never closed"),
    "cut-then-cat": (one_row() + "run/1,red\n" + one_row(), ":3: the row is cut short"),
    "cut-into-header": (one_row() + "run/1,red" + one_row(), ":3: a row runs into a header"),
    "after-multiline-cell": (CLEAN + "Total,3\n", ":6: the row is cut short"),
    "unquoted-comma": (one_row()[:-1] + ",7\n", f":2: the row has {len(RUN_COLUMNS) + 1} cells"),
    "rounded-power": (one_row(n="1.05E+06"), ":2: n is '1.05E+06', which looks rounded"),
    "rounded-to-zero": (one_row(n="2.10E+06"), ":2: n is '2.10E+06', which looks rounded"),
    "rounded-by-bytes": (one_row(n="1.00E+08", bytes=400000008), "looks rounded"),
    "rounded-seed": (one_row(seed="1.23457E+18"), ":2: seed is '1.23457E+18'"),
    "ambiguous": (to_csv([run_row(n="1.000", median=5, reach=0)]), "thousands or decimals"),
    "fraction": (one_row(n="10.5"), ":2: n is '10.5', which is not a whole number"),
    "overflow": (one_row(n=2**64), "not a whole number"),
    "error-cell": (one_row(median_us="#DIV/0!"), ":2: median_us is '#DIV/0!', which is not a"),
    "lost-median": (one_row(median_us=""), ":2: median_us is empty"),
    "negative": (one_row(median_us="-3"), "cannot be negative"),
    "no-n": (one_row(n=""), ":2: n is empty"),
    "dtype": (one_row(dtype="f31"), ":2: dtype is 'f31'"),
    "later-schema": (one_row(schema="run/2"), "a later coopbench"),
    "lacks-column": (CLEAN.replace(",n,", ",size,"), ":1: the header lacks the column n"),
    "doubled-column": (CLEAN.replace(",op,", ",N,"), ":1: the header names the column n twice"),
    "rows-before-header": (BODY + CLEAN, ":1: no header"),
    "foreign": ("a,b\n1,2\n", ":1: no header"),
    "empty": ("", " is empty"),
    "zero-byte": (one_row(note="a\0b"), ":2: a zero byte"),
    "endless-row": (one_row() + "x" * (6 << 20), ":3: the row is longer than the limit"),
    "workbook": (b"PK\3\4....", "save it as CSV"),
    "gzip": (gzip.compress(b"x"), "gzip"),
    "cut-json": (json.dumps(ROWS)[:-1], ":1: the file is cut short"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_and_nothing_is_printed(coopbench, tmp_path, kind):
    content, message = DAMAGE[kind]
    good, bad = save(tmp_path / "good.csv", CLEAN), save(tmp_path / "bad.csv", content)
    result = coopbench("merge", good, bad, status=4)
    assert "bad.csv" in result.stderr
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    "cells",
    [
        {"bytes": 4200004},
        {"bytes": 4200000},
        {"bytes": 4200040, "segments": 10},
        {"bytes": 8400000, "algo": "inclusive-scan"},
        {"bytes": 8400000, "algo": "inclusive-scan", "segments": 0},
    ],
)
def test_exact_bytes_vouch_for_a_scientific_n(coopbench, cells):
    rows = coopbench.rows("merge", "-", input=one_row(n="1.05E+06", **cells))
    assert rows[0]["n"] == "1050000"


def test_doubtful_files_are_read_with_a_warning(coopbench):
    few = coopbench("merge", "-", input="algo,dtype,n,strategy,median_us\nscan,i8,5,cub,2\n")
    assert "assuming op sum" in few.stderr
    assert few.rows[0]["algo"] == "inclusive-scan"
    edited = coopbench("merge", "-", input=one_row(median_us=100250))
    assert ":2: warning: the median 100250 is outside its interval" in edited.stderr


@pytest.mark.parametrize(
    ("strategy", "note", "picked"),
    [
        ("auto", "picked pipeline", "pipeline"),
        ("auto", "picked single-block; fits in L2", "single-block"),
        ("auto", "grid-sync, picked by tuning profile a, b.profile; fits in L2", "grid-sync"),
        ("auto", "picked independent rows; fits in L2", ""),
        ("auto", "shaped by tuning profile p", ""),
        ("auto", "fits in L2", ""),
        ("plugin", "picked pipeline", ""),
    ],
)
def test_an_older_row_gets_its_pick_from_its_note(coopbench, strategy, note, picked):
    row = run_row(strategy, note=note)
    without_the_column = {name: row[name] for name in FIRST_RUN_COLUMNS}
    for older in (without_the_column, row):
        result = coopbench("merge", "-", input=to_csv([older]))
        assert (result.rows, result.stderr) == ([row | {"picked": picked}], "")


def test_a_written_pick_outranks_the_note(coopbench):
    row = run_row("auto", note="picked pipeline", picked="mailbox")
    assert coopbench.rows("merge", "-", input=to_csv([row])) == [row]


def test_extra_columns_are_united_and_cannot_run(coopbench, tmp_path):
    first = save(tmp_path / "a.csv", [{"rack": "=A1"} | run_row()])
    second = save(tmp_path / "b.csv", [run_row() | {"watts": "-3.5", "rack": "r2"}])
    rows = coopbench.rows("merge", first, second)
    assert list(rows[0]) == [*RUN_COLUMNS, "rack", "watts"]
    assert [(row["rack"], row["watts"]) for row in rows] == [("'=A1", ""), ("r2", "-3.5")]


def test_mixed_schemas_need_a_choice(coopbench):
    mixed = CLEAN + to_csv([sync_row()])
    assert "--schema" in coopbench("merge", "-", input=mixed, status=2).stderr
    assert coopbench.rows("merge", "-", "--schema", "sync", input=mixed) == [sync_row()]
    assert coopbench("merge", "-", "--schema", "run", input=mixed).stdout == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_larger_than_the_window_arrives_whole(coopbench, encoding):
    text = to_csv([run_row(n=n, note="😀\n" * 90) for n in range(1, 9000)])
    assert coopbench("merge", "-", input=text.encode(encoding)).stdout == text


@pytest.mark.parametrize(
    ("written", "label"),
    [
        (b"caf\xe9 \x80 \xc3\xa9", "café € é"),
        (b"\x81", "\ufffd"),
        (b"\xed\xa0\x80", "í\xa0€"),
        (b"cut \xc3", "cut Ã"),
    ],
)
def test_bytes_that_are_not_utf8_are_windows_1252(coopbench, written, label):
    content = b"algo,dtype,n,strategy,median_us,label\nreduce,i8,5,cub,2," + written
    assert coopbench.rows("merge", "-", input=content)[0]["label"] == label


@pytest.mark.parametrize("encoding", ["json", "utf-16"])
def test_surrogates_are_paired_or_replaced(coopbench, encoding):
    rows = [run_row(label="😀 \ud83d é \ude00")]
    in_utf16 = to_csv(rows).encode("utf-16", "surrogatepass")
    content = json.dumps(rows) if encoding == "json" else in_utf16
    assert coopbench.rows("merge", "-", input=content)[0]["label"] == "😀 \ufffd é \ufffd"


def test_without_gconv_modules_utf8_opens_and_others_say_why_not(coopbench, tmp_path):
    lines = [f"module {name}// INTERNAL missing 0\n" for name in ("UTF-16LE", "CP1252")]
    save(tmp_path / "gconv-modules", "".join(lines))
    env = {"GCONV_PATH": str(tmp_path)}
    for form in ("clean", "json"):
        assert coopbench("merge", "-", input=FORMS[form], env=env).stdout == CLEAN
    for form in ("utf-16", "windows-1252"):
        result = coopbench("merge", "-", input=FORMS[form], env=env, status=4)
        assert f"iconv lacks {form}" in result.stderr.lower()


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("007.500", "7.5"),
        ("+.5", "0.5"),
        ("\u22120.0", "-0"),
        ("1.2340E-05", "0.00001234"),
        ("0.000001234", "1.234e-06"),
        ("1.8446744073709551615E+19", "18446744073709551615"),
        ("1000000000000000000000", "1e+21"),
        ("12.34567890123456789012345E-30", "1.234567890123456789012345e-29"),
        ("0E+25", "0"),
        ("1E-999", "1e-999"),
        ("0." + "7" * 79 + "01", "0." + "7" * 79),
        ("0.1234567890123456789012345", "0.1234567890123456789012345"),
    ],
)
def test_a_number_has_one_canonical_form(coopbench, written, canonical):
    assert coopbench.rows("merge", "-", input=one_row(gbps=written))[0]["gbps"] == canonical


@given(st.floats(0, allow_infinity=False), st.integers(0, 2**64 - 1))
def test_numbers_keep_their_value(coopbench, real, count):
    row = coopbench.rows("merge", "-", input=one_row(gbps=f"{real:.17E}", seed=count))[0]
    assert (float(row["gbps"]), int(row["seed"])) == (real, count)


def test_pandas_reads_every_result_as_a_number(coopbench):
    rows = [run_row(result=result) for result in (2**64 - 1, -5, "")]
    frame = pd.read_csv(io.StringIO(coopbench("merge", "-", input=to_csv(rows)).stdout))
    assert list(frame["result"].fillna(0)) == pytest.approx([2.0**64, -5, 0])


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*.csv")), ids=lambda path: path.name)
def test_a_sample_of_every_format_opens_whole(coopbench, path):
    written, result = read_csv(path), coopbench("merge", path)
    assert written
    assert result.stderr == ""
    assert [{name: row[name] for name in written[0]} for row in result.rows] == written
    assert coopbench.rows("compare", path, path, "--fail-above", 0)
    frame = pd.read_csv(path)
    for name in frame.filter(regex="_us$|_ns$|^(n|bytes|gbps|result|block|samples)$"):
        assert pd.api.types.is_numeric_dtype(frame[name]), name


@pytest.mark.parametrize("row", [run_row(), sync_row()], ids=["run", "sync"])
def test_columns_keep_their_places_and_are_documented(coopbench, row):
    columns = list(coopbench.rows("merge", "-", input=to_csv([row]))[0])
    assert columns[: len(row)] == list(row)
    lines = (ROOT / "docs" / "results.md").read_text().splitlines()
    first_cells = " ".join(line.split("|")[1] for line in lines if line.startswith("|"))
    assert [name for name in columns if f"`{name}`" not in first_cells] == []
