"""How people play Skulduggery, and what they look at."""

import numpy as np

from oddsmith.solver.description.presentation.traits import (
    Decision,
    Feature,
    Standing,
    Strategy,
    Traits,
    best_other,
    habit,
    pick,
)
from oddsmith.solver.games.skulduggery import state as st
from oddsmith.solver.runtime.arrays import Flags, Ints


def scores(rules: Ints, s: Ints) -> Ints:
    return s[st.SCORE : st.SCORE + max(rules[st.PLAYERS], 2)]


def decider(s: Ints) -> Ints:
    return np.where(s[st.PHASE] == st.SHATTERING, s[st.DECIDER], s[st.ROLLER])


def own_score(rules: Ints, s: Ints) -> Ints:
    return pick(s, st.SCORE + decider(s))


def lead(rules: Ints, s: Ints) -> Ints:
    return own_score(rules, s) - best_other(scores(rules, s), decider(s))


def still_short(rules: Ints, s: Ints, shattered: int = 0) -> Ints:
    """What the roller would lack after this roll, with so many more dice shattered."""
    points = np.append(0, rules[st.POINTS : st.POINTS + st.ALL_DICE])
    collected = points[np.maximum(s[st.SHOWING] - shattered, 0)]
    return rules[st.TARGET] - pick(s, st.SCORE + s[st.ROLLER]) - collected


def score_after(rules: Ints, s: Ints) -> Ints:
    short = still_short(rules, s)
    return np.where(short < 0, pick(s, st.SCORE + s[st.ROLLER]), rules[st.TARGET] - short)


def own_roll(rules: Ints, s: Ints) -> Flags:
    return (s[st.PHASE] == st.SHATTERING) & (s[st.DECIDER] == s[st.ROLLER])


def their_roll(rules: Ints, s: Ints) -> Flags:
    return (s[st.PHASE] == st.SHATTERING) & (s[st.DECIDER] != s[st.ROLLER])


def saves_from_bust(rules: Ints, s: Ints) -> Flags:
    return (still_short(rules, s) < 0) & (still_short(rules, s, 1) >= 0) & (s[st.SHOWING] > 1)


def shatter_if(own: Flags, theirs: Flags, rules: Ints, s: Ints) -> list[Ints]:
    return [np.where(np.where(own_roll(rules, s), own, theirs), st.SHATTER, st.PASS)]


def head_start(rules: Ints, s: Ints, seat: int) -> bool:
    s[st.SCORE + seat] += 1
    s[st.START] = s[st.SCORE] * rules[st.BUST_TAKES_TURN]
    return bool(s[st.SCORE + seat] < rules[st.TARGET])


_SCORES = [
    Feature("your score", own_score),
    Feature("the best other score", lambda rules, s: best_other(scores(rules, s), decider(s))),
    Feature("your lead", lead),
]
_ROLL = [
    Feature("the number of spirit dice", lambda rules, s: s[st.SHOWING]),
    Feature("the roller's score after it", score_after),
    Feature(
        "the number of points it scores",
        lambda rules, s: score_after(rules, s) - pick(s, st.SCORE + s[st.ROLLER]),
    ),
    Feature("it would win", lambda rules, s: still_short(rules, s) == 0, "it would not win"),
    Feature("it would bust", lambda rules, s: still_short(rules, s) < 0, "it would not bust"),
    Feature(
        "one die fewer would win",
        lambda rules, s: still_short(rules, s, 1) == 0,
        "one die fewer would not win",
    ),
    Feature("the coin is out", lambda rules, s: s[st.COIN_OUT], "the coin is in the tin"),
    *_SCORES,
]
_SHATTER = [habit("keep your skull", st.PASS), habit("shatter", st.SHATTER)]

TRAITS = Traits(
    standing=Standing("points", scores, st.ROLLER, head_start),
    events={
        "bust": "a roll busts",
        "shatter": "a die is shattered",
        "banish": "the coin is banished",
        "straight": "a roll is 1-2-3 or 4-5-6",
        "triple": "a roll is a triple",
        "coin": "the coin comes out",
        "swap": "Skulduggery moves the scores round",
        "shared": "the win is shared",
    },
    strategies={
        "never-shatter": Strategy("never spends a skull", lambda rules, s, _: [st.PASS]),
        "always-shatter": Strategy(
            "shatters any roll of another's, and its own to escape a bust; never banishes",
            lambda rules, s, _: shatter_if(
                saves_from_bust(rules, s), their_roll(rules, s), rules, s
            ),
        ),
        "last-moment": Strategy(
            "shatters only to win, or to stop another from winning; never banishes",
            lambda rules, s, _: shatter_if(
                still_short(rules, s, 1) == 0, still_short(rules, s) == 0, rules, s
            ),
        ),
    },
    decisions=[
        Decision("shatter another's die?", "on another's roll", their_roll, _SHATTER, _ROLL),
        Decision("shatter own die?", "on your own roll", own_roll, _SHATTER, _ROLL),
        Decision(
            "banish?",
            "",
            lambda rules, s: s[st.PHASE] == st.READY,
            [habit("leave the coin", st.ROLL), habit("banish the coin", st.BANISH)],
            _SCORES,
        ),
    ],
    mechanics={"shatter": [st.SHATTER], "banish": [st.BANISH]},
)
