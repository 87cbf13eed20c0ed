"""Säbel & Schädel, published by Pegasus Spiele."""

from fractions import Fraction

from oddsmith import Guide, Manual
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.readables import Spoken
from oddsmith.solver.description.settings import RANDOM, Values
from oddsmith.solver.games.saebel import notation, released, rings, rules, traits
from oddsmith.solver.games.saebel.championship import stakes
from oddsmith.solver.games.saebel.charts import charts, pooled_charts
from oddsmith.solver.games.saebel.size import size
from oddsmith.solver.games.saebel.topics import topics, variants
from oddsmith.solver.games.saebel.views import views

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


def setups(values: Values) -> list[Setup]:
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


def relabelled(drawn: Values, stand_in: Values) -> dict[int, int]:
    pairs = zip(rings.islands(stand_in["ring"]), rings.islands(drawn["ring"]), strict=True)
    return {own.number: real.number for own, real in pairs}


def caveats(game: rules.Saebel) -> list[str]:
    lead = "Leads and margins go by the tokens of the match in hand, not by victory points."
    return [lead] * game.is_series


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
        standing=lambda p: -traits.held(p),
        unit="tokens placed",
        head_start=traits.head_start,
        strategies=traits.STRATEGIES,
        choices=traits.CHOICES,
        mechanics={"choice of colour": rules.PLACE, "rolling on": ["roll"], "stopping": ["stop"]},
        canonical_actions=traits.CANONICAL_ACTIONS,
        charts=charts,
        pooled_charts=pooled_charts,
        views=views,
        spoken=lambda action: (
            action.replace("place ", "place colour ") if action in rules.PLACE else action
        ),
        circle=lambda values: rings.coasters(values["ring"]),
        variants=variants,
        topics=topics,
        caveats=caveats,
        notation=notation.NOTATION,
        fields=released.fields,
        board=notation.board,
        bust="take",
        names={
            "tokens": Spoken("hands", "the tokens in hand", sum),
            "hands": Spoken("hands", "the same, by colour"),
        },
        in_words=traits.in_words,
        commentary=notation.commentary,
        relabelled=relabelled,
        unspoken=["roll"],
        size=size,
        setups=setups,
        is_series=lambda values: values["championship"],
        stakes=stakes,
        first_release=released.FIRST_RELEASE,
    )


GAME = Saebel
