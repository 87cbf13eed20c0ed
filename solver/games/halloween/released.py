"""The fields that the first release had for Halloween Dice."""

from collections.abc import Mapping
from typing import Any

from oddsmith.solver.games.halloween.notation import largest_score
from oddsmith.solver.rules.guide import FirstRelease


def fields(p: Any) -> dict[str, Any]:
    return {"round": p.round, "seat": p.seat, "score": p.score, "total": p.total, "rolling": p.dice}


def _ranges(game: Any) -> dict[str, tuple[int, int, int]]:
    return {
        "round": (1, 1, game.rounds + 1),
        "seat": (1, 0, game.players - 1),
        "score": (game.players, -5 * largest_score(game), 5 * largest_score(game)),
        "total": (1, 0, game.target - 1),
        "rolling": (1, 0, 3),
    }


def _positions(opening: Any, old: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    start = opening.starting(round=old["round"][0], seat=old["seat"][0], score=old["score"])
    (total,) = old["total"]
    return [(total == 0, start), (total > 0, start.deciding("turn", total=total))]


FIRST_RELEASE = FirstRelease(_ranges, _positions)
