"""Charts as documents, for writing them as text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from oddsmith.analysis.charts.overview import Overview
from oddsmith.analysis.charts.tables import StrategyTable, loss_column
from oddsmith.analysis.results.sheets import Heat, Shares, Sheet
from oddsmith.reports.charts import captions
from oddsmith.reports.document import Block, Document, Heading, Items, Paragraph, Span, Table, Text


def document_of(source: StrategyTable | Overview | Sheet, title: str) -> Document:
    """Return a chart as a document of text and tables."""
    if isinstance(source, Sheet):
        blocks = _sheet(source)
    else:
        blocks = _overview(source) if isinstance(source, Overview) else _chart(source)
    small_print = map(Paragraph, captions.small_print(source.subject, source.accuracy))
    return Document(title, captions.subtitle(source.subject), [*blocks, *small_print])


def _chart(table: StrategyTable) -> Iterator[Block]:
    yield from map(Paragraph, captions.notes(table))
    legend = _legend(table)
    yield Items([[Span(mark, "code"), f": {words}"] if mark else words for mark, words in legend])
    for heading, cells in captions.panels(table):
        if len(cells):
            yield from _panel(heading, *_grid(table, cells))


def _overview(overview: Overview) -> Iterator[Block]:
    header, *rows = captions.overview_rows(overview)
    yield from map(Paragraph, [captions.overview_note(overview), *overview.subject.caveats])
    yield Table(header, rows)


def _sheet(sheet: Sheet) -> Iterator[Block]:
    yield from map(Paragraph, [sheet.note, *sheet.subject.caveats])
    if isinstance(sheet, Heat):
        for heading, grid in sheet.panels.items():
            marks = grid.map(
                lambda share: "" if pd.isna(share) else captions.share_mark(sheet, share)
            )
            guide = f"Across: {grid.columns.name}. Down: {grid.index.name}. Numbers are in %."
            cells = replace(_frame(marks.reset_index(names="")), is_grid=True)
            yield from _panel(heading, guide, cells)
    elif isinstance(sheet, Shares):
        columns = {heading.replace("\n", " "): _shares(sheet, heading) for heading in sheet.panels}
        yield Paragraph("Here each bar is given as its percentages.")
        yield _frame(sheet.labels.assign(**columns))
    else:
        yield _frame(sheet.cells)


def _panel(heading: str, guide: str, grid: Table) -> Iterator[Block]:
    if heading:
        yield Heading(heading)
    yield from (Paragraph(guide), grid)


def _shares(sheet: Shares, heading: str) -> list[str]:
    shares = sheet.panels[heading]
    bluffs = sheet.bluffs.get(heading, 0 * shares)

    def words(name: str, share: float, bluff: float) -> str:
        bluffing = " (bluff)" if bluff > share - 0.005 else f" ({bluff:.0%} bluff)"
        return f"{name} {share:.0%}" + bluffing * (bluff > 0.005)

    return [
        ", ".join(words(name, share, bluffed[name]) for name, share in row.items() if share > 0.005)  # type: ignore[arg-type]
        for row, bluffed in zip(shares.to_dict("records"), bluffs.to_dict("records"), strict=True)
    ]


def _frame(frame: pd.DataFrame) -> Table:
    rows = [[str(cell) for cell in row] for row in frame.itertuples(index=False)]
    return Table([str(name) for name in frame.columns], rows)


def _grid(table: StrategyTable, cells: pd.DataFrame) -> tuple[str, Table]:
    """With the words that say what its axes are."""
    # It loads matplotlib, which a chart as data can do without.
    from oddsmith.reports.charts.cells import grid, paler

    layout = table.layout
    columns = captions.shown(table, layout.columns)
    text = captions.marks(table, cells).astype(object) + cells["close"].map({True: "~", False: ""})
    if layout.cells == "threshold":
        text += cells["except_at"].map(lambda at: at and f" ({captions.exceptions(at)})")
    else:
        text += cells["depends"].map({True: "°", False: ""})

    fills = {(row, column): paler(cell.fill) for row, column, cell in grid(table, cells)}

    def line(values: pd.Series[str], among: pd.DataFrame, row: object = None) -> list[Text]:
        by_column = dict(zip(among[layout.columns.name], values[among.index], strict=True))
        return [[Span(by_column.get(n, ""), fill=fills.get((row, n), ""))] for n in columns]

    rows: list[list[Text]]
    if layout.cells == "loss":
        rows = [["best", *line(text, cells)]]
        for name in table.actions:
            losses = cells[loss_column(name)].map(lambda x: "" if pd.isna(x) else f"{0 - x:.2f}")
            rows.append([name, *line(losses, cells, name)])
    elif layout.rows is None:
        rows = [["", *line(text, cells)]]
    else:
        rows = []
        for row in captions.shown(table, layout.rows):
            own = cells[cells[layout.rows.name] == row]
            rows.append([[Span(layout.rows.word(row), "strong")], *line(text, own, row)])
    guide = f"Across: {layout.columns.label}." + (
        f" Down: {layout.rows.label}." if layout.rows else ""
    )
    return guide, Table(["", *map(layout.columns.word, columns)], rows, is_grid=True)


def _legend(table: StrategyTable) -> Iterator[tuple[str, str]]:
    if table.layout.cells == "threshold":
        name, mark = captions.bold_action(table)
        yield mark, f"always {name}"
        yield "(…)", f"values above the number where you {name} again"
    else:
        yield from (
            (action.mark, table.subject.spoken(name))
            for name, action in captions.listed_actions(table).items()
        )
        yield captions.INDIFFERENT, "makes no difference"
        if table.cells["depends"].any():
            yield "°", "depends on what is merged"
    yield from (("~", captions.close_call(table)), ("", f"an empty cell: {captions.blank(table)}"))
