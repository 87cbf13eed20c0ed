"""Figures and tables as the bytes of a file. The same input always gives the same bytes."""

from __future__ import annotations

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_STYLE = {"svg.hashsalt": "oddsmith", "pdf.fonttype": 42}
_FORMULA = re.compile(r"\s*[=+@\-＝＋＠－]|[\t\r]")  # noqa: RUF001
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


@contextlib.contextmanager
def our_style() -> Iterator[None]:
    """Draw in our own style, whatever the user's matplotlib settings.

    `fonts` tells of letters that are missing.
    """
    import matplotlib.style

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _find_fonts(figure: Figure) -> None:
    from matplotlib.text import Text

    from oddsmith.reports.output.fonts import families_for

    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(families_for(text.get_text()))


def picture_of(figure: Figure, kind: str, dots_per_inch: int = 200) -> bytes:
    """Return a figure as the bytes of a PNG, SVG or PDF file."""
    content = io.BytesIO()
    with our_style():
        _find_fonts(figure)
        figure.savefig(content, format=kind, dpi=dots_per_inch, metadata=_UNDATED.get(kind))
    return content.getvalue()


def small_png(figure: Figure, dots_per_inch: int) -> bytes:
    """Return a figure as a PNG with a palette, which takes a quarter of the room and suits flat
    colours.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    content, canvas = io.BytesIO(), FigureCanvasAgg(figure)
    with our_style():
        _find_fonts(figure)
        figure.set_dpi(dots_per_inch)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image = image.quantize(128, Image.Quantize.FASTOCTREE)
    # The nearest colours are averaged, which would leave the paper a shade off white.
    image.putpalette([255 if part > 251 else part for part in image.getpalette() or []])
    image.save(content, "png")
    return content.getvalue()


def csv_of(table: pd.DataFrame) -> bytes:
    """Return a table as CSV.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """

    def defused(cell: object) -> object:
        risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
        return f"'{cell}" if risky else cell

    safe = table.apply(
        lambda column: column if column.dtype.kind in "biuf" else column.map(defused)
    )
    return safe.to_csv(
        index=False, header=[str(defused(name)) for name in table], lineterminator="\n"
    ).encode(errors="replace")
