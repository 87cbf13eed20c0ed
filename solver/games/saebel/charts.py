"""The strategy charts of Säbel & Schädel."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from oddsmith import Axis, Layout
from oddsmith.solver.description.presentation.layouts import Action
from oddsmith.solver.games.saebel import rings, traits
from oddsmith.solver.games.saebel.rules import ISLANDS, PLACE, SIX, Saebel


def _roll_or_stop(game: Saebel, merged: str) -> Layout:
    # With many players a hand could be far larger, but hardly ever is.
    most = min(game.players, 3) * game.tokens - 1
    yours = Axis(
        "hand",
        "Tokens in your hand",
        lambda p: p.hands[0].sum(axis=0),
        range(1, most + 1),
        every=math.ceil(most / 20),
    )
    theirs = replace(
        yours,
        name="opponent",
        label="Tokens in "
        + ("your opponent's" if game.players == 2 else "the smallest other")
        + " hand",
        read=lambda p: p.hands[1:].sum(axis=1).min(axis=0),
    )
    full = Axis(
        "full_islands",
        "",
        lambda p: traits.full(p).sum(axis=0),
        range(ISLANDS + 1),
        [f"{n or 'no'} island{'s' * (n > 1)} full" for n in range(ISLANDS + 1)],
    )
    return Layout(
        name="roll-or-stop",
        title="Roll on, or stop?",
        note=f"Count after placing your token. Merged: {merged}.",
        select=lambda p: p.rolled == 0,
        panels=[full],
        across=2,
        rows=yours,
        columns=theirs,
    )


def _colour(game: Saebel) -> Layout:
    ring, tokens, last = game.ring, game.tokens, game.players - 1
    by_saber = np.array(game.layouts[0].by_saber)

    # Islands that are alike share a row, and a canonical state names the first of them.
    numbers = {SIX: ["6"]}
    for island in rings.islands(ring):
        numbers.setdefault(rings.shape(ring).index(island[:2]), []).append(str(island.number))
    places = sorted(numbers, key=lambda place: numbers[place])
    names = [
        " or ".join(numbers[place]) + " (Saber)" * int(place < SIX and by_saber[place])
        for place in places
    ]

    def gap_on_six(p: Any) -> Any:
        elsewhere = p.hands.sum(axis=0) + p.islands.sum(axis=0)
        return elsewhere[0] - elsewhere[last]

    def beside_saber(p: Any) -> Any:
        there = p.islands[by_saber].any(axis=0)
        return there[0] + 2 * there[last]

    actions = [Action("the colour with fewer on island 6", "F"), Action("the one with more", "M")]
    if game.players > 2:
        nths = ["fewest", "next fewest", "third fewest", "fourth fewest"][: game.players - 1]
        actions = [
            Action(f"the colour with {nth} on island 6", str(n) if n > 1 else "F")
            for n, nth in enumerate(nths, 1)
        ]
        actions.append(Action("the one with most", "M"))
    return Layout(
        name="colour",
        title="Which colour to place",
        note="If island 6 has as many of each colour, F is the one you hold fewer of, or else the "
        "one that the next player holds fewer of. Merged: the hands, and the other islands.",
        select=lambda p: (p.rolled > 0) & (p.later_ring == 0),
        panels=[
            Axis(
                "beside_saber",
                "",
                beside_saber,
                range(4),
                [f"{which} beside the Saber" for which in ("neither colour", "F", "M", "both")],
                coded=True,
            )
        ],
        across=2,
        rows=Axis("island", "The island rolled", lambda p: p.rolled - 1, places, names, coded=True),
        columns=Axis(
            "gap_on_six", "How many more of M than of F lie on island 6", gap_on_six, range(tokens)
        ),
        actions=dict(zip(PLACE, actions, strict=False)),
    )


def charts(game: Saebel) -> list[Layout]:
    roll_or_stop = _roll_or_stop(game, "which islands are full, what is on the others, and colours")
    # Without the Saber, colours make no difference.
    return [roll_or_stop, *([] if game.ring == rings.NO_RING else [_colour(game)])]


def pooled_charts(game: Saebel) -> list[Layout]:
    layout = _roll_or_stop(
        game, "all rings, which islands are full, what is on the others, and colours"
    )
    return [replace(layout, name="any-ring", title="Roll on, or stop? For any ring")]
