"""The small figures in a report. Each can also say what it shows in words."""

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

from oddsmith.reports.output.page import INK, PAPER, SOFT_INK, STRONG, require_axes, root_of

_WIDTH, _SIZE, _LONGEST_LABEL = 5.4, 10, 24
OTHER, GRID = "#e69f00", "#e4e4e4"
TEXT: dict[str, Any] = {"fontsize": _SIZE, "color": INK, "parse_math": False}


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
            figure.suptitle(title, x=0.008, ha="left", weight="bold", **TEXT)
            axes = figure.add_subplot()
        else:
            axes.set_title(title, weight="bold", **TEXT)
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
        colours = [OTHER if place in self.marked else STRONG for place in range(len(lengths))]
        bars = axes.barh(middles, lengths, 0.2, left=self.base, color=colours)
        axes.bar_label(bars, list(self.texts), padding=4, **TEXT)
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
                axes.plot(values, chances, "o", color=OTHER, markersize=3.5, label=name)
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
        axes.grid(axis="y", color=GRID)
        axes.set_axisbelow(True)

    def in_words(self) -> str:
        peaks = []
        for name, table in self.tables.items():
            chances = table.set_index(table.columns[0])["chance"]
            likeliest = f"the likeliest is {chances.idxmax()}, at {chances.max():.1%}"
            peaks.append(f"{name}: {likeliest}" if name else likeliest)
        return f"Histogram. {self.title}; {'; '.join(peaks)}."
