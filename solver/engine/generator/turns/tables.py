"""A game as its tables: the states between turns, joined by copies of a turn's graph."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from oddsmith.solver.engine.generator.turns.exits import (
    LOT,
    TABLES,
    TAKEN,
    UNUSED,
    Copies,
    Found,
    Job,
    Scratch,
    follow_exits,
)
from oddsmith.solver.engine.generator.turns.inside import renamed
from oddsmith.solver.engine.generator.turns.shapes import SharedGraphs, TurnGraphs, turn_graphs
from oddsmith.solver.engine.graph.keys import enlarged, find, indexed
from oddsmith.solver.engine.graph.links import MOST_KINDS, Kinds, kinds_from, no_tags
from oddsmith.solver.engine.graph.memory import require_room_for_tables
from oddsmith.solver.engine.model.codec import WIDE
from oddsmith.solver.engine.model.model import UNLIMITED, Model
from oddsmith.solver.engine.model.survey import sharing
from oddsmith.solver.engine.model.turn import OVER, FaultInTurn, Turn, Unsuited
from oddsmith.solver.language.compiler.declared import PAUSE, SEAT
from oddsmith.solver.language.rules.moves import blank_moves
from oddsmith.solver.runtime.alignment import apart
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.threads import thread_count

MakeWay = Callable[[Model, Ints], bool]
"""Says whether to go on, at some states beyond the model's limits."""
_LONGEST_WAY, _FEW_STATES, _PIECE = 200, 1_000_000, 2**16
_WORTH_REBUILDING = 8


@dataclass(frozen=True)
class Tables:
    """These are the states between turns, and the copy of a turn's graph that each begins."""

    keys: Ints
    firsts: Ints
    """The tables at which the first turn may start."""
    ends: Ints
    """The tables at which the game is over. The copies serve the others."""
    turns: TurnGraphs
    copies: Copies
    edges: Ints
    """`target`, and then the copy of each table that has one, counted on past the tables."""
    kind: Ints
    kinds: Kinds

    @property
    def target(self) -> Ints:
        """The table to which each exit of each copy leads."""
        return self.edges[: len(self.kind)]


@dataclass(frozen=True)
class SharedTables(Tables):
    """These tables share the inside of a turn, so that each node of a copy is a known state."""

    turns: SharedGraphs
    turn: Turn
    """The keys of the graphs' nodes mean something only to its inside."""


def tables_of(
    model: Model, turn: Turn, make_way: MakeWay, start: Ints | None = None
) -> SharedTables:
    """Find all the tables that play can reach.

    A canonical `start` counts as the first table, even if it is within a turn.
    """
    if start is None:
        firsts = _tables_after(model, model.opening()[None])
    elif turn.inward.pause[start[PAUSE]] >= 0:
        firsts = model.codec.pack(start[:, None])
    else:
        raise Unsuited
    search = _Search(model, turn, make_way, firsts)
    search.find_all()
    return search.linked()


def _tables_after(model: Model, states: Ints) -> Ints:
    """The keys of the next tables, by the model's own step."""
    found = []
    for _ in range(_LONGEST_WAY):
        keys, rows = np.unique(model.codec.pack(model.canonical(states)[0].T), return_index=True)
        is_table = states[rows, PAUSE] <= OVER
        found.append(keys[is_table])
        if is_table.all():
            return np.unique(np.concatenate(found))
        states = model.expand(states[rows[~is_table]]).after
    raise Unsuited


class _Exits:
    """Where the exits of the copies lead, batch after batch."""

    def __init__(self) -> None:
        self.target, self._kinds = np.zeros(0, np.uint32), list[tuple[int, Ints]]()

    @contextlib.contextmanager
    def more(self, count: int) -> Iterator[tuple[Ints, Ints]]:
        """Targets and kinds to fill in. They are not to be kept, as the next batch moves them."""
        start, kind = len(self.target), np.zeros(count, np.uint16)
        self.target.resize(start + count, refcheck=False)
        yield self.target[start:], kind
        self._kinds += [(start, kind)] if kind.any() else []

    def with_edges(self, edges: Ints) -> tuple[Ints, Ints]:
        """The targets with some more after them, and the kinds."""
        kind = np.zeros(len(self.target), np.uint16)
        while self._kinds:
            start, own = self._kinds.pop()
            kind[start : start + len(own)] = own
        with self.more(len(edges)) as (target, _):
            target[:] = edges
        return self.target, kind


class _Search:
    def __init__(self, model: Model, turn: Turn, make_way: MakeWay, firsts: Ints) -> None:
        self._model, self._turn, self._make_way = model, turn, make_way
        keys = np.append(UNUSED, firsts)
        self._firsts = 1 + np.argsort(model.codec.ranks(model.codec.unpack(keys[1:])))
        self._counts = np.zeros(2 * TAKEN, np.int64)
        self._counts[TABLES] = len(keys)
        self._index = indexed(keys, range(1, len(keys)))
        self._tags = no_tags()
        self._roots: Ints = np.empty(0, np.int64)
        """Their keys, in the order of their fields."""
        self._known: list[Ints] = []
        """Those followed so far, the keys of their roots, and those of their outer parts."""
        self._exits: _Exits | None = _Exits()
        """Of those, for as long as each graph has one root. If not, they are followed again."""
        self._ends, self._met, self._built = list[Ints](), 0, 0

    def find_all(self) -> None:
        """New roots wait until nothing else is left, since the graphs are built again for them."""
        waiting = self._newcomers()
        while waiting.shape[1]:
            is_ready = np.isin(waiting[1], self._roots)
            if is_ready.any():
                self._known.append(ready := self._in_order(waiting[:, is_ready]))
                self._follow(self._copies(ready))
                waiting = np.hstack([waiting[:, ~is_ready], self._newcomers()])
            else:
                with self._explaining(partial(self._one_for_each_root, waiting)):
                    self._add_roots(waiting[1])

    def linked(self) -> SharedTables:
        if len(self._roots) == 0:
            raise Unsuited
        known, count = np.hstack(self._known), int(self._counts[TABLES])
        self._known.clear()
        copies = self._copies(known if self._exits else self._in_order(known))
        del known
        if not self._exits:
            self._exits = _Exits()
            self._follow(copies)
        if self._tags.taken[0] > MOST_KINDS:
            raise Unsuited
        served = np.zeros(count, np.uint32)
        served[copies.table] = np.repeat(
            count + 1 + np.arange(len(copies.graph)), np.diff(copies.first_table)
        )
        edges, kind = self._exits.with_edges(served[served > 0])
        kinds = kinds_from(self._tags.known.keys[: self._tags.taken[0]], self._turn.inside)
        keys, ends = self._index.keys[:count].copy(), np.concatenate(self._ends)
        return SharedTables(
            keys, self._firsts, ends, self._turns, copies, edges, kind, kinds, self._turn
        )

    @contextlib.contextmanager
    def _explaining(self, suspects: Callable[[], Ints]) -> Iterator[None]:
        """At a fault, the model itself plays the turns of some tables, and so meets it."""
        try:
            yield
        except FaultInTurn:
            for table in np.ascontiguousarray(suspects()):
                _tables_after(self._model, self._model.expand(table[None]).after)
            raise

    def _one_for_each_root(self, tables: Ints) -> Ints:
        some = tables[0, np.unique(tables[1], return_index=True)[1]]
        return self._model.codec.unpack(self._index.keys[some]).T

    def _newcomers(self) -> Ints:
        codec, outer, found = self._model.codec, self._turn.outer, list[Ints]()
        new = self._met + np.flatnonzero(
            self._index.keys[self._met : self._counts[TABLES]] != UNUSED
        )
        self._met = int(self._counts[TABLES])
        for tables in np.array_split(new, len(new) // _PIECE + 1):
            keys = self._index.keys[tables]
            if (keys >= WIDE).any():
                raise Unsuited
            states = codec.unpack(keys)
            self._require_an_end(states)
            goes_on = states[PAUSE] != OVER
            bits = np.array([codec.bits_of(np.flatnonzero(cells)) for cells in outer])[states[SEAT]]
            self._ends.append(tables[~goes_on])
            found.append(np.array([tables, keys & ~bits, keys & bits])[:, goes_on])
        return np.hstack(found)

    def _require_an_end(self, states: Ints) -> None:
        model = self._model
        cells = np.flatnonzero(model.limits < UNLIMITED)
        sizes = np.abs(states[cells])
        beyond = states[:, (sizes > model.limits[cells, None]).any(axis=0)].T
        if len(beyond) and (sizes.max() > self._turn.far or not self._make_way(model, beyond)):
            raise Unsuited

    def _add_roots(self, keys: Ints) -> None:
        codec = self._model.codec
        keys = np.union1d(self._roots, keys)
        self._roots = keys[np.argsort(codec.ranks(codec.unpack(keys)))]
        states = np.ascontiguousarray(renamed(codec.unpack(self._roots), self._turn.inward).T)
        vars(self).pop("_turns", None)
        self._turns = turn_graphs(self._turn, states)
        if len(self._turns.slots) < len(keys):
            self._exits = None
        # Beyond this, listing the whole game would have been quicker.
        self._built += (nodes := self._turns.shapes.first_node[-1])
        if self._built > max(self._model.rough_size, _FEW_STATES):
            raise Unsuited
        # Turns that meet are built again for each new root, which pays only if many tables share.
        is_dear = self._exits is None and nodes > _FEW_STATES / 2
        if is_dear and sharing(self._model) < _WORTH_REBUILDING:
            raise Unsuited

    def _roots_of(self, tables: Ints) -> Ints:
        by_key = np.argsort(self._roots)
        return by_key[find(self._roots[by_key], tables[1])[0]]

    def _in_order(self, tables: Ints) -> Ints:
        root = self._roots_of(tables)
        return tables[:, np.lexsort((root, tables[2], self._turns.graph_of[root]))]

    def _copies(self, tables: Ints) -> Copies:
        """Those of one copy must come together."""
        graph = self._turns.graph_of[root := self._roots_of(tables)]
        first = np.flatnonzero(np.r_[True, (np.diff(graph) != 0) | (np.diff(tables[2]) != 0), True])
        exits = np.diff(self._turns.exits.first)[graph[first[:-1]]]
        return Copies(graph[first[:-1]], first, tables[0].copy(), root, np.r_[0, exits.cumsum()])

    def _follow(self, copies: Copies) -> None:
        count = int(copies.first_exit[-1]) * bool(self._exits)
        kept = self._exits or _Exits()
        require_room_for_tables(self._model, self._counts[TABLES], len(kept.target) + count)
        with kept.more(count) as (target, kind):
            self._run_exits(copies, target, kind)

    def _run_exits(self, copies: Copies, target: Ints, kind: Ints) -> None:
        model, turn, exits = self._model, self._turn, self._turns.exits
        lots, most = -(-len(copies.graph) // LOT), int(np.diff(exits.first).max())
        scratches = [self._scratch(most) for _ in range(min(thread_count(), lots))]
        probe, spare = -1 if turn.probe is None else turn.probe, len(scratches) * LOT * most

        def suspects() -> Ints:
            """Each thread had a copy in hand, which may serve several tables."""
            first = copies.first_table
            own = np.concatenate(
                [copies.table[first[s.copy[0]] : first[s.copy[0] + 1]] for s in scratches]
            )
            return model.codec.unpack(self._index.keys[own]).T

        self._counts[TAKEN] = 0
        while self._counts[TAKEN] < lots:
            self._make_room(int(self._counts[TABLES]) + spare)
            job = Job(model.rules, turn.inside.rules, model.codec.packing, turn.outer, probe, spare)
            found = Found(self._counts, self._index, self._tags, target, kind)
            jobs = [
                (turn.step, model.canonicalise, job, exits, copies, found, one) for one in scratches
            ]
            with self._explaining(suspects), model.explaining(), turn.inside.explaining():
                stuck = follow_exits.run_all("Finding tables", len(copies.graph), jobs)
            for lot, scratch in zip(stuck, scratches, strict=True):
                if lot >= 0:
                    model.codec.fit(scratch.moves[1, : model.width, None])
                    self._counts[TAKEN] = min(self._counts[TAKEN], lot)

    def _scratch(self, exits: int) -> Scratch:
        width = max(self._model.width, self._turn.inside.width)
        return Scratch(
            apart(1, np.int64),
            apart(width, np.int32),
            apart(width, np.int32),
            blank_moves(width),
            apart(self._turns.exits.reached.shape[1], np.int64),
            np.full(len(self._turn.inside.actions), -1),
            np.zeros((exits + 8, 3), np.int64),
        )

    def _make_room(self, tables: int) -> None:
        if tables >= len(self._index.keys):
            require_room_for_tables(self._model, tables)
            keys = np.zeros(2 * tables, np.int64)
            keys[: len(self._index.keys)] = self._index.keys
            self._index = enlarged(self._index._replace(keys=keys), len(keys))
