"""Invented results with the shape of real ones, for testing pictures. Nothing here is measured."""

import csv
import math
import random

DTYPES = ["i8", "u8", "i16", "u16", "f16", "bf16", "i32", "u32", "f32", "i64", "u64", "f64"]

# For each strategy, the microseconds of an empty call and its share of the ceiling.
MODELS = {
    "reduce": {
        "auto": (4.0, 0.985),
        "cub": (6.6, 0.965),
        "multi-launch": (6.4, 0.975),
        "grid-sync": (5.6, 0.973),
        "block-draining": (4.4, 0.98),
        "dependent-launch": (5.1, 0.976),
        "atomic": (4.1, 0.986),
        "cluster": (4.6, 0.97),
    },
    "inclusive-scan": {
        "auto": (4.6, 0.98),
        "cub": (7.7, 0.81),
        "multi-launch": (8.5, 0.65),
        "grid-sync": (6.3, 0.66),
        "block-draining": (7.2, 0.655),
        "dependent-launch": (6.9, 0.65),
        "pipeline": (6.0, 0.98),
        "look-back": (5.4, 0.87),
        "cluster": (4.7, 0.64),
    },
}
MECHANISMS = {
    "warp": {
        "syncwarp": 1,
        "tile": 1.5,
        "coalesced": 9,
        "shuffle": 13,
        "ballot": 8,
        "match": 20,
        "atomic": 240,
        "aggregated-atomic": 60,
    },
    "block": {"block": 14},
    "cluster": {"cluster": 190},
    "grid": {"grid": 1100, "software": 800},
    "kernel": {
        "launch": 1800,
        "cooperative-launch": 2900,
        "dependent-launch": 900,
        "graph": 1200,
        "device-launch": 6000,
        "stream-event": 4500,
    },
    "host": {"host": 8000},
}
ORIGIN = {
    "device": "Invented A",
    "device_id": "0000:01:00.0",
    "cc": "9.0",
    "sm_count": 132,
    "sm_clock_mhz": 1980,
    "driver": "13.0",
    "runtime": "13.0",
    "cub_version": "3.0.1",
    "version": "0.1.0",
    "host": "node1",
    "timestamp": "2026-01-01T00:00:00Z",
    "seed": 1,
    "label": "",
    "l2_bytes": 50 * 2**20,
}
CASE = {
    "algo": "reduce",
    "op": "sum",
    "dtype": "f32",
    "n": 10**8,
    "segments": 1,
    "steps": 1,
    "offset": 0,
    "strategy": "auto",
    "cache": "cold",
    "timing": "gpu",
    "launch": "stream",
    "block": 256,
    "grid": 528,
    "block_asked": "",
    "grid_asked": "",
    "input": "",
    "busy": 0,
    "sms_asked": "",
    "shape": "",
    "axis": "",
    "ragged": "",
    "reverse": "no",
    "out_dtype": "",
    "nan": "ignore",
    "input2": "",
}


def run_row(time=100.0, cub_us=120.0, ceiling_us=90.0, **cells):
    """An ok row whose interval is 1% on each side."""
    case = {**CASE, **cells}
    size = 1 if case["dtype"] == "bool" else int(case["dtype"].lstrip("biuf")) // 8
    moved = case["n"] * size * case["steps"] * (1 if case["algo"] == "reduce" else 2)
    return {
        "schema": "run/1",
        **CASE,
        "samples": 31,
        "median_us": time,
        "ci_low_us": time * 0.99,
        "ci_high_us": time * 1.01,
        "min_us": time * 0.98,
        "mean_us": time,
        "p95_us": time * 1.03,
        "bytes": moved,
        "gbps": moved / time / 1e3,
        "pct_peak": "",
        "cub_us": cub_us or "",
        "speedup_vs_cub": cub_us / time if cub_us else "",
        "ceiling_us": ceiling_us or "",
        "pct_ceiling": 100 * ceiling_us / time if ceiling_us else "",
        "status": "ok",
        "result": 1,
        "max_rel_error": 0,
        "reproducible": "yes",
        "note": "",
        "picked": "",
        **ORIGIN,
        **cells,
    }


def untimed_row(status, **cells):
    row = run_row(status=status, **cells)
    figures = ("samples", "gbps", "speedup_vs_cub", "pct_ceiling")
    return {key: "" if key.endswith("_us") or key in figures else cell for key, cell in row.items()}


def sync_row(mechanism="grid", scope="grid", time=1000.0, block=256, blocks_per_sm=1, **cells):
    return {
        "schema": "sync/1",
        "mechanism": mechanism,
        "scope": scope,
        "block": block,
        "grid": 132 * blocks_per_sm,
        "blocks_per_sm": blocks_per_sm,
        "samples": 31,
        "median_ns": time,
        "ci_low_ns": time * 0.98,
        "ci_high_ns": time * 1.02,
        "cycles": time * 1.98,
        "status": "ok",
        "note": "",
        **ORIGIN,
        **cells,
    }


def race(strategies=None, peak=3200, **cells):
    """The rows of one case, from a model: a fixed cost, then a share of `peak` GB/s."""
    case = {**CASE, **cells}
    noise = random.Random(repr((cells, peak)))
    streaming = run_row(**cells)["bytes"] / peak / 1e3
    times = {}
    for name, (fixed, share) in MODELS[case["algo"]].items():
        narrow = name == "cub" and case["algo"] != "reduce" and case["dtype"] in DTYPES[:6]
        short_rows = 1 + (900 if name == "cub" else 12) * case["segments"] / case["n"] * (
            case["segments"] > 1
        )
        slowed = short_rows / share * (1.9 if narrow else 1)
        times[name] = (fixed * case["steps"] ** 0.9 + streaming * slowed) * noise.uniform(
            0.99, 1.01
        )
    return [
        run_row(times[name], times["cub"], 3.3 + streaming, strategy=name, **cells)
        for name in strategies or times
    ]


def standard(**cells):
    """Like the standard suite."""
    pair, rows = ["auto", "cub"], []
    for algo in MODELS:
        for n in [*(2**e for e in range(10, 31)), 10**8]:
            rows += race(algo=algo, n=n, **cells)
        for dtype in (dtype for dtype in DTYPES if dtype != "f32"):
            for n in (2**12, 2**16, 2**20, 2**24, 10**8, 2**30):
                rows += race(pair, algo=algo, dtype=dtype, n=n, **cells)
        for n in (2**20, 2**28):
            rows += race(pair, algo=algo, op="max", n=n, **cells)
        for length in (2**5, 2**8, 2**11, 2**14, 2**17, 2**20):
            rows += race(pair, algo=algo, n=2**26, segments=2**26 // length, **cells)
    for launch in ("stream", "graph"):
        for n in (2**14, 2**16, 2**18, 2**20):
            rows += race(
                ["cub", "grid-sync", "multi-launch"], n=n, steps=100, launch=launch, **cells
            )
    return rows


def solver(sides=(128, 256, 512, 1024, 2048, 4096), steps=100, **cells):
    """Like the solver suite: an iteration has a fixed cost, and a cost for each point."""
    costs = {"stream": (3, 9, 16), "graph": (3, 6, 10)}
    rows = []
    for side in sides:
        case = {"algo": "cg", "n": side**2, "shape": f"{side}x{side}", "steps": steps, **cells}
        for launch, fixed in costs.items():
            times = [steps * (cost + side**2 / 2**16) for cost in fixed]
            rows += [
                run_row(time, times[-1], None, strategy=name, launch=launch, **case)
                for name, time in zip(("auto", "multi-launch", "cub"), times)
            ]
    return rows


def shaped(**cells):
    """Like the shapes suite."""
    scan, flat = {"algo": "inclusive-scan"}, {"n": 2**26}
    cases = []
    for shape, axis in (
        ("512x128256", 1),
        ("22369622x3", 0),
        ("32x2048x1024", 1),
        ("16777216x4", 1),
    ):
        extents = [int(extent) for extent in shape.split("x")]
        n = math.prod(extents)
        cases.append({"shape": shape, "axis": axis, "n": n, "segments": n // extents[axis]})
    for kind, length in (("short", 16), ("medium", 1024), ("skewed", 20)):
        cases.append({**flat, "ragged": kind, "segments": 2**26 // length})
    cases = [case | {"algo": algo} for case in cases for algo in MODELS]
    cases += [flat | scan | {"reverse": "yes"}, flat | {"op": "max", "nan": "propagate"}]
    cases += [flat | scan | {"dtype": "bool", "out_dtype": wide} for wide in ("i32", "")]
    return [row for case in cases for row in race(["auto", "cub"], **case, **cells)]


def shape_sweep(strategies, blocks, grids, **cells):
    """Block 256 with grid 528 is fastest, and each strategy is 1% slower than the one before."""
    return [
        run_row(
            (100 + i) * (1 + math.log2(block / 256) ** 2 / 9 + math.log2(grid / 528) ** 2 / 9),
            strategy=name,
            block=block,
            grid=grid,
            block_asked=block if len(blocks) > 1 else "",
            grid_asked=grid if len(grids) > 1 else "",
            **cells,
        )
        for i, name in enumerate(strategies)
        for block in blocks
        for grid in grids
    ]


def sync_sweep(**cells):
    return [
        sync_row(
            mechanism,
            scope,
            cost * (1 + block * per_sm / 2048 * (1 if cost < 1200 else 0.1)),
            block,
            per_sm,
            **cells,
        )
        for scope, costs in MECHANISMS.items()
        for mechanism, cost in costs.items()
        for block, per_sm in ((32, 1), (256, 1), (256, 4), (256, 8), (1024, 1), (1024, 2))
    ]


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
