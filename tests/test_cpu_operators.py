"""Dot, variance, logsumexp, recurrence and cg on the CPU device, against NumPy through --dump."""

import numpy as np
import pytest

STRATEGIES = ["multi-launch", "grid-sync", "block-draining", "auto"]
SOLVERS = ["multi-launch", "grid-sync", "auto"]
JOBS = [
    ("reduce", "dot"),
    ("reduce", "variance"),
    ("reduce", "logsumexp"),
    ("inclusive-scan", "logsumexp"),
    ("exclusive-scan", "logsumexp"),
    ("inclusive-scan", "recurrence"),
    ("exclusive-scan", "recurrence"),
]
EPSILON = {"f16": 2**-10, "bf16": 2**-7, "f32": 2**-23, "f64": 1e-14}

N = 3900
INDICES = np.arange(N)
OFFSETS = np.array([0, 0, 1, 18, 18, 2700, 2702, N, N])
# Each has the input's shape, the flags, and the indices of every row.
LAYOUTS = {
    "flat": ((N,), [], [INDICES]),
    "rows": ((N,), ["--segments", 6, "--offset", 3], list(INDICES.reshape(6, -1))),
    "columns": (
        (2, 650, 3),
        ["--axis", 1],
        list(INDICES.reshape(2, 650, 3).swapaxes(1, 2).reshape(6, -1)),
    ),
    "ragged": ((N,), ["--ragged", "offsets.npy"], np.split(INDICES, OFFSETS[1:-1])),
}


def rounded(values, dtype):
    """The nearby values that the type has. NumPy holds a bf16 as an f32."""
    if dtype == "bf16":
        return (values.astype("f4").view("u4") & 0xFFFF0000).view("f4")
    return values.astype(f"f{int(dtype[1:]) // 8}")


@pytest.fixture
def dump(coopbench, tmp_path):
    """Runs one case on one or two arrays, with uneven slices, and gives its flat output."""

    def run(strategy, dtype, inputs, *flags):
        np.save(tmp_path / "offsets.npy", OFFSETS)
        for flag, values in zip(("input", "input2"), inputs):
            stored = (
                (values.view("u4") >> 16).astype("u2").view("V2") if dtype == "bf16" else values
            )
            np.save(tmp_path / f"{flag}.npy", stored)
            flags += (f"--{flag}", f"{flag}.npy")
        if strategy != "auto":
            flags += ("--grid", 5, "--block", 32)
        quick = ["-d", "cpu", "--reps", 1, "--no-baseline", "--cache", "warm", "--force"]
        words = [*quick, "-s", strategy, "-t", dtype, *flags, "--dump", "out.npy"]
        (row,) = coopbench.rows(*words, cwd=tmp_path)
        assert (row["status"], row["reproducible"]) == ("ok", "yes"), row["note"]
        return np.load(tmp_path / "out.npy").ravel()

    return run


def running(op, a, b=None):
    """The results for the first 0, 1, 2 and so on elements of a row."""
    if op == "logsumexp":
        return np.logaddexp.accumulate(np.insert(a, 0, -np.inf))
    if op == "dot":
        return np.insert(np.cumsum(a * b), 0, 0)
    ys = [a.dtype.type(0)]
    for factor, term in zip(a, b):
        ys.append(factor * ys[-1] + term)
    return np.array(ys)


@np.errstate(invalid="ignore")
def expected(algo, op, inputs, rows):
    inputs = [values.astype(np.longdouble) for values in inputs]
    if op == "variance":
        return np.array([inputs[0][row].var() if len(row) else np.nan for row in rows])
    results = [running(op, *(values[row] for values in inputs)) for row in rows]
    if algo == "reduce":
        return np.array([result[-1] for result in results])
    scanned = np.empty_like(inputs[0])
    for row, result in zip(rows, results):
        scanned[row] = result[1:] if algo == "inclusive-scan" else result[:-1]
    return scanned


def hard_inputs(op, dtype):
    """None of the answers is near 0, so each can be held to a relative error."""
    random = np.random.default_rng(1)
    noise, positive = random.normal(size=N), random.uniform(0.5, 1.5, N)
    inputs = {
        "dot": [noise + 2, positive],
        "variance": [noise + (100 if "16" in dtype else 10_000)],
        "logsumexp": [noise * 5 + 2000],
        "recurrence": [random.uniform(0.98, 1.01, N), positive],
    }
    return [rounded(values, dtype) for values in inputs[op]]


def check(dump, strategy, algo, op, dtype, inputs, layout="flat", reverse=False):
    shape, flags, rows = LAYOUTS[layout]
    flags = [*flags, *(["--reverse"] if reverse else [])]
    shaped = [values.reshape(shape) for values in inputs]
    got = dump(strategy, dtype, shaped, "-a", algo, "--op", op, *flags)
    want = expected(algo, op, inputs, [row[::-1] if reverse else row for row in rows])
    out = "f32" if algo == "reduce" and "16" in dtype else dtype
    assert got.dtype == rounded(want[:0], out).dtype
    np.testing.assert_allclose(got, want.astype(float), rtol=EPSILON[out], err_msg=strategy)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("algo", "op"), JOBS)
def test_every_shape_and_type_matches_numpy(dump, algo, op, layout):
    """Over the layouts, every strategy meets every type."""
    strategies = np.roll(STRATEGIES, list(LAYOUTS).index(layout))
    for strategy, dtype in zip(strategies, EPSILON):
        check(dump, strategy, algo, op, dtype, hard_inputs(op, dtype), layout)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("op", ["logsumexp", "recurrence"])
def test_reverse_scans_start_from_the_end_of_each_row(dump, op, layout):
    for algo, strategy in [("inclusive-scan", "grid-sync"), ("exclusive-scan", "multi-launch")]:
        check(dump, strategy, algo, op, "f32", hard_inputs(op, "f32"), layout, reverse=True)


@pytest.mark.parametrize("op", ["variance", "logsumexp"])
def test_infinities_and_nan_across_slices(dump, op):
    """The six rows are of 650, and the slices of about 780."""
    (values,) = hard_inputs(op, "f32")
    values[:900] = values[1400:1900] = -np.inf
    values[[2000, 2500, 2700]] = np.inf
    values[[3200, 3250]] = np.nan
    for algo in [algo for algo, takes in JOBS if takes == op]:
        for layout in ("flat", "rows"):
            check(dump, "grid-sync", algo, op, "f32", [values], layout)


def test_the_variance_of_equal_values_is_zero(dump):
    assert dump("grid-sync", "f64", [np.full(N, 1e9 + 0.1)], "--op", "variance").tolist() == [0]


def test_a_recurrence_outlives_a_product_beyond_any_float(dump):
    a, b = np.full(N, 4.0), np.zeros(N)
    b[-100:] = 1
    check(dump, "grid-sync", "inclusive-scan", "recurrence", "f64", [a, b])


def laplacian(grid):
    wide = np.pad(grid, 1)
    return 4 * grid - wide[2:, 1:-1] - wide[:-2, 1:-1] - wide[1:-1, 2:] - wide[1:-1, :-2]


def conjugate_gradient(b, steps):
    x, r, p = np.zeros_like(b), b, b
    for _ in range(steps):
        q, rr = laplacian(p), np.vdot(r, r)
        alpha = rr / np.vdot(p, q)
        x, r = x + alpha * p, r - alpha * q
        p = r + np.vdot(r, r) / rr * p
    return x


def solve(dump, strategy, dtype, b, steps):
    shape = "x".join(map(str, b.shape))
    flags = ["-a", "cg", "--shape", shape, "--steps", steps]
    return dump(strategy, dtype, [b], *flags).reshape(b.shape)


@pytest.mark.parametrize("shape", [(37, 53), (1, 300), (300, 1), (150, 2)])
@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 1e-5), ("f64", 1e-13)])
def test_cg_takes_the_textbooks_steps(dump, dtype, tolerance, shape):
    b = rounded(np.random.default_rng(2).normal(size=shape), dtype)
    for strategy, steps in zip(SOLVERS, (5, 6, 1)):
        want = conjugate_gradient(b.astype(float), steps)
        got = solve(dump, strategy, dtype, b, steps)
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * abs(want).max())


def test_cg_has_the_same_bits_however_it_waits(dump):
    b = np.random.default_rng(3).normal(size=(40, 41))
    first, second = (solve(dump, name, "f64", b, 30) for name in ("multi-launch", "grid-sync"))
    assert first.tobytes() == second.tobytes()


@pytest.mark.parametrize("b", [np.zeros((3, 4)), np.ones((1, 1)), np.arange(12.0).reshape(3, 4)])
def test_cg_stays_at_the_solution(dump, b):
    for strategy in SOLVERS:
        np.testing.assert_allclose(laplacian(solve(dump, strategy, "f64", b, 300)), b, atol=1e-12)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_cg_stops_before_its_dot_products_underflow(coopbench, dtype):
    flags = ["-d", "cpu", "-a", "cg", "--shape", "5x5", "--steps", 1000, "--seed", 3, "--reps", 1]
    rows = coopbench.rows(*flags, "-t", dtype, "-s", ",".join(SOLVERS))
    assert [row["status"] for row in rows] == ["ok"] * len(SOLVERS)


@pytest.mark.parametrize(
    ("scale", "is_noted"), [(1e-18, True), (1e-14, True), (1e-6, False), (0, False)]
)
def test_cg_says_when_b_is_too_small(coopbench, tmp_path, scale, is_noted):
    np.save(tmp_path / "b.npy", np.random.default_rng(0).normal(0, scale, (20, 20)).astype("f4"))
    flags = ["-d", "cpu", "-a", "cg", "-s", "auto", "--input", tmp_path / "b.npy", "--reps", 1]
    [row] = coopbench.rows(*flags)
    assert ("ends the solve early" in row["note"]) == is_noted


def test_block_draining_skips_cg(coopbench):
    flags = ["-d", "cpu", "-a", "cg", "--shape", "8x8", "--steps", 2, "--reps", 1]
    statuses = {
        row["strategy"]: row["status"] for row in coopbench.rows(*flags, "-s", ",".join(STRATEGIES))
    }
    assert statuses == dict.fromkeys(SOLVERS, "ok") | {"block-draining": "skipped"}
