"""What is particular to Skulduggery's report."""

from oddsmith import Variant
from oddsmith.solver.description.presentation.topics import (
    Comparison,
    Draw,
    Mode,
    Topic,
)
from oddsmith.solver.description.settings import RANDOM
from oddsmith.solver.games.skulduggery.rules import Skulduggery

_SOLO = {"players": 1}


def variants(game: Skulduggery) -> list[Variant]:
    return [
        Variant("a bust takes back the whole turn", {"bust": "turn"}, True),
        Variant("a bust takes back only that roll", {"bust": "roll"}, True),
        Variant(
            "solo, the Spectre may banish after any roll", {"spectre_banish": "any"}, True, _SOLO
        ),
        Variant(
            "solo, the Spectre banishes only after later rolls",
            {"spectre_banish": "later"},
            True,
            _SOLO,
        ),
    ]


def topics(game: Skulduggery) -> list[Topic]:
    spirit = Topic(
        "The spirit number",
        "The spirit number matters only through the straight that it is part of: 1-2-3 helps "
        "whoever is lowest, and 4-5-6 hurts whoever is highest.",
        [Draw()],
    )
    other = "the basic game" if game.advanced else "advanced mode"
    advanced = Topic(
        "Advanced mode",
        "In advanced mode a pair on two dice can also move the coin.",
        [Comparison(other, {"advanced": not game.advanced}, ["fairness", "length", "tension"])],
    )
    spectre = Topic(
        "Solo, against the Spectre",
        "The Spectre has three skulls and follows a script. The player goes first.",
        [Mode(_SOLO, ["fairness", "skill", "rule-of-thumb"])],
    )
    return [spirit] * (game.spirit == RANDOM) + [advanced] + [spectre] * (game.players > 1)
