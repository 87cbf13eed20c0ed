"""How people play Microbin, and what they look at."""

from typing import Any

import numpy as np

from oddsmith.solver.description.presentation.traits import (
    FIRST,
    Decision,
    Feature,
    Habit,
    Reader,
    Standing,
    Strategy,
    Traits,
    best_other,
    habit,
    pick,
)
from oddsmith.solver.games.microbin import rules as r
from oddsmith.solver.games.microbin.rewards import ALL_PIPS, NO_ROW
from oddsmith.solver.runtime.arrays import Flags, Ints

_BITS = np.arange(r.ALL_FACES + 1)[:, None] >> np.arange(r.FACES) & 1
_FACES, _PIPS = _BITS.sum(axis=1), _BITS @ np.arange(1, r.FACES + 1)


def scores(rules: Ints, s: Ints) -> Ints:
    return s[r.SCORE : r.SCORE + rules[r.PLAYERS]]


def decider(rules: Ints, s: Ints) -> Ints:
    return (s[r.SEAT] + (s[r.PHASE] == r.STOPPED) + s[r.PASSED]) % rules[r.PLAYERS]


def own(field: int) -> Reader:
    return lambda rules, s: pick(s, field + decider(rules, s))


def perks(s: Ints, seat: Ints) -> Ints:
    return pick(s, r.REROLLS + seat) + pick(s, r.CANCELS + seat)


def repeats(s: Ints) -> Flags:
    return (s[r.COVERED] << 1 >> s[r.FACE]) & 1 == 1


def points_on_stopping(rules: Ints, s: Ints) -> Ints:
    most = np.maximum.accumulate(rules[r.POINTS : r.POINTS + ALL_PIPS + 1])
    return most[np.maximum(_PIPS[s[r.COVERED]], s[r.REACHED])]


def lead_on_stopping(rules: Ints, s: Ints) -> Ints:
    rolling = np.arange(rules[r.PLAYERS])[:, None] == s[r.SEAT]
    after, you = scores(rules, s) + rolling * points_on_stopping(rules, s), decider(rules, s)
    return pick(after, you) - best_other(after, you)


def is_last_turn(rules: Ints, s: Ints) -> Flags:
    return (s[r.SEAT] == rules[r.PLAYERS] - 1) & (
        scores(rules, s)[:-1].max(axis=0) >= rules[r.TARGET]
    )


def row_with_a_perk(rules: Ints, s: Ints) -> list[Ints]:
    """The highest row reached that gives perks, taken as Re-rolls while there is room for them."""
    pips = np.arange(ALL_PIPS + 1)
    gives = (rules[r.POINTS + pips] != NO_ROW) & (rules[r.PERKS + pips] > 0)
    row = np.maximum.accumulate(pips * gives)[s[r.REACHED]]
    no_room = own(r.REROLLS)(rules, s) == rules[r.REROLL_MAX]
    return [r.TAKE + row * r.TAKES + no_room * rules[r.PERKS + row]]


def hold_at(rules: Ints, s: Ints, pips: int, spends: bool) -> list[Any]:
    go_on = np.where(_PIPS[s[r.COVERED]] >= pips, r.STOP, r.ROLL)
    answers = [np.where(repeats(s), perk, r.ACCEPT) for perk in (r.REROLL, r.CANCEL)]
    return [go_on, *answers * spends]


def head_start(rules: Ints, s: Ints, seat: int) -> bool:
    s[r.SCORE + seat] += 1
    return bool(s[r.SCORE + seat] < rules[r.TARGET])


_LEAD = Feature("your lead if the turn ended now", lead_on_stopping)
_PERKS = Feature("the number of perks you hold", lambda rules, s: perks(s, decider(rules, s)))
_POINTS = Feature("the number of points reached", points_on_stopping)
_TURN = [
    Feature("the number of faces covered", lambda rules, s: _FACES[s[r.COVERED]]),
    Feature("the sum covered", lambda rules, s: _PIPS[s[r.COVERED]]),
    _POINTS,
    _PERKS,
    _LEAD,
    Feature("this is the game's last turn", is_last_turn, "more turns will follow"),
]

TRAITS = Traits(
    standing=Standing("points", scores, r.SEAT, head_start),
    events={
        "bust": "a repeated face is accepted",
        "reroll": "a Re-roll is spent",
        "cancel": "a Cancel is spent",
        "forced": "the roller is Forced",
        "all-six": "all six faces are covered",
    },
    strategies={
        "no-perks": Strategy(
            "stops on a sum of 12 or more, takes the highest row, and never spends a perk",
            lambda rules, s, _: hold_at(rules, s, 12, spends=False),
        ),
        "hold-at-N": Strategy(
            "stops on a sum of N or more, takes the highest row, and answers a repeat with a "
            "Re-roll or else a Cancel",
            lambda rules, s, pips: hold_at(rules, s, pips, spends=True),
            usual=lambda rules: [12],
        ),
    },
    decisions=[
        Decision(
            "stop or roll",
            "",
            lambda rules, s: s[r.PHASE] == r.READY,
            [habit("stop", r.STOP), habit("roll on", r.ROLL)],
            [*_TURN, Feature("the number of Re-rolls you hold", own(r.REROLLS))],
        ),
        Decision(
            "answer a repeat",
            "on a repeat",
            lambda rules, s: (s[r.PHASE] == r.ROLLED) & repeats(s),
            [
                habit("accept the roll", r.ACCEPT),
                habit("Re-roll, or else Cancel", r.REROLL, r.CANCEL),
                habit("Cancel, or else Re-roll", r.CANCEL, r.REROLL),
                habit("Cancel", r.CANCEL),
                habit("Re-roll", r.REROLL),
            ],
            _TURN,
        ),
        Decision(
            "answer a new face",
            "on a new face",
            lambda rules, s: (s[r.PHASE] == r.ROLLED) & ~repeats(s),
            [habit("accept the roll", r.ACCEPT), habit("Re-roll", r.REROLL)],
            [*_TURN, Feature("the face", lambda rules, s: s[r.FACE])],
        ),
        Decision(
            "Force?",
            "when another stops",
            lambda rules, s: s[r.PHASE] == r.STOPPED,
            [
                habit("never Force", r.ALLOW),
                habit("Force, with Cancels first", *reversed(range(r.FORCE, r.TAKE))),
            ],
            [
                *_TURN,
                Feature("the number of perks they hold", lambda rules, s: perks(s, s[r.SEAT])),
            ],
        ),
        Decision(
            "take a reward",
            "",
            lambda rules, s: s[r.PHASE] == r.REWARD,
            [
                habit("take the highest row, with perks as Re-rolls", FIRST),
                Habit(
                    "take the highest row with a perk: a Re-roll if there is room", row_with_a_perk
                ),
            ],
            [_POINTS, _PERKS, _LEAD],
        ),
    ],
    mechanics={"Re-roll": [r.REROLL], "Cancel": [r.CANCEL], "Force": range(r.FORCE, r.TAKE)},
)
