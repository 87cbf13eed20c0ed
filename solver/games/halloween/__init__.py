"""Halloween Dice, by Steve Jackson."""

from oddsmith.solver.description.base import WIN, Goal, Manual
from oddsmith.solver.description.game import Game
from oddsmith.solver.description.presentation.topics import Duel, Mode, Topic, Variant
from oddsmith.solver.description.settings import Values
from oddsmith.solver.games.halloween import rules
from oddsmith.solver.games.halloween.charts import card, charts, views
from oddsmith.solver.games.halloween.features import features
from oddsmith.solver.games.halloween.notation import NOTATION, TALK
from oddsmith.solver.games.halloween.traits import TRAITS
from oddsmith.solver.runtime.arrays import Ints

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


def size(r: Ints) -> float:
    players, rounds, target = r[[rules.PLAYERS, rules.ROUNDS, rules.TARGET]].tolist()
    pay = r[rules.PAY : rules.PAY + rules.MOST_DICE]
    earned = (target - 1) * (pay / [1, 2, 3]).max() + pay.max()
    lost = 0.7 * max(17 * r[rules.OVER], (target - 1) * r[rules.UNDER])
    # The scores spread by this much a turn, and the leads are one number fewer than the scores.
    spread = 1 + rounds * float(earned + lost)
    return target * rounds * (7 * spread ** (players - 1) if players > 1 else 1.5 * spread)


def variants(values: Values) -> list[Variant]:
    return [
        Variant("one round only", {"rounds": 1}),
        Variant("two more rounds", {"rounds": values["rounds"] + 2}),
        Variant("a pip too many costs the same as a pip too few", {"over": values["under"]}),
    ]


def topics(values: Values) -> list[Topic]:
    average = Topic(
        "Playing for the average, or to win",
        "The play that earns most pumpkins on average looks only at the total of pips. A player "
        "who wants to win also looks at the score, and takes more risk when behind.",
        [Duel("play-for-average"), Mode({"players": 1}, ["fairness"])],
    )
    return [average] * (values["players"] > 1)


GAME = Game(
    name="halloween",
    manual=MANUAL,
    settings=rules.settings,
    fields=rules.fields,
    step=rules.step,
    is_checkpoint=rules.is_checkpoint,
    fold=rules.keep_only_leads,
    actions=["stop", "roll 1", "roll 2", "roll 3"],
    events=["turn", "on-target", "beyond"],
    notation=NOTATION,
    goal=lambda r: Goal("pumpkins") if r[rules.PLAYERS] == 1 else WIN,
    size=size,
    repeats=False,
    features=features,
    traits=TRAITS,
    charts=charts,
    card=card,
    views=views,
    variants=variants,
    topics=topics,
    talk=TALK,
)
