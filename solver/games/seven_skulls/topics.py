"""What is particular to Seven Skulls' report."""

from oddsmith.solver.language.guide.topics import Mode, Shown, Topic, Variant
from oddsmith.solver.language.rules.settings import Values


def variants(values: Values) -> list[Variant]:
    coins = min(values["coins"])
    shorter = sorted({min(coins, 2), min(coins, 5)}, reverse=True)
    return [
        Variant("bets and raises of one size only", {"max_bet": 1}),
        *(
            Variant(f"stacks of {n}" + (", so no betting" if n == 2 else ""), {"coins": (n, n)})
            for n in shorter
            if n < coins
        ),
    ]


def topics(values: Values) -> list[Topic]:
    match = Topic(
        "A whole match",
        "In a match the players take turns to be first, until one has all the coins. Seat 1 is "
        "first in the first hand.",
        [Mode({"goal": "match"}, [], ["chance"])],
    )
    return [
        Topic(
            "The hands",
            "Scores are compared by their lowest die, and three of a kind count as the next face "
            "up, so a hand is not always as good as it looks.",
            [Shown("equity"), Shown("hand-against-hand"), Shown("ranking")],
        ),
        Topic(
            "Position",
            "The first player pays first and bets first, and the second always knows what the "
            "first has done.",
            [Shown("pay")],
        ),
        Topic(
            "Bluffs",
            "A bluff is a bet or raise with a hand that is behind those the other may hold by "
            "then. A player who never bluffed would be easy to read.",
            [Shown("bluffs"), Shown("by-strength")],
        ),
        *([match] if values["goal"] == "hand" else []),
    ]
