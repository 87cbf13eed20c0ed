"""The colours of a card's cells, which differ in grey as well."""

import re
from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.colors import to_hex

from oddsmith.reports.charts.cells import ink_on
from oddsmith.solver.language.guide.sections import Section

_FILLS = {
    1: ["#00609c"],
    2: ["#f6c85f", "#00609c"],
    3: ["#f6c85f", "#1f8a78", "#0b3555"],
    4: ["#fdf3c4", "#f2b248", "#1f8a78", "#0b3555"],
    5: ["#fdf3c4", "#9fd3f2", "#e8913a", "#22806f", "#0b3555"],
    6: ["#fdf6d5", "#b5dcf5", "#f0a848", "#2f9c8b", "#8f3062", "#08233a"],
}
"""The fills go by their number, and each is darker than the one before."""

Colours = dict[str, tuple[str, str]]
"""Each mark has a fill and an ink."""


def colours_of(section: Section, every: Sequence[Section]) -> Colours:
    """Return a section's colours. An action has the same one in `every` section that shows it."""

    def actions(one: Section) -> list[str]:
        return [words.removeprefix("always ") for words in one.legend.values()]

    own = actions(section)
    fullest = max((one for one in map(actions, every) if {*own} <= {*one}), key=len)
    palette = _FILLS.get(len(fullest)) or _FILLS[max(_FILLS)] * len(fullest)
    fills = {
        mark: palette[fullest.index(one)] for mark, one in zip(section.legend, own, strict=True)
    }
    cells = (cell for panel in section.panels for row in panel.cells for cell in row)
    marks = {mark for cell in cells for mark in cell.split("/")} - {*fills}
    numbers = [mark for mark in marks if re.fullmatch(r"−?\d+", mark)]
    numbers.sort(key=lambda mark: int(mark.replace("−", "-")))
    fills |= dict.fromkeys(marks, "#ffffff")
    for place, mark in enumerate(numbers):
        fills[mark] = to_hex(colormaps["Greens"](0.04 + 0.22 * place / max(1, len(numbers) - 1)))
    return {mark: (fill, ink_on(fill)) for mark, fill in fills.items()}
