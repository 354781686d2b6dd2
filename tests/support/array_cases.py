"""Seeded calls of the array functions, and their answers from plain NumPy."""

import warnings
from typing import NamedTuple

import numpy as np

SCANS = ("cumsum", "logcumsumexp", "recurrence")
PAIRS = ("dot", "recurrence")
FLOATS = ("float16", "float32", "float64")
INTEGERS = ("bool", "int8", "uint8", "int16", "int32", "int64")
TOLERANCES = {"bfloat16": 2e-2, "float16": 2e-3, "float32": 1e-4, "float64": 1e-11}


def recur(a, b):
    y = np.zeros(len(a) + 1)
    for i in range(len(a)):
        y[i + 1] = a[i] * y[i] + b[i]
    return y[1:]


OF_ONE_ROW = {
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
    "argmin": np.argmin,
    "argmax": np.argmax,
    "cumsum": np.cumsum,
    "dot": np.dot,
    "variance": np.var,
    "logsumexp": lambda x: np.logaddexp.reduce(x.astype(float), initial=-np.inf),
    "logcumsumexp": lambda x: np.logaddexp.accumulate(x.astype(float)),
    "recurrence": recur,
}


class ArrayCase(NamedTuple):
    name: str
    operands: tuple
    axis: object
    offsets: object
    options: dict

    @property
    def dtype(self):
        x = self.operands[0]
        if x.dtype.kind == "f" and "arg" not in self.name:
            return x.dtype
        return OF_ONE_ROW[self.name](np.ones(1, x.dtype)).dtype

    def answer_for_row(self, *rows):
        turn = slice(None, None, -1 if self.options.get("reverse") else 1)
        wide = [row[turn].astype(float) if row.dtype.kind == "f" else row[turn] for row in rows]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            answer = OF_ONE_ROW[self.name](*wide)
        return answer[turn] if self.name in SCANS else answer

    def answer(self):
        """In 64 bits."""
        if self.offsets is not None:
            rows = zip(*(np.split(x.ravel(), self.offsets[1:-1]) for x in self.operands))
            answers = [self.answer_for_row(*row) for row in rows]
            return np.concatenate(answers) if self.name in SCANS else np.array(answers)
        if self.axis is None:
            return np.asarray(self.answer_for_row(*(x.ravel() for x in self.operands)))
        moved = [np.moveaxis(x, self.axis, -1) for x in self.operands]
        others = moved[0].shape[:-1]
        answers = [self.answer_for_row(*(x[row] for x in moved)) for row in np.ndindex(others)]
        if self.name in SCANS:
            return np.moveaxis(np.reshape(answers, moved[0].shape), -1, self.axis)
        return np.reshape(answers, others)

    def check(self, result):
        answer = self.answer()
        assert (result.dtype, result.shape) == (self.dtype, answer.shape), self
        if self.dtype.kind != "f":
            np.testing.assert_array_equal(result, answer, str(self))
            return
        size = np.abs(np.nan_to_num(answer, posinf=0, neginf=0)).max(initial=1)
        np.testing.assert_allclose(
            result, answer, 0, TOLERANCES[self.dtype.name] * size, True, str(self)
        )


def draw_case(name, seed, longest):
    random = np.random.default_rng([seed, *name.encode()])
    is_extreme = name.endswith(("min", "max"))
    dtype = np.dtype(random.choice(FLOATS if name in PAIRS or seed % 2 else INTEGERS))
    shape = [
        int(random.integers(0 if seed % 7 == 0 and not is_extreme else 1, 5))
        for _ in range(seed % 3)
    ]
    shape.insert(random.integers(len(shape) + 1), int(longest ** random.random()))

    def operand():
        if dtype.kind != "f":
            return random.integers(0, 2 if dtype.kind == "b" else 2**62, shape).astype(dtype)
        x = random.uniform(-1, 1, shape).astype(dtype)
        if x.size and random.random() < 0.2:
            x.flat[random.integers(x.size)] = np.nan
        return x

    operands = tuple(operand() for _ in range(1 + (name in PAIRS)))
    options = {"reverse": True} if name in SCANS and random.random() < 0.4 else {}
    n, adds = operands[0].size, name in ("sum", "cumsum")
    if dtype.kind != "f" and not (adds or is_extreme):
        operands = (operands[0] % 7 if dtype.kind != "b" else operands[0],)
    takes_offsets = adds or is_extreme or dtype in (np.float16, np.float32)
    if takes_offsets and random.random() < 0.3:
        offsets = np.sort([0, *random.integers(0, n + 1, random.integers(9)), n])
        offsets = np.unique(offsets) if is_extreme else offsets
        return ArrayCase(name, operands, None, offsets.astype(random.choice(["i4", "i8"])), options)
    if adds and random.random() < 0.4:
        options["exact"] = True
    axis = int(random.integers(-len(shape), len(shape))) if random.random() < 0.8 else None
    return ArrayCase(name, operands, axis, None, options)
