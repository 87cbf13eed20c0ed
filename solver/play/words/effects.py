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
    """This is the number of each decision's first option."""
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
    """Return the habits that go by the order of the options' names.

    Options such as "steal 1" and "steal 2" have two for each verb. Two can always be followed.
    """

    def of_a_verb(verb: str, sign: int, found: Outcomes) -> Floats:
        labels, which = np.unique(found.after[:, LABEL], return_inverse=True)
        has_it = np.array([_verb_of(model.actions[n].name) == verb for n in labels.tolist()])
        return np.where(has_it[which], sign * found.rank, -np.inf)

    def by_rank(sign: int, found: Outcomes) -> Ints:
        return sign * found.rank

    verbs, merits = dict.fromkeys(map(_verb_of, names)), dict[str, Callable[[Outcomes], Any]]()
    for verb in filter(None, verbs):
        for sign, end in (-1, "least"), (1, "most"):
            merits[f"{verb} the {end} that you can"] = partial(of_a_verb, verb, sign)
    for sign, low_or_high, first_or_last in (-1, "lowest", "first"), (1, "highest", "last"):
        by_alphabet = f"{noun} that comes {first_or_last} in the alphabet"
        which = f"{low_or_high}-numbered {noun}" if _are_plain_numbers(names) else by_alphabet
        if not _have_one_verb(names):
            merits[f"take the {which}"] = partial(by_rank, sign)
    return {words: partial(taking_most, model, merit) for words, merit in merits.items()}


def _verb_of(name: str) -> str:
    return found[1] if (found := re.fullmatch(r"(\D+) \d+", name)) else ""


def _have_one_verb(names: Sequence[str]) -> bool:
    return len(verbs := {*map(_verb_of, names)}) == 1 and "" not in verbs


def _are_plain_numbers(names: Sequence[str]) -> bool:
    """Options that the rules do not name are numbers."""
    return 2 * sum(bool(re.match(r"\W*\d", name)) for name in names) >= len(names)


def habits_by_effect(model: Any, noun: str, names: Sequence[str]) -> dict[str, Reading]:
    """Return the habits that go by a gain, an event, or a number that an option changes."""
    is_numbered = _are_plain_numbers(names) or _have_one_verb(names)
    first = "the lowest-numbered" if is_numbered else "the first in the alphabet"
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
