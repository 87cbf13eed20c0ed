"""What each option is worth at one position."""

import contextlib
from dataclasses import dataclass
from typing import Any

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.results.display import Displayed
from oddsmith.analysis.results.values import GUARANTEES, possible
from oddsmith.solver.description.base import Stakes
from oddsmith.solver.description.fields import SEAT
from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.settings import RANDOM, Values
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.reading.position import Position
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError

_VALUES_TO_TRY = 16
_ADDING_UP = "Another option is as good this once, but may not be if it is taken every time."


@dataclass(frozen=True)
class Option:
    action: str
    value: float
    """To the player who decides, with best play from then on."""
    loss: float
    """How much worse than the best option; 0 if the two cannot be told apart."""


@dataclass(frozen=True)
class MixedOption(Option):
    """An option in a game with hidden dice, where the right play can be to mix several."""

    frequency: float


@dataclass(frozen=True)
class Advice(Displayed):
    """The result of `advise`."""

    game: str
    rules: dict[str, Any]
    position: str
    """The position as it was understood, with omitted fields filled in."""
    about: str
    """The position in words, where the game has any for it."""
    seat: int
    """Who decides, counted from 1."""
    options: tuple[Option, ...]
    """Best first."""
    unit: str
    accuracy: Accuracy
    notes: tuple[str, ...]
    """What the result rests on, where that is an assumption."""
    method: str = "exact"


def advise(evaluation: Evaluation, at: str) -> Advice:
    game, settings = evaluation.game, evaluation.settings
    require_real_setup(game, settings)
    table, position = Model(game, settings), game.position(at)
    state, stakes = game.notation.read(table, position), game.stakes(settings, position)
    if table.moves(state)[0] < 0:
        fix = _field_to_give(table, state, position) or "the roll that follows"
        raise OddsmithError(
            f"no player has a choice at this position: give {fix}, or another position in a "
            "player's turn"
        )
    (setup,) = game.setups(settings)
    return advice_at(
        evaluation, table, evaluation.adviser(setup), state, position.understood(), stakes
    )


def _field_to_give(model: Model, state: Ints, position: Position) -> str | None:
    """In a user's game: a field that was left out, and would make the position a decision."""
    for slot in model.slots if model.game.edition else ():
        if slot.name not in position and slot.name in model.game.notation.fields:
            for value in range(slot.low, slot.high + 1)[:_VALUES_TO_TRY]:
                changed = state.copy()
                changed[slot.index] = value
                with contextlib.suppress(OddsmithError):
                    if model.moves(changed)[0] >= 0:
                        return f"{slot.name} too, as in {slot.name}={value + (slot.name == SEAT)}"
    return None


def advice_at(
    evaluation: Evaluation,
    table: Model,
    evaluator: Evaluator,
    state: Ints,
    position: str,
    stakes: Stakes | None = None,
) -> Advice:
    game, settings = table.game, table.settings
    graph, policy = evaluator.look_ahead(state[None])
    listed = Options(graph, graph.roots, policy.bounds)
    mover, values, losses = int(graph.links.mover[graph.roots[0]]), listed.value, listed.loss
    if stakes:
        values = stakes.worth(mover, values)
        losses = losses * (stakes.won[mover] - stakes.lost[mover])
    # The frozen strategy's choice leads its equals.
    frozen = policy.choice[graph.roots[0]]
    order = sorted(listed.place, key=lambda place: (losses[place], place != frozen))
    accuracy, notes = evaluator.accuracy_of(graph, policy), evaluation.notes
    if accuracy.kind == "bounded" and (losses[:frozen] == 0).any():
        notes.insert(0, _ADDING_UP)
    if evaluator.are_guarantees(policy.bounds[listed.target].middle):
        notes.insert(0, GUARANTEES)
    return Advice(
        game=game.name,
        rules=dict(settings),
        position=position,
        about="",
        seat=mover + 1,
        options=tuple(
            Option(
                table.actions[listed.label[place]].name,
                possible(values[place], table.goal),
                float(losses[place]),
            )
            for place in order
        ),
        unit=table.goal.unit,
        accuracy=accuracy,
        notes=tuple(notes),
        method=evaluation.method,
    )


def start_of(game: DiceGame, settings: Values, position: Position, given: bool) -> Ints | None:
    """The state at a position; None for the opening, which needs no particular set-up."""
    if not given:
        return None
    require_real_setup(game, settings)
    return game.notation.read(Model(game, settings), position)


def require_real_setup(game: DiceGame, settings: Values) -> None:
    for setting in game.settings:
        if settings[setting.name] == RANDOM:
            raise OddsmithError(
                f"a position depends on the {setting.name} that was drawn: say which, as in "
                f"--set {setting.name}={setting.example}"
            )
