"""The kinds of choice of a game whose guide names none, and the habits that a player may have."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import (
    Positions,
    distinct_values,
    states_of,
)
from oddsmith.solver.language.compiler.declared import CHOICE, PAUSE
from oddsmith.solver.language.guide.parts import Choice, Feature, Reading
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import DICE
from oddsmith.solver.language.rules.dice import Roll, keep_name
from oddsmith.solver.play.words.effects import habits_by_effect, habits_by_order
from oddsmith.solver.play.words.preferences import FIRST, LAST, NO_LABEL, Labels
from oddsmith.solver.play.words.score_sheets import ways_by_a_sheet
from oddsmith.solver.play.words.usual_features import usual_features
from oddsmith.solver.play.words.value_features import LONGEST_ROW
from oddsmith.solver.runtime.arrays import Flags
from oddsmith.solver.runtime.errors import either

OR_ELSE = ", or else "
_FEW_OPTIONS = 4
_VAGUE = ("action", "answer", "choice", "chosen", "decision", "option", "pick")
"""A variable with such a name says nothing of what is chosen."""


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
        name, habits = _described(model, own[0])
        name += f" (line {own[0].site.line})" if name in taken else ""
        taken.add(name)
        select = partial(_is_at, np.isin(np.arange(len(stops)), numbers))
        when = f"for {name}" if len(places) > 1 else ""
        yield Choice(name, select, habits, features or usual_features(model, own), when)


def _is_at(stops: Flags, p: Positions) -> Flags:
    return stops[states_of(p)[PAUSE]]


def _described(model: Any, stop: Stop) -> tuple[str, dict[str, Any]]:
    """Return the name and the habits of the choice at a pause."""
    named = [model.actions[n].name for n in stop.labels]
    if "keep(" in stop.site.text and all(one.startswith("keep ") for one in named):
        ways = {"keep all": Labels([FIRST]), "keep none": Labels([LAST])}
        return "which dice to keep", ways | dict(_ways_to_keep(model, stop))
    assigned = re.search(r"(?<!, )\b(\w+)(?:\[\w+\])? *:?= *self\.choose", stop.site.text)
    noun = assigned[1].replace("_", " ") if assigned and assigned[1] not in _VAGUE else ""
    words = {_as_an_order(name, noun): name for name in named if len(named) <= LONGEST_ROW}
    are_numbers = 2 * sum(bool(re.search(r"\d", name)) for name in named) >= len(named)
    if 1 < len(named) <= _FEW_OPTIONS and not are_numbers and not stop.has_others:
        title = f"which {noun}" if noun and named[2:] else either(map(_unbracketed, named))
        effects = habits_by_effect(model, noun, named) if noun and named[2:] else {}
        return title, _with_fallbacks(words) | effects
    habits = habits_by_order(model, noun or "option", named)
    habits |= words | habits_by_effect(model, noun or "option", named)
    method = stop.within[-1].replace("_", " ")
    return f"which {noun}" if noun else "your choice" if method == "turn" else method, habits


def _unbracketed(name: str) -> str:
    return f"“{name[1:-1]}”" if name[:1] + name[-1:] == "()" else name


def _as_an_order(name: str, noun: str) -> str:
    """Say what a player does who takes an option, whose name may be no verb."""
    is_a_thing = name[:1] == "(" or bool(noun) or name.lstrip("-").isdecimal()
    return f"choose {_unbracketed(name)}" if is_a_thing else name


def _with_fallbacks(actions: dict[str, str]) -> dict[str, Any]:
    """Add to a few actions what to do where one is not open, as in "double, or else stand"."""
    orders = [*itertools.permutations(actions, 2), (*actions,)] if len(actions) > 2 else []
    return actions | {
        OR_ELSE.join(own).replace(f"{OR_ELSE}choose ", OR_ELSE): [actions[one] for one in own]
        for own in orders
    }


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

    def is_among(wanted: Sequence[Any], face: Any, roll: Roll) -> bool:
        return face in wanted

    for held in [one for one in stop.held if one.form == DICE][-1:]:
        faces = (held.among or ()) if len(held.among or ()) <= LONGEST_ROW else ()
        numbers = sorted(face for face in faces if isinstance(face, int))
        commonest = "keep the commonest face" + " (the higher, in a tie)" * bool(numbers)
        ways: dict[str, Callable[[Any, Roll], bool]] = {commonest: is_commonest} if numbers else {}
        ways["keep all that match another"] = lambda face, roll: roll.count(face) > 1
        for face in faces:
            ways[f"keep every {face}"] = partial(is_among, [face])
        for some in itertools.combinations(faces, 2) if len(numbers) < len(faces) > 2 else ():
            ways[f"keep every {either(some, 'and')}"] = partial(is_among, some)
        for face in faces if len(faces) > 3 or numbers[2:] else ():
            ways[f"keep all but any {face}"] = partial(
                is_among, [one for one in faces if one != face]
            )
        keeps = {words: partial(those, test) for words, test in ways.items()}
        if numbers[2:]:
            for end in numbers[0], numbers[-1]:
                keeps[f"keep one of each face but {end}"] = partial(one_of_each, end)
            high = numbers[len(numbers) // 2 :]
            keeps[f"keep all from {high[0]} up"] = partial(those, partial(is_among, high))
        yield from ((words, partial(prefer, held.name, kept)) for words, kept in keeps.items())
        yield from ways_by_a_sheet(model, held.name, numbers) if numbers else ()
