"""A sheet of paper to draw on, measured in inches from its top left corner.

Cell marks are drawn as outlines in a few collections, since thousands of separate text objects
would take seconds a page.
"""

import functools
import textwrap
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from oddsmith.reports.output.fonts import families_for, visible
from oddsmith.solver.runtime.errors import OddsmithError, quote

POINT = 1 / 72
SHORT_SIDE, LONG_SIDE, MARGIN = 8.27, 11.0, 0.45
"""The width of A4 and the height of Letter, so that a page fits both."""
BODY, _TITLE, _SMALL = 8.5, 17, 7
INK, SOFT_INK, PAPER, STRONG = "#1a1a1a", "#555555", "#ffffff", "#00609c"
_LETTER_WIDTH, _CAP_HEIGHT, _LINE_HEIGHT = 0.54, 0.73, 1.4

Colour = Any
Point = tuple[float, float]


class Page:
    """A page collects text, shapes and plots, and then makes a matplotlib figure of them."""

    def __init__(self, width: float) -> None:
        self.width, self.height = width, 0.0
        self._texts: list[tuple[float, float, str, float, dict[str, Any]]] = []
        self._shapes: list[tuple[list[Point], Colour]] = []
        self._plots: list[tuple[Callable[[Axes], None], tuple[float, ...]]] = []
        self._outlines: list[list[Point]] = []
        self._marks: defaultdict[tuple[str, float, bool, Colour], list[Point]] = defaultdict(list)

    def text(self, x: float, y: float, words: str, size: float, **style: Any) -> None:
        usual = {"color": INK, "va": "center", "family": families_for(words), "parse_math": False}
        self._texts.append((x, y, visible(words), size, usual | style))

    def paragraph(self, x: float, y: float, lines: list[str], size: float, **style: Any) -> float:
        """Set lines from `y` down, and return where they end."""
        for number, line in enumerate(lines):
            self.text(x, y + (number + 0.5) * size * POINT * _LINE_HEIGHT, line, size, **style)
        return y + len(lines) * size * POINT * _LINE_HEIGHT

    def shape(self, corners: list[Point], colour: Colour) -> None:
        self._shapes.append((corners, colour))

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.shape(_corners(x, y, width, height), colour)

    def outline(self, x: float, y: float, width: float, height: float) -> None:
        self._outlines.append(_corners(x, y, width, height))

    def plot(
        self, x: float, y: float, width: float, height: float, draw: Callable[[Axes], None]
    ) -> None:
        self._plots.append((draw, (x, y, width, height)))

    def mark(
        self, x: float, y: float, words: str, size: float, colour: Colour = INK, bold: bool = False
    ) -> None:
        """A few characters centred on a point."""
        self._marks[words, size, bold, colour].append((x, y))

    def heading(self, title: str, subtitle: str) -> float:
        """Returns where it ends."""
        room = (self.width - 2 * MARGIN) / (text_width(title, _TITLE, bold=True) or 1)
        self.text(MARGIN, MARGIN + 0.1, title, _TITLE * min(1, 0.98 * room), weight="bold")
        room = (self.width - 2 * MARGIN) / (text_width(subtitle, 10) or 1)
        self.text(MARGIN, MARGIN + 0.38, subtitle, 10 * min(1, 0.98 * room), color=SOFT_INK)
        return MARGIN + 0.58

    def footer_height(self, notes: list[str], small_print: list[str]) -> float:
        points = sum(
            size * len(self.lines(paragraphs, size))
            for paragraphs, size in ((notes, BODY), (small_print, _SMALL))
        )
        return points * POINT * _LINE_HEIGHT + 0.08 + MARGIN

    def close(self, top: float, notes: list[str], small_print: list[str]) -> "Page":
        """Set the footer from `top` down, and cut the page off below it."""
        top = self.paragraph(MARGIN, top, self.lines(notes, BODY), BODY) + 0.08
        top = self.paragraph(MARGIN, top, self.lines(small_print, _SMALL), _SMALL, color=SOFT_INK)
        self.height = top + MARGIN
        return self

    def lines(self, paragraphs: list[str], size: float, indent: float = 0) -> list[str]:
        letters = int((self.width - 2 * MARGIN - indent) / (_LETTER_WIDTH * size * POINT))
        return [line for words in paragraphs for line in textwrap.wrap(words, letters)]

    def figure(self, axes: Axes | None = None) -> Figure:
        """A new figure of the page's own size, or that of `axes`, to which the page is scaled."""
        require_axes(axes)
        if axes is None:
            axes = Figure((self.width, self.height), facecolor=PAPER).add_axes((0, 0, 1, 1))
        axes.set(xlim=(0, self.width), ylim=(self.height, 0), aspect="equal")
        axes.set_axis_off()
        figure, room = root_of(axes), axes.get_window_extent()
        scale = min(room.width / self.width, room.height / self.height) / figure.dpi
        corners, colours = ([shape[part] for shape in self._shapes] for part in range(2))
        outlines = PolyCollection(self._outlines, facecolors="none", edgecolors=INK, lw=1.3 * scale)
        axes.add_collection(PolyCollection(corners, facecolors=colours, linewidths=0), False)
        axes.add_collection(outlines, False)
        for (words, size, bold, colour), points in self._marks.items():
            marks = PathCollection(
                [_outline(words, bold)],
                offsets=np.array(points),
                offset_transform=axes.transData,
                facecolors=[colour],
                linewidths=0,
            )
            marks.set_transform(Affine2D().scale(size * POINT * scale) + figure.dpi_scale_trans)
            axes.add_collection(marks, False)
        for x, y, words, size, style in self._texts:
            axes.text(x, y, words, fontsize=size * scale, **style)
        for draw, (x, y, across, down) in self._plots:
            corner = x / self.width, 1 - (y + down) / self.height
            draw(plot := axes.inset_axes((*corner, across / self.width, down / self.height)))
            for text in plot.findobj(Text):
                text.set_fontsize(BODY * scale)
            plot.tick_params(labelsize=BODY * scale)
        return figure


def require_axes(axes: object) -> None:
    """Refuse an `ax` argument that is no matplotlib Axes."""
    if not isinstance(axes, Axes | None):
        raise OddsmithError(f"ax must be a matplotlib Axes, not {quote(axes)}")


def root_of(axes: Axes) -> Figure:
    """Return the whole figure that some axes are in."""
    figure = axes.figure
    while not isinstance(figure, Figure):
        figure = figure.figure
    return figure


def _corners(x: float, y: float, width: float, height: float) -> list[Point]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def text_width(words: str, size: float, bold: bool = False) -> float:
    """Return the width of some text in inches, at a size in points."""
    if not visible(words).strip():
        return 0.0
    return float(np.ptp(np.asarray(_outline(words, bold).vertices)[:, 0])) * size * POINT


@functools.cache
def _outline(words: str, bold: bool) -> Path:
    font = FontProperties(family=families_for(words), weight="bold" if bold else "normal")
    path = TextPath((0, 0), (visible(words).strip() or "·").replace("$", r"\$"), size=1, prop=font)
    drawn = np.asarray(path.vertices)[np.asarray(path.codes) != Path.CLOSEPOLY]
    if len(drawn) == 0:
        return Path([(0, 0)], [Path.MOVETO])
    centre = (drawn[:, 0].min() + drawn[:, 0].max()) / 2
    return path.transformed(Affine2D().translate(-centre, -_CAP_HEIGHT / 2))
