"""Halloween Dice, by Steve Jackson."""

from oddsmith import Guide, Manual, Variant
from oddsmith.solver.description.presentation.topics import Duel, Mode, Topic
from oddsmith.solver.description.readables import Spoken
from oddsmith.solver.games.halloween import notation, released, rules, traits
from oddsmith.solver.games.halloween.charts import charts, views

MANUAL = Manual(
    title="Halloween Dice",
    summary="Roll one, two or three dice at a time toward 13; more dice earn more pumpkins.",
    credit="Designed by Steve Jackson (Steve Jackson Games, 2020).",
    rules="""\
Players take three turns each, in seat order. Whoever then has the most pumpkins wins.
In a turn you add up pips, trying to land on 13.

1. Pick **1, 2 or 3 dice** and roll them. You earn 2, 5 or 9 pumpkins for the roll, whatever it
   shows, and its pips go on your total.
2. Below 13 you may **stop** or pick dice again. At 13 or more you have to stop.
3. When you stop, give back 1 pumpkin for each pip under 13, or 2 for each pip over.

Played alone, the aim is the highest average number of pumpkins.
""",
    rulings=[
        "You must roll at least once in a turn.",
        "A turn can score less than nothing, and so can a player.",
        "Players who tie for the most pumpkins take equal shares of the win.",
    ],
)


def size(game: rules.Halloween) -> float:
    earned = (game.target - 1) * max(pay / dice for dice, pay in enumerate(game.pay, 1)) + max(
        game.pay
    )
    lost = 0.7 * max(17 * game.beyond, (game.target - 1) * game.under)
    # The scores spread by this much a turn, and the leads are one number fewer than the scores.
    spread = 1 + game.rounds * (earned + lost)
    return (
        game.target
        * game.rounds
        * (7 * spread ** (game.players - 1) if game.players > 1 else 1.5 * spread)
    )


def size_for_values(game: rules.Halloween) -> float:
    """A lead has had only so many rounds to grow, and counts only while it can be made up."""
    spread = 0.8 * (game.most_earned + game.most_lost)
    rounds = (min(played, game.rounds + 1 - played) for played in range(1, game.rounds + 1))
    return 14 * game.target * sum((1 + some * spread) ** (game.players - 1) for some in rounds)


def variants(game: rules.Halloween) -> list[Variant]:
    return [
        Variant("one round only", {"rounds": 1}),
        Variant("two more rounds", {"rounds": game.rounds + 2}),
        Variant("a pip too many costs the same as a pip too few", {"over": game.under}),
    ]


def topics(game: rules.Halloween) -> list[Topic]:
    average = Topic(
        "Playing for the average, or to win",
        "The play that earns most pumpkins on average looks only at the total of pips. A player "
        "who wants to win also looks at the score, and takes more risk when behind.",
        [Duel("play-for-average"), Mode({"players": 1}, ["fairness"])],
    )
    return [average] * (game.players > 1)


class Halloween(rules.Halloween):
    guide = Guide(
        manual=MANUAL,
        events={
            "on-target": "a total lands exactly on the target",
            "beyond": "a total goes past the target",
        },
        actions={"stop": "S", "roll 1": "1", "roll 2": "2", "roll 3": "3"},
        unit="pumpkins",
        head_start=traits.head_start,
        earned=lambda typed: typed.whole("pumpkins", 0, 0, 10**9),
        strategies=traits.STRATEGIES,
        choices=traits.CHOICES,
        mechanics=traits.MECHANICS,
        charts=charts,
        views=views,
        variants=variants,
        topics=topics,
        notation=notation.NOTATION,
        fields=released.fields,
        board=notation.board,
        bust="beyond",
        names={
            "score": Spoken("score", "pumpkins, with this turn's"),
            "pumpkins": Spoken("score", "the same"),
            "round": Spoken("round", "from 1"),
            "total": Spoken(
                "total", "this turn's pips; the span ends with the turn", adds_pips=True
            ),
        },
        in_words=traits.in_words,
        commentary=notation.commentary,
        sums=True,
        size=size,
        size_for_values=size_for_values,
        repeats=False,
        first_release=released.FIRST_RELEASE,
    )


GAME = Halloween
