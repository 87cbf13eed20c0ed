"""The strategy charts of Microbin."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oddsmith import Axis, Layout
from oddsmith.solver.games.microbin import rewards, traits
from oddsmith.solver.games.microbin.rules import (
    FACES,
    FORCE_PRICE,
    Microbin,
)
from oddsmith.solver.games.microbin.traits import COUNT, PIPS


def _covered(label: str, steps: Sequence[int], together: int = 0) -> Axis:
    """How many faces are covered, and the highest of `steps` that their sum reaches.

    Up to `together` faces share one value.
    """
    reached = np.array(steps)[np.searchsorted(steps, PIPS, side="right") - 1]
    codes = np.where(together >= COUNT, 0, 100 * COUNT + reached)
    values = np.unique(codes[len(FACES) > COUNT]).tolist()

    def word(code: int) -> str:
        count, sums = code // 100, PIPS[codes == code]
        pips = "–".join(map(str, sorted({sums.min(), sums.max()})))
        return (
            f"{count} face{'s' * (count > 1)}, sum {pips}" if count else f"up to {together} faces"
        )

    words = [word(code) for code in values]
    return Axis("covered", label, lambda p: codes[p.covered], values, words, coded=True)


def _perks_held(game: Microbin) -> Axis:
    rerolls, cancels = range(game.reroll_max + 1), range(game.cancel_max + 1)
    return Axis(
        "perks",
        "Your perks: Re-rolls, then Cancels",
        lambda p: p.of_seat(10 * p.rerolls + p.cancels, p.seat),
        [10 * held + others for held in rerolls for others in cancels],
        [f"{held}R {others}C" for held in rerolls for others in cancels],
        coded=True,
    )


def charts(game: Microbin) -> list[Layout]:
    target, chart = game.target, rewards.chart_of(game.chart)
    near = max(1, target - max(reward.points for reward in chart.values()))
    two = game.players == 2

    def top(p: Any) -> Any:
        return p.score.max(axis=0)

    stage = Axis(
        "stage",
        "",
        lambda p: top(p) >= near,
        [0, 1],
        [f"{'both' if two else 'all'} scores under {near}", f"someone on {near} or more"],
        coded=True,
    )
    standing = Axis(
        "standing",
        "",
        lambda p: p.of_seat(p.score, p.decider) == top(p),
        [0, 1],
        ["you are behind", "you are not behind"],
        coded=True,
    )
    purse = Axis(
        "purse",
        "",
        lambda p: np.minimum(p.of_seat(p.rerolls, p.decider), FORCE_PRICE),
        [2, 1, 0],
        ["two Re-rolls", "a Re-roll and a Cancel", "Cancels only"],
        coded=True,
    )
    perks, every_sum = _perks_held(game), range(rewards.ALL_PIPS + 1)

    def at(is_there: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda p: is_there(p) & (top(p) < target)

    def note(merged: str) -> str:
        return f"Once someone has {target}, ask advise instead. Merged: the seats, {merged}."

    usual = note("the exact scores, and " + ("your opponent's perks" if two else "others' perks"))
    return [
        Layout(
            name="stop-or-roll",
            title="Stop, or roll on?",
            note=usual,
            select=at(traits.may_stop),
            panels=[standing],
            across=2,
            rows=_covered("Covered so far", every_sum),
            columns=perks,
        ),
        Layout(
            name="perks",
            title="When to spend which perk",
            note=f"For a roll that would bust you. {usual}",
            select=at(traits.repeats),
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
            select=at(lambda p: p.within("is_forced")),
            panels=[purse, standing],
            across=2,
            rows=_covered("What the roller has covered", sorted(chart), together=2),
            columns=Axis(
                "roller",
                "The roller's score",
                lambda p: p.of_seat(p.score, p.seat),
                range(target),
                every=math.ceil(target / 30),
            ),
        ),
        Layout(
            name="reward",
            title="Which reward to take",
            note="A cell gives the row's pips, then R for each Re-roll and C for each Cancel to "
            f"choose. {usual}",
            select=at(lambda p: p.within("take_reward")),
            panels=[stage],
            rows=Axis("reached", "The highest row you reach", lambda p: p.reached, sorted(chart)),
            columns=perks,
        ),
    ]
