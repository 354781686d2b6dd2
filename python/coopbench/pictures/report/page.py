"""Puts the page together. It loads nothing, and its policy lets only its own script run."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from pathlib import Path

import pandas as pd

from ..canvas import finish, full_title
from ..kinds import KINDS, has_many_shapes
from ..points import Results
from ..rendering import render
from ..wording import listed
from .comparison import comparison
from .markup import Html, join, start_tag, tag, with_flags
from .method import JOBS, SM, method
from .tables import hardware_table, result_tables
from .verdict import correctness, verdicts


def asset(name: str) -> Html:
    return Html(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def introduction(results: Results) -> Html:
    fine, sentence = correctness(results.rows)
    terms = SM if results.rows.run.empty else f"{JOBS} {SM}"
    return join(
        tag("p", sentence, class_="fine" if fine else "alarm"), tag("p", tag("small", terms))
    )


def verdict_section(results: Results) -> Html:
    cards = [
        tag(
            "article",
            tag("h3", heading),
            tag("ul", *(tag("li", with_flags(line)) for line in lines)),
        )
        for heading, lines in verdicts(results)
    ]
    return tag("div", *cards, class_="cards") if cards else Html()


def pictures(results: Results) -> dict[str, Html]:
    figures: dict[str, Html] = {}
    for name, kind in KINDS.items():
        if name == "launch-shapes" and not has_many_shapes(results):
            continue
        # Either of these already holds the races.
        picture = (
            None
            if name == "race" and figures.keys() & {"gpus", "launch-shapes"}
            else kind.draw(results)
        )
        if not picture:
            continue
        svg = b64encode(render(finish(picture), "svg", dpi=100)).decode()
        image = start_tag("img", src=f"data:image/svg+xml;base64,{svg}", alt=full_title(picture))
        figures[name] = tag(
            "figure",
            image,
            tag("figcaption", with_flags(f"Not shown: {picture.left_out}."))
            if picture.left_out
            else "",
            id=f"picture-{name}",
        )
    return figures


def report_page(results: Results, title: str) -> Html:
    names = list(pd.concat([results.shown.run["gpu"], results.shown.sync["gpu"]]).unique())
    title = title or f"coopbench on {listed(names if len(names) == 1 else results.models, limit=4)}"
    figures = pictures(results)
    contents = {
        "Comparison": join(comparison(results), figures.pop("ratio", "")),
        "Verdict": verdict_section(results),
        "Pictures": join(*figures.values()),
        "Tables": result_tables(results),
        "Hardware": hardware_table(results.rows),
        "Method": method(results),
    }
    sections = {name: content for name, content in contents.items() if content}
    script = asset("page.js")
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    head = tag(
        "head",
        start_tag("meta", charset="utf-8"),
        start_tag("meta", http_equiv="Content-Security-Policy", content=policy),
        start_tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", asset("page.css")),
    )
    body = tag(
        "body",
        tag("h1", title),
        tag("nav", *(tag("a", name, href=f"#{name.lower()}") for name in sections)),
        tag(
            "main",
            introduction(results),
            *(
                tag("section", tag("h2", name), part, id=name.lower())
                for name, part in sections.items()
            ),
        ),
        tag("script", script),
    )
    return join(Html("<!DOCTYPE html>\n"), tag("html", head, body, lang="en"), "\n")
