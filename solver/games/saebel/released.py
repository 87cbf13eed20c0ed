"""The fields that the first release had for Säbel & Schädel."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from oddsmith.solver.games.saebel.rules import ISLANDS, SIX
from oddsmith.solver.rules.guide import FirstRelease

_READY, _ROLLING, _PLACING, _PLACED, _OVER = range(5)


def fields(p: Any) -> dict[str, Any]:
    phases = [p.is_rolling(), p.rolled > 0, p.is_deciding(), p.is_over()]
    return {
        "seat": p.seat,
        "single_rolls": p.single_rolls,
        **({"points": p.points, "ring": p.later_ring} if p.is_series else {}),
        **{f"hand{seat}": hand for seat, hand in enumerate(p.hands)},
        **{f"island{place}": pile for place, pile in enumerate(p.islands)},
        "phase": np.select(phases, [_ROLLING, _PLACING, _PLACED, _OVER], _READY),
        "rolled": np.maximum(p.rolled - 1, 0),
    }


def _ranges(game: Any) -> dict[str, tuple[int, int, int]]:
    """A championship that is played out was never solved exactly."""
    players = game.players
    return {
        "seat": (1, 0, players - 1),
        "single_rolls": (1, 0, players),
        "hands": (players * players, 0, game.tokens),
        **{f"island{n}": (players, 0, limit) for n, limit in enumerate(game.layouts[0].limits)},
        "phase": (1, 0, 6),
        "rolled": (1, 0, SIX),
    }


def _positions(opening: Any, old: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    table = opening.starting(
        single_rolls=old["single_rolls"][0],
        hands=old["hands"].reshape(opening.hands.shape),
        islands=[old[f"island{place}"] for place in range(ISLANDS)],
    )
    (phase,) = old["phase"]
    return [
        (phase == _ROLLING, table.rolling("turn")),
        (phase == _PLACING, table.deciding("place", rolled=old["rolled"][0] + 1)),
        (phase == _PLACED, table.deciding("turn")),
    ]


FIRST_RELEASE = FirstRelease(_ranges, _positions)
