"""What a player can see in a game whose guide does not say, from its fields and variables.

A feature's `words` are its name for guides and for `--rows`. A player reads its `title` and its
`phrase`.
"""

import contextlib
import functools
import inspect
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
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
from oddsmith.solver.language.machine.variables import DICE, NUMBER, PAIRS, Variable
from oddsmith.solver.language.rules.words import Entries, attributes, meant, scalar
from oddsmith.solver.runtime.arrays import Ints

LONGEST_ROW, _MOST_TO_ADD = 16, 3
_ADJECTIVE = re.compile(
    r".{2,}(ed|ing|ful|able|ive)|fresh|first|last|final|soft|open|safe|ready|free|full|done|out"
    r"|hot|alive|dead|kept|held|spent|taken|shut|lost|lucky|empty|stuck"
)
_THE_DICE = ("dice", "roll", "rolled", "faces", "throw", "thrown")
_OWNERS = dict.fromkeys(["mine", "own", "me", "myself"], "your") | dict.fromkeys(
    ["theirs", "other", "opponent", "rival", "enemy", "foe"], "the opponent's"
)
_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")

Values = Callable[[Positions], tuple[list[Any], Ints]]
"""It gives the distinct values of something in many positions, and which of them each has."""


class _Obscure(Feature):
    pass


class _Sum(Feature):
    pass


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


def is_obscure(feature: Feature) -> bool:
    """Say whether a feature tells a player little, as a bare place in a row does."""
    return isinstance(feature, _Obscure)


def is_for_lines(feature: Feature) -> bool:
    """Say whether a feature is a sum that suits a line, but makes a poor axis."""
    return isinstance(feature, _Sum)


def of_a_variable(model: Any, held: Variable) -> Iterator[Feature]:
    """Yield what a player can see of one variable of the turn."""
    words = held.name.replace("_", " ")
    if not held.is_plain:
        yield from _of_a_value(
            held, words, lambda p: distinct_values(model, states_of(p), held.name)
        )
    elif (held.low, held.high) == (0, 1):
        yield _flag(words, words, operator.attrgetter(held.name))
    else:
        yield _count(words, operator.attrgetter(held.name))


def _count(words: str, read: Reading, has: str = "you have") -> Feature:
    """Make a number, with words that suit the kind of word that its name is."""
    if _ADJECTIVE.fullmatch(words):
        return Feature(
            words, read, phrase=f"the number {words} is {{}}", title=f"the number {words}"
        )
    plural = re.fullmatch(r"([a-z ]+[^su])s", words)
    unit = f"{plural[1]}(s)" if plural else "di(c)e" if words == "dice" else ""
    return Feature(words, read, phrase=f"{has} {{}} {unit}" if unit else "")


def of_the_fields(model: Any) -> Iterator[Feature]:
    """Yield what a player can see of the table."""
    for name, field in model.declared.fields.items():
        words = name.replace("_", " ")
        if slots := model.program.slots.get(name):
            own = partial(_values_of_a_seat, slots, 0)
            yield from _of_a_value(slots[0], "your " * field.is_per_seat + words, own)
            if len(slots) == 2:
                theirs = partial(_values_of_a_seat, slots, 1)
                yield from _of_a_value(slots[0], f"the opponent's {words}", theirs)
        elif field.start.ndim > field.is_per_seat:
            yield from _of_a_row(model, name, field)
        else:
            yield from _of_a_number(model, name, field)


def _sums(model: Any, features: dict[str, Feature], counts: Sequence[str]) -> Iterator[Feature]:
    """Yield where the scores would stand if a number of the turn were added."""

    def added(*names: str) -> Reading:
        return lambda p: sum(features[name].read(p) for name in names)

    for count in counts[:_MOST_TO_ADD]:
        is_scored = _found_in_the_rules(model, rf"score\[.+\] *\+=?.*\b{count.replace(' ', '_')}\b")
        kind = _Sum if is_scored else _Obscure
        if "your score" in features:
            yield kind(f"your score plus {count}", added("your score", count))
        if "your lead in score" in features:
            yield kind(f"your lead with {count} added", added("your lead in score", count))


def _flag(words: str, name: str, read: Reading, has: str = "you have") -> Feature:
    """Make a yes or a no, with words that suit the kind of word that its name is."""
    *first, last = name.split() or [name]
    if first[:1] == ["is"] or _ADJECTIVE.fullmatch(last):
        subject = "it" if first[:1] in ([], ["is"]) else " ".join(first)
        subject = subject if subject == "it" or subject[0] == "“" else f"the {subject}"
        state = name.removeprefix("is ") if subject == "it" else last
        labels = f"{subject} is not {state}", f"{subject} is {state}"
    else:
        thing = name.removeprefix("has ")
        article = "an" if thing[0] in "aeiou" else "a"
        labels = f"{has} no {thing}", f"{has} {article} {thing}"
    return Feature(words, lambda p: read(p) > 0, labels=labels)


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


def _of_a_value(held: Variable, words: str, values_in: Values) -> Iterator[Feature]:
    """Yield the features of a variable or a field that is more than a whole number."""

    def read(function: Callable[[Any], int], p: Positions) -> Ints:
        values, which = values_in(p)
        return np.array([function(value) for value in values], np.int64)[which]

    # Until here, each feature reads one value.
    kinds = {NUMBER: _of_one_thing, PAIRS: _of_a_dictionary}
    for one in kinds.get(held.form, _of_some_items)(held, words):
        yield replace(one, read=partial(read, one.read))


def _items(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else ()


def _numbers(value: Any) -> list[int]:
    return [n for n in _items(value) if isinstance(n, int)]


def _size(words: str, phrase: str, title: str) -> Feature:
    name = f"how many there are in {words}"
    return Feature(name, lambda value: len(_items(value)), phrase=phrase, title=title)


def _of_a_dictionary(held: Variable, words: str) -> Iterator[Feature]:
    def entry(key: object, value: Any) -> int:
        own = dict(value).get(key, 0) if isinstance(value, Entries) else 0
        return own if isinstance(own, int) else 0

    keys = [*dict.fromkeys([*(held.among or ()), *held.words])][:LONGEST_ROW]
    if not keys and held.high - held.low < LONGEST_ROW:
        keys = [*range(held.low, held.high + 1)]
    yield _size(words, f"{words} has {{}} kind(s)", f"kinds in {words}")
    yield from (_entry(words, key, partial(entry, key)) for key in keys)


def _entry(words: str, key: object, read: Callable[[Any], Any]) -> Feature:
    joint = " " if _ADJECTIVE.fullmatch(words) else " in "
    title = f"{key}{'s' * isinstance(key, int)}{joint}{words}"
    return Feature(f"{words} for {key}", read, phrase=f"the count of {title} is {{}}", title=title)


def _of_one_thing(held: Variable, words: str) -> Iterator[Feature]:
    if held.words and all(isinstance(meant(one), Real) for one in held.words):
        yield Feature(f"{words}, rounded down", lambda value: math.floor(meant(value)))
    elif any(word[0] == "(" and attributes(word) for word in held.words):
        yield from _of_a_record(held, words)
    else:
        for word in held.words[:LONGEST_ROW]:
            yield Feature(
                f"{words} is {word}", partial(operator.eq, word), f"{words} is not {word}"
            )
        if held.low <= held.high:
            yield Feature(words, lambda value: value if isinstance(value, int) else 0)


def _of_a_record(held: Variable, words: str) -> Iterator[Feature]:
    """Yield each part of a dataclass that is a number, and each word that another part can be."""

    def number(name: str, value: Any) -> int:
        return own if isinstance(own := attributes(value).get(name), int) else 0

    def has(name: str, part: str, value: Any) -> bool:
        return attributes(value).get(name) == part

    owner = _OWNERS.get(words) or next(
        (one for one in _OWNERS.values() if words.startswith(one)), ""
    )
    for name, part in dict.fromkeys(pair for one in held.words for pair in attributes(one).items()):
        spaced = name.replace("_", " ")
        whose = f"{owner} {spaced}" if owner else f"the {spaced} of {words}"
        if isinstance(part, int):
            yield Feature(whose, partial(number, name))
        elif isinstance(part, str):
            yield Feature(f"{whose} is {part}", partial(has, name, part), f"{whose} is not {part}")


def _of_some_items(held: Variable, words: str) -> Iterator[Feature]:
    def times(face: object, value: Any) -> int:
        return _items(value).count(face)

    def number_at(place: int, value: Any) -> int:
        return sum(_numbers(value)[place : place + 1])

    is_dice = held.form == DICE
    dice = "dice" if words in _THE_DICE else f"dice in {words}"
    some = f"the {dice}" if is_dice else words
    if is_dice:
        yield _size(words, f"the number of {dice} is {{}}", dice)
    elif _ADJECTIVE.fullmatch(words):
        yield _size(words, f"the number {words} is {{}}", f"the number {words}")
    else:
        yield _size(words, f"the number of items in {words} is {{}}", f"items in {words}")
    if held.low <= held.high and not held.words:
        for name, total in ("the sum of", sum), ("the highest in", partial(max, default=0)):
            read = partial(lambda total, value: total(_numbers(value)), total)
            title = f"{name} {some}"
            yield Feature(f"{name} {words}", read, phrase=f"{title} is {{}}", title=title)
    if is_dice:
        yield Feature(
            f"the most of a kind in {words}",
            lambda value: max(map(_items(value).count, _items(value)), default=0),
            phrase=f"the {dice} show {{}} of a kind",
            title=f"most {dice} of a kind",
        )
        yield Feature(
            f"the different faces in {words}",
            lambda value: len({*_items(value)}),
            phrase=f"the {dice} show {{}} different face(s)",
            title=f"different faces among the {dice}",
        )
    elif held.low <= 0 <= held.high and not held.words and held.kind != "set":
        for place in range(min(held.most, len(_PLACES))):
            yield _by_place(words, place, partial(number_at, place))
        title = f"the count of numbers other than 0 in {words}"
        yield Feature(
            f"how many in {words} are not 0",
            lambda value: sum(map(bool, _items(value))),
            phrase=f"{title} is {{}}",
            title=title,
        )
    faces = [*dict.fromkeys([*(held.among or ()), *held.words])]
    for face in faces if len(held.among or ()) <= LONGEST_ROW else ():
        one = replace(_entry(words, face, partial(times, face)), words=f"{words} showing {face}")
        if is_dice:
            phrase = f"{{}} of the {dice} came up {face}"
            yield replace(one, phrase=phrase, title=f"{dice} that show {face}")
        elif held.kind == "set" and _ADJECTIVE.fullmatch(words):
            yield replace(one, phrase=f"“{face}” is {{}}", labels=(f"not {words}", words))
        elif held.kind == "set":
            yield replace(one, phrase=f"{face} is {{}} {words}", labels=("not among", "among"))
        else:
            yield replace(one, phrase=f"{words} has {{}} {face}") if isinstance(face, str) else one


def _by_place(words: str, place: int, read: Callable[[Any], Any]) -> Feature:
    title = f"the {_PLACES[place] if place < len(_PLACES) else f'{place + 1}th'} number in {words}"
    return _Obscure(f"{words}[{place}]", read, phrase=f"{title} is {{}}", title=title)


def _own(name: str, field: Any, p: Positions) -> Any:
    return p.of_seat(getattr(p, name), p.decider) if field.is_per_seat else getattr(p, name)


def _is_yes_or_no(model: Any, name: str) -> bool:
    lows, highs = model.extremes[:, cells_of(model, name)]
    return bool(lows.min(initial=0) == 0 and highs.max(initial=0) == 1)


def _found_in_the_rules(model: Any, pattern: str) -> list[str]:
    """Return the matches in the text of the rules, if there is one to read."""
    with contextlib.suppress(OSError, TypeError):
        methods = inspect.getmembers(model.game.kind, inspect.isfunction)
        return [one for _, own in methods for one in re.findall(pattern, inspect.getsource(own))]
    return []


def _of_a_row(model: Any, name: str, field: Any) -> Iterator[Feature]:
    """A row that the rules index with `NAMES.index(...)` has its entries called by those names."""

    def rows(p: Positions, on: int = 0) -> Any:
        row = p.of_seat(getattr(p, name), 1 - p.decider) if on else _own(name, field, p)
        return row.reshape(-1, row.shape[-1])

    def entry(place: int, p: Positions) -> Any:
        return rows(p)[place]

    spaced = name.replace("_", " ")
    words = "your " * field.is_per_seat + spaced
    size = field.start[0].size if field.is_per_seat else field.start.size
    constants = inspect.unwrap(model.game.kind.turn).__globals__
    indexes = _found_in_the_rules(model, rf"\.{name}(?:\[\w+\])?\[(\w+)\.index\(")
    listed = (constants.get(one) for one in indexes)
    names = field.keys or next(
        (one for one in listed if isinstance(one, Sequence) and len(one) == size), ()
    )
    are_flags = _ADJECTIVE.fullmatch(spaced) and _is_yes_or_no(model, name)
    for place in range(size if size <= LONGEST_ROW else 0):
        one = _by_place(words, place, read := partial(entry, place))
        if names:
            key = scalar(names[place])
            named = _flag("", f"“{key}” {spaced}", read) if are_flags else _entry(words, key, read)
            one = replace(named, words=f"{words} for {key}" if field.keys else one.words)
        yield one
    if are_flags:
        total = _count(spaced, lambda p: rows(p).sum(axis=0))
        yield replace(total, words=f"the sum of {words}")
        return
    # A row for each seat is often the places of its pieces, and a shared one a pile of counts.
    yield (Feature if field.is_per_seat else _Obscure)(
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


def _of_a_number(model: Any, name: str, field: Any) -> Iterator[Feature]:
    words, game, own = name.replace("_", " "), model.declared, partial(_own, name, field)

    def rival(p: Positions) -> Any:
        teams = np.array([*game.sides, *range(game.players, game.seats)])
        sides = teams if len(game.teams) > 1 else np.arange(game.seats)
        others = sides[:, None] != sides[p.decider]
        return np.where(others, getattr(p, name), np.iinfo(np.int32).min).max(axis=0)

    def holder(p: Positions) -> Any:
        return np.select([own(p) == p.decider, (own(p) < 0) | (own(p) >= game.seats)], [0, 1], 2)

    me = [*inspect.signature(model.game.kind.turn).parameters, "me"][1]
    is_flag, other = _is_yes_or_no(model, name), "the opponent's" if game.seats == 2 else ""
    if not field.is_per_seat and _found_in_the_rules(
        model, rf"\.{name} *[=!]?= *{me}\b(?! *[-+*])"
    ):
        labels = "yours", "nobody's", other or "another's"
        yield Feature(words, holder, phrase=f"the {words} is {{}}", labels=labels)
    elif not field.is_per_seat:
        yield (
            _flag(words, words, own, "there is") if is_flag else _count(words, own, "the table has")
        )
    else:
        yield _flag(f"your {words}", words, own) if is_flag else Feature(f"your {words}", own)
    if field.is_per_seat and game.seats > 1:
        title = f"{other or 'the highest other'} {words}"
        yield Feature(f"the highest other {words}", rival, phrase=f"{title} is {{}}", title=title)
        lead = "your lead" if name == "score" else ""
        yield Feature(f"your lead in {words}", lambda p: own(p) - rival(p), title=lead)
