"""Typed positions of Säbel & Schädel, which name the islands by the user's own numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from oddsmith import Notation, OddsmithError
from oddsmith.solver.compiled.positions import play_out
from oddsmith.solver.description.settings import RANDOM
from oddsmith.solver.games.saebel import rings
from oddsmith.solver.games.saebel.rules import ENOUGH, ISLANDS, LETTERS
from oddsmith.solver.games.saebel.traits import on_six
from oddsmith.solver.reading import parsing
from oddsmith.solver.reading.position import Position, by_seat, finished, impossible, written
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import counted, either, quote

_PILES = "hands", "islands", "six"


def _spelled(pile: Ints) -> str:
    return "".join(LETTERS[colour] * tokens for colour, tokens in enumerate(pile)) or "-"


def _piles(typed: Position, name: str, default: Ints) -> Ints:
    words = typed.parts(name, [_spelled(pile) for pile in default])
    if len(words) != len(default):
        raise OddsmithError(
            f"{name} needs {len(default)} with commas between them, not {len(words)}: write - for "
            "one that is empty"
        )
    colours = LETTERS[: default.shape[1]]
    for word in words:
        if word != "-" and word.strip(colours):
            raise OddsmithError(
                f"cannot read {quote(word)} in {name}: write a letter ({either(colours)}) for each "
                "token, or - for none"
            )
    return np.array([[word.count(colour) for colour in colours] for word in words])


def read(opening: Any, typed: Position) -> Any:
    if [*typed] == ["points"]:
        typed.fill("seat", range(1, opening.players + 1), is_drawn=True)
    players, seat = opening.players, typed.whole("seat", 1, 1, opening.players) - 1
    p = _with_tokens(_in_the_series(opening.starting(seat=seat), typed), typed)
    untouched = np.array_equal(p.hands, opening.hands)
    # In a championship either seat may have started, and the board shows whether the mover did.
    off_hand = players * p.tokens - p.hands.sum()
    turns_taken = min(off_hand, players - 1) if p.championship else seat
    if p.championship and not untouched:
        turns_taken = max(turns_taken, 1)
    first_round = typed.whole("round", 1 if untouched and not turns_taken else 2, 1, 10**6) == 1
    p = p.starting(single_rolls=players - turns_taken if first_round else 0)
    if "placed" in typed and typed.flag("placed", False):
        if "roll" in typed:
            raise impossible(
                "give roll= to ask which colour, or placed=yes to ask about rolling on"
            )
        if not off_hand:
            raise impossible("placed=yes needs a token on the board; give hands and islands too")
        if first_round:
            raise impossible("in the first round a turn is one roll; say round=2 for a later one")
        return p.deciding("turn")
    if "roll" not in typed:
        return p
    face = _numbers(typed).index(typed.whole("roll", 1, 1, 6)) + 1
    return after if (after := p.after([face])).rolled else play_out(typed, p, (face,))


def _numbers(typed: Position) -> list[int]:
    """What the table calls each island."""
    faces_as = {} if "ring" in typed else typed.faces_as
    return [faces_as.get(face, face) for face in range(1, 7)]


def _in_the_series(p: Any, typed: Position) -> Any:
    if not p.is_series:
        if "ring" in typed:
            raise impossible(f"the ring is a setting here; give it as --set ring={rings.EXAMPLE}")
        return p
    points = typed.wholes("points", [0] * p.players, 0, 99)
    if max(points) >= ENOUGH and points.count(max(points)) == 1:
        raise finished(f"a player leads alone with {ENOUGH} or more points")
    if "ring" not in typed:
        return p.starting(points=points)
    if (ring := typed.note("ring", rings.parse(typed.text("ring")))) in (RANDOM, rings.NO_RING):
        raise impossible(f"ring lists the coasters as they lie, as in {rings.EXAMPLE}")
    return p.starting(points=points, later_ring=1 + list(rings.classes()).index(rings.shape(ring)))


def _ring(p: Any) -> str:
    return list(rings.classes().values())[p.later_ring - 1][0] if p.later_ring else p.ring


def _with_tokens(p: Any, typed: Position) -> Any:
    is_counted = any(letter.isdecimal() for name in _PILES for letter in typed.text(name))
    if is_counted:
        held, lying = _counted(p, typed)
    else:
        held, lying = _piles(typed, "hands", p.hands), _piles(typed, "islands", p.islands)
    numbers = _numbers(typed)
    lying = lying[[number - 1 for number in numbers[:ISLANDS]]]
    if not held.sum(axis=1).all():
        raise finished("a player holds no tokens")
    islands = rings.islands(rings.parse(typed.text("ring")) if "ring" in typed else p.ring)
    for island in islands:
        if lying[island.number - 1].sum() > island.limit:
            raise impossible(
                f"island {numbers[island.number - 1]} holds at most {island.limit} on this ring; "
                "list islands by their numbers, 1 to 5"
            )
    p = p.starting(hands=held, islands=[lying[island.number - 1] for island in islands])
    if is_counted:
        return p
    # Island 6 holds the rest, so it may be left out.
    rest = on_six(p)
    (six,) = _piles(typed, "six", np.maximum(rest, 0)[None])
    for colour in np.flatnonzero(six != rest):
        missing = [name for name in ("hands", "islands") if name not in typed]
        fix = f"give {missing[0]} too" if missing else "count them again"
        raise impossible(
            f"there are {p.tokens} tokens of colour {LETTERS[colour]}, but hands, islands and six "
            f"show {p.tokens - rest[colour] + six[colour]}; {fix}"
        )
    return p


def _counted(p: Any, typed: Position) -> tuple[Ints, Ints]:
    """Hands are of their owners' colours as far as they can be, and the others are well mixed."""
    every, seats = p.players * p.tokens, range(p.players)
    sizes = typed.wholes("hands", [p.tokens] * p.players, 0, every)
    piles = [word.replace("-", "0") for word in typed.parts("islands", ["0"] * ISLANDS)]
    on_islands = parsing.wholes("islands", ",".join(piles), ISLANDS, 0, ISLANDS)
    if (rest := every - sum(sizes) - sum(on_islands)) < 0:
        raise impossible(f"the game has {every} tokens, not {every - rest}; count them again")
    typed.derive("six", rest, "the count of the hands and islands")
    typed.note("six", rest)
    held, lying = np.diag(np.minimum(sizes, p.tokens)), np.zeros((ISLANDS, p.players), int)
    for pile, size in zip([*held, *lying], [*sizes, *on_islands], strict=True):
        while pile.sum() < size:
            pile[min(seats, key=(held.sum(axis=0) + lying.sum(axis=0)).__getitem__)] += 1
    if p.ring != rings.NO_RING and sum(sizes) < every:
        colours = {"hands": [*map(_spelled, held)], "islands": [*map(_spelled, lying)]}
        typed.remarks.append(
            f"Colours matter by the Saber, and are taken to be {written(colours)}: give them as "
            "letters if they are not."
        )
    return held, lying


def write(p: Any) -> dict[str, object]:
    places = p.layouts[p.later_ring].places
    fields: dict[str, object] = {
        "seat": p.seat + 1,
        "hands": [_spelled(hand) for hand in p.hands],
        "islands": [_spelled(p.islands[place]) for place in places[:ISLANDS]],
        "six": _spelled(on_six(p)),
        "round": 1 if p.single_rolls else 2,
    }
    if p.rolled:
        fields["roll"] = 1 + places.index(p.rolled - 1)
    elif p.is_deciding():
        fields["placed"] = "yes"
    if p.is_series:
        fields["points"] = p.points.tolist()
    if p.later_ring:
        fields["ring"] = _ring(p)
    return fields


NOTATION = Notation(
    fields={
        "seat": "whose turn it is, from 1",
        "hands": "in seat order; a letter for each token (a is seat 1's colour), or counts",
        "islands": "the tokens on islands 1 to 5, by number; - for none; counts, if the hands are",
        "six": "the tokens on island 6; by default, all the rest",
        "round": "1 for the first round, which is the default only at the opening",
        "roll": "the face just rolled, to ask which colour to place",
        "placed": "yes, to ask whether to roll on",
        "points": "in a championship, the victory points before this match",
        "ring": "in a championship of three or more, this match's ring if it is not the first's",
    },
    example="seat=1 hands=aab,bbb islands=a,-,-,b,- six=aaab roll=3",
    read=read,
    write=write,
)


def board(p: Any) -> str:
    piles = zip(rings.islands(p.ring), p.islands, strict=True)
    islands = [
        f"{island.number}{'†' * island.by_saber} [{_spelled(pile).strip('-'):.<{island.limit}}]"
        for island, pile in sorted(piles, key=lambda pair: pair[0].number)
    ]
    legend = "" if p.ring == rings.NO_RING else "  († is by the Saber)"
    hands = by_seat(_spelled(hand) for hand in p.hands)
    return f"Hands {hands}. Islands {'  '.join(islands)}  6 {_spelled(on_six(p))}{legend}"


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    if "take" in events:
        taken = counted(after.hands[p.seat].sum() - p.hands[p.seat].sum(), "token")
        raided = on_six(p).sum() - on_six(after).sum()
        saber = f", {raided} of them from island 6 by the Saber" * ("raid" in events)
        yield f"That island is full, so the roller takes {taken}{saber}."
    elif p.rolled:
        yield f"The token is placed, which leaves {after.hands[p.seat].sum()} in hand."
