"""The names that an expression about a dice game may use."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from oddsmith.analysis.questions.expressions.scope import Name, Scope, identifier
from oddsmith.analysis.questions.expressions.tabulating import Asked
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.standing import has_standing, unit_of
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.spans.counting import ACTION, ACTIONS, EVENT, ROLLS, TURNS, Counter
from oddsmith.solver.play.strategies.leanings import action_families
from oddsmith.solver.play.words.readables import faces_in, readables
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown
from oddsmith.solver.runtime.parsing import tidy, words_in

OVER, WIN, SHARE, TIE, POINTS, MARGIN = "over", "win", "share", "tie", "points", "margin"
TURN_SCORE, SEAT, DICE = "turn_score", "seat", "dice"
_FEW_ACTIONS = 12


class Field(NamedTuple):
    """This reads a field or a variable of the rules."""

    name: str


class Setting(NamedTuple):
    """This reads a setting."""

    name: str
    is_setting: bool = True
    """So that it equals no field."""


class Count(NamedTuple):
    """This reads how often something happened, in all or for one seat."""

    in_all: Counter
    by_seat: Counter
    """They differ for an event that is named like an action: a seat's is what that seat chose."""


def _count(counter: Counter) -> Count:
    return Count(counter, counter)


def events_of(model: Model) -> dict[str, str]:
    """Return the meaning of each of a game's events, by its name."""
    return {name: model.guide.events.get(name, f"{name} happens") for name in model.events[1:]}


def is_for_points(model: Model) -> bool:
    """Say whether a game is played for the most points on average."""
    return not model.goal.is_share and model.goal.fewest is None


class Names:
    """These are the names that an expression can use in one game.

    Where two things have one name, the earlier kind has it: see `scope`.
    """

    def __init__(self, model: Model, settings: Mapping[str, object]) -> None:
        self.model, self._settings, self.readables = model, settings, readables(model)
        self._seats = model.seats_at_table

    @cached_property
    def scope(self) -> Scope:
        actions = {name: one for name, one in self._actions.items() if name.isidentifier()}
        names, listed = dict[str, Name](), list[str]()
        for kind in self._reserved, self._events, actions, self._fields, *self._extras:
            names = {**names, **kind, **names}
            is_long = kind is actions and len(actions) > _FEW_ACTIONS
            listed += (name for name in kind if not (is_long and "_" in name))
        hidden = {f'field("{n}")': one for n, one in self._fields.items() if names[n] != one}
        names, listed = names | hidden, [*listed, *hidden]
        names.setdefault("turns_left", names[TURNS])
        words = sorted(identifier(face) for face in faces_in(self.model) if isinstance(face, str))
        quoted = {"count": self._counted, "field": self._field}
        return Scope(names, quoted, words, [*dict.fromkeys(listed)])

    def until(self, text: str) -> Counter | Asked:
        """An event or an action; or a condition on the table."""
        if tidy(text) == self.model.events[END_OF_TURN]:
            return Counter(EVENT, END_OF_TURN)
        if not re.search(r"[\[(<>=]", text) and not self._fields.get(identifier(text)):
            return self._counted(text).source.in_all  # type: ignore[attr-defined]
        asked = Asked(self.scope, None, text)
        (source, seat), *others = [*asked.caps] or [(None, None)]
        if isinstance(source, Count) and not (others or re.search("[<>=]", text)):
            return counter_of(source, seat)
        on_the_table = (
            (MARGIN, POINTS, SEAT)
            if has_standing(self.model) and not self.model.has_gains
            else (SEAT,)
        )
        if not source or not all(
            isinstance(one, Field) or one in on_the_table for one, _ in asked.caps
        ):
            raise OddsmithError(
                f"--until takes an event, an action or a condition on fields, not {quote(text)}: "
                "put a condition on the outcome after --given"
            )
        return asked

    @cached_property
    def _reserved(self) -> dict[str, Name]:
        model, players = self.model, len(self.model.sides)
        winners = model.seats_at_table if model.goal.is_share else players
        found = {
            TURNS: Name(_count(Counter(TURNS)), "how many turns", self._seats, True),
            ROLLS: Name(_count(Counter(ROLLS)), "how many rolls", self._seats, True),
            OVER: Name(OVER, "whether the game has ended", is_share=True),
            WIN: Name(
                WIN, "whether it has, with that seat among the winners", winners, is_share=True
            ),
            SHARE: Name(
                SHARE, "that seat's part of the win", winners, is_share=True, may_be_fraction=True
            ),
            DICE: Name(DICE, "the faces of the last roll, in rising order"),
        }
        if self._has_points:
            seats = model.seats_at_table if has_standing(model) else players
            found[POINTS] = Name(POINTS, f"that seat's {self.unit}", seats, may_be_fraction=True)
        return found

    @property
    def _has_points(self) -> bool:
        return bool(has_standing(self.model) or is_for_points(self.model))

    @property
    def unit(self) -> str:
        return unit_of(self.model)

    @cached_property
    def _events(self) -> dict[str, Name]:
        found = {}
        for number, (event, meaning) in enumerate(events_of(self.model).items(), 1):
            counter, action = Counter(EVENT, number), self._actions.get(identifier(event))
            source = Count(counter, action.source.by_seat if action else counter)  # type: ignore[attr-defined]
            found[identifier(event)] = Name(source, f"how often {meaning}", self._seats, True)
        return found

    @cached_property
    def _actions(self) -> dict[str, Name]:
        model, found = self.model, {}
        every = model.actions.named
        for family, labels in action_families(model).items():
            words = words_in(every[labels[0]])
            is_whole = len(labels) == 1 and identifier(every[labels[0]]) == identifier(family)
            counter = Counter(ACTION, words) if is_whole else Counter(ACTIONS, words_in(family))
            found[identifier(family)] = self._action(
                counter, every[labels[0]] if is_whole else family
            )
        if any(other.startswith("keep") for other in model.actions.unnamed()):
            found["keep"] = self._action(Counter(ACTIONS, ("keep",)), "keep")
        return found

    def _action(self, counter: Counter, words: str) -> Name:
        return Name(_count(counter), f"how often {words} is chosen", len(self.model.sides), True)

    @cached_property
    def _fields(self) -> dict[str, Name]:
        return {
            identifier(name): Name(Field(name), one.meaning, one.seats)
            for name, one in self.readables.items()
        }

    @property
    def _extras(self) -> list[dict[str, Name]]:
        players, found = len(self.model.sides), {}
        if self._has_points:
            found[MARGIN] = Name(
                MARGIN, "that seat's lead over the best other", players, may_be_fraction=True
            )
        if self._has_points:
            found[TURN_SCORE] = Name(TURN_SCORE, "what this turn gains", may_be_fraction=True)
        if players > 1:
            found[TIE] = Name(TIE, "whether the game has ended with the win shared", is_share=True)
            found[SEAT] = Name(SEAT, "whose turn it is")
        values = self.model.settings
        numbers = (name for name in self._settings if isinstance(values[name], int | tuple))
        return [found, {identifier(name): Name(Setting(name), "a setting") for name in numbers}]

    def _counted(self, text: str) -> Name:
        known, model = self._actions | self._events, self.model
        for action in model.actions.named:
            if words_in(action) == words_in(text) and identifier(text) not in self._events:
                return self._action(Counter(ACTION, words_in(action)), action)
        if found := Scope(known).find(identifier(text)):
            return found
        if model.actions.unnamed() and (words_in(text)[:1] == ("keep",) or text.isdecimal()):
            first, *dice = (word for word in words_in(text))
            return self._action(Counter(ACTION, (first, *sorted(dice, key=_rising))), text)
        if not known:
            raise OddsmithError(f"this game has no events or actions: leave out {quote(text)}")
        raise unknown("event or action", text, known)

    def _field(self, text: str) -> Name:
        if found := Scope(self._fields).find(identifier(text)):
            return found
        raise unknown("field", text, self._fields or ["none, in this game"])


def counter_of(source: Count, seat: int | None) -> Counter:
    return source.in_all if seat is None else source.by_seat._replace(seat=seat)


def _rising(word: str) -> tuple[int, str]:
    return (int(word), "") if word.lstrip("-").isdecimal() else (2**31, word)
