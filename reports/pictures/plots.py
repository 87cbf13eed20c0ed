"""The plots that reports and sheets are made of. Each can also say what it shows in words."""

import itertools
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oddsmith.reports.pictures.page import INK, PAPER, SOFT_INK, STRONG, require_axes, root_of

_WIDTH, _SIZE, _LONGEST_LABEL = 5.4, 10, 24
_ON_A_PHONE = 3.7
"""At this width in inches, the letters are 13 pixels high on a phone."""
OTHER, GRID = "#e69f00", "#e4e4e4"
_COLOURS = [STRONG, "#d55e00", "#009e73", "#cc79a7", OTHER, "#56b4e9", "#000000"]
_MARKERS, _MOST_MARKED = "osD^v<>", 45
TEXT: dict[str, Any] = {"fontsize": _SIZE, "color": INK, "parse_math": False}


@dataclass(frozen=True)
class Plot(ABC):
    """A plot draws itself on some axes, alone or as part of a page."""

    title: str
    width: float = field(default=_WIDTH, kw_only=True)

    @property
    @abstractmethod
    def height(self) -> float: ...

    @abstractmethod
    def draw(self, axes: Axes) -> None: ...

    @abstractmethod
    def in_words(self) -> str: ...

    def figure(self, axes: Axes | None = None) -> Figure:
        require_axes(axes)
        title = textwrap.fill(self.title, int(10.6 * self.width))
        if axes is None:
            size = self.width, self.height + 0.18 * title.count("\n")
            figure = Figure(size, facecolor=PAPER, layout="constrained")
            figure.suptitle(title, x=0.008, ha="left", weight="bold", **TEXT)
            axes = figure.add_subplot()
        else:
            axes.set_title(title, weight="bold", **TEXT)
        self.fill(axes)
        return root_of(axes)

    def for_a_phone(self) -> Figure:
        """Draw the plot so narrow that it can be read on a phone."""
        return replace(self, width=_ON_A_PHONE).figure()

    def fill(self, axes: Axes) -> None:
        """Draw the plot without its title."""
        axes.spines[:].set_visible(False)
        axes.tick_params(labelsize=_SIZE, length=0, colors=INK)
        self.draw(axes)


@dataclass(frozen=True)
class Bars(Plot):
    """This plot has a horizontal bar for each label, with its value in words."""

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
        return [
            textwrap.fill(label, int(_LONGEST_LABEL * (self.width / _WIDTH) ** 0.6))
            for label in self.labels
        ]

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
        room = (
            (high - low or 1)
            * (0.32 if low < 0 <= lengths.max() else 0.24)
            * (_WIDTH / self.width) ** 2
        )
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
class Lines(Plot):
    """A line for each column of a table, along its index."""

    title: str
    table: pd.DataFrame
    label: str = ""
    """Of the vertical axis. Without one, the numbers are chances."""
    bars: bool = False
    """Whether the first column is drawn as bars, and any others as dots over them."""
    has_legend: bool = True

    height = 2.3

    def draw(self, axes: Axes) -> None:
        index = self.table.index
        is_numeric = pd.api.types.is_integer_dtype(index)
        across = index if is_numeric else range(len(index))
        looks = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
        for (name, line), (colour, marker) in zip(self.table.items(), looks, strict=False):
            if self.bars and not axes.containers:
                width = (0.85 if len(index) < 60 else 1) * getattr(across, "step", 1)
                axes.bar(across, line, width, color=colour, label=name)
            else:
                style = marker if self.bars else "-" if len(index) > _MOST_MARKED else f"{marker}-"
                axes.plot(across, line, style, color=colour, markersize=3.5, label=name)
        if is_numeric:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        else:
            axes.set_xticks(across, [str(tick) for tick in index], parse_math=False)
        if self.bars and len(index) < 3:
            # Or else one bar would fill the plot.
            axes.margins(x=2 / len(index))
        if len(self.table.columns) > 1 and self.has_legend:
            columns = 1 + len(self.table.columns) // 6
            for text in axes.legend(fontsize=_SIZE - 1, frameon=False, ncols=columns).get_texts():
                text.set_parse_math(False)
        self._label(axes)

    def _label(self, axes: Axes) -> None:
        if self.label:
            axes.set_xlabel(str(self.table.index.name), weight="bold", **TEXT)
            axes.set_ylabel(self.label, weight="bold", **TEXT)
            axes.ticklabel_format(axis="y", useOffset=False)
        else:
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        if self.table.min().min() < 0 < self.table.max().max():
            axes.axhline(0, color=SOFT_INK, linewidth=0.8)
        axes.grid(axis="y" if self.bars else "both", color=GRID)
        axes.set_axisbelow(True)

    def in_words(self) -> str:
        peaks = []
        for name, chances in self.table.items():
            likeliest = f"the likeliest is {chances.idxmax()}, at {chances.max():.1%}"
            peaks.append(f"{name}: {likeliest}" if name else likeliest)
        return f"Histogram. {self.title}; {'; '.join(peaks)}."


@dataclass(frozen=True)
class Grid(Plot):
    """This plot has a square of cells, which are blue above 0 and orange below."""

    title: str
    values: pd.DataFrame
    texts: pd.DataFrame
    rows: str
    columns: str
    """These are the titles of the two sides."""

    @property
    def height(self) -> float:
        return 1.5 + 0.36 * len(self.values)

    def draw(self, axes: Axes) -> None:
        values = self.values.to_numpy(float)
        most, places = max(np.nanmax(np.abs(values)), 1e-6), range(len(values))
        colours = LinearSegmentedColormap.from_list("", [OTHER, PAPER, "#56b4e9"])
        axes.imshow(values, colours, vmin=-most, vmax=most, aspect="auto")
        size = min(_SIZE, 19 * (self.width - 1.2) / len(values))
        for (row, column), text in np.ndenumerate(self.texts.to_numpy(str)):
            axes.text(column, row, text, size=size, ha="center", va="center", color=INK)
        names = [textwrap.fill(str(name), 14) for name in self.values.index]
        is_crowded = max(map(len, names)) * len(names) > 11 * (self.width - 1.2)
        axes.set_xticks(places, names, rotation=90 if is_crowded else 0, parse_math=False)
        axes.set_yticks(places, names, parse_math=False)
        axes.tick_params(labeltop=True, labelbottom=False)
        axes.xaxis.set_label_position("top")
        axes.set_xlabel(self.columns, weight="bold", **TEXT)
        axes.set_ylabel(self.rows, weight="bold", **TEXT)

    def in_words(self) -> str:
        rows = (f"{name}: {', '.join(row)}" for name, row in self.texts.iterrows())
        across = ", ".join(self.texts.columns)
        return f"Grid. {self.title}. {self.columns} {across}. {'; '.join(rows)}."


def histogram(title: str, tables: Mapping[str, pd.DataFrame]) -> Lines:
    """Plot distributions without their thin tails: tables of a value, `chance` and `cumulative`."""
    chances = {}
    for name, table in tables.items():
        before = table["cumulative"] - table["chance"]
        shown = table[(before < 0.998) & (table["cumulative"] > 0.0005)]
        chances[name] = shown.set_index(shown.columns[0])["chance"]
    return Lines(title, pd.DataFrame(chances), bars=True)
