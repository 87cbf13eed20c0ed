"""The fields that the first release had for Skulduggery."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from oddsmith.solver.games.skulduggery.rules import ALL_DICE, SPECTRE_SKULLS
from oddsmith.solver.games.skulduggery.traits import showing
from oddsmith.solver.rules.guide import FirstRelease

_READY, _ROLLING, _SHATTERING, _OVER = range(4)


def fields(p: Any) -> dict[str, Any]:
    phase = np.select(
        [p.is_rolling(), p.within("offer_shatters"), p.is_over()],
        [_ROLLING, _SHATTERING, _OVER],
        _READY,
    )
    has_begun = np.isin(phase, [_ROLLING, _SHATTERING])
    return {
        "roller": p.seat,
        "score": p.score,
        "skulls": p.skulls,
        "coin_out": p.coin_out,
        "phase": phase,
        "dice": np.where(has_begun, p.dice - p.shattered.sum(axis=0), ALL_DICE),
        "first_roll": np.where(has_begun, p.first, 1),
        "start": np.where(has_begun, p.start, p.of_seat(p.score, p.seat)) * (p.bust == "turn"),
        "struck": p.struck,
        "showing": showing(p),
        "match": p.match,
        "straight": p.straight,
        "reclaimed": p.reclaimed,
        "shattered": p.shattered,
        "banished": p.banished,
        "decider": np.where(phase == _SHATTERING, p.decider, 0),
    }


def _ranges(game: Any) -> dict[str, tuple[int, int, int]]:
    seats, flag, up_to_three = max(game.players, 2), (1, 0, 1), (1, 0, 3)
    return {
        "roller": (1, 0, seats - 1),
        "score": (seats, 0, game.target),
        "skulls": (seats, 0, SPECTRE_SKULLS if game.players == 1 else 1),
        "coin_out": flag,
        "phase": up_to_three,
        "dice": up_to_three,
        "first": flag,
        "start": (1, 0, game.target if game.bust == "turn" else 0),
        "struck": flag,
        "showing": up_to_three,
        "match": up_to_three,
        "straight": (seats, -1, 1),
        "reclaimed": flag,
        "shattered": (seats, 0, 1),
        "banished": flag,
        "holder": up_to_three,
    }


def _positions(opening: Any, old: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    own = {name: rows if len(rows) > 1 else rows[0] for name, rows in old.items()}
    gone, phase = own["shattered"].sum(axis=0), own["phase"]
    own |= {"seat": own["roller"], "dice": own["dice"] + gone, "spirits": own["showing"] + gone}
    own["place"] = (own["holder"] - own["seat"]) % len(own["score"])
    return [
        (phase == _READY, opening.deciding("offer_banish", **own)),
        (phase == _ROLLING, opening.rolling("turn", **own)),
        (phase == _SHATTERING, opening.deciding("offer_shatters", **own)),
    ]


FIRST_RELEASE = FirstRelease(_ranges, _positions, lacks=["banish_price", "banish_gain"])
