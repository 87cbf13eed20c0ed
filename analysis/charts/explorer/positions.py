"""The positions of a view's grids: as they are typed, and as states."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide.views import Dial, View
from oddsmith.solver.language.rules.moves import CHANCE, FIRST_FIELD
from oddsmith.solver.play.words.notation import state_at, typed_position
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import OddsmithError

Edit = tuple[str, int, str]
"""A field, the place of one of its items or -1 for all, and what to write there."""
_CHECKED, _LONGEST_WAY = 40, 256


class Grid(NamedTuple):
    """A grid has the states of a view's cells, for one setting of its dials."""

    setting: tuple[int, ...]
    """The place of each dial."""
    states: Ints
    is_valid: Flags
    """Both are by cell, row after row."""
    words: dict[str, Any]
    """For the page: each cell's position, or one position and the number of its edits."""


def settings_of(view: View) -> list[tuple[int, ...]]:
    """List the ways to set a view's dials that have a grid."""
    return [*(view.settings or itertools.product(*(range(len(one.values)) for one in view.dials)))]


def within(view: View, most: float) -> View:
    """Return a view with fewer values on its dials if it has too many cells, and a note that says
    so.
    """
    grids, dials = (
        max(1, int(most / len(view.rows.values) / len(view.columns.values))),
        [*view.dials],
    )
    if view.settings:
        note = f" Only the {grids:,} commonest ways to set the controls have a chart."
        note = view.note + note * (len(view.settings) > grids)
        return replace(view, settings=view.settings[:grids], note=note)
    while math.prod(len(one.values) for one in dials) > grids:
        place = max(range(len(dials)), key=lambda n: (len(dials[n].values), n))
        one = dials[place]
        own = slice(one.start % 2, None, 2)
        dials[place] = Dial(one.label, one.values[own], one.words[own], one.start // 2)
    cut = [new for new, old in zip(dials, view.dials, strict=True) if new != old]
    notes = [f"“{one.label}” has only the values that its control offers." for one in cut]
    return replace(view, dials=dials, note=" ".join([view.note, *notes]))


class Reader:
    """A reader turns the typed positions of a view into states."""

    def __init__(self, model: Model, view: View) -> None:
        self._model, self._view = model, view
        self.edits: list[list[list[list[Edit]]]] = []
        """For a view that is separable: by their number, for the rows and the columns, by each."""
        self._shifts: dict[int, tuple[int, Ints, Flags]] = {}

    def _read(self, setting: Sequence[int], row: int, column: int) -> tuple[str, Ints] | None:
        view = self._view
        dials = zip([*view.dials, view.rows, view.columns], [*setting, row, column], strict=True)
        try:
            text = view.position(*(dial.values[place] for dial, place in dials))
            return (
                (text, state_at(self._model, typed_position(self._model, text))) if text else None
            )
        except OddsmithError:
            return None

    def grids(self) -> Iterator[Grid]:
        read = self._by_edits if self._view.is_separable else self._by_cell
        return filter(None, map(read, settings_of(self._view)))

    def _cells(self) -> Iterator[tuple[int, int]]:
        view = self._view
        return itertools.product(range(len(view.rows.values)), range(len(view.columns.values)))

    def _by_cell(self, setting: tuple[int, ...]) -> Grid | None:
        found = [self._read(setting, *cell) for cell in self._cells()]
        if not (some := next(filter(None, found), None)):
            return None
        fields = [one[0].split() if one else [] for one in found]
        common = set(some[0].split()).intersection(*filter(None, fields))
        words = {
            "at": " ".join(field for field in some[0].split() if field in common),
            "words": [" ".join(field for field in own if field not in common) for own in fields],
        }
        states = np.array([(one or some)[1] for one in found])
        # A typed position may lie a few forced moves before its decision.
        for _ in range(_LONGEST_WAY):
            movers, counts, after, owner, _ = self._model.expand(states)
            if not (is_forced := (movers == CHANCE) & (counts == 1)).any():
                break
            states[is_forced, FIRST_FIELD:] = after[is_forced[owner], FIRST_FIELD:]
        return Grid(setting, states, np.array([*map(bool, found)]), words)

    def _by_edits(self, setting: tuple[int, ...]) -> Grid | None:
        view = self._view
        if not (base := self._read(setting, view.rows.start, view.columns.start)):
            return None
        if (first := sum(setting[:1])) not in self._shifts:
            self._shifts[first] = self._learnt(setting, *base)
        number, shifts, is_valid = self._shifts[first]
        return Grid(setting, base[1] + shifts, is_valid, {"at": base[0], "edits": number})

    def _learnt(self, setting: tuple[int, ...], text: str, state: Ints) -> tuple[int, Ints, Flags]:
        rows, columns = self._view.rows, self._view.columns
        lines = (
            [self._read(setting, row, columns.start) for row in range(len(rows.values))],
            [self._read(setting, rows.start, column) for column in range(len(columns.values))],
        )
        self.edits.append(
            [[[*_edits(text, one[0] if one else text)] for one in own] for own in lines]
        )
        down, across = (
            np.array([one[1] - state if one else 0 * state for one in own]) for own in lines
        )
        is_valid = np.outer([*map(bool, lines[0])], [*map(bool, lines[1])]).ravel()
        return len(self.edits) - 1, (down[:, None] + across).reshape(-1, len(state)), is_valid

    def agrees(self, grid: Grid, cells: Ints) -> bool:
        """Whether some of those cells have the states that their positions give when typed."""
        some = cells[:: len(cells) // _CHECKED + 1].tolist()
        found = (self._read(grid.setting, *divmod(n, len(self._view.columns.values))) for n in some)
        pairs = zip(found, grid.states[some], strict=True)
        return all(one and np.array_equal(one[1], state) for one, state in pairs)


def fields_in(position: str) -> dict[str, str]:
    """Split the text of a position into its fields."""
    return {name: value for name, _, value in (one.partition("=") for one in position.split())}


def _edits(before: str, after: str) -> Iterator[Edit]:
    old = fields_in(before)
    for name, value in fields_in(after).items():
        was, now = old.get(name, "").split(","), value.split(",")
        if name in old and len(was) == len(now) > 1:
            yield from ((name, n, one) for n, one in enumerate(now) if one != was[n])
        elif value != old.get(name):
            yield name, -1, value
