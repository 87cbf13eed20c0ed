"""The two larger figures in a report: a turn's flow, and what each setting does."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.bezier import BezierSegment
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from oddsmith.analysis.balance.flow import END
from oddsmith.reports.pictures.page import PAPER, SOFT_INK, STRONG
from oddsmith.reports.pictures.plots import GRID, OTHER, TEXT, Plot

RARE_STEP = 0.05
_BOX, _ROW, _REACH, _WALL = 0.62, 0.58, 1.4, 2.85
"""In inches: half a box's width, a row's height, the widest swing, and where the turn ends."""
_OUT = "#b0b0b0"
_SMALL: dict[str, Any] = TEXT | {"fontsize": 8, "va": "center"}
Spot = tuple[float, float]


@dataclass(frozen=True)
class Flow(Plot):
    """The steps stand in a column. Arrows go on at the right, and back at the left."""

    title: str
    graph: "nx.DiGraph[str]"

    @cached_property
    def _shown(self) -> "nx.DiGraph[str]":
        """Each step keeps its commonest way in."""
        shown = self.graph.copy()
        for step in self.graph:
            ways = sorted(self.graph.pred[step].items(), key=lambda way: way[1]["per_turn"])
            rare = [source for source, way in ways[:-1] if way["probability"] < RARE_STEP]
            shown.remove_edges_from((source, step) for source in rare)
        return shown

    @property
    def _ways(self) -> list[tuple[str, str, float]]:
        return [
            (one, other, way["probability"]) for one, other, way in self._shown.edges(data=True)
        ]

    @cached_property
    def _order(self) -> list[str]:
        """Such that the commonest arrows go on, and the rest go back."""
        onward: nx.DiGraph[str] = nx.DiGraph()
        onward.add_nodes_from(self._shown)
        first = nx.bfs_edges(self._shown, next(iter(self._shown)))
        ways = sorted(self._shown.edges, key=lambda way: -self._shown.edges[way]["per_turn"])
        for source, target in [*first, *ways]:
            if not nx.has_path(onward, target, source):
                onward.add_edge(source, target)
        order: list[str] = []

        def pull(step: str) -> tuple[int, float]:
            """A step stands as near as it can below one that leads to it."""
            ways = self._shown.pred[step].items()
            near = ((order.index(one), way["per_turn"]) for one, way in ways if one in order)
            return max(near, default=(0, 0.0))

        while onward:
            order.append(max((step for step in onward if not onward.pred[step]), key=pull))
            onward.remove_node(order[-1])
        return [step for step in order if step != END]

    @property
    def height(self) -> float:
        return 0.35 + _ROW * len(self._order)

    def draw(self, axes: Axes) -> None:
        rows = {step: -_ROW * row for row, step in enumerate(self._order)}
        bottom = min(rows.values())
        axes.set(xlim=(-2.25, 3.2), ylim=(bottom - 0.25, 0.25), xticks=[], yticks=[])
        _box(axes, (_WALL, bottom - 0.17), 0.3, 0.34 - bottom)
        axes.text(_WALL + 0.15, bottom / 2, END, rotation=270, ha="center", **_SMALL)
        for step, y in rows.items():
            _box(axes, (-_BOX, y - 0.17), 2 * _BOX, 0.34)
            words = textwrap.fill(step.replace("_", " "), 18, max_lines=2)
            axes.text(0, y, words, ha="center", linespacing=0.95, **_SMALL)
        spans = (abs(rows[one] - rows[other]) for one, other in self._shown.edges if other != END)
        longest = max([4 * _ROW, *spans])
        spots: list[Spot] = []
        for source, target, chance in self._ways:
            if target == END:
                way = Path([(_BOX, rows[source]), (_WALL, rows[source])])
                _arrow(axes, way, _OUT, chance, (_WALL - 0.4, rows[source]))
            else:
                self._link(axes, rows[source], rows[target], chance, longest, spots)

    @staticmethod
    def _link(
        axes: Axes, start: float, end: float, chance: float, longest: float, spots: list[Spot]
    ) -> None:
        """Its label keeps clear of the `spots`, and joins them."""
        is_onward, middle = end < start, (start + end) / 2
        if is_onward and start - end < 1.5 * _ROW:
            path, places = Path([(0, start - 0.17), (0, end + 0.17)]), [(0.26, middle)]
        else:
            side, out = (1 if is_onward else -1), _REACH * (abs(start - end) / longest) ** 0.7
            edge, far = (side * (_BOX + x) for x in (0, out / 0.75))
            tail, head = start - 0.1 * side, end + 0.1 * side
            points = [(edge, tail), (far, tail), (far, head), (edge, head)]
            path = Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
            places = [*map(tuple, BezierSegment(points)([0.5, 0.4, 0.6, 0.3, 0.7]))]
        free = (
            p for p in places if all(abs(p[0] - x) > 0.42 or abs(p[1] - y) > 0.16 for x, y in spots)
        )
        spots.append(next(free, places[0]))
        _arrow(axes, path, STRONG if is_onward else OTHER, chance, spots[-1])

    def in_words(self) -> str:
        ways = (f"{source} to {target}, {chance:.0%}" for source, target, chance in self._ways)
        return f"Graph. {self.title}: {'; '.join(ways)}."


def _box(axes: Axes, corner: tuple[float, float], width: float, height: float) -> None:
    style = "round,pad=0,rounding_size=0.06"
    axes.add_patch(FancyBboxPatch(corner, width, height, style, fc="#eaf2f8", ec=STRONG))


def _arrow(axes: Axes, way: Path, colour: str, chance: float, spot: Spot) -> None:
    width = 0.5 + 1.5 * chance
    axes.add_patch(
        FancyArrowPatch(path=way, arrowstyle="-|>", mutation_scale=9, color=colour, lw=width)
    )
    words = f"{chance:.0%}" if chance >= 0.005 else "<1%"
    axes.text(*spot, words, ha="center", bbox={"fc": PAPER, "ec": "none", "pad": 0.8}, **_SMALL)


@dataclass(frozen=True)
class Panels(Plot):
    """A column of bars for each figure, each to its own scale."""

    title: str
    labels: Sequence[str]
    columns: Mapping[str, Sequence[tuple[float, str]]]
    """By heading: each row's value and text."""

    @cached_property
    def _wrapped(self) -> list[str]:
        return [textwrap.fill(label, 24) for label in self.labels]

    @cached_property
    def _edges(self) -> np.ndarray:
        return np.cumsum([0, *(0.08 + 0.14 * (1 + label.count("\n")) for label in self._wrapped)])

    @property
    def height(self) -> float:
        return float(self._edges[-1]) + 0.95

    def draw(self, axes: Axes) -> None:
        middles = (self._edges[1:] + self._edges[:-1]) / 2
        for top, bottom in zip(self._edges[1::2], self._edges[2::2], strict=False):
            axes.axhspan(top, bottom, color=GRID, alpha=0.4, linewidth=0)
        for column, cells in enumerate(self.columns.values()):
            values = np.nan_to_num([value for value, _ in cells], posinf=0, neginf=0)
            lengths = 0.44 * values / max(np.abs(values).max(), 2e-3)
            axes.barh(
                middles, lengths, 0.13, left=column, color=np.where(values > 0, STRONG, OTHER)
            )
            axes.axvline(column, color=SOFT_INK, linewidth=0.8)
            for y, value, (_, text) in zip(middles, values, cells, strict=True):
                x, side = (column - 0.04, "right") if value >= 0 else (column + 0.04, "left")
                axes.text(x, y, text, ha=side, **_SMALL)
        axes.set(xlim=(-0.52, len(self.columns) - 0.48), ylim=(self._edges[-1], 0))
        axes.xaxis.tick_top()
        axes.tick_params(length=0)
        axes.set_xticks(range(len(self.columns)), [*self.columns], fontsize=8, parse_math=False)
        axes.set_yticks(middles, self._wrapped, fontsize=8, parse_math=False)

    def in_words(self) -> str:
        rows = (
            f"{label}: {', '.join(cells[row][1] for cells in self.columns.values())}"
            for row, label in enumerate(self.labels)
        )
        headings = "; ".join(" ".join(heading.split()) for heading in self.columns)
        return f"Bar charts. {self.title}. The columns are: {headings}. {'; '.join(rows)}."
