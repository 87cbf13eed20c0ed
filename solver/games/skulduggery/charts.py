"""The strategy charts of Skulduggery."""

import math
from dataclasses import replace

import numpy as np

from solver.arrays import Flags, Ints
from solver.description.layouts import Axis, Layout
from solver.games.skulduggery import state as st


def charts(rules: Ints) -> list[Layout]:
    players, target = rules[[st.PLAYERS, st.TARGET]].tolist()
    seats = np.arange(max(players, 2))[:, None]
    rival = {1: "the Spectre", 2: "your opponent"}.get(players, "the best other player")
    roller = rival if players <= 2 else "the roller"

    def score_axis(name: str, label: str, whose: object) -> Axis:
        def read(s: Ints) -> Ints:
            counted = seats == whose(s) if callable(whose) else seats != s[st.ROLLER]
            return np.where(counted, s[st.SCORE :][: len(seats)], 0).max(axis=0)

        return Axis(name, label, read, range(target + 1), every=math.ceil(target / 20))

    def shattering(s: Ints) -> Flags:
        return s[st.PHASE] == st.SHATTERING

    yours = score_axis("score", "Your score", lambda s: s[st.ROLLER])
    theirs = score_axis("opponent", f"Score of {rival}", None)
    showing = Axis(
        "spirit_dice",
        "",
        lambda s: s[st.SHOWING],
        [1, 2, 3],
        ["1 spirit die", "2 spirit dice", "3 spirit dice"],
    )
    coin = Axis("coin", "", lambda s: s[st.COIN_OUT], [0, 1], ["coin in", "coin out"])

    def armed(who: str) -> Axis:
        def read(s: Ints) -> Flags:
            you = np.where(shattering(s), s[st.DECIDER], s[st.ROLLER])
            others = seats == s[st.ROLLER] if who == "the roller" else seats != you
            return (s[st.SKULLS :][: len(seats)] * others).any(axis=0)

        words = ["no skull against you", "a skull against you"]
        return Axis("opposing_skull", "", read, [0, 1], words)

    merged = "the dice left, straights"
    merged += ", the score at the start of the turn" if rules[st.BUST_TAKES_TURN] else ""
    merged += {1: ", the Spectre's number of skulls", 2: ""}.get(players, ", the other seats")
    how = (
        "Use the scores after any straight, and count only the spirit dice and skulls that are "
        f"still there. Merged: {merged} and shatters already made on this roll."
    )
    own_roll = Layout(
        name="shatter-own",
        title="When to shatter your own die",
        note=how,
        select=lambda s: shattering(s) & (s[st.DECIDER] == s[st.ROLLER]),
        panels=[coin, armed(rival), showing],
        across=3,
        rows=yours,
        columns=theirs,
    )
    their_roll = replace(
        own_roll,
        name="shatter-theirs",
        title=f"When to shatter {roller}'s die",
        select=lambda s: shattering(s) & (s[st.DECIDER] != s[st.ROLLER]),
        panels=[coin, armed(roller), showing],
        rows=score_axis("score", "Your score", lambda s: s[st.DECIDER]),
        columns=score_axis("opponent", f"Score of {roller}", lambda s: s[st.ROLLER]),
    )
    banish = Layout(
        name="banish",
        title="When to banish the coin",
        note="Before your first roll, when the coin is out and you hold your skull."
        + {1: " Merged: the Spectre's number of skulls.", 2: ""}.get(
            players, " Merged: the other seats."
        ),
        select=lambda s: s[st.PHASE] == st.READY,
        panels=[armed(rival)],
        across=2,
        rows=replace(yours, values=range(target)),
        columns=replace(theirs, values=range(target)),
    )
    return [their_roll, own_roll, banish]
