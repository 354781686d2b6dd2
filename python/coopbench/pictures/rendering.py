"""A finished figure as the bytes of a file. The same data gives the same bytes."""

from __future__ import annotations

import io
import warnings

from matplotlib.figure import Figure

from .errors import say

NO_DATES: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
MOST_PIXELS = 100e6


def render(figure: Figure, file_format: str, dpi: float) -> bytes:
    width, height = figure.get_size_inches()
    dpi = min(dpi, (MOST_PIXELS / (width * height)) ** 0.5, 60_000 / max(width, height))
    image = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        figure.savefig(image, format=file_format, dpi=dpi, metadata=NO_DATES[file_format])
    messages = {str(warning.message) for warning in caught}
    glyphs = {message for message in messages if "missing from" in message}
    if glyphs and file_format != "svg":
        say("no installed font has all the characters in the labels; SVG leaves them to the viewer")
    for message in sorted(messages - glyphs):
        say(f"matplotlib: {message}")
    return image.getvalue()
