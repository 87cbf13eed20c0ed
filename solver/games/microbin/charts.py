"""The strategy charts of Microbin."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from solver.arrays import Ints
from solver.description.layouts import Axis, Layout
from solver.description.model import Model
from solver.games.microbin import rewards
from solver.games.microbin import rules as r
from solver.games.microbin.notation import faces

Reading = Callable[[Ints], Ints]

_COUNT = np.array([len(faces(covered)) for covered in range(r.ALL_FACES + 1)])
_SUM = np.array([sum(faces(covered)) for covered in range(r.ALL_FACES + 1)])


def _rollers(field: int) -> Reading:
    return lambda s: np.where(s[r.SEAT] == 0, s[field], s[field + 1])


def _others(field: int) -> Reading:
    return lambda s: np.where(s[r.SEAT] == 0, s[field + 1], s[field])


def _covered(label: str, fewest: int) -> Axis:
    """The faces covered, as how many there are and their sum."""
    pairs = sorted({(_COUNT[c], _SUM[c]) for c in range(r.ALL_FACES) if _COUNT[c] >= fewest})
    return Axis(
        "covered",
        label,
        lambda s: 100 * _COUNT[s[r.COVERED]] + _SUM[s[r.COVERED]],
        [100 * count + pips for count, pips in pairs],
        [
            f"{count} face{'s' * int(count != 1)}, {pips} pip{'s' * int(pips != 1)}"
            for count, pips in pairs
        ],
        coded=True,
    )


def _perks_held(model: Model, whose: Callable[[int], Reading], label: str) -> Axis:
    rerolls, cancels = (range(model.settings[limit] + 1) for limit in ("reroll_max", "cancel_max"))
    return Axis(
        "perks",
        f"{label}: Re-rolls/Cancels",
        lambda s: 10 * whose(r.REROLLS)(s) + whose(r.CANCELS)(s),
        [10 * held + others for held in rerolls for others in cancels],
        [f"{held}/{others}" for held in rerolls for others in cancels],
        coded=True,
    )


def charts(model: Model) -> list[Layout]:
    target, chart = model.settings["target"], rewards.chart_of(model.settings["chart"])
    near = max(0, target - max(reward.points for reward in chart.values()))

    def stage(s: Ints) -> Ints:
        return np.searchsorted([near, target], np.maximum(s[r.SCORE], s[r.SCORE + 1]), side="right")

    stages = Axis(
        "stage",
        "",
        stage,
        [0, 1],
        [f"both scores under {near}", f"someone on {near} or more"],
        coded=True,
    )
    last_round = f"Once someone has {target}, ask advise."
    yours = _perks_held(model, _rollers, "Your perks")
    covered = _covered("Covered so far", 1)
    stop_or_roll = Layout(
        name="stop-or-roll",
        title="Stop, or roll on?",
        note=f"{last_round} Merged: the exact scores, the seats, and your opponent's perks.",
        select=lambda s: s[r.PHASE] == r.READY,
        panels=[stages],
        across=2,
        rows=covered,
        columns=yours,
    )
    rows = sorted(chart)
    return [
        stop_or_roll,
        replace(
            stop_or_roll,
            name="perks",
            title="When to spend which perk",
            note=f"For a roll that would bust you. {stop_or_roll.note}",
            select=lambda s: (s[r.PHASE] == r.ROLLED) & (s[r.COVERED] << 1 >> s[r.FACE] & 1 == 1),
        ),
        replace(
            stop_or_roll,
            name="force",
            title="When to Force, and what to pay with",
            note=f"{last_round} Merged: the exact scores, the seats, and the roller's perks.",
            select=lambda s: s[r.PHASE] == r.STOPPED,
            rows=_covered("What the roller has covered", 0),
            columns=_perks_held(model, _others, "Your perks"),
        ),
        replace(
            stop_or_roll,
            name="reward",
            title="Which reward to take",
            note="A cell gives the row's pips, then R for each Re-roll and C for each Cancel to "
            f"choose. {stop_or_roll.note}",
            select=lambda s: s[r.PHASE] == r.REWARD,
            across=1,
            rows=Axis("reached", "The highest row you reach", lambda s: s[r.REACHED], rows),
        ),
    ]
