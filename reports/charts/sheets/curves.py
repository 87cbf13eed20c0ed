"""Plots of lines or bars."""

import itertools
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from oddsmith.analysis.results.sheets import Curves
from oddsmith.reports.charts.sheets.frame import Frame
from oddsmith.reports.output.page import BODY, MARGIN, SOFT_INK, STRONG, Page

_COLOURS = [STRONG, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_MARKERS = "osD^v<>"
_TALLEST, _BELOW, _LEFT = 3.6, 0.6, 0.6
_MOST_MARKED = 45


def draw(sheet: Curves) -> Page:
    frame = Frame(sheet)
    page, step = frame.page, min(_TALLEST, frame.room / len(sheet.panels))
    for number, (label, lines) in enumerate(sheet.panels.items()):
        box = MARGIN + _LEFT, frame.top + 0.08, page.width - 2 * MARGIN - _LEFT, step - _BELOW
        page.plot(*box, partial(_plot, label, lines, sheet.bars, number == 0))
        frame.top += step
    return frame.close()


def _plot(label: str, lines: pd.DataFrame, bars: bool, with_legend: bool, axes: Axes) -> None:
    numeric = pd.api.types.is_integer_dtype(lines.index)
    across = lines.index if numeric else range(len(lines))
    looks = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    for (name, line), (colour, marker) in zip(lines.items(), looks, strict=False):
        if bars:
            axes.bar(
                across, line, width=0.85 * getattr(across, "step", 1), color=colour, label=name
            )
        else:
            marker = marker if len(lines) <= _MOST_MARKED else ""
            axes.plot(across, line, color=colour, marker=marker, markersize=3.5, label=name)
    if numeric:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], nbins=12))
    else:
        axes.set_xticks(across, [str(tick) for tick in lines.index], parse_math=False)
    if lines.min(axis=None) < 0 < lines.max(axis=None):  # type: ignore[operator]
        axes.axhline(0, color=SOFT_INK, linewidth=0.8)
    axes.set_xlabel(str(lines.index.name), fontsize=BODY, weight="bold", parse_math=False)
    axes.set_ylabel(label, fontsize=BODY, weight="bold", parse_math=False)
    if len(lines.columns) > 1 and with_legend:
        legend = axes.legend(fontsize=BODY, frameon=False, ncols=1 + len(lines.columns) // 6)
        for text in legend.get_texts():
            text.set_parse_math(False)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.tick_params(labelsize=BODY, length=0)
    axes.grid(color="#e4e4e4", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
