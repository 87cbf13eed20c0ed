"""The kinds of choice, strategies and mechanics of a game: the guide's, or else the usual ones."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.compiler.moves import CHOICE
from oddsmith.solver.language.guide.parts import Choice, Feature, Imitation, Strategy
from oddsmith.solver.play.words.preferences import FIRST, LAST, Labels
from oddsmith.solver.play.words.usual_choices import MOST_NAMED, usual_choices, usual_features
from oddsmith.solver.runtime.errors import GameFault, unknown

_USUAL_STRATEGIES = {
    "always-first": Strategy("takes the first option that is listed", lambda *_: Labels([FIRST])),
    "always-last": Strategy("takes the last option that is listed", lambda *_: Labels([LAST])),
}


@functools.lru_cache(maxsize=128)
def kinds_of_choice(model: Model) -> Sequence[Choice]:
    """Return the kinds of decision from which rules of thumb are made, the main one first."""
    guide = model.guide
    own = [replace(one, features=features_of(model, one.features)) for one in guide.choices]
    return own or [*usual_choices(model, features_of(model, guide.features))]


def features_of(model: Model, listed: Sequence[Feature | str]) -> list[Feature]:
    """Return some features of a guide, with those that it only names looked up."""
    stops = [stop for stop in model.program.stops if stop.kind == CHOICE]

    def named(name: str) -> Feature:
        usual = {one.words: one for one in usual_features(model, stops)}
        for words in name, name.replace("_", " "), f"your {name.replace('_', ' ')}":
            if words in usual:
                return usual[words]
        raise GameFault(f"{model.game.name} has an {unknown('feature', name, usual)}")

    return [named(one) if isinstance(one, str) else one for one in listed]


def named_strategies(model: Model) -> Mapping[str, Strategy | Imitation]:
    """Return the ways that people play this game, by name."""
    return model.guide.strategies or _USUAL_STRATEGIES


def mechanics_of(model: Model) -> dict[str, list[int]]:
    """Return the labels of each mechanic's actions: those that a player might do without."""
    names = model.actions.named
    mechanics = model.guide.mechanics or {
        f"“{name}”": [name] for name in names if len(names) <= MOST_NAMED
    }

    def labels(actions: Any) -> list[int]:
        is_own = actions if callable(actions) else actions.__contains__
        return [label for label, name in enumerate(names) if is_own(name)]

    return {mechanic: labels(actions) for mechanic, actions in mechanics.items()}
