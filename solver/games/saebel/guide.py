"""How Säbel & Schädel is typed, told, charted and reported. None of it changes a value."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from oddsmith import (
    RANDOM,
    Action,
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
    Stakes,
    Strategy,
    TypedPosition,
    Variant,
    View,
    text,
    topics,
)

from . import rings, rules
from .rules import ENOUGH, ISLANDS, LETTERS, PLACE, SIX, VICTORY_POINTS

MANUAL = Manual(
    title="Säbel & Schädel",
    summary="Get rid of your tokens on six islands, without rolling one that is full.",
    credit="Published by Pegasus Spiele.",
    aliases=["säbel", "sabel", "sabel & schadel", "saebel & schaedel"],
    rules="""\
Everyone starts with six tokens of their own colour, and the first to hold none wins.
Island 6 lies in the middle. Islands 1 to 5, the **Skull** and the **Saber** are shuffled into a
ring around it.

On your turn, roll the die. It names an island.

- If the island has room, **place** one of your tokens on it. Then **stop**, or **roll** again.
- If it is full, take all its tokens into your hand, and your turn ends.

Island 6 always has room. The others hold one token, but an island next to the Skull holds as many
as its number. When you take tokens from an island next to the Saber, you also take every token of
those colours from island 6.

In the first round, a turn is exactly one roll.

In a **championship**, a match gives 3 victory points to its winner, 2 to whoever has the next
fewest tokens, and 1 to whoever comes after. The champion is the first to lead alone with 6 or more
after a match.
""",
    rulings=[
        "Hands are open, and come to hold mixed colours. You pick a colour after seeing the roll.",
        "After placing on island 6 you may roll on, as after any other placing.",
        "Each match of a championship has a new ring and a starting player drawn at random.",
    ],
)


# Positions, as they are typed and told. They name the islands by the table's own numbers.


_PILES = "hands", "islands", "six"


def _spelled(pile: np.ndarray) -> str:
    return "".join(LETTERS[colour] * tokens for colour, tokens in enumerate(pile)) or "-"


def _piles(typed: TypedPosition, name: str, default: np.ndarray) -> np.ndarray:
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
                f"cannot read {text.quote(word)} in {name}: write a letter "
                f"({text.either(colours)}) for each token, or - for none"
            )
    return np.array([[word.count(colour) for colour in colours] for word in words])


def read(opening: Any, typed: TypedPosition) -> Any:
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
            raise text.impossible(
                "give roll= to ask which colour, or placed=yes to ask about rolling on"
            )
        if not off_hand:
            raise text.impossible(
                "placed=yes needs a token on the board; give hands and islands too"
            )
        if first_round:
            raise text.impossible(
                "in the first round a turn is one roll; say round=2 for a later one"
            )
        return p.deciding("turn")
    if "roll" not in typed:
        return p
    face = _numbers(typed).index(typed.whole("roll", 1, 1, 6)) + 1
    return after if (after := p.after([face])).rolled else typed.play_out(p, (face,))


def _numbers(typed: TypedPosition) -> list[int]:
    """What the table calls each island."""
    faces_as = {} if "ring" in typed else typed.faces_as
    return [faces_as.get(face, face) for face in range(1, 7)]


def _in_the_series(p: Any, typed: TypedPosition) -> Any:
    if not p.is_series:
        if "ring" in typed:
            raise text.impossible(
                f"the ring is a setting here; give it as --set ring={rings.EXAMPLE}"
            )
        return p
    points = typed.wholes("points", [0] * p.players, 0, 99)
    if max(points) >= ENOUGH and points.count(max(points)) == 1:
        raise text.finished(f"a player leads alone with {ENOUGH} or more points")
    if "ring" not in typed:
        return p.starting(points=points)
    if (ring := typed.note("ring", rings.parse(typed.text("ring")))) in (RANDOM, rings.NO_RING):
        raise text.impossible(f"ring lists the coasters as they lie, as in {rings.EXAMPLE}")
    return p.starting(points=points, later_ring=1 + list(rings.classes()).index(rings.shape(ring)))


def _ring(p: Any) -> str:
    return list(rings.classes().values())[p.later_ring - 1][0] if p.later_ring else p.ring


def _with_tokens(p: Any, typed: TypedPosition) -> Any:
    is_counted = any(letter.isdecimal() for name in _PILES for letter in typed.text(name))
    if is_counted:
        held, lying = _counted(p, typed)
    else:
        held, lying = _piles(typed, "hands", p.hands), _piles(typed, "islands", p.islands)
    numbers = _numbers(typed)
    lying = lying[[number - 1 for number in numbers[:ISLANDS]]]
    if not held.sum(axis=1).all():
        raise text.finished("a player holds no tokens")
    islands = rings.islands(rings.parse(typed.text("ring")) if "ring" in typed else p.ring)
    for island in islands:
        if lying[island.number - 1].sum() > island.limit:
            raise text.impossible(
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
        raise text.impossible(
            f"there are {p.tokens} tokens of colour {LETTERS[colour]}, but hands, islands and six "
            f"show {p.tokens - rest[colour] + six[colour]}; {fix}"
        )
    return p


def _counted(p: Any, typed: TypedPosition) -> tuple[np.ndarray, np.ndarray]:
    """Hands are of their owners' colours as far as they can be, and the others are well mixed."""
    every, seats = p.players * p.tokens, range(p.players)
    sizes = typed.wholes("hands", [p.tokens] * p.players, 0, every)
    piles = [word.replace("-", "0") for word in typed.parts("islands", ["0"] * ISLANDS)]
    on_islands = text.wholes("islands", ",".join(piles), ISLANDS, 0, ISLANDS)
    if (rest := every - sum(sizes) - sum(on_islands)) < 0:
        raise text.impossible(f"the game has {every} tokens, not {every - rest}; count them again")
    typed.derive("six", rest, "the count of the hands and islands")
    typed.note("six", rest)
    held, lying = np.diag(np.minimum(sizes, p.tokens)), np.zeros((ISLANDS, p.players), int)
    for pile, size in zip([*held, *lying], [*sizes, *on_islands], strict=True):
        while pile.sum() < size:
            pile[min(seats, key=(held.sum(axis=0) + lying.sum(axis=0)).__getitem__)] += 1
    if p.ring != rings.NO_RING and sum(sizes) < every:
        colours = {"hands": [*map(_spelled, held)], "islands": [*map(_spelled, lying)]}
        typed.remarks.append(
            f"Colours matter by the Saber, and are taken to be {text.written(colours)}: "
            "give them as letters if they are not."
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
    hands = text.by_seat(_spelled(hand) for hand in p.hands)
    return f"Hands {hands}. Islands {'  '.join(islands)}  6 {_spelled(on_six(p))}{legend}"


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    if "take" in events:
        taken = text.counted(after.hands[p.seat].sum() - p.hands[p.seat].sum(), "token")
        raided = on_six(p).sum() - on_six(after).sum()
        saber = f", {raided} of them from island 6 by the Saber" if "raid" in events else ""
        yield f"That island is full, so the roller takes {taken}{saber}."
    elif p.rolled:
        yield f"The token is placed, which leaves {after.hands[p.seat].sum()} in hand."


def fields(p: Any) -> dict[str, Any]:
    """Give the position in the words that strategy functions and exports use."""
    return {
        "seat": p.seat,
        "single_rolls": p.single_rolls,
        **({"points": p.points, "ring": p.later_ring} if p.is_series else {}),
        **{f"hand{seat}": hand for seat, hand in enumerate(p.hands)},
        **{f"island{place}": pile for place, pile in enumerate(p.islands)},
        "rolled": np.maximum(p.rolled - 1, 0),
    }


# What people look at, and how they play. In canonical form seat 0 moves.


def held(p: Any) -> Any:
    return p.hands.sum(axis=1)


def on_six(p: Any) -> Any:
    return p.tokens - p.hands.sum(axis=0) - p.islands.sum(axis=0)


def _of_the_ring(p: Any, name: str) -> Any:
    """By island."""
    return np.array([getattr(layout, name) for layout in p.layouts], np.int8).T[:, p.later_ring]


def full(p: Any) -> Any:
    return p.islands.sum(axis=1) == _of_the_ring(p, "limits")


def rolled_by_saber(p: Any) -> Any:
    return (_of_the_ring(p, "by_saber") * (np.arange(ISLANDS)[:, None] == p.rolled - 1)).any(axis=0)


def at_risk(p: Any) -> Any:
    """By island: the tokens that rolling it would bring to hand."""
    taken = p.islands + (p.islands > 0) * _of_the_ring(p, "by_saber")[:, None] * on_six(p)
    return taken.sum(axis=1) * full(p)


def colour_with_most(count: Callable[[Any], Any]) -> Callable[[Any], dict[str, Any]]:
    def prefer(p: Any) -> dict[str, Any]:
        best = np.where(p.hands[0] > 0, count(p), -np.inf).argmax(axis=0)
        return {action: best == colour for colour, action in enumerate(PLACE)}

    return prefer


def in_words(p: Any) -> str:
    told = f"{text.counted(held(p)[0].item(), 'token')} against {held(p)[1:].min()}"
    told += f", with {text.counted(full(p).sum(), 'island')} full"
    if not p.rolled.item():
        return f"{told} and up to {at_risk(p).max()} to take"
    beside = "by the Saber" if rolled_by_saber(p).item() else "away from the Saber"
    return f"{told}, placing {'on island 6' if p.rolled.item() - 1 == SIX else beside}"


def head_start(p: Any, seat: int) -> bool:
    """One of the seat's tokens starts on island 6."""
    p.hands[seat, seat] -= 1
    return p.hands[seat, seat] > 0


STRATEGIES = {
    "always-stop": Strategy("never rolls twice in a turn", lambda p, _: "stop"),
    "always-roll": Strategy("rolls until an island is full", lambda p, _: "roll"),
    "hold-at-N": Strategy(
        "rolls on until N islands are full",
        lambda p, n: {"stop": full(p).sum(axis=0) >= n, "roll": True},
        usual=lambda game: [3],
    ),
}
_FULL = Feature(
    "the full islands", lambda p: full(p).sum(axis=0), phrase="you see {} full island(s)"
)
_HANDS = [
    Feature("your hand", lambda p: held(p)[0], phrase="you hold {} token(s)"),
    Feature("the smallest other hand", lambda p: held(p)[1:].min(axis=0)),
    Feature("your lead in tokens shed", lambda p: held(p)[1:].min(axis=0) - held(p)[0]),
]
_RISK = Feature(
    "the tokens at risk", lambda p: at_risk(p).sum(axis=0), phrase="you risk {} token(s)"
)
_A_SIX = Feature("you rolled a 6", lambda p: p.rolled - 1 == SIX, "you did not roll a 6")
_BY_SABER = Feature("the island is by the Saber", rolled_by_saber, "the island is not by the Saber")
_FEWEST, _MOST = (f"place the colour with {n} on island 6" for n in ("fewest", "most"))
_HELD_MOST = "place the colour that you hold most of"
_ROLLING_ON = Choice(
    "stop, or roll on?",
    lambda p: p.rolled == 0,
    {"stop": "stop", "roll on": "roll"},
    [
        _FULL,
        Feature("the most one roll can cost you", lambda p: at_risk(p).max(axis=0)),
        _RISK,
        *_HANDS,
        Feature(
            "the tokens on island 6",
            lambda p: on_six(p).sum(axis=0),
            phrase="island 6 has {} token(s)",
        ),
    ],
    note="Count after placing your token. What you risk is the tokens on all full islands. For "
    "each full island next to the Saber, add the tokens of its colours on island 6 as well.",
)
_COLOUR = Choice(
    "which colour?",
    lambda p: p.rolled > 0,
    {
        _FEWEST: (),
        _MOST: colour_with_most(on_six),
        _HELD_MOST: colour_with_most(lambda p: p.hands[0]),
        "place the colour that you hold fewest of": colour_with_most(lambda p: -p.hands[0]),
    },
    [_A_SIX, _BY_SABER, _FULL, *_HANDS],
    note="If colours tie, place the one with fewer on island 6, then fewer in your hand, then "
    "fewer in the next player's.",
)
CHOICES = [_ROLLING_ON, _COLOUR]
CANONICAL_ACTIONS = {
    action: f"place the colour with {nth}fewest on island 6"
    for action, nth in zip(PLACE, ["", "next ", "third ", "fourth ", "fifth "], strict=True)
}


# The card and the charts.


def card(game: rules.Saebel) -> list[Choice]:
    is_safe = Feature("no island is full", lambda p: ~full(p).any(axis=0), "an island is full")
    theirs = "the opponent's hand" if game.players == 2 else "the smallest other hand"
    rolling_on = replace(
        _ROLLING_ON,
        features=(),
        lines=[(is_safe, "roll on")],
        rows=replace(_HANDS[0], title="tokens in your hand"),
        columns=replace(
            _HANDS[1], phrase=f"{theirs} has {{}} token(s)", title=f"tokens in {theirs}"
        ),
        along=replace(_FULL, phrase="you count {} full island(s)"),
    )
    if game.ring == rings.NO_RING:
        return [replace(rolling_on, note="Count after placing your token. Colours do not matter.")]
    habits = {words: _COLOUR.habits[words] for words in (_HELD_MOST, _MOST, _FEWEST)}
    return [
        replace(rolling_on, panels=replace(_RISK, steps=[0, 4, 5, 7])),
        replace(_COLOUR, habits=habits, features=(), lines=[(_A_SIX, _MOST), (_BY_SABER, _FEWEST)]),
    ]


def _roll_or_stop(game: rules.Saebel, merged: str) -> Layout:
    # With many players a hand could be far larger, but hardly ever is.
    most = min(game.players, 3) * game.tokens - 1
    yours = Axis(
        "hand",
        "Tokens in your hand",
        lambda p: p.hands[0].sum(axis=0),
        range(1, most + 1),
        every=math.ceil(most / 20),
    )
    theirs = replace(
        yours,
        name="opponent",
        label="Tokens in "
        + ("your opponent's" if game.players == 2 else "the smallest other")
        + " hand",
        read=lambda p: p.hands[1:].sum(axis=1).min(axis=0),
    )
    full_islands = Axis(
        "full_islands",
        "",
        lambda p: full(p).sum(axis=0),
        range(ISLANDS + 1),
        [f"{n or 'no'} island{'s' * (n > 1)} full" for n in range(ISLANDS + 1)],
    )
    return Layout(
        name="roll-or-stop",
        title="Roll on, or stop?",
        note=f"Count after placing your token. Merged: {merged}.",
        select=lambda p: p.rolled == 0,
        panels=[full_islands],
        across=2,
        rows=yours,
        columns=theirs,
    )


def _colour(game: rules.Saebel) -> Layout:
    ring, tokens, last = game.ring, game.tokens, game.players - 1
    by_saber = np.array(game.layouts[0].by_saber)

    # Islands that are alike share a row, and a canonical state names the first of them.
    numbers = {SIX: ["6"]}
    for island in rings.islands(ring):
        numbers.setdefault(rings.shape(ring).index(island[:2]), []).append(str(island.number))
    places = sorted(numbers, key=lambda place: numbers[place])
    names = [
        " or ".join(numbers[place]) + " (Saber)" * int(place < SIX and by_saber[place])
        for place in places
    ]

    def gap_on_six(p: Any) -> Any:
        elsewhere = p.hands.sum(axis=0) + p.islands.sum(axis=0)
        return elsewhere[0] - elsewhere[last]

    def beside_saber(p: Any) -> Any:
        there = p.islands[by_saber].any(axis=0)
        return there[0] + 2 * there[last]

    actions = [Action("the colour with fewer on island 6", "F"), Action("the one with more", "M")]
    if game.players > 2:
        nths = ["fewest", "next fewest", "third fewest", "fourth fewest"][: game.players - 1]
        actions = [
            Action(f"the colour with {nth} on island 6", str(n) if n > 1 else "F")
            for n, nth in enumerate(nths, 1)
        ]
        actions.append(Action("the one with most", "M"))
    return Layout(
        name="colour",
        title="Which colour to place",
        note="If island 6 has as many of each colour, F is the one you hold fewer of, or else the "
        "one that the next player holds fewer of. Merged: the hands, and the other islands.",
        select=lambda p: (p.rolled > 0) & (p.later_ring == 0),
        panels=[
            Axis(
                "beside_saber",
                "",
                beside_saber,
                range(4),
                [f"{which} beside the Saber" for which in ("neither colour", "F", "M", "both")],
                coded=True,
            )
        ],
        across=2,
        rows=Axis("island", "The island rolled", lambda p: p.rolled - 1, places, names, coded=True),
        columns=Axis(
            "gap_on_six", "How many more of M than of F lie on island 6", gap_on_six, range(tokens)
        ),
        actions=dict(zip(PLACE, actions, strict=False)),
    )


def charts(game: rules.Saebel) -> list[Layout]:
    roll_or_stop = _roll_or_stop(game, "which islands are full, what is on the others, and colours")
    # Without the Saber, colours make no difference.
    return [roll_or_stop, *([] if game.ring == rings.NO_RING else [_colour(game)])]


def pooled_charts(game: rules.Saebel) -> list[Layout]:
    layout = _roll_or_stop(
        game, "all rings, which islands are full, what is on the others, and colours"
    )
    return [replace(layout, name="any-ring", title="Roll on, or stop? For any ring")]


# The explorer.


def views(game: rules.Saebel) -> list[View]:
    tokens, colours = game.tokens, LETTERS[: game.players]
    limits = {island.number: island.limit for island in rings.islands(game.ring)}
    counts = Dial.spread(1, tokens, 12)
    theirs = Dial(
        "Tokens in each other hand" if game.players > 2 else "Tokens in their hand", counts
    )

    def hands(yours: str, held: int) -> str:
        return "hands=" + ",".join([yours, *(colour * held for colour in colours[1:])])

    def roll_or_stop(full: tuple[int, ...], yours: int, held: int) -> str | None:
        loose = {colour: tokens - (held if colour != "a" else yours) for colour in colours}
        piles = dict.fromkeys(range(1, 6), "")
        for number in (n for n in full for _ in range(limits[n])):
            colour = max(loose, key=loose.__getitem__)
            if not loose[colour]:
                return None
            loose[colour] -= 1
            piles[number] += colour
        islands = ",".join("".join(sorted(pile)) or "-" for pile in piles.values())
        return f"{hands('a' * yours, held)} islands={islands} placed=yes"

    def colour(roll: int, held: int, own: int, taken: int) -> str:
        return f"{hands('a' * own + 'b' * taken, held)} round=2 roll={roll}"

    sets = [some for size in range(6) for some in itertools.combinations(range(1, 6), size)]
    found = [
        View(
            "Roll on, or stop?",
            "You have just placed a token. Each hand has only its own colour, and a cell's command "
            "shows where the other tokens lie. Larger hands, mixed hands and islands that are "
            "partly filled are left out.",
            [
                Dial.worded(
                    "Full islands", {", ".join(map(str, some)) or "none": some for some in sets}, 7
                )
            ],
            Dial("Tokens in your hand", counts),
            theirs,
            roll_or_stop,
        ),
        View(
            "Which colour to place",
            "You are seat 1, with colour a. All tokens that are in no hand lie on island 6. "
            "Tables with tokens on the other islands are left out.",
            [Dial("The roll", range(1, 7)), Dial(theirs.label, counts[:3])],
            Dial("Your tokens of colour a", counts),
            Dial("Your tokens of colour b", counts[:-1] or counts),
            colour,
        ),
    ]
    if game.ring == rings.NO_RING:
        return found[:1]
    circle, how = rings.coasters(game.ring), rings.renumbering(game.ring)
    return [replace(view, circle=circle, note=f"{view.note} {how}") for view in found]


# The report.


_POINTS = {
    "The first match": "0,0",
    "The starter leads 3 to 2": "3,2",
    "The starter trails 2 to 3": "2,3",
    "Level at 5 to 5": "5,5",
}


CHANGES: dict[str, Any] = {
    "ring": lambda new, _: (
        "leave out the Skull and the Saber"
        if new == rings.NO_RING
        else f"lay the ring as {new.replace(',', ', ')}"
    ),
    "tokens": "start with {new} token(s) each, not {old}",
    "championship": lambda new, _: "play a championship" if new else "play a single match",
}


def variants(game: rules.Saebel) -> list[Variant]:
    fewer = max(1, game.tokens - 2)
    return [
        Variant("no Skull and no Saber, which is Super Six", {"ring": rings.NO_RING}),
        Variant(f"{fewer} token{'s' * (fewer > 1)} each", {"tokens": fewer}),
    ]


def report_topics(game: rules.Saebel) -> list[topics.Topic]:
    classes = topics.Topic(
        "The rings",
        "All that matters about a ring is which islands the Skull enlarges and which lie beside "
        "the Saber, so the rings fall into classes that play alike.",
        [topics.Draw()],
    )
    positions = {about: f"points={points}" for about, points in _POINTS.items()}
    championship = topics.Topic(
        "The championship",
        "Each match's starter is drawn at random, so neither player has an edge before that "
        "draw. A share here is a chance to be champion, and seat 1 starts the match in hand.",
        [topics.Series({"championship": True}), topics.Starts(positions, {"championship": True})],
    )
    return ([classes] if game.ring == RANDOM else []) + (
        [championship] if game.players == 2 else []
    )


def caveats(game: rules.Saebel) -> list[str]:
    lead = "Leads and margins go by the tokens of the match in hand, not by victory points."
    return [lead] if game.is_series else []


# The championship for two, as the stakes of the match in hand. The winner of a match gets 3 points
# and the loser always 2, so all that a player can want from a match is to win it. A match yet to
# start is an even chance on any ring, because its starter is drawn at random. The rest is a short
# sum over the matches that can still be played.


WINNER, LOSER = VICTORY_POINTS[:2]


def stakes(values: Mapping[str, Any], position: TypedPosition) -> Stakes | None:
    if not values["championship"]:
        if "points" in position:
            raise text.impossible("points belong to a championship; add --set championship=true")
        return None
    if values["players"] != 2:
        return None
    first, second = position.wholes("points", [0, 0], 0, 99)
    if _decided(first, second):
        raise text.finished(f"a player leads alone with {ENOUGH} or more points")
    seats = [(first, second), (second, first)]
    return Stakes(
        lost=[_chance(mine + LOSER, theirs + WINNER) for mine, theirs in seats],
        won=[_chance(mine + WINNER, theirs + LOSER) for mine, theirs in seats],
        matches=_matches(first, second),
        title=lambda match: _chance(first, second, match),
    )


def _decided(mine: int, theirs: int) -> bool:
    return max(mine, theirs) >= ENOUGH and mine != theirs


def _chance(mine: int, theirs: int, match: float = 0.5) -> float:
    """Of becoming champion, between two matches."""
    if _decided(mine, theirs):
        return float(mine > theirs)
    won, lost = (mine + WINNER, theirs + LOSER), (mine + LOSER, theirs + WINNER)
    return match * _chance(*won, match) + (1 - match) * _chance(*lost, match)


def _matches(mine: int, theirs: int) -> dict[int, float]:
    if _decided(mine, theirs):
        return {0: 1.0}
    found: dict[int, float] = {}
    for after in (mine + WINNER, theirs + LOSER), (mine + LOSER, theirs + WINNER):
        for count, chance in _matches(*after).items():
            found[count + 1] = found.get(count + 1, 0) + chance / 2
    return found


# What the solver is told.


def setups(values: Mapping[str, Any]) -> list[Setup]:
    """Rings of one class share a solution, and a championship for two is made of single matches."""
    ring = values["ring"]
    match = {**values, "championship": False} if values["players"] == 2 else values
    if ring == rings.NO_RING:
        return [Setup(match, about="Super Six")]
    classes = rings.classes()
    if ring != RANDOM:
        return [
            Setup(
                {**match, "ring": classes[rings.shape(ring)][0]},
                about=f"ring {', '.join(rings.coasters(ring))}",
            )
        ]
    every = sum(len(members) for members in classes.values())
    return [
        Setup({**match, "ring": first}, Fraction(1 + len(rest), every), about=rings.in_words(first))
        for first, *rest in classes.values()
    ]


def relabelled(drawn: Mapping[str, Any], stand_in: Mapping[str, Any]) -> dict[int, int]:
    pairs = zip(rings.islands(stand_in["ring"]), rings.islands(drawn["ring"]), strict=True)
    return {own.number: real.number for own, real in pairs}


_STATES_PER_LAYOUT = 3.0
"""With those within a turn, and without the layouts that play cannot reach."""


def size(game: rules.Saebel) -> float:
    """Counts the ways to lay out the tokens, taking the colours to be independent."""
    players, tokens = game.players, game.tokens
    if game.is_series:
        return math.inf
    limits, sabers = game.layouts[0][:2]
    # By the number of tokens on islands 1 to 5, the ways to fill them.
    ways = Counter({0: 1})
    for (limit, _), alike in Counter(zip(limits, sabers, strict=True)).items():
        # A group of several islands has a limit of 1, so either way it is one heap of colours.
        filled = Counter[int]()
        for (earlier, so_many), more in itertools.product(ways.items(), range(limit * alike + 1)):
            filled[earlier + more] += so_many * math.comb(more + players - 1, more)
        ways = filled

    def elsewhere(left: float) -> float:
        """The ways to share one colour among the hands and island 6."""
        return math.prod((left + n) / n for n in range(1, players + 1)) if left >= 0 else 0

    layouts = sum(n * elsewhere(tokens - lying / players) ** players for lying, n in ways.items())
    # With few tokens, most layouts leave someone with none, and the game ended before them.
    in_play = min(1, 1.2 * (1 - 1 / max(tokens, 2))) ** players
    return _STATES_PER_LAYOUT * in_play * layouts / math.factorial(players)


class Saebel(rules.Saebel):
    guide = Guide(
        manual=MANUAL,
        events={
            "take": "a roll names a full island",
            "raid": "the Saber brings tokens back from island 6",
        },
        actions=lambda game: (
            {"stop": "S", "roll": "R"} | {name: name[-1] for name in rules.PLACE[: game.players]}
        ),
        standing=lambda p: -held(p),
        unit="tokens placed",
        head_start=head_start,
        strategies=STRATEGIES,
        choices=CHOICES,
        mechanics={"choice of colour": rules.PLACE, "rolling on": ["roll"], "stopping": ["stop"]},
        canonical_actions=CANONICAL_ACTIONS,
        card=card,
        charts=charts,
        pooled_charts=pooled_charts,
        views=views,
        spoken=lambda action: (
            action.replace("place ", "place colour ") if action in rules.PLACE else action
        ),
        variants=variants,
        changes=CHANGES,
        topics=report_topics,
        caveats=caveats,
        notation=NOTATION,
        fields=fields,
        board=board,
        bust="take",
        names={
            "tokens": Spoken("hands", "the tokens in hand", sum),
            "hands": Spoken("hands", "the same, by colour"),
        },
        in_words=in_words,
        commentary=commentary,
        relabelled=relabelled,
        unspoken=["roll"],
        size=size,
        repeats=True,
        setups=setups,
        is_series=lambda values: values["championship"],
        stakes=stakes,
    )


GAME = Saebel
