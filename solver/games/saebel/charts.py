"""The strategy charts of Säbel & Schädel."""

import math
from dataclasses import replace

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.presentation.layouts import Action, Axis, Layout
from oddsmith.solver.description.presentation.views import spread
from oddsmith.solver.games.saebel import rings, traits
from oddsmith.solver.games.saebel import rules as r
from oddsmith.solver.runtime.arrays import Ints


def _hands(model: Model, s: Ints) -> Ints:
    """By seat, colour and state."""
    return s[r.HAND : r.ISLAND].reshape(r.MOST_PLAYERS, r.COLOURS, -1)[: model.seats]


def _islands(s: Ints) -> Ints:
    return s[r.ISLAND : r.PHASE].reshape(r.ISLANDS, r.COLOURS, -1)


def _roll_or_stop(model: Model, merged: str) -> Layout:
    # With many players a hand could be far larger, but hardly ever is.
    most = min(model.seats, 3) * model.settings["tokens"] - 1
    yours = Axis(
        "hand",
        "Tokens in your hand",
        lambda s: _hands(model, s)[0].sum(axis=0),
        range(1, most + 1),
        every=math.ceil(most / 20),
    )
    theirs = replace(
        yours,
        name="opponent",
        label="Tokens in "
        + ("your opponent's" if model.seats == 2 else "the smallest other")
        + " hand",
        read=lambda s: _hands(model, s)[1:].sum(axis=1).min(axis=0),
    )
    full = Axis(
        "full_islands",
        "",
        lambda s: traits.full(model.rules, s).sum(axis=0),
        range(r.ISLANDS + 1),
        [f"{n or 'no'} island{'s' * (n > 1)} full" for n in range(r.ISLANDS + 1)],
    )
    return Layout(
        name="roll-or-stop",
        title="Roll on, or stop?",
        note=f"Count after placing your token. Merged: {merged}.",
        select=lambda s: s[r.PHASE] == r.PLACED,
        panels=[full],
        across=2,
        rows=yours,
        columns=theirs,
    )


def _colour(model: Model) -> Layout:
    ring, tokens, last = model.settings["ring"], model.settings["tokens"], model.seats - 1
    by_saber = model.rules[r.BY_SABER : r.TOKENS].astype(bool)

    # Islands that are alike share a row, and a canonical state names the first of them.
    numbers = {r.SIX: ["6"]}
    for island in rings.islands(ring):
        numbers.setdefault(rings.shape(ring).index(island[:2]), []).append(str(island.number))
    places = sorted(numbers, key=lambda place: numbers[place])
    names = [
        " or ".join(numbers[place]) + " (Saber)" * int(place < r.SIX and by_saber[place])
        for place in places
    ]

    def gap_on_six(s: Ints) -> Ints:
        elsewhere = _hands(model, s).sum(axis=0) + _islands(s).sum(axis=0)
        return elsewhere[0] - elsewhere[last]

    def beside_saber(s: Ints) -> Ints:
        there = _islands(s)[by_saber].any(axis=0)
        return there[0] + 2 * there[last]

    actions = [Action("the colour with fewer on island 6", "F"), Action("the one with more", "M")]
    if model.seats > 2:
        nths = ["fewest", "next fewest", "third fewest", "fourth fewest"][: model.seats - 1]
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
        select=lambda s: (s[r.PHASE] == r.PLACING) & (s[r.RING] == 0),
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
        rows=Axis("island", "The island rolled", lambda s: s[r.ROLLED], places, names, coded=True),
        columns=Axis(
            "gap_on_six", "How many more of M than of F lie on island 6", gap_on_six, range(tokens)
        ),
        actions=dict(enumerate(actions, r.PLACE)),
    )


def charts(model: Model) -> list[Layout]:
    roll_or_stop = _roll_or_stop(
        model, "which islands are full, what is on the others, and colours"
    )
    # Without the Saber, colours make no difference.
    return [roll_or_stop, *([] if model.settings["ring"] == rings.NO_RING else [_colour(model)])]


def pooled_charts(model: Model) -> list[Layout]:
    layout = _roll_or_stop(
        model, "all rings, which islands are full, what is on the others, and colours"
    )
    return [replace(layout, name="any-ring", title="Roll on, or stop? For any ring")]


def card(model: Model) -> list[Layout]:
    page = _roll_or_stop(model, "")
    steps = spread(1, page.columns.values[-1], 13)
    return [
        replace(
            page,
            note="Count after placing your token.",
            across=3,
            rows=page.rows and page.rows.in_steps(steps),
            columns=page.columns.in_steps(steps),
        )
    ]
