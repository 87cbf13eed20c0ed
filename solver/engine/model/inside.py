"""The inside of a turn as a model of its own, whose games end at the exits."""

# mypy: disable-error-code="override"

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from oddsmith.solver.engine.model import running, survey
from oddsmith.solver.engine.model.model import UNLIMITED, Model
from oddsmith.solver.engine.model.programs import turn_program_of
from oddsmith.solver.engine.model.turn import OVER, FaultInTurn, Renaming, Turn
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.machine.program import CLAIMED, Stop, TurnProgram
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import callback

_FAR = 4
"""A number that gets so many times beyond the largest limit may have no end."""


def turn_of(whole: Model) -> Turn | None:
    """Split a model's turn, if it has outer numbers."""
    if not (program := turn_program_of(whole.game, whole.settings, whole.program)):
        return None
    outer = np.zeros((len(program.outer), whole.declared.end), np.bool_)
    for seat, cells in enumerate(program.outer):
        outer[seat, [*cells]] = True
    limits = whole.limits[whole.limits < UNLIMITED]
    far = _FAR * int(limits.max()) if len(limits) else UNLIMITED
    inside = _Inside(whole, program, outer, far)
    inward, outward = _renamings(whole, program)
    has_all = bool((np.delete(outward.pause, program.probe or []) >= 0).all())
    pauses = program.first_exit, program.gate, program.probe
    return Turn(
        inside, whole.step, outer, *pauses, far, inward, outward, program.keeps_form and has_all
    )


def _renamings(whole: Model, program: TurnProgram) -> tuple[Renaming, Renaming]:
    """A pause has a twin unless it is in `setup`, or the guide makes it remember more."""

    def blank(pauses: int, width: int) -> Renaming:
        cells = np.arange(width) * (np.arange(width) < whole.declared.end)
        return Renaming(np.full(pauses, -1), np.tile(cells, (pauses, 1)))

    def facts(stop: Stop) -> object:
        held = [replace(one, cells=(0,) * len(one.cells)) for one in stop.held]
        return stop.kind, stop.site, stop.within, stop.rolls, held

    stops = whole.program.stops
    inward, outward = blank(len(stops), program.width), blank(len(program.stops), whole.width)
    inner = [pair for pair in enumerate(program.stops) if pair[0] != program.probe]
    outer = [pair for pair in enumerate(stops) if pair[1].within[:1] != ("setup",)]
    outer = [pair for pair in outer if pair[0] != whole.program.opening or not pair[0]]
    for (near, own), (far, twin) in zip(inner, outer, strict=False):
        if len(inner) == len(outer) and (near <= OVER or facts(own) == facts(twin)):
            inward.pause[far], outward.pause[near] = near, far
            for one, other in zip(own.held, twin.held, strict=True):
                inward.source[far, [*one.cells]] = other.cells
                outward.source[near, [*other.cells]] = one.cells
    return inward, outward


class _Inside(Model):
    picks_checkpoints = passes_starts = False
    size = property(lambda self: self._whole.rough_size)
    step = callback(running.step_inside, running.STEP)
    canonicalise = is_checkpoint = callback(running.no_symmetry, running.OF_A_STATE)
    width = property(lambda self: self._own.width)

    def __init__(self, whole: Model, program: TurnProgram, outer: Flags, far: int) -> None:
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

    def _explained(self) -> Exception:
        self.running.memory[CLAIMED] = 0
        return FaultInTurn()

    @cached_property
    def extremes(self) -> Ints:
        return np.array([self.surveyed.lows.min(axis=0), self.surveyed.highs.max(axis=0)], np.int64)
