"""How people play Microbin, and what they look at."""

from functools import partial
from typing import Any

import numpy as np

from oddsmith import Choice, Feature, Strategy
from oddsmith.solver.games.microbin import rules
from oddsmith.solver.games.microbin.rewards import Take
from oddsmith.solver.reading.position import lead_in_words
from oddsmith.solver.runtime.errors import counted

EVENTS = {
    "bust": "a repeated face is accepted",
    "reroll": "a Re-roll is spent",
    "cancel": "a Cancel is spent",
    "forced": "the roller is Forced",
    "all-six": "all six faces are covered",
    "repeat": "the die shows a covered face",
}
COUNT = np.array([covered.bit_count() for covered in range(rules.ALL_FACES + 1)])
PIPS = np.array(rules.PIPS)


def may_stop(p: Any) -> Any:
    return (
        p.is_deciding()
        & p.within("cover_faces")
        & ~p.within("answer_roll")
        & ~p.within("is_forced")
    )


def repeats(p: Any) -> Any:
    return p.within("answer_roll") & (p.new_face == 0)


def perks(p: Any, seat: Any) -> Any:
    return p.of_seat(p.rerolls + p.cancels, seat)


def points_on_stopping(p: Any) -> Any:
    return np.array(p.most_points)[np.maximum(PIPS[p.covered], p.reached)]


def lead_on_stopping(p: Any) -> Any:
    after = p.score + (np.arange(p.players)[:, None] == p.seat) * points_on_stopping(p)
    return p.of_seat(after, you := p.decider) - p.of_best_other(after, you)


def is_last_turn(p: Any) -> Any:
    return (p.seat == p.players - 1) & (p.score[:-1].max(axis=0) >= p.target)


def _suits(p: Any, take: Take, is_for_cancels: bool) -> Any:
    """Whether its perks are all of the wanted kind, or of the other if there is no room."""
    if is_for_cancels:
        wants_cancels = p.of_seat(p.cancels, p.seat) < p.cancel_max
    else:
        wants_cancels = p.of_seat(p.rerolls, p.seat) == p.reroll_max
    return np.where(wants_cancels, take.rerolls, take.cancels) == 0


def taking(p: Any, needs_perk: bool, is_for_cancels: bool) -> dict[str, Any]:
    """The highest row reached, or the highest that gives perks."""
    return {
        name: _suits(p, one, is_for_cancels)
        for name, one in p.takes.items()
        if one.rerolls + one.cancels or not one.pips or not needs_perk
    }


def hold_at(p: Any, pips: int, spends: bool) -> dict[str, Any]:
    stops, saves = PIPS[p.covered] >= pips, repeats(p) & spends
    return {"stop": stops, "roll": True, "reroll": saves, "cancel": saves}


def in_words(p: Any) -> str:
    you, covered = p.decider, p.covered.item()
    lead = lead_in_words((p.of_seat(p.score, you) - p.of_best_other(p.score, you)).item())
    turn = f"{counted(COUNT[covered], 'face')} covered for {PIPS[covered]} pips"
    if p.within("take_reward").item():
        turn = f"row {p.reached.item()} reached"
    elif p.within("is_forced").item():
        turn = f"the roller stops with {turn}"
    elif p.within("answer_roll").item():
        turn += f", and a {p.new_face.item() or 'repeat'} rolled"
    return f"{lead}, with {counted(perks(p, you).item(), 'perk')}; {turn}"


def head_start(p: Any, seat: int) -> bool:
    p.score[seat] += 1
    return p.score[seat] < p.target


STRATEGIES = {
    "no-perks": Strategy(
        "stops on a sum of 12 or more, takes the highest row, and never spends a perk",
        lambda p, _: hold_at(p, 12, spends=False),
    ),
    "hold-at-N": Strategy(
        "stops on a sum of N or more, takes the highest row, and answers a repeat with a "
        "Re-roll or else a Cancel",
        lambda p, pips: hold_at(p, pips, spends=True),
        usual=lambda game: [12],
    ),
}


def _others_perks(p: Any) -> Any:
    return p.of_best_other(p.rerolls + p.cancels, p.decider)


def _score_on_stopping(p: Any) -> Any:
    return p.of_seat(p.score, p.seat) + points_on_stopping(p)


def _lead_with_ties(p: Any) -> Any:
    wins_a_tie = perks(p, p.decider) + (p.decider == p.players - 1) > _others_perks(p)
    return lead_on_stopping(p) + wins_a_tie


def _least_need(p: Any) -> Any:
    return np.maximum(p.target - np.maximum(_score_on_stopping(p), p.score.max(axis=0)), 0)


def _held(name: str, field: str) -> Feature:
    def read(p: Any) -> Any:
        return p.of_seat(getattr(p, field), p.decider)

    return Feature(f"your {name}s", read, phrase=f"you hold {{}} {name}(s)")


def _table(whose: str) -> list[Feature]:
    """Scores never count the turn, unless they say so. Near the end only leads matter."""
    return [
        Feature("the points reached", points_on_stopping, phrase="the turn is worth {} point(s)"),
        Feature("your perks", lambda p: perks(p, p.decider), phrase="you hold {} perk(s)"),
        _held("Re-roll", "rerolls"),
        _held("Cancel", "cancels"),
        Feature("their perks", _others_perks, phrase="they hold {} perk(s)"),
        Feature("your lead on a stop", _lead_with_ties),
        Feature("the least need", _least_need),
        Feature(
            f"the points that {whose} would still need",
            lambda p: np.maximum(p.target - _score_on_stopping(p), 0),
            phrase=f"{whose} would still need {{}} point(s)",
        ),
        Feature(
            f"the points that {'they' if whose == 'you' else 'you'} need",
            lambda p: np.maximum(p.target - p.of_best_other(p.score, p.seat), 0),
            phrase=f"{'they' if whose == 'you' else 'you'} need {{}} point(s)",
        ),
        Feature("this is the game's last turn", is_last_turn, "more turns will follow"),
        Feature("you sit last", lambda p: p.decider == p.players - 1, "you do not sit last"),
    ]


_COVERED = [
    Feature(
        "the faces covered", lambda p: COUNT[p.covered], phrase="the turn has covered {} face(s)"
    ),
    Feature("the sum covered", lambda p: PIPS[p.covered]),
]
_TURN = [*_COVERED, *_table("you")]
CHOICES = [
    Choice(
        "stop or roll",
        may_stop,
        {"stop": "stop", "roll on": "roll"},
        _TURN,
        note="Your lead on a stop counts the turn's points, and 1 more if you would win a tie. "
        "The least need is how far the leader would then be from the target. “They” is the other "
        "player with most of what is counted.",
    ),
    Choice(
        "a roll that would bust you",
        repeats,
        {
            "accept": "accept",
            "Re-roll, or else Cancel": ("reroll", "cancel"),
            "Cancel, or else Re-roll": ("cancel", "reroll"),
            "Cancel": "cancel",
            "Re-roll": "reroll",
        },
        _TURN,
        "on a repeat",
    ),
    Choice(
        "a new face",
        lambda p: p.new_face > 0,
        {"accept": "accept", "Re-roll": "reroll"},
        [*_TURN, Feature("the face", lambda p: p.new_face)],
        "on a new face",
    ),
    Choice(
        "Force another roll?",
        lambda p: p.within("is_forced"),
        {"do not Force": "allow", "Force, with Cancels first": rules.FORCES[::-1]},
        [*_COVERED, *_table("they")],
        "when another stops",
    ),
    Choice(
        "take a reward",
        lambda p: p.within("take_reward"),
        {
            f"take the {row}, {kind} first": partial(taking, needs_perk=needs, is_for_cancels=is_c)
            for row, needs in (("highest row", False), ("highest row with a perk", True))
            for kind, is_c in (("Re-rolls", False), ("Cancels", True))
        },
        _table("you"),
        note="Take the other kind of perk if you have no room for the first.",
    ),
]
