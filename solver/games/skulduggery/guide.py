"""How Skulduggery is typed, told, charted and reported. None of it changes a value."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from oddsmith import (
    RANDOM,
    Axis,
    Choice,
    Dial,
    Feature,
    Guide,
    Layout,
    Manual,
    Notation,
    OddsmithError,
    Setup,
    Spoken,
    Strategy,
    TypedPosition,
    Variant,
    View,
    text,
    topics,
)

from . import rules
from .rules import ALL_DICE, SPECTRE, SPECTRE_SKULLS, YOU

MANUAL = Manual(
    title="Mint Tin Mini Skulduggery",
    summary="Roll spirit dice to reach exactly 15, and spend your skull to spoil a roll.",
    credit="Published by subQuark. Solo rules by Nick Shaw.",
    rules="""\
One face is drawn as the **spirit** number. Everyone starts on 0 with one **skull**, and the
**coin** starts in the tin. A score of exactly 15 wins.

If the coin is out as your turn begins, you may give up your skull to **banish** it to the tin.
Then roll three dice, and settle each roll in this order:

1. **Straight.** 1-2-3 gives a point to whoever is lowest. 4-5-6 takes one from whoever is highest.
2. **Triple.** If you have no skull, you get it back.
3. **Shatter.** You, and then each other player clockwise, may spend a skull to remove one spirit
   die for the rest of the turn.
4. **Collect** 1, 5 or 10 points for one, two or three spirit dice. If that would take you past
   15 you **bust**, and go back to your score before this roll.
5. Anyone now on 15 wins.
6. If you collected, you must roll again with all the dice that are not shattered.
7. If not, your turn ends. A triple that gave no skull back first causes a **coin event**: a coin
   in the tin comes out; a coin that is out goes back, and all scores move one seat clockwise.

In **advanced** mode, a roll of two dice also causes a coin event if it is a pair that is not the
spirit number, or a spirit pair that busts.

**Solo**, you go first against the Spectre, which has three skulls and follows a script.

- On your first roll it shatters a spirit die if you have two or three, or if the one would win.
  On a later roll it shatters one unless it did so on your first roll, or this roll is a triple.
  It never shatters a roll that would bust you, and it acts before you do.
- On its own roll, a triple gives it all three skulls back if it has none. It shatters a die if
  that saves it from a bust. Then, if the coin is out: with no skull it swaps the scores and ends
  its turn; with a skull and the lead, on any roll but its first, it banishes the coin.
  After all that you may shatter.
""",
    rulings=[
        "A bust takes back only that roll. With `bust=turn`, the roller drops to the lower of the "
        "score before the roll and the score at the start of the turn.",
        "The roller has the first chance to shatter.",
        "A skull that comes back on a triple can be spent on the same roll.",
        "A win counts only once the whole roll is settled.",
        "The Spectre looks at the coin after every roll of its own, not only after triples. With "
        "`spectre_banish=any` it may banish after its first roll too.",
        "The Spectre shatters at most one die a roll, but may on several of your later rolls.",
        "The Spectre reclaims, saves itself and looks at the coin in that order, after a straight.",
        "A swap that the Spectre sets off ends its turn, with that roll's spirit dice unscored.",
        "Players who reach 15 together share the win, no score goes below 0, and deals made at "
        "the table bind nobody.",
    ],
)


# Positions, as they are typed and told. One with a roll is typed as things stood before it:
# reading it plays that roll, and the shatters so far, through the game's own rules.


_ROLL_FIELDS = ("decider", "shattered", "by")
_SHATTERING = "offer_shatters"


def read(opening: Any, typed: TypedPosition) -> Any:
    p = _before_the_roll(opening, typed)
    if "roll" in typed:
        return _during_the_roll(p, typed)
    for name in _ROLL_FIELDS:
        if name in typed:
            raise text.impossible(f"{name} belongs to a roll, so give roll= as well")
    return p


def _before_the_roll(opening: Any, typed: TypedPosition) -> Any:
    seats, target, solo = len(opening.score), opening.target, opening.players == 1
    roller = typed.whole("seat", 1, 1, seats) - 1
    scores = typed.wholes("scores", [0] * seats, 0, target)
    if target in scores:
        raise text.finished(f"a player has {target} points")
    full = opening.skulls.tolist()
    if "roll" in typed and "dice" not in typed:
        typed.derive("dice", min(len(typed.faces("roll", 6)) or ALL_DICE, ALL_DICE), "roll")
    if (dice := typed.whole("dice", ALL_DICE, 1, ALL_DICE)) < ALL_DICE:
        typed.fill("skulls", _after_shattering(full, roller, ALL_DICE - dice))
    skulls = typed.wholes("skulls", full, 0, max(full))
    if skulls[YOU] > 1:
        raise text.impossible(
            "only the Spectre holds more than one skull; put yours first in skulls"
        )
    coin_out = typed.word("coin", ["in", "out"]) == "out"
    is_under_way = "roll" in typed or dice < ALL_DICE or not typed.flag("first", True)
    if opening.bust == "turn" and is_under_way and "start" not in typed:
        _require_start(typed, scores[roller])
    if solo and roller == YOU and skulls[SPECTRE] < SPECTRE_SKULLS and dice < ALL_DICE:
        typed.fill("struck", ["no", "yes"])
    start = typed.whole("start", scores[roller], 0, target - 1)
    if start > scores[roller]:
        raise text.impossible(
            f"a turn that goes on has lost no points; start can be 0 to {scores[roller]}"
        )
    # With a roll, struck=yes may describe that very roll.
    struck = typed.flag("struck", False)
    begun = dice < ALL_DICE or start != scores[roller]
    first = typed.flag("first", not begun and (not struck or "roll" in typed))
    if first and (begun or (struck and "roll" not in typed)):
        raise text.impossible(
            "a turn's first roll has three dice, starts from the roller's score and follows no "
            "shatter; say first=no"
        )
    if struck and (not solo or roller != YOU):
        raise text.impossible(
            "struck applies only to your own turn against the Spectre; leave it out"
        )
    typed.note("first", None if first else "no")
    typed.note("struck", "yes" if struck else None)
    typed.note("start", start if opening.bust == "turn" else None)
    table = opening.starting(seat=roller, score=scores, skulls=skulls, coin_out=coin_out)
    if first and "roll" not in typed:
        return table
    return table.rolling("turn", dice=dice, start=start, first=first, struck=struck and not first)


def _require_start(typed: TypedPosition, score: int) -> None:
    """With bust=turn, a bust goes back to a score that nothing else on the table shows."""
    if score and not ("first" in typed and typed.flag("first", False)):
        raise OddsmithError(
            f"with bust=turn, this depends on the roller's score when the turn began: add start=, "
            f"from 0 to {score}; on a turn's first roll it is start={score}"
        )


def _after_shattering(full: list[int], roller: int, dice: int) -> list[tuple[int, ...]]:
    """Each die that is gone took a skull, most likely an opponent's."""
    holders = sorted(
        (seat for seat, skulls in enumerate(full) for _ in range(skulls)),
        key=lambda seat: (seat - roller - 1) % len(full),
    )
    ways = dict.fromkeys(itertools.combinations(holders, dice))
    return [tuple(held - way.count(seat) for seat, held in enumerate(full)) for way in ways]


def _during_the_roll(p: Any, typed: TypedPosition) -> Any:
    seats = len(p.score)
    if len(faces := typed.faces("roll", 6)) != p.dice:
        raise text.impossible(
            f"roll lists {len(faces)} di{'c' * (len(faces) != 1)}e but the roller has "
            f"{p.dice}; give one face for each, as in roll=2,2,5"
        )
    before, moves, p = p, list[Any]([tuple(faces)]), p.after(faces)
    if not (p.within(_SHATTERING) or any(name in typed for name in _ROLL_FIELDS)):
        return typed.play_out(before, *moves)
    if "struck" in typed and typed.flag("struck", False) and not p.struck:
        raise text.impossible("the Spectre does not shatter on this first roll; leave out struck")
    decider = typed.whole("decider", 0, 1, seats) - 1
    by = typed.wholes("by", [1] * typed.length("by"), 1, seats) if "by" in typed else None
    shattered = typed.whole("shattered", len(by or _shatterers(p)), 0, ALL_DICE - 1)
    while p.within(_SHATTERING):
        owed = len(_shatterers(p)) < shattered
        if p.decider == decider or (decider < 0 and not owed):
            break
        moves.append("shatter" if (p.decider + 1 in by if by else owed) else "pass")
        p = p.after(moves[-1])
    if not p.within(_SHATTERING) and decider < 0 and moves.count("shatter") == shattered:
        typed.note("decider", None)
        return typed.play_out(before, *moves)
    if not p.within(_SHATTERING):
        who = f"seat {decider + 1} has no" if decider >= 0 else "nobody has a"
        raise text.impossible(
            f"{who} chance to shatter here, which takes a skull and a spirit die still showing; "
            "give skulls as they were before the roll"
        )
    spent = _shatterers(p)
    if len(spent) != shattered or (by and sorted(by) != spent):
        raise text.impossible(
            f"seat {p.decider + 1} cannot decide after the shatters given; the roller goes "
            "first, then clockwise, and skulls are those from before the roll"
        )
    typed.note("decider", p.decider + 1)
    typed.note("shattered", len(spent) or None)
    typed.note("by", spent if spent and seats > 2 else None)
    return p


def _shatterers(p: Any) -> list[int]:
    return [seat for seat, has in enumerate(p.shattered, 1) if has]


def write(p: Any) -> dict[str, object]:
    spent, mid_roll = _shatterers(p), p.within(_SHATTERING)
    skulls, has_begun = p.skulls + p.shattered, mid_roll or p.is_rolling()
    skulls[p.seat] = 0 if p.reclaimed else skulls[p.seat] + p.banished
    fields: dict[str, object] = {
        "seat": p.seat + 1,
        "scores": (p.score - p.straight).tolist(),
        "skulls": skulls.tolist(),
        "coin": "out" if p.coin_out or p.banished else "in",
        "dice": p.dice if has_begun else ALL_DICE,
    }
    if p.bust == "turn":
        fields["start"] = p.start if has_begun else p.score[p.seat]
    if has_begun and not p.first and (p.players == 1 or not mid_roll):
        fields["first"] = "no"
        if p.struck:
            fields["struck"] = "yes"
    if mid_roll:
        fields |= {"roll": _a_roll_like(p), "decider": p.decider + 1}
    if spent:
        fields["shattered"] = len(spent)
        if p.players > 2:
            fields["by"] = spent
    return fields


def _a_roll_like(p: Any) -> list[int]:
    """The state keeps only what matters about a roll, so any roll with that effect will do."""
    if change := p.straight.sum():
        return [1, 2, 3] if change > 0 else [4, 5, 6]
    others = [5, 6] if p.spirit <= 3 else [1, 2]
    return sorted([p.spirit] * p.spirits + others[: p.dice - p.spirits])


NOTATION = Notation(
    fields={
        "seat": "the roller, from 1; in solo play, 2 is the Spectre",
        "scores": "in seat order, from before the roll",
        "skulls": "in seat order, from before the roll",
        "coin": "in (the tin) or out",
        "dice": "how many the roller has left",
        "roll": "the faces; without it, the position is the moment before a roll",
        "decider": "whose chance it is to shatter; by default the first who has one",
        "shattered": "dice already removed from this roll",
        "by": "the seats that removed them; by default the first who could",
        "first": "no, for a later roll of the turn",
        "start": "the roller's score when the turn began; it matters with bust=turn",
        "struck": "yes, if the Spectre shattered on this turn's first roll",
    },
    example="seat=1 scores=14,9 skulls=1,0 coin=in dice=3 roll=2,2,5",
    read=read,
    write=write,
)


def board(p: Any) -> str:
    left = showing(p)
    return (
        f"Scores {text.by_seat(p.score)}. Skulls {text.by_seat(p.skulls)}. "
        f"The coin is {'out' if p.coin_out else 'in the tin'}."
    ) + (f" Seat {p.seat + 1} has {left} spirit {'die' if left == 1 else 'dice'}." if left else "")


_NEWS = {
    "bust": "That would pass the target: bust, and the roll's points are lost.",
    "coin": "The coin comes out.",
    "swap": "Skulduggery! The coin goes back, and all scores move one seat on.",
}


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    is_roll = not isinstance(move, str)
    if "straight" in events:
        does = "the lowest score gains" if 1 in move else "the highest score loses"
        yield f"A straight: {does} a point."
    if "triple" in events:
        yield "A triple." if p.skulls[p.seat] else "A triple gives the skull back."
    if is_roll:
        spirits = move.count(p.spirit)
        yield f"{['No', 'One', 'Two', 'Three'][spirits]} spirit {'dice' if spirits > 1 else 'die'}."
    if is_roll and "shatter" in events:
        yield "The Spectre shatters a die."
    if "banish" in events:
        yield "The Spectre banishes the coin." if is_roll else "The coin goes back in the tin."
    yield from (words for event, words in _NEWS.items() if event in events)
    if after.is_rolling() and "turn" not in events and move not in ("roll", "banish"):
        dice = f"{after.dice} {'dice' if after.dice > 1 else 'die'}"
        yield f"The score goes to {after.score[p.seat]}, and the turn goes on with {dice}."


def fields(p: Any) -> dict[str, Any]:
    """Give the position in the words that strategy functions and exports use."""
    is_shattering = p.within("offer_shatters")
    has_begun = p.is_rolling() | is_shattering
    return {
        "roller": p.seat,
        "score": p.score,
        "skulls": p.skulls,
        "coin_out": p.coin_out,
        "dice": np.where(has_begun, p.dice - p.shattered.sum(axis=0), ALL_DICE),
        "first_roll": np.where(has_begun, p.first, 1),
        "start": np.where(has_begun, p.start, p.of_seat(p.score, p.seat)) * (p.bust == "turn"),
        "struck": p.struck,
        "showing": showing(p),
        "match": p.match,
        "straight": p.straight,
        "reclaimed": p.reclaimed,
        "shattered": p.shattered,
        "banished": p.banished,
        "decider": np.where(is_shattering, p.decider, 0),
    }


# What people look at, and how they play.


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
    return ", ".join(told + (["the coin is out"] if p.coin_out.item() else []))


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
    Feature("the leading rival's score", _others),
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


# The card and the charts.


def _skull_to_come(p: Any) -> Any:
    is_later = (np.arange(p.players)[:, None] - p.seat) % p.players > p.place
    return (p.skulls * is_later).any(axis=0)


def card(game: rules.Skulduggery) -> list[Choice]:
    def if_so(words: str, holds: Callable[[Any], Any], habit: str) -> tuple[Feature, str]:
        return Feature(words, holds, f"not: {words}"), habit

    rival = {1: "the Spectre", 2: "the opponent"}.get(game.players, "the best other player")
    roller = rival if game.players <= 2 else "the roller"
    yours, theirs = Feature("your score", own_score), Feature(f"{rival}'s score", _others)
    dice = Feature("the spirit dice", showing, phrase="the roll has {} spirit di(c)e")
    counting = "Use the scores after any straight, and before this roll's points."
    keep, held = "keep your skull", _SCORES[-1]
    holds = [f"{rival} has no skull", f"{rival} has a skull"]
    skulls = replace(held, opposite="", labels=holds) if game.players <= 2 else held
    panels = Feature("the coin is out", lambda p: p.coin_out, "the coin is in the tin")
    lines = [
        if_so("the roll would win them the game", lambda p: still_short(p) == 0, "shatter"),
        if_so("the roll would bust them", lambda p: still_short(p) < 0, keep),
    ]
    if game.players > 2:
        # Whoever is asked last has to stop a win, and so the others can keep their skulls.
        later = "a player who is asked after you has a skull"
        panels = Feature(later, _skull_to_come, "nobody after you has a skull")
        lines = [
            if_so(
                "the roll would win, and nobody after you has a skull",
                lambda p: (still_short(p) == 0) & ~_skull_to_come(p),
                "shatter",
            ),
            if_so("it would win or bust", lambda p: still_short(p) <= 0, keep),
        ]
    return [
        Choice(
            f"shatter {roller}'s die?",
            their_roll,
            _SHATTER,
            note=counting,
            lines=lines,
            rows=yours,
            columns=Feature(f"{roller}'s score", rollers_score),
            panels=panels,
            along=dice,
        ),
        Choice(
            "shatter your own die?",
            own_roll,
            _SHATTER,
            note=counting,
            lines=[
                if_so("the roll wins the game", lambda p: still_short(p) == 0, keep),
                if_so(
                    "one spirit die fewer would win", lambda p: still_short(p, 1) == 0, "shatter"
                ),
                if_so("the roll does not bust you", lambda p: still_short(p) > 0, keep),
            ],
            rows=yours,
            columns=theirs,
            panels=replace(dice, steps=[1, ALL_DICE]),
        ),
        Choice(
            "banish the coin?",
            lambda p: p.within("offer_banish"),
            _BANISH,
            rows=yours,
            columns=theirs,
            panels=skulls,
        ),
    ]


_COIN = Axis("coin_out", "", lambda p: p.coin_out, [0, 1], ["coin in the tin", "coin out"])
_SHOWING = Axis(
    "spirit_dice",
    "",
    showing,
    [1, 2, 3],
    ["one spirit die", "two spirit dice", "three spirit dice"],
)


def charts(game: rules.Skulduggery) -> list[Layout]:
    players, target = game.players, game.target
    seats = np.arange(max(players, 2))[:, None]
    rival = {1: "the Spectre", 2: "your opponent"}.get(players, "the best other player")
    roller = rival if players <= 2 else "the roller"

    def rolling(p: Any) -> Any:
        return seats == p.seat

    def waiting(p: Any) -> Any:
        return seats != p.seat

    def most(field: str, among: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda p: (getattr(p, field) * among(p)).max(axis=0)

    def score(name: str, whose: str, among: Callable[[Any], Any], top: int = target) -> Axis:
        label = f"{whose[0].upper()}{whose[1:]} score"
        return Axis(name, label, most("score", among), range(top + 1), every=math.ceil(target / 20))

    def how(merged: str) -> str:
        merged += ", the score at the start of the turn" if game.bust == "turn" else ""
        merged += ", the other scores" if players > 2 else ""
        return (
            "Use the scores after any straight, and count the spirit dice that are still there. "
            f"Merged: {merged}, the dice left, and what has happened so far in this turn."
        )

    def skulls_against(top: int) -> Axis:
        holder = rival if players <= 2 else "anyone else"
        words = [f"{holder} has {n or 'no'} skull{'s' * (n > 1)}" for n in range(top + 1)]
        if top == 1:
            words[1] = f"{holder} has {'skulls' if players == 1 else 'a skull'}"
        read = most("skulls", waiting)
        return Axis(
            "opposing_skulls", "", lambda p: np.minimum(read(p), top), range(top + 1), words
        )

    return [
        Layout(
            name="shatter-theirs",
            title=f"When to shatter {roller}'s die",
            note=how("the skulls held against you"),
            select=their_roll,
            panels=[_SHOWING, _COIN],
            across=2,
            rows=score("score", "your", lambda p: seats == p.decider),
            columns=score("opponent", f"{roller}'s", rolling),
        ),
        Layout(
            name="shatter-own",
            title="When to shatter your own die",
            note=how("the coin" + (", how many skulls the Spectre has" if players == 1 else "")),
            select=own_roll,
            panels=[_SHOWING, skulls_against(1)],
            across=2,
            rows=score("score", "your", rolling),
            columns=score("opponent", f"{rival}'s", waiting),
        ),
        Layout(
            name="banish",
            title="When to banish the coin",
            note="For the start of your turn, when the coin is out and you hold your skull."
            + (" Merged: the other scores." if players > 2 else ""),
            select=lambda p: p.within("offer_banish"),
            panels=[skulls_against(SPECTRE_SKULLS if players == 1 else 1)],
            across=2,
            rows=score("score", "your", rolling, target - 1),
            columns=score("opponent", f"{rival}'s", waiting, target - 1),
        ),
    ]


# The explorer.


def views(game: rules.Skulduggery) -> list[View]:
    spirit, solo = game.spirit, game.players == 1
    one, other = (5, 6) if spirit <= 3 else (1, 2)
    straight = (1, 2, 3) if spirit <= 3 else (4, 5, 6)
    rolls = {
        "one spirit die of three": (spirit, one, other),
        "two spirit dice of three": (spirit, spirit, one),
        "three spirit dice": (spirit,) * 3,
        "a straight with a spirit die in it": straight,
        "one spirit die of two": (spirit, one),
        "two spirit dice of two": (spirit,) * 2,
        "one spirit die alone": (spirit,),
    }
    whose = "The Spectre's" if solo else "Their"
    skulls = Dial(f"{whose} skulls", range(1 + (SPECTRE_SKULLS if solo else 1)))
    dials = [
        skulls,
        Dial.worded("The roll", rolls),
        Dial.worded("The coin", {"in the tin": "in", "out": "out"}),
    ]
    scores = Dial.spread(0, game.target - 1, 20)
    grid = Dial("Your score", scores), Dial(f"{whose} score", scores)
    rest = ",0" * (game.players - 2)
    fixed = " Any further players have no points and no skull." if rest else ""

    def table(held: int, yours: int, theirs: int) -> str:
        return f"scores={yours},{theirs}{rest} skulls=1,{held}{rest}"

    def shatter(seat: int, held: int, roll: tuple[int, ...], coin: str, *points: int) -> str:
        start = f" start={points[seat - 1]}" if game.bust == "turn" else ""
        faces = text.as_typed(roll)
        return f"seat={seat} {table(held, *points)} coin={coin} roll={faces} decider=1{start}"

    if game.bust == "turn":
        fixed += " The roller has not scored yet in this turn."
    before = f"You are seat 1, and hold your skull. Scores are from before the roll.{fixed}"
    before += " Nobody has shattered a die of this roll yet." * (not solo)
    before += " A roll of three dice is the first of its turn." * solo
    return [
        View("Shatter their die?", before, dials, *grid, partial(shatter, 2)),
        View("Shatter your own die?", before, dials, *grid, partial(shatter, 1)),
        View(
            "Banish the coin?",
            f"Your turn begins, the coin is out, and you hold your skull.{fixed}",
            [skulls],
            *grid,
            lambda *place: f"{table(*place)} coin=out",
        ),
    ]


# The report.


_SOLO = {"players": 1}


def _scoring(new: tuple[int, ...], old: tuple[int, ...]) -> str:
    each = zip(["one spirit die", "two spirit dice", "three spirit dice"], new, old, strict=True)
    return ", and ".join(
        f"score {text.counted(now, 'point')} for {dice}, not {before}"
        for dice, now, before in each
        if now != before
    )


CHANGES: dict[str, Any] = {
    "spirit": lambda new, _: f"make the spirit number {new}",
    "advanced": lambda new, _: "play in advanced mode" if new else "play the basic game",
    "bust": "let a bust take back the points of the {new}, not of the {old}",
    "spectre_banish": lambda new, _: (
        f"let the Spectre banish after {'any roll' if new == 'any' else 'later rolls only'}"
    ),
    "target": "play to {new} point(s), not {old}",
    "points": _scoring,
    "banish_price": lambda new, _: "make banishing cost a skull" if new else "make banishing free",
    "banish_gain": lambda new, _: f"give {text.counted(new, 'point')} for banishing the coin",
}


def variants(game: rules.Skulduggery) -> list[Variant]:
    return [
        Variant("a bust takes back the whole turn", {"bust": "turn"}, True),
        Variant("a bust takes back only that roll", {"bust": "roll"}, True),
        Variant(
            "solo, the Spectre may banish after any roll", {"spectre_banish": "any"}, True, _SOLO
        ),
        Variant(
            "solo, the Spectre banishes only after later rolls",
            {"spectre_banish": "later"},
            True,
            _SOLO,
        ),
    ]


def report_topics(game: rules.Skulduggery) -> list[topics.Topic]:
    spirit = topics.Topic(
        "The spirit number",
        "The spirit number matters only through the straight that it is part of: 1-2-3 helps "
        "whoever is lowest, and 4-5-6 hurts whoever is highest.",
        [topics.Draw()],
    )
    other = "the basic game" if game.advanced else "advanced mode"
    advanced = topics.Topic(
        "Advanced mode",
        "In advanced mode a pair on two dice can also move the coin.",
        [
            topics.Comparison(
                other, {"advanced": not game.advanced}, ["fairness", "length", "tension"]
            )
        ],
    )
    spectre = topics.Topic(
        "Solo, against the Spectre",
        "The Spectre has three skulls and follows a script. The player goes first.",
        [topics.Mode(_SOLO, ["fairness", "skill", "rule-of-thumb"])],
    )
    return (
        ([spirit] if game.spirit == RANDOM else [])
        + [advanced]
        + ([spectre] if game.players > 1 else [])
    )


# What the solver is told.


def setups(values: Mapping[str, Any]) -> list[Setup]:
    """The spirit number matters only through which straight it is part of."""
    spirit = values["spirit"]
    chance = Fraction(1, 2) if spirit == RANDOM else Fraction(1)
    # The Spectre's setting is idle at a full table, and should not cost a second solve.
    idle = {} if values["players"] == 1 else {"spectre_banish": "later"}
    return [
        Setup({**values, **idle, "spirit": faces[0]}, chance, name, about)
        for faces, name, about in [
            ((1, 2, 3), "low-spirit", "spirit number 1, 2 or 3"),
            ((4, 5, 6), "high-spirit", "spirit number 4, 5 or 6"),
        ]
        if spirit == RANDOM or spirit in faces
    ]


def size(game: rules.Skulduggery) -> float:
    starts = 1 + game.target / 2 / game.points[0] if game.bust == "turn" else 1
    return (30 if game.players == 1 else 8.4) * (3 * game.target) ** max(game.players, 2) * starts


class Skulduggery(rules.Skulduggery):
    guide = Guide(
        manual=MANUAL,
        events=EVENTS,
        actions={"roll": "R", "banish": "B", "pass": "P", "shatter": "S"},
        strategies=STRATEGIES,
        choices=CHOICES,
        mechanics={"shatter": ["shatter"], "banish": ["banish"]},
        card=card,
        charts=charts,
        views=views,
        variants=variants,
        changes=CHANGES,
        topics=report_topics,
        notation=NOTATION,
        fields=fields,
        board=board,
        names={
            "score": Spoken("score", "points"),
            "skulls": Spoken("skulls", "the skulls held"),
            "coin_out": Spoken("coin_out", "whether the coin is out", bool),
        },
        in_words=in_words,
        commentary=commentary,
        remember=["first", "banished"],
        unspoken=["roll", "pass"],
        spoken=lambda action: "keep your skull" if action == "pass" else action,
        size=size,
        repeats=True,
        setups=setups,
    )


GAME = Skulduggery
