"""The `Game` that authors write. All that it leaves out is worked out from its fields and step."""

import dataclasses
import inspect
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from oddsmith.solver.description.base import BY_DEFAULT, WIN, Goal, manual_from, no_symmetry
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.moves import MOST_EVENTS, MOST_MOVES, MOST_SEATS
from oddsmith.solver.description.presentation.layouts import Action, marks_for
from oddsmith.solver.description.presentation.traits import Traits
from oddsmith.solver.description.settings import PLAYERS, Settings, Values
from oddsmith.solver.jit.fingerprint import Function, fingerprint, plain
from oddsmith.solver.jit.user_rules import compiled, specialised
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.steps import traits
from oddsmith.solver.steps.fields import SCORE, Fields
from oddsmith.solver.steps.model import StepModel, any_will_do

_RULES = {
    "step": "rules, s, moves",
    "payoff": "rules, s, seat",
    "is_checkpoint": "rules, s",
    "fold": "rules, s",
}
_SCORE = _FOR_POINTS = 0
"""Filled in for each game's own copy of the payoff."""


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Game(DiceGame):
    """A game as fields and a step: see docs/step-form.md."""

    fields: Fields
    opening: Callable[[Ints, Ints], None] = lambda rules, s: None
    """`opening(rules, s)` changes a state whose fields are at their start. Plain Python."""
    step: Callable[[Ints, Ints, Ints], int]
    payoff: Callable[[Ints, Ints, int], float] = BY_DEFAULT
    is_checkpoint: Callable[[Ints, Ints], bool] = any_will_do
    actions: Sequence[str] | Callable[[Ints], Sequence[Action]] = BY_DEFAULT
    """By label: their names, or what gives them under some `rules`."""
    events: Sequence[str] = ("turn",)
    fold: Callable[[Ints, Ints], int] = no_symmetry
    goal: Goal | Callable[[Ints], Goal] = BY_DEFAULT
    traits: Traits = dataclasses.field(default_factory=Traits)

    def model(self, settings: Values) -> StepModel:
        return StepModel(self, settings)

    def __post_init__(self) -> None:
        for name, value in _filled_in(self).items():
            object.__setattr__(self, name, value)

    def refreshed(self) -> "Game":
        if not self.edition:
            return self
        again = Game(**vars(self)["given"])
        return self if self.edition.is_complete and again.edition == self.edition else again


def _filled_in(game: Game) -> dict[str, Any]:
    _check(game)
    step = plain(game.step)
    file = step.__code__.co_filename
    found: dict[str, Any] = {
        "settings": game.settings or Settings(),
        "name": game.name or Path(file).name,
        "manual": game.manual
        or manual_from(Path(file).stem, step.__globals__.get("__doc__") or ""),
        "actions": _actions(game.actions),
        "goal": game.goal or (lambda rules: WIN if rules[PLAYERS] > 1 else Goal("points")),
    }
    if not list(found["settings"]):
        found["settings"].whole("players", 2, 2, 2)
    rules = {name: getattr(game, name) for name in _RULES} | {
        "payoff": _payoff(game) if game.payoff is BY_DEFAULT else game.payoff
    }
    given = {part.name: getattr(game, part.name) for part in dataclasses.fields(game)}
    found["edition"] = fingerprint(
        ({**given, "edition": None, "file": None}, step.__globals__.get("__doc__"))
    )
    found["file"] = game.file or file * os.path.isfile(file)  # noqa: PTH113
    found["given"] = given
    found |= compiled(rules)
    return found | {"traits": traits.completed(game.traits, game.fields, found["actions"])}


def _check(game: Game) -> None:
    if not isinstance(game.fields, Fields) or not game.fields.declared:
        raise GameFault("fields must be a Fields with at least one field declared")
    for name, wanted in _RULES.items():
        rule = getattr(game, name)
        if (rule is not None or name != "payoff") and not (
            inspect.isfunction(plain(rule))
            and plain(rule).__code__.co_argcount == len(wanted.split())
        ):
            raise GameFault(f"{name} must be a function that takes ({wanted})")
    events = [] if isinstance(game.events, str) else list(game.events)
    if events[:1] != ["turn"] or len(events) > MOST_EVENTS or len(set(events)) < len(events):
        raise GameFault(
            f"events must be up to {MOST_EVENTS} different names, of which the first is 'turn'"
        )
    for name in events:
        if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", str(name)):
            raise GameFault(f"an event cannot be called {name!r}: use a name such as 'all-six'")
    if game.goal is not None and not (isinstance(game.goal, Goal) or callable(game.goal)):
        raise GameFault("goal must be a Goal, such as Goal('points'); leave it out to play to win")


def _actions(given: Any) -> Callable[[Ints], Sequence[Action]]:
    if callable(given):
        return given
    names = [f"option {n}" for n in range(MOST_MOVES)] if given is None else list(given)
    if (
        isinstance(given, str)
        or len(set(names)) < len(names)
        or not all(isinstance(n, str) and n.strip() for n in names)
    ):
        raise GameFault("actions must be a list of different names, such as ['hold', 'roll']")
    listed = [Action(*pair) for pair in zip(names, marks_for(names), strict=True)]
    return lambda rules: listed


def _payoff(game: Game) -> Function:
    if isinstance(game.goal, Goal) and game.goal.fewest is not None:
        return specialised(_nothing)
    if not game.fields.is_per_seat(SCORE):
        raise GameFault(
            f"a game needs a payoff, or else a field fields.per_seat({SCORE!r}) in which more is "
            "better"
        )
    # Unless there is one goal for all tables, a player who is alone plays for points.
    for_points = MOST_SEATS * (game.goal != WIN) if isinstance(game.goal, Goal) else 1
    return specialised(_by_score, _SCORE=game.fields.declared[SCORE].index, _FOR_POINTS=for_points)


def _nothing(rules: Ints, s: Ints, seat: int) -> float:
    return 0.0


def _by_score(rules: Ints, s: Ints, seat: int) -> float:
    if rules[PLAYERS] <= _FOR_POINTS:
        return float(s[_SCORE + seat])
    winners = 0
    for other in range(rules[PLAYERS]):
        if s[_SCORE + other] > s[_SCORE + seat]:
            return 0.0
        winners += s[_SCORE + other] == s[_SCORE + seat]
    return 1 / winners
