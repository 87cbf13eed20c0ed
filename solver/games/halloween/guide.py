"""How Halloween Dice is typed, told, charted and reported. None of it changes a value."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from oddsmith import (
    Axis,
    Choice,
    Dial,
    Feature,
    Guide,
    Imitation,
    Layout,
    Manual,
    Notation,
    Spoken,
    Strategy,
    TypedPosition,
    Variant,
    View,
    text,
    topics,
)

from . import rules
from .rules import DICE

MANUAL = Manual(
    title="Halloween Dice",
    summary="Roll one, two or three dice at a time toward 13; more dice earn more pumpkins.",
    credit="Designed by Steve Jackson (Steve Jackson Games, 2020).",
    rules="""\
Players take three turns each, in seat order. Whoever then has the most pumpkins wins.
In a turn you add up pips, trying to land on 13.

1. Pick **1, 2 or 3 dice** and roll them. You earn 2, 5 or 9 pumpkins for the roll, whatever it
   shows, and its pips go on your total.
2. Below 13 you may **stop** or pick dice again. At 13 or more you have to stop.
3. When you stop, give back 1 pumpkin for each pip under 13, or 2 for each pip over.

Played alone, the aim is the highest average number of pumpkins.
""",
    rulings=[
        "You must roll at least once in a turn.",
        "A turn can score less than nothing, and so can a player.",
        "Players who tie for the most pumpkins take equal shares of the win.",
    ],
)


# Positions, as they are typed and told.


_MOST_LISTED = 4
_SUMS = {
    dice: Counter(map(sum, itertools.product(range(1, 7), repeat=dice))) for dice in DICE.values()
}
"""For each number of dice, how many rolls have each sum."""


def read(opening: Any, typed: TypedPosition) -> Any:
    largest, target = opening.largest_score, opening.target
    seat = typed.whole("seat", 1, 1, opening.players) - 1
    scores = [*typed.wholes("scores", [0] * opening.players, -largest, largest)]
    rolls = _rolls(opening, typed)
    total = typed.whole("total", 0, 0, target + 3 * 6 - 1)
    if any(scores[seat:]) and opening.rounds > 1:
        typed.fill("round", range(2, opening.rounds + 1))
    if total:
        typed.fill("pumpkins", _likely_pumpkins(opening, total))
    in_round, pumpkins = typed.whole("round", 1, 1, 10**6), typed.whole("pumpkins", 0, 0, largest)
    if in_round > opening.rounds:
        raise text.finished(f"round {opening.rounds} was the last")
    if pumpkins and not total:
        raise text.impossible("pumpkins are earned by rolling, so give this turn's total as well")
    if pumpkins and pumpkins not in (earned := _likely_pumpkins(opening, total)):
        nearest = sorted(sorted(earned, key=lambda one: abs(one - pumpkins))[:_MOST_LISTED])
        raise text.impossible(
            f"no rolls with a total of {total} earn {pumpkins} pumpkins; it may be "
            f"{text.either(nearest)}"
        )
    scores[seat] += pumpkins
    typed.earned = pumpkins
    if total < target:
        start = opening.starting(round=in_round, seat=seat, score=scores)
        return start.deciding("turn", total=total) if total else start
    # The turn has stopped by itself, and any last roll that gets there will do.
    sixes, rest = divmod(total - target, 6)
    last = rolls[-1] if rolls else (rest + 1, *[6] * sixes)
    scores[seat] -= opening.pay[len(last) - 1]
    start = opening.starting(round=in_round, seat=seat, score=scores)
    return typed.play_out(start.rolling("turn", total=total - sum(last), dice=len(last)), last)


def _rolls(game: Any, typed: TypedPosition) -> list[tuple[int, ...]]:
    if "dice" not in typed:
        return []
    rolls = [
        tuple(text.whole("each face in dice", face, 1, 6) for face in text.faces(roll, 6))
        for roll in re.split(r"[/;|]|\bthen\b|(?<=\))[\s,]*(?=\()", typed.text("dice"))
    ]
    if max(map(len, rolls)) > len(game.pay):
        raise text.impossible(
            "a roll has up to three dice; put / between rolls, as in dice=4,6/3,1"
        )
    if sum(map(sum, rolls[:-1])) >= game.target:
        raise text.impossible(f"a turn stops at {game.target} or more; list only this turn's dice")
    typed.note("dice", "/".join(map(text.as_typed, rolls)))
    typed.derive("total", sum(map(sum, rolls)), "dice")
    typed.derive("pumpkins", sum(game.pay[len(roll) - 1] for roll in rolls), "dice")
    return rolls


def _likely_pumpkins(game: Any, total: int) -> list[int]:
    """List what a turn can have earned, the likeliest first if its dice are picked at random."""
    by_total = [Counter[int]() for _ in range(total + 1)]
    by_total[0][0] = 1
    for before in range(min(total, game.target)):
        for dice, pay in enumerate(game.pay, 1):
            for pips, rolls in _SUMS[dice].items():
                for earned, chance in by_total[before].items() if before + pips <= total else ():
                    by_total[before + pips][earned + pay] += chance * rolls / 6**dice / len(DICE)
    return [earned for earned, _ in by_total[total].most_common()]


def write(p: Any) -> dict[str, object]:
    scores = p.score
    if p.players > 1 and scores[0] == 0:
        # The canonical form counts from seat 1's score, and the same leads read better above 0.
        scores = scores - scores.min()
    fields = {"round": p.round, "seat": p.seat + 1, "scores": scores.tolist(), "total": p.total}
    # A state does not tell this turn's pumpkins from the others.
    return fields | ({"pumpkins": 0} if p.total else {})


NOTATION = Notation(
    fields={
        "round": "from 1",
        "seat": "whose turn it is, from 1",
        "scores": "pumpkins banked in earlier turns, in seat order",
        "total": "pips rolled in this turn",
        "pumpkins": "earned in this turn, before any are lost for missing the target",
        "dice": "in place of total and pumpkins: this turn's rolls, as in 4,6/2",
    },
    example="round=3 seat=2 scores=17,15 total=8 pumpkins=5",
    read=read,
    write=write,
)


def board(p: Any) -> str:
    pumpkins = f"Pumpkins {text.by_seat(p.score)}"
    if p.round > p.rounds:
        return f"{pumpkins}."
    return f"Round {p.round}. {pumpkins}, with this turn's. Total {p.total} of {p.target}."


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    total = p.total
    if not isinstance(move, str):
        total += sum(move)
        earned = text.counted(p.pay[len(move) - 1], "pumpkin")
        yield f"That earns {earned}, and the total is {total}."
    if total == p.target:
        yield "That is just on the target, so no pumpkins go back."
    elif "turn" in events:
        off, side = abs(total - p.target), "over" if total > p.target else "short of"
        price = p.beyond if total > p.target else p.under
        yield f"Being {off} {side} {p.target} costs {text.counted(off * price, 'pumpkin')}."


# What people look at, and how they play.


def lead(p: Any) -> Any:
    return p.of_seat(p.score, p.seat) - p.of_best_other(p.score, p.seat)


def in_words(p: Any) -> str:
    turn = f"round {p.round.item()}, on a total of {p.total.item()}"
    return turn + (
        f", in seat {p.seat.item() + 1} and {text.lead_in_words(lead(p).item())}"
        if p.players > 1
        else ""
    )


def rolling(dice: Any) -> dict[str, Any]:
    return {action: dice == count for action, count in DICE.items()}


def hold_at(p: Any, total: int) -> dict[str, Any]:
    return {"stop": p.total >= total, **rolling(np.clip(2 * (p.target - p.total) // 7, 1, 3))}


def head_start(p: Any, seat: int) -> bool:
    p.score[seat] += 1
    return True


STRATEGIES: dict[str, Strategy | Imitation] = {
    "never-overshoot": Strategy(
        "rolls as many dice as cannot pass the target, and stops when even one could",
        lambda p, _: rolling(np.minimum((p.target - p.total) // 6, 3)),
    ),
    "hold-at-N": Strategy(
        "rolls as many dice as fit on average, and stops on a total of N or more",
        hold_at,
        usual=lambda game: [max(1, game.target - 3)],
    ),
    "play-for-average": Imitation(
        "plays for the most pumpkins on average, whatever the score",
        {"players": 1, "rounds": 1},
        lambda p, alone: alone.deciding("turn", total=p.total),
    ),
}
_HABITS = {
    "stop": "stop",
    "roll one die": "roll 1",
    "roll two dice": "roll 2",
    "roll three dice": "roll 3",
}


def is_last_turn(p: Any) -> Any:
    return (p.round == p.rounds) & (p.seat == p.players - 1)


CHOICES = [
    Choice(
        "pick dice or stop",
        lambda p: True,
        {"roll one die": "roll 1"} | _HABITS,
        [
            Feature("your total", lambda p: p.total),
            Feature(
                "your lead on stopping now",
                lambda p: (lead(p) - (p.target - p.total) * p.under) * (p.players > 1),
            ),
            Feature("the round", lambda p: p.round),
            Feature(
                "the turns after this one",
                lambda p: (p.rounds - p.round + 1) * p.players - p.seat - 1,
                phrase="the game has {} turn(s) to come",
            ),
            Feature("you sit last", lambda p: p.seat == p.players - 1, "you do not sit last"),
            Feature("this is the game's last turn", is_last_turn, "more turns will follow"),
        ],
        note="Your lead on stopping now counts this turn's pumpkins, less those that you would "
        "lose for falling short.",
    )
]
MECHANICS = {
    "stopping short": ["stop"],
    "rolling one die": ["roll 1"],
    "rolling two dice": ["roll 2"],
    "rolling three dice": ["roll 3"],
}


# The card, the charts and the explorer.


def card(game: rules.Halloween) -> list[Choice]:
    total = Feature("your total of pips", lambda p: p.total, title="your total of pips so far")
    if game.players == 1:
        return [Choice("how many dice?", lambda p: True, _HABITS, columns=total)]

    def place(p: Any) -> Any:
        is_first = p.seat == 0
        return np.where(p.round == p.rounds, 3 - is_first, 1 - is_first)

    def stopping_wins(p: Any) -> Any:
        return (p.total > 0) & (lead(p) > (p.target - p.total) * p.under)

    two, reach = game.players == 2, 2 * _haul(game)
    leads = Feature("your lead", lead, steps=range(-reach, reach))
    rival = "the opponent" if two else "the best other player"
    seats = "you go first", "you go second" if two else "you do not go first"
    early = "1" if game.rounds == 2 else f"1 {'or' if game.rounds == 3 else 'to'} {game.rounds - 1}"
    places = [f"{who} in round {when}" for when in (early, game.rounds) for who in seats]
    wins = "you have rolled, and would still be ahead after giving pumpkins back"
    note = f"Your lead is your pumpkins, with all that this turn has earned, less {rival}'s."
    return [
        Choice(
            "how many dice?",
            lambda p: ~is_last_turn(p),
            _HABITS,
            note=f"{note} Do not take off any that you may have to give back.",
            rows=leads,
            columns=total,
            panels=Feature("your place", place, labels=places),
        ),
        Choice(
            f"the very last turn: you go {'second' if two else 'last'} in round {game.rounds}",
            is_last_turn,
            _HABITS,
            lines=[(Feature(wins, stopping_wins, "stopping does not win"), "stop")],
            rows=leads,
            columns=total,
        ),
    ]


_ROUNDS_ON_A_PAGE = 3
_COLUMNS_ON_A_PAGE = 51


def _haul(game: rules.Halloween) -> int:
    """About what one good turn earns: three dice for every ten pips."""
    return max(game.pay) * math.ceil(game.target / 10)


def _places(players: int) -> dict[str, range]:
    """The seats that share a chart."""
    if players <= 3:
        return {
            name: range(n, n + 1) for n, name in enumerate(["first", "second", "third"][:players])
        }
    return {"first": range(1), "middle": range(1, players - 1), "last": range(players - 1, players)}


def _who(place: str) -> str:
    return f"{'a' if place == 'middle' else 'the'} {place} player"


def charts(game: rules.Halloween) -> list[Layout]:
    players, rounds, target = game.players, game.rounds, game.target
    total = Axis("total", "Total of pips so far", lambda p: p.total, range(target))
    if players == 1:
        return [
            Layout(
                name="dice",
                title="How many dice to roll, for the best average",
                note="The best play depends on the total alone, so all rounds and scores share "
                "this chart.",
                select=lambda p: True,
                columns=total,
                cells="loss",
                close=0.1,
            )
        ]

    reach = max(10, _haul(game) + 7)
    every = math.ceil((2 * reach + 1) / _COLUMNS_ON_A_PAGE)
    reach += -reach % every
    rival = "your opponent's" if players == 2 else "the best other player's"
    leads = Axis(
        "lead",
        f"Your lead: your pumpkins, this turn's included, minus {rival}",
        lead,
        range(-reach, reach + 1),
        every=every,
    )
    needs = Axis(
        "need",
        "Pumpkins you still need to win",
        lambda p: 1 - lead(p),
        range(-min(reach, 1 + target * game.under // 2), reach + 1),
        every=every,
    )
    merged = " The other scores are merged." if players > 2 else ""

    def by_lead(name: str, seats: range, first: int) -> Layout:
        shown = range(first, min(first + _ROUNDS_ON_A_PAGE, rounds + 1))
        return Layout(
            name=f"{name}-player" + (f"-from-round-{first}" if first > 1 else ""),
            title=f"How many dice to roll as {_who(name)}",
            note="Count this turn's pumpkins in your lead, but not yet those you will lose for "
            f"missing {target}.{merged}",
            select=lambda p: np.isin(p.seat, seats),
            panels=[Axis("round", "", lambda p: p.round, shown, [f"Round {n}" for n in shown])],
            rows=total,
            columns=leads,
        )

    pages = range(1, rounds + 1, _ROUNDS_ON_A_PAGE)
    return [
        *(
            by_lead(name, seats, first)
            for name, seats in _places(players).items()
            for first in pages
        ),
        Layout(
            name="last-turn",
            title="The game's last turn: need N to win",
            note=f"N is one more than {rival} pumpkins minus yours, this turn's included. Even "
            f"at 0 or less, the pumpkins lost for missing {target} can cost you the win.{merged}",
            select=lambda p: (p.round == rounds) & (p.seat == players - 1),
            rows=total,
            columns=needs,
        ),
    ]


def views(game: rules.Halloween) -> list[View]:
    players, rounds, target = game.players, game.rounds, game.target
    totals = Dial("Total of pips so far", Dial.spread(0, target - 1, 30))
    if players == 1:
        alone = Dial("Round", [rounds], ["last"])
        note = "Values are for the rest of this turn. The best play is the same in any round."
        solo = "round={} pumpkins=0 total={}".format
        return [View("How many dice", note, [], alone, totals, solo)]

    def position(in_round: int, seat: int, lead: int, total: int) -> str:
        scores = (max(0, lead if place == seat else -lead) for place in range(1, players + 1))
        # The turn's pumpkins are in the scores, and would otherwise be assumed on top.
        listed = ",".join(map(str, scores))
        return f"round={in_round} seat={seat} scores={listed} pumpkins=0 total={total}"

    reach = max(10, _haul(game) + 2)
    return [
        View(
            "How many dice",
            "Only the lead matters. Count this turn's pumpkins in it, but not yet those you will "
            f"lose for missing {target}. A lead or a deficit of over {reach} is left out."
            + (" So are tables where the other players are not level." if players > 2 else ""),
            [Dial("Round", range(1, rounds + 1)), Dial("Your seat", range(1, players + 1))],
            Dial("Your lead", Dial.spread(-reach, reach, 61)),
            totals,
            position,
        )
    ]


# The report.


def _paying(new: tuple[int, ...], old: tuple[int, ...]) -> str:
    each = zip(["one die", "two dice", "three dice"], new, old, strict=True)
    return ", and ".join(
        f"pay {text.counted(now, 'pumpkin')} for rolling {dice}, not {before}"
        for dice, now, before in each
        if now != before
    )


CHANGES: dict[str, Any] = {
    "rounds": "play {new} round(s), not {old}",
    "target": "aim at {new} pip(s), not {old}",
    "pay": _paying,
    "under": "lose {new} pumpkin(s) for each pip short, not {old}",
    "over": "lose {new} pumpkin(s) for each pip over, not {old}",
}


def variants(game: rules.Halloween) -> list[Variant]:
    return [
        Variant("one round only", {"rounds": 1}),
        Variant("two more rounds", {"rounds": game.rounds + 2}),
        Variant("a pip too many costs the same as a pip too few", {"over": game.under}),
    ]


def report_topics(game: rules.Halloween) -> list[topics.Topic]:
    average = topics.Topic(
        "Playing for the average, or to win",
        "The play that earns most pumpkins on average looks only at the total of pips. A player "
        "who wants to win also looks at the score, and takes more risk when behind.",
        [topics.Duel("play-for-average"), topics.Mode({"players": 1}, ["fairness"])],
    )
    return [average] if game.players > 1 else []


# What the solver is told.


def size(game: rules.Halloween) -> float:
    earned = (game.target - 1) * max(pay / dice for dice, pay in enumerate(game.pay, 1)) + max(
        game.pay
    )
    lost = 0.7 * max(17 * game.beyond, (game.target - 1) * game.under)
    # The scores spread by this much a turn, and the leads are one number fewer than the scores.
    spread = 1 + game.rounds * (earned + lost)
    return (
        game.target
        * game.rounds
        * (7 * spread ** (game.players - 1) if game.players > 1 else 1.5 * spread)
    )


def size_for_values(game: rules.Halloween) -> float:
    """A lead has had only so many rounds to grow, and counts only while it can be made up."""
    spread = 0.8 * (game.most_earned + game.most_lost)
    rounds = (min(played, game.rounds + 1 - played) for played in range(1, game.rounds + 1))
    return 14 * game.target * sum((1 + some * spread) ** (game.players - 1) for some in rounds)


class Halloween(rules.Halloween):
    guide = Guide(
        manual=MANUAL,
        events={
            "on-target": "a total lands exactly on the target",
            "beyond": "a total goes past the target",
        },
        actions={"stop": "S", "roll 1": "1", "roll 2": "2", "roll 3": "3"},
        unit="pumpkins",
        head_start=head_start,
        strategies=STRATEGIES,
        choices=CHOICES,
        mechanics=MECHANICS,
        card=card,
        charts=charts,
        views=views,
        variants=variants,
        changes=CHANGES,
        topics=report_topics,
        notation=NOTATION,
        board=board,
        bust="beyond",
        names={
            "score": Spoken("score", "pumpkins, with this turn's"),
            "pumpkins": Spoken("score", "the same"),
            "round": Spoken("round", "from 1"),
            "total": Spoken(
                "total", "this turn's pips; the span ends with the turn", adds_pips=True
            ),
        },
        in_words=in_words,
        commentary=commentary,
        sums=True,
        size=size,
        size_for_values=size_for_values,
        repeats=False,
        canonical_actions={},
    )


GAME = Halloween
