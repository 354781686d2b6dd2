"""Made-up results files, for tests of the commands that read them."""

import csv
import io
import re

from support.program import ROOT, read_csv

FORMATS = ROOT / "tests" / "fixtures" / "formats"
FIRST_RUN_COLUMNS = list(read_csv(FORMATS / "run-1-cpu.csv")[0])
RUN_COLUMNS = [*FIRST_RUN_COLUMNS, "picked", "checked_calls", "busy", "sms_asked"]
RUN_COLUMNS += ["shape", "axis", "ragged", "reverse", "out_dtype", "nan", "input2", "step_us"]
RUN_COLUMNS += ["max_ulp_error"]
SYNC_COLUMNS = list(read_csv(FORMATS / "sync-1-cpu.csv")[0])
ORIGIN = {"device": "GPU A", "device_id": "0", "host": "node1", "cc": "9.0", "seed": 1}


def times(median, unit, reach):
    if median is None:
        return {}
    ends = {"median": median, "ci_low": median * (1 - reach), "ci_high": median * (1 + reach)}
    return {f"{name}_{unit}": f"{value:.7g}" for name, value in ends.items()}


def complete(columns, cells):
    return dict.fromkeys(columns, "") | {name: str(value) for name, value in cells.items()}


def run_row(strategy="cub", n=100_000_000, median=100.25, reach=0.01, **cells):
    """A row whose interval reaches that share to each side of the median."""
    case = {"algo": "reduce", "op": "sum", "dtype": "f32", "segments": 1, "steps": 1, "offset": 0}
    case |= {"reverse": "no", "nan": "ignore"}
    method = {"schema": "run/1", "cache": "cold", "timing": "gpu", "launch": "stream", "busy": 0}
    own = {"strategy": strategy, "n": n, "status": "ok", **times(median, "us", reach)}
    return complete(RUN_COLUMNS, case | method | ORIGIN | own | cells)


def sync_row(mechanism="grid", median=1100.5, **cells):
    shape = {"scope": "grid", "block": 256, "grid": 132, "blocks_per_sm": 1}
    own = {"schema": "sync/1", "mechanism": mechanism, "status": "ok", **times(median, "ns", 0.01)}
    return complete(SYNC_COLUMNS, shape | ORIGIN | own | cells)


def to_csv(rows, **dialect):
    text = io.StringIO(newline="")
    writer = csv.DictWriter(text, list(rows[0]), **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def save(path, content):
    """Writes rows, text or bytes, and returns the path."""
    if isinstance(content, list):
        content = to_csv(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def assert_wrong(rows, pattern):
    """Each row is wrong, with no figures and a note that matches."""
    assert rows
    for row in rows:
        assert row["status"] == "wrong", row
        assert re.search(pattern, row["note"]), row
        assert row["median_us"] == row["gbps"] == row["result"] == ""


def figures(row, *columns):
    return [float(row[column]) for column in columns]
