"""The explorer's views of Skulduggery."""

from functools import partial

from oddsmith.solver.description.presentation.views import Dial, View, spread, worded
from oddsmith.solver.games.skulduggery.rules import SPECTRE_SKULLS, Skulduggery
from oddsmith.solver.reading.parsing import typed


def views(game: Skulduggery) -> list[View]:
    spirit, solo = game.spirit, game.players == 1
    one, other = (5, 6) if spirit <= 3 else (1, 2)
    straight = (1, 2, 3) if spirit <= 3 else (4, 5, 6)
    rolls = {
        "one spirit die of three": (spirit, one, other),
        "two spirit dice of three": (spirit, spirit, one),
        "three spirit dice": (spirit,) * 3,
        f"the straight {'-'.join(map(str, straight))}": straight,
        "one spirit die of two": (spirit, one),
        "two spirit dice of two": (spirit,) * 2,
        "one spirit die alone": (spirit,),
    }
    whose = "The Spectre's" if solo else "Their"
    skulls = Dial(f"{whose} skulls", range(1 + (SPECTRE_SKULLS if solo else 1)))
    dials = [
        skulls,
        worded("The roll", rolls),
        worded("The coin", {"in the tin": "in", "out": "out"}),
    ]
    scores = spread(0, game.target - 1, 20)
    grid = Dial("Your score", scores), Dial(f"{whose} score", scores)
    rest = ",0" * (game.players - 2)
    fixed = " Any further players have no points and no skull." * bool(rest)

    def table(held: int, yours: int, theirs: int) -> str:
        return f"scores={yours},{theirs}{rest} skulls=1,{held}{rest}"

    def shatter(seat: int, held: int, roll: tuple[int, ...], coin: str, *points: int) -> str:
        start = f" start={points[seat - 1]}" if game.bust == "turn" else ""
        return f"seat={seat} {table(held, *points)} coin={coin} roll={typed(roll)} decider=1{start}"

    if game.bust == "turn":
        fixed += " The roller has not scored yet in this turn."
    before = f"You are seat 1, and hold your skull. Scores are from before the roll.{fixed}"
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
