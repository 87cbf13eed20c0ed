"""The explorer's views of Säbel & Schädel."""

import itertools

from oddsmith.solver.description.presentation.views import Dial, View, spread, worded
from oddsmith.solver.games.saebel import rings
from oddsmith.solver.games.saebel.rules import LETTERS, Saebel


def views(game: Saebel) -> list[View]:
    tokens, colours = game.tokens, LETTERS[: game.players]
    limits = {island.number: island.limit for island in rings.islands(game.ring)}
    counts = spread(1, tokens, 12)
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
            "You have just placed a token. Hands hold only their own colour, the full islands "
            "hold the colour that most is out of, and the rest is on island 6.",
            [
                worded(
                    "Full islands", {", ".join(map(str, some)) or "none": some for some in sets}, 7
                )
            ],
            Dial("Tokens in your hand", counts),
            theirs,
            roll_or_stop,
        ),
        View(
            "Which colour to place",
            "You are seat 1, with colour a. All tokens that are in no hand lie on island 6.",
            [Dial("The roll", range(1, 7)), Dial(theirs.label, counts[:3])],
            Dial("Your tokens of colour a", counts),
            Dial("Your tokens of colour b", counts[:-1] or counts),
            colour,
        ),
    ]
    return found[:1] if game.ring == rings.NO_RING else found
