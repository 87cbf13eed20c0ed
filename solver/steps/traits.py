"""The traits of a game that declares none: made from its fields' and its actions' names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from oddsmith.solver.description.presentation.layouts import Action
from oddsmith.solver.description.presentation.traits import (
    FIRST,
    LAST,
    MOST_NAMED,
    Decision,
    Feature,
    Standing,
    Traits,
    best_other,
    habit,
    pick,
    usual_strategies,
)
from oddsmith.solver.description.settings import PLAYERS
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.steps.fields import SCORE, SEAT, Field, Fields


def completed(
    traits: Traits, fields: Fields, actions: Callable[[Ints], Sequence[Action]]
) -> Traits:
    """A game that says what its decisions are has said all that it wants to."""
    if traits.decisions:
        return traits
    named = actions(np.full(1024, 2))
    labels = (
        {action.name: label for label, action in enumerate(named)}
        if len(named) <= MOST_NAMED
        else {}
    )
    ends = {"first": FIRST, "last": LAST}
    # Ties go to the earlier habit, so an action is called by its name where that says the same.
    habits = [habit(name, label) for name, label in labels.items()]
    habits += [habit(f"take the {end} option listed", label) for end, label in ends.items()]
    decision = Decision(
        "choose", "", lambda rules, s: np.ones(s.shape[1], np.bool_), habits, [*_features(fields)]
    )
    return replace(
        traits,
        standing=traits.standing or _standing(fields),
        strategies=traits.strategies or usual_strategies(),
        decisions=[decision],
        mechanics=traits.mechanics or {f"“{name}”": [label] for name, label in labels.items()},
    )


def _row(field: Field, rules: Ints, s: Ints) -> Ints:
    return s[field.index : field.index + rules[PLAYERS]]


def _standing(fields: Fields) -> Standing | None:
    if not (fields.is_per_seat(SCORE) and SEAT in fields.declared):
        return None
    score = fields.declared[SCORE]

    def head_start(rules: Ints, s: Ints, seat: int) -> bool:
        s[score.index + seat] += 1
        slot = next(slot for slot in fields.slots(rules) if slot.index == score.index)
        return bool(s[slot.index + seat] <= slot.high)

    return Standing("points", partial(_row, score), fields.declared[SEAT].index, head_start)


def _features(fields: Fields) -> Iterator[Feature]:
    turn = fields.declared[SEAT].index if SEAT in fields.declared else None

    def own(field: Field, rules: Ints, s: Ints) -> Ints:
        return pick(s, field.index + s[turn])

    def rival(field: Field, rules: Ints, s: Ints) -> Ints:
        return best_other(_row(field, rules, s), s[turn])

    def lead(field: Field, rules: Ints, s: Ints) -> Ints:
        return (own(field, rules, s) - rival(field, rules, s)) * (rules[PLAYERS] > 1)

    def number(index: int, shift: int, rules: Ints, s: Ints) -> Ints:
        return s[index] + shift

    for name, field in fields.declared.items():
        words = name.replace("_", " ")
        if fields.is_per_seat(name) and turn is not None:
            yield Feature(f"your {words}", partial(own, field))
            yield Feature(f"the highest other {words}", partial(rival, field))
            yield Feature(f"your lead in {words}", partial(lead, field))
        else:
            for offset in range(field.room):
                place = f" {offset + 1}" if field.room > 1 else ""
                yield Feature(
                    f"{words}{place}", partial(number, field.index + offset, int(name == SEAT))
                )
