"""From the variables that were typed to a decision: refusing what no turn comes to, and finding
the cases that are left open.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import cells_of
from oddsmith.solver.engine.model.trails import moves_that_work
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.guide.typed import MOST_CASES, TypedPosition, impossible, written
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.play.words.reachable import Reachable, agree, reachable
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import OddsmithError, either

_MOST_LISTED = 8
_UNCHECKED = "The position is taken as typed: whether play can come to it could not be checked."
_UNPLAYABLE = "no turn was found that comes to it, and the rules fail there; check each value"
Write = Callable[[Ints], Mapping[str, object]]


class Candidate:
    """One decision that a typed position might mean."""

    def __init__(
        self, model: Any, position: TypedPosition, typed: Ints, given: set[str], write: Write
    ) -> None:
        """`typed` has the decision's pause, the table, and the variables that are `given`."""
        self._model, self._position, self._typed, self._write = model, position, typed, write
        self.stop: Stop = model.program.stops[typed[PAUSE]]
        covered = {self.stop.known[name] for name in given}
        self._given = {one.name: one.cells for one in self.stop.held if one in covered}
        self._unused = sorted(name for name in given if self.stop.known[name] is None)
        self.missing = [one for one in self.stop.held if one not in covered]
        self._omitted: dict[str, Sequence[int]] = {}
        """The fields that the turn may have changed, and that were left out."""
        for name in (name for name in model.declared.fields if name in self.stop.changed):
            own = self._given if name.lower() in position else self._omitted
            own[name.lower()] = cells_of(model, name)

    @cached_property
    def _reachable(self) -> Reachable:
        if not self._position.is_checked:
            return Reachable()
        given = {cell for cells in self._given.values() for cell in cells}
        return reachable(self._model, self._typed, given)

    def _agree(self, states: Ints, parts: Mapping[str, Sequence[int]]) -> Flags:
        return agree(states, self._typed, (cell for own in parts.values() for cell in own))

    @cached_property
    def states(self) -> Ints | None:
        """Those that the position can mean, or None if what it leaves out cannot be listed."""
        states, values = self._reachable
        if states is not None:
            states = states[self._agree(states, self._given)]
            is_usual = self._agree(states, self._omitted)
            return states[is_usual] if is_usual.any() else states
        states = self._typed[None]
        for held, cells in (values or {}).items():
            if held not in self.missing and not (cells == self._typed[[*held.cells]]).all(1).any():
                return states[:0]
        if not self.missing:
            return states
        if self.missing[1:] or (own := (values or {}).get(self.missing[0])) is None:
            return None
        return self._with(self.missing[0], own)

    @property
    def is_possible(self) -> bool:
        return self.states is None or len(self.states) > 0

    @property
    def fits_as_typed(self) -> bool:
        """Whether it is possible with the fields that were left out as they are at the opening."""
        return self.states is None or bool(self._agree(self.states, self._omitted).any())

    def completed(self) -> Ints:
        """Return the first state that it can be. If there are others, the position has a gap."""
        states = self.states
        if states is None or len(states) > MOST_CASES:
            raise self._question()
        if self._position.is_checked and self._reachable.states is None and self.stop.held:
            if len(moves_that_work(self._model, states[:1])[0]) == 0:
                raise impossible(_UNPLAYABLE)
            self._position.remarks.append(_UNCHECKED)
        self._position.ignored = self._unused
        cases = [*map(self._write, states)]
        for name in cases[0]:
            if len(values := dict.fromkeys(parsing.typed(one[name]) for one in cases)) > 1:
                self._position.fill(name, [*values])
        return states[0].copy()

    def _question(self) -> OddsmithError:
        if self.states is None:
            example = {held.name: held.example() for held in self.missing}
        else:
            first, names = self._write(self.states[0]), [one.name for one in self.missing]
            for name, cells in self._omitted.items():
                if (self.states[:, cells] != self._typed[cells]).any():
                    names.append(name)
            example = {name: first[name] for name in names}
        return OddsmithError(
            f"this decision (line {self.stop.site.line}) also depends on "
            f"{either(example, 'and')}: add that, as in {written(example)}"
        )

    def objection(self) -> tuple[str | None, str]:
        """Return the name that makes the position impossible, if there is one, and the cause."""
        states, values = self._reachable
        for held, cells in (values or {}).items():
            own = self._with(held, cells)
            if held not in self.missing and not self._agree(own, self._given).any():
                return held.name, self._cannot_be(held.name, own, "in this turn")
        assert states is not None

        def ever_fits(name: str) -> bool:
            return bool(self._agree(states, {name: self._given[name]}).any())

        fields_first = [*self._given][::-1]
        for name in sorted(fields_first, key=ever_fits):
            others = {other: cells for other, cells in self._given.items() if other != name}
            if (fits := self._agree(states, others)).any():
                where = "with the rest as given" if others and ever_fits(name) else "here"
                return name, self._cannot_be(name, states[fits], where)
            if len(states) and not ever_fits(name):
                return name, self._cannot_be(name, states, "here")
        what = f"these {either(self._given, 'and')} together" if len(states) else "this decision"
        return None, f"no turn at this table comes to {what}; check the fields too"

    def _with(self, held: Variable, values: Ints) -> Ints:
        """Return the typed state once for each value of one variable."""
        states = self._typed[None].repeat(len(values), axis=0)
        states[:, held.cells] = values
        return states

    def _cannot_be(self, name: str, states: Ints, where: str) -> str:
        def spelled(state: Ints) -> str:
            return parsing.typed(self._write(state)[name])

        cells = self._given[name]
        distinct = states[np.unique(states[:, cells], axis=0, return_index=True)[1]]
        some, last = [*map(spelled, distinct[:_MOST_LISTED])], spelled(distinct[-1])
        if not all(one.lstrip("-").isalnum() for one in (*some, last)):
            return (
                f"{name} cannot be {spelled(self._typed)} {where}; it can be, for example, "
                f"{'empty (-)' if (one := spelled(states[0])) == '-' else one}"
            )
        if len(distinct) <= _MOST_LISTED:
            allowed = either(some)
        elif np.ptp(distinct[:, cells[0]]) < len(distinct):
            allowed = f"{some[0]} to {last}"
        else:
            allowed = f"{', '.join(some[:4])} ... {last}"
        return f"{name} cannot be {spelled(self._typed)} {where}; it can be {allowed}"
