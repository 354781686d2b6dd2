"""Quick races on a GPU, with the program's verifier as the judge."""

QUICK = ("--reps", 1, "--cache", "warm", "--no-baseline", "--no-tuning")
PORTABLE = {"multi-launch", "grid-sync", "block-draining", "auto"}


def listed(values):
    return ",".join(str(value) for value in sorted(set(values)))


def around(*edges):
    return listed(edge + step for edge in edges for step in (-1, 0, 1))


def assert_right(rows, expected=PORTABLE):
    """No row is wrong, and the strategies that run on any GPU were not skipped."""
    faults = [row for row in rows if row["status"] not in ("ok", "skipped")]
    columns = ("strategy", "algo", "op", "dtype", "n", "segments", "offset", "block")
    columns += ("shape", "axis", "ragged", "reverse", "out_dtype", "nan", "note")
    assert not faults, "\n".join(" ".join(row[name] for name in columns) for row in faults[:30])
    skipped = [row for row in rows if row["strategy"] in expected and row["status"] != "ok"]
    assert not [row for row in skipped if "memory" not in row["note"]], skipped[:3]
    assert expected <= {row["strategy"] for row in rows}


def race(coopbench, *flags, expected=PORTABLE):
    rows = coopbench.rows(*QUICK, *flags, status=None)
    assert_right(rows, expected)
    return rows
