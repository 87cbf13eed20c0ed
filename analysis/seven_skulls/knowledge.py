"""What a position says about the dice, with what the betting has shown."""

from dataclasses import dataclass
from typing import Any

from oddsmith.analysis.seven_skulls.advice import surprise_notes
from oddsmith.solver.games.seven_skulls.notation import Known
from oddsmith.solver.language.guide.typed import impossible
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.secrets.resolving import Reading, read_moves
from oddsmith.solver.secrets.solution import BettingModel, fetch


@dataclass(frozen=True)
class Knowledge:
    mine: Any
    """By roll and hand, with the roll's own ways. Both are whole numbers for the dice alone."""
    theirs: Any
    accuracy: Accuracy
    notes: list[str]
    reading: Reading | None


def knowledge(model: BettingModel, known: Known, in_play: bool = False) -> Knowledge:
    """For play to go on, the moves are read even where both hands are known."""
    deal, sides = model.deal, (known.hand, known.against)
    weights, hidden = [deal.hand_ways * s for s in sides], [known.the(s) is None for s in sides]
    reading, notes = None, []
    if known.history and (in_play or any(hidden)):
        roll, me = known.roll if known.stage.rolled else None, known.stage.mover
        reading = read_moves(fetch(model, [] if roll is None else [roll])[0], known.history, roll)
        for side, seat in enumerate((me, 1 - me)):
            if hidden[side]:
                weights[side] = reading.ranges[seat] * (weights[side] > 0)
        alone = " Leave out history= for the odds of the dice alone." if not in_play else ""
        how = "Hidden dice are weighed by how often the equilibrium plays this history with them."
        notes = ([how + alone] if any(hidden) else []) + surprise_notes(known.history, reading)
    mine = deal.roll_ways[:, None] * known.common[:, None] * weights[0]
    if not (mine.sum(axis=1) * weights[1].sum(axis=1)).any():
        raise impossible("the equilibrium never plays that history with such dice, so leave it out")
    return Knowledge(mine, weights[1], reading.accuracy if reading else EXACT, notes, reading)
