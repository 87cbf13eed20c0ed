"""What each option is worth at one position."""

from dataclasses import dataclass, field, replace
from typing import Any

from oddsmith.analysis.results.display import Displayed
from oddsmith.analysis.results.values import GUARANTEES, possible
from oddsmith.solver.engine.evaluators import Evaluator
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide.draws import Stakes
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Ints

NO_CHOICE = "no choice"
_ADDING_UP = "Another option is as good this once, but may not be if it is taken every time."


@dataclass(frozen=True)
class Option:
    """An option is one thing that a player can do, with what it is worth."""

    action: str
    value: float
    """To the player who decides, with best play from then on."""
    loss: float
    """How much worse than the best option; 0 if the two cannot be told apart."""
    reason: str = field(default="", kw_only=True, compare=False)
    """What it leads to."""
    bust: float | None = field(default=None, kw_only=True, compare=False)
    """The chance of one by the time that the next roll of this turn is settled."""
    card: float | None = field(
        default=None, kw_only=True, compare=False, metadata={"if asked": True}
    )
    """How often the pocket card takes it, if that was asked."""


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
    assumed: dict[str, str] = field(default_factory=dict)
    """The fields of the position that were not given."""
    cases: dict[str, tuple[Option, ...]] = field(default_factory=dict)
    """The options for each value of a field or a drawn setting that was left out."""
    likely: dict[str, float] | None = field(default=None, metadata={"if asked": True})
    """With secrets: the chance of all that the other player may hold, the likeliest first."""

    def with_gains(self, gains: float) -> "Advice":
        """Return the advice for a whole game, in which the player has gained so much before."""
        return replace(self, options=tuple(replace(o, value=o.value + gains) for o in self.options))


def _only_option(
    table: Model, evaluator: Evaluator, state: Ints, stakes: Stakes | None, seat: int, action: str
) -> tuple[Option, Accuracy]:
    side, is_over = table.sides[seat], table.moves(state)[0] == NOBODY
    value = (table.payoffs if is_over else evaluator.values)(state[None])[0, side]
    value = stakes.worth(side, value) if stakes else value
    accuracy = EXACT if is_over else evaluator.accuracy_at(state[None])
    return Option(action, possible(value, table.goal), 0.0), accuracy


def advice_at(
    plan: Plan,
    table: Model,
    evaluator: Evaluator,
    state: Ints,
    position: str,
    stakes: Stakes | None = None,
    onlooker: int | None = None,
) -> Advice:
    """Value each option for the player who is to act, or else for an `onlooker`.

    A roll is an option too.
    """
    notes, seat = plan.notes_so_far, table.to_act(state) if onlooker is None else onlooker
    if action := table.chance_at(state) if onlooker is None else NO_CHOICE:
        only, accuracy = _only_option(table, evaluator, state, stakes, seat, action)
        options: tuple[Option, ...] = (only,)
    else:
        options, accuracy = _options(table, evaluator, state, stakes, notes)
    return Advice(
        game=table.game.name,
        rules=dict(table.settings),
        position=position,
        about="",
        seat=seat + 1,
        options=options,
        unit=table.goal.unit,
        accuracy=accuracy,
        notes=tuple(notes),
        method=plan.method,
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
