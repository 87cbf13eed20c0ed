"""The inside of a turn as a model of its own, whose games end at the exits."""

# mypy: disable-error-code="override"

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.solver.compiled import running, survey
from oddsmith.solver.compiled.model import CompiledModel
from oddsmith.solver.compiler.declared import SEAT
from oddsmith.solver.description import base, model
from oddsmith.solver.description.model import UNLIMITED, Turn
from oddsmith.solver.jit.compiling import callback
from oddsmith.solver.machine.program import CLAIMED, TurnProgram
from oddsmith.solver.runtime.arrays import Flags, Ints

_FAR = 4
"""A number that gets so many times beyond the largest limit may have no end."""


def turn_of(whole: CompiledModel, program: TurnProgram) -> Turn:
    outer = np.zeros((len(program.outer), whole.declared.end), np.bool_)
    for seat, cells in enumerate(program.outer):
        outer[seat, [*cells]] = True
    limits = whole.limits[whole.limits < UNLIMITED]
    far = _FAR * int(limits.max()) if len(limits) else UNLIMITED
    inside = _Inside(whole, program, outer, far)
    return Turn(inside, whole.step, outer, program.first_exit, program.gate, program.probe, far)


class _Inside(CompiledModel):
    picks_checkpoints = False
    size = property(lambda self: self._whole.rough_size)
    traits = property(lambda self: self._whole.traits)
    step = callback(running.step_inside, model.STEP)
    canonicalise = is_checkpoint = callback(base.no_symmetry, model.OF_A_STATE)
    width = property(lambda self: self._own.width)

    def __init__(self, whole: CompiledModel, program: TurnProgram, outer: Flags, far: int) -> None:
        super().__init__(whole.game, whole.settings)
        self._whole, self._own, self.program = whole, program, whole.program
        self.running = running.Running(program, whole.settings["players"], program.first_exit)
        self.limits = np.full(self.width, UNLIMITED)
        self.limits[[*program.open_ended]] = far
        self._opening = np.zeros(self.width, np.int32)
        for table in whole.surveyed.tables[:1]:
            self._opening[: outer.shape[1]] = table[: outer.shape[1]] * ~outer[table[SEAT]]

    @cached_property
    def actions(self) -> Sequence[object]:
        return range(self._own.labels)

    @cached_property
    def surveyed(self) -> survey.Survey:
        """One turn says little about the steps in which the table's numbers go."""
        found, end = survey.survey(self, games=32), self.declared.end
        found.steps[:end] = np.gcd(found.steps[:end], self._whole.surveyed.steps[:end])
        return found

    def explained(self) -> Exception:
        self.running.memory[CLAIMED] = 0
        return model.FaultInTurn()

    def fault_at(self, state: Ints, error: Exception | None) -> Exception:
        return error or model.Unsuited()

    @cached_property
    def _extremes(self) -> Ints:
        return np.array([self.surveyed.lows.min(axis=0), self.surveyed.highs.max(axis=0)], np.int64)
