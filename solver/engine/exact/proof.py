"""Proven lower and upper bounds on every node's value.

Let T be one step of the game: the average at a chance node, and at a decision the best option for
the mover and the worst for an opponent. The values are the least fixed point of T, so play that
never ends is worth the least there is. With rounding directed outward, three facts give the proof:

    any U with T(U) <= U lies above the values;
    if play must end, any L with T(L) >= L lies below them;
    otherwise, iterating T from below never passes them.

Where sweeps do not get there, or leave the bounds far apart, small components are solved directly.
"""

import contextlib
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.engine.exact.bounds import ROUNDOFF, Bounds, one_win, rewards_of, scale_of
from oddsmith.solver.engine.exact.direct import DirectSolver
from oddsmith.solver.engine.exact.value_iteration import DOWN, NO_SEAT, UP, Task, iterate
from oddsmith.solver.engine.graph.runs import END, IS_CYCLIC, START
from oddsmith.solver.engine.graph.scheduling import Cursor
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.runtime.accuracy import TOLERANCE
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge

FIRST_SLACK = TOLERANCE / 1000
_FIRST_COUNT_GUESS, _LARGEST_COUNT, _WILDEST_COUNT = 16.0, 1e6, 1e12
_USELESS = 1e-3
"""An error this large comes from games so long that rounding swamps their chances."""
_PATIENT_SWEEPS = 20_000


class GaveUp(Exception):
    """Sweeps did not get to a bound."""


@dataclass(frozen=True)
class Problem:
    """This says what to bound. The fields that a `Task` has too mean the same."""

    graph: Graph
    leaves: Bounds
    choice: Ints
    shared: bool = False
    unbound: int = NO_SEAT
    ends: bool = False
    """Whether play is taken to end, though the graph alone may not show that."""
    counted: Floats | None = None
    """What each kind of edge adds to each column, if not what it adds to the seats' results."""

    @property
    def rewards(self) -> Floats:
        own = rewards_of(self.graph) if self.counted is None else self.counted
        return own * np.ones(self.leaves.upper.shape[1])

    def bounds(self, guess: Floats | None = None) -> Bounds:
        """By sweeps if they do well, and else directly; or a refusal."""
        with contextlib.suppress(GaveUp):
            bounds = self._swept(guess)
            if len(self.graph.cycles) == 0 or _relative_error(bounds) <= TOLERANCE / 2:
                return bounds
        with contextlib.suppress(GaveUp):
            picks = self.graph.free_choice()
            bounds = Bounds(self.side(UP, 0, picks=picks), self.side(DOWN, 0, picks=picks))
            if _relative_error(bounds) < _USELESS:
                return bounds
        raise too_slow(self.graph.model)

    def _swept(self, guess: Floats | None) -> Bounds:
        def side(direction: float, slack: float) -> Floats:
            usable = guess is not None and self.graph.must_end
            return self.side(direction, slack, np.copy(guess) if usable else None)  # type: ignore[arg-type]

        is_shared_out = self.unbound == NO_SEAT and not self.rewards.any() and one_win(self.leaves)
        slack = FIRST_SLACK
        for _ in range(3):
            upper = side(UP, slack)
            bounds = Bounds(
                upper, None if is_shared_out and self.graph.must_end else side(DOWN, slack)
            )
            # Half the tolerance is kept for the rounding of printed digits.
            if len(self.graph.cycles) == 0 or bounds.error <= TOLERANCE / 2:
                break
            slack *= TOLERANCE / 8 / bounds.error
        return bounds

    def side(
        self,
        side: float,
        slack: float = FIRST_SLACK,
        values: Floats | None = None,
        *,
        cursor: Cursor | None = None,
        picks: Ints | None = None,
        most_idle: int = _PATIENT_SWEEPS,
        may_steer: bool = True,
    ) -> Floats:
        """The bounds on one side, in place of the `values` if those hold a guess.

        Given `picks`, small components are solved directly, and their best options noted there.
        """
        graph, leaves = self.graph, self.leaves.upper if side == UP else self.leaves.lower
        rewards, least = self.rewards, float(leaves.min(initial=0))
        counting, lowest = (
            bool(rewards.any()),
            -_WILDEST_COUNT if rewards.min(initial=0) < 0 else least - 1,
        )
        largest = max(scale_of(leaves), _FIRST_COUNT_GUESS if counting else 0)
        guessed, steered = values is not None, self.ends or graph.must_end or counting
        values = np.empty((len(graph), leaves.shape[1])) if values is None else values
        while True:
            if not guessed:
                values.fill(leaves.mean() if steered and not counting and len(leaves) else least)
            values[graph.leaves] = leaves
            rounding = (graph.most_moves + 4) * ROUNDOFF * largest
            task = Task(
                choice=self.choice,
                unbound=self.unbound,
                shared=self.shared,
                fewest=graph.model.goal.fewest is not None,
                steered=steered and may_steer,
                most_idle=most_idle,
                gain=rewards + side * rounding * (rewards != 0),
                side=side,
                rounding=rounding,
                slack=max(slack, 8 * rounding),
                plausible=(lowest, _WILDEST_COUNT if counting else largest + 1),
            )
            if picks is not None:
                _directly(graph, task, values, DirectSolver(graph, task, rewards, least, picks))
            elif not iterate(graph, task, values, cursor):
                raise GaveUp
            # A count has no limit known in advance, and the rounding allowance depends on one.
            if not counting or scale_of(values) + 1 <= largest:
                return values
            largest = 2 * scale_of(values) if picks is not None else scale_of(values) + 2
            if picks is None and largest > _LARGEST_COUNT * scale_of(rewards):
                raise GaveUp


def _directly(graph: Graph, task: Task, values: Floats, solver: DirectSolver) -> None:
    for number, run in enumerate(graph.runs):
        solved = run[IS_CYCLIC] and solver.solve(values, int(run[START]), int(run[END]))
        if not (solved or iterate(graph, task, values, only=graph.runs[number : number + 1])):
            raise GaveUp


def _relative_error(bounds: Bounds) -> float:
    return bounds.error / scale_of(bounds.upper) if bounds.error > TOLERANCE / 2 else bounds.error


def too_slow(model: Model) -> TooLarge:
    """Make the error for play that practically never ends."""
    return TooLarge(
        f"played like this, {model.game.name} practically never ends, so it cannot be worked "
        "out: choose other settings or strategies"
    )


def nothing_counted(graph: Graph) -> Floats:
    """Return rewards of 0 for each kind of edge."""
    return np.zeros((len(graph.kinds.events), 1))


def expect(chain: Graph, leaves: Bounds, counted: Floats | None) -> Bounds:
    """Bound what play gets at its end, plus what is `counted` on the way: see `Problem`.

    A chain is a graph with no choices left in it, from all of which play can end.
    """
    problem = Problem(chain, leaves, chain.free_choice(), ends=True, counted=counted)
    bounds, rewards = problem.bounds(), problem.rewards
    if rewards.any() and bounds.upper.max(initial=0) > _LARGEST_COUNT * scale_of(rewards):
        raise too_slow(chain.model)
    return bounds
