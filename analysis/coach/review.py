"""What a game's mistakes cost, and how much of its result was luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from oddsmith.analysis.coach.moment import UNSEEN, Moment, Step
from oddsmith.analysis.coach.record import Record
from oddsmith.analysis.questions.advice import MixedOption
from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.planner.plan import EXACT, method_notes
from oddsmith.solver.play.strategies.players import APPROXIMATE
from oddsmith.solver.runtime.accuracy import Accuracy, stated, weakest
from oddsmith.solver.runtime.progress import report

_IN_THE_MIX = 0.005
"""With hidden dice, an action that best play takes at least this often is no mistake."""


@dataclass(frozen=True)
class Mistake:
    line: int
    """Of the record."""
    seat: int
    position: str
    action: str
    best: str
    cost: float


@dataclass(frozen=True)
class Account:
    """One seat's result, which is the sum of the four figures before it."""

    seat: int
    decisions: int
    expected: float
    """Before the game, with best play."""
    luck: float
    own_errors: float
    others_errors: float
    result: float
    """For a game that is not finished, what can be expected of it now."""


@dataclass(frozen=True)
class Review(Displayed):
    """The result of `review` and of `play`."""

    game: str
    rules: dict[str, Any]
    finished: bool
    mistakes: tuple[Mistake, ...]
    """In the order of play."""
    seats: tuple[Account, ...]
    """There are none after playing a game that is too large to solve."""
    unit: str
    accuracy: Accuracy
    notes: tuple[str, ...]
    files: tuple[Path, ...] = ()
    method: str = "exact"


def review(record: Record, opening: Moment, steps: Sequence[Step]) -> Review:
    """Go through a game's steps, and split each seat's result into luck and errors."""
    expected, settled = opening.values(), opening
    assert expected is not None
    seats, sign = len(expected), 1 if opening.goal.fewest is None else -1
    shifts, counted = np.zeros((seats, seats)), np.zeros((seats, seats))
    """By who chose, and whose value it moved."""
    mistakes, decisions, unseen = [], [0] * seats, 0
    accuracies = [opening.accuracy]
    for number, step in enumerate(steps):
        report("Reviewing", number, len(steps))
        is_decided = len(step.before.options) > 1 and step.move != UNSEEN
        advice = step.before.advice() if is_decided else None
        unseen += len(step.before.options) > 1 and advice is None
        if advice:
            mover, before, after = step.before.mover, step.before.values(), step.after.values()
            taken = next(option for option in advice.options if option.action == step.move)
            mixed = isinstance(taken, MixedOption) and (
                taken.frequency >= _IN_THE_MIX or taken.loss <= advice.accuracy.margin
            )
            cost = 0.0 if mixed else taken.loss
            # Where dice are hidden there are two seats, and one's loss is the other's gain.
            shift = np.full(seats, cost) if before is None or after is None else after - before
            shift[mover] = -sign * cost
            shifts[mover] += shift
            decisions[mover] += 1
            accuracies.append(advice.accuracy)
            if cost > (0 if advice.accuracy.is_proven else advice.accuracy.margin):
                best = advice.options[0].action
                mistakes.append(
                    Mistake(step.line, mover + 1, advice.position, taken.action, best, cost)
                )
        if step.after.is_open:
            settled, counted = step.after, shifts.copy()
    result = settled.values()
    assert result is not None
    own, others = counted.diagonal(), counted.sum(axis=0) - counted.diagonal()
    columns = np.array([expected, result - expected - own - others, own, others, result])
    last = steps[-1].after if steps else opening
    method = EXACT if opening.accuracy.is_proven else APPROXIMATE
    notes = [*method_notes(method), *record.game.caveats(record.settings)]
    if unseen:
        notes.append("Choices that rest on a secret that was never shown count as luck.")
    if not last.is_open:
        notes.append("The sums leave out the turn that is not finished.")
    weak = weakest(accuracies)
    if weak.kind == "bounded":
        # Each decision adds the difference of two values to the sums.
        weak = stated(weak.kind, 2 * weak.margin * (1 + sum(decisions)))
    return Review(
        game=record.game.name,
        rules=dict(record.settings),
        finished=last.mover == NOBODY,
        mistakes=tuple(mistakes),
        seats=tuple(Account(n + 1, decisions[n], *row) for n, row in enumerate(columns.T.tolist())),
        unit=opening.goal.unit,
        accuracy=weak,
        notes=tuple(notes),
        method=method,
    )
