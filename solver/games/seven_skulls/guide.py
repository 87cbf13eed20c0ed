"""The words, the slang and the simple strategies of Seven Skulls."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from oddsmith import Choice, Feature, Guide, Manual, Match, Secrets, Strategy, Term, Variant, text
from oddsmith.solver.games.seven_skulls import hands
from oddsmith.solver.games.seven_skulls.card import (
    HIGHER,
    IS_SECOND,
    LOWER,
    boldest,
    card,
    has_dog,
    is_rolled,
)
from oddsmith.solver.games.seven_skulls.rules import ANTE, SECOND_COIN, Dice, SevenSkulls, score
from oddsmith.topics import Mode, Shown, Topic

History = Sequence[tuple[int, str]]
_PAY, _CALL, _BET, _BET_MOST, _RAISE = 0.25, 0.6, 0.65, 0.8, 0.95

MANUAL = Manual(
    title="Seven Skulls",
    summary="Bet on two hidden dice and three common ones, much as in poker.",
    credit="From a post of 2008 on the blog Black Sands of Semferia.",
    rules="""\
Both players put a coin in the pot and roll two twelve-sided dice, the **skulls**, in secret. Each
in turn must **pay** one more coin or **drop**, which gives the pot away. Three common dice are then
rolled for both to see, and there is one round of betting.

- With nothing to call, **check**, or **bet** 1, 2 or 3.
- Facing a bet or a raise, **drop**, **call**, or **raise** by once, twice or three times as much.

After a call or two checks, the better score takes the pot, and equal scores split it. Your score
comes from your two dice and the common three. It is normally the highest three of them, but three
of a kind always score as three of the next face up. Scores are compared by their **lowest** die
first, then by the middle one, then by the highest.

A **match** goes on, with the players taking turns to be first, until one has all the coins.

Slang, which positions and questions may use: an **ettin** is a private pair, and the **Big Ettin**
is 12-12. A **dog** is three of a kind, and the **Big Dog** is three of the highest common face.
A **goblin** is a low die and a **dragon** a high one. An **axe** is two private dice far apart.
""",
    rulings=[
        "The first player pays or drops first, in the open. After a drop nobody pays more.",
        "A player may check, and may raise after checking.",
        "A raise is measured against the last bet or raise. Only the coins limit their number.",
        "Nobody puts in more than the shorter stack. Larger bets and raises are cut down to "
        "it. With 1 coin the hand is shown down at once, and with 2 there is no betting.",
        "Three 12s score 13-13-13. Four or five of a kind count as three.",
        "Goblins are the lowest third of the faces (1 to 4) and dragons the highest (9 to "
        "12). An axe's dice differ by two thirds of the faces (8) or more.",
    ],
    actions="pay, drop, check, bet1, bet2..., call, raise1, raise2... "
    "(the coins bet, or added on top of the call)",
    aliases=["sevenskulls", "7 skulls"],
)
CHANGES: dict[str, Any] = {
    "coins": lambda new, _: (
        f"start with {new[0]} coins each"
        if new[0] == new[1]
        else f"start with {new[0]} coins against {new[1]}"
    ),
    "goal": "play a {new}, not a {old}",
    "sides": "roll dice with {new} sides, not {old}",
    "max_bet": "allow bets of up to {new}, not {old}",
}


def _paid(history: History) -> list[int]:
    """Return what each seat has put in the pot."""
    paid = [ANTE, ANTE]
    for seat, action in history:
        more = int(action.lstrip("abcdefghijklmnopqrstuvwxyz") or 0)
        paid[seat] = {"drop": paid[seat], "pay": SECOND_COIN}.get(action, max(paid) + more)
    return paid


def _share(seat: int, history: History, winner: int | None, showdown: bool) -> Fraction:
    if history and history[-1][1] == "drop":
        return Fraction(history[-1][0] != seat)
    return showdown * (Fraction(1, 2) if winner is None else Fraction(winner == seat))


def _points(seat: int, history: History, winner: int | None, showdown: bool) -> Fraction:
    return _share(seat, history, winner, showdown) * sum(_paid(history)) - _paid(history)[seat]


def terms(game: Any) -> dict[str, Term]:
    """Return the slang, and the names for what a hand's betting comes to."""
    sides, words = game.sides, hands.faces(game)

    def is_costly(hand: Dice, common: Dice) -> bool:
        usual, plain = (hands.equities(sides, common, way) for way in (score, hands.without_dogs))
        return hands.is_dog(hand, common) and usual[hand] < plain[hand]

    return {
        "big_dog": Term("you have three of the highest common face", hands.is_big_dog),
        "dog": Term("you have three of a kind", hands.is_dog),
        "big_ettin": Term("you have the highest pair", lambda hand: hand[0] == sides),
        "ettin": Term("you have a private pair", lambda hand: hand[0] == hand[1]),
        "axe": Term("you have two dice far apart", lambda hand: hands.is_axe(sides, hand)),
        "dragon": Term("you have at least one high die", lambda hand: words["dragon"](hand[1])),
        "goblin": Term("you have at least one low die", lambda hand: words["goblin"](hand[0])),
        "common_dog": Term(
            "the common dice are three of a kind", lambda common: common[0] == common[2]
        ),
        "worse_dog": Term(
            "your dog scores less than your three highest dice would",
            lambda hand, common: score(hand, common) < hands.without_dogs(hand, common),
        ),
        "costly_dog": Term("you have a dog, but more equity if no dogs counted", is_costly),
        "pot": Term(
            "the pot, with any bet that is not called", lambda history: sum(_paid(history))
        ),
        "share": Term("a seat's part of the pot", _share),
        "points": Term("the coins that a seat gains", _points),
        "over": Term(
            "the hand has ended",
            lambda history, showdown: showdown or any(move == "drop" for _, move in history),
        ),
    }


def _pot(p: Any) -> Any:
    return 2 * p.stake + p.to_call if is_rolled(p).any() else 2 * ANTE + _owed(p)


def _owed(p: Any) -> Any:
    return p.to_call if is_rolled(p).any() else 1 * (p.decider != p.seat)


def fields(p: Any) -> dict[str, Any]:
    """Return what a strategy function sees. The first player is decider 0."""
    dice = {"hand": p.hand[::-1], "common": p.common[::-1], "strength": p.strength}
    return dice | {"decider": p.decider ^ p.seat, "pot": _pot(p), "to_call": _owed(p)}


def board(p: Any) -> str:
    """Say how the coins stand."""
    pot, owed = int(_pot(p)), int(_owed(p))
    left = [
        p.stack[seat] - (pot + (-owed if seat == p.decider else owed)) // 2 for seat in range(2)
    ]
    return f"Coins {text.by_seat(left)}. Pot {pot}{f', {owed} to call' * bool(owed)}."


def _by_strength(p: Any, _: int) -> dict[str, Any]:
    most = {
        action: p.strength >= (_RAISE if "raise" in action else _BET_MOST)
        for action in boldest(p)[:1]
    }
    least = {"bet1": p.strength >= _BET, "call": p.strength >= _CALL, "pay": p.strength >= _PAY}
    return most | least


STRATEGIES = {
    "always-call": Strategy(
        "always pays, never bets, and calls everything", lambda p, _: ["pay", "call", "check"]
    ),
    "bet-by-strength": Strategy(
        "goes by its equity against a random hand: "
        f"pays from {_PAY:.0%}, calls from {_CALL:.0%}, bets least from {_BET:.0%} "
        f"and most from {_BET_MOST:.0%}, raises most from {_RAISE:.0%}",
        _by_strength,
    ),
}
_ON_THE_ROLL = [
    HIGHER,
    LOWER,
    Feature(
        "",
        lambda p: (p.hand > p.common[1]).sum(axis=0),
        phrase="you have {} di(c)e above the middle common die",
    ),
    Feature(
        "",
        lambda p: (p.hand > p.common[2]).sum(axis=0),
        phrase="you have {} di(c)e above all the common dice",
    ),
    Feature("you have a dog", lambda p: has_dog(p.hand, p.common), "you have no dog"),
    Feature(
        "the common dice are a dog",
        lambda p: p.common[0] == p.common[2],
        "the common dice are no dog",
    ),
    IS_SECOND,
    Feature("the amount to call", lambda p: p.to_call),
]
_BEFORE_THE_ROLL = [
    HIGHER,
    Feature("the sum of your dice", lambda p: p.hand.sum(axis=0)),
    Feature("you have an ettin", lambda p: p.hand[0] == p.hand[1], "you have no ettin"),
    IS_SECOND,
]
CHOICES = [
    Choice(
        "answering",
        lambda p: p.can_call,
        {"call": "call", "drop": "drop", "raise the most": boldest},
        _ON_THE_ROLL,
        "facing a bet or raise",
    ),
    Choice(
        "opening",
        lambda p: p.can_check,
        {"check": "check", "bet the least": "bet1", "bet the most": boldest},
        _ON_THE_ROLL,
        "with nothing to call",
    ),
    Choice(
        "paying",
        lambda p: p.can_pay,
        {"pay": "pay", "drop": "drop"},
        _BEFORE_THE_ROLL,
        "before the roll",
    ),
]


def variants(game: Any) -> list[Variant]:
    """Return the other ways to play that the report tries."""
    coins = min(game.coins)
    shorter = sorted({min(coins, 2), min(coins, 5)}, reverse=True)
    return [
        Variant("bets and raises of one size only", {"max_bet": 1}),
        *(
            Variant(f"stacks of {n}" + (", so no betting" if n == 2 else ""), {"coins": (n, n)})
            for n in shorter
            if n < coins
        ),
    ]


def topics(game: Any) -> list[Topic]:
    """Return what is particular to the report."""
    match = Topic(
        "A whole match",
        "In a match the players take turns to be first, until one has all the coins. Seat 1 is "
        "first in the first hand.",
        [Mode({"goal": "match"}, [], ["chance"])],
    )
    return [
        Topic(
            "The hands",
            "Scores are compared by their lowest die, and three of a kind count as the next face "
            "up, so a hand is not always as good as it looks.",
            [Shown("equity"), Shown("hand-against-hand"), Shown("ranking")],
        ),
        Topic(
            "Position",
            "The first player pays first and bets first, and the second always knows what the "
            "first has done.",
            [Shown("pay")],
        ),
        Topic(
            "Bluffs",
            "A bluff is a bet or raise with a hand that is behind those the other may hold by "
            "then. A player who never bluffed would be easy to read.",
            [Shown("bluffs"), Shown("by-strength")],
        ),
        *([match] if game.aim == "hand" else []),
    ]


class Game(SevenSkulls):
    """This is Seven Skulls with its guide."""

    guide = Guide(
        manual=MANUAL,
        standing=lambda p: p.stack,
        unit="coins",
        secrets=Secrets(
            terms=terms,
            faces=hands.faces,
            synonyms={"fold": "drop", "tie": "split", "coins": "points"},
            nickname=hands.nickname,
            charted=lambda game: (
                f"common={text.as_typed([max(1, n * game.sides // 12) for n in (11, 7, 5)])}"
            ),
            match=Match({"goal": "hand"}, {"goal": "match"}),
        ),
        strategies=STRATEGIES,
        mechanics={
            "betting": lambda action: "bet" in action,
            "raising": lambda action: "raise" in action,
        },
        choices=CHOICES,
        card=card,
        fields=fields,
        board=board,
        variants=variants,
        topics=topics,
        changes=CHANGES,
    )


GAME = Game
