"""The strategy charts of Skulduggery."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.presentation.layouts import Axis, Layout
from oddsmith.solver.description.presentation.views import spread
from oddsmith.solver.games.skulduggery import state as st
from oddsmith.solver.runtime.arrays import Flags, Ints

_COIN = Axis("coin_out", "", lambda s: s[st.COIN_OUT], [0, 1], ["coin in the tin", "coin out"])
_SHOWING = Axis(
    "spirit_dice",
    "",
    lambda s: s[st.SHOWING],
    [1, 2, 3],
    ["one spirit die", "two spirit dice", "three spirit dice"],
)


def charts(model: Model) -> list[Layout]:
    rules = model.rules
    players, target = rules[[st.PLAYERS, st.TARGET]].tolist()
    seats = np.arange(max(players, 2))[:, None]
    rival = {1: "the Spectre", 2: "your opponent"}.get(players, "the best other player")
    roller = rival if players <= 2 else "the roller"

    def rolling(s: Ints) -> Flags:
        return seats == s[st.ROLLER]

    def waiting(s: Ints) -> Flags:
        return seats != s[st.ROLLER]

    def most(field: int, among: Callable[[Ints], Flags]) -> Callable[[Ints], Ints]:
        return lambda s: (s[field : field + len(seats)] * among(s)).max(axis=0)

    def score(name: str, whose: str, among: Callable[[Ints], Flags], top: int = target) -> Axis:
        label = f"{whose[0].upper()}{whose[1:]} score"
        return Axis(
            name, label, most(st.SCORE, among), range(top + 1), every=math.ceil(target / 20)
        )

    def how(merged: str) -> str:
        merged += ", the score at the start of the turn" * rules[st.BUST_TAKES_TURN]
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
        read = most(st.SKULLS, waiting)
        return Axis(
            "opposing_skulls", "", lambda s: np.minimum(read(s), top), range(top + 1), words
        )

    return [
        Layout(
            name="shatter-theirs",
            title=f"When to shatter {roller}'s die",
            note=how("the skulls held against you"),
            select=lambda s: (s[st.PHASE] == st.SHATTERING) & (s[st.DECIDER] != s[st.ROLLER]),
            panels=[_SHOWING, _COIN],
            across=2,
            rows=score("score", "your", lambda s: seats == s[st.DECIDER]),
            columns=score("opponent", f"{roller}'s", rolling),
        ),
        Layout(
            name="shatter-own",
            title="When to shatter your own die",
            note=how("the coin" + ", how many skulls the Spectre has" * (players == 1)),
            select=lambda s: (s[st.PHASE] == st.SHATTERING) & (s[st.DECIDER] == s[st.ROLLER]),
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
            select=lambda s: s[st.PHASE] == st.READY,
            panels=[skulls_against(st.SPECTRE_SKULLS if players == 1 else 1)],
            across=2,
            rows=score("score", "your", rolling, target - 1),
            columns=score("opponent", f"{rival}'s", waiting, target - 1),
        ),
    ]


def card(model: Model) -> list[Layout]:
    steps = spread(0, model.settings["target"] - 1, 16)
    notes = "Use the scores after any straight, and count the spirit dice that are still there.", ""
    return [
        replace(
            page,
            note=note,
            panels=[_SHOWING],
            across=3,
            rows=page.rows and page.rows.in_steps(steps),
            columns=page.columns.in_steps(steps),
        )
        for page, note in zip(charts(model), notes, strict=False)
    ]
