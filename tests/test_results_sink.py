"""Rows on their way out: formats, and files that lose nothing."""

import csv
import ctypes
import fcntl
import json
import locale
import os
import resource
import signal
import socket
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.program import read_csv
from support.results import FIRST_RUN_COLUMNS, FORMATS, RUN_COLUMNS, run_row, save, sync_row, to_csv

CPU = ("--device", "cpu", "--cache", "warm", "--reps", 3, "--no-baseline", "-q")
ONE = (*CPU, "-s", "grid-sync")
LONG_SWEEP = (*CPU, "-n", ",".join(map(str, range(1, 201))), "-t", "all")


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def sizes(rows):
    return [int(row["n"]) for row in rows]


def start(coopbench, *args):
    command = coopbench.command(*args)
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)


def test_the_file_holds_what_was_printed_and_is_already_clean(coopbench, out):
    printed = coopbench(*CPU, "-n", 99, "-t", "f32,u64,i8", "--op", "sum,min", "-o", out).stdout
    assert out.read_text() == printed == coopbench("merge", out).stdout


def test_json_has_the_same_cells_with_numbers_as_numbers(coopbench, out):
    printed = coopbench(*ONE, "-n", "5,6", "--format", "json", "--label", '="\n', "-o", out).stdout
    first, _ = json.loads(printed)
    assert list(first) == list(read_csv(out)[0])
    assert (first["n"], first["cub_us"], first["label"]) == (5, None, '="\n')
    assert first["median_us"] == float(read_csv(out)[0]["median_us"])
    assert coopbench("merge", "-", input=printed).stdout == out.read_bytes().decode()


def test_the_table_is_aligned_narrow_and_ends_with_a_verdict(coopbench):
    lines = coopbench(*CPU, "-n", 1000, "--reps", 6, "--format", "table").stdout.splitlines()
    heading = next(line for line in lines if line.startswith("strategy"))
    row = next(line for line in lines if line.startswith("grid-sync"))
    assert row.rindex("ok") == heading.index("status")
    assert max(map(len, lines)) <= 100
    assert any(line.startswith(("Winner: ", "Tie: ", "No verdict: ")) for line in lines[-4:])


@settings(max_examples=15)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("'=,\" \n")))
@example("=1+1")
@example("'@x")
@example(' a,"b"\r\n日本語 ')
def test_labels_round_trip_and_cannot_run(coopbench, out, label):
    run = (*ONE, "-n", 8, f"--label={label}", "-o", out)
    cell = coopbench.rows(*run, "--force")[0]["label"]
    assert cell in (label, "'" + label)
    assert not cell.startswith(tuple("=+-@\t\r"))
    assert coopbench.rows(*run, "--resume") == []
    assert coopbench.rows("merge", out)[0]["label"] == cell


def test_a_label_that_is_not_utf8_is_repaired(coopbench, out):
    coopbench(*ONE, "-n", 8, "--label", b"caf\xe9", "-o", out)
    assert read_csv(out)[0]["label"] == "café"


@pytest.fixture
def german(tmp_path):
    define = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"]
    if subprocess.run(define, capture_output=True).returncode:
        pytest.skip("needs the locale sources (Debian's locales)")
    return {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}


def test_numbers_ignore_the_locale_of_a_program_that_loads_us(host_library, german, monkeypatch):
    monkeypatch.setenv("LOCPATH", german["LOCPATH"])
    text = ctypes.create_string_buffer(80)
    host_library.cell_value.restype = ctypes.c_double
    locale.setlocale(locale.LC_NUMERIC, "de_DE")
    try:
        host_library.format_real(ctypes.c_double(1234.56789), text)
        assert (text.value, host_library.cell_value(b"2.5")) == (b"1234.568", 2.5)
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")


def test_a_decimal_comma_locale_changes_nothing(coopbench, german):
    row = coopbench.rows(*ONE, "-n", 99, env=german)[0]
    assert float(row["gbps"]) == pytest.approx(400 / float(row["median_us"]) / 1e3, rel=1e-4)


def test_only_force_overwrites(coopbench, out):
    save(out, "precious")
    assert "--force" in coopbench(*ONE, "-n", 8, "-o", out, status=4).stderr
    coopbench(*ONE, "-n", 8, "-o", out, "--force", "--append", status=2)
    coopbench(*ONE, "-n", 8, "-o", out, "--append", status=4)
    assert out.read_text() == "precious"
    coopbench(*ONE, "-n", 8, "-o", out, "--force")
    assert sizes(read_csv(out)) == [8]


def test_a_run_with_no_rows_leaves_no_file_and_spares_an_old_one(coopbench, out):
    no_gpu = {"env": {"CUDA_VISIBLE_DEVICES": ""}, "status": 3}
    coopbench("-n", 8, "-o", out, **no_gpu)
    assert not out.exists()
    coopbench("-n", 8, "-o", save(out, "precious"), "--force", **no_gpu)
    assert out.read_text() == "precious"


def test_append_follows_the_files_own_layout(coopbench, out):
    (row,) = coopbench.rows(*ONE, "-n", 8)
    row = {"mine": "x"} | dict(reversed(row.items()))
    commas = {name: cell.replace(".", ",") if "_us" in name else cell for name, cell in row.items()}
    commas |= {"gbps": "0,5", "result": "1"}
    save(out, to_csv([commas], delimiter=";", lineterminator="\r\n").rstrip())
    (added,) = coopbench.rows(*ONE, "-n", 9, "-o", out, "--append")
    assert out.read_bytes().count(b"\r\n") == 3
    assert f";{added['median_us'].replace('.', ',')};" in out.read_text()
    assert coopbench.rows("merge", out)[1] == added | {"mine": ""}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (to_csv([sync_row()]), "holds sync/1"),
        (",".join(name for name in RUN_COLUMNS if name != "gbps") + "\n", "lacks the column gbps"),
        (",".join(RUN_COLUMNS) + "\nrun/1,reduce,su", "out.csv:2: the last row is cut short"),
        (",".join(RUN_COLUMNS).encode("utf-16"), "not CSV in UTF-8"),
    ],
    ids=["schema", "column", "cut", "utf-16"],
)
def test_append_refuses_and_leaves_the_file_alone(coopbench, out, content, cause):
    before = save(out, content).read_bytes()
    assert cause in coopbench(*ONE, "-n", 8, "-o", out, "--append", status=4).stderr
    assert out.read_bytes() == before


def test_resume_runs_just_the_missing_cases(coopbench, out):
    resume = (*ONE, "-o", out, "--resume")
    assert sizes(coopbench.rows(*resume, "-n", "1,3")) == [1, 3]
    save(out, [row | {"status": "error"} for row in read_csv(out)])
    assert sizes(coopbench.rows(*resume, "-n", "1,2,3")) == [2]
    assert json.loads(coopbench(*resume, "-n", "1,2,3", "--format", "json").stdout) == []
    chosen_block = read_csv(out)[0]["block"]
    for other_case in (("--block", chosen_block), ("--seed", 7), ("--label", "x"), ("-t", "i8")):
        assert sizes(coopbench.rows(*resume, "-n", 1, *other_case)) == [1]


def first_release(row):
    return {name: row[name] for name in FIRST_RUN_COLUMNS}


LATER_NAMES = RUN_COLUMNS[len(FIRST_RUN_COLUMNS) :]
OLD_AUTO = first_release(run_row("auto", note="picked mailbox"))


@pytest.mark.parametrize("name", ["run-1-cpu.csv", "run-1-h100.csv"])
def test_append_gives_an_older_file_the_new_columns(coopbench, out, name):
    save(out, (FORMATS / name).read_bytes())
    before = coopbench.rows("merge", out)
    added = coopbench.rows(*ONE, "-n", "8,9", "-o", out, "--append")
    assert read_csv(out) == before + added
    assert os.listdir(out.parent) == [out.name]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_upgrade_only_adds_to_the_ends_of_lines(coopbench, out, line_end):
    form = {"delimiter": ";", "lineterminator": line_end, "quoting": csv.QUOTE_ALL}
    row = {"mine": f"caf\xe9 \x81{line_end}007"} | OLD_AUTO
    header, body = to_csv([row], **form).removesuffix(line_end).split(line_end, 1)
    short = body.removesuffix(';"";"";""')

    def whole(header, body, short):
        lines = ["Our node", header, body, "", "# again", header, short, ""]
        return line_end.join(lines).encode("latin-1")

    save(out, whole(header, body, short))
    old_rows = coopbench.rows("merge", out)
    (added,) = coopbench.rows(*ONE, "-n", 8, "-o", out, "--append")
    names = "".join(f";{name}" for name in LATER_NAMES)
    cells = "".join(f";{old_rows[0][name]}" for name in LATER_NAMES)
    assert ";mailbox" in cells
    assert out.read_bytes().startswith(whole(header + names, body + cells, f"{short};;;{cells}"))
    assert coopbench.rows("merge", out) == [*old_rows, added | {"mine": ""}]


def test_resume_knows_an_older_files_rows_and_upgrades_it_only_to_add(coopbench, out):
    resume = (*ONE, "-o", out, "--resume")
    before = save(out, [first_release(row) for row in coopbench.rows(*ONE, "-n", 1)]).read_bytes()
    assert coopbench.rows(*resume, "-n", 1) == []
    assert out.read_bytes() == before
    assert sizes(coopbench.rows(*resume, "-n", "1,2")) == [2]
    assert (sizes(read_csv(out)), list(read_csv(out)[0])) == ([1, 2], RUN_COLUMNS)


def test_an_upgrade_keeps_links_and_permissions(coopbench, out, tmp_path):
    save(out, [OLD_AUTO]).chmod(0o660)
    link = tmp_path / "latest.csv"
    link.symlink_to(out)
    coopbench(*ONE, "-n", 8, "-o", link, "--append")
    assert (link.is_symlink(), out.stat().st_mode & 0o777, len(read_csv(out))) == (True, 0o660, 2)


def test_writers_that_wait_during_an_upgrade_lose_no_row(coopbench, out):
    with save(out, [OLD_AUTO | {"n": 9}]).open() as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        writers = [start(coopbench, *ONE, "-n", n, "-o", out, "--append") for n in (1, 2, 3)]
        for writer in writers:
            assert b"waiting" in writer.stderr.readline()
    for writer in writers:
        writer.communicate()
    assert sorted(sizes(read_csv(out))) == [1, 2, 3, 9]


def test_an_upgrade_on_a_full_disk_leaves_the_file_alone(coopbench, out):
    content = to_csv([OLD_AUTO])

    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(content) + 5,) * 2)

    append = (*ONE, "-n", 8, "-o", save(out, content), "--append")
    assert "File too large" in coopbench(*append, status=4, preexec_fn=limit_size).stderr
    assert (out.read_text(), os.listdir(out.parent)) == (content, [out.name])


@pytest.mark.parametrize("flag", ["--busy", "--sms"])
def test_a_file_that_cannot_be_upgraded_takes_no_row_that_needs_a_new_column(coopbench, out, flag):
    joined = to_csv([OLD_AUTO])[:-1] + to_csv([OLD_AUTO])
    result = coopbench(*ONE, "-n", 8, flag, 8, "-o", save(out, joined), "--append", status=4)
    assert f"cannot add a row of {flag}" in result.stderr
    assert out.read_text() == joined


def test_a_file_that_cannot_be_upgraded_still_takes_rows(coopbench, out):
    joined = to_csv([OLD_AUTO])[:-1] + to_csv([OLD_AUTO])
    before = coopbench.rows("merge", save(out, joined))
    result = coopbench(*ONE, "-n", 8, "-o", out, "--append")
    assert "warning" in result.stderr
    assert "out.csv:2: the line has more" in result.stderr
    assert out.read_text().startswith(joined)
    assert coopbench.rows("merge", out) == [*before, result.rows[0] | {"checked_calls": ""}]
    assert os.listdir(out.parent) == [out.name]


def test_resume_knows_sync_rows(coopbench, out, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    resume = ("sync", "--device", "cpu", "-q", "-o", out, "--resume")
    coopbench(*resume, "--mechanism", "fork-join")
    assert {row["mechanism"] for row in coopbench.rows(*resume)} == {"omp-barrier"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_whole_rows(coopbench, out, number):
    with start(coopbench, *LONG_SWEEP, "-o", out, "--format", "json") as process:
        printed = process.stdout.readline()
        process.send_signal(number)
        printed += process.communicate()[0]
    rows = coopbench.rows("merge", out)
    assert 0 < len(rows) < 200 * 12
    if number != signal.SIGKILL:
        assert (process.returncode, len(json.loads(printed))) == (130, len(rows))


def test_a_second_writer_waits_or_is_refused(coopbench, out):
    coopbench(*ONE, "-n", 1, "-o", out)
    with out.open() as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert "another process" in coopbench(*ONE, "-n", 2, "-o", out, "--force", status=4).stderr
        waiting = start(coopbench, *ONE, "-n", 3, "-o", out, "--append")
        assert b"waiting" in waiting.stderr.readline()
        assert sizes(read_csv(out)) == [1]
    waiting.communicate()
    assert sizes(read_csv(out)) == [1, 3]


def test_an_unwritable_path_fails_before_any_row(coopbench, tmp_path):
    for path in (tmp_path, tmp_path / "missing" / "out.csv", "/dev/full"):
        result = coopbench(*ONE, "-n", 8, "-o", path, status=4)
        assert (f"cannot write {path}" in result.stderr, result.stdout) == (True, "")


def test_a_disk_that_fills_keeps_whole_rows(coopbench, out):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    result = coopbench(*LONG_SWEEP, "-o", out, status=4, preexec_fn=limit_size)
    assert result.rows
    assert out.read_text() == result.stdout


def test_a_full_standard_output_exits_4(coopbench):
    with open("/dev/full", "wb") as full:
        assert "No space" in coopbench(*ONE, "-n", 8, stdout=full, status=4).stderr


@pytest.mark.parametrize("restore_signals", [True, False])
def test_a_closed_pipe_ends_quietly(coopbench, out, restore_signals):
    reader, writer = os.pipe()
    os.close(reader)
    options = {"stdout": writer, "restore_signals": restore_signals, "status": -signal.SIGPIPE}
    assert coopbench(*ONE, "-n", "8,9", "-o", out, **options).stderr == ""
    os.close(writer)
    assert sizes(read_csv(out)) == [8]


def test_names_expand_and_ranks_share_no_file(coopbench, tmp_path):
    rank = {"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_SIZE": "2"}
    options = {"env": rank | {"OMPI_COMM_WORLD_LOCAL_RANK": "1"}, "cwd": tmp_path}
    coopbench(*ONE, "-n", 8, "-o", "new/%h-%d-%r%%.csv", **options)
    assert os.listdir(tmp_path / "new") == [f"{socket.gethostname()}-cpu-1%.csv"]
    assert "%r" in coopbench(*ONE, "-n", 8, "-o", "all.csv", status=2, **options).stderr
    assert "%r" in coopbench(*ONE, "-n", 8, "-o", "%h.csv", "--force", status=2, **options).stderr


def test_a_closed_standard_output_does_not_spill_into_the_file(coopbench, out):
    result = coopbench(*ONE, "-n", 5, "-o", out, status=4, preexec_fn=lambda: os.close(1))
    assert "standard output" in result.stderr
    assert sizes(read_csv(out)) == [5]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_file_that_also_receives_what_is_printed_is_refused(coopbench, out, stream):
    coopbench(*ONE, "-n", 5, "-o", out)
    with out.open("ab") as same:
        result = coopbench(*ONE, "-n", 6, "-o", out, "--append", status=4, **{stream: same})
    assert "use -o or a redirection" in result.stderr + out.read_text()
    assert out.read_text().count("run/1") == 1


def test_a_link_to_a_new_file_is_written_through(coopbench, out, tmp_path):
    link = tmp_path / "latest.csv"
    link.symlink_to(out)
    coopbench(*ONE, "-n", 5, "-o", link)
    assert "exists" in coopbench(*ONE, "-n", 6, "-o", link, status=4).stderr
    assert sizes(read_csv(out)) == [5]
