"""Microbin's kinds of choice, as a rule of thumb and the pocket card tell them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith import Choice, Feature

from . import rewards, rules
from .rewards import Take

COUNT = np.array([covered.bit_count() for covered in range(rules.ALL_FACES + 1)])


SUMS = np.array(rules.PIPS)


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
    return np.array(p.most_points)[np.maximum(SUMS[p.covered], p.reached)]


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


def _table_features(whose: str) -> list[Feature]:
    """Scores never count the turn, unless they say so. Near the end only leads matter."""
    return [
        Feature("the points reached", points_on_stopping, phrase="the turn is worth {} point(s)"),
        Feature("your perks", lambda p: perks(p, p.decider), phrase="you hold {} perk(s)"),
        _held("Re-roll", "rerolls"),
        _held("Cancel", "cancels"),
        Feature("their perks", _others_perks, phrase="they hold {} perk(s)"),
        Feature("your lead on a stop", _lead_with_ties),
        Feature(
            "the points that the leader would still need",
            _least_need,
            phrase="the leader would still need {} point(s)",
        ),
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
    Feature("the sum covered", lambda p: SUMS[p.covered]),
]


_TURN = [*_COVERED, *_table_features("you")]


CHOICES = [
    Choice(
        "stop or roll",
        may_stop,
        {"stop": "stop", "roll on": "roll"},
        _TURN,
        note="Your lead on a stop counts the turn's points, and 1 more if you would win a tie. "
        "“They” is the other player with most of what is counted.",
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
        {"let them stop": "allow", "Force, with Cancels first": rules.FORCES[::-1]},
        [*_COVERED, *_table_features("they")],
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
        _table_features("you"),
        note="Take the other kind of perk if you have no room for the first.",
    ),
]


# The card. Its front is for most of the game, and its back for when a turn can reach the target.


_MORE_THAN_ANY_PERKS = 100
_STOPPING, _REPEATING, _NEW_FACE, _FORCING, _TAKING = (
    replace(one, features=(), note="") for one in CHOICES
)
# On a card, "roll on" would have the same letter as a Re-roll.
_STOPPING = replace(_STOPPING, habits={"stop": "stop", "go on": "roll"})
_SAVING, _FORCE = "Re-roll (Cancel if you have none)", "Force (pay Cancels first)"
_TAKE_THE_WIN = "do that (bust, if both would)"
_ON_A_REPEAT = {
    "accept the bust": "accept",
    "Cancel (Re-roll if you have none)": ("cancel", "reroll"),
    _SAVING: ("reroll", "cancel"),
}
_FACES = Feature(
    "the faces covered",
    lambda p: COUNT[p.covered],
    phrase="you have covered {} face(s)",
    title="faces covered",
)
_PIPS = Feature("the sum of your faces", lambda p: SUMS[p.covered])
_PERKS = Feature("your perks", lambda p: perks(p, p.seat), phrase="you hold {} perk(s)")


def _wins_by_stopping(p: Any, reached: Any, cancels_spent: int = 0) -> Any:
    """Whether some row up to `reached` would end the game with the roller's win."""
    best_other = (_MORE_THAN_ANY_PERKS * p.score + p.rerolls + p.cancels)[:-1].max(axis=0)
    wins = np.zeros(len(p.seat), np.bool_)
    for take in p.takes.values():
        score = p.score[-1] + take.points
        rerolls = np.minimum(p.rerolls[-1] + take.rerolls, p.reroll_max)
        cancels = np.minimum(p.cancels[-1] - cancels_spent + take.cancels, p.cancel_max)
        # The last seat wins a full tie. After the last row, only a lead in points ends the game.
        is_ahead = _MORE_THAN_ANY_PERKS * score + rerolls + cancels >= best_other
        if take.pips == rewards.ALL_PIPS:
            is_ahead = score > p.score[:-1].max(axis=0)
        wins |= (take.pips <= reached) & (score >= p.target) & is_ahead
    return wins & (p.seat == p.players - 1) & (p.cancels[-1] >= cancels_spent)


def _stop_wins(p: Any) -> Any:
    return _wins_by_stopping(p, SUMS[p.covered])


def _stop_loses(p: Any) -> Any:
    return is_last_turn(p) & ~_stop_wins(p)


def _wins_on_a_repeat(p: Any) -> dict[str, Any]:
    return {"accept": _wins_by_stopping(p, 0), "cancel": _wins_by_stopping(p, SUMS[p.covered], 1)}


def _if(words: str, holds: Callable[[Any], Any], habit: str) -> tuple[Feature, str]:
    return Feature(words, holds, f"not: {words}"), habit


def card(game: rules.Microbin) -> list[Choice]:
    near = max(1, game.target - max(game.most_points))
    return [*_front(game, near), *_back(game, near)]


def _front(game: rules.Microbin, near: int) -> Iterator[Choice]:
    def early(kind: Choice, name: str, counts: list[int]) -> Choice:
        return replace(
            kind,
            name=f"{name} Every score is under {near}",
            select=lambda p: kind.select(p) & (p.score.max(axis=0) < near),
            rows=_PIPS,
            columns=_PERKS,
            panels=replace(_FACES, steps=counts),
        )

    note = (
        f"Use the scores from before this turn. Once one is {near} or more, see the back for "
        "this and for a repeat. Your perks are your Re-rolls and Cancels together."
    )
    yield replace(early(_STOPPING, "stop, or go on?", [0, 3, 4, 5]), note=note)
    yield replace(
        early(_REPEATING, "you rolled a repeat.", [0, 2, 3]),
        habits=_ON_A_REPEAT,
        note="The repeat does not count in your faces or their sum.",
    )
    yield replace(_NEW_FACE, name="a new face, at any score", habits={"accept it": "accept"})
    last = "second" if game.players == 2 else "last"
    yield replace(
        _FORCING,
        name="Force, at any score?",
        habits={"let them stop": "allow", _FORCE: rules.FORCES[::-1]},
        lines=[
            _if(f"they go {last}, and their stop would win the game", _stop_wins, _FORCE),
            _if(f"they go {last}, and their stop would lose it", _stop_loses, "let them stop"),
        ],
        rows=Feature("your lead once they stop", lead_on_stopping),
        columns=Feature("their Cancels", lambda p: p.of_seat(p.cancels, p.seat)),
        along=replace(_PIPS, words="the sum of their faces"),
    )
    chart = rewards.chart_of(game.chart)
    yield replace(
        _TAKING,
        name="the reward, at any score",
        habits={
            "take the highest that you reach": partial(
                taking, needs_perk=False, is_for_cancels=False
            )
        },
        note=f"For a perk, take a Re-roll; or a Cancel, if you hold {game.reroll_max} Re-rolls.",
        aid=[
            ("Sum at least", *chart),
            ("Points", *(row.points for row in chart.values())),
            ("Perks", *(row.perks for row in chart.values())),
        ],
    )


def _back(game: rules.Microbin, near: int) -> Iterator[Choice]:
    def late(kind: Choice, name: str, is_last: bool, **layout: Any) -> Choice:
        def select(p: Any) -> Any:
            is_there = (p.seat == p.players - 1) == is_last
            return kind.select(p) & (p.score.max(axis=0) >= near) & is_there

        who = ("go first", "go second") if game.players == 2 else ("do not go last", "go last")
        title = f"{name} A score is {near} or more, and you {who[is_last]}"
        return replace(kind, name=title, select=select, is_overleaf=True, **layout)

    scores, rival = (
        range(game.target + 1),
        "the opponent's" if game.players == 2 else "the best other",
    )
    yours = Feature("your score", lambda p: p.of_seat(p.score, p.seat), steps=scores)
    by_cancels = {"panels": replace(_held("Cancel", "cancels"), steps=[0, 1]), "along": _PIPS}
    yield late(
        _STOPPING,
        "stop, or go on?",
        False,
        note=f"Here and for a repeat: if a score is over {game.target}, lower all scores alike "
        f"until it is {game.target}.",
        rows=yours,
        columns=Feature(f"{rival} score", lambda p: p.of_best_other(p.score, p.seat), steps=scores),
        **by_cancels,
    )
    yield late(
        _STOPPING,
        "stop, or go on?",
        True,
        note="For the two lines, add the reward and ignore Force. A tie goes to more perks, and "
        "then to you. Your lead is without the reward.",
        lines=[
            _if("stopping wins the game", _stop_wins, "stop"),
            _if("stopping loses the game", _stop_loses, "go on"),
        ],
        rows=Feature("your lead", lambda p: p.score[-1] - p.score[:-1].max(axis=0)),
        columns=_FACES,
        **by_cancels,
    )
    by_perks = {"rows": _PIPS, "columns": yours, "panels": replace(_PERKS, steps=[0, 2, 3])}
    yield late(_REPEATING, "you rolled a repeat.", False, habits=_ON_A_REPEAT, **by_perks)
    yield late(
        _REPEATING,
        "you rolled a repeat.",
        True,
        note="For line 1, count as after the move: a bust earns its reward, and a Cancel is spent. "
        "A tie goes to more perks, and then to you.",
        habits=_ON_A_REPEAT | {_TAKE_THE_WIN: _wins_on_a_repeat},
        lines=[
            _if(
                "a bust or a Cancel would win the game",
                lambda p: np.logical_or(*_wins_on_a_repeat(p).values()),
                _TAKE_THE_WIN,
            ),
            _if(f"{rival} score is {game.target} or more", is_last_turn, _SAVING),
        ],
        **by_perks,
    )
