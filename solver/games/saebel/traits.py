"""How people play Säbel & Schädel, and what they look at. In canonical form seat 0 moves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from oddsmith import Choice, Feature, Strategy
from oddsmith.solver.games.saebel.rules import ISLANDS, PLACE, SIX
from oddsmith.solver.runtime.errors import counted


def held(p: Any) -> Any:
    return p.hands.sum(axis=1)


def on_six(p: Any) -> Any:
    return p.tokens - p.hands.sum(axis=0) - p.islands.sum(axis=0)


def _of_the_ring(p: Any, name: str) -> Any:
    """By island."""
    return np.array([getattr(layout, name) for layout in p.layouts], np.int8).T[:, p.later_ring]


def full(p: Any) -> Any:
    return p.islands.sum(axis=1) == _of_the_ring(p, "limits")


def rolled_by_saber(p: Any) -> Any:
    return (_of_the_ring(p, "by_saber") * (np.arange(ISLANDS)[:, None] == p.rolled - 1)).any(axis=0)


def at_risk(p: Any) -> Any:
    """By island: the tokens that rolling it would bring to hand."""
    taken = p.islands + (p.islands > 0) * _of_the_ring(p, "by_saber")[:, None] * on_six(p)
    return taken.sum(axis=1) * full(p)


def colour_with_most(count: Callable[[Any], Any]) -> Callable[[Any], dict[str, Any]]:
    def prefer(p: Any) -> dict[str, Any]:
        best = np.where(p.hands[0] > 0, count(p), -np.inf).argmax(axis=0)
        return {action: best == colour for colour, action in enumerate(PLACE)}

    return prefer


def in_words(p: Any) -> str:
    told = f"{counted(held(p)[0].item(), 'token')} against {held(p)[1:].min()}"
    told += f", with {counted(full(p).sum(), 'island')} full"
    if not p.rolled.item():
        return f"{told} and up to {at_risk(p).max()} to take"
    beside = "by the Saber" if rolled_by_saber(p).item() else "away from the Saber"
    return f"{told}, placing {'on island 6' if p.rolled.item() - 1 == SIX else beside}"


def head_start(p: Any, seat: int) -> bool:
    """One of the seat's tokens starts on island 6."""
    p.hands[seat, seat] -= 1
    return p.hands[seat, seat] > 0


STRATEGIES = {
    "always-stop": Strategy("never rolls twice in a turn", lambda p, _: "stop"),
    "always-roll": Strategy("rolls until an island is full", lambda p, _: "roll"),
    "hold-at-N": Strategy(
        "rolls on until N islands are full",
        lambda p, n: {"stop": full(p).sum(axis=0) >= n, "roll": True},
        usual=lambda game: [3],
    ),
}
_FULL = Feature(
    "the full islands", lambda p: full(p).sum(axis=0), phrase="you see {} full island(s)"
)
_HANDS = [
    Feature("your hand", lambda p: held(p)[0], phrase="you hold {} token(s)"),
    Feature("the smallest other hand", lambda p: held(p)[1:].min(axis=0)),
    Feature("your lead in tokens shed", lambda p: held(p)[1:].min(axis=0) - held(p)[0]),
]
CHOICES = [
    Choice(
        "stop or roll",
        lambda p: p.rolled == 0,
        {"stop": "stop", "roll on": "roll"},
        [
            _FULL,
            Feature("the most one roll can cost you", lambda p: at_risk(p).max(axis=0)),
            Feature("the risk", lambda p: at_risk(p).sum(axis=0)),
            *_HANDS,
            Feature(
                "the tokens on island 6",
                lambda p: on_six(p).sum(axis=0),
                phrase="island 6 has {} token(s)",
            ),
        ],
        note="Count after placing your token. The risk is what each full island would bring to "
        "your hand, with any raid on island 6, all added up.",
    ),
    Choice(
        "choose a colour",
        lambda p: p.rolled > 0,
        {
            "place the colour with fewest on island 6": (),
            "place the colour with most on island 6": colour_with_most(on_six),
            "place the colour that you hold most of": colour_with_most(lambda p: p.hands[0]),
            "place the colour that you hold fewest of": colour_with_most(lambda p: -p.hands[0]),
        },
        [
            Feature("you rolled a 6", lambda p: p.rolled - 1 == SIX, "you did not roll a 6"),
            Feature(
                "the island is by the Saber", rolled_by_saber, "the island is not by the Saber"
            ),
            _FULL,
            *_HANDS,
        ],
        note="Of colours that tie, take the one with fewer on island 6, then the one you hold "
        "fewer of, then the one that the next player holds fewer of.",
    ),
]
CANONICAL_ACTIONS = {
    action: f"place the colour with {nth}fewest on island 6"
    for action, nth in zip(PLACE, ["", "next ", "third ", "fourth ", "fifth "], strict=True)
}
