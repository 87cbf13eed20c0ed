"""How people play Skulduggery, and what they look at."""

from typing import Any

import numpy as np

from oddsmith import Choice, Feature, Strategy

EVENTS = {
    "bust": "a roll busts",
    "shatter": "a die is shattered",
    "banish": "the coin is banished",
    "straight": "a roll is 1-2-3 or 4-5-6",
    "triple": "a roll is a triple",
    "coin": "the coin comes out",
    "swap": "Skulduggery moves the scores round",
    "shared": "the win is shared",
}


def showing(p: Any) -> Any:
    return p.spirits - p.shattered.sum(axis=0)


def own_score(p: Any) -> Any:
    return p.of_seat(p.score, p.decider)


def rollers_score(p: Any) -> Any:
    return p.of_seat(p.score, p.seat)


def still_short(p: Any, shattered: int = 0) -> Any:
    """What the roller would lack after this roll, with so many more dice shattered."""
    return (
        p.target
        - rollers_score(p)
        - np.array([0, *p.points])[np.maximum(showing(p) - shattered, 0)]
    )


def score_after(p: Any) -> Any:
    short = still_short(p)
    return np.where(short < 0, rollers_score(p), p.target - short)


def own_roll(p: Any) -> Any:
    return p.within("offer_shatters") & (p.place == 0)


def their_roll(p: Any) -> Any:
    return p.within("offer_shatters") & (p.place > 0)


def saves_from_bust(p: Any) -> Any:
    return (still_short(p) < 0) & (still_short(p, 1) >= 0) & (showing(p) > 1)


def shatter_if(p: Any, own: Any, theirs: Any) -> dict[str, Any]:
    return {"shatter": np.where(own_roll(p), own, theirs), "pass": True}


def in_words(p: Any) -> str:
    other, dice = p.of_best_other(p.score, p.decider).item(), showing(p).item()
    told = [f"on {own_score(p).item()} against {other}"]
    if dice:
        who = "you have" if own_roll(p).item() else "the roller has"
        rolled = p.dice.item() - p.shattered.sum()
        told.append(f"{who} {dice} spirit {'die' if dice == 1 else 'dice'} of {rolled}")
    told.append("others hold a skull too" if p.skulls.sum() > 1 else "no other skull is held")
    return ", ".join(told + ["the coin is out"] * bool(p.coin_out.item()))


STRATEGIES = {
    "never-shatter": Strategy("never spends a skull", lambda p, _: "pass"),
    "always-shatter": Strategy(
        "shatters any roll of another's, and its own to escape a bust; never banishes",
        lambda p, _: shatter_if(p, saves_from_bust(p), True),
    ),
    "last-moment": Strategy(
        "shatters only to win, or to stop another from winning; never banishes",
        lambda p, _: shatter_if(p, still_short(p, 1) == 0, still_short(p) == 0),
    ),
}


def _others(p: Any) -> Any:
    return p.of_best_other(p.score, p.decider)


_SCORES = [
    Feature("your score", own_score, phrase="you have {} point(s)"),
    Feature("the best other score", _others),
    Feature("your lead", lambda p: own_score(p) - _others(p)),
    Feature(
        "another holds a skull",
        lambda p: p.skulls.sum(axis=0) > p.of_seat(p.skulls, p.decider),
        "no other skull is held",
    ),
]


def _of_a_roll(who: str, whose: str) -> list[Feature]:
    return [
        Feature(f"{who} would win", lambda p: still_short(p) == 0, f"{who} would not win"),
        Feature(f"{who} would bust", lambda p: still_short(p) < 0, f"{who} would not bust"),
        Feature(
            "one die fewer would win",
            lambda p: still_short(p, 1) == 0,
            "one die fewer would not win",
        ),
        Feature("the coin is out", lambda p: p.coin_out, "the coin is in the tin"),
        Feature("the spirit dice showing", showing, phrase="it shows {} spirit di(c)e"),
        Feature(f"{whose} score after this roll", score_after),
        *_SCORES,
    ]


_SHATTER = {"keep your skull": "pass", "shatter": "shatter"}
_BANISH = {"leave the coin": "roll", "banish the coin": "banish"}
CHOICES = [
    Choice(
        "shatter another's die?",
        their_roll,
        _SHATTER,
        _of_a_roll("they", "their"),
        "on another's roll",
        "Use the scores after any straight, and count the spirit dice that are still there. "
        "After a roll that busts, the score is as before.",
    ),
    Choice(
        "shatter your own die?", own_roll, _SHATTER, _of_a_roll("you", "your"), "on your own roll"
    ),
    Choice("banish the coin?", lambda p: p.within("offer_banish"), _BANISH, _SCORES),
]
