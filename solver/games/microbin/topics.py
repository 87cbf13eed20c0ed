"""What is particular to Microbin's report."""

from oddsmith import Variant
from oddsmith.solver.description.presentation.topics import (
    Assumption,
    Starts,
    Topic,
    Uptake,
)
from oddsmith.solver.games.microbin.rewards import ASSUMED
from oddsmith.solver.games.microbin.rules import (
    STARTING_PERKS,
    Microbin,
)

_PLAUSIBLE = {
    "steep": "0:0:1,8:1:0,12:1:1,15:2:0,18:3:0,20:4:0,21:5:0",
    "generous": "0:0:1,4:1:0,7:1:1,10:2:0,13:3:0,16:4:0,21:5:0",
    "rich in perks": "0:0:1,6:0:2,9:1:1,12:2:1,15:3:1,18:4:0,21:5:0",
    "without perks": "0:0:1,5:1:0,9:2:0,13:3:0,17:4:0,21:5:0",
    "coarse": "0:0:1,7:1:0,14:3:0,21:5:0",
}
"""Each keeps the two rows that the rules give, and rises from one to the other."""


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
    card = Topic(
        "Without the game's card",
        "The rules give only the first and last rows of the reward chart. So the game was also "
        "solved with other plausible charts, each written as pips:points:perks.",
        [Assumption("chart", {name: {"chart": rows} for name, rows in _PLAUSIBLE.items()})],
    )
    return [
        *[card] * (game.chart == ASSUMED),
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
