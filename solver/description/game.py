"""The `Game` that authors write. All that it leaves out is worked out from its fields and step."""

import dataclasses
import inspect
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from oddsmith.solver.description.base import BY_DEFAULT, WIN, Goal, Manual
from oddsmith.solver.description.fields import SCORE, SEAT, Fields
from oddsmith.solver.description.model import DiceGame, Model, Notation
from oddsmith.solver.description.moves import MOST_EVENTS, MOST_MOVES, MOST_SEATS, NOBODY
from oddsmith.solver.description.presentation import default_traits
from oddsmith.solver.description.presentation.layouts import Action
from oddsmith.solver.description.settings import PLAYERS, Settings
from oddsmith.solver.jit.fingerprint import Function, fingerprint, is_ours, plain
from oddsmith.solver.jit.user_rules import compiled, specialised
from oddsmith.solver.reading.parsing import in_digits
from oddsmith.solver.reading.position import Position, finished
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault

_RULES = {
    "step": "rules, s, moves",
    "payoff": "rules, s, seat",
    "is_checkpoint": "rules, s",
    "fold": "rules, s",
    "features": "rules, s, seen",
}
_SCORE = _FOR_POINTS = 0
"""Filled in for each game's own copy of the payoff."""


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Game(DiceGame):
    """A game with nothing hidden: the one description that solver, advisor and simulator run."""

    def __post_init__(self) -> None:
        for name, value in _filled_in(self).items():
            object.__setattr__(self, name, value)

    def refreshed(self) -> "Game":
        """A user's game made again, if anything that it reads has changed since."""
        if not self.edition:
            return self
        again = Game(**vars(self)["given"])
        return self if self.edition.is_complete and again.edition == self.edition else again


def _filled_in(game: DiceGame) -> dict[str, Any]:
    _check(game)
    step = plain(game.step)
    file = step.__code__.co_filename
    found: dict[str, Any] = {
        "settings": game.settings or Settings(),
        "name": game.name or Path(file).name,
        "manual": game.manual or _manual(Path(file).stem, step.__globals__.get("__doc__") or ""),
        "notation": game.notation or _notation(game.fields),
        "actions": _actions(game.actions),
        "goal": game.goal or (lambda rules: WIN if rules[PLAYERS] > 1 else Goal("points")),
    }
    if not list(found["settings"]):
        found["settings"].whole("players", 2, 2, 2)
    rules = {name: getattr(game, name) for name in _RULES} | {
        "payoff": _payoff(game) if game.payoff is BY_DEFAULT else game.payoff
    }
    if not is_ours(step):
        given = {part.name: getattr(game, part.name) for part in dataclasses.fields(game)}
        found["edition"] = fingerprint(
            ({**given, "edition": None, "file": None}, step.__globals__.get("__doc__"))
        )
        found["file"] = game.file or file * os.path.isfile(file)  # noqa: PTH113
        found["given"] = given
    found |= compiled(rules)
    return found | {"traits": default_traits.completed(game.traits, game.fields, found["actions"])}


def _check(game: DiceGame) -> None:
    if not isinstance(game.fields, Fields) or not game.fields.declared:
        raise GameFault("fields must be a Fields with at least one field declared")
    for name, wanted in _RULES.items():
        rule = getattr(game, name)
        if (rule is not None or name == "step") and not (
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


def _manual(stem: str, doc: str) -> Manual:
    """From the file's name and its docstring: 'Title: a summary', and then the rules."""
    first, _, rest = inspect.cleandoc(doc).partition("\n\n")
    title, colon, summary = " ".join(first.lstrip("# ").split()).partition(": ")
    if not colon:
        title, summary = stem.replace("_", " ").replace("-", " ").title(), title
    return Manual(title, summary[:1].upper() + summary[1:], rules=rest or first)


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
    listed = [Action(*pair) for pair in zip(names, _marks(names), strict=True)]
    return lambda rules: listed


def _marks(names: Sequence[str]) -> list[str]:
    """For each name the shortest that is its own. A number in a mark is one that the name has."""

    def choices(place: int, name: str) -> list[str]:
        shown = "".join(letter for letter in name if letter.isprintable())
        words, digits = shown.upper().split() or ["?"], "".join(re.findall(r"\d+", in_digits(name)))
        initial, letters = words[0][0], "".join(chr(97 + int(n, 16)) for n in f"{place:x}")
        second = digits or (words[-1][0] if len(words) > 1 else words[0][1:2]).lower()
        return [digits or initial, initial + second, f"{initial}.{letters}"]

    every = [choices(*pair) for pair in enumerate(names)]
    times = Counter(mark for own in every for mark in set(own))
    return [next(mark for mark in own if times[mark] == 1 or mark == own[-1]) for own in every]


def _payoff(game: DiceGame) -> Function:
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


def _notation(fields: Fields) -> Notation:
    def meaning(name: str) -> str:
        if name == SEAT:
            return "whose turn it is, from 1"
        if fields.is_per_seat(name):
            return "a number for each seat, in order"
        return (
            "a number" if fields.declared[name].room == 1 else "numbers, with commas between them"
        )

    first = min(fields.declared, key=lambda name: fields.declared[name].room)
    return Notation(
        {name: meaning(name) for name in fields.declared},
        f"{first}=1",
        partial(_read, fields),
        partial(_write, fields),
    )


def _read(fields: Fields, model: Model, position: Position) -> Ints:
    s, slots = model.opening(), {slot.index: slot for slot in model.slots}
    for field, place in fields.places(model.rules):
        slot, shift = slots[field.index], int(field.name == SEAT)
        typed = position.wholes(
            field.name, (s[place] + shift).tolist(), slot.low + shift, slot.high + shift
        )
        s[place] = [number - shift for number in typed]
    if model.moves(s)[0] == NOBODY:
        raise finished("nobody moves there")
    return s


def _write(fields: Fields, model: Model, s: Ints) -> dict[str, object]:
    return {
        field.name: (s[place] + (field.name == SEAT)).tolist()
        for field, place in fields.places(model.rules)
    }
