"""The three kinds of small figure in a report. Each can also say what it shows in words."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oddsmith.reports.charts.cells import ink_on
from oddsmith.reports.charts.sheets.heat import SHADES
from oddsmith.reports.output.page import INK, PAPER, SOFT_INK, STRONG, require_axes, root_of

_WIDTH, _SIZE, _LONGEST_LABEL = 5.4, 10, 24
_OTHER, _GRID = "#e69f00", "#e4e4e4"
_TEXT: dict[str, Any] = {"fontsize": _SIZE, "color": INK, "parse_math": False}


@dataclass(frozen=True)
class Plot(ABC):
    title: str

    @property
    @abstractmethod
    def height(self) -> float: ...

    @abstractmethod
    def draw(self, axes: Axes) -> None: ...

    @abstractmethod
    def in_words(self) -> str: ...

    def figure(self, axes: Axes | None = None) -> Figure:
        require_axes(axes)
        title = textwrap.fill(self.title, 58)
        if axes is None:
            size = _WIDTH, self.height + 0.18 * title.count("\n")
            figure = Figure(size, facecolor=PAPER, layout="constrained")
            figure.suptitle(title, x=0.008, ha="left", weight="bold", **_TEXT)
            axes = figure.add_subplot()
        else:
            axes.set_title(title, weight="bold", **_TEXT)
        axes.spines[:].set_visible(False)
        axes.tick_params(labelsize=_SIZE, length=0, colors=INK)
        self.draw(axes)
        return root_of(axes)


@dataclass(frozen=True)
class Bars(Plot):
    title: str
    labels: Sequence[str]
    values: Sequence[float]
    texts: Sequence[str]
    base: float = 0
    """Where the bars start."""
    base_name: str = ""
    marked: Sequence[int] = ()
    """The bars in the second colour."""

    @property
    def _wrapped(self) -> list[str]:
        return [textwrap.fill(label, _LONGEST_LABEL) for label in self.labels]

    @property
    def _edges(self) -> np.ndarray:
        return np.cumsum([0, *(0.12 + 0.17 * (1 + label.count("\n")) for label in self._wrapped)])

    @property
    def height(self) -> float:
        return float(self._edges[-1]) + 0.38 + 0.22 * bool(self.base_name)

    def draw(self, axes: Axes) -> None:
        middles = (self._edges[1:] + self._edges[:-1]) / 2
        lengths = np.nan_to_num(np.subtract(self.values, self.base), posinf=0, neginf=0)
        colours = [_OTHER if place in self.marked else STRONG for place in range(len(lengths))]
        bars = axes.barh(middles, lengths, 0.2, left=self.base, color=colours)
        axes.bar_label(bars, list(self.texts), padding=4, **_TEXT)
        axes.axvline(self.base, color=SOFT_INK, linewidth=0.8)
        low, high = min(0, lengths.min()), max(0, lengths.max())
        room = (high - low or 1) * (0.32 if low < 0 <= lengths.max() else 0.24)
        right = room if lengths.max() >= 0 else room / 2
        axes.set(
            xlim=(self.base + low - (room if low else 0), self.base + high + right),
            ylim=(self._edges[-1], 0),
        )
        axes.set_yticks(middles, self._wrapped, parse_math=False)
        ticks = {self.base: self.base_name} if self.base_name else {}
        axes.set_xticks([*ticks], [*ticks.values()], color=SOFT_INK)

    def in_words(self) -> str:
        bars = "; ".join(
            f"{label}: {text}" for label, text in zip(self.labels, self.texts, strict=True)
        )
        return f"Bar chart. {self.title}. {bars}."


@dataclass(frozen=True)
class Spread(Plot):
    """One distribution as bars, and any other as a line over it."""

    title: str
    tables: Mapping[str, pd.DataFrame]
    """Each has the values, then `chance` and `cumulative`."""

    height = 2.3

    def draw(self, axes: Axes) -> None:
        for place, (name, table) in enumerate(self.tables.items()):
            before = table["cumulative"] - table["chance"]
            shown = table[(before < 0.998) & (table["cumulative"] > 0.0005)]
            values, chances = shown.iloc[:, 0], shown["chance"]
            if place:
                axes.plot(values, chances, "o", color=_OTHER, markersize=3.5, label=name)
            else:
                axes.bar(values, chances, 0.85 if len(values) < 60 else 1, color=STRONG, label=name)
        if len(self.tables) > 1:
            for text in axes.legend(fontsize=_SIZE - 1, frameon=False).get_texts():
                text.set_parse_math(False)
        low, high = axes.get_xlim()
        axes.set_xlim(min(low, high - 5) if high - low < 3 else low, high + 4 * (high - low < 3))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        axes.grid(axis="y", color=_GRID)
        axes.set_axisbelow(True)

    def in_words(self) -> str:
        peaks = []
        for name, table in self.tables.items():
            chances = table.set_index(table.columns[0])["chance"]
            likeliest = f"the likeliest is {chances.idxmax()}, at {chances.max():.1%}"
            peaks.append(f"{name}: {likeliest}" if name else likeliest)
        return f"Histogram. {self.title}; {'; '.join(peaks)}."


@dataclass(frozen=True)
class Transitions(Plot):
    title: str
    chances: pd.DataFrame
    """From each row to each column."""

    @property
    def height(self) -> float:
        return 0.5 + 0.25 * len(self.chances) + 0.062 * max(map(len, self.chances.columns))

    def draw(self, axes: Axes) -> None:
        rows, columns = self.chances.shape
        for (row, column), chance in np.ndenumerate(self.chances.to_numpy(float)):
            fill = "#f6f6f6" if np.isnan(chance) else SHADES[min(int(10 * chance), 9)]
            axes.fill_between(
                [column - 0.47, column + 0.47], row - 0.46, row + 0.46, color=fill, linewidth=0
            )
            if chance > 0:
                words = f"{100 * chance:.0f}" if chance >= 0.005 else "<1"
                ink, size = ink_on(fill), _SIZE - 2
                axes.text(column, row, words, ha="center", va="center", color=ink, fontsize=size)
        axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
        style: dict[str, Any] = {"parse_math": False, "fontsize": _SIZE - 1}
        axes.set_yticks(range(rows), list(self.chances.index), **style)
        style |= {"rotation": 55, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(columns), list(self.chances.columns), **style)

    def in_words(self) -> str:
        likeliest = (
            f"after {name}, {row.idxmax()} ({row.max():.0%})"
            for name, row in self.chances.iterrows()
        )
        return f"Grid. {self.title}. The likeliest steps are: {'; '.join(likeliest)}."
