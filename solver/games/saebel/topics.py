"""What is particular to Säbel & Schädel's report."""

from oddsmith import Variant
from oddsmith.solver.description.presentation.topics import (
    Draw,
    Series,
    Starts,
    Topic,
)
from oddsmith.solver.description.settings import RANDOM
from oddsmith.solver.games.saebel.rings import NO_RING
from oddsmith.solver.games.saebel.rules import Saebel

_POINTS = {
    "The first match": "0,0",
    "The starter leads 3 to 2": "3,2",
    "The starter trails 2 to 3": "2,3",
    "Level at 5 to 5": "5,5",
}


def variants(game: Saebel) -> list[Variant]:
    fewer = max(1, game.tokens - 2)
    return [
        Variant("no Skull and no Saber, which is Super Six", {"ring": NO_RING}),
        Variant(f"{fewer} token{'s' * (fewer > 1)} each", {"tokens": fewer}),
    ]


def topics(game: Saebel) -> list[Topic]:
    rings = Topic(
        "The rings",
        "All that matters about a ring is which islands the Skull enlarges and which lie beside "
        "the Saber, so the rings fall into classes that play alike.",
        [Draw()],
    )
    positions = {about: f"points={points}" for about, points in _POINTS.items()}
    championship = Topic(
        "The championship",
        "Each match's starter is drawn at random, so neither player has an edge before that "
        "draw. A share here is a chance to be champion, and seat 1 starts the match in hand.",
        [Series({"championship": True}), Starts(positions, {"championship": True})],
    )
    return [rings] * (game.ring == RANDOM) + [championship] * (game.players == 2)
