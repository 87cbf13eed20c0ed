"""A chart as tables that fit a phone, where its picture would be too small to read."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oddsmith.analysis.charts.overview import Overview
from oddsmith.analysis.charts.tables import StrategyTable
from oddsmith.analysis.results.sheets import Curves, Sheet
from oddsmith.reports.charts.as_text import document_of
from oddsmith.reports.document import Block, Fold, Heading, Paragraph, Picture, Table, words_of
from oddsmith.reports.pictures.plots import Lines

_LETTERS_ACROSS, _PADDING = 46, 0.8
"""These are how many letters fit across a phone, and how many a cell's edges take."""
_MOST_CELLS_IN_SIGHT = 150


def blocks_of(source: StrategyTable | Overview | Sheet, title: str) -> Iterator[Block]:
    """Yield a chart's title, words and tables. Panels and large tables are folded away."""
    document = document_of(source, title)
    yield from (Heading(title, 3), Paragraph(document.subtitle, "small"))
    if isinstance(source, Curves):
        yield Paragraph(source.note)
        for label, table in source.panels.items():
            plot = Lines(label, table, label, source.bars)
            yield Picture(source.name, f"{title}. {source.note}", plot.for_a_phone)
        return
    # The small print's first line has the settings, which the report gives for all its charts.
    *waiting, _, accuracy = document.blocks
    while waiting:
        block = waiting.pop(0)
        if isinstance(block, Heading):
            guide, grid, *waiting = waiting
            assert isinstance(grid, Table)
            yield Fold(block.text, [guide, *_in_strips(grid)])
        elif isinstance(block, Table):
            strips = [*_in_strips(block)]
            is_small = len(block.rows) * len(block.header) <= _MOST_CELLS_IN_SIGHT
            yield from strips if is_small else [Fold("Show the table", strips)]
        else:
            yield block
    assert isinstance(accuracy, Paragraph)
    yield replace(accuracy, look="small")


def _in_strips(table: Table) -> Iterator[Table]:
    """Cut a grid into as few strips as fit, each with the labels of the rows that it has."""
    if not table.is_grid:
        yield table
        return

    def width(place: int) -> float:
        texts: Sequence[str] = [table.header[place], *(words_of(row[place]) for row in table.rows)]
        return _PADDING + max(map(len, itertools.chain(*map(str.split, texts))), default=1)

    widths = [*map(width, range(len(table.header)))]
    room = _LETTERS_ACROSS - max(widths[0], 4)
    strips = math.ceil((len(widths) - 1) / max(1, room // max(widths[1:])))
    size = math.ceil((len(widths) - 1) / strips)
    for start in range(1, len(widths), size):
        own = slice(start, start + size)
        rows = [[row[0], *row[own]] for row in table.rows if any(map(words_of, row[own]))]
        if rows:
            yield replace(table, header=[table.header[0], *table.header[own]], rows=rows)
