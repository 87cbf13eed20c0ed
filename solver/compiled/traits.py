"""A guide in the engine's terms, and what it leaves out made from the fields and the variables."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith.solver.compiled.positions import Positions, distinct_values, states_of
from oddsmith.solver.compiler.declared import PAUSE, SEAT
from oddsmith.solver.compiler.moves import CHOICE
from oddsmith.solver.description.presentation.layouts import Layout
from oddsmith.solver.description.presentation.traits import (
    FIRST,
    LAST,
    MOST_NAMED,
    Decision,
    Feature,
    Habit,
    Imitation,
    Standing,
    Strategy,
    Traits,
    habit,
    usual_strategies,
)
from oddsmith.solver.machine.program import NUMBER, Stop, Variable
from oddsmith.solver.rules.guide import Choice, Guide, Preference, Reading
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, either, unknown

_NO_LABEL, _LONGEST_ROW = -3, 12


def traits_of(model: Any) -> Traits:
    guide: Guide = model.guide
    names = model.program.actions
    mechanics = guide.mechanics or {
        f"“{name}”": [name] for name in names if len(names) <= MOST_NAMED
    }
    return Traits(
        standing=_standing(model, guide),
        events=guide.events,
        strategies={name: _strategy(model, one) for name, one in guide.strategies.items()}
        or usual_strategies(),
        decisions=[_decision(model, one) for one in guide.choices]
        or [*_usual_decisions(model, guide)],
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


def _of_states(model: Any, reading: Reading) -> Callable[[Any, Ints], Any]:
    """Its result has an entry for each state, even if it is the same for all."""

    def read(rules: Ints, s: Ints) -> Any:
        found = np.asarray(reading(Positions(model, s)))
        return np.broadcast_to(found, s.shape[1:]) if found.ndim == 0 else found

    return read


def layout_of(model: Any, layout: Layout) -> Layout:
    def axis(own: Any) -> Any:
        return own and replace(own, read=partial(_of_states(model, own.read), None))

    return replace(
        layout,
        select=partial(_of_states(model, layout.select), None),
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
        [np.where(holds, label, _NO_LABEL) for label, holds in labels if label is not None]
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
    return Decision(choice.name, choice.when, _of_states(model, choice.select), habits, features)


def _feature(model: Any, own: Any) -> Feature:
    if isinstance(own, Feature):
        return replace(own, read=_of_states(model, own.read))
    stops = [stop for stop in model.program.stops if stop.kind == CHOICE]
    usual = {one.words: one for one in _usual_features(model, stops)}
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
    by_seat = _of_states(model, guide.standing or (lambda p: p.score))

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
        return bool(
            np.clip(numbers[seat], field.low, field.high) == numbers[seat]
        ) and not model.is_over_at(s)

    return Standing(guide.unit, read, SEAT, head_start, guide.earned)


def _usual_decisions(model: Any, guide: Guide) -> Iterator[Decision]:
    """One for each place in the text where a player chooses."""
    stops: list[Stop] = model.program.stops
    sites = [
        *dict.fromkeys(
            (stop.site, stop.labels)
            for stop in stops
            if stop.kind == CHOICE and (stop.labels[1:] or stop.has_others)
        )
    ]
    taken: set[str] = set()
    for site in sites:
        is_own = np.array(
            [stop.kind == CHOICE and (stop.site, stop.labels) == site for stop in stops]
        )
        own = [stop for stop, chosen in zip(stops, is_own, strict=True) if chosen]
        named = {model.actions[label].name: label for label in site[1]}
        habits = [habit(name, label) for name, label in named.items() if len(named) <= MOST_NAMED]
        is_keep = (
            own[0].has_others
            and any(table.faces for table in model.program.tables)
            and not named
            and "keep" in site[0].text
        )
        ends = (
            ("keep all", "keep none")
            if is_keep
            else ("take the first option listed", "take the last option listed")
        )
        name = (
            either(named)
            if 1 < len(named) <= 4 and not own[0].has_others
            else "which dice to keep"
            if is_keep
            else f"the choice in {own[0].within[-1].replace('_', ' ')}"
        )
        name += f" (line {site[0].line})" if name in taken else ""
        taken.add(name)
        features = [_feature(model, one) for one in guide.features] or [
            *_usual_features(model, own)
        ]
        select = partial(_is_at, is_own)
        when = f"for {name}" if sites[1:] else ""
        yield Decision(
            name, when, select, [*habits, habit(ends[0], FIRST), habit(ends[1], LAST)], features
        )


def _is_at(stops: Any, rules: Ints, s: Ints) -> Any:
    return stops[s[PAUSE]]


def _usual_features(model: Any, stops: Sequence[Stop]) -> Iterator[Feature]:
    readings: dict[str, Reading] = {}
    for held in {held.name: held for stop in stops for held in stop.held}.values():
        readings |= _of_a_variable(model, held)
    for name, field in model.declared.fields.items():
        readings |= _of_a_field(model, name, field)
    if model.declared.players > 1 and not model.program.turns_seats:
        readings["your seat"] = lambda p: p.decider + 1
    for words, reading in readings.items():
        opposite = words.replace(" is ", " is not ") if " is " in words else ""
        yield Feature(words, _of_states(model, reading), opposite)


def _of_a_variable(model: Any, held: Variable) -> dict[str, Reading]:
    def through(function: Callable[[Any], int]) -> Reading:
        def read(p: Positions) -> Ints:
            values, which = distinct_values(model, states_of(p), held.name)
            return np.array([function(value) for value in values], np.int64)[which]

        return read

    def items(value: Any) -> tuple[Any, ...]:
        return value if isinstance(value, tuple) else ()

    def times(face: object, value: Any) -> int:
        return items(value).count(face)

    words = held.name.replace("_", " ")
    if held.form == NUMBER and not held.words:
        return {words: lambda p: getattr(p, held.name)}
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
    found = {f"the number of {words}": through(lambda value: len(items(value)))}
    if held.low <= held.high:
        found[f"the sum of {words}"] = through(
            lambda value: sum(n for n in items(value) if isinstance(n, int))
        )
    for face in (
        dict.fromkeys([*(held.among or ()), *held.words])
        if len(held.among or ()) <= _LONGEST_ROW
        else ()
    ):
        found[f"how many of {words} show {face}"] = through(partial(times, face))
    return found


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
        "your " * field.is_per_seat,
        field.start[0].size if field.is_per_seat else field.start.size,
    )
    if field.start.ndim > field.is_per_seat:
        places = {
            f"{whose}{words} {n}": partial(place, n)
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
