"""A game as flat arrays: nodes that are states, and edges that are moves."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from oddsmith.solver.engine.graph.links import FREE, Kinds, Links, Moves
from oddsmith.solver.engine.graph.locating import Locator, index_of
from oddsmith.solver.engine.graph.reach import Conduct, spread
from oddsmith.solver.engine.graph.runs import in_order, in_waves
from oddsmith.solver.engine.graph.scheduling import work_through
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.lazy import lazy
from oddsmith.solver.runtime.threads import thread_count

_WORTH_THREADS, _LARGE, _PIECE = 200_000, 10_000, 2**16


class AnyGraph(Protocol):
    """What can be read of a game's states and moves, however they are held."""

    @property
    def model(self) -> Model: ...
    @property
    def links(self) -> Links: ...
    @property
    def kinds(self) -> Kinds: ...
    @property
    def roots(self) -> Ints: ...
    @property
    def is_decision(self) -> Flags: ...
    @property
    def locator(self) -> Locator: ...
    def __len__(self) -> int: ...
    def states(self, nodes: Ints) -> Ints: ...
    def linked(self, nodes: Ints) -> Ints: ...
    def edges_of(self, nodes: Ints) -> tuple[Ints, Ints]: ...
    def moves_of(self, nodes: Ints) -> Moves: ...
    def free_choice(self) -> Ints: ...


@dataclass(frozen=True)
class Graph:
    """A graph lists every state.

    Nodes come in solving order: an edge leads to an earlier node unless it is in a cycle.
    """

    model: Model
    links: Links
    kinds: Kinds
    keys: Ints
    checkpoint: Flags
    roots: Ints
    cycles: Ints
    """The start and stop of each run of nodes that form a component with cycles."""
    feedback: Ints
    """The nodes, in ascending order, that have an edge from themselves or an earlier node."""
    root_seat: int = 0
    """The real seat that the roots call seat 0."""
    rows: Ints | None = None
    """For a graph of sampled play, whose states may not fit a key: the rows that `keys` number."""

    @classmethod
    def unordered(cls, model: Model, links: Links, kinds: Kinds, keys: Ints) -> "Graph":
        """With no checkpoints, roots or cycles so far."""
        none = np.empty(0, np.int64)
        return cls(
            model, links, kinds, keys, np.zeros(len(keys), np.bool_), none, none.reshape(0, 2), none
        )

    def __len__(self) -> int:
        return len(self.keys)

    def states(self, nodes: Ints) -> Ints:
        """As columns, so that `states[FIELD]` is that field of each."""
        keys = self.keys[nodes]
        return self.model.codec.unpack(keys) if self.rows is None else self.rows[keys].T

    def payoffs(self, nodes: Ints) -> Floats:
        """What each seat gets at `nodes`, where the game is over."""
        pieces = np.array_split(nodes, len(nodes) // _PIECE + 1)
        return np.concatenate([self.model.payoffs(self.states(piece).T) for piece in pieces])

    @lazy
    def leaves(self) -> Ints:
        """The nodes where nobody moves: their values are given, not computed."""
        return np.flatnonzero(self.links.mover == NOBODY)

    @lazy
    def cut(self) -> Ints:
        """The leaves where an endless tail is cut off."""
        if len(self.model.limits) == 0 or self.rows is not None:
            return self.leaves[:0]
        ends = self.leaves[~self.checkpoint[self.leaves]]
        pieces = np.array_split(ends, len(ends) // _PIECE + 1)
        return np.concatenate([some[self.model.is_cut(self.states(some).T)] for some in pieces])

    @lazy
    def decisions(self) -> Ints:
        """The nodes where a seat has more than one option."""
        return np.flatnonzero(self.is_decision)

    @lazy
    def is_decision(self) -> Flags:
        return (self.links.mover >= 0) & (np.diff(self.links.first) > 1)

    @lazy
    def locator(self) -> Locator:
        return Locator(self.model.codec.packing, index_of(self.keys))

    def linked(self, nodes: Ints) -> Ints:
        """Their numbers in the links."""
        return nodes

    def moves_of(self, nodes: Ints) -> Moves:
        edges, owner = self.edges_of(nodes)
        kind = self.links.kind[edges]
        return Moves(owner, kind, self.kinds.events[kind], self.links.target[edges])

    @lazy
    def most_moves(self) -> int:
        pieces = range(0, len(self), _PIECE)
        counts = (np.diff(self.links.first[at : at + _PIECE + 1]) for at in pieces)
        return max((int(some.max()) for some in counts), default=0)

    @lazy
    def runs(self) -> Ints:
        return in_order(self.cycles, len(self))

    @lazy
    def main_cycle(self) -> int | None:
        """If a large cycle has most of the nodes, this is its place among the `cycles`."""
        sizes = np.diff(self.cycles)[:, 0]
        return int(sizes.argmax()) if sizes.max(initial=0) > max(_LARGE, len(self) / 2) else None

    def shared_runs(self) -> tuple[Ints, int]:
        """The runs in an order for threads, and how many of those there is work for."""
        is_small = len(self) < _WORTH_THREADS or len(self.cycles) < 2
        if thread_count() == 1 or is_small or self.main_cycle is not None:
            return self.runs, 1
        return self._waves, thread_count()

    @lazy
    def _waves(self) -> Ints:
        return in_waves(self.links, self.runs)

    def edges_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The edges of `nodes` in order, and for each the place of its node in `nodes`."""
        return self.links.edges_of(nodes)

    def sources(self) -> Ints:
        """Return the node that each edge is from."""
        return np.repeat(np.arange(len(self), dtype=np.uint32), np.diff(self.links.first))

    def free_choice(self) -> Ints:
        return np.full(len(self), FREE, np.int16)

    @lazy
    def must_end(self) -> bool:
        """Whether play ends with probability 1, even if all players try to keep it going."""
        return len(self.cycles) == 0 or bool(self.can_end(self.free_choice()).all())

    def can_end(self, choice: Ints) -> Flags:
        """The nodes from which play may reach a leaf, whatever is chosen where `choice` is FREE."""
        return self.leading_to((self.links.mover == NOBODY)[:, None], choice)[:, 0]

    def leading_to(self, goals: Flags, choice: Ints) -> Flags:
        """The nodes from which play has some chance of reaching one of the `goals`.

        With one column in `goals`, everyone follows `choice`. With a column for each seat, only
        that seat does, and the chance must be there whatever the others do.
        """
        return self._spread(goals, Conduct(choice, goals.shape[1] == 1, np.empty((0, 2)), 0.0))

    def best_play_ends(self, choice: Ints, upper: Floats, leeway: float) -> bool:
        """Whether each of two seats ends the game by any play within `leeway` of its best."""
        over = np.repeat((self.links.mover == NOBODY)[:, None], 2, axis=1)
        return bool(self._spread(over, Conduct(choice, True, upper, leeway)).all())

    def _spread(self, goals: Flags, conduct: Conduct) -> Flags:
        marked, (runs, threads) = np.array(goals, order="C"), self.shared_runs()
        work_through(spread, "Solving", runs, [(self.links, self.kinds, conduct, marked)] * threads)
        return marked
