"""Typed positions of Säbel & Schädel, which name the islands by the user's own numbers."""

from collections.abc import Sequence

import numpy as np

from oddsmith.solver.description.model import Model, Notation, Talk, by_seat
from oddsmith.solver.description.settings import RANDOM
from oddsmith.solver.games.saebel import rings
from oddsmith.solver.games.saebel import rules as r
from oddsmith.solver.jit.fingerprint import plain
from oddsmith.solver.reading.position import Position, finished, impossible
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, either, quote

LETTERS = "abcde"


def hands(model: Model, s: Ints) -> Ints:
    """A view of the state, by seat and colour."""
    return s[r.HAND : r.ISLAND].reshape(-1, r.COLOURS)[: model.seats, : model.seats]


def _islands(model: Model, s: Ints) -> Ints:
    return s[r.ISLAND : r.PHASE].reshape(-1, r.COLOURS)[:, : model.seats]


def _on_six(model: Model, s: Ints) -> Ints:
    return model.settings["tokens"] - hands(model, s).sum(axis=0) - _islands(model, s).sum(axis=0)


def _spelled(pile: Ints) -> str:
    return "".join(LETTERS[colour] * tokens for colour, tokens in enumerate(pile)) or "-"


def _piles(model: Model, position: Position, name: str, default: Ints) -> Ints:
    words = position.parts(name, [_spelled(pile) for pile in default])
    if len(words) != len(default):
        raise OddsmithError(
            f"{name} needs {len(default)} with commas between them, not {len(words)}: write - for "
            "one that is empty"
        )
    colours = LETTERS[: model.seats]
    for word in words:
        if word != "-" and word.strip(colours):
            raise OddsmithError(
                f"cannot read {quote(word)} in {name}: write a letter ({either(colours)}) for each "
                "token, or - for none"
            )
    return np.array([[word.count(colour) for colour in colours] for word in words])


def read(model: Model, position: Position) -> Ints:
    s = model.opening()
    seat = s[r.SEAT] = position.whole("seat", 1, 1, model.seats) - 1
    ring = _read_the_series(model, position, s)
    _lay_out_tokens(model, position, ring, s)
    untouched = np.array_equal(s[r.HAND : r.PHASE], model.opening()[r.HAND : r.PHASE])
    # In a championship either seat may have started, and the board shows whether the mover did.
    off_hand = model.seats * model.settings["tokens"] - hands(model, s).sum()
    turns_taken = min(off_hand, model.seats - 1) if model.settings["championship"] else seat
    if model.settings["championship"] and not untouched:
        turns_taken = max(turns_taken, 1)
    first_round = position.whole("round", 1 if untouched and not turns_taken else 2, 1, 10**6) == 1
    s[r.SINGLE_ROLLS] = model.seats - turns_taken if first_round else 0

    if "placed" in position and position.flag("placed", False):
        if "roll" in position:
            raise impossible(
                "give roll= to ask which colour, or placed=yes to ask about rolling on"
            )
        if hands(model, s).sum() == model.seats * model.settings["tokens"]:
            raise impossible("placed=yes needs a token on the board; give hands and islands too")
        if first_round:
            raise impossible("in the first round a turn is one roll; say round=2 for a later one")
        s[r.PHASE] = r.PLACED
    elif "roll" in position:
        face = position.whole("roll", 1, 1, 6)
        s = model.follow(model.follow(s, r.ROLL).state, _numbers(ring).index(face)).state
        if s[r.PHASE] != r.PLACING:
            raise impossible(
                f"island {face} is full, so this roll takes its tokens and leaves no choice; ask "
                "about the next player's position"
            )
    return s


def _read_the_series(model: Model, position: Position, s: Ints) -> str:
    """Returns the ring of the match in hand."""
    s[r.PHASE], ring = r.READY, model.settings["ring"]
    if not model.rules[r.SERIES]:
        if "ring" in position:
            raise impossible(f"the ring is a setting here; give it as --set ring={rings.EXAMPLE}")
        return ring
    s[r.POINTS :][: model.seats] = position.wholes("points", [0] * model.seats, 0, 99)
    if plain(r.champion)(model.rules, s) >= 0:
        raise finished(f"a player leads alone with {r.ENOUGH} or more points")
    if "ring" in position:
        ring = position.note("ring", rings.parse(position.text("ring")))
        if ring in (RANDOM, rings.NO_RING):
            raise impossible(f"ring lists the coasters as they lie, as in {rings.EXAMPLE}")
        s[r.RING] = 1 + list(rings.classes()).index(rings.shape(ring))
    return ring


def _ring(model: Model, s: Ints) -> str:
    return list(rings.classes().values())[s[r.RING] - 1][0] if s[r.RING] else model.settings["ring"]


def _lay_out_tokens(model: Model, position: Position, ring: str, s: Ints) -> None:
    tokens = model.settings["tokens"]
    held = _piles(model, position, "hands", hands(model, s))
    lying = _piles(model, position, "islands", _islands(model, s))
    if not held.sum(axis=1).all():
        raise finished("a player holds no tokens")
    for place, island in enumerate(rings.islands(ring)):
        if lying[island.number - 1].sum() > island.limit:
            raise impossible(
                f"island {island.number} holds at most {island.limit} on this ring; list islands "
                "by their numbers, 1 to 5"
            )
        _islands(model, s)[place] = lying[island.number - 1]
    hands(model, s)[:] = held
    # Island 6 holds the rest, so it may be left out.
    rest = _on_six(model, s)
    (six,) = _piles(model, position, "six", np.maximum(rest, 0)[None])
    for colour in np.flatnonzero(six != rest):
        missing = [name for name in ("hands", "islands") if name not in position]
        fix = f"give {missing[0]} too" if missing else "count them again"
        raise impossible(
            f"there are {tokens} tokens of colour {LETTERS[colour]}, but hands, islands and six "
            f"show {tokens - rest[colour] + six[colour]}; {fix}"
        )


def _numbers(ring: str) -> list[int]:
    """The number of each island, in the order of the state."""
    return [island.number for island in rings.islands(ring)] + [6]


def write(model: Model, s: Ints) -> dict[str, object]:
    numbers = _numbers(_ring(model, s))
    fields: dict[str, object] = {
        "seat": s[r.SEAT] + 1,
        "hands": [_spelled(hand) for hand in hands(model, s)],
        "islands": [_spelled(_islands(model, s)[numbers.index(n)]) for n in range(1, 6)],
        "six": _spelled(_on_six(model, s)),
        "round": 1 if s[r.SINGLE_ROLLS] else 2,
    }
    if s[r.PHASE] == r.PLACING:
        fields["roll"] = numbers[s[r.ROLLED]]
    elif s[r.PHASE] == r.PLACED:
        fields["placed"] = "yes"
    if model.rules[r.SERIES]:
        fields["points"] = s[r.POINTS :][: model.seats].tolist()
    if s[r.RING]:
        fields["ring"] = _ring(model, s)
    return fields


NOTATION = Notation(
    fields={
        "seat": "whose turn it is, from 1",
        "hands": "in seat order; a letter for each token, a for seat 1's colour, and so on",
        "islands": "the tokens on islands 1 to 5, by number; - for none",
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


def _label(model: Model, s: Ints, faces: Sequence[int]) -> int | None:
    numbers = _numbers(model.settings["ring"])
    return numbers.index(faces[0]) if faces[0] in numbers else None


def _board(model: Model, s: Ints) -> str:
    piles = zip(rings.islands(model.settings["ring"]), _islands(model, s), strict=True)
    islands = [
        f"{island.number}{'†' * island.by_saber} [{_spelled(pile).strip('-'):.<{island.limit}}]"
        for island, pile in sorted(piles, key=lambda pair: pair[0].number)
    ]
    return (
        f"Hands {by_seat([_spelled(hand) for hand in hands(model, s)])}. "
        f"Islands {'  '.join(islands)}  6 {_spelled(_on_six(model, s))}"
        + "  († is by the Saber)"
        * (model.settings["ring"] != rings.NO_RING)
    )


TALK = Talk(
    label=_label,
    faces=lambda model, label: [_numbers(model.settings["ring"])[label]],
    unspoken=[r.ROLL],
    board=_board,
)
