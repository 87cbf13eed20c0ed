"""What a player can see in a game whose guide does not say, from its fields and variables.

A feature's `words` are its name for guides and for `--rows`. A player reads its `title` and its
`phrase`.
"""

import contextlib
import functools
import inspect
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import (
    Positions,
    cells_of,
    distinct_rows,
    distinct_values,
    states_of,
)
from oddsmith.solver.language.guide.parts import Feature, Reading
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.language.rules.words import scalar
from oddsmith.solver.play.words.feature_words import (
    ADJECTIVE,
    Obscure,
    Sum,
    as_a_count,
    as_a_flag,
    as_an_entry,
    by_place,
)
from oddsmith.solver.play.words.value_features import LONGEST_ROW, of_a_value
from oddsmith.solver.runtime.arrays import Ints

_MOST_TO_ADD = 3


def usual_features(model: Any, stops: Sequence[Stop]) -> list[Feature]:
    """List what a player can see at some pauses: the variables, the fields, and sums of them."""
    held = {one.name: one for stop in stops for one in stop.held}.values()
    found = [one for variable in held for one in of_a_variable(model, variable)]
    found += of_the_fields(model)
    if model.declared.players > 1 and not model.program.turns_seats:
        order = ("you go first", "you go second") if model.declared.players == 2 else ()
        seat = Feature("your seat", lambda p: p.decider + (not order), phrase="you are in seat {}")
        found.append(replace(seat, phrase="", labels=order) if order else seat)
    # One that is known to stay small, such as a number of dice, is not points.
    points = [one.name.replace("_", " ") for one in held if one.is_plain and one.high > LONGEST_ROW]
    by_name = {one.words: one for one in found}
    return [*by_name.values(), *_sums(model, by_name, points)]


def of_a_variable(model: Any, held: Variable) -> Iterator[Feature]:
    """Yield what a player can see of one variable of the turn."""
    words = held.name.replace("_", " ")
    if not held.is_plain:
        yield from of_a_value(
            held, words, lambda p: distinct_values(model, states_of(p), held.name)
        )
    elif (held.low, held.high) == (0, 1):
        yield as_a_flag(words, words, operator.attrgetter(held.name))
    else:
        yield as_a_count(words, operator.attrgetter(held.name))


def of_the_fields(model: Any) -> Iterator[Feature]:
    """Yield what a player can see of the table."""
    for name, field in model.declared.fields.items():
        words = name.replace("_", " ")
        if slots := model.program.slots.get(name):
            own = partial(_values_of_a_seat, slots, 0)
            yield from of_a_value(slots[0], "your " * field.is_per_seat + words, own)
            if len(slots) == 2:
                theirs = partial(_values_of_a_seat, slots, 1)
                yield from of_a_value(slots[0], f"the opponent's {words}", theirs)
        elif field.start.ndim > field.is_per_seat:
            yield from _of_a_row(model, name, field)
        else:
            yield from of_a_number(model, name, field)


def _sums(model: Any, features: dict[str, Feature], counts: Sequence[str]) -> Iterator[Feature]:
    """Yield where the scores would stand if a number of the turn were added."""

    def added(*names: str) -> Reading:
        return lambda p: sum(features[name].read(p) for name in names)

    for count in counts[:_MOST_TO_ADD]:
        is_scored = _found_in_the_rules(model, rf"score\[.+\] *\+=?.*\b{count.replace(' ', '_')}\b")
        kind = Sum if is_scored else Obscure
        if "your score" in features:
            yield kind(f"your score plus {count}", added("your score", count))
        if "your lead in score" in features:
            yield kind(f"your lead with {count} added", added("your lead in score", count))


@functools.lru_cache(maxsize=4)
def _values_of_a_seat(slots: tuple[Variable, ...], on: int, p: Positions) -> tuple[list[Any], Ints]:
    """Return the values of a field that is not plain, so many seats on from whoever decides."""
    states, seats, values = states_of(p), (p.decider + on) % len(slots), list[Any]()
    which = np.empty(len(seats), np.int64)
    for seat, slot in enumerate(slots):
        examples, own = distinct_rows(states.compress(seats == seat, axis=1), slot.cells)
        which[seats == seat] = own + len(values)
        values += map(slot.decode, examples)
    return values, which


def _own(name: str, field: Any, p: Positions) -> Any:
    return p.of_seat(getattr(p, name), p.decider) if field.is_per_seat else getattr(p, name)


def is_yes_or_no(model: Any, name: str) -> bool:
    """Say whether all the numbers of a field are only ever 0 or 1."""
    lows, highs = model.extremes[:, cells_of(model, name)]
    return bool(lows.min(initial=0) == 0 and highs.max(initial=0) == 1)


def _found_in_the_rules(model: Any, pattern: str) -> list[str]:
    """Return the matches in the text of the rules, if there is one to read."""
    with contextlib.suppress(OSError, TypeError):
        methods = inspect.getmembers(model.game.kind, inspect.isfunction)
        return [one for _, own in methods for one in re.findall(pattern, inspect.getsource(own))]
    return []


def names_of_entries(model: Any, name: str, size: int) -> Sequence[Any]:
    """Return a row's keys or names, or those by which the rules index it: `NAMES.index(...)`."""
    constants = inspect.unwrap(model.game.kind.turn).__globals__
    indexes = _found_in_the_rules(model, rf"\.{name}(?:\[\w+\])?\[(\w+)\.index\(")
    listed = (constants.get(one) for one in indexes)
    field = model.declared.fields[name]
    return (
        field.keys
        or field.places
        or next((one for one in listed if isinstance(one, Sequence) and len(one) == size), ())
    )


def _of_a_row(model: Any, name: str, field: Any) -> Iterator[Feature]:
    """Yield the entries of a row, and then some sums of them."""

    def rows(p: Positions, on: int = 0) -> Any:
        row = p.of_seat(getattr(p, name), 1 - p.decider) if on else _own(name, field, p)
        return row.reshape(-1, row.shape[-1])

    def entry(place: int, p: Positions) -> Any:
        return rows(p)[place]

    spaced = name.replace("_", " ")
    words = "your " * field.is_per_seat + spaced
    size = field.start[0].size if field.is_per_seat else field.start.size
    names = names_of_entries(model, name, size)
    are_flags = ADJECTIVE.fullmatch(spaced) and is_yes_or_no(model, name)
    for place in range(size if size <= LONGEST_ROW else 0):
        one = by_place(words, place, read := partial(entry, place))
        if names:
            key = scalar(names[place])
            named = (
                as_a_flag("", f"“{key}” {spaced}", read)
                if are_flags
                else as_an_entry(words, key, read)
            )
            one = replace(named, words=f"{words} for {key}" if field.keys else one.words)
        yield one
    if are_flags:
        total = as_a_count(spaced, lambda p: rows(p).sum(axis=0))
        yield replace(total, words=f"the sum of {words}")
        return
    # A row for each seat is often the places of its pieces, and a shared one a pile of counts.
    yield (Feature if field.is_per_seat else Obscure)(
        f"the sum of {words}", lambda p: rows(p).sum(axis=0)
    )
    if field.is_per_seat and not names:
        yield Feature(f"the highest of {words}", lambda p: rows(p).max(axis=0))
        yield Feature(f"the lowest of {words}", lambda p: rows(p).min(axis=0))
    if field.is_per_seat and len(field.start) == 2:
        theirs = partial(rows, on=1)
        yield Feature(f"the sum of the opponent's {spaced}", lambda p: theirs(p).sum(axis=0))
        if not names:
            yield Feature(
                f"the highest of the opponent's {spaced}", lambda p: theirs(p).max(axis=0)
            )


def of_a_number(model: Any, name: str, field: Any) -> Iterator[Feature]:
    """Yield a field that is one number: your own, then the other's, and your lead."""
    words, game, own = name.replace("_", " "), model.declared, partial(_own, name, field)

    def rival(p: Positions) -> Any:
        teams = np.array([*game.sides, *range(game.players, game.seats)])
        sides = teams if len(game.teams) > 1 else np.arange(game.seats)
        others = sides[:, None] != sides[p.decider]
        return np.where(others, getattr(p, name), np.iinfo(np.int32).min).max(axis=0)

    def holder(p: Positions) -> Any:
        return np.select([own(p) == p.decider, (own(p) < 0) | (own(p) >= game.seats)], [0, 1], 2)

    me = [*inspect.signature(model.game.kind.turn).parameters, "me"][1]
    is_flag, other = is_yes_or_no(model, name), "the opponent's" if game.seats == 2 else ""
    if not field.is_per_seat and _found_in_the_rules(
        model, rf"\.{name} *[=!]?= *{me}\b(?! *[-+*])"
    ):
        labels = "yours", "nobody's", other or "another's"
        yield Feature(words, holder, phrase=f"the {words} is {{}}", labels=labels)
    elif not field.is_per_seat:
        yield (
            as_a_flag(words, words, own, "there is")
            if is_flag
            else as_a_count(words, own, "the table has")
        )
    else:
        yield as_a_flag(f"your {words}", words, own) if is_flag else Feature(f"your {words}", own)
    if field.is_per_seat and game.seats > 1:
        title = f"{other or 'the highest other'} {words}"
        yield Feature(f"the highest other {words}", rival, phrase=f"{title} is {{}}", title=title)
        lead = "your lead" if name == "score" else ""
        yield Feature(f"your lead in {words}", lambda p: own(p) - rival(p), title=lead)
