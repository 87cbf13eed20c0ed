"""The kinds of choice, strategies and mechanics of a game: the guide's, or else the usual ones."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.compiler.declared import CHOICE
from oddsmith.solver.language.guide.parts import Choice, Feature, Imitation, Strategy
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.play.words.preferences import FIRST, LAST, Labels
from oddsmith.solver.play.words.usual_choices import usual_choices
from oddsmith.solver.play.words.usual_features import usual_features
from oddsmith.solver.runtime.errors import GameFault, unknown

_MOST_NAMED = 12
"""With more actions than this, they are not worth telling apart by name."""
BY_PLACE = {
    "always-first": Strategy("takes the first option that is listed", lambda *_: Labels([FIRST])),
    "always-last": Strategy("takes the last option that is listed", lambda *_: Labels([LAST])),
}


@functools.lru_cache(maxsize=128)
def kinds_of_choice(model: Model) -> Sequence[Choice]:
    """Return the kinds of decision from which rules of thumb are made, the main one first."""
    guide = model.guide
    own = [_looked_up(model, one) for one in guide.choices]
    return own or [*usual_choices(model, features_of(model, guide.features))]


@functools.lru_cache(maxsize=128)
def kinds_on_the_card(model: Model) -> Sequence[Choice]:
    """Return the kinds of decision that a card has a section for."""
    own = model.guide.card(model.configured) if model.guide.card else ()
    return [_looked_up(model, one) for one in own] or kinds_of_choice(model)


def _looked_up(model: Model, kind: Choice) -> Choice:
    """Return a choice whose features are all looked up, and include those of its layout."""
    axes = {name: getattr(kind, name) for name in ("rows", "columns", "panels", "along")}
    axes = {name: features_of(model, [one])[0] for name, one in axes.items() if one is not None}
    lines = [(features_of(model, [feature])[0], habit) for feature, habit in kind.lines]
    for _, habit in (line for line in lines if line[1] not in kind.habits):
        raise GameFault(
            f"{model.game.name} has a line with an {unknown('habit', habit, kind.habits)}"
        )
    features = features_of(model, kind.features)
    if not (features or axes or lines or len(kind.habits) < 2):
        features = usual_features(model, _pauses_to_choose(model))
    for one in [*(feature for feature, _ in lines), *axes.values()]:
        features += [one] * (one not in features)
    return replace(kind, features=features, lines=lines, **axes)


def _pauses_to_choose(model: Model) -> list[Stop]:
    return [stop for stop in model.program.stops if stop.kind == CHOICE]


def features_of(model: Model, listed: Sequence[Feature | str]) -> list[Feature]:
    """Return some features of a guide, with those that it only names looked up."""

    def named(name: str) -> Feature:
        usual = {one.words: one for one in usual_features(model, _pauses_to_choose(model))}
        for words in name, name.replace("_", " "), f"your {name.replace('_', ' ')}":
            if words in usual:
                return usual[words]
        raise GameFault(f"{model.game.name} has an {unknown('feature', name, usual)}")

    return [named(one) if isinstance(one, str) else one for one in listed]


def named_strategies(model: Model) -> Mapping[str, Strategy | Imitation]:
    """Return the ways that people play this game, by name."""
    return model.guide.strategies or BY_PLACE


def mechanics_of(model: Model) -> dict[str, list[int]]:
    """Return the labels of each mechanic's actions: those that a player might do without."""
    names = model.actions.named
    mechanics = model.guide.mechanics or {
        f"“{name}”": [name] for name in names if len(names) <= _MOST_NAMED
    }

    def labels(actions: Any) -> list[int]:
        is_own = actions if callable(actions) else actions.__contains__
        return [label for label, name in enumerate(names) if is_own(name)]

    return {mechanic: labels(actions) for mechanic, actions in mechanics.items()}
