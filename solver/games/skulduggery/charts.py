"""The strategy charts of Skulduggery."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from oddsmith import Axis, Layout
from oddsmith.solver.games.skulduggery import traits
from oddsmith.solver.games.skulduggery.rules import SPECTRE_SKULLS, Skulduggery

_COIN = Axis("coin_out", "", lambda p: p.coin_out, [0, 1], ["coin in the tin", "coin out"])
_SHOWING = Axis(
    "spirit_dice",
    "",
    traits.showing,
    [1, 2, 3],
    ["one spirit die", "two spirit dice", "three spirit dice"],
)


def charts(game: Skulduggery) -> list[Layout]:
    players, target = game.players, game.target
    seats = np.arange(max(players, 2))[:, None]
    rival = {1: "the Spectre", 2: "your opponent"}.get(players, "the best other player")
    roller = rival if players <= 2 else "the roller"

    def rolling(p: Any) -> Any:
        return seats == p.seat

    def waiting(p: Any) -> Any:
        return seats != p.seat

    def most(field: str, among: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda p: (getattr(p, field) * among(p)).max(axis=0)

    def score(name: str, whose: str, among: Callable[[Any], Any], top: int = target) -> Axis:
        label = f"{whose[0].upper()}{whose[1:]} score"
        return Axis(name, label, most("score", among), range(top + 1), every=math.ceil(target / 20))

    def how(merged: str) -> str:
        merged += ", the score at the start of the turn" * (game.bust == "turn")
        merged += ", the other scores" * (players > 2)
        return (
            "Use the scores after any straight, and count the spirit dice that are still there. "
            f"Merged: {merged}, the dice left, and what has happened so far in this turn."
        )

    def skulls_against(top: int) -> Axis:
        holder = rival if players <= 2 else "anyone else"
        words = [f"{holder} has {n or 'no'} skull{'s' * (n > 1)}" for n in range(top + 1)]
        if top == 1:
            words[1] = f"{holder} has {'skulls' if players == 1 else 'a skull'}"
        read = most("skulls", waiting)
        return Axis(
            "opposing_skulls", "", lambda p: np.minimum(read(p), top), range(top + 1), words
        )

    return [
        Layout(
            name="shatter-theirs",
            title=f"When to shatter {roller}'s die",
            note=how("the skulls held against you"),
            select=traits.their_roll,
            panels=[_SHOWING, _COIN],
            across=2,
            rows=score("score", "your", lambda p: seats == p.decider),
            columns=score("opponent", f"{roller}'s", rolling),
        ),
        Layout(
            name="shatter-own",
            title="When to shatter your own die",
            note=how("the coin" + ", how many skulls the Spectre has" * (players == 1)),
            select=traits.own_roll,
            panels=[_SHOWING, skulls_against(1)],
            across=2,
            rows=score("score", "your", rolling),
            columns=score("opponent", f"{rival}'s", waiting),
        ),
        Layout(
            name="banish",
            title="When to banish the coin",
            note="For the start of your turn, when the coin is out and you hold your skull."
            + " Merged: the other scores." * (players > 2),
            select=lambda p: p.within("offer_banish"),
            panels=[skulls_against(SPECTRE_SKULLS if players == 1 else 1)],
            across=2,
            rows=score("score", "your", rolling, target - 1),
            columns=score("opponent", f"{rival}'s", waiting, target - 1),
        ),
    ]
