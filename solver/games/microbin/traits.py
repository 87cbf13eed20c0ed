"""How people play Microbin, and what they look at."""

from typing import Any

import numpy as np

from oddsmith import Choice, Feature, Strategy
from oddsmith.solver.games.microbin import rules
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


def row_with_a_perk(p: Any) -> dict[str, Any]:
    """The highest row reached that gives perks, taken as Re-rolls while there is room for them."""
    no_room = p.of_seat(p.rerolls, p.seat) == p.reroll_max
    with_perks = {
        name: one for name, one in p.takes.items() if one.rerolls + one.cancels or not one.pips
    }
    return {
        name: np.where(no_room, one.rerolls, one.cancels) == 0 for name, one in with_perks.items()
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
_LEAD = Feature("your lead if the turn ended now", lead_on_stopping)
_PERKS = Feature("the number of perks you hold", lambda p: perks(p, p.decider))
_POINTS = Feature("the number of points reached", points_on_stopping)
_TURN = [
    Feature("the number of faces covered", lambda p: COUNT[p.covered]),
    Feature("the sum covered", lambda p: PIPS[p.covered]),
    _POINTS,
    _PERKS,
    _LEAD,
    Feature("this is the game's last turn", is_last_turn, "more turns will follow"),
]
CHOICES = [
    Choice(
        "stop or roll",
        may_stop,
        {"stop": "stop", "roll on": "roll"},
        [
            *_TURN,
            Feature("the number of Re-rolls you hold", lambda p: p.of_seat(p.rerolls, p.seat)),
        ],
    ),
    Choice(
        "answer a repeat",
        repeats,
        {
            "accept the roll": "accept",
            "Re-roll, or else Cancel": ("reroll", "cancel"),
            "Cancel, or else Re-roll": ("cancel", "reroll"),
            "Cancel": "cancel",
            "Re-roll": "reroll",
        },
        _TURN,
        "on a repeat",
    ),
    Choice(
        "answer a new face",
        lambda p: p.new_face > 0,
        {"accept the roll": "accept", "Re-roll": "reroll"},
        [*_TURN, Feature("the face", lambda p: p.new_face)],
        "on a new face",
    ),
    Choice(
        "Force?",
        lambda p: p.within("is_forced"),
        {"never Force": "allow", "Force, with Cancels first": rules.FORCES[::-1]},
        [*_TURN, Feature("the number of perks they hold", lambda p: perks(p, p.seat))],
        "when another stops",
    ),
    Choice(
        "take a reward",
        lambda p: p.within("take_reward"),
        {
            "take the highest row, with perks as Re-rolls": (),
            "take the highest row with a perk: a Re-roll if there is room": row_with_a_perk,
        },
        [_POINTS, _PERKS, _LEAD],
    ),
]
