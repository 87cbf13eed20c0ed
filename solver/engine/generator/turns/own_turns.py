"""The tables of a game whose turn reads the table as it goes, such as to fill in a sheet.

Each table's turn is listed by itself. Many come out with the same graph, which is kept only once.
The checkpoints serve as the tables.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.generator.sizes import revise
from oddsmith.solver.engine.generator.turns.exits import UNUSED, Copies
from oddsmith.solver.engine.generator.turns.shapes import Shapes, TurnGraphs
from oddsmith.solver.engine.generator.turns.tables import MakeWay, Tables
from oddsmith.solver.engine.generator.turns.unrolling import (
    CROWDED,
    ROW,
    UNFIT,
    UNFORESEEN,
    Job,
    Record,
    Scratch,
    unroll,
)
from oddsmith.solver.engine.graph.links import (
    FORCED_TAG,
    MOST_KINDS,
    TURN_AT,
    Kinds,
    Links,
    kinds_from,
    no_tags,
)
from oddsmith.solver.engine.graph.memory import bytes_for_tables, require_room_for_tables
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.engine.model.turn import OVER, Unsuited
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.rules.moves import MOST_MOVES, blank_moves
from oddsmith.solver.runtime.alignment import apart
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.numbering import Numbering
from oddsmith.solver.runtime.progress import each_at_once, report

_FIRST_ROOM, _LARGEST_TURN, _STATES_A_PIECE = 2**12, 2**18, 2**16
_STACK, _MOST_WIDENINGS = 16 * MOST_MOVES, 30
_ENOUGH_TO_JUDGE, _LEAST_SHARING = 2_000_000, 1.5
"""Beyond so many states, each graph must serve so many tables."""
_MOST_REPEATS = 6
"""A state in which the table has changed may be listed for many tables. So turns may have only so
many times the states that leave it alone."""
_EXITS_AN_EDGE = 4
"""An edge of a graph takes as much memory as so many exits."""
_PAIR = 8
"""A node or an edge takes so many bytes in a `_Graph`."""


class _Graph(NamedTuple):
    """This is a turn's part of a `Record`, in a form that can be looked up."""

    nodes: bytes
    edges: bytes
    exits: int


_Turn = tuple[_Graph, Ints]
"""A turn is a graph, together with its exits."""


def tables_with_own_turns(model: Model, make_way: MakeWay) -> Tables:
    """Find all the tables that play can reach, or raise `Unsuited`."""
    lister, search = _Lister(model, make_way), _Search(model)
    for turns in search.turns_by(lister):
        search.add(turns)
    if lister.tags.taken[0] > MOST_KINDS:
        raise Unsuited
    return search.linked(kinds_from(lister.tags.known.keys[: lister.tags.taken[0]], model))


def bytes_a_state(model: Model, make_way: MakeWay) -> float:
    """Estimate from the first turns what a solve takes for each state, or raise `Unsuited`."""
    search = _Search(model)
    for turns in search.turns_by(_Lister(model, make_way)):
        search.add(turns)
        if search.nodes > _ENOUGH_TO_JUDGE:
            break
    return bytes_for_tables(model, len(search.graph_of), search.exits) / max(1, search.nodes)


class _Search:
    """This numbers tables and graphs in the order of the turns, whichever thread listed those."""

    def __init__(self, model: Model) -> None:
        self._model, self._tables, self._graphs = model, Numbering(2), dict[_Graph, int]()
        self.graph_of: list[int] = []
        """This has the graph of each table at which play goes on."""
        self._served, self._ends = list[Ints](), list[Ints]()
        self._targets, self._seats = list[Ints](), list[Ints]()
        self._met, self.exits, self.nodes = 1, 0, 0
        self._kept_nodes = self._kept_edges = 0
        (opening,), _ = model.canonical(model.opening()[None])
        self._numbered(np.append(UNUSED, model.codec.pack(opening[:, None])))

    @property
    def _keys(self) -> Ints:
        return self._tables.rows.view(np.int64).ravel()

    def _numbered(self, keys: Ints) -> Ints:
        return self._tables.of(np.ascontiguousarray(keys).view(np.int32).reshape(-1, 2))

    def turns_by(self, lister: "_Lister") -> Iterator[list[_Turn]]:
        """Yield the turns of all the tables, for as long as the caller adds them."""
        while len(keys := self._newcomers()):
            yield from lister.turns_of(keys)

    def _newcomers(self) -> Ints:
        """Return the keys of the tables that have been found since, if play goes on from them."""
        keys, first, self._met = self._keys[self._met :], self._met, self._tables.count
        goes_on = self._model.codec.unpack(keys)[PAUSE] != OVER
        self._served.append(first + np.flatnonzero(goes_on))
        self._ends.append(first + np.flatnonzero(~goes_on))
        return keys[goes_on]

    def add(self, turns: list[_Turn]) -> None:
        """Take in the turns of the next tables."""
        model = self._model
        for graph, _ in turns:
            if graph not in self._graphs:
                self._graphs[graph] = len(self._graphs)
                self._kept_nodes += len(graph.nodes) // _PAIR
                self._kept_edges += len(graph.edges) // _PAIR
            self.graph_of.append(self._graphs[graph])
            self.nodes += len(graph.nodes) // _PAIR
        exits = np.concatenate([own for _, own in turns])
        self._targets.append(self._numbered(exits[:, 0]).view(np.uint32))
        self._seats.append(exits[:, 1].astype(np.uint16))
        self.exits += len(exits)
        report("Finding tables", len(self.graph_of))
        revise(model, self.nodes)
        if self.nodes > _ENOUGH_TO_JUDGE and not self._pays():
            raise Unsuited
        room = self.exits + _EXITS_AN_EDGE * self._kept_edges
        require_room_for_tables(model, self._tables.count, room)

    def _pays(self) -> bool:
        """Say whether this still beats listing the whole game, in time and in memory."""
        needed = len(self.graph_of) * self._model.states_a_turn
        return _LEAST_SHARING * self._kept_nodes < self.nodes < _MOST_REPEATS * needed

    def linked(self, kinds: Kinds) -> Tables:
        """Return all that was found, given the kinds of the edges within turns."""
        if not self._graphs:
            raise Unsuited
        turns, graph_of = TurnGraphs(_shapes([*self._graphs]), kinds), np.array(self.graph_of)
        first_exit = np.r_[0, np.diff(turns.shapes.first_exit)[graph_of].cumsum()]
        copies, served = np.arange(len(graph_of) + 1), np.concatenate(self._served)
        return Tables(
            keys=self._keys.copy(),
            firsts=np.ones(1, np.int64),
            ends=np.concatenate(self._ends),
            turns=turns,
            copies=Copies(graph_of, copies, served, graph_of, first_exit),
            edges=np.concatenate([*self._targets, (self._met + copies[1:]).astype(np.uint32)]),
            kind=np.concatenate(self._seats),
            kinds=kinds_from(FORCED_TAG | np.arange(self._model.seats) << TURN_AT, self._model),
        )


def _shapes(graphs: list[_Graph]) -> Shapes:
    """Lay some graphs out for sweeping. The last node of each is its root."""
    nodes = [np.frombuffer(graph.nodes, np.int32).reshape(-1, 2) for graph in graphs]
    targets, kinds = [], []
    for graph in graphs:
        slot, kind = np.frombuffer(graph.edges, np.int32).reshape(-1, 2).T
        targets.append(np.where(slot < 0, ~slot, slot + graph.exits).astype(np.uint32))
        kinds.append(kind.astype(np.uint16))
    (mover, edges), sizes = np.concatenate(nodes).T, np.array([*map(len, nodes)])
    first, exits = np.r_[0, edges.cumsum()].astype(np.uint32), [graph.exits for graph in graphs]
    links = Links(mover.astype(np.int8), first, np.concatenate(targets), np.concatenate(kinds))
    roots = (sizes + exits - 1).astype(np.uint32)
    return Shapes(links, np.r_[0, sizes.cumsum()], np.r_[0, np.cumsum(exits)], roots)


class _Lister:
    """This runs the kernel on all threads, and makes room for what it meets."""

    def __init__(self, model: Model, make_way: MakeWay) -> None:
        self._model, self._make_way, self.tags = model, make_way, no_tags()
        self._room, self._widenings = _FIRST_ROOM, 0
        self._lock, self._spaces = threading.Lock(), dict[int, tuple[Scratch, Record]]()

    def turns_of(self, keys: Ints) -> Iterator[list[_Turn]]:
        """Yield the turns of some tables in order, a piece at a time."""
        size = max(1, int(_STATES_A_PIECE / max(1, self._model.states_a_turn)))
        return each_at_once(self._listed, (keys[n : n + size] for n in range(0, len(keys), size)))

    def _listed(self, keys: Ints) -> list[_Turn]:
        model, found = self._model, list[_Turn]()
        rules = model.step, model.canonicalise, model.is_checkpoint
        while len(found) < len(keys):
            room, (scratch, record) = self._room, self._space()
            job = Job(
                model.rules,
                model.codec.packing,
                model.limits,
                model.passes_starts,
                model.counted_event,
                self.tags,
            )
            left = keys[len(found) :][: len(record.ends)]
            try:
                # The listed graph explains a fault, by the shortest way to it.
                with np.errstate(over="ignore"), model.unexplained(), model.explaining():
                    count, outcome = unroll.call(*rules, job, scratch, record, left)
            except Faulted:
                raise Unsuited from None
            found += _turns_in(record, count)
            if outcome == UNFIT or (outcome == CROWDED and room == _LARGEST_TURN):
                raise Unsuited
            if outcome == CROWDED:
                self._room = max(self._room, 4 * room)
            if outcome == UNFORESEEN:
                self._allow_for(scratch.rows[record.counts[ROW], None])
        return found

    def _allow_for(self, states: Ints) -> None:
        model = self._model
        with self._lock:
            model.codec.fit(states.T)
            if len(model.limits) and (np.abs(states) > model.limits).any():
                self._widenings += 1
                if self._widenings > _MOST_WIDENINGS or not self._make_way(model, states):
                    raise Unsuited

    def _space(self) -> tuple[Scratch, Record]:
        """Return this thread's arrays. Pages that stay untouched take no memory."""
        thread, room, width = threading.get_ident(), self._room, self._model.width
        if thread not in self._spaces or len(self._spaces[thread][0].met) < 2 * room:
            scratch = Scratch(
                rows=np.zeros((_STACK, width), np.int32),
                slots=np.zeros(_STACK, np.int64),
                path=np.zeros((_STACK, 4), np.int64),
                onward=blank_moves(width),
                factors=np.random.default_rng(0).integers(2**63, size=width),
                states=np.zeros((room, width), np.int32),
                met=np.zeros((2 * room, 3), np.int64),
            )
            record = Record(
                counts=apart(ROW + 1, np.int64),
                nodes=np.zeros((8 * room, 2), np.int32),
                edges=np.zeros((32 * room + 4 * MOST_MOVES, 2), np.int32),
                exits=np.zeros((8 * room, 2), np.int64),
                ends=np.zeros((room, 3), np.int64),
            )
            self._spaces[thread] = scratch, record
        return self._spaces[thread]


def _turns_in(record: Record, count: int) -> Iterator[_Turn]:
    node = edge = exit = 0
    for nodes, edges, exits in record.ends[:count].tolist():
        own = record.nodes[node:nodes].tobytes(), record.edges[edge:edges].tobytes()
        yield _Graph(*own, exits - exit), record.exits[exit:exits].copy()
        node, edge, exit = nodes, edges, exits
