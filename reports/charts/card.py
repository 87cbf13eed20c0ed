"""The pocket card, as one sheet of paper that needs no colour, and as a page for a phone."""

import math
from collections.abc import Iterable, Iterator, Mapping
from html import escape

import pandas as pd
from matplotlib.colors import to_hex

from oddsmith.analysis.charts.card import Card, Grid
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.cells import Cell, draw_legend, ink_on
from oddsmith.reports.charts.chart import Chart
from oddsmith.reports.document import Block, Document, Heading, Items, Paragraph, Span, Table, html
from oddsmith.reports.output.destinations import CARD_FORMATS, PAPERS
from oddsmith.reports.output.numbers import gap, with_unit
from oddsmith.reports.output.page import BODY, INK, MARGIN, POINT, SOFT_INK, Page, text_width

_GREYS = {1: [0.92], 2: [0.92, 0.2], 3: [0.94, 0.7, 0.2], 4: [0.96, 0.8, 0.42, 0.1]}
_TITLE, _LINE, _PANEL_GAP, _GRID_GAP, _INDENT = 10.5, 0.17, 0.12, 0.1, 0.2
_WIDEST_CELL, _TALLEST_ROW, _SAMPLE = 0.42, 0.27, 0.15
_RULE_HEADING = "Rule of thumb"


class PocketCard(Chart):
    _formats = CARD_FORMATS

    def __init__(self, card: Card, title: str | None = None, paper: str = "a4") -> None:
        self._card, self._paper = card, PAPERS[paper]
        subject = card.subject
        name = captions.subtitle(subject)
        self._subtitle = "Pocket card · " + (name if title else name.partition(" · ")[2])
        table = pd.DataFrame(
            [
                (grid.title, heading, row, column, mark, grid.legend.get(mark, ""))
                for grid in card.grids
                for heading, panel in grid.panels.items()
                for row, marks in zip(grid.rows[1], panel, strict=True)
                for column, mark in zip(grid.columns[1], marks, strict=True)
                if mark
            ],
            columns=["chart", "panel", "row", "column", "mark", "action"],
        )
        self._describe(
            "card", title or subject.game_title, subject.caveats, table, card.accuracy, card.cost
        )

    @property
    def _how(self) -> str:
        charts = "Follow a chart where one applies. Elsewhere, f" if self._card.grids else "F"
        return f"{charts}ollow the first line that applies and can be done."

    @property
    def _notes(self) -> list[str]:
        card, unit = self._card, self._card.subject.goal.unit
        each = "a game" if card.exploited is None else "a hand"
        cost = (
            f"Playing by this card alone costs {gap(card.cost, unit, card.accuracy)} {each} "
            "against best play"
        )
        cost += ", averaged over the seats." if len(card.costs) > 1 else "."
        if card.exploited is not None:
            cost += (
                " An opponent who knows that you follow it can win "
                f"{with_unit(card.exploited, unit, card.accuracy)} a hand."
            )
        return [card.accuracy.worded(cost), *self.notes]

    @property
    def _small_print(self) -> list[str]:
        settings, accuracy = captions.small_print(self._card.subject, self._card.accuracy)
        return [f"{self._card.credit} Card by Oddsmith.", f"{settings}. {accuracy}"]

    def _page(self) -> Page:
        (width, height), card = self._paper, self._card
        page = Page(width)
        top = page.heading(self.title, self._subtitle) + 0.02
        page.text(MARGIN, top + _LINE / 2, _RULE_HEADING, _TITLE, weight="bold")
        beside = MARGIN + text_width(_RULE_HEADING, _TITLE, True) + 0.15
        page.text(beside, top + _LINE / 2, self._how, BODY - 1, color=SOFT_INK)
        top += _LINE + 0.04
        for number, line in enumerate(card.rule, 1):
            page.paragraph(MARGIN, top, [f"{number}."], BODY, weight="bold")
            top = page.paragraph(MARGIN + _INDENT, top, page.lines([line], BODY, _INDENT), BODY)
        footer = page.footer_height(self._notes, self._small_print)
        # With rows of no height, a trial on scrap paper shows what all else takes.
        fixed = sum(_draw_grid(Page(width), grid, 0, 0) for grid in card.grids)
        rows = sum(
            len(grid.rows[1]) * math.ceil(len(grid.panels) / grid.across) for grid in card.grids
        )
        row = min(_TALLEST_ROW, (height - top - footer - fixed - 0.06) / max(rows, 1))
        for grid in card.grids:
            top = _draw_grid(page, grid, top, row)
        page.close(top + 0.06, self._notes, self._small_print).height = height
        return page

    @property
    def _rule(self) -> list[Block]:
        lines = Items(self._card.rule, "numbered")
        return [Heading(_RULE_HEADING), Paragraph(self._how, "small"), lines]

    def _document(self) -> Document:
        blocks = self._rule
        for grid in self._card.grids:
            legend = [
                one
                for mark, meaning in grid.legend.items()
                for one in (", ", Span(mark, "code"), f" {meaning}")
            ]
            blocks += [Heading(grid.title), Paragraph(_guide(grid)), Paragraph(legend[1:])]
            for heading, panel in grid.panels.items():
                if heading:
                    blocks.append(Heading(heading, 3))
                rows = [[label, *marks] for label, marks in zip(grid.rows[1], panel, strict=True)]
                blocks.append(Table(["", *grid.columns[1]], rows))
        blocks += map(Paragraph, [*self._notes, *self._small_print])
        return Document(self.title, self._subtitle, blocks)

    def web_page(self, links: Mapping[str, str] | None = None) -> bytes:
        parts = [html.block(one) for one in self._rule]
        parts += [part for grid in self._card.grids for part in _grid_as_html(grid)]
        parts += [html.block(Paragraph(note, "notice")) for note in self._notes]
        parts.append(html.block(Paragraph(" ".join(self._small_print), "small")))
        return html.page(
            self.title, self._subtitle, "\n".join(parts), links, html.asset("grids.css")
        )

    def _contents(self, kinds: Iterable[str]) -> Iterator[bytes]:
        for kind in kinds:
            yield from [self.web_page()] if kind == "html" else super()._contents([kind])


def _guide(grid: Grid) -> str:
    down = grid.rows[0] and f"Down: {grid.rows[0]}. "
    return f"{down}Across: {grid.columns[0]}. {grid.note}".strip()


def _fills(grid: Grid) -> dict[str, str]:
    """Greys that get darker with the action's boldness, or with the number."""
    marks = {mark for panel in grid.panels.values() for row in panel for mark in row}
    numbers = sorted(marks - {*grid.legend, ""}, key=int)
    count = len(grid.legend)
    spaced = (0.96 - 0.86 * n / (count - 1) for n in range(count))
    greys = [0.2] if numbers else _GREYS.get(count) or list(spaced)
    shades = dict(zip(grid.legend, greys, strict=False))
    shades |= {mark: 0.97 - 0.3 * place / len(numbers) for place, mark in enumerate(numbers)}
    return {mark: to_hex(str(grey)) for mark, grey in shades.items()}


def _draw_grid(page: Page, grid: Grid, top: float, row: float) -> float:
    """Returns where it ends."""
    fills, (_, row_labels), (_, column_labels) = _fills(grid), grid.rows, grid.columns
    top += _GRID_GAP
    page.box(MARGIN, top - 0.03, page.width - 2 * MARGIN, 0.008, INK)
    page.text(MARGIN, top + _LINE / 2 + 0.02, grid.title, _TITLE, weight="bold")
    entries: list[tuple[Cell | None, str]] = [
        (Cell(mark, fills[mark]), words) for mark, words in grid.legend.items()
    ]
    indent = text_width(grid.title, _TITLE, True) + 0.25
    top = draw_legend(page, entries, top + 0.03, (1.3 * _SAMPLE, _SAMPLE), indent) + 0.03
    top = page.paragraph(
        MARGIN, top, page.lines([_guide(grid)], BODY - 1), BODY - 1, color=SOFT_INK
    )

    tick = min(BODY - 1, max(0.7 * row, 0.01) / POINT)
    gutter = max(text_width(label, tick) for label in row_labels) + 0.05
    # Long row labels are set once for a row of panels, and short ones beside each panel.
    repeated = gutter if gutter < 0.3 else 0
    left = MARGIN + gutter - repeated
    step = (page.width - MARGIN - left + _PANEL_GAP) / grid.across
    cell = min(_WIDEST_CELL, (step - _PANEL_GAP - repeated) / len(column_labels))
    above = (
        _LINE * any(grid.panels) + 0.115 * max(len(label.split()) for label in column_labels) + 0.03
    )
    for place, (heading, panel) in enumerate(grid.panels.items()):
        x, first = left + place % grid.across * step + repeated, place % grid.across == 0
        top += above + len(row_labels) * row + 0.03 if first else 0
        y = top - len(row_labels) * row
        page.text(x, y - above + _LINE / 2, heading, BODY - 0.5)
        for n, label in enumerate(column_labels):
            for up, line in enumerate(reversed(label.split())):
                size = min(tick, tick * 0.72 * cell / text_width(line, tick))
                page.mark(x + (n + 0.5) * cell, y - 0.07 - 0.115 * up, line, size)
        for n, (label, marks) in enumerate(zip(row_labels, panel, strict=True)):
            if label and (first or repeated):
                middle = x - 0.05 - text_width(label, tick) / 2
                page.mark(middle, y + (n + 0.5) * row, label, tick)
            for m, mark in enumerate(marks):
                if mark and row:
                    Cell(mark, fills[mark]).draw(page, x + m * cell, y + n * row, cell, row)
    return top


def _grid_as_html(grid: Grid) -> Iterator[str]:
    styles = {
        mark: f' style="background:{fill};color:{ink_on(fill)}"'
        for mark, fill in _fills(grid).items()
    }
    legend = "".join(
        f"<li><b{styles[mark]}>{escape(mark)}</b>{escape(words)}</li>"
        for mark, words in grid.legend.items()
    )
    yield html.block(Heading(grid.title))
    yield f'<p class="axes">{escape(_guide(grid))}</p><ul class="legend">{legend}</ul>'
    head = "".join(
        f'<th scope="col">{escape(label).replace(" ", "<br>")}</th>' for label in grid.columns[1]
    )
    panels = []
    for heading, panel in grid.panels.items():
        rows = []
        for label, marks in zip(grid.rows[1], panel, strict=True):
            cells = "".join(f"<td{styles.get(mark, '')}>{escape(mark)}</td>" for mark in marks)
            rows.append(f'<tr><th scope="row">{escape(label)}</th>{cells}</tr>')
        caption = heading and f"<caption>{escape(heading)}</caption>"
        table = (
            f'<table class="grid">{caption}<thead><tr><td></td>{head}</tr></thead>'
            f"<tbody>{''.join(rows)}</tbody></table>"
        )
        panels.append(html.scrolling(table, heading or grid.title))
    yield f'<div class="panels">{"".join(panels)}</div>' if len(panels) > 1 else panels[0]
