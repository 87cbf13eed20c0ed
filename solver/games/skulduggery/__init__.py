"""Mint Tin Mini Skulduggery, published by subQuark, with solo rules by Nick Shaw."""

from fractions import Fraction

from oddsmith import Guide, Manual
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.readables import Spoken
from oddsmith.solver.description.settings import RANDOM, Values
from oddsmith.solver.games.skulduggery import notation, released, rules, traits
from oddsmith.solver.games.skulduggery.charts import charts
from oddsmith.solver.games.skulduggery.topics import topics, variants
from oddsmith.solver.games.skulduggery.views import views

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


def setups(values: Values) -> list[Setup]:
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
        events=traits.EVENTS,
        actions={"roll": "R", "banish": "B", "pass": "P", "shatter": "S"},
        strategies=traits.STRATEGIES,
        choices=traits.CHOICES,
        mechanics={"shatter": ["shatter"], "banish": ["banish"]},
        charts=charts,
        views=views,
        variants=variants,
        topics=topics,
        notation=notation.NOTATION,
        fields=released.fields,
        board=notation.board,
        names={
            "score": Spoken("score", "points"),
            "skulls": Spoken("skulls", "the skulls held"),
            "coin_out": Spoken("coin_out", "whether the coin is out", bool),
        },
        in_words=traits.in_words,
        commentary=notation.commentary,
        remember=["first", "banished"],
        unspoken=["roll", "pass"],
        size=size,
        setups=setups,
        first_release=released.FIRST_RELEASE,
    )


GAME = Skulduggery
