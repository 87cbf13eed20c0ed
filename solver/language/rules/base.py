"""The class that a designer's rules derive from. Its methods here run them as plain Python."""

import functools
import inspect
import itertools
import random
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from oddsmith.solver.language.rules.declarations import (
    DeclaredSetting,
    resolved,
)
from oddsmith.solver.language.rules.dice import MOST_DICE, Die, Roll, keep_name, parts_of
from oddsmith.solver.language.rules.fields import DeclaredField, TableField
from oddsmith.solver.language.rules.goal import WIN, Goal
from oddsmith.solver.language.rules.moves import MOST_MOVES, MOST_SEATS
from oddsmith.solver.language.rules.settings import Settings, Values, whole
from oddsmith.solver.language.rules.words import option_name, rising
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, either, quote
from oddsmith.solver.runtime.parsing import tidy, typed

NO_OPTIONS = "there is no option to choose from: test for that first, or add one such as 'pass'"
EMPTY_BAG = "there is nothing left to draw: test for that first, as in 'if sum(bag):', or refill it"
NO_DIE = "this is no die: roll one such as d6, or Die([1, 1, 2])"
TOO_MANY_OPTIONS = f"there are over {MOST_MOVES:,} options, which is the limit: choose in two steps"
NO_GAINS = (
    'gain is for a game that is played for points: add goal = Goal("points"), or add to a field'
)
NO_EVENT = 'an event is named by a word: write self.event("bust")'
TURN_EVENT = "'turn' is the event with which every turn ends by itself: choose another name"
_MOVES = ("roll", "draw", "choose", "keep")
PAUSING, METHODS = (*_MOVES, "showdown"), (*_MOVES, "event", "gain")
Seats = tuple[int, ...]
_MOST_REPEATS = 100
_TAKEN = (*METHODS, "setup", "turn", "over", "payoff", "goal", "teams", "seat")


class Answers:
    """What the dice show and the players choose: by a script, and after that at random."""

    def __init__(self, script: Iterable[object] = (), seed: int | None = None) -> None:
        self.script, self._random = deque(script), random.Random(seed)
        self.moves: list[Any] = []
        self.events: list[str] = []
        self.gains: list[Any] = [0] * MOST_SEATS
        self.seen_by: Seats | None = None
        """Who sees the roll, draw or choice that is being made; None for everyone."""
        self.is_one_die = False
        """Whether the roll that is being made gives a face, and not a tuple."""
        self.rolled: list[tuple[Seats | None, Any]] = []
        """This turn's rolls, each with who saw it."""

    def pick(self, options: Sequence[Any], by: int | None, weights: Any = None) -> Any:
        """`by` is None for chance. A script leaves out what could not have gone otherwise."""
        if len(options) == 1:
            return options[0]
        found = (
            self._scripted(options) if self.script else self._random.choices(options, weights)[0]
        )
        self.moves.append(found)
        return found

    def keep(self, dice: Iterable[Any], by: int) -> Roll:
        """Pick the part of some dice that a seat keeps."""
        return self.pick(few(parts_of(dice)), by)

    def throw(self, die: Die, count: int) -> Roll:
        """Roll so many of a die."""
        if count == 0 or len(set(die.faces)) == 1:
            return Roll(die.faces[:1] * count)
        given: Any = (
            self.script.popleft() if self.script else self._random.choices(die.faces, k=count)
        )
        by_name = {tidy(option_name(face)): face for face in die.faces}
        listed = given if isinstance(given, list | tuple) and given not in die.faces else [given]
        faces = Roll(by_name.get(tidy(option_name(face)), face) for face in listed)
        if len(faces) != count or not set(faces) <= set(die.faces):
            raise OddsmithError(
                f"the script has {given!r} where {count} of {die} are rolled: mend it"
            )
        self.moves.append(faces)
        return faces

    def show(self, value: Any, to: Seats | None) -> None:
        """Let some seats see a value. With one person at all the seats, that changes nothing."""

    def showdown(self, score: Callable[..., Any]) -> int | None:
        """Return the seat whose dice score more, or None if neither's do."""
        first, second = (
            score(*(dice for seats, dice in self.rolled if seats is None or seat in seats))
            for seat in range(2)
        )
        return None if first == second else int(first < second)

    def _scripted(self, options: Sequence[Any]) -> Any:
        given = self.script.popleft()
        for option in options:
            names = [typed(option), option_name(option)]
            names += [keep_name(option)] if isinstance(option, Roll) else []
            if given is option or tidy(typed(given)) in map(tidy, names):
                return option
        known = either(map(repr, options))
        raise OddsmithError(f"the script has {quote(given)} where it needs {known}: mend it")


class Rules:
    """A game's rules, with a turn written from top to bottom: see docs/rules.md.

    A subclass declares its settings and fields, and defines `turn` and `over`.
    """

    seat: int
    """Whose turn it is, from 0."""

    if TYPE_CHECKING:
        players: Any
    else:
        players = 2

    def __init__(self, **settings: object) -> None:
        """The table before `setup`, to try the rules by hand. Rolls and choices are random."""
        vars(self).update(vars(configured(type(self), settings_of(type(self)).read(settings))))
        self._table = {field.name: field.first_value() for field in table_of(self)}
        self._answers, self.seat = Answers(), 0

    def roll(self, die: Die, n: int | None = None, *, seen_by: int | Seats | None = None) -> Any:
        """A face; or with `n`, the faces of so many dice in rising order.

        With `seen_by`, only that seat or those seats see the result.
        """
        if not isinstance(die, Die):
            raise GameFault(NO_DIE)
        if n is not None and n not in range(MOST_DICE + 1):
            raise GameFault(f"{n} dice cannot be rolled: keep their number from 0 to {MOST_DICE}")
        answers, seats = self._answers, _seats(self, "seen_by", seen_by)
        answers.seen_by, answers.is_one_die = seats, n is None
        faces = answers.throw(die, 1 if n is None else int(n))
        answers.rolled.append((seats, found := faces[0] if n is None else faces))
        return found

    def draw(self, row: Any, *, seen_by: int | Seats | None = None) -> Any:
        """A place in a row of counts, or a key of a dictionary of them, drawn in proportion.

        It then holds one fewer. With `seen_by`, only that seat or those seats see the result.
        """
        counts = row if isinstance(row, dict) else dict(enumerate(row))
        if any(isinstance(count, str) for count in counts.values()):
            raise GameFault("draw takes counts, not a list of cards: give it Counter(cards)")
        if min(counts.values(), default=0) < 0 or not any(counts.values()):
            raise GameFault(EMPTY_BAG)
        places = [place for place, count in counts.items() if count]
        self._answers.seen_by = _seats(self, "seen_by", seen_by)
        place = self._answers.pick(places, None, [row[place] for place in places])
        row[place] -= 1
        return place

    def choose(self, *options: Any, by: int | None = None, secret: bool = False) -> Any:
        """The option that is taken, of several or of one iterable. List the cautious one first.

        If it is `secret`, the others see that a choice is made, but not which.
        """
        listed: Any = options
        if len(options) == 1 and isinstance(options[0], Iterable):
            listed = options if isinstance(options[0], str) else options[0]
        if isinstance(listed, set | frozenset):
            listed = sorted(listed, key=rising)
        listed, by = few(listed), self.seat if by is None else by
        self._answers.seen_by = (by,) if secret else None
        return self._answers.pick(listed, by)

    def keep(self, dice: Iterable[Any], *, by: int | None = None, secret: bool = False) -> Any:
        """The part of a roll that is kept: anything from all of it to none."""
        by = self.seat if by is None else by
        self._answers.seen_by = (by,) if secret else None
        return self._answers.keep(dice, by)

    def show(self, value: Any, *, to: int | Seats | None = None) -> None:
        """Let a seat see a value; without `to`, everyone."""
        self._answers.show(value, _seats(self, "to", to))

    def showdown(self, score: Callable[..., Any]) -> int | None:
        """The seat whose dice score more, or None for a tie.

        `score` is given the rolls of this turn that a seat has seen, in order.
        """
        self._answers.seen_by = None
        return self._answers.showdown(score)

    def event(self, name: str) -> None:
        """Note something to count, or to ask the odds of."""
        if not (own := event_name(option_name(name))):
            raise GameFault(NO_EVENT)
        if own == "turn":
            raise GameFault(TURN_EVENT)
        self._answers.events.append(own)

    def gain(self, points: float) -> None:
        """Add to the result of the seat on turn, without remembering it on the table."""
        if not isinstance(points, int | Real):
            raise GameFault(f"a gain is one number, not {points!r}: take its sum, or the like")
        self._answers.gains[self.seat] += points


def _seats(rules: Rules, keyword: str, given: Any) -> Seats | None:
    """Read who is to see something. None is everyone."""
    if given is None:
        return None
    if type(given) is int and 0 <= given < rules.players:
        return (given,)
    seats = [*given] if isinstance(given, tuple | list | set | frozenset | range) else [given]
    if not all(isinstance(one, Integral) and one in range(seats_of(rules)) for one in seats):
        raise GameFault(
            f"{keyword}={given!r} is no seat: give one from 0 to {rules.players - 1}, a tuple of "
            "them, or () for nobody"
        )
    return tuple(sorted({*map(int, seats)}))


def few(options: Iterable[Any]) -> list[Any]:
    """Return the distinct options, which must be some, and no more than the limit."""
    listed = [*itertools.islice(options, _MOST_REPEATS * MOST_MOVES)]
    try:
        distinct = [*dict.fromkeys(listed)]
    except TypeError:
        distinct = [one for place, one in enumerate(listed) if one not in listed[:place]]
    if not distinct:
        raise GameFault(NO_OPTIONS)
    if len(distinct) > MOST_MOVES or len(listed) == _MOST_REPEATS * MOST_MOVES:
        raise GameFault(TOO_MANY_OPTIONS)
    return distinct


@functools.lru_cache(maxsize=256)
def event_name(words: str) -> str:
    """Return an event's name as the command line spells it."""
    return "-".join(re.findall(r"[^\W_]+", tidy(words)))


def declared(kind: type, what: type) -> dict[str, Any]:
    """Return the class's attributes of one type, with those that it inherits first."""
    names = (name for base in reversed(kind.__mro__) for name in vars(base))
    return {name: one for name in names if isinstance(one := getattr(kind, name, None), what)}


def settings_of(kind: type[Rules]) -> Settings:
    """Return the settings that a class of rules declares."""
    own = declared(kind, DeclaredSetting)
    for name in (*own, *declared(kind, DeclaredField)):
        if name in _TAKEN:
            way = f", and add name={name!r} if users should call it so" if name in own else ""
            raise GameFault(f"{name} has a meaning of its own in a class of rules: rename it{way}")
    players = kind.players
    others = [one.described() for one in own.values() if one is not players]
    if isinstance(players, int):
        return Settings([whole("players", players, players, players, ""), *others])
    if not (isinstance(players, DeclaredSetting) and players.described().name == "players"):
        raise GameFault("players must be a number, or a setting such as setting(2, low=2, high=4)")
    return Settings([players.described(), *others])


def configured(kind: type[Rules], values: Values) -> Rules:
    """Return the rules with their settings, and no table."""
    rules = object.__new__(kind)
    for attribute, one in declared(kind, DeclaredSetting).items():
        setattr(rules, attribute, values[one.described().name])
    return rules


def optional(rules: Rules, name: str, default: Any) -> Any:
    """Return a part that the class may give as a value, a property or a method, or use the
    name of.
    """
    given = getattr(type(rules), name, None)
    if given is None or isinstance(given, DeclaredField | DeclaredSetting):
        return default
    own = getattr(rules, name)
    return own() if callable(own) else resolved(own, rules)


def has_method(rules: Rules, name: str) -> bool:
    """Say whether the class has an optional method, and does not use its name for a field."""
    return inspect.isfunction(getattr(type(rules), name, None))


def goal_of(rules: Rules) -> Goal:
    """Return what the players of some rules want."""
    if not isinstance(goal := optional(rules, "goal", WIN), Goal):
        raise GameFault("goal must be a Goal, such as Goal('points'); leave it out to play to win")
    return goal


def seats_of(rules: Rules) -> int:
    """Count the seats: the players, and after them any that follow a script."""
    return int(rules.players + optional(rules, "scripted_seats", 0))


def table_of(rules: Rules) -> list[TableField]:
    """Return the fields of some rules, with their sizes under the settings."""
    return [
        one.under(rules, seats_of(rules)) for one in declared(type(rules), DeclaredField).values()
    ]


def teams_of(rules: Rules) -> tuple[tuple[int, ...], ...]:
    """Return each team's players. With no teams, each player is one."""
    everyone = range(rules.players)
    given = optional(rules, "teams", None) or [[seat] for seat in everyone]
    try:
        teams = tuple(sorted(tuple(sorted(team)) for team in given))
    except TypeError:
        teams = ()
    if not all(teams) or sorted(seat for team in teams for seat in team) != [*everyone]:
        raise GameFault(
            f"teams must hold each of the seats 0 to {rules.players - 1} once, as in "
            f"{(tuple(everyone),)} or ((0, 2), (1, 3)); if that depends on the players, make it a "
            "method"
        )
    return teams
