"""HTML built so that text cannot become markup: only an `Html` value is ever left unescaped."""

from __future__ import annotations

import re
from html import escape


class Html(str):
    """Markup that is safe as it stands."""


def join(*parts: str) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def start_tag(name: str, /, **attributes: str) -> Html:
    """In an attribute's name `_` stands for `-`, and is dropped from the end: class_, data_sort."""
    pairs = (
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{''.join(pairs)}>")


def with_flags(text: str) -> Html:
    """A browser would otherwise break a line within a flag."""
    parts = re.split(r"(?<![^ ])(--[a-z-]+)", text)
    return join(*(tag("code", part) if i % 2 else part for i, part in enumerate(parts)))


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    return Html(f"{start_tag(name, **attributes)}{join(*children)}</{name}>")
