"""What is wrong with a game, by the limits that a report prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oddsmith.analysis.assessment.findings import verdicts
from oddsmith.analysis.balance.uses import USE
from oddsmith.analysis.balance.vitals import DECISIONS, LENGTH, ROLLS
from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import Measure

UNFAIR, LONG, DEAD, DOMINANT = "unfair", "long", "dead", "dominant"
ALIVE = 0.05
"""A mechanic is mended only once it is taken, and passed over, this often."""
_FEWEST_DECISIONS = 0.5
"""A change must leave this part of a game's decisions, unless the game is to be shorter."""
_LEAST_KEPT = 1 / 3
"""It must leave this part of the times that a sound mechanic is taken, or passed over."""


@dataclass(frozen=True)
class Fault:
    """A fault is a figure that lies beyond its limit."""

    kind: str
    figure: str
    """Among a game's vitals."""
    limit: float
    """What the figure must reach for it to be mended."""

    @property
    def mechanic(self) -> str:
        return self.figure.removeprefix(USE).replace("-", " ")

    def excess(self, figures: Mapping[str, Answer]) -> float | None:
        """How far it is from being mended; None if the figure is gone."""
        if self.figure not in figures:
            return None
        beyond = figures[self.figure].value - self.limit
        return -beyond if self.kind == DEAD else beyond


def faults_in(figures: Mapping[str, Answer]) -> list[Fault]:
    """List what is wrong with a game, the gravest kinds first."""
    seldom, nearly_always = verdicts.USE.limits
    fair = verdicts.scale_for(verdicts.FAIRNESS, figures).limits[0]
    used = {name: figures[name].value for name in sorted(figures) if name.startswith(USE)}
    (most,), whole = verdicts.LENGTH.limits, [Fault(UNFAIR, "spread", fair)]
    # Rules may spell one throw as many rolls and draws, so those alone do not make a game long.
    if sum(figures[name].value for name in (LENGTH, DECISIONS) if name in figures) > most / 2:
        whole.append(Fault(LONG, ROLLS, most))
    dead = [Fault(DEAD, name, ALIVE) for name, use in used.items() if use < seldom]
    dominant = [Fault(DOMINANT, n, 1 - ALIVE) for n, use in used.items() if use > nearly_always]
    # Of two options, one is dominant because the other is dead.
    return [*(one for one in whole if (one.excess(figures) or 0) > 0), *(dead or dominant)]


def is_clear(rough: Measure, usual: Measure) -> bool:
    """Say whether some vitals, in part simulated, show the faults that exact ones would."""
    uses = (*verdicts.USE.limits, ALIVE, 1 - ALIVE)
    limits: dict[str, Sequence[float]] = {name: uses for name in rough if name.startswith(USE)}
    limits[ROLLS] = verdicts.LENGTH.limits
    return rough.figures.keys() == usual.figures.keys() and all(
        abs(rough[name] - limit) > 2 * error
        for name, error in rough.errors.items()
        for limit in limits.get(name, ())
    )


def harms(fault: Fault, before: Measure, after: Measure) -> list[str]:
    """List the figures that a change spoils, where it is made to mend a fault.

    A figure is spoilt if it is gone, or if it makes a new fault or a worse verdict on fairness. So
    is a mechanic that comes close to never or to always, and a game that has far fewer decisions.
    """
    old = {one.figure for one in faults_in(before.figures)}
    found = [name for name in before if name not in after]
    found += [one.figure for one in faults_in(after.figures) if one.figure not in old]
    if fault.kind != UNFAIR and "spread" in old and _unevenness(after) > _unevenness(before):
        found.append("spread")
    if fault.kind != LONG and after[DECISIONS] < _FEWEST_DECISIONS * before[DECISIONS]:
        found.append(DECISIONS)
    for name in (name for name in before if name.startswith(USE) and name in after):
        shares = (after[name], before[name]), (1 - after[name], 1 - before[name])
        if name not in old and any(now < _LEAST_KEPT * then for now, then in shares):
            found.append(name)
    return [*dict.fromkeys(found)]


def _unevenness(vitals: Measure) -> int:
    return verdicts.scale_for(verdicts.FAIRNESS, vitals.figures).rank(vitals["spread"])
