"""A card on one sheet, in two columns, with no type under 8 points."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.colors import to_hex

from oddsmith.analysis.cards.printed import Card, Entry, Grid, Section
from oddsmith.reports.charts.cells import ink_on
from oddsmith.reports.output.page import INK, MARGIN, POINT, SOFT_INK, Page

TYPE, _TITLE = 8, 10
_LETTER, _DIGIT = 0.545 * TYPE * POINT, 0.66 * TYPE * POINT
"""About how wide they are, in inches."""
_GUTTER, _INDENT, _WIDEST_CELL, _HAIR = 0.22, 0.19, 0.45, 0.012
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
    axes = ("Down", grid.rows[0]), ("Across", grid.columns[0])
    return " ".join(f"{way}: {words}." for way, words in axes if words)


def brief(label: str) -> str:
    """With a minus in it, a range cannot have a dash."""
    if not re.fullmatch(r"[≤≥] \S+|\S+ to \S+", label):
        return label
    return label.replace(" to ", "…" if "−" in label else "–").replace(" ", "")


def stacked(label: str) -> list[str]:
    """For the head of a narrow column."""
    low, to, high = label.partition(" to ")
    return [low + ("…" if "−" in label else "–"), high] if to else label.split()


def widest(grid: Grid) -> int:
    """In letters: of the cells and the headings above them."""
    headings = [line for label in grid.columns[1] for line in stacked(label)]
    return max(map(len, [*headings, *(mark for row in grid.cells for mark in row)]))


def fills_of(grid: Grid) -> dict[str, str]:
    """Greys that differ by action, or get darker with the number."""
    marks = {mark for row in grid.cells for mark in row} - {*grid.legend, ""}
    numbers = [mark for mark in marks if re.fullmatch(r"−?\d+", mark)]
    numbers.sort(key=lambda mark: int(mark.replace("−", "-")))
    shades = dict.fromkeys(marks, 0.93)
    if numbers:
        shades |= {
            mark: 0.3 if words[:6] == "always" else 0.93 for mark, words in grid.legend.items()
        }
        shades |= {mark: 0.96 - 0.24 * place / len(numbers) for place, mark in enumerate(numbers)}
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
    small: str,
) -> Page:
    page, whole = Page(paper[0]), paper[0] - 2 * MARGIN
    top = page.paragraph(MARGIN, page.heading(*heading) - 0.06, _wrapped(card.how, whole), TYPE)
    example = _wrapped(f"Example. {card.example}" * bool(card.example), whole)
    costs, credits = _wrapped(" ".join(notes), whole), _wrapped(small, whole)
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


def _wrapped(words: str, width: float) -> list[str]:
    return textwrap.wrap(words, int(width / _LETTER))


def _text(lines: Sequence[str], indent: float, number: str = "", colour: str = INK) -> _Piece:
    def draw(page: Page, left: float, top: float, leading: float) -> None:
        if number:
            page.text(left, top + leading / 2, number, TYPE, weight="bold")
        for n, line in enumerate(lines):
            page.text(left + indent, top + (n + 0.5) * leading, line, TYPE, color=colour)

    return _Piece(len(lines), draw)


def _pieces(section: Section, width: float) -> Iterator[_Piece]:
    titles = textwrap.wrap(section.title, int(width / _LETTER / 1.42))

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
        above = 0.85 * max(len(stacked(label)) for label in grid.columns[1]) + 0.15
        yield _Piece(above + len(grid.cells) + 0.3, partial(_draw_grid, grid, width, above))


def _draw_grid(
    grid: Grid, width: float, above: float, page: Page, left: float, top: float, leading: float
) -> None:
    labels, fills = [*map(brief, grid.rows[1])], fills_of(grid)
    gutter = max(_INDENT, _DIGIT * max(map(len, labels)) + 0.05)
    cell = min(
        max(_WIDEST_CELL, _DIGIT * (widest(grid) + 1)), (width - gutter) / len(grid.columns[1])
    )
    left, top = left + gutter, top + above * leading
    for column, label in enumerate(grid.columns[1]):
        for up, line in enumerate(reversed(stacked(label))):
            y = top - (0.45 + 0.85 * up) * leading
            page.text(left + (column + 0.5) * cell, y, line, TYPE, ha="center")
    for row, (label, marks) in enumerate(zip(labels, grid.cells, strict=True)):
        y = top + row * leading
        page.text(left - 0.04, y + 0.55 * leading, label, TYPE, ha="right")
        for column, mark in enumerate(marks):
            if mark:
                x, ink = left + column * cell, ink_on(fills[mark])
                page.box(x + _HAIR / 2, y + _HAIR / 2, cell - _HAIR, leading - _HAIR, fills[mark])
                page.text(x + cell / 2, y + 0.55 * leading, mark, TYPE, ha="center", color=ink)
