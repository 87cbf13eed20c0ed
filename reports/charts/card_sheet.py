"""A card on one sheet, in two columns, with no type under 8 points."""

import functools
import itertools
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from matplotlib.colors import to_hex

from oddsmith.analysis.charts.cards.printed import Card, Entry, Grid, Section, labels_of
from oddsmith.reports.charts.cells import ink_on
from oddsmith.reports.pictures.page import INK, MARGIN, POINT, SOFT_INK, Page, text_width

TYPE, _TITLE = 8, 10
_GUTTER, _INDENT, _WIDEST_CELL, _HAIR = 0.22, 0.25, 0.45, 0.012
_LEADINGS = [0.2 - 0.004 * n for n in range(21)]
"""The first with which all fits is taken."""
_GREYS = {1: [0.9], 2: [0.92, 0.25], 3: [0.94, 0.7, 0.25], 4: [0.96, 0.8, 0.42, 0.15]}


class _Piece(NamedTuple):
    """It is never split between the columns."""

    lines: float
    draw: Callable[[Page, float, float, float], None]
    """At a left edge and a top, with a leading."""
    holds_next: bool = False


def axes_in_words(grid: Grid) -> str:
    """Say what runs down a table, and what runs across."""
    sides = ("Down", grid.rows), ("Across", grid.columns)
    return " ".join(f"{way}: {', then '.join(one[0] for one in own)}." for way, own in sides if own)


def row_labels(grid: Grid) -> list[list[str]]:
    """Return the labels of each row of a table. One that several rows share stands by the first."""
    inner = len(labels_of(grid.rows[1:]))
    return [
        [brief(label) * (level > 0 or row % inner == 0) for level, label in enumerate(labels)]
        for row, labels in enumerate(labels_of(grid.rows))
    ]


def brief(label: str) -> str:
    """Shorten a label. A range with a minus in it cannot have a dash."""
    if not re.fullmatch(r"[≤≥] \S+|\S+ to \S+", label):
        return label
    return label.replace(" to ", "…" if "−" in label else "–").replace(" ", "")


def stacked(label: str) -> list[str]:
    """Break a label into lines, for the head of a narrow column."""
    low, to, high = label.partition(" to ")
    return (
        [low + ("…" if "−" in label else "–"), high]
        if to
        else [label.replace(" ", "")]
        if len(label) < 5
        else label.split()
    )


def fills_of(grid: Grid) -> dict[str, str]:
    """Return greys that differ by action, or get darker with the number."""
    marks = {mark for row in grid.cells for mark in row} - {*grid.legend, ""}
    numbers = [mark for mark in marks if re.fullmatch(r"−?\d+", mark)]
    numbers.sort(key=lambda mark: int(mark.replace("−", "-")))
    shades = dict.fromkeys(marks, 0.93)
    if numbers:
        shades |= dict(zip(sorted(grid.legend), (0.25, 0.6), strict=False))
        shades |= {mark: 0.97 - 0.2 * place / len(numbers) for place, mark in enumerate(numbers)}
    else:
        count = len(grid.legend)
        spaced = (0.96 - 0.8 * n / (count - 1) for n in range(count))
        shades |= dict(zip(grid.legend, _GREYS.get(count) or spaced, strict=True))
    return {mark: to_hex(str(grey)) for mark, grey in shades.items()}


def draw(
    card: Card,
    paper: tuple[float, float],
    heading: tuple[str, str],
    notes: Sequence[str],
    small: Sequence[str],
) -> Page:
    """Draw a card on one sheet of paper."""
    page, whole = Page(paper[0]), paper[0] - 2 * MARGIN
    top = page.paragraph(MARGIN, page.heading(*heading) - 0.06, _wrapped(card.how, whole), TYPE)
    example = _wrapped((f"Example. {card.example}" if card.example else ""), whole)
    costs, credits = (
        _wrapped(" ".join(notes), whole),
        [line for one in small for line in _wrapped(one, whole)],
    )
    foot = Page(paper[0]).paragraph(0, 0.2, [*example, *costs, *credits], TYPE)
    width = (whole - _GUTTER) / 2
    pieces = [piece for section in card.sections for piece in _pieces(section, width)]

    def height(cut: int) -> float:
        return max(sum(one.lines for one in half) for half in (pieces[:cut], pieces[cut:]))

    cuts = [n + 1 for n, piece in enumerate(pieces) if not piece.holds_next]
    # A cut between sections is worth a few lines.
    cut = min(
        cuts,
        key=lambda n: height(n) + 2 * any(not p.holds_next for p in pieces[n : n + 1]),
        default=0,
    )
    room = paper[1] - MARGIN - foot - top
    leading = next((one for one in _LEADINGS if one * height(cut) <= room), _LEADINGS[-1])
    for left, half in (MARGIN, pieces[:cut]), (MARGIN + width + _GUTTER, pieces[cut:]):
        y = top
        for piece in half:
            piece.draw(page, left, y, leading)
            y += piece.lines * leading
    top += height(cut) * leading + 0.08
    page.box(MARGIN, top, whole, 0.008, INK)
    top = page.paragraph(MARGIN, top + 0.04, example, TYPE) + 0.04
    top = page.paragraph(MARGIN, top, costs, TYPE) + 0.04
    top = page.paragraph(MARGIN, top, credits, TYPE, color=SOFT_INK)
    page.height = max(paper[1], top + 0.2)
    return page


def _wrapped(words: str, width: float, size: float = TYPE) -> list[str]:
    lines: list[str] = []
    for word in filter(None, words.split(" ")):
        if lines and _width(f"{lines[-1]} {word}") * size <= width:
            lines[-1] += f" {word}"
        else:
            lines += textwrap.wrap(word, max(1, int(len(word) * width / size / _width(word))))
    return lines


def _width(words: str) -> float:
    """In inches for a point of type."""
    return sum(map(_advance, words))


@functools.cache
def _advance(letter: str) -> float:
    return 1.01 * (text_width(f"|{letter}|", 1) - text_width("||", 1)) or POINT


def _text(lines: Sequence[str], indent: float, number: str = "", colour: str = INK) -> _Piece:
    def draw(page: Page, left: float, top: float, leading: float) -> None:
        if number:
            page.text(left, top + leading / 2, number, TYPE, weight="bold")
        for n, line in enumerate(lines):
            page.text(left + indent, top + (n + 0.5) * leading, line, TYPE, color=colour)

    return _Piece(len(lines), draw)


def _pieces(section: Section, width: float) -> Iterator[_Piece]:
    titles = _wrapped(section.title, width, 1.16 * _TITLE)

    def title(page: Page, left: float, top: float, leading: float) -> None:
        page.box(left, top + 0.45 * leading, width, 0.008, INK)
        for n, line in enumerate(titles):
            page.text(left, top + (1.2 + 1.2 * n) * leading, line, _TITLE, weight="bold")

    yield _Piece(0.6 + 1.2 * len(titles), title, True)
    yield _text(_wrapped(section.note, width), 0, colour=SOFT_INK)._replace(holds_next=True)
    for number, entry in enumerate(section.entries, 1):
        *first, last = _of_an_entry(entry, f"{number}.", width)
        yield from (one._replace(holds_next=True) for one in first)
        yield last._replace(holds_next=number == len(section.entries) - 1)


def _of_an_entry(entry: Entry, number: str, width: float) -> Iterator[_Piece]:
    yield _text(_wrapped(entry.words, width - _INDENT), _INDENT, number)
    if grid := entry.grid:
        legend = "; ".join(
            f"{mark}\N{NO-BREAK SPACE}= {words}" for mark, words in grid.legend.items()
        )
        guide = f"{axes_in_words(grid)} {legend}{'.' * bool(legend)}"
        yield _text(_wrapped(guide, width - _INDENT), _INDENT, colour=SOFT_INK)
        heads = [[*map(stacked, labels)] for _, labels in grid.columns[-1:]]
        above = len(grid.columns[1:]) + 0.85 * max(map(len, heads[0] if heads else [[]])) + 0.15
        draw = functools.partial(_draw_grid, grid, width, above)
        yield _Piece(above + len(grid.cells) + 0.3, draw)


def _draw_grid(
    grid: Grid, width: float, above: float, page: Page, left: float, top: float, leading: float
) -> None:
    gutters = [max(_width(brief(one)) for one in labels) * TYPE + 0.08 for _, labels in grid.rows]
    edges = [*itertools.accumulate(gutters, initial=max(0, _INDENT - sum(gutters)))]
    fills, count = fills_of(grid), len(grid.cells[0])
    cell = min(_WIDEST_CELL, (width - edges[-1]) / count)
    start, first = left + edges[-1], top + above * leading
    for column, labels in enumerate(labels_of(grid.columns)):
        for up, line in enumerate(reversed(stacked(labels[-1]) if labels else [])):
            y = first - (0.45 + 0.85 * up) * leading
            page.text(start + (column + 0.5) * cell, y, line, TYPE, ha="center")
    for row, (names, marks) in enumerate(zip(row_labels(grid), grid.cells, strict=True)):
        y = first + row * leading
        for edge, name in zip(edges[1:], names, strict=True):
            page.text(left + edge - 0.04, y + 0.55 * leading, name, TYPE, ha="right")
        for column, mark in enumerate(marks):
            if mark:
                x, ink = start + column * cell, ink_on(fills[mark])
                page.box(x + _HAIR / 2, y + _HAIR / 2, cell - _HAIR, leading - _HAIR, fills[mark])
                page.text(x + cell / 2, y + 0.55 * leading, mark, TYPE, ha="center", color=ink)
    # Rules set the groups of rows and of columns apart.
    bottom = first + len(grid.cells) * leading
    for group in range(len(grid.rows[0][1]) if grid.rows[1:] else 0):
        y = first + group * len(grid.rows[1][1]) * leading
        page.box(left, y - _HAIR / 2, edges[-1] + count * cell, _HAIR, INK)
    for group, label in enumerate(grid.columns[0][1] if grid.columns[1:] else ()):
        span = cell * len(grid.columns[1][1])
        page.text(start + (group + 0.5) * span, top + leading / 2, brief(label), TYPE, ha="center")
        page.box(start + group * span - _HAIR / 2, top + 0.02, _HAIR, bottom - top - 0.02, INK)
