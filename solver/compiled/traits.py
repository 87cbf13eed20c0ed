"""A guide in the engine's terms."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith.solver.compiled.positions import Positions, states_of
from oddsmith.solver.compiled.usual import of_states, usual_decisions, usual_features
from oddsmith.solver.compiler.declared import SEAT
from oddsmith.solver.compiler.moves import CHOICE
from oddsmith.solver.description.presentation.layouts import Layout
from oddsmith.solver.description.presentation.traits import (
    FIRST,
    MOST_NAMED,
    NO_LABEL,
    Decision,
    Feature,
    Habit,
    Imitation,
    Standing,
    Strategy,
    Traits,
    usual_strategies,
)
from oddsmith.solver.rules.guide import Choice, Guide, Preference
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, unknown


def traits_of(model: Any) -> Traits:
    guide: Guide = model.guide
    names = model.program.actions
    mechanics = guide.mechanics or {
        f"“{name}”": [name] for name in names if len(names) <= MOST_NAMED
    }
    return Traits(
        standing=_standing(model, guide),
        events=guide.events,
        bust=guide.bust,
        causes=guide.causes,
        strategies={name: _strategy(model, one) for name, one in guide.strategies.items()}
        or usual_strategies(),
        decisions=[_decision(model, one) for one in guide.choices]
        or [*usual_decisions(model, [_feature(model, one) for one in guide.features])],
        mechanics={
            name: [
                label
                for label, one in enumerate(names)
                if (own(one) if callable(own) else one in own)
            ]
            for name, own in mechanics.items()
        },
        canonical_actions=_by_label(model, guide.canonical_actions),
        axes=[_feature(model, one) for one in guide.axes],
    )


def _by_label(model: Any, by_name: Mapping[Any, Any]) -> dict[int, Any]:
    return {
        label: by_name[name] for label, name in enumerate(model.program.actions) if name in by_name
    }


def layout_of(model: Any, layout: Layout) -> Layout:
    def axis(own: Any) -> Any:
        return own and replace(own, read=partial(of_states(model, own.read), None))

    return replace(
        layout,
        select=partial(of_states(model, layout.select), None),
        **{name: axis(getattr(layout, name)) for name in ("columns", "rows", "along")},
        panels=[*map(axis, layout.panels)],
        actions=_by_label(model, layout.actions),
    )


def _labels(model: Any, wanted: Preference) -> list[Any]:
    conditions = (
        wanted
        if isinstance(wanted, Mapping)
        else dict.fromkeys([wanted] if isinstance(wanted, str | int) else wanted, True)
    )
    labels = [(model.actions.label_of(name), holds) for name, holds in conditions.items()]
    return (
        [np.where(holds, label, NO_LABEL) for label, holds in labels if label is not None]
        if conditions
        else [FIRST]
    )


def _strategy(model: Any, own: Any) -> Strategy | Imitation:
    if isinstance(own, Imitation):

        def states(rules: Ints, s: Ints) -> Ints:
            other = model.game.model({**model.settings, **own.settings})
            openings = np.repeat(other.opening()[:, None], s.shape[1], axis=1)
            return states_of(own.states(Positions(model, s), Positions(other, openings)))

        return replace(own, states=states)
    return Strategy(
        own.about,
        lambda rules, s, number: _labels(model, own.prefer(Positions(model, s), number)),
        lambda rules: own.usual(model.configured),
    )


def _decision(model: Any, choice: Choice) -> Decision:
    def prefer(wanted: Any, rules: Ints, s: Ints) -> list[Any]:
        return _labels(model, wanted(Positions(model, s)) if callable(wanted) else wanted)

    habits = [Habit(words, partial(prefer, wanted)) for words, wanted in choice.habits.items()]
    features = [_feature(model, one) for one in choice.features]
    select = of_states(model, choice.select)
    return Decision(choice.name, choice.when, select, habits, features, choice.note)


def _feature(model: Any, own: Any) -> Feature:
    if isinstance(own, Feature):
        return replace(own, read=of_states(model, own.read))
    stops = [stop for stop in model.program.stops if stop.kind == CHOICE]
    usual = {one.words: one for one in usual_features(model, stops)}
    for words in own, own.replace("_", " "), f"your {own.replace('_', ' ')}":
        if words in usual:
            return usual[words]
    raise GameFault(f"{model.game.name} has an {unknown('feature', own, usual)}")


def _standing(model: Any, guide: Guide) -> Standing | None:
    game, name = model.declared, guide.head_start if isinstance(guide.head_start, str) else "score"
    field, score = game.fields.get(name), game.fields.get("score")
    is_together = len(game.teams) == 1 < game.players
    if not (
        guide.standing
        or (score and score.is_per_seat and score.start.ndim == 1 and not is_together)
    ):
        return None
    if isinstance(guide.head_start, str) and not (
        field and field.is_per_seat and field.start.ndim == 1
    ):
        raise GameFault(f"a head start cannot be given in {name}: name a number for each seat")
    by_seat = of_states(model, guide.standing or (lambda p: p.score))

    def read(rules: Ints, s: Ints) -> Ints:
        found = by_seat(rules, s)
        if len(game.teams) == game.players:
            return found
        return np.array(
            [*(found[[*team]].max(axis=0) for team in game.teams), *found[game.players :]]
        )

    def head_start(rules: Ints, s: Ints, side: int) -> bool:
        seat = game.teams[side][0]
        if callable(guide.head_start):
            return bool(guide.head_start(Positions(model, s), seat))
        if not (field and field.is_per_seat):
            return False
        # In whichever direction the standing improves.
        numbers, before = getattr(Positions(model, s), name), by_seat(rules, s[:, None])[seat, 0]
        numbers[seat] += 1
        numbers[seat] -= 2 * (by_seat(rules, s[:, None])[seat, 0] < before)
        return field.allows(numbers[seat]) and not model.is_over_at(s)

    def step() -> int:
        if callable(guide.head_start) or not (field and model.game.edition):
            return 1
        first = game.rows[name].offset.value
        return int(np.gcd.reduce(model.surveyed.steps[first : first + field.start.size])) or 1

    return Standing(guide.unit, read, SEAT, head_start, guide.earned, step)
