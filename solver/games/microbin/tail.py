"""Where to cut off the scores, which extra turns let grow without limit.

In the last round, a large enough lead can be overturned only by covering all six faces many times
in a row. The rules end the game at a lead where that chance is provably negligible, and the chance
is added to the stated error.
"""

from oddsmith.solver.games.microbin.rewards import ALL_PIPS, Chart

NEGLIGIBLE = 1e-13
FACES = 6


def safe_lead(chart: Chart, most_rerolls: int) -> int:
    top = chart[ALL_PIPS]
    # The chance of so many full covers in a row, by the Re-rolls held. The leader need not Force,
    # so a Cancel only ends the run.
    run, covers = [1.0] * (most_rerolls + 1), 0
    while run[most_rerolls] > NEGLIGIBLE:
        run = _one_more_cover(
            [run[min(held + top.perks, most_rerolls)] for held in range(len(run))]
        )
        covers += 1
    # With fewer covers than that, a player gains their points and those of one last turn.
    return (covers - 1) * top.points + max(reward.points for reward in chart.values()) + 1


def _one_more_cover(afterwards: list[float]) -> list[float]:
    chance = afterwards
    for covered in reversed(range(FACES)):
        before: list[float] = []
        for held, if_new in enumerate(chance):
            if_repeated = before[held - 1] if held else 0.0
            before.append(((FACES - covered) * if_new + covered * if_repeated) / FACES)
        chance = before
    return chance
