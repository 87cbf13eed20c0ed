"""The settings, the manual and the vocabulary of Seven Skulls."""

from typing import Any

from oddsmith.solver.games.seven_skulls import rules
from oddsmith.solver.games.seven_skulls.topics import topics, variants
from oddsmith.solver.language.guide.manual import Manual
from oddsmith.solver.language.guide.parts import Guide
from oddsmith.solver.language.rules.settings import Setting, Settings, whole, word
from oddsmith.solver.runtime import parsing
from oddsmith.solver.secrets.betting import BettingGame, Vocabulary

_MOST_COINS = 10**6


def _stacks(value: object) -> tuple[int, ...]:
    count = len(value) if isinstance(value, list | tuple) else len(parsing.items(value))
    stacks = parsing.wholes("coins", value, min(max(count, 1), 2), 1, _MOST_COINS)
    return stacks[0], stacks[-1]


_GOALS = "play for the most coins from one hand, or to take them all"
SETTINGS = [
    whole("players", 2, 2, 2, "it is a game for two"),
    Setting(
        "coins",
        (10, 10),
        "each player's stack; or the first player's, then the other's",
        "one number or two, from 1 up",
        _stacks,
    ),
    word("goal", "hand", ["hand", "match"], _GOALS),
    whole("sides", 12, 2, rules.MOST_SIDES, "faces on each die"),
    whole("max_bet", 3, 1, 20, "the largest bet, and the most times the last bet to raise by"),
]

CHANGES: dict[str, Any] = {
    "coins": lambda new, _: (
        f"start with {new[0]} coins each"
        if new[0] == new[1]
        else f"start with {new[0]} coins against {new[1]}"
    ),
    "goal": "play a {new}, not a {old}",
    "sides": "roll dice with {new} sides, not {old}",
    "max_bet": "allow bets of up to {new}, not {old}",
}

GAME = BettingGame(
    name="seven-skulls",
    manual=Manual(
        title="Seven Skulls",
        summary="Bet on two hidden dice and three common ones, much as in poker.",
        credit="From a post of 2008 on the blog Black Sands of Semferia.",
        rules="""\
Both players put a coin in the pot and roll two twelve-sided dice, the **skulls**, in secret. Each
in turn must **pay** one more coin or **drop**, which gives the pot away. Three common dice are then
rolled for both to see, and there is one round of betting.

- With nothing to call, **check**, or **bet** 1, 2 or 3.
- Facing a bet or a raise, **drop**, **call**, or **raise** by once, twice or three times as much.

After a call or two checks, the better score takes the pot, and equal scores split it. Your score
comes from your two dice and the common three. It is normally the highest three of them, but three
of a kind always score as three of the next face up. Scores are compared by their **lowest** die
first, then by the middle one, then by the highest.

A **match** goes on, with the players taking turns to be first, until one has all the coins.

Slang, which positions and questions may use: an **ettin** is a private pair, and the **Big Ettin**
is 12-12. A **dog** is three of a kind, and the **Big Dog** is three of the highest common face.
A **goblin** is a low die and a **dragon** a high one. An **axe** is two private dice far apart.
""",
        rulings=[
            "The first player pays or drops first, in the open. After a drop nobody pays more.",
            "A player may check, and may raise after checking.",
            "A raise is measured against the last bet or raise. Only the coins limit their number.",
            "Nobody puts in more than the shorter stack. Larger bets and raises are cut down to "
            "it. With 1 coin the hand is shown down at once, and with 2 there is no betting.",
            "Three 12s score 13-13-13. Four or five of a kind count as three.",
            "Goblins are the lowest third of the faces (1 to 4) and dragons the highest (9 to "
            "12). An axe's dice differ by two thirds of the faces (8) or more.",
        ],
        actions="pay, drop, check, bet1, bet2..., call, raise1, raise2... "
        "(the coins bet, or added on top of the call)",
        aliases=["sevenskulls", "7 skulls"],
    ),
    settings=Settings(SETTINGS),
    notation=Vocabulary(
        fields={
            "hand": "the two dice of the player to act; for odds also slang, such as axe, "
            "big-dog or 12,goblin",
            "against": "for odds: the other player's dice, or slang",
            "common": "the three common dice; for odds also slang, such as dog or 12,any,any",
            "history": "the moves so far; pay,pay if only common is given",
        },
        example="hand=12,6 common=11,10,9 history=pay,pay,check,bet2",
    ),
    deal=lambda values: rules.deal(values["sides"]),
    opening=rules.opening,
    options=rules.options,
    guide=Guide(variants=variants, topics=topics, changes=CHANGES),
)
