"""How people play Säbel & Schädel, and what they look at. In canonical form seat 0 moves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from oddsmith.solver.description.presentation.traits import (
    FIRST,
    Decision,
    Feature,
    Habit,
    Standing,
    Strategy,
    Traits,
    habit,
)
from oddsmith.solver.games.saebel import rules as r
from oddsmith.solver.runtime.arrays import Flags, Ints


def hands(rules: Ints, s: Ints) -> Ints:
    """By seat and colour."""
    return s[r.HAND : r.ISLAND].reshape(r.MOST_PLAYERS, r.COLOURS, -1)[: rules[r.PLAYERS]]


def islands(s: Ints) -> Ints:
    return s[r.ISLAND : r.PHASE].reshape(r.ISLANDS, r.COLOURS, -1)


def held(rules: Ints, s: Ints) -> Ints:
    return hands(rules, s).sum(axis=1)


def on_six(rules: Ints, s: Ints) -> Ints:
    in_play = np.arange(r.COLOURS)[:, None] < rules[r.PLAYERS]
    return rules[r.TOKENS] * in_play - hands(rules, s).sum(axis=0) - islands(s).sum(axis=0)


def ring(rules: Ints, s: Ints) -> Ints:
    """The limits and then the Saber's neighbours, each by island and state."""
    every = np.vstack([rules[r.LIMIT : r.TOKENS], r.CLASSES[:, 1:]]).astype(np.int8)
    return every.T[:, s[r.RING]].reshape(2, r.ISLANDS, -1)


def full(rules: Ints, s: Ints) -> Flags:
    return islands(s).sum(axis=1) == ring(rules, s)[0]


def rolled_by_saber(rules: Ints, s: Ints) -> Flags:
    return (ring(rules, s)[1] * (np.arange(r.ISLANDS)[:, None] == s[r.ROLLED])).sum(axis=0) > 0


def at_risk(rules: Ints, s: Ints) -> Ints:
    """By island: the tokens that rolling it would bring to hand."""
    by_saber = ring(rules, s)[1][:, None]
    taken = islands(s) + (islands(s) > 0) * by_saber * on_six(rules, s)
    return taken.sum(axis=1) * full(rules, s)


def colour_with_most(words: str, count: Callable[[Ints, Ints], Any]) -> Habit:
    def prefer(rules: Ints, s: Ints) -> list[Ints]:
        merit = np.where(hands(rules, s)[0] > 0, count(rules, s), -np.inf)
        return [r.PLACE + merit.argmax(axis=0)]

    return Habit(f"place the colour {words}", prefer)


def head_start(rules: Ints, s: Ints, seat: int) -> bool:
    """One of the seat's tokens starts on island 6."""
    s[r.HAND + seat * r.COLOURS + seat] -= 1
    return bool(s[r.HAND + seat * r.COLOURS + seat] > 0)


_HANDS = [
    Feature("the number of tokens you hold", lambda rules, s: held(rules, s)[0]),
    Feature("the smallest other hand", lambda rules, s: held(rules, s)[1:].min(axis=0)),
    Feature(
        "your hand minus the smallest other",
        lambda rules, s: held(rules, s)[0] - held(rules, s)[1:].min(axis=0),
    ),
]

TRAITS = Traits(
    standing=Standing("tokens placed", lambda rules, s: -held(rules, s), r.SEAT, head_start),
    events={
        "take": "a roll names a full island",
        "raid": "the Saber brings tokens back from island 6",
    },
    strategies={
        "always-stop": Strategy("never rolls twice in a turn", lambda rules, s, _: [r.STOP]),
        "always-roll": Strategy("rolls until an island is full", lambda rules, s, _: [r.ROLL]),
        "hold-at-N": Strategy(
            "rolls on until N islands are full",
            lambda rules, s, n: [np.where(full(rules, s).sum(axis=0) >= n, r.STOP, r.ROLL)],
            usual=lambda rules: [3],
        ),
    },
    decisions=[
        Decision(
            "stop or roll",
            "",
            lambda rules, s: s[r.PHASE] == r.PLACED,
            [habit("stop", r.STOP), habit("roll on", r.ROLL)],
            [
                Feature("the number of full islands", lambda rules, s: full(rules, s).sum(axis=0)),
                Feature(
                    "the most one roll can cost you", lambda rules, s: at_risk(rules, s).max(axis=0)
                ),
                *_HANDS,
                Feature(
                    "the number of tokens on island 6",
                    lambda rules, s: on_six(rules, s).sum(axis=0),
                ),
            ],
        ),
        Decision(
            "choose a colour",
            "",
            lambda rules, s: s[r.PHASE] == r.PLACING,
            [
                habit("place the colour with fewest on island 6", FIRST),
                colour_with_most("with most on island 6", on_six),
                colour_with_most("that you hold most of", lambda rules, s: hands(rules, s)[0]),
                colour_with_most("that you hold fewest of", lambda rules, s: -hands(rules, s)[0]),
            ],
            [
                Feature(
                    "you rolled a 6", lambda rules, s: s[r.ROLLED] == r.SIX, "you did not roll a 6"
                ),
                Feature(
                    "the island is by the Saber", rolled_by_saber, "the island is not by the Saber"
                ),
                Feature("the number of full islands", lambda rules, s: full(rules, s).sum(axis=0)),
                *_HANDS,
            ],
        ),
    ],
    mechanics={
        "choice of colour": range(r.PLACE, r.PLACE + r.COLOURS),
        "rolling on": [r.ROLL],
        "stopping": [r.STOP],
    },
    canonical_actions={
        r.PLACE + place: f"place the colour with {nth}fewest on island 6"
        for place, nth in enumerate(["", "next ", "third ", "fourth ", "fifth "])
    },
)
