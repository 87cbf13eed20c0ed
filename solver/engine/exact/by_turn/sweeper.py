"""Bounds on the values at a game's tables, by best play or by given strategies."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.acceleration import History, blank_history
from oddsmith.solver.engine.exact.bounds import Bounds, one_win, rewards_in, scale_of
from oddsmith.solver.engine.exact.by_turn.blocks import Plan, Systems
from oddsmith.solver.engine.exact.by_turn.lane_sweeps import (
    BARRED,
    Game,
    LineUp,
    Scratch,
    Task,
    sweep_runs,
)
from oddsmith.solver.engine.exact.by_turn.stages import Stages
from oddsmith.solver.engine.exact.optimal import Interests, interests_in
from oddsmith.solver.engine.exact.options import TIE
from oddsmith.solver.engine.exact.proof import FIRST_SLACK
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.value_iteration import DOWN, UP
from oddsmith.solver.engine.generator.contract import check_payoffs
from oddsmith.solver.engine.generator.turns.exits import NOWHERE
from oddsmith.solver.engine.generator.turns.tables import Tables
from oddsmith.solver.engine.graph.mixtures import MIXTURES
from oddsmith.solver.engine.graph.runs import IS_CYCLIC, START
from oddsmith.solver.engine.graph.scheduling import work_through
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.turn import Unsuited
from oddsmith.solver.language.rules.moves import MOST_MOVES
from oddsmith.solver.runtime.accuracy import EXACT, TOLERANCE, Accuracy, stated
from oddsmith.solver.runtime.alignment import aligned_zeros
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.threads import thread_count

_NARROW, _WORTH_WIDE = 2, 2.5
_WILDEST, _PIECE = 1e12, 2**16
_SLACK_OF_A_CHECK = 4 * FIRST_SLACK


class Side(NamedTuple):
    """All that a sweep for upper bounds takes."""

    game: Game
    task: Task
    values: Floats


class Sweeper:
    """A sweeper bounds the values at all the tables of one game."""

    def __init__(self, model: Model, tables: Tables, savepoint: Savepoint | None = None) -> None:
        if len(tables.ends) == 0:
            raise Unsuited
        self._model, self._tables, self._systems = model, tables, Systems(model, tables)
        pieces = np.array_split(tables.keys[tables.ends], len(tables.ends) // _PIECE + 1)
        self.paid = np.concatenate([_paid(model, keys) for keys in pieces])
        """At the ends."""
        self.interests, self.has_cycles = interests_in(model, self.paid), self._systems.has_cycles
        self._columns = 1 if self.interests == Interests.SHARED else model.seats
        self._is_wide = self._systems.mean_alike > _WORTH_WIDE
        self._width = LANES if self._is_wide else _NARROW
        self._lanes = self._width // (2 if self.interests == Interests.OPPOSED else 1)
        self._plan_of = functools.cache(self._systems.plan)
        self.plan = self._plan_of(self._lanes)
        self._games: dict[float, Game] = {}
        self._stages = savepoint and Stages(savepoint, model.codec, tables, self.plan)

    def accuracy_of(self, bounds: Bounds) -> Accuracy:
        cut = self._model.guide.cut_error(self._model.configured)
        if not (self.has_cycles or cut):
            return EXACT
        return stated("bounded", bounds.error * self.has_cycles + cut)

    def bounds(self) -> Bounds:
        """By table."""
        model, paid = self._model, self.paid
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
        game, task, values = self.side(side, sure)
        leeway = float(2 * error + TIE * scale)
        task = task._replace(slack=_SLACK_OF_A_CHECK, guide=values.copy(), leeway=leeway)
        worst = side * self._swept(Side(game, task, values), self.plan)
        if (side * (worst - sure))[served].max() > max(TOLERANCE / 2, error, TIE * scale):
            raise Unsuited

    def line_up(
        self, choices: Sequence[Ints], first: Ints, banned: Flags, guess: Floats | None
    ) -> list[Bounds]:
        """By table, with the first player in each seat in turn. Both count the players.

        It is for one player or two opponents. `banned` is by player and kind.
        """
        if self._model.seats == 1:
            penalty = np.repeat(np.where(banned[0], -np.inf, 0)[:, None], self._width, axis=1)
            own = LineUp((choices[0], choices[0]), first, np.zeros((1, 1), np.int64), penalty)
            sides = (
                side * self._swept(self.side(side, guess), self.plan, own) for side in (UP, DOWN)
            )
            return [Bounds(*sides)]
        if self.interests != Interests.OPPOSED or not one_win(Bounds(self.paid, self.paid)):
            raise Unsuited
        # A column is a player in a seat. If both play alike, more copies fill the lanes instead.
        columns = 2 if self._is_wide and choices[0] is choices[1] and not banned.any() else 4
        (player, seat), mover = np.divmod(np.arange(columns), 2), np.arange(2)[:, None]
        (game, task, values), lanes = self.side(UP, guess), LANES // columns if self._is_wide else 1
        moving, preference = player ^ seat ^ mover, np.where(seat == mover, 1.0, -1.0)
        side = Side(
            game._replace(
                exit_column=np.ascontiguousarray(game.exit_column[:, seat] + 2 * player, np.uint8),
                exit_reward=np.ascontiguousarray(game.exit_reward[:, seat]),
            ),
            task._replace(
                width=(0,) * columns * lanes, lanes=lanes, preference=preference.repeat(lanes, 1)
            ),
            np.ascontiguousarray(values[:, seat]),
        )
        penalty = np.where(banned.T[:, moving.repeat(lanes, 1).ravel()], -np.inf, 0)
        own = LineUp((choices[0], choices[1]), first, moving, penalty.copy())
        upper = self._swept(side, self._plan_of(lanes), own)
        return [Bounds(upper[:, [0, -1]]), Bounds(upper[:, [1, -2]])]

    def side(self, side: float, known: Floats | None = None) -> Side:
        """For lower bounds, the game is negated. Its values start from those `known`."""
        tables, paid = self._tables, side * self.paid[:, : self._columns]
        game = self._games[side] = self._games.get(side) or self._game(side)
        has_rewards = bool(game.reward.any() or game.exit_reward.any())
        preference = self._preference(side)
        values = np.full((len(tables.keys), self._columns), paid.mean())
        values[:] = values if known is None else side * known[:, : self._columns]
        values[tables.ends] = paid
        values[NOWHERE] = -BARRED * (preference[0, 0] if len(preference) else 1)
        low, high = (-_WILDEST, _WILDEST) if has_rewards else (paid.min(), paid.max())
        task = Task(
            width=(0,) * self._width,
            lanes=self._lanes,
            preference=preference,
            is_one_signed=not has_rewards and bool(low >= 0 or high <= 0),
            slack=FIRST_SLACK,
            plausible=(float(low - 1), float(high + 1)),
            guide=values[:0],
            leeway=0.0,
        )
        return Side(game, task, values)

    def rows_for(self, side: Side) -> Floats:
        columns = side.values.shape[1] * side.task.lanes
        return aligned_zeros((int(self._tables.turns.slots.max()), columns), np.float64)

    def _side(self, side: float) -> Floats:
        return side * self._swept(self.side(side), self.plan)

    def _swept(self, side: Side, plan: Plan, line_up: LineUp | None = None) -> Floats:
        game, task, values = side
        jobs = [
            (game, plan, task, values, self._scratch(side, plan), _with_room(line_up, side, plan))
            for _ in range(thread_count())
        ]
        stage = "Checking replies" if len(task.guide) else "Solving"
        whole = [range(len(plan.runs))]
        for some in self._stages.of_a_sweep(values) if self._stages else whole:
            if not work_through(sweep_runs, stage, plan.runs[: some.stop], jobs, ended=some.start):
                raise Unsuited
        values[NOWHERE], paid = values[self._tables.ends[0]], values[self._tables.ends]
        is_between = not (self.has_cycles or game.reward.any() or game.exit_reward.any())
        return values.clip(paid.min(), paid.max()) if is_between else values

    def _game(self, side: float) -> Game:
        tables, goal, columns = self._tables, self._model.goal, self._columns
        reward, exit_reward = (
            np.ascontiguousarray(side * rewards_in(kinds, goal)[:, :columns])
            for kinds in (tables.turns.kinds, tables.kinds)
        )
        other, links = self._games.get(-side), tables.turns.shapes.links
        has_reward = np.take(reward.any(axis=1), links.kind)
        return Game(
            tables.turns.shapes,
            tables.turns.kinds.chance,
            reward,
            ~np.logical_or.reduceat(has_reward, links.first[:-1]),
            other.most_gained if other else tables.turns.most_gained(reward),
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

    def _scratch(self, side: Side, plan: Plan) -> Scratch:
        lanes = int((np.diff(plan.first_system) * plan.runs[:, IS_CYCLIC]).max())
        blank = blank_history(int(np.diff(plan.first_feedback).max()) * side.values.shape[1])
        histories = History._make(np.zeros((lanes + 1, *one.shape), one.dtype) for one in blank)
        steps = np.zeros(2 * LANES, np.int64)
        return Scratch(self.rows_for(side), self.rows_for(side), steps, histories)


def _with_room(line_up: LineUp | None, side: Side, plan: Plan) -> LineUp | None:
    if line_up is None:
        return None
    slots = np.diff(line_up.first)[plan.copy[plan.first_copy[:-1]]]
    rows = int(np.add.reduceat(slots, plan.runs[:, START]).max())
    return line_up._replace(
        picks=aligned_zeros((rows, len(side.task.width)), line_up.choices[0].dtype.type),
        ways=np.zeros(rows, np.int8),
        mixtures=MIXTURES.chances,
        chances=aligned_zeros((MOST_MOVES, len(side.task.width)), np.float64),
    )


def _paid(model: Model, keys: Ints) -> Floats:
    states = np.ascontiguousarray(model.codec.unpack(keys).T)
    check_payoffs(model, states)
    return model.payoffs(states)
