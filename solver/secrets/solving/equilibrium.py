"""Solving a game with secrets, a part at a time and from its end backward.

Each stage is solved for what its exits are worth. Where that depends on the stage itself, the
values are brought up to date by evaluating the strategies so far, which is Newton's method
(Pollatschek and Avi-Itzhak 1969). Best responses over the whole game say when to stop.
"""

import functools
import itertools
import logging
import math
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.memory import shortfall
from oddsmith.solver.runtime.progress import labelled, report
from oddsmith.solver.secrets.rules.sizing import SMALLER
from oddsmith.solver.secrets.solving.learning import Learner
from oddsmith.solver.secrets.solving.network import LEAK, Network, Part
from oddsmith.solver.secrets.solving.profiles import SETTLED, Responder, Strategy, each_once, flow
from oddsmith.solver.secrets.trees.stages import Stage

_SINGLE_PRECISION_DOWN_TO = 1e-5
_PROGRAMMED, _PROGRAMMED_IF_FINE = 3000, 40_000
"""The most decisions of a stage that gets a linear program: as a rule, and in double precision."""
_TABLES_OF_A_SOLVE, _BYTES_PER_ROW_OF_PAYOFFS = 3, 3 * 8 * LANES
_FIRST_CHECK, _STEPS_BETWEEN_UPDATES, _PATIENCE, _ROUNDS_TO_WAIT = 30, 10, 30, 4
_POLISH, _CHEAP, _CALL = 8, 1_500_000, 2000
"""A small game is solved so much further, as its last digit is then seldom off. It is small while
its steps have gone through so many rows, of which a call costs as much as the third."""
_ALIKE = 1e-9


class Found(NamedTuple):
    """This is what a solve finds."""

    strategy: Strategy
    """Its chances are those of all edges."""
    values: Floats
    error: float
    """The most that a best response gains, from any vertex."""


def is_learned(stage: Stage, tolerance: float) -> bool:
    """Say whether a stage is solved by CFR, and not exactly."""
    most = _PROGRAMMED if tolerance >= _SINGLE_PRECISION_DOWN_TO else _PROGRAMMED_IF_FINE
    return len(stage.choosers) == 2 and (stage.root.weights is None or stage.decisions > most)


def _precision(tolerance: float) -> Any:
    return np.float32 if tolerance >= _SINGLE_PRECISION_DOWN_TO else np.float64


def require_room(network: Network, tolerance: float, tables: float = _TABLES_OF_A_SOLVE) -> float:
    """Refuse a game if so many tables for each stage would not fit, and return their bytes."""
    # Stages of one size are most likely mirrors, and then share their tables.
    sizes = {(one.root.size, len(one.exits)) for one in network.stages.values()}
    ends = (node for one in network.stages.values() for node in one.nodes if node.weights)
    payoffs = sum(node.count(0) * node.places(1) for node in ends if not node.edges)
    rows = sum(size for size, _ in sizes) * tables
    needed = rows * LANES * np.dtype(_precision(tolerance)).itemsize
    if words := shortfall(needed := needed + payoffs * _BYTES_PER_ROW_OF_PAYOFFS):
        decisions = sum(one.decisions for one in network.stages.values())
        raise TooLarge(
            f"the players can tell {decisions:.1e} decisions apart, which takes {words}: {SMALLER}"
        )
    return needed


def solve(network: Network, tolerance: float) -> Found:
    """Find strategies against which no best response gains over the tolerance."""
    require_room(network, tolerance)
    found = Found(Strategy({}, network.even.copy()), np.zeros(len(network)), 0.0)
    responders = [Responder(network, seat) for seat in range(network.states.players)]
    # Errors add up along the game, and cost most to lessen in the largest stages.
    shares = [
        math.sqrt(sum(one.root.size for one in part.stages if is_learned(one, tolerance)))
        for part in network.parts
    ]
    left, error = sum(shares), 0.0
    for number, (part, share) in enumerate(zip(network.parts, shares, strict=True)):
        wanted = error + (0.999 * tolerance - error) * (share and share / left)
        with labelled(f"part {number + 1} of {len(shares)}" * bool(share and share < sum(shares))):
            error = max(error, _Solving(network, part, found, responders, tolerance).until(wanted))
        left = max(0, left - share) or 1
    network.require_finite(found.values)
    if error > tolerance:
        logging.getLogger("oddsmith").warning(
            "The solver made no more headway, and stopped short of the tolerance."
        )
    return found._replace(error=error)


class _Solving:
    """This is the work on one part."""

    def __init__(
        self,
        network: Network,
        part: Part,
        found: Found,
        responders: list[Responder],
        tolerance: float,
    ) -> None:
        self._network, self._part, self._found = network, part, found
        self._responders, self._tolerance = responders, tolerance
        self._solvers: dict[Stage, Any] = {}
        self._guess, self._pace, self._leak = found.values.copy(), 1.0, LEAK

    def until(self, wanted: float) -> float:
        """Improve the strategies until a best response gains no more than is wanted."""
        part, tables = self._part, self._found.strategy.tables
        if part.is_cyclic:
            tables.update({stage: stage.blank(np.float64) for stage in part.stages})
            self._update()
        self._aim()
        learns = any(isinstance(one, Learner) for one in self._solvers.values())
        return self._learn(wanted) if learns else self._iterate(wanted)

    def _iterate(self, wanted: float) -> float:
        """Go on while the gain is too large, or falls as fast as Newton's method makes it."""
        part, strategy = self._part, self._found.strategy
        enough = wanted + (self._tolerance - wanted) / len(self._network.parts) / 2
        record, waited = math.inf, 0
        while True:
            self._publish(is_final=True)
            gain, scale = self._gain(math.inf), max(1, np.abs(self._found.values).max())
            if (
                gain <= wanted + 10 * SETTLED * scale
                or not part.is_cyclic
                or record / 4 < gain <= enough
            ):
                return gain
            if gain < record:
                best = {one: strategy.tables[one] for one in part.stages}, strategy.chances.copy()
            record, waited = min(gain, record), 0 if gain < 0.9 * record else waited + 1
            if waited > _ROUNDS_TO_WAIT * (1 if record <= enough else _PATIENCE):
                break
            if waited and waited % _ROUNDS_TO_WAIT == 0:
                self._slow_down()
            report("Solving the tables that repeat")
            self._aim()
        strategy.tables.update(best[0])
        strategy.chances[:] = best[1]
        self._update()
        return self._gain(math.inf)

    def _slow_down(self) -> None:
        """Take shorter steps, and discount play that goes on for ever by another amount.

        Newton's method can go round in circles, most of all where a seat may stall for free.
        A small discount then tells stalling from playing on. Its error may be as large as its root.
        """
        fine = max(self._tolerance**2 / 1000, 10 * LEAK)
        self._leak = self._tolerance / 1000 if self._leak == fine else fine
        self._pace = max(self._pace * 0.7, 1 / 8)

    def _learn(self, wanted: float) -> float:
        """Let the learners take steps until the gain is small enough, and return it.

        The gain falls about as the square of the steps, which says when to measure it again.
        """
        due, expected, next_update = _FIRST_CHECK, None, _STEPS_BETWEEN_UPDATES
        record, record_at = math.inf, due
        for step in itertools.count(1):
            stages = [stage for stage, one in self._solvers.items() if isinstance(one, Learner)]
            each_once(functools.partial(self._step, step), stages, self._solver_of)
            report("Learning", step, expected)
            if step >= due:
                self._publish(is_final=True)
                gain = self._gain(4 * wanted)
                if gain < record / 2:
                    record, record_at = gain, step
                is_cheap = step * sum(one.root.size + _CALL for one in stages) < _CHEAP
                if gain <= wanted / (_POLISH if is_cheap else 1) or step > _PATIENCE * record_at:
                    break
                if step > 8 * record_at:
                    self._slow_down()
                expected = math.ceil(
                    step * math.sqrt(max(1.15, gain / wanted * (_POLISH if is_cheap else 1)))
                )
                due = min(expected, 3 * step)
            elif self._part.is_cyclic and step >= next_update:
                self._publish(is_final=False)
            else:
                continue
            next_update = step + max(_STEPS_BETWEEN_UPDATES, step // 8)
            self._aim()
        return gain if gain <= wanted else self._gain(math.inf)

    def _step(self, step: int, stage: Stage) -> None:
        self._solvers[stage].step(step)

    def _solver_of(self, stage: Stage) -> int:
        return id(self._solvers[stage])

    def _aim(self) -> None:
        """Give each stage its worth. Those that are alike share a solver, while they stay so."""
        network, groups = self._network, dict[Any, list[tuple[Floats, Any]]]()
        for stage in self._part.stages:
            worth = network.worth(self._guess, network.edges_after(stage), self._leak)
            own, old = (1 - 2 * stage.first_seat) * worth, self._solvers.get(stage)
            group = groups.setdefault((stage.flat.digest, id(old)), [])
            alike = (
                one for known, one in group if np.abs(known - own).max() <= _ALIKE * np.ptp(own)
            )
            if not (solver := next(alike, None)):
                solver = self._solver_for(stage, old) if group or not old else old
                solver.aim_at(worth)
                group.append((own, solver))
            self._solvers[stage] = solver
        chances = self._found.strategy.chances
        network.choose_best(self._part, [0, 1], self._guess, chances, self._leak)

    def _solver_for(self, stage: Stage, shared: Any) -> Any:
        if isinstance(shared, Learner):
            return shared.twin(stage)
        if is_learned(stage, self._tolerance):
            return Learner(stage, _precision(self._tolerance), self._tolerance)
        from oddsmith.solver.secrets.solving.programming import Program, Response

        return Program(stage) if len(stage.choosers) == 2 else Response(stage)

    def _publish(self, is_final: bool) -> None:
        stages, tables = self._part.stages, self._found.strategy.tables
        # The old tables go first, since a large game has no room for both.
        tables.update(dict.fromkeys(stages))
        found = each_once(lambda one: self._solvers[one].table(is_final), stages, self._solver_of)
        tables.update(zip(stages, found, strict=True))
        self._update()

    def _update(self) -> None:
        network, part, (strategy, values, _) = self._network, self._part, self._found
        flow(network, part, [strategy, strategy], strategy.chances)
        network.evaluate(part, strategy.chances, values)
        fresh = values.copy()
        if self._leak > LEAK:
            network.evaluate(part, strategy.chances, fresh, self._leak)
        self._guess += self._pace * (fresh - self._guess)

    def _gain(self, enough: float) -> float:
        strategy, values, _ = self._found
        gain = 0.0
        for responder in self._responders:
            gain = max(gain, responder.respond(self._part, strategy, values, enough))
        return gain
