"""Discounted CFR+ (Brown and Sandholm 2019; Xu et al. 2022), with the seats taking turns.

At step t, regrets are multiplied by (t-1)^a / ((t-1)^a + 1) and never fall below 0. The answer is
the sum of the strategies played, weighted by t^g.
"""

from typing import Any

from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.trees import walks
from oddsmith.solver.secrets.trees.stages import Branch, Stage, Walker

_DISCOUNT_POWER, _WEIGHT_POWER = 1.5, 4


def rarest_for(tolerance: float) -> float:
    """Return the share of its weight under which an action counts as noise."""
    return min(1e-3, 2 * tolerance)


def factors_at(step: int) -> tuple[float, float]:
    """Return the discount on regrets, and the weight of the strategy played."""
    age = (step - 1) ** _DISCOUNT_POWER
    return age / (age + 1), float(step) ** _WEIGHT_POWER


class Learner:
    """A learner comes ever nearer to an equilibrium of one stage."""

    def __init__(self, stage: Stage, precision: Any, tolerance: float) -> None:
        self._stage, self._tolerance = stage, tolerance
        self.regrets, self.played = stage.blank(precision), stage.blank(precision)
        self._walker = Walker(stage, precision)
        self._jobs: list[walks.Job] = []

    def aim_at(self, worth: Floats, centre: float | None = None) -> None:
        """Take the exits to be worth so much from now on."""
        # Only differences count, and small numbers keep more of their digits.
        centre = worth.mean() if centre is None else centre
        payoffs = self._stage.payoffs(worth - centre, self.regrets.dtype)
        jobs = (self._stage.job(walks.LEARN, seat, payoffs, self.regrets) for seat in range(2))
        self._jobs = [job._replace(out=self.played) for job in jobs]

    def step(self, step: int) -> None:
        """Let each seat learn once, the one on turn first."""
        for role in range(2):
            self.learn(role ^ self._stage.first_seat, factors_at(step))

    def learn(
        self, seat: int, factors: tuple[float, float], branch: Branch | None = None
    ) -> Floats:
        """Let one seat learn, and return what each of its places now gets."""
        job = self._jobs[seat]._replace(discount=factors[0], weight=factors[1])
        return self._walker.walk(job, branch)

    def table(self, is_final: bool) -> Floats:
        """Return its strategy so far. A final one has lost what early steps left in it."""
        if not is_final:
            return self.played
        return self._stage.without_noise(self.played, rarest_for(self._tolerance))

    def twin(self, stage: Stage) -> "Learner":
        """Return a learner that has learned the same, and goes on by itself in a like stage."""
        found = Learner(stage, self.regrets.dtype, self._tolerance)
        found.regrets[:], found.played[:] = self.regrets, self.played
        return found
