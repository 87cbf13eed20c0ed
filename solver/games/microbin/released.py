"""The fields that the first release had for Microbin."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from oddsmith.solver.games.microbin.notation import HIGHEST_SCORE, face_rolled
from oddsmith.solver.games.microbin.rewards import (
    ALL_PIPS,
    MOST_PERKS,
    MOST_POINTS,
    chart_of,
    perks_in_words,
)
from oddsmith.solver.games.microbin.rules import ALL_FACES
from oddsmith.solver.rules.guide import FirstRelease

_READY, _ROLLING, _ROLLED, _STOPPED, _REWARD, _OVER = range(6)
_METHODS = {_ROLLED: "answer_roll", _STOPPED: "is_forced", _REWARD: "take_reward"}


def fields(p: Any) -> dict[str, Any]:
    phases = [p.is_rolling(), *map(p.within, _METHODS.values()), p.is_over()]
    return {
        **{
            name: getattr(p, name)
            for name in ("score", "seat", "rerolls", "cancels", "passed", "reached")
        },
        "rerolled": p.is_final,
        "covered": p.covered,
        "phase": np.select(phases, [_ROLLING, *_METHODS, _OVER], _READY),
        "face": face_rolled(p) * p.within("answer_roll"),
    }


def _ranges(game: Any) -> dict[str, tuple[int, int, int]]:
    players = game.players
    widest_lead = max(HIGHEST_SCORE, game.safe_lead * (players - 1)) + 2 * MOST_POINTS
    return {
        "score": (players, -widest_lead, widest_lead),
        "seat": (1, 0, players - 1),
        "rerolls": (players, 0, game.reroll_max),
        "cancels": (players, 0, game.cancel_max),
        "passed": (1, 0, players - 2),
        "reached": (1, 0, ALL_PIPS),
        "is_final": (1, 0, 1),
        "covered": (1, 0, ALL_FACES),
        "phase": (1, 0, _OVER),
        "face": (1, 0, 6),
    }


def _positions(opening: Any, old: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    own = {name: rows if len(rows) > 1 else rows[0] for name, rows in old.items()}
    own["new_face"] = np.where(own["covered"] << 1 >> own["face"] & 1, 0, own["face"])
    own["payer"] = (own["seat"] + 1 + own["passed"]) % opening.players
    methods = {_READY: "cover_faces", **_METHODS}
    decisions = [phase for phase in methods if phase != _STOPPED or opening.force]
    return [
        (own["phase"] == _ROLLING, opening.starting(**own)),
        *((own["phase"] == phase, opening.deciding(methods[phase], **own)) for phase in decisions),
    ]


def _actions(game: Any) -> list[str]:
    perks = {pips: count for pips, (_, count) in chart_of(game.chart).items()}
    return [
        f"take {pips} {perks_in_words(max(perks.get(pips, 0), cancels), cancels)}".strip()
        for pips in range(ALL_PIPS + 1)
        for cancels in range(MOST_PERKS + 1)
    ]


FIRST_RELEASE = FirstRelease(_ranges, _positions, _actions, lacks=["first_rerolls"])
