"""Typed positions of Skulduggery.

A position with a roll is typed as things stood before it. Reading one plays that roll, and the
shatters so far, through the game's own step.
"""

from collections.abc import Sequence

from oddsmith.solver.description.model import Model, Notation, Talk, by_seat
from oddsmith.solver.games.skulduggery import state as st
from oddsmith.solver.games.skulduggery.rules import roll_label
from oddsmith.solver.reading.position import Position, finished, impossible
from oddsmith.solver.runtime.arrays import Ints

_ROLL_FIELDS = ("decider", "shattered", "by")


def read(model: Model, position: Position) -> Ints:
    s = _before_the_roll(model, position)
    if "roll" in position:
        return _during_the_roll(model, position, s)
    for name in _ROLL_FIELDS:
        if name in position:
            raise impossible(f"{name} belongs to a roll, so give roll= as well")
    return s


def _before_the_roll(model: Model, position: Position) -> Ints:
    s, seats, target = model.opening(), max(model.seats, 2), model.settings["target"]
    roller = s[st.ROLLER] = position.whole("seat", 1, 1, seats) - 1
    scores = s[st.SCORE :][:seats] = position.wholes("scores", [0] * seats, 0, target)
    if target in scores:
        raise finished(f"a player has {target} points")
    full = s[st.SKULLS :][:seats].tolist()
    skulls = s[st.SKULLS :][:seats] = position.wholes("skulls", full, 0, max(full))
    if skulls[st.YOU] > 1:
        raise impossible("only the Spectre holds more than one skull; put yours first in skulls")
    s[st.COIN_OUT] = position.word("coin", ["in", "out"]) == "out"
    rolled = min(len(position.faces("roll", 6)) or st.ALL_DICE, st.ALL_DICE)
    s[st.DICE] = position.whole("dice", rolled, 1, st.ALL_DICE)

    start = position.whole("start", scores[roller], 0, target - 1)
    # With a roll, struck=yes may describe that very roll.
    struck = position.flag("struck", False)
    begun = s[st.DICE] < st.ALL_DICE or start != scores[roller]
    first = position.flag("first", not begun and (not struck or "roll" in position))
    if first and (begun or (struck and "roll" not in position)):
        raise impossible(
            "a turn's first roll has three dice, starts from the roller's score and follows no "
            "shatter; say first=no"
        )
    if struck and (model.seats > 1 or roller != st.YOU):
        raise impossible("struck applies only to your own turn against the Spectre; leave it out")
    s[st.FIRST_ROLL], s[st.STRUCK] = first, struck and not first
    position.note("first", None if first else "no")
    position.note("struck", "yes" if struck else None)
    position.note("start", None)
    if model.settings["bust"] == "turn":
        s[st.START] = position.note("start", start if first or "start" in position else 0)
    return s


def _during_the_roll(model: Model, position: Position, s: Ints) -> Ints:
    seats = max(model.seats, 2)
    if len(faces := position.faces("roll", 6)) != s[st.DICE]:
        raise impossible(
            f"roll lists {len(faces)} di{'c' * (len(faces) != 1)}e but the roller has "
            f"{s[st.DICE]}; give one face for each, as in roll=2,2,5"
        )
    s = model.follow(model.follow(s, st.ROLL).state, roll_label(tuple(faces))).state
    if s[st.PHASE] != st.SHATTERING:
        spirit = model.settings["spirit"]
        why = "no player can shatter it" if spirit in faces else f"it has no spirit die ({spirit})"
        raise impossible(f"this roll leaves no choice, as {why}; ask about the position after it")
    if "struck" in position and position.flag("struck", False) and not s[st.STRUCK]:
        raise impossible("the Spectre does not shatter on this first roll; leave out struck")

    decider = position.whole("decider", 0, 1, seats) - 1
    by = position.wholes("by", [1] * position.length("by"), 1, seats) if "by" in position else None
    scripted = int(s[st.SHATTERED :][:seats].sum())
    shattered = position.whole("shattered", len(by) if by else scripted, 0, st.ALL_DICE - 1)
    while s[st.PHASE] == st.SHATTERING:
        owed = s[st.SHATTERED :][:seats].sum() < shattered
        if s[st.DECIDER] == decider or (decider < 0 and not owed):
            break
        spends = s[st.DECIDER] + 1 in by if by else owed
        s = model.follow(s, st.SHATTER if spends else st.PASS).state
    if s[st.PHASE] != st.SHATTERING:
        who = f"seat {decider + 1} has no" if decider >= 0 else "nobody has a"
        raise impossible(
            f"{who} chance to shatter here, which takes a skull and a spirit die still showing; "
            "give skulls as they were before the roll"
        )
    spent = _shatterers(model, s)
    if len(spent) != shattered or (by and sorted(by) != spent):
        raise impossible(
            f"seat {s[st.DECIDER] + 1} cannot decide after the shatters given; the roller goes "
            "first, then clockwise, and skulls are those from before the roll"
        )
    position.note("decider", s[st.DECIDER] + 1)
    position.note("shattered", len(spent) or None)
    position.note("by", spent if spent and model.seats > 2 else None)
    return s


def _shatterers(model: Model, s: Ints) -> list[int]:
    return [seat + 1 for seat in range(max(model.seats, 2)) if s[st.SHATTERED + seat]]


def write(model: Model, s: Ints) -> dict[str, object]:
    seats, roller, spent = max(model.seats, 2), s[st.ROLLER], _shatterers(model, s)
    scores = s[st.SCORE :][:seats] - s[st.STRAIGHT :][:seats]
    skulls = s[st.SKULLS :][:seats] + s[st.SHATTERED :][:seats]
    skulls[roller] = 0 if s[st.RECLAIMED] else skulls[roller] + s[st.BANISHED]
    dice, mid_roll = s[st.DICE] + len(spent), s[st.PHASE] == st.SHATTERING
    fields: dict[str, object] = {
        "seat": roller + 1,
        "scores": scores.tolist(),
        "skulls": skulls.tolist(),
        "coin": "out" if s[st.COIN_OUT] or s[st.BANISHED] else "in",
        "dice": dice,
    }
    if model.settings["bust"] == "turn":
        fields["start"] = s[st.START]
    if not s[st.FIRST_ROLL] and (model.seats == 1 or not mid_roll):
        fields["first"] = "no"
        if s[st.STRUCK]:
            fields["struck"] = "yes"
    if mid_roll:
        fields["roll"] = _a_roll_like(model, s, dice, s[st.SHOWING] + len(spent))
        fields["decider"] = s[st.DECIDER] + 1
    if spent:
        fields["shattered"] = len(spent)
        if model.seats > 2:
            fields["by"] = spent
    return fields


def _a_roll_like(model: Model, s: Ints, dice: int, spirit_dice: int) -> list[int]:
    """The state keeps only what matters about a roll, so any roll with that effect will do."""
    if change := s[st.STRAIGHT :][: st.MOST_PLAYERS].sum():
        return [1, 2, 3] if change > 0 else [4, 5, 6]
    spirit = model.settings["spirit"]
    others = [5, 6] if spirit <= 3 else [1, 2]
    return sorted([spirit] * spirit_dice + others[: dice - spirit_dice])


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


def _label(model: Model, s: Ints, faces: Sequence[int]) -> int:
    """The dice may also be run together, as in 225."""
    return roll_label(tuple(int(digit) for face in faces for digit in str(face)))


def _board(model: Model, s: Ints) -> str:
    seats, showing = max(model.seats, 2), s[st.SHOWING]
    return (
        f"Scores {by_seat(s[st.SCORE :][:seats])}. Skulls {by_seat(s[st.SKULLS :][:seats])}. "
        f"The coin is {'out' if s[st.COIN_OUT] else 'in the tin'}."
        + f" Seat {s[st.ROLLER] + 1} has {showing} spirit di{'c' * int(showing > 1)}e."
        * bool(showing)
    )


TALK = Talk(
    dice=lambda model, s: s[st.DICE],
    label=_label,
    faces=lambda model, label: [int(digit) for digit in str(label)],
    unspoken=[st.ROLL, st.PASS],
    board=_board,
)
