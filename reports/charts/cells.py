"""How one cell of a chart looks, and the legend that explains it.

Colour never carries meaning alone: every cell has a mark, and a close call has a notch. The fills
are from Okabe and Ito's colour-blind safe set, and get darker as the action gets bolder.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

from oddsmith.analysis.charts.tables import StrategyTable, loss_column
from oddsmith.reports.charts import captions
from oddsmith.reports.pictures.page import (
    BODY,
    INK,
    MARGIN,
    PAPER,
    POINT,
    SOFT_INK,
    STRONG,
    Page,
    Point,
    text_width,
)

CAUTIOUS, MIXED, _FAINT = "#dcdcdc", "#e69f00", "#f4f4f4"
_BOLDER = {1: [STRONG], 2: [MIXED, STRONG], 3: ["#f0e442", "#56b4e9", "#00507f"]}
_MANY = ["#f0e442", "#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#00507f"]
_GAP = 0.5 * POINT
_LARGEST_MARK = 11


@dataclass(frozen=True)
class Cell:
    """This is how one cell of a chart looks."""

    mark: str
    fill: str
    close: bool = False
    depends: bool = False
    footnote: str = ""
    quiet: bool = False
    outlined: bool = False

    def draw(self, page: Page, x: float, y: float, width: float, height: float) -> None:
        fill = paler(self.fill) if self.close else self.fill
        ink = SOFT_INK if self.quiet else ink_on(fill)
        page.box(x + _GAP / 2, y + _GAP / 2, width - _GAP, height - _GAP, fill)
        if self.outlined:
            page.outline(x, y, width, height)
        if not self.mark:
            return
        side = min(width, height, 0.3)
        if self.close:
            right, top, notch = x + width - _GAP / 2, y + _GAP / 2, 0.27 * side
            page.shape([(right - notch, top), (right, top), (right, top + notch)], SOFT_INK)
        if self.depends:
            page.box(x + 0.12 * width, y + 0.84 * height, 0.76 * width, 0.08 * side, ink)
        bold = not (self.close or self.quiet)
        size = min(_LARGEST_MARK, 0.68 * side / POINT) * (0.8 if self.quiet else 1)
        middle = y + height * (0.36 if self.footnote else 0.46 if self.depends else 0.5)
        page.mark(x + width / 2, middle, self.mark, _fitted(self.mark, size, width), ink, bold)
        if self.footnote:
            size = _fitted(self.footnote, 0.62 * size, width * 1.05)
            page.mark(x + width / 2, y + 0.77 * height, self.footnote, size, ink, False)


def grid(table: StrategyTable, cells: pd.DataFrame) -> Iterator[tuple[object, int, Cell]]:
    """Yield each cell of a panel, with its row and its column."""
    layout, fills = table.layout, _fills(table)
    shades = _shades(table) if layout.cells == "threshold" else {}
    for mark, row in zip(captions.marks(table, cells), cells.to_dict("records"), strict=True):
        column = row[layout.columns.name]
        line = row[layout.rows.name] if layout.rows else None
        if layout.cells == "threshold":
            fill = shades.get(row["threshold"], STRONG)
            footnote = captions.exceptions(row["except_at"])
            yield line, column, Cell(mark, fill, row["close"], footnote=footnote)
            continue
        cell = Cell(mark, fills[row["action"]], row["close"], row["depends"])
        if mark == captions.INDIFFERENT:
            cell = Cell(mark, _FAINT, quiet=True)
        if layout.cells == "action":
            yield line, column, cell
            continue
        for name in table.actions:
            if name == row["action"]:
                yield name, column, cell
            elif not pd.isna(loss := row[loss_column(name)]):
                yield name, column, Cell(f"−{loss:.2f}", _FAINT, quiet=True)


def legend(table: StrategyTable) -> list[tuple[Cell | None, str]]:
    """Return a chart's legend. Samples and their meanings. None stands for a blank."""
    cells = table.cells
    entries: list[tuple[Cell | None, str]]
    if table.layout.cells == "threshold":
        cautious, (bold, mark) = next(iter(table.actions)), captions.bold_action(table)
        sample = Cell(mark, STRONG)
        entries = [(sample, f"always {bold}")]
        if cells["threshold"].notna().any():
            usual = int(cells["threshold"].median())
            sample = Cell(str(usual), _shades(table)[usual])
            entries.append((sample, f"{cautious} at {usual} or more"))
        if (cells["except_at"] != "").any():
            again = replace(sample, footnote=f"{2 * usual}+")
            entries.append((again, f"but {bold} again at the numbers in small type"))
    else:
        fills = _fills(table)
        actions = captions.listed_actions(table)
        entries = [
            (Cell(action.mark, fills[name]), table.subject.spoken(name))
            for name, action in actions.items()
        ]
        *_, last = actions.values()
        sample = Cell(last.mark, fills[last.name])
        if (captions.marks(table, cells) == captions.INDIFFERENT).any():
            entries.append((Cell(captions.INDIFFERENT, _FAINT, quiet=True), "makes no difference"))
        if cells["depends"].any():
            entries.append((replace(sample, depends=True), "depends on what is merged"))
    entries.append((replace(sample, close=True), captions.close_call(table)))
    return [*entries, (None, captions.blank(table))]


def draw_legend(
    page: Page, entries: list[tuple[Cell | None, str]], top: float, size: Point, indent: float = 0
) -> float:
    """Draw a legend in as many lines as it needs, and return where it ends."""
    x, (width, height) = MARGIN + indent, size
    for sample, meaning in entries:
        needed = width + 0.06 + text_width(meaning, BODY) * 1.05
        if x + needed > page.width - MARGIN:
            x, top = MARGIN, top + height + 0.05
        if sample:
            sample.draw(page, x, top, width, height)
        else:
            page.box(x, top, width, height, "#bbbbbb")
            page.box(x + 0.012, top + 0.012, width - 0.024, height - 0.024, PAPER)
        page.text(x + width + 0.06, top + height / 2, meaning, BODY)
        x += needed + 0.16
    return top + height


def _fills(table: StrategyTable) -> dict[str, str]:
    actions = captions.listed_actions(table)
    return dict(zip(actions, fills_for(len(actions)), strict=True))


def fills_for(actions: int) -> list[str]:
    """Return a colour for each of so many actions, the cautious one first."""
    return [CAUTIOUS, *_BOLDER.get(actions - 1, _MANY * actions)][:actions]


def _shades(table: StrategyTable) -> dict[int, str]:
    """A fill for each number from the chart's lowest threshold to its highest."""
    thresholds = table.cells["threshold"].dropna().unique().tolist()
    low, high = min(thresholds, default=0), max(thresholds, default=0)
    ramp = colormaps["YlGnBu"]
    shares = {n: (n - low) / max(1, high - low) for n in range(low, high + 1)}
    return {n: to_hex(ramp(0.05 + 0.5 * share)) for n, share in shares.items()}


def _fitted(words: str, size: float, width: float) -> float:
    return min(size, size * 0.84 * width / text_width(words, size, True))


def paler(colour: str) -> str:
    """Return a paler shade of a colour, for a close call."""
    red, green, blue = (0.58 + 0.42 * part for part in to_rgb(colour))
    return to_hex((red, green, blue))


def ink_on(fill: str) -> str:
    """Return black or white, whichever can be read on a fill."""
    red, green, blue = to_rgb(fill)
    return PAPER if 0.299 * red + 0.587 * green + 0.114 * blue < 0.5 else INK
