"""Habits that go by what an option does, such as "take the move that scores most"."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.positions import Positions, states_of
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.guide.parts import Feature, Reading
from oddsmith.solver.language.guide.phrases import exactly, has_cases, is_a_lead
from oddsmith.solver.language.rules.moves import END_OF_TURN, EVENTS, LABEL
from oddsmith.solver.play.words.preferences import NO_LABEL, Explained, Labels
from oddsmith.solver.play.words.usual_features import of_a_variable, of_the_fields
from oddsmith.solver.runtime.arrays import Floats, Ints

_last = threading.local()


class Outcomes(NamedTuple):
    """These are the options of some decisions, each with what it leads to."""

    after: Ints
    """The move of each option, as a row."""
    owner: Ints
    starts: Ints
    """By decision: the number of its first option."""
    decider: Ints
    rank: Ints
    """The option's place among all names in rising order, which settles ties."""
    positions: Positions
    """Those after the options, as the player who chose sees them."""


def outcomes_of(model: Any, states: Ints) -> Outcomes:
    """Return the options of some states. Many habits ask in turn, so the last answer is kept."""
    if getattr(_last, "states", None) is not states:
        rows = np.ascontiguousarray(states.T)
        _, counts, after, owner, _ = model.expand(rows)
        labels, which = np.unique(after[:, LABEL], return_inverse=True)
        names = [_in_rising_order(model.actions[label].name) for label in labels.tolist()]
        rank = np.argsort(sorted(range(len(names)), key=names.__getitem__))[which]
        starts, decider = counts.cumsum() - counts, model.deciders(rows)[owner]
        seen: Any = Positions(model, after.T)
        seen.decider = decider
        _last.states, _last.found = states, Outcomes(after, owner, starts, decider, rank, seen)
    return _last.found


def _in_rising_order(name: str) -> list[tuple[int, int, str]]:
    parts = re.findall(r"(-?\d+)|([^\W\d]+)", name.lower())
    return [(0, int(number), "") if number else (1, 0, word) for number, word in parts]


def gains_of(model: Any, found: Outcomes) -> Floats:
    """Return what each option adds to the result of the player who takes it."""
    sides = np.take(model.sides, found.decider)
    return model.gains_in(found.after)[np.arange(len(sides)), sides]


def taking_most(model: Any, merit: Callable[[Outcomes], Any], p: Positions) -> Labels:
    """Prefer the option with the most merit, or none where all have as much."""
    found = outcomes_of(model, states_of(p))
    merits = np.asarray(merit(found), float)
    best = np.lexsort([found.rank, -merits, found.owner])[found.starts]
    tells_apart = merits[best] > np.minimum.reduceat(merits, found.starts)
    return Labels([np.where(tells_apart, found.after[best, LABEL], NO_LABEL)])


def habits_by_order(model: Any, noun: str, names: Sequence[str]) -> dict[str, Reading]:
    """Return two habits that can always be followed: to take the lowest option, and the highest."""
    verbs = {found and found[1] for found in map(re.compile(r"(\D+) \d+").fullmatch, names)}
    if len(verbs) == 1 and None not in verbs:
        words = [f"{min(verbs, key=str)} the {end} that you can" for end in ("least", "most")]
    elif are_numbers(names):
        words = [f"take the {end}-numbered {noun}" for end in ("lowest", "highest")]
    else:
        words = [f"take the {noun} that comes {end} in the alphabet" for end in ("first", "last")]
    return {
        words[0]: partial(taking_most, model, lambda found: -found.rank),
        words[1]: partial(taking_most, model, lambda found: found.rank),
    }


def are_numbers(names: Sequence[str]) -> bool:
    """Say whether most options have a number. Those that the rules do not name are numbers."""
    return 2 * sum(bool(re.search(r"\d", name)) for name in names) >= len(names)


def habits_by_effect(model: Any, noun: str, names: Sequence[str]) -> dict[str, Reading]:
    """Return the habits that go by a gain, an event, or a number that an option changes."""
    first = "the lowest-numbered" if are_numbers(names) else "the first in the alphabet"
    note = f"If all are alike in what is asked for, read on. If several do best, take {first}."
    return {
        f"take the {noun} that {does}": Explained(partial(taking_most, model, merit), note)
        for does, merit in _effects(model)
    }


def _effects(model: Any) -> Iterator[tuple[str, Callable[[Outcomes], Any]]]:
    def happens(event: int, sign: int, found: Outcomes) -> Ints:
        return sign * (found.after[:, EVENTS] >> event & 1)

    def goes_again(found: Outcomes) -> Ints:
        return happens(END_OF_TURN, 1, found) * (found.after[:, SEAT] == found.decider)

    def afterwards(feature: Feature, sign: int, found: Outcomes) -> Ints:
        return sign * feature.read(found.positions)

    if model.has_gains:
        yield "scores most", partial(gains_of, model)
    for event, name in enumerate(model.events):
        if event != END_OF_TURN:
            yield f"leads to “{name}”", partial(happens, event, 1)
            yield f"avoids “{name}”", partial(happens, event, -1)
    if model.declared.players > 1:
        yield "gives you another turn", goes_again
    # A variable reads 0 once the turn is over, so nothing asks for its least.
    held = {one.name: one for other in model.program.stops for one in other.held}
    counts = [one for one in held.values() if one.is_plain and one.is_named]
    features = [(one, [1]) for own in counts for one in of_a_variable(model, own)]
    for one, signs in [*features, *((one, [1, -1]) for one in of_the_fields(model))]:
        # What happens to the opponent's items is told better by an event, if there is one.
        is_theirs = re.search(r"(of|in) the opponent's|opponent's .* showing", one.words)
        if is_theirs and (model.events[1:] or has_cases(one)):
            continue
        if len(one.labels) == 2:
            yield (
                f"leaves {exactly(one, 1).replace(' is ', ' ').replace('you have', 'you with')}",
                partial(afterwards, one, 1),
            )
        elif not (has_cases(one) or one.words.endswith("]") or is_a_lead(one)):
            yield from ((_leaving(one, sign), partial(afterwards, one, sign)) for sign in signs)


def _leaving(feature: Feature, sign: int) -> str:
    name = feature.title or feature.words
    if feature.phrase.startswith("you have"):
        return f"leaves you the {'most' if sign > 0 else 'fewest'} {name}"
    article = "" if re.match(r"(your|the) ", name) else "the "
    return f"leaves {article}{name} {'highest' if sign > 0 else 'lowest'}"
