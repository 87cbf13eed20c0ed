"""What the measures show, once their accuracy is allowed for."""

from typing import Any, NamedTuple

import pandas as pd

from oddsmith.analysis.assessment.findings import verdicts
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.play.strategies.players import APPROXIMATE, OPTIMAL, RANDOM_PLAY
from oddsmith.solver.runtime.accuracy import Accuracy

_BASIC = 0.6
"""Of what a seat gets."""


class Edge(NamedTuple):
    """What the best and the random player get: alone, or against random play."""

    best: float
    blind: float
    verdict: str
    is_solo: bool


def is_uneven(fairness: Measure) -> bool:
    """Say whether the gap between the seats is larger than its error."""
    return "spread" in fairness and fairness["spread"] > 2 * fairness.accuracy.margin + 1e-9


def evenness(fairness: Measure) -> str:
    """Return the verdict on how even the seats are."""
    return verdicts.scale_for(verdicts.FAIRNESS, fairness.figures)(fairness["spread"])


def a_point(fairness: Measure) -> float:
    """Return a percentage point, or what stands for one in the game's unit."""
    return verdicts.scale_for(verdicts.CHANGE, fairness.figures).limits[-1]


def basic_moves(mechanics: Measure, fairness: Measure) -> list[str]:
    """List the moves without which a player has no game, so that their worth is no news."""
    values = [one.value for name, one in fairness.figures.items() if name.startswith("seat-")]
    if not (usual := abs(sum(values)) / len(values)) > a_point(fairness):
        return []
    table = mechanics.table
    return [*table["mechanic"][table["loss"] > _BASIC * usual]]


def matters(change: float, unit: str, size: float, accuracy: Accuracy) -> bool:
    """Say whether a difference of two values is beyond their errors, and not too small
    to mention.
    """
    scale = verdicts.in_unit(verdicts.CHANGE, unit, size)
    return change > 2 * accuracy.margin and scale.rank(change) > 0


def top_of(skill: Measure) -> str:
    """Return the name of the strongest strategy on the ladder."""
    return APPROXIMATE if APPROXIMATE in set(skill.table["strategy"]) else OPTIMAL


def edge_of(skill: Measure) -> Edge:
    """Work out how much better best play does than random play."""
    ladder, top = skill.table.set_index("strategy"), top_of(skill)
    is_solo = "result" in ladder
    best, blind = ladder["result" if is_solo else f"against {RANDOM_PLAY}"][[top, RANDOM_PLAY]]
    size = best if is_solo else ladder.iloc[:, 0][top]
    scale = verdicts.in_unit(verdicts.SKILL, skill.units["result"], size)
    return Edge(best, blind, scale(abs(best - blind)), is_solo)


def uptake_of(options: pd.DataFrame) -> "pd.Series[float]":
    """Return how often each action is right, of the times that it is open and that matters."""
    return options.set_index("action")["use"].astype(float).dropna()


def dead_and_rare(options: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Return the actions that are never right, and the others that are hardly ever taken."""
    never = options[options["verdict"] == "never right"] if "verdict" in options else options[:0]
    dead = never["action"].tolist()
    seldom = (name for name, share in uptake_of(options).items() if not verdicts.USE.rank(share))
    return dead, [str(name) for name in seldom if name not in dead]


def fairest_tables(sizes: Measure) -> list[dict[Any, Any]]:
    """Return the rows whose spread cannot be told from the least."""
    rows = sizes.table.to_dict("records")
    least = min(rows, key=lambda row: row["spread"])
    return [
        row
        for row in rows
        if row["spread"] - least["spread"] <= 2 * (row["seats error"] + least["seats error"])
    ]
