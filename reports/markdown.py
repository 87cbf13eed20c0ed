"""Strategy charts as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.charts import StrategyTable, loss_column
from analysis.overview import Overview
from analysis.sheets import Bars, Heat, Sheet
from reports import captions


def chart(table: StrategyTable) -> str:
    blocks = [f"# {table.layout.title}", captions.subtitle(table.subject), *captions.notes(table)]
    for heading, cells in captions.panels(table):
        if len(cells):
            blocks += [f"## {heading}"] * bool(heading) + [_grid(table, cells)]
    blocks += [
        "\n".join(f"- {line}" for line in _legend(table)),
        *captions.small_print(table.subject, table.accuracy),
    ]
    return "\n\n".join(blocks) + "\n"


def overview(overview: Overview) -> str:
    header, *rows = captions.overview_rows(overview)
    subject = overview.subject
    blocks = [
        f"# {captions.overview_title(overview)}",
        captions.subtitle(subject),
        captions.overview_note(overview),
    ]
    blocks += [*subject.caveats, table_of(header, rows)]
    return "\n\n".join(blocks + captions.small_print(subject, overview.accuracy)) + "\n"


def sheet(sheet: Sheet) -> str:
    blocks = [
        f"# {sheet.title}",
        captions.subtitle(sheet.subject),
        sheet.note,
        *sheet.subject.caveats,
    ]
    if isinstance(sheet, Heat):
        for heading, grid in sheet.panels.items():
            marks = grid.map(
                lambda share: "" if pd.isna(share) else captions.share_mark(sheet, share)
            )
            guide = f"Across: {grid.columns.name}. Down: {grid.index.name}. Numbers are in %."
            blocks += [f"## {heading}"] * bool(heading) + [
                guide,
                _frame(marks.reset_index(names="")),
            ]
    elif isinstance(sheet, Bars):
        columns = {heading.replace("\n", " "): _shares(sheet, heading) for heading in sheet.panels}
        blocks.append(_frame(sheet.labels.assign(**columns)))
    else:
        blocks.append(_frame(sheet.cells))
    return "\n\n".join(blocks + captions.small_print(sheet.subject, sheet.accuracy)) + "\n"


def _shares(sheet: Bars, heading: str) -> list[str]:
    shares = sheet.panels[heading]
    bluffs = sheet.bluffs.get(heading, 0 * shares)

    def words(name: str, share: float, bluff: float) -> str:
        bluffing = " (bluff)" if bluff > share - 0.005 else f" ({bluff:.0%} bluff)"
        return f"{name} {share:.0%}" + bluffing * (bluff > 0.005)

    return [
        ", ".join(words(name, share, bluffed[name]) for name, share in row.items() if share > 0.005)  # type: ignore[arg-type]
        for row, bluffed in zip(shares.to_dict("records"), bluffs.to_dict("records"), strict=True)
    ]


def _frame(frame: pd.DataFrame) -> str:
    rows = (
        [str(cell).replace("|", "\\|") for cell in row] for row in frame.itertuples(index=False)
    )
    return table_of([str(name) for name in frame.columns], rows)


def _grid(table: StrategyTable, cells: pd.DataFrame) -> str:
    layout = table.layout
    columns = captions.shown(table, layout.columns)
    text = captions.marks(table, cells).astype(object) + cells["close"].map({True: "~", False: ""})
    if layout.cells == "threshold":
        text += cells["except_at"].map(lambda at: at and f" ({captions.exceptions(at)})")
    else:
        text += cells["depends"].map({True: "°", False: ""})

    def line(values: pd.Series[str], among: pd.DataFrame) -> list[str]:
        by_column = dict(zip(among[layout.columns.name], values[among.index], strict=True))
        return [by_column.get(column, "") for column in columns]

    if layout.cells == "loss":
        rows = [["best", *line(text, cells)]]
        for name in table.actions:
            losses = cells[loss_column(name)].map(lambda x: "" if pd.isna(x) else f"{0 - x:.2f}")
            rows.append([name, *line(losses, cells)])
    elif layout.rows is None:
        rows = [["", *line(text, cells)]]
    else:
        rows = [
            [f"**{layout.rows.word(row)}**", *line(text, cells[cells[layout.rows.name] == row])]
            for row in captions.shown(table, layout.rows)
        ]
    guide = f"Across: {layout.columns.label}." + (
        f" Down: {layout.rows.label}." if layout.rows else ""
    )
    return f"{guide}\n\n{table_of(['', *map(layout.columns.word, columns)], rows)}"


def _legend(table: StrategyTable) -> list[str]:
    if table.layout.cells == "threshold":
        name, mark = captions.bold_action(table)
        lines = [f"`{mark}` always {name}", f"`(…)` totals above the number where you {name} again"]
    else:
        lines = [
            f"`{action.mark}` {name}" for name, action in captions.listed_actions(table).items()
        ]
        lines.append(f"`{captions.INDIFFERENT}` makes no difference")
        lines += ["`°` depends on what is merged"] * int(table.cells["depends"].any())
    return [
        *lines,
        f"`~` {captions.close_call(table)}",
        f"an empty cell: {captions.blank(table)}",
    ]


def table_of(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>#|~$]|&(?=\S)", r"\\\g<0>", text)
