"""What a player can see of dice, a list, a set, a dictionary, a word or a record."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import (
    Positions,
)
from oddsmith.solver.language.guide.parts import Feature
from oddsmith.solver.language.machine.variables import DICE, NUMBER, PAIRS, Variable
from oddsmith.solver.language.rules.words import Entries, attributes, meant
from oddsmith.solver.play.words.feature_words import ADJECTIVE, PLACES, as_an_entry, by_place
from oddsmith.solver.runtime.arrays import Ints

LONGEST_ROW = 16
_THE_DICE = ("dice", "roll", "rolled", "faces", "throw", "thrown")
_OWNERS = dict.fromkeys(["mine", "own", "me", "myself"], "your") | dict.fromkeys(
    ["theirs", "other", "opponent", "rival", "enemy", "foe"], "the opponent's"
)
Values = Callable[[Positions], tuple[list[Any], Ints]]
"""It gives the distinct values of something in many positions, and which of them each has."""


def of_a_value(held: Variable, words: str, values_in: Values) -> Iterator[Feature]:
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
    yield from (as_an_entry(words, key, partial(entry, key)) for key in keys)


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
    elif ADJECTIVE.fullmatch(words):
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
        for place in range(min(held.most, len(PLACES))):
            yield by_place(words, place, partial(number_at, place))
        title = f"the count of numbers other than 0 in {words}"
        yield Feature(
            f"how many in {words} are not 0",
            lambda value: sum(map(bool, _items(value))),
            phrase=f"{title} is {{}}",
            title=title,
        )
    faces = [*dict.fromkeys([*(held.among or ()), *held.words])]
    for face in faces if len(held.among or ()) <= LONGEST_ROW else ():
        one = replace(
            as_an_entry(words, face, partial(times, face)), words=f"{words} showing {face}"
        )
        if is_dice:
            phrase = f"{{}} of the {dice} came up {face}"
            yield replace(one, phrase=phrase, title=f"{dice} that show {face}")
        elif held.kind == "set" and ADJECTIVE.fullmatch(words):
            yield replace(one, phrase=f"“{face}” is {{}}", labels=(f"not {words}", words))
        elif held.kind == "set":
            yield replace(one, phrase=f"{face} is {{}} {words}", labels=("not among", "among"))
        else:
            yield replace(one, phrase=f"{words} has {{}} {face}") if isinstance(face, str) else one
