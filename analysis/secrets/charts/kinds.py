"""The kinds of decision in a game with secrets, and what a player can go by in each."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.secrets.facts import LAST, STRENGTH, Fact, Positions, boards_of, usual_values
from oddsmith.analysis.secrets.strategies import open_decisions
from oddsmith.analysis.secrets.words import DECIDER, SEAT, Words
from oddsmith.solver.language.guide.parts import Choice, Feature
from oddsmith.solver.language.rules.words import rising, spelled_out
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.secrets.playing.paths import starting
from oddsmith.solver.secrets.rules.moves import SHOWN
from oddsmith.solver.secrets.trees.nodes import Node

_FEW_OFFERS, _MOST_CASES, _NAMED = 4, 28, 4
NOTHING_YET = "nothing yet"


def _nodes(words: Words) -> Iterator[Node]:
    for stage in words.network.stages.values():
        yield from (node for node in stage.nodes if node.actions[1:])
    yield from (one.node for one in open_decisions(words.network).values() if one.node.actions[1:])


@functools.lru_cache(maxsize=8)
def usual_kinds(words: Words) -> list[Choice]:
    """Return a kind for each line that chooses, or for each of its few lists of options."""
    by_site = defaultdict[Any, dict[tuple[str, ...], list[Node]]](lambda: defaultdict(list))
    for node in _nodes(words):
        by_site[words.states.pauses[node.state].site][node.actions].append(node)
    groups: list[list[Node]] = []
    for offers in by_site.values():
        is_apart = len(offers) <= _FEW_OFFERS and len({one[0] for one in offers}) == len(offers)
        groups += [*offers.values()] if is_apart else [[n for own in offers.values() for n in own]]
    features = usual_features(words)
    kinds = [_kind(words, nodes, features) for nodes in groups]
    names = [one.name for one in kinds]
    return [
        Choice(
            _told_apart(words, one.name, nodes) if names.count(one.name) > 1 else one.name,
            one.select,
            one.habits,
            one.features,
            one.when,
        )
        for one, nodes in zip(kinds, groups, strict=True)
    ]


def _kind(words: Words, nodes: Sequence[Node], features: Sequence[Feature]) -> Choice:
    own, spoken = {*nodes}, words.model.guide.spoken
    offered = {action for node in nodes for action in node.actions}
    actions = sorted(
        offered, key=lambda one: (one != nodes[0].actions[0], words.actions.index(one))
    )
    is_word = all(one[:1].isalpha() for one in actions)
    habits = {spoken(one) if is_word else f"choose {one}": one for one in actions}
    few = (
        either(map(spoken, actions))
        if len(actions) <= _NAMED
        else f"{spoken(actions[0])}, {spoken(actions[1])} and so on"
    )
    movers = {node.mover for node in nodes}
    who = f"seat {min(movers) + 1}: " if len(movers) < words.states.players else ""
    name = f"{who}{'' if is_word else 'choose '}{few}"
    if len(actions) > _NAMED:
        lasts = {
            bool(one) for p in _samples(words) if p.paths.node in own for one in p.paths.histories
        }
        is_secret = words.states.pauses[nodes[0].state].seen_by is not None
        verb = "choose" if is_secret or len(lasts) != 1 else "answer" if True in lasts else "open"
        name = f"{who}to {verb}"
    return Choice(
        name,
        lambda p: p.paths.node in own,
        habits,
        features,
        f"when {who and who[:-2] + ' '}{'is' if who else 'you are'} to choose {few}",
    )


def _told_apart(words: Words, name: str, nodes: Sequence[Node]) -> str:
    return f"{name} (line {words.states.pauses[nodes[0].state].site.line} of the rules)"


def usual_features(words: Words) -> list[Feature]:
    """Return what a player holds, what both have seen, the last choice, the table and the seat."""
    states, found = words.states, list[Feature]()
    by_seat = [
        [name for name in words.examples if seat in words.seats_with(name)] for seat in range(2)
    ]
    for place in range(max(map(len, by_seat))):
        names = [own[place] if own[place:] else "" for own in by_seat]
        base = words.examples[names[0] or names[1]].name
        is_named = names[0] == names[1] and base != SHOWN
        title = names[0].removeprefix("my_") if is_named else words.verbs.get(base, "peek")
        found += _features(
            words,
            f"your {title}",
            lambda p, own=names: p.facts.get(own[p.paths.node.mover]),  # type: ignore[misc]
        )
    found += _features(words, "the last open choice", lambda p: p.facts[LAST])
    for name, field in states.reader.declared.fields.items():
        own = name.lower()
        if field.is_per_seat and states.players == 2:
            found += _features(words, f"your {own}", functools.partial(_of_a_seat, own, 0))
            found += _features(words, f"the other's {own}", functools.partial(_of_a_seat, own, 1))
        else:
            found += _features(words, f"the {own}", functools.partial(_of_a_seat, own, 0))
    private = {*by_seat[0], *by_seat[1], LAST, "me"}
    for name in (
        one
        for one in usual_values(words)
        if one not in private
        and not one.startswith(("loop", "held", "seat_"))
        and not _tells_only_the_seat(words, one)
    ):
        found += _features(words, f"the {name}", lambda p, own=name: p.facts.get(own))  # type: ignore[misc]
    if any(map(boards_of, words.network.stages.values())):
        found.insert(
            0,
            Feature(
                "your equity against a random hand, in %",
                lambda p: (100 * getattr(p, STRENGTH)).astype(int),
            ),
        )
    if states.players == 2:
        found.append(
            Feature(
                "it is the other's turn",
                lambda p: getattr(p, DECIDER) != getattr(p, SEAT),
                "it is your turn",
                title="Whose turn",
            )
        )
        found.append(
            Feature(
                "you are seat 2", lambda p: getattr(p, DECIDER), "you are seat 1", title="Your seat"
            )
        )
    return found


def _tells_only_the_seat(words: Words, name: str) -> bool:
    """Say whether a variable is the same wherever the seats are, as `other = 1 - me` is."""
    by_seats = defaultdict[Any, set[str]](set)
    for p in (one for one in _samples(words) if name in one.facts):
        by_seats[p.facts[SEAT].values[0], p.paths.node.mover] |= {*map(repr, p.facts[name].values)}
    return all(len(values) == 1 for values in by_seats.values())


def _of_a_seat(name: str, other: int, p: Positions) -> Fact:
    (value,) = p.facts[name].values
    return Fact([value[p.paths.node.mover ^ other] if isinstance(value, list) else value])


def _features(
    words: Words, title: str, fact_of: Callable[[Positions], Fact | None]
) -> list[Feature]:
    """Make a feature of one fact; or of long rows of dice, one for the highest, lowest and sum."""
    title, values = title.replace("_", " "), [*dict.fromkeys(_values(words, fact_of))]

    def reading(code: Callable[[Any], int]) -> Callable[[Positions], Any]:
        def read(p: Positions) -> Any:
            fact = fact_of(p) or Fact([None])
            return p.spread(fact, np.array([*map(code, fact.values)]))

        return read

    known = [one for one in values if one is not None]
    if len(values) < 2:
        return []
    if all(isinstance(one, int) for one in values):
        return [Feature(title, reading(lambda one: one or 0))]
    if len(values) <= _MOST_CASES:
        is_chosen = all(str(one) in words.actions for one in known)
        if is_chosen:
            known.sort(key=lambda one: words.actions.index(str(one)))
        elif not all(isinstance(one, str) for one in known):
            known.sort(key=_in_order)
        cases = [None] * (None in values) + known
        labels = [
            NOTHING_YET if one is None else spelled_out(one).replace(",", "-").replace("_", " ")
            for one in cases
        ]
        places = {one: place for place, one in enumerate(cases)}
        return [Feature(title, reading(lambda one: places.get(one, 0)), labels=labels)]
    if all(isinstance(one, int) for one in known):
        return [Feature(title, reading(lambda one: one or 0))]
    if all(isinstance(one, tuple) and all(isinstance(n, int) for n in one) for one in known):
        folds = {"highest": max, "lowest": min, "sum": sum}.items()
        return [
            Feature(f"the {word} of {title}", reading(lambda one, f=fold: f(one or [0])))  # type: ignore[misc]
            for word, fold in folds
        ]
    return []


def _in_order(value: Any) -> Any:
    return len(value) if isinstance(value, tuple) else 0, rising(value)


def _values(words: Words, fact_of: Callable[[Positions], Fact | None]) -> Iterator[Any]:
    for p in _samples(words):
        fact = fact_of(p)
        is_held = np.asarray(p.paths.node.even.any(axis=0))
        if fact and len(fact.values) == len(is_held) and np.ndim(fact.which) == 1:
            yield from (one for one, own in zip(fact.values, is_held, strict=True) if own)
        else:
            yield from fact.values if fact else [None]


@functools.lru_cache(maxsize=2)
def _samples(words: Words) -> list[Positions]:
    """Return one path for each way into each decision, so that every value of a fact comes up."""
    found = []
    for stage in words.network.stages.values():
        lasts = defaultdict[Node, dict[Any, None]](dict, {stage.root: {(): None}})
        for node in stage.nodes:
            for edge in node.edges:
                move = None if edge.action is None else ((node.mover, node.actions[edge.action]),)
                lasts[edge.child] |= lasts[node] if move is None else {move: None}
            if node.actions[1:]:
                paths = starting(stage, node)
                paths.histories = [*lasts[node]]
                found.append(Positions(words, paths))
    return found + [Positions(words, one) for one in open_decisions(words.network).values()]


def features_of(kind: Choice) -> list[Feature]:
    """Return a kind's features, and then those of its layout. A name stands for that fact."""

    def named(name: str) -> Feature:
        return Feature(name.replace("_", " "), lambda p: getattr(p, name))

    every = [*kind.features, *filter(None, [kind.panels, kind.rows, kind.columns, kind.along])]
    return [named(one) if isinstance(one, str) else one for one in every]


def read(feature: Feature, p: Positions) -> Any:
    """Return a feature's value at each of some decisions."""
    return np.broadcast_to(feature.read(p), p.shape[0] * p.shape[1]).astype(np.int64)


def selected(kind: Choice, p: Positions) -> Any:
    """Say which of some decisions are of a kind."""
    return np.broadcast_to(kind.select(p), p.shape[0] * p.shape[1])


def habits_at(kind: Choice, p: Positions) -> Any:
    """Return by habit and decision the place of the action that it takes, or -1."""
    return np.array([*map(p.places, kind.habits.values())])
