"""Best play, and the results of other strategies, from one start."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.by_turn.sweeper import Side, Sweeper
from oddsmith.solver.engine.exact.optimal import Interests, usual_interests
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.solving import shared_turn
from oddsmith.solver.engine.exact.tails import make_way_for
from oddsmith.solver.engine.exact.value_iteration import DOWN, UP
from oddsmith.solver.engine.generator.turns.tables import SharedTables, tables_of
from oddsmith.solver.engine.generator.turns.tiled import TiledGraph
from oddsmith.solver.engine.graph.keys import find
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.turn import Unsuited
from oddsmith.solver.play.graphs.origin import Result
from oddsmith.solver.play.shared.within import Block, Rivals, choose, read_slots
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.threads import thread_count


class TiledGame:
    """This is a game on shared turns.

    It raises `Unsuited` unless its tables share a turn, and the seats are one or two opponents.
    """

    bounds: Bounds | None = None
    """Of best play, by table. Those of the ends and of the start are not to be used."""

    def __init__(self, model: Model, start: Ints, tables: SharedTables | None = None) -> None:
        """Some `tables` that are at hand are used if they begin with the start."""
        if usual_interests(model) == Interests.MIXED or not (turn := shared_turn(model)):
            raise Unsuited
        (form,), (seat,) = model.canonical(start[None])
        if not (
            tables and np.array_equal(tables.keys[tables.firsts], model.codec.pack(form[:, None]))
        ):
            tables = tables_of(model, turn, make_way_for, form)
        self.model, self.graph = model, TiledGraph(model, tables, int(seat))
        self.sweeper = Sweeper(model, tables)
        if self.sweeper.interests != usual_interests(model):
            raise Unsuited

    def rotated(self, profile: Sequence[Ints], banned: Flags | None = None) -> list[Result]:
        """Like `Decisions.rotated`. Raises `Unsuited` unless the sweeps prove that play ends."""
        graph, seats = self.graph, self.model.seats
        labels = graph.kinds.label.clip(0, len(self.model.actions) - 1)
        by_kind = np.zeros((seats, len(labels)), np.bool_) if banned is None else banned[:, labels]
        by_seat = self.sweeper.line_up(
            profile, graph.first, by_kind, self.bounds.upper if self.bounds else None
        )
        found = [by_seat[(n - graph.root_seat) % seats][graph.tables.firsts] for n in range(seats)]
        return [Result(one.plainly[0], self.sweeper.accuracy_of(one)) for one in found]


class TiledPlay(TiledGame):
    """This is a game on shared turns with its best play, if plain sweeps can prove that."""

    bounds: Bounds

    def __init__(self, solution: Solution, start: Ints) -> None:
        if not solution.is_by_turn:
            raise Unsuited
        super().__init__(solution.model, start, solution.tables)
        self.bounds = self._stored(solution) or self.sweeper.bounds()
        self._blocks: dict[int, list[Block]] = {}

    def _stored(self, solution: Solution) -> Bounds | None:
        tables = self.graph.tables
        row, is_there = find(solution.keys, tables.keys)
        # Where play can come back to the start, that is a table that the solution has.
        is_there[tables.firsts] |= not self.sweeper.has_cycles or tables.firsts not in tables.target
        return solution.bounds[row] if is_there[tables.copies.table].all() else None

    @cached_property
    def _sides(self) -> list[Side]:
        """For the upper bounds, and for the lower ones if those do not follow."""
        upper = self.sweeper.side(UP, self.bounds.upper)
        floor = self.bounds.floor
        return [upper] if floor is None else [upper, self.sweeper.side(DOWN, floor)]

    def _own_blocks(self) -> list[Block]:
        """Return this thread's blocks, of which there is one for each side."""
        if (thread := threading.get_ident()) not in self._blocks:
            self._blocks[thread] = [
                Block(np.full(side.task.lanes, -1), self.sweeper.rows_for(side))
                for side in self._sides
            ]
        return self._blocks[thread]

    def bounds_at(self, nodes: Ints) -> Bounds:
        """It is quickest for nodes in order."""
        copies = self.graph.copy_of(nodes)
        return self._bounds_in(copies, nodes - self.graph.first[copies])

    def _bounds_in(self, copies: Ints, slots: Ints) -> Bounds:
        def read(side: Side, block: Block) -> Floats:
            found = np.empty((len(slots), self.model.seats))
            read_slots.call(side, block, copies, slots, found)
            return found

        upper, *negated = map(read, self._sides, self._own_blocks())
        return Bounds(upper, -negated[0] if negated else None)

    def options(self, nodes: Ints) -> Options:
        graph = self.graph

        def after(slots: Ints, owner: Ints) -> Bounds:
            return self._bounds_in(graph.copy_of(nodes)[owner], slots.astype(np.int64))

        return Options(graph, nodes, after)

    @cached_property
    def best(self) -> Ints:
        choice = self.graph.free_choice()
        self.choose(range(len(self.sweeper.plan.first_copy) - 1), self.graph.first, choice)
        return choice

    def choose(self, blocks: range, first: Ints, choice: Ints) -> None:
        """Best play in some blocks. `first` says where each copy's part of `choice` begins."""
        own, other = self._sides[0], self._sides[-1]
        own, other = (own, other) if self.model.goal.fewest is None else (other, own)
        total, rows = float(self.model.seats - 1), self.sweeper.rows_for
        threads, numbers = thread_count(), np.arange(blocks.start, blocks.stop)
        jobs = [
            (
                Rivals(own, other, total, rows(own), rows(own)),
                self.sweeper.plan,
                some,
                first,
                choice,
            )
            for some in np.array_split(numbers, threads)
        ]
        choose.run_all("Finding best play", None, jobs)
