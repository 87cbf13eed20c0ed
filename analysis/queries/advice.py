"""What each option is worth at one position."""

from dataclasses import dataclass, replace
from typing import Any

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.results.display import Displayed
from oddsmith.analysis.results.values import GUARANTEES, possible
from oddsmith.solver.description.base import Stakes
from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.settings import RANDOM, Values
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.reading.position import Position
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError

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
    table = game.model(settings)
    position = table.position(at)
    position.is_a_decision = True
    state, stakes = table.settled(table.state_at(position))[0], game.stakes(settings, position)
    is_player = (table.on_turn(state) or 0) < len(table.sides)
    if table.moves(state)[0] < 0 and not (is_player and table.chance_at(state)):
        raise OddsmithError(
            "no player has a choice at this position: give the roll that follows, or another "
            "position in a player's turn"
        )
    (setup,) = game.setups(settings)
    advice = advice_at(
        evaluation, table, evaluation.adviser(setup), state, position.understood(), stakes
    )
    return replace(advice, notes=(*table.remarks_on(state), *advice.notes))


def _only_chance(
    table: Model, evaluator: Evaluator, state: Ints, stakes: Stakes | None
) -> tuple[Option, Accuracy]:
    """Where the dice are to be rolled, that is the one option."""
    side = table.sides[table.to_act(state)]
    value = evaluator.values(state[None])[0, side]
    value = stakes.worth(side, value) if stakes else value
    return Option(
        str(table.chance_at(state)), possible(value, table.goal), 0.0
    ), evaluator.accuracy_at(state[None])


def advice_at(
    evaluation: Evaluation,
    table: Model,
    evaluator: Evaluator,
    state: Ints,
    position: str,
    stakes: Stakes | None = None,
) -> Advice:
    notes = evaluation.notes
    if table.chance_at(state):
        only, accuracy = _only_chance(table, evaluator, state, stakes)
        options: tuple[Option, ...] = (only,)
    else:
        options, accuracy = _options(table, evaluator, state, stakes, notes)
    return Advice(
        game=table.game.name,
        rules=dict(table.settings),
        position=position,
        about="",
        seat=table.to_act(state) + 1,
        options=options,
        unit=table.goal.unit,
        accuracy=accuracy,
        notes=tuple(notes),
        method=evaluation.method,
    )


def _options(
    table: Model, evaluator: Evaluator, state: Ints, stakes: Stakes | None, notes: list[str]
) -> tuple[tuple[Option, ...], Accuracy]:
    """It adds to the `notes`."""
    graph, policy = evaluator.look_ahead(state[None])
    listed = Options(graph, graph.roots, policy.bounds)
    mover, values, losses = int(graph.links.mover[graph.roots[0]]), listed.value, listed.loss
    if stakes:
        values = stakes.worth(mover, values)
        losses = losses * (stakes.won[mover] - stakes.lost[mover])
    # The frozen strategy's choice leads its equals.
    frozen = policy.choice[graph.roots[0]]
    order = sorted(listed.place, key=lambda place: (losses[place], place != frozen))
    accuracy = evaluator.accuracy_of(graph, policy)
    if accuracy.kind == "bounded" and (losses[:frozen] == 0).any():
        notes.insert(0, _ADDING_UP)
    if evaluator.are_guarantees(policy.bounds[listed.target].middle):
        notes.insert(0, GUARANTEES)
    names = [table.actions[label].name for label in listed.label.tolist()]
    return tuple(
        Option(names[n], possible(values[n], table.goal), float(losses[n])) for n in order
    ), accuracy


def start_of(game: DiceGame, settings: Values, position: Position, given: bool) -> Ints | None:
    """The state at a position; None for the opening, which needs no particular set-up."""
    if not given:
        return None
    require_real_setup(game, settings)
    return game.model(settings).state_at(position)


def require_real_setup(game: DiceGame, settings: Values) -> None:
    for setting in game.settings:
        if settings[setting.name] == RANDOM:
            raise OddsmithError(
                f"a position depends on the {setting.name} that was drawn: say which, as in "
                f"--set {setting.name}={setting.example}"
            )
