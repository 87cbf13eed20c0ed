"""Solving a game by sweeping each graph of its turn for many tables."""

from dataclasses import replace

import numpy as np

from oddsmith.solver.description.model import Model, Turn, Unsuited
from oddsmith.solver.exact.acceleration import History, blank_history
from oddsmith.solver.exact.blocks import Systems
from oddsmith.solver.exact.bounds import Bounds, one_win, rewards_in, scale_of
from oddsmith.solver.exact.greedy import TIE
from oddsmith.solver.exact.lane_sweeps import BARRED, Game, Scratch, Task, sweep_runs
from oddsmith.solver.exact.lookahead import look_ahead
from oddsmith.solver.exact.optimal import Interests, interests_in
from oddsmith.solver.exact.proof import FIRST_SLACK
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.tails import make_way_for
from oddsmith.solver.exact.value_iteration import DOWN, UP
from oddsmith.solver.generator.contract import check_payoffs
from oddsmith.solver.generator.exits import NOWHERE
from oddsmith.solver.generator.tables import Tables, tables_of
from oddsmith.solver.graph.runs import IS_CYCLIC
from oddsmith.solver.graph.scheduling import work_through
from oddsmith.solver.jit.lanes import LANES
from oddsmith.solver.runtime.accuracy import EXACT, TOLERANCE, stated
from oddsmith.solver.runtime.alignment import aligned_zeros
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.threads import thread_count

_NARROW, _WORTH_WIDE = 2, 2.5
_WILDEST, _PIECE = 1e12, 2**16
_SLACK_OF_A_CHECK = 4 * FIRST_SLACK


def solve_by_turn(model: Model, turn: Turn) -> Solution:
    """Raises `Unsuited` for what takes more than plain sweeps, or if the rules fail."""
    tables = tables_of(model, turn, make_way_for)
    sweeper, served = _Sweeper(model, tables), tables.copies.table
    served = served[np.argsort(tables.keys[served])]
    bounds = sweeper.bounds()[served]
    error = bounds.error * sweeper.has_cycles + model.cut_error
    accuracy = stated("bounded", error) if sweeper.has_cycles or model.cut_error else EXACT
    if len(model.limits):
        model.limits = np.maximum(model.limits, turn.far)
    solution = Solution(
        model,
        sweeper.interests,
        opening=bounds[:0],
        keys=tables.keys[served],
        bounds=bounds,
        gains=np.empty(0, np.float32),
        override_keys=np.empty(0, np.int64),
        override_choice=np.empty(0, np.int16),
        accuracy=accuracy,
        anywhere=accuracy,
        states=int(np.diff(tables.turns.shapes.first_node)[tables.copies.graph].sum())
        + len(tables.ends),
        seconds=0,
    )
    graph, policy = look_ahead(solution, model.opening()[None])
    return replace(solution, opening=policy.bounds[graph.roots])


class _Sweeper:
    def __init__(self, model: Model, tables: Tables) -> None:
        if len(tables.ends) == 0:
            raise Unsuited
        self._model, self._tables = model, tables
        pieces = np.array_split(tables.keys[tables.ends], len(tables.ends) // _PIECE + 1)
        self._paid = np.concatenate([_paid(model, keys) for keys in pieces])
        self.interests, systems = interests_in(model, self._paid), Systems(model, tables)
        self.has_cycles = systems.has_cycles
        self._columns = 1 if self.interests == Interests.SHARED else model.seats
        self._width = LANES if systems.mean_alike > _WORTH_WIDE else _NARROW
        self._lanes = self._width // (2 if self.interests == Interests.OPPOSED else 1)
        self._plan = systems.plan(self._lanes)

    def bounds(self) -> Bounds:
        """By table."""
        model, paid = self._model, self._paid
        if self.interests == Interests.MIXED and not self.has_cycles:
            values = self._side(UP)
            return Bounds(values, values)
        if self.interests == Interests.OPPOSED and one_win(Bounds(paid, paid)):
            side, bounds = UP, Bounds(sure := self._side(UP))
        elif self.interests == Interests.SHARED:
            side, upper, lower = (
                DOWN if model.goal.fewest is None else UP,
                self._side(UP),
                self._side(DOWN),
            )
            sure = upper if side == UP else lower
            bounds = Bounds(*(np.repeat(one, model.seats, axis=1) for one in (upper, lower)))
        else:
            raise Unsuited
        if self.has_cycles:
            self._require_security(bounds, side, sure)
        return bounds

    def _require_security(self, bounds: Bounds, side: float, sure: Floats) -> None:
        """However ties are broken, play must end, and get each seat its value."""
        served = self._tables.copies.table
        error, scale = bounds[served].error, scale_of(sure[served])
        if error > TOLERANCE / 2 * scale:
            raise Unsuited
        worst = self._side(side, sure, 2 * error + TIE * scale)
        if (side * (worst - sure))[served].max() > max(TOLERANCE / 2, error, TIE * scale):
            raise Unsuited

    def _side(self, side: float, guide: Floats | None = None, leeway: float = 0) -> Floats:
        tables, game, paid = self._tables, self._game(side), side * self._paid[:, : self._columns]
        has_rewards = bool(game.reward.any() or game.exit_reward.any())
        preference = self._preference(side)
        values = (
            np.full((len(tables.keys), self._columns), paid.mean())
            if guide is None
            else side * guide
        )
        values[tables.ends], values[NOWHERE] = (
            paid,
            -BARRED * (preference[0, 0] if len(preference) else 1),
        )
        low, high = (-_WILDEST, _WILDEST) if has_rewards else (paid.min(), paid.max())
        task = Task(
            width=(0,) * self._width,
            lanes=self._lanes,
            preference=preference,
            is_one_signed=not has_rewards and bool(low >= 0 or high <= 0),
            slack=FIRST_SLACK if guide is None else _SLACK_OF_A_CHECK,
            plausible=(float(low - 1), float(high + 1)),
            guide=values[:0] if guide is None else values.copy(),
            leeway=float(leeway),
        )
        jobs = [(game, self._plan, task, values, self._scratch()) for _ in range(thread_count())]
        if not work_through(
            sweep_runs, "Solving" if guide is None else "Checking replies", self._plan.runs, jobs
        ):
            raise Unsuited
        values[NOWHERE] = paid[0]
        return side * (values if has_rewards or self.has_cycles else values.clip(low, high))

    def _game(self, side: float) -> Game:
        tables, goal, columns = self._tables, self._model.goal, self._columns
        reward, exit_reward = (
            np.ascontiguousarray(side * rewards_in(kinds, goal)[:, :columns])
            for kinds in (tables.turns.kinds, tables.kinds)
        )
        return Game(
            tables.turns.shapes,
            tables.turns.kinds.chance,
            reward,
            tables.turns.most_gained(reward),
            tables.copies,
            tables.target,
            tables.kind,
            np.ascontiguousarray(tables.kinds.seat[:, :columns] % columns),
            exit_reward,
        )

    def _preference(self, side: float) -> Floats:
        if self.interests == Interests.OPPOSED:
            return np.repeat(2 * np.eye(2) - 1, self._lanes, axis=1)
        movers = self._model.seats * (self.interests == Interests.SHARED)
        return np.full((movers, self._width), side if self._model.goal.fewest is None else -side)

    def _scratch(self) -> Scratch:
        plan, shape = self._plan, (int(self._tables.turns.slots.max()), self._columns * self._lanes)
        lanes = int((np.diff(plan.first_system) * plan.runs[:, IS_CYCLIC]).max())
        blank = blank_history(int(np.diff(plan.first_feedback).max()) * self._columns)
        histories = History._make(np.zeros((lanes + 1, *one.shape), one.dtype) for one in blank)
        rows, guide_rows = (aligned_zeros(shape, np.float64) for _ in range(2))
        return Scratch(rows, guide_rows, np.zeros(2 * LANES, np.int64), histories)


def _paid(model: Model, keys: Ints) -> Floats:
    states = np.ascontiguousarray(model.codec.unpack(keys).T)
    if model.game.edition:
        check_payoffs(model, states)
    return model.payoffs(states)
