"""The decisions and features of a game whose guide names none, from its fields and variables."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import (
    Positions,
    distinct_rows,
    distinct_values,
    states_of,
)
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.compiler.moves import CHOICE
from oddsmith.solver.language.guide.parts import Choice, Feature, Reading
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import DICE, NUMBER, PAIRS, Variable
from oddsmith.solver.language.rules.dice import Roll, keep_name
from oddsmith.solver.language.rules.words import Entries, attributes, meant, scalar
from oddsmith.solver.play.words.preferences import FIRST, LAST, NO_LABEL, Labels
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import either

MOST_NAMED = 12
"""With more actions than this, they are not worth telling apart by name."""
_LONGEST_ROW, _MOST_TO_ADD = 16, 3


def usual_choices(model: Any, features: Sequence[Feature]) -> Iterator[Choice]:
    """Yield a kind of choice for each place in the text where a player chooses."""
    stops: list[Stop] = model.program.stops
    places: dict[object, list[int]] = {}
    for number, stop in enumerate(stops):
        if stop.kind == CHOICE and (stop.labels[1:] or stop.has_others):
            places.setdefault((stop.site, stop.labels), []).append(number)
    taken: set[str] = set()
    for numbers in places.values():
        own = [stops[number] for number in numbers]
        name, habits = _name_and_habits(model, own[0])
        name += f" (line {own[0].site.line})" if name in taken else ""
        taken.add(name)
        select = partial(_is_at, np.isin(np.arange(len(stops)), numbers))
        when = f"for {name}" if len(places) > 1 else ""
        yield Choice(name, select, habits, features or [*usual_features(model, own)], when)


def _is_at(stops: Flags, p: Positions) -> Flags:
    return stops[states_of(p)[PAUSE]]


def _name_and_habits(model: Any, stop: Stop) -> tuple[str, dict[str, Any]]:
    named, first, last = (
        [model.actions[n].name for n in stop.labels],
        Labels([FIRST]),
        Labels([LAST]),
    )
    if not named and "keep(" in stop.site.text:
        ways = {"keep all": first, "keep none": last}
        return "which dice to keep", ways | dict(_ways_to_keep(model, stop))
    are_numbers = all(name.lstrip("-").isdecimal() for name in named)
    habits: dict[str, Any] = {
        f"choose {name}" if name[-1:].isdecimal() and " " not in name else name: name
        for name in named
        if len(named) <= MOST_NAMED
    }
    habits |= {"take the first option listed": first, "take the last option listed": last}
    if 1 < len(named) <= 4 and not are_numbers and not stop.has_others:
        return either(named), habits
    assigned = re.search(r"(\w+) *:?= *self\.choose", stop.site.text)
    name = f"which {assigned[1]}" if assigned else f"the choice in {stop.within[-1]}"
    return name.replace("_", " "), habits


def _ways_to_keep(model: Any, stop: Stop) -> Iterator[tuple[str, Reading]]:
    def prefer(name: str, kept: Callable[[Roll], Iterable[Any]], p: Positions) -> Labels:
        rolls, which = distinct_values(model, states_of(p), name)
        names = (keep_name(kept(Roll(roll or ()))) for roll in rolls)
        labels = model.actions.by_name()
        return Labels([np.array([labels.get(one, NO_LABEL) for one in names], np.int64)[which]])

    def those(test: Callable[[Any, Roll], bool], roll: Roll) -> list[Any]:
        return [face for face in roll if test(face, roll)]

    def one_of_each(left_out: int, roll: Roll) -> list[Any]:
        return [face for face in dict.fromkeys(roll) if face != left_out]

    def is_commonest(face: Any, roll: Roll) -> bool:
        return bool(face == max(reversed(roll), key=roll.count))

    def compared(test: Callable[[Any, Any], bool], wanted: Any) -> Callable[[Any, Roll], bool]:
        return lambda face, roll: test(face, wanted)

    for held in [one for one in stop.held if one.form == DICE][-1:]:
        faces = held.among if len(held.among or ()) <= _LONGEST_ROW else ()
        ways: dict[str, Callable[[Any, Roll], bool]] = {"keep the commonest face": is_commonest}
        ways["keep all that match another"] = lambda face, roll: roll.count(face) > 1
        for face in faces or ():
            ways[f"keep every {face}"] = compared(operator.eq, face)
            ways[f"keep all but {face}"] = compared(operator.ne, face)
        keeps = {words: partial(those, test) for words, test in ways.items()}
        if (numbers := sorted(face for face in faces or () if isinstance(face, int)))[2:]:
            for end in numbers[0], numbers[-1]:
                keeps[f"keep one of each face but {end}"] = partial(one_of_each, end)
            high = numbers[len(numbers) // 2 :]
            keeps[f"keep all from {high[0]} up"] = partial(those, compared(_is_in, high))
        yield from ((words, partial(prefer, held.name, kept)) for words, kept in keeps.items())


def _is_in(face: Any, faces: Sequence[Any]) -> bool:
    return face in faces


def usual_features(model: Any, stops: Sequence[Stop]) -> Iterator[Feature]:
    """Yield what a player can see at some pauses: the variables, the fields, and sums of them."""
    readings: dict[str, Reading] = {}
    held = {one.name: one for stop in stops for one in stop.held}.values()
    for one in held:
        values_in = partial(distinct_values, model, name=one.name)
        readings |= _of_a_value(one, one.name.replace("_", " "), values_in)
    for name, field in model.declared.fields.items():
        if slots := model.program.slots.get(name):
            words = f"{'your ' * field.is_per_seat}{name.replace('_', ' ')}"
            readings |= _of_a_value(slots[0], words, partial(_own_values, model, slots))
        else:
            readings |= _of_a_field(model, name, field)
    if model.declared.players > 1 and not model.program.turns_seats:
        readings["your seat"] = lambda p: p.decider + 1
    counts = {one.name.replace("_", " "): one for one in held if one.is_plain}
    # One that is known to stay small, such as a number of dice, is not points.
    points = [words for words, one in counts.items() if one.high > _LONGEST_ROW]
    for words, reading in (readings | _sums(readings, points)).items():
        opposite = words.replace(" is ", " is not ") if " is " in words else ""
        yield Feature(words, reading, opposite, _phrase(words, words in counts))


def _phrase(words: str, is_count: bool) -> str:
    forms = {
        r"how many there are in (.+)": r"\1 has {} item(s)",
        r"how many in (.+) are not 0": r"\1 has {} item(s) other than 0",
        r"the most of a kind in (.+)": r"you have {} of a kind in the \1",
        r"the different faces in (.+)": r"you have {} different face(s) in the \1",
        r"(.+) showing (.+)": r"{} of the \1 came up \2",
    }
    forms |= (
        {r"([a-z ]+[^su])s": r"you have {} \1(s)", "dice": "you have {} di(c)e"} if is_count else {}
    )
    found = (
        match.expand(form) for one, form in forms.items() if (match := re.fullmatch(one, words))
    )
    return next(found, "")


def _sums(readings: dict[str, Reading], counts: Sequence[str]) -> dict[str, Reading]:
    """Where the scores would stand if a number of the turn were added."""

    def added(*names: str) -> Reading:
        return lambda p: sum(readings[name](p) for name in names)

    found = {}
    for count in counts[:_MOST_TO_ADD]:
        if "your score" in readings:
            found[f"your score plus {count}"] = added("your score", count)
        if "your lead in score" in readings:
            found[f"your lead with {count} added"] = added("your lead in score", count)
    return found


def _own_values(model: Any, slots: Sequence[Variable], states: Ints) -> tuple[list[Any], Ints]:
    """Return the values of a field that is not plain, for whoever decides, and which each has."""
    seats = Positions(model, states).decider if slots[1:] else np.zeros(states.shape[1], np.int64)
    cells = (len(states), *(cell for slot in slots for cell in slot.cells))
    examples, which = distinct_rows(np.vstack([states, seats]), cells)
    return [slots[state[-1]].decode(state) for state in examples], which


def _of_a_value(
    held: Variable, words: str, values_in: Callable[[Ints], tuple[list[Any], Ints]]
) -> dict[str, Reading]:
    def through(function: Callable[[Any], int]) -> Reading:
        def read(p: Positions) -> Ints:
            values, which = values_in(states_of(p))
            return np.array([function(value) for value in values], np.int64)[which]

        return read

    def items(value: Any) -> tuple[Any, ...]:
        return value if isinstance(value, tuple) else ()

    def numbers(value: Any) -> list[int]:
        return [n for n in items(value) if isinstance(n, int)]

    def number_at(place: int, value: Any) -> int:
        return sum(numbers(value)[place : place + 1])

    def times(face: object, value: Any) -> int:
        return items(value).count(face)

    def entry(key: object, value: Any) -> int:
        own = dict(value).get(key, 0) if isinstance(value, Entries) else 0
        return own if isinstance(own, int) else 0

    if held.is_plain and words == held.name.replace("_", " "):
        return {words: lambda p: getattr(p, held.name)}
    if held.form == PAIRS:
        keys = [*dict.fromkeys([*(held.among or ()), *held.words])][:_LONGEST_ROW]
        if not keys and held.high - held.low < _LONGEST_ROW:
            keys = [*range(held.low, held.high + 1)]
        found = {f"how many there are in {words}": through(lambda value: len(items(value)))}
        return found | {f"{words} for {key}": through(partial(entry, key)) for key in keys}
    if (
        held.form == NUMBER
        and held.words
        and all(isinstance(meant(one), Real) for one in held.words)
    ):
        return {f"{words}, rounded down": through(lambda value: math.floor(meant(value)))}
    if held.form == NUMBER and any(word[0] == "(" and attributes(word) for word in held.words):
        return {name: through(read) for name, read in _of_a_record(held, words)}
    if held.form == NUMBER:
        flags = {
            f"{words} is {word}": through(partial(operator.eq, word))
            for word in held.words[:_LONGEST_ROW]
        }
        return flags | (
            {words: through(lambda value: value if isinstance(value, int) else 0)}
            if held.low <= held.high
            else {}
        )
    found = {f"how many there are in {words}": through(lambda value: len(items(value)))}
    if held.low <= held.high and not held.words:
        found[f"the sum of {words}"] = through(lambda value: sum(numbers(value)))
        found[f"the highest in {words}"] = through(lambda value: max(numbers(value), default=0))
    if held.form == DICE:
        found[f"the most of a kind in {words}"] = through(
            lambda value: max(map(items(value).count, items(value)), default=0)
        )
        found[f"the different faces in {words}"] = through(lambda value: len({*items(value)}))
    elif held.low <= 0 <= held.high and not held.words:
        for place in range(min(held.most, _LONGEST_ROW // 2)):
            found[f"{words}[{place}]"] = through(partial(number_at, place))
        found[f"how many in {words} are not 0"] = through(
            lambda value: sum(map(bool, items(value)))
        )
    for face in (
        dict.fromkeys([*(held.among or ()), *held.words])
        if len(held.among or ()) <= _LONGEST_ROW
        else ()
    ):
        found[f"{words} showing {face}"] = through(partial(times, face))
    return found


def _of_a_record(held: Variable, words: str) -> Iterator[tuple[str, Callable[[Any], int]]]:
    """Yield each part of a dataclass that is a number, and each word that another part can be."""

    def number(name: str, value: Any) -> int:
        return own if isinstance(own := attributes(value).get(name), int) else 0

    def has(name: str, part: str, value: Any) -> bool:
        return attributes(value).get(name) == part

    for name, part in dict.fromkeys(pair for one in held.words for pair in attributes(one).items()):
        whose = f"the {name.replace('_', ' ')} of {words}"
        if isinstance(part, int):
            yield whose, partial(number, name)
        elif isinstance(part, str):
            yield f"{whose} is {part}", partial(has, name, part)


def _of_a_field(model: Any, name: str, field: Any) -> dict[str, Reading]:
    words, game = name.replace("_", " "), model.declared

    def own(p: Positions) -> Any:
        return p.of_seat(getattr(p, name), p.decider) if field.is_per_seat else getattr(p, name)

    def rival(p: Positions) -> Any:
        teams = np.array([*game.sides, *range(game.players, game.seats)])
        others = (
            teams[:, None] != teams[p.decider]
            if len(game.teams) > 1
            else np.arange(game.seats)[:, None] != p.decider
        )
        return np.where(others, getattr(p, name), np.iinfo(np.int32).min).max(axis=0)

    def place(number: int, p: Positions) -> Any:
        return (row := own(p)).reshape(-1, row.shape[-1])[number]

    whose, size = (
        ("your " if field.is_per_seat else ""),
        field.start[0].size if field.is_per_seat else field.start.size,
    )
    if field.start.ndim > field.is_per_seat:
        places = {
            f"{whose}{words}"
            + (f" for {scalar(field.keys[n])}" if field.keys else f"[{n}]"): partial(place, n)
            for n in range(size if size <= _LONGEST_ROW else 0)
        }
        return places | {
            f"the sum of {whose}{words}": lambda p: (
                (row := own(p)).reshape(-1, row.shape[-1]).sum(axis=0)
            )
        }
    if not field.is_per_seat or game.seats == 1:
        return {f"{whose}{words}": own}
    return {
        f"your {words}": own,
        f"the highest other {words}": rival,
        f"your lead in {words}": lambda p: own(p) - rival(p),
    }
