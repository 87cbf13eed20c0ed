"""What is particular to Microbin's report."""

from oddsmith import Variant
from oddsmith.solver.description.presentation.topics import (
    Starts,
    Topic,
    Uptake,
)
from oddsmith.solver.games.microbin.rules import (
    STARTING_PERKS,
    Microbin,
)


def variants(game: Microbin) -> list[Variant]:
    return [
        Variant("a player can hold 3 Cancels", {"cancel_max": 3}, True),
        Variant("a player can hold 2 Cancels", {"cancel_max": 2}, True),
        Variant("the result of a Re-roll must be accepted", {"reroll_final": True}, True),
        Variant("a perk may be spent on the result of a Re-roll", {"reroll_final": False}, True),
        Variant("no Force", {"force": False}),
        Variant("with Force", {"force": True}),
    ]


def topics(game: Microbin) -> list[Topic]:
    starts, others = {"The usual start": ""}, game.players - 1
    for perk, field in ("Re-roll", "reroll"), ("Cancel", "cancel"):
        if usual := min(STARTING_PERKS, getattr(game, f"{field}_max")):
            starts[f"One {perk} fewer"] = f"{field}s={usual - 1}" + f",{usual}" * others
    if game.target > 1:
        starts["One point more"] = "scores=1" + ",0" * others
    return [
        Topic(
            "The perks",
            "A perk can be priced by taking one from the first player before the game begins.",
            [Starts(starts), Uptake(["reroll", "cancel", "force"])],
        ),
        Topic(
            "The reward rows",
            "A player who stops may take any row that the sum reaches, and so give up points for "
            "perks. Each action is named by its row's pips and the perks chosen.",
            [Uptake(["take"])],
        ),
    ]
