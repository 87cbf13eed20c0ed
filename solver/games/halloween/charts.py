"""The strategy charts of Halloween Dice."""

import math

import numpy as np

from oddsmith import Axis, Layout
from oddsmith.solver.description.presentation.views import Dial, View, spread
from oddsmith.solver.games.halloween.rules import Halloween
from oddsmith.solver.games.halloween.traits import lead

_ROUNDS_ON_A_PAGE = 3
_COLUMNS_ON_A_PAGE = 51


def _haul(game: Halloween) -> int:
    """About what one good turn earns: three dice for every ten pips."""
    return max(game.pay) * math.ceil(game.target / 10)


def _places(players: int) -> dict[str, range]:
    """The seats that share a chart."""
    if players <= 3:
        return {
            name: range(n, n + 1) for n, name in enumerate(["first", "second", "third"][:players])
        }
    return {"first": range(1), "middle": range(1, players - 1), "last": range(players - 1, players)}


def _who(place: str) -> str:
    return f"{'a' if place == 'middle' else 'the'} {place} player"


def charts(game: Halloween) -> list[Layout]:
    players, rounds, target = game.players, game.rounds, game.target
    total = Axis("total", "Total of pips so far", lambda p: p.total, range(target))
    if players == 1:
        return [
            Layout(
                name="dice",
                title="How many dice to roll, for the best average",
                note="The best play depends on the total alone, so all rounds and scores share "
                "this chart.",
                select=lambda p: True,
                columns=total,
                cells="loss",
                close=0.1,
            )
        ]

    reach = max(10, _haul(game) + 7)
    every = math.ceil((2 * reach + 1) / _COLUMNS_ON_A_PAGE)
    reach += -reach % every
    rival = "your opponent's" if players == 2 else "the best other player's"
    leads = Axis(
        "lead",
        f"Your lead: your pumpkins, this turn's included, minus {rival}",
        lead,
        range(-reach, reach + 1),
        every=every,
    )
    needs = Axis(
        "need",
        "Pumpkins you still need to win",
        lambda p: 1 - lead(p),
        range(-min(reach, 1 + target * game.under // 2), reach + 1),
        every=every,
    )
    merged = " The other scores are merged." * (players > 2)

    def by_lead(name: str, seats: range, first: int) -> Layout:
        shown = range(first, min(first + _ROUNDS_ON_A_PAGE, rounds + 1))
        return Layout(
            name=f"{name}-player" + (f"-from-round-{first}" if first > 1 else ""),
            title=f"How many dice to roll as {_who(name)}",
            note="Count this turn's pumpkins in your lead, but not yet those you will lose for "
            f"missing {target}.{merged}",
            select=lambda p: np.isin(p.seat, seats),
            panels=[Axis("round", "", lambda p: p.round, shown, [f"Round {n}" for n in shown])],
            rows=total,
            columns=leads,
        )

    pages = range(1, rounds + 1, _ROUNDS_ON_A_PAGE)
    return [
        *(
            by_lead(name, seats, first)
            for name, seats in _places(players).items()
            for first in pages
        ),
        Layout(
            name="last-turn",
            title="The game's last turn: need N to win",
            note=f"N is one more than {rival} pumpkins minus yours, this turn's included. Even "
            f"at 0 or less, the pumpkins lost for missing {target} can cost you the win.{merged}",
            select=lambda p: (p.round == rounds) & (p.seat == players - 1),
            rows=total,
            columns=needs,
        ),
    ]


def views(game: Halloween) -> list[View]:
    players, rounds, target = game.players, game.rounds, game.target
    totals = Dial("Total of pips so far", spread(0, target - 1, 30))
    if players == 1:
        alone = Dial("Round", [rounds], ["last"])
        note = "Values are for the rest of this turn. The best play is the same in any round."
        solo = "round={} pumpkins=0 total={}".format
        return [View("How many dice", note, [], alone, totals, solo)]

    def position(in_round: int, seat: int, lead: int, total: int) -> str:
        scores = (max(0, lead if place == seat else -lead) for place in range(1, players + 1))
        # The turn's pumpkins are in the scores, and would otherwise be assumed on top.
        listed = ",".join(map(str, scores))
        return f"round={in_round} seat={seat} scores={listed} pumpkins=0 total={total}"

    reach = max(10, _haul(game) + 2)
    return [
        View(
            "How many dice",
            "Only the lead matters. Count this turn's pumpkins in it, but not yet those you will "
            f"lose for missing {target}." + " The other players are level." * (players > 2),
            [Dial("Round", range(1, rounds + 1)), Dial("Your seat", range(1, players + 1))],
            Dial("Your lead", spread(-reach, reach, 61)),
            totals,
            position,
        )
    ]
