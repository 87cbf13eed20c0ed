"""Typed positions of Skulduggery.

A position with a roll is typed as things stood before it. Reading one plays that roll, and the
shatters so far, through the game's own rules.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from oddsmith import Notation
from oddsmith.solver.compiled.positions import play_out
from oddsmith.solver.games.skulduggery.rules import ALL_DICE, SPECTRE, SPECTRE_SKULLS, YOU
from oddsmith.solver.games.skulduggery.traits import showing
from oddsmith.solver.reading.position import Position, by_seat, finished, impossible
from oddsmith.solver.runtime.errors import OddsmithError

_ROLL_FIELDS = ("decider", "shattered", "by")
_SHATTERING = "offer_shatters"


def read(opening: Any, typed: Position) -> Any:
    p = _before_the_roll(opening, typed)
    if "roll" in typed:
        return _during_the_roll(p, typed)
    for name in _ROLL_FIELDS:
        if name in typed:
            raise impossible(f"{name} belongs to a roll, so give roll= as well")
    return p


def _before_the_roll(opening: Any, typed: Position) -> Any:
    seats, target, solo = len(opening.score), opening.target, opening.players == 1
    roller = typed.whole("seat", 1, 1, seats) - 1
    scores = typed.wholes("scores", [0] * seats, 0, target)
    if target in scores:
        raise finished(f"a player has {target} points")
    full = opening.skulls.tolist()
    if "roll" in typed and "dice" not in typed:
        typed.derive("dice", min(len(typed.faces("roll", 6)) or ALL_DICE, ALL_DICE), "roll")
    if (dice := typed.whole("dice", ALL_DICE, 1, ALL_DICE)) < ALL_DICE:
        typed.fill("skulls", _after_shattering(full, roller, ALL_DICE - dice))
    skulls = typed.wholes("skulls", full, 0, max(full))
    if skulls[YOU] > 1:
        raise impossible("only the Spectre holds more than one skull; put yours first in skulls")
    coin_out = typed.word("coin", ["in", "out"]) == "out"
    is_under_way = "roll" in typed or dice < ALL_DICE or not typed.flag("first", True)
    if opening.bust == "turn" and is_under_way and "start" not in typed:
        _require_start(typed, scores[roller])
    if solo and roller == YOU and skulls[SPECTRE] < SPECTRE_SKULLS and dice < ALL_DICE:
        typed.fill("struck", ["no", "yes"])
    start = typed.whole("start", scores[roller], 0, target - 1)
    if start > scores[roller]:
        raise impossible(
            f"a turn that goes on has lost no points; start can be 0 to {scores[roller]}"
        )
    # With a roll, struck=yes may describe that very roll.
    struck = typed.flag("struck", False)
    begun = dice < ALL_DICE or start != scores[roller]
    first = typed.flag("first", not begun and (not struck or "roll" in typed))
    if first and (begun or (struck and "roll" not in typed)):
        raise impossible(
            "a turn's first roll has three dice, starts from the roller's score and follows no "
            "shatter; say first=no"
        )
    if struck and (not solo or roller != YOU):
        raise impossible("struck applies only to your own turn against the Spectre; leave it out")
    typed.note("first", None if first else "no")
    typed.note("struck", "yes" if struck else None)
    typed.note("start", start if opening.bust == "turn" else None)
    table = opening.starting(seat=roller, score=scores, skulls=skulls, coin_out=coin_out)
    if first and "roll" not in typed:
        return table
    return table.rolling("turn", dice=dice, start=start, first=first, struck=struck and not first)


def _require_start(typed: Position, score: int) -> None:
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


def _during_the_roll(p: Any, typed: Position) -> Any:
    seats = len(p.score)
    if len(faces := typed.faces("roll", 6)) != p.dice:
        raise impossible(
            f"roll lists {len(faces)} di{'c' * (len(faces) != 1)}e but the roller has "
            f"{p.dice}; give one face for each, as in roll=2,2,5"
        )
    before, moves, p = p, list[Any]([tuple(faces)]), p.after(faces)
    if not (p.within(_SHATTERING) or any(name in typed for name in _ROLL_FIELDS)):
        return play_out(typed, before, *moves)
    if "struck" in typed and typed.flag("struck", False) and not p.struck:
        raise impossible("the Spectre does not shatter on this first roll; leave out struck")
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
        return play_out(typed, before, *moves)
    if not p.within(_SHATTERING):
        who = f"seat {decider + 1} has no" if decider >= 0 else "nobody has a"
        raise impossible(
            f"{who} chance to shatter here, which takes a skull and a spirit die still showing; "
            "give skulls as they were before the roll"
        )
    spent = _shatterers(p)
    if len(spent) != shattered or (by and sorted(by) != spent):
        raise impossible(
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
        f"Scores {by_seat(p.score)}. Skulls {by_seat(p.skulls)}. "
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
