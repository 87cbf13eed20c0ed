"""The strategy charts of Säbel & Schädel."""

import math
from dataclasses import replace

import numpy as np

from solver.arrays import Flags, Ints
from solver.description.layouts import Action, Axis, Layout
from solver.description.model import Model
from solver.games.saebel import rings
from solver.games.saebel import rules as r


class _Board:
    """What a player can see, for many states in canonical form."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.limit = model.rules[r.LIMIT : r.BY_SABER, None]
        self.by_saber = model.rules[r.BY_SABER : r.TOKENS, None]

    def hands(self, s: Ints) -> Ints:
        return s[r.HAND : r.ISLAND].reshape(r.MOST_PLAYERS, r.COLOURS, -1)[: self.model.seats]

    def islands(self, s: Ints) -> Ints:
        return s[r.ISLAND : r.PHASE].reshape(r.ISLANDS, r.COLOURS, -1)

    def six(self, s: Ints) -> Ints:
        elsewhere = self.hands(s).sum(axis=0) + self.islands(s).sum(axis=0)
        return self.model.settings["tokens"] - elsewhere

    def full(self, s: Ints) -> Flags:
        return self.islands(s).sum(axis=1) == self.limit

    def at_risk(self, s: Ints) -> Ints:
        """The tokens that the six faces would hand you, added up."""
        islands = self.islands(s)
        raids = ((islands > 0) * self.six(s)).sum(axis=1) * self.by_saber
        return ((islands.sum(axis=1) + raids) * self.full(s)).sum(axis=0)

    def hand_axes(self) -> tuple[Axis, Axis]:
        most = self.model.seats * self.model.settings["tokens"] - 1
        rival = "your opponent's hand" if self.model.seats == 2 else "the smallest other hand"
        yours = Axis(
            "hand",
            "Tokens in your hand",
            lambda s: self.hands(s)[0].sum(axis=0),
            range(1, most + 1),
            every=math.ceil(most / 20),
        )
        return yours, replace(
            yours,
            name="opponent",
            label=f"Tokens in {rival}",
            read=lambda s: self.hands(s)[1:].sum(axis=1).min(axis=0),
        )


def _roll_or_stop(board: _Board, merged: str) -> Layout:
    yours, theirs = board.hand_axes()
    bands = [3, 4, 5, 6, 8, 11]
    words = ["up to 2", "3", "4", "5", "6 or 7", "8 to 10", "11 or more"]
    risk = Axis(
        "at_risk",
        "",
        lambda s: np.searchsorted(bands, board.at_risk(s), side="right"),
        range(len(words)),
        [f"{tokens} at risk" for tokens in words],
        coded=True,
    )
    full = Axis("full", "", lambda s: board.full(s).sum(axis=0), range(6))
    import os

    if os.environ.get("X") == "full":
        risk = full
    return Layout(
        name="roll-or-stop",
        title="Roll on, or stop?",
        note="Tokens at risk: for each full island, count what rolling it would hand you, a raid "
        f"on island 6 included, and add these up. Merged: {merged}.",
        select=lambda s: s[r.PHASE] == r.PLACED,
        panels=[risk],
        across=3,
        rows=yours,
        columns=theirs,
    )


def charts(model: Model) -> list[Layout]:
    board, ring = _Board(model), model.settings["ring"]
    layouts = [_roll_or_stop(board, "which islands are full, the others, and the colours")]
    if ring == rings.NO_RING:
        return layouts

    # Islands that are alike share a panel, and a state names the first of them.
    groups: dict[int, list[int]] = {}
    for island in rings.islands(ring):
        groups.setdefault(rings.shape(ring).index(island[:2]), []).append(island.number)
    groups[r.SIX] = [6]
    places = sorted(groups, key=lambda place: groups[place])
    names = [
        f"island {', '.join(map(str, groups[place]))}"
        + " (Saber)" * int(place < r.SIX and board.by_saber[place, 0])
        for place in places
    ]
    scarce = ["scarcest", "commonest"] if model.seats == 2 else ["scarcest", "middle", "commonest"]
    yours, theirs = board.hand_axes()
    return [
        *layouts,
        Layout(
            name="colour",
            title="Which colour to place",
            note="Compare the colours by their tokens on island 6; if those are equal, by their "
            "tokens in your hand, and then in the next player's. Merged: what lies on the islands.",
            select=lambda s: s[r.PHASE] == r.PLACING,
            panels=[Axis("island", "", lambda s: s[r.ROLLED], places, names, coded=True)],
            across=2,
            rows=yours,
            columns=theirs,
            actions={
                r.PLACE + colour: Action(f"the {word} on island 6", word[0].upper())
                for colour, word in enumerate(scarce)
            },
        ),
    ]


def pooled_charts(model: Model) -> list[Layout]:
    layout = _roll_or_stop(_Board(model), "all rings, which islands are full, and the colours")
    return [replace(layout, name="any-ring", title="Roll on, or stop? For any ring")]
