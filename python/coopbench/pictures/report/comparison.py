"""Which GPU is faster, and by how much. `coopbench compare` works out the figures."""

from __future__ import annotations

import json

import pandas as pd

from ..binary import BINARY
from ..errors import USAGE
from ..points import Results
from ..schema import columns_of, size_bands
from ..wording import listed, size_name
from .markup import Html, join, tag
from .tables import WHOLE, PageColumn, table

MOST_SENTENCES = 3


def compare(rows: pd.DataFrame) -> pd.DataFrame:
    """Each GPU against the first. They go by numbers, which no reader of CSV can mistake."""
    numbers, names = pd.factorize(rows["gpu"])
    sent = rows[list(columns_of("run"))].assign(device=numbers)
    command = ["compare", "--by", "model", "--section", "sizes", "--format", "json", "-"]
    answer = BINARY.run(command, sent.to_csv(index=False, float_format="%.17g"), silent_on=USAGE)
    sizes = json.loads(answer)["sizes"] if answer else []
    return pd.DataFrame(
        {**row, "gpu": names[int(row["side"])]}
        for row in sizes
        if row["strategy"] == "fastest" and row["overall"]
    )


def band_names() -> dict[str, str]:
    small, large = map(size_name, size_bands())
    return {"small": f"up to n = {small}", "middle": "in between", "large": f"from n = {large}"}


def standing(row: pd.Series, first: str) -> Html:
    """The faster of the two is the subject."""
    faster, slower, power = (
        (row["gpu"], first, 1) if row["overall"] >= 1 else (first, row["gpu"], -1)
    )
    bands = [
        f"{row[band] ** power:.2f}× {'at middle sizes' if band == 'middle' else name}"
        for band, name in band_names().items()
        if pd.notna(row[band])
    ]
    lead = tag("strong", f"{faster} is {row['overall'] ** power:.2f}× as fast as {slower}")
    return tag("p", lead, f" overall: {listed(bands)}." if len(bands) > 1 else ".", class_="lead")


def comparison(results: Results) -> Html:
    rows = results.shown.run
    rows = rows[rows["gpu"].isin(results.run["gpu"])]
    if rows["gpu"].nunique() < 2:
        return Html()
    first, *others = rows["gpu"].unique()
    sizes = compare(rows)
    strangers = [gpu for gpu in others if sizes.empty or gpu not in set(sizes["gpu"])]
    apart = (
        tag("p", f"{first} has no race in common with {listed(strangers)}.") if strangers else ""
    )
    if sizes.empty:
        return join(apart)
    overall = sizes[sizes["algo"] == "all"].sort_values("overall", ascending=False)
    bands = {band: f"{band.title()}: {name}" for band, name in band_names().items()}
    columns = [
        PageColumn("gpu", results.noun.replace("run", "Run")),
        PageColumn("job", "Job"),
        *(PageColumn(key, text, "{:.2f}×".format) for key, text in bands.items()),
        PageColumn("overall", "Overall", "{:.2f}×".format),
        PageColumn("count", "Races", WHOLE),
    ]
    jobs = sizes.assign(job=sizes["algo"].str.replace("-", " ")).drop(columns="algo")
    return join(
        *(standing(row, first) for _, row in overall.head(MOST_SENTENCES).iterrows()),
        apart,
        tag(
            "p",
            "These are geometric means over races, where a race is one job at one size. Each "
            f"{results.noun} has the fastest of the strategies that both timed.",
        ),
        table("sizes", f"Times as fast as {first}", jobs, columns),
    )
