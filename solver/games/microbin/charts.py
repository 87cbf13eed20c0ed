"""The strategy charts of Microbin."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.presentation.layouts import Axis, Layout
from oddsmith.solver.description.presentation.traits import pick
from oddsmith.solver.games.microbin import rewards
from oddsmith.solver.games.microbin import rules as r
from oddsmith.solver.games.microbin.notation import faces
from oddsmith.solver.games.microbin.traits import own, scores
from oddsmith.solver.runtime.arrays import Flags, Ints

Reading = Callable[[Ints], Ints]

_COUNT = np.array([len(faces(covered)) for covered in range(r.ALL_FACES + 1)])
_SUM = np.array([sum(faces(covered)) for covered in range(r.ALL_FACES + 1)])


def _rollers(field: int) -> Reading:
    return lambda s: pick(s, field + s[r.SEAT])


def _covered(label: str, steps: Sequence[int], together: int = 0) -> Axis:
    """How many faces are covered, and the highest of `steps` that their sum reaches.

    Up to `together` faces share one value.
    """
    reached = np.array(steps)[np.searchsorted(steps, _SUM, side="right") - 1]
    codes = np.where(together >= _COUNT, 0, 100 * _COUNT + reached)
    values = np.unique(codes[_COUNT < r.FACES]).tolist()

    def word(code: int) -> str:
        count, sums = code // 100, _SUM[codes == code]
        pips = "–".join(map(str, sorted({sums.min(), sums.max()})))
        return (
            f"{count} face{'s' * (count > 1)}, sum {pips}" if count else f"up to {together} faces"
        )

    words = [word(code) for code in values]
    return Axis("covered", label, lambda s: codes[s[r.COVERED]], values, words, coded=True)


def _perks_held(model: Model) -> Axis:
    rerolls, cancels = (range(model.settings[limit] + 1) for limit in ("reroll_max", "cancel_max"))
    return Axis(
        "perks",
        "Your perks: Re-rolls, then Cancels",
        lambda s: 10 * _rollers(r.REROLLS)(s) + _rollers(r.CANCELS)(s),
        [10 * held + others for held in rerolls for others in cancels],
        [f"{held}R {others}C" for held in rerolls for others in cancels],
        coded=True,
    )


def charts(model: Model) -> list[Layout]:
    target, chart = model.settings["target"], rewards.chart_of(model.settings["chart"])
    near = max(1, target - max(reward.points for reward in chart.values()))
    rules, two = model.rules, model.seats == 2

    def top(s: Ints) -> Ints:
        return scores(rules, s).max(axis=0)

    stage = Axis(
        "stage",
        "",
        lambda s: top(s) >= near,
        [0, 1],
        [f"{'both' if two else 'all'} scores under {near}", f"someone on {near} or more"],
        coded=True,
    )
    standing = Axis(
        "standing",
        "",
        lambda s: own(r.SCORE)(rules, s) == top(s),
        [0, 1],
        ["you are behind", "you are not behind"],
        coded=True,
    )
    purse = Axis(
        "purse",
        "",
        lambda s: np.minimum(own(r.REROLLS)(rules, s), r.FORCE_PRICE),
        [2, 1, 0],
        ["two Re-rolls", "a Re-roll and a Cancel", "Cancels only"],
        coded=True,
    )
    perks, every_sum = _perks_held(model), range(rewards.ALL_PIPS + 1)

    def at(phase: int) -> Callable[[Ints], Flags]:
        return lambda s: (s[r.PHASE] == phase) & (top(s) < target)

    def note(merged: str) -> str:
        return f"Once someone has {target}, ask advise instead. Merged: the seats, {merged}."

    usual = note("the exact scores, and " + ("your opponent's perks" if two else "others' perks"))
    return [
        Layout(
            name="stop-or-roll",
            title="Stop, or roll on?",
            note=usual,
            select=at(r.READY),
            panels=[standing],
            across=2,
            rows=_covered("Covered so far", every_sum),
            columns=perks,
        ),
        Layout(
            name="perks",
            title="When to spend which perk",
            note=f"For a roll that would bust you. {usual}",
            select=lambda s: at(r.ROLLED)(s) & (s[r.COVERED] << 1 >> s[r.FACE] & 1 == 1),
            panels=[stage],
            across=2,
            rows=_covered("Covered so far", every_sum),
            columns=perks,
        ),
        Layout(
            name="force",
            title="When to Force, and what to pay with",
            note="Take the first row of panels that you can pay for, and the side that says where "
            "you stand. " + note("your exact score, and all other perks"),
            select=at(r.STOPPED),
            panels=[purse, standing],
            across=2,
            rows=_covered("What the roller has covered", sorted(chart), together=2),
            columns=Axis(
                "roller",
                "The roller's score",
                _rollers(r.SCORE),
                range(target),
                every=math.ceil(target / 30),
            ),
        ),
        Layout(
            name="reward",
            title="Which reward to take",
            note="A cell gives the row's pips, then R for each Re-roll and C for each Cancel to "
            f"choose. {usual}",
            select=at(r.REWARD),
            panels=[stage],
            rows=Axis(
                "reached", "The highest row you reach", lambda s: s[r.REACHED], sorted(chart)
            ),
            columns=perks,
        ),
    ]


def card(model: Model) -> list[Layout]:
    stop_or_roll, perks, _, reward = charts(model)
    rows = sorted(rewards.chart_of(model.settings["chart"]))
    covered = _covered("Covered so far", rows, together=2)
    until = f"Use the charts until someone has {model.settings['target']}."
    return [
        replace(stop_or_roll, note=until, rows=covered),
        replace(perks, title="When a roll would bust you", note="", rows=covered),
        replace(reward, note="The row's pips, then R for a Re-roll or C for a Cancel.", across=2),
    ]
