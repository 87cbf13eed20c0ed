"""A chain whose states are all listed. Its places are its nodes."""

# What a chain has as attributes is worked out here on first use.
# mypy: disable-error-code="override"

import math
from collections.abc import Sequence

import numpy as np

from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import CHANCE, END_OF_TURN
from oddsmith.solver.play.graphs.chain import Chain, Stopped, TurnEnds, event_of
from oddsmith.solver.play.listed.induced import induce, without_traps
from oddsmith.solver.play.listed.occupancy import Occupancy, at_roots, push, timeline
from oddsmith.solver.play.spans.chain import of_a_graph
from oddsmith.solver.play.spans.counting import GAINS, ROUNDS, Endings, Tally, in_steps
from oddsmith.solver.play.spans.layers import followed_on
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.lazy import lazy

_PIECE = 2**16


class ListedChain(Chain):
    """This is a chain whose states are all listed."""

    graph: Graph

    def __init__(self, whole: Graph, profile: Sequence[Ints], is_seated: bool = True) -> None:
        self.model, self.induced = whole.model, induce(whole, profile, is_seated=is_seated)
        self.graph, trapped = without_traps(self.induced.graph)
        self.places, self.roots = len(self.graph), self.graph.roots
        self.ends, self._traps = self.graph.leaves[~trapped], self.graph.leaves[trapped]
        self.may_not_end, self.is_choice = (
            bool(trapped.any()),
            whole.is_decision[self.induced.origin],
        )

    @property
    def left_out(self) -> float:
        return float(self._flow.arriving.sum() + self._flow.seen[self.induced.graph.cut].sum())

    @property
    def moves(self) -> float:
        return float(self._flow.seen.sum()) if len(self.graph.cycles) else 0

    @lazy
    def longest(self) -> float:
        graph = self.graph
        if len(self.induced.graph.cut):
            return math.inf
        return of_a_graph(graph, graph.links.kind, len(graph.kinds.chance)).longest()

    @lazy
    def _flow(self) -> Occupancy:
        return push(self.graph, at_roots(self.graph))

    @property
    def seen(self) -> Floats:
        return self._flow.seen * (self.graph.links.mover >= CHANCE)

    @property
    def ended(self) -> Floats:
        return self._flow.seen[self.ends]

    @property
    def endless(self) -> float:
        return float(self._flow.seen[self._traps].sum())

    def count(self, event: int) -> float:
        return float(self._flow.crossed @ self.graph.kinds.has(event))

    def chance(self, event: int) -> float:
        return self.chance_of(self._edges_with(event))

    def chance_of(self, edges: Flags) -> float:
        """That any of them is crossed."""
        return min(1, float(push(self.graph, at_roots(self.graph), edges).held.sum()))

    def until(self, stops: Flags, start: Floats | None = None) -> Stopped:
        edges = self._edges_with(END_OF_TURN)
        edges[edges] = stops
        flow = push(self.graph, at_roots(self.graph) if start is None else start, edges)
        return Stopped(flow.held, flow.seen[self.ends])

    def endings(self, tally: Tally, start: Ints) -> Endings | None:
        """For a tally that a graph `can_count`. Edges are sorted by seat, and by ending a round."""
        model, graph, kinds, span = self.model, self.graph, self.graph.kinds, tally.span
        counters, kind = (
            [*tally.counters, *filter(None, [span.until])],
            graph.links.kind.astype(np.int32),
        )
        is_by_seat = span.unit == ROUNDS or any(
            n.seat is not None and n.kind != GAINS for n in counters
        )
        seats = model.seats_at_table if is_by_seat else 1
        ends_round: Flags | bool = True
        if seats > 1:
            pieces = np.array_split(np.arange(len(graph)), len(graph) // _PIECE + 1)
            on_turn = np.concatenate([graph.states(n)[SEAT] for n in pieces])
            on_turn = ((on_turn + self.induced.first_seat) % seats).astype(np.int8)
            kind = kind * seats + on_turn[self.sources]
            place = ((on_turn - start[None][:, SEAT][0]) % seats).astype(np.int8)
            ends_round = place[graph.links.target] < place[self.sources]
        steps = np.zeros((len(kinds.chance), seats, 2, 1 + len(counters)), np.int64)
        steps[:, :, int(span.unit == ROUNDS) :, 0] = kinds.has(END_OF_TURN)[:, None, None] * bool(
            span.unit
        )
        for column, one in enumerate(counters, 1):
            own = (
                slice(None)
                if one.seat is None or one.kind == GAINS
                else slice(one.seat, one.seat + 1)
            )
            by_kind = (
                in_steps(model, kinds.gain[:, one.seat])
                if one.kind == GAINS
                else kinds.has(event_of(one))
            )
            steps[:, own, :, column] = by_kind[:, None, None]
        if span.until:
            # It uses up all of the span.
            steps[..., 0] += span.length * steps[..., -1]
        rows = steps.reshape(-1, steps.shape[-1])[:, : len(tally.caps)]
        return followed_on(graph, 2 * kind + ends_round, rows, tally, self.rows)

    def taken(self, nodes: Ints, owner: Ints) -> Flags:
        return np.ones(len(owner), np.bool_)

    def states(self, places: Ints) -> tuple[Ints, Ints]:
        return self.graph.states(places), self.induced.first_seat[places]

    def _lengths(self, event: int, done: Flags | None, mean: float) -> Floats:
        return timeline(self.graph, self._edges_with(event), done)

    def _edges_with(self, event: int) -> Flags:
        return self.graph.kinds.has(event)[self.graph.links.kind]

    @lazy
    def sources(self) -> Ints:
        """The node that each edge is from."""
        return self.graph.sources()

    @lazy
    def turn_ends(self) -> TurnEnds:
        links, edges = self.graph.links, np.flatnonzero(self._edges_with(END_OF_TURN))
        source, chance = self.sources[edges], self.graph.kinds.chance[links.kind[edges]]
        often = self._flow.seen[source] * np.where(links.mover[source] == CHANCE, chance, 1)
        return TurnEnds(source, links.target[edges], often)
