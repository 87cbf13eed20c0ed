"""The states of the built-in games as the first version of the store had them.

For each game, one function gives the fields of a key in order. The other takes as many openings
and those fields, and gives today's positions. A `phase` says where in its turn a state was.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

Ranges = dict[str, tuple[int, int, int]]
"""For each field: how many numbers it has, and the least and the most that each can be."""
Cases = list[tuple[Any, Any]]
"""Flags, each with the positions that hold where it does."""


def _pig_ranges(game: Any) -> Ranges:
    return {
        "seat": (1, 0, game.players - 1),
        "score": (game.players, 0, game.target + game.sides - 1),
        "total": (1, 0, game.target - 1),
        "rolling": (1, 0, 1),
    }


def _pig_positions(opening: Any, old: Mapping[str, Any]) -> Cases:
    start, (total,) = opening.starting(score=old["score"]), old["total"]
    return [(total == 0, start), (total > 0, start.deciding("turn", total=total))]


def _halloween_ranges(game: Any) -> Ranges:
    return {
        "round": (1, 1, game.rounds + 1),
        "seat": (1, 0, game.players - 1),
        "score": (game.players, -5 * game.largest_score, 5 * game.largest_score),
        "total": (1, 0, game.target - 1),
        "rolling": (1, 0, 3),
    }


def _halloween_positions(opening: Any, old: Mapping[str, Any]) -> Cases:
    start = opening.starting(round=old["round"][0], seat=old["seat"][0], score=old["score"])
    (total,) = old["total"]
    return [(total == 0, start), (total > 0, start.deciding("turn", total=total))]


def _skulduggery_ranges(game: Any) -> Ranges:
    seats, flag, up_to_three = max(game.players, 2), (1, 0, 1), (1, 0, 3)
    return {
        "roller": (1, 0, seats - 1),
        "score": (seats, 0, game.target),
        "skulls": (seats, 0, 3 if game.players == 1 else 1),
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


def _skulduggery_positions(opening: Any, old: Mapping[str, Any]) -> Cases:
    own = {name: rows if len(rows) > 1 else rows[0] for name, rows in old.items()}
    gone, phase = own["shattered"].sum(axis=0), own["phase"]
    own |= {"seat": own["roller"], "dice": own["dice"] + gone, "spirits": own["showing"] + gone}
    own["place"] = (own["holder"] - own["seat"]) % len(own["score"])
    return [
        (phase == 0, opening.deciding("offer_banish", **own)),
        (phase == 1, opening.rolling("turn", **own)),
        (phase == 2, opening.deciding("offer_shatters", **own)),
    ]


def _saebel_ranges(game: Any) -> Ranges:
    """A championship that is played out was never solved exactly."""
    players = game.players
    return {
        "seat": (1, 0, players - 1),
        "single_rolls": (1, 0, players),
        "hands": (players * players, 0, game.tokens),
        **{f"island{n}": (players, 0, limit) for n, limit in enumerate(game.layouts[0].limits)},
        "phase": (1, 0, 6),
        "rolled": (1, 0, 5),
    }


def _saebel_positions(opening: Any, old: Mapping[str, Any]) -> Cases:
    table = opening.starting(
        single_rolls=old["single_rolls"][0],
        hands=old["hands"].reshape(opening.hands.shape),
        islands=[old[f"island{place}"] for place in range(5)],
    )
    (phase,) = old["phase"]
    return [
        (phase == 1, table.rolling("turn")),
        (phase == 2, table.deciding("place", rolled=old["rolled"][0] + 1)),
        (phase == 3, table.deciding("turn")),
    ]


def _microbin_ranges(game: Any) -> Ranges:
    players = game.players
    widest_lead = max(999, game.safe_lead * (players - 1)) + 2 * 99
    return {
        "score": (players, -widest_lead, widest_lead),
        "seat": (1, 0, players - 1),
        "rerolls": (players, 0, game.reroll_max),
        "cancels": (players, 0, game.cancel_max),
        "passed": (1, 0, players - 2),
        "reached": (1, 0, 21),
        "is_final": (1, 0, 1),
        "covered": (1, 0, 63),
        "phase": (1, 0, 5),
        "face": (1, 0, 6),
    }


def _microbin_positions(opening: Any, old: Mapping[str, Any]) -> Cases:
    own = {name: rows if len(rows) > 1 else rows[0] for name, rows in old.items()}
    own["new_face"] = np.where(own["covered"] << 1 >> own["face"] & 1, 0, own["face"])
    own["payer"] = (own["seat"] + 1 + own["passed"]) % opening.players
    methods = {0: "cover_faces", 2: "answer_roll", 3: "is_forced", 4: "take_reward"}
    decisions = [phase for phase in methods if methods[phase] != "is_forced" or opening.force]
    return [
        (own["phase"] == 1, opening.starting(**own)),
        *((own["phase"] == phase, opening.deciding(methods[phase], **own)) for phase in decisions),
    ]


LAYOUTS = {
    "pig": (_pig_ranges, _pig_positions),
    "halloween": (_halloween_ranges, _halloween_positions),
    "skulduggery": (_skulduggery_ranges, _skulduggery_positions),
    "saebel": (_saebel_ranges, _saebel_positions),
    "microbin": (_microbin_ranges, _microbin_positions),
}
