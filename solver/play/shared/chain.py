"""A chain on a turn's shared graphs. Its places are tables."""

# mypy: disable-error-code="override"

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.bounds import ROUNDOFF
from oddsmith.solver.engine.generator.turns.tiled import TiledGraph
from oddsmith.solver.engine.graph.components import in_solving_order
from oddsmith.solver.engine.graph.keys import find
from oddsmith.solver.engine.graph.links import Kinds, Links
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.graphs.chain import Chain, Stopped, TurnEnds, event_of
from oddsmith.solver.play.listed.occupancy import timeline
from oddsmith.solver.play.shared.flowing import Flow
from oddsmith.solver.play.shared.forward import NO_FLAGS, Forward
from oddsmith.solver.play.shared.play import TiledPlay
from oddsmith.solver.play.spans.counting import (
    EVENT,
    GAINS,
    NEVER,
    Beyond,
    Counter,
    Endings,
    Tally,
    in_steps,
)
from oddsmith.solver.runtime.accuracy import TAIL
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.lazy import lazy

_LONGEST = 6
"""A game seldom takes more than so many times its average."""
_FEW_NODES = 5_000_000


class TiledChain(Chain):
    """This is a chain on shared turns.

    Its profile must end the game. With none it follows best play, and holds no choices.
    """

    graph: TiledGraph
    is_choice = property(lambda self: self.graph.is_decision)
    seen = property(lambda self: self._flow.seen)

    def __init__(
        self, play: TiledPlay, profile: Sequence[Ints] | None = None, in_detail: bool = False
    ) -> None:
        """Only `in_detail`, which is for best play, does it know `seen` and `turn_ends`."""
        self.model, self.graph, self._play = play.model, play.graph, play
        self._forward, self._in_detail = Forward(play, profile), in_detail
        self._profile = profile
        self.places, self.ends = len(self._forward.start), self._forward.ends
        self.roots, self._seats = np.flatnonzero(self._forward.start), self._forward.seats

    @property
    def left_out(self) -> float:
        # The passes keep the largest, so there must have been one.
        return self._forward.error if self.moves else 0

    @property
    def moves(self) -> float:
        return float(self._flow.crossed.sum()) if self._play.sweeper.has_cycles else 0

    @lazy
    def longest(self) -> float:
        return self._forward.longest()

    @lazy
    def _flow(self) -> Flow:
        seen = np.zeros(len(self.graph) * self._in_detail)
        return self._forward.flow(seen=seen, by_exit=self._in_detail)

    @property
    def ended(self) -> Floats:
        return self._flow.at_place[self.ends]

    def count(self, event: int) -> float:
        return float(self._flow.crossed @ np.concatenate(self._forward.steps_of(event)))

    def chance(self, event: int) -> float:
        crossed = self._forward.flow(until=event).crossed
        return min(1, float(crossed @ np.concatenate(self._forward.steps_of(event))))

    def until(self, stops: Flags, start: Floats | None = None) -> Stopped:
        flow = self._forward.flow(start, stops=self._by_exit(stops))
        return Stopped(flow.held, flow.at_place[self.ends])

    def endings(self, tally: Tally, sort: Callable[[Ints], Ints], average: float) -> Endings:
        """For one counter. `sort` numbers the rows where it is over, alike if they read alike."""
        forward, (counter, *_) = self._forward, (*tally.counters, Counter(EVENT, 0, cap=0))
        rows = self.rows(self.ends)
        _, examples, sinks = np.unique(sort(rows), return_index=True, return_inverse=True)
        is_counted, unit = NO_FLAGS, 1
        steps: list[Ints]
        if counter.kind == GAINS:
            steps = [in_steps(self.model, kinds.gain[:, counter.seat]) for kinds in forward.kinds]
            unit = max(1, int(np.gcd.reduce(np.concatenate(steps))))
            steps, reach = (
                [one // unit for one in steps],
                1.5 * abs(average) * self.model.gain_scale / unit,
            )
        else:
            event = event_of(counter)
            steps, is_counted = forward.steps_of(event), self._turns_of(counter.seat)
            reach = counter.cap if counter.cap < NEVER else _LONGEST * self.count(event)
        chances, lowest = forward.distribution(
            steps, reach, NO_FLAGS, sinks, is_counted, counter.cap
        )
        sink, entry = np.nonzero(chances)
        counts = np.column_stack([0 * entry, *[unit * (lowest + entry)] * len(tally.counters)])
        left_out = (forward.table_error + ROUNDOFF) * self._play.sweeper.has_cycles

        def beyond() -> Beyond:
            largest = max(np.abs(one).max() for one in steps)
            return Beyond(unit * (chances.shape[1] + largest * self.longest), rows[examples])

        return Endings(rows[examples], sink, counts, chances[sink, entry], left_out, 0, beyond)

    def _turns_of(self, seat: int | None) -> Flags:
        """By copy and real seat."""
        if seat is None:
            return NO_FLAGS
        copies = self.graph.tables.copies
        states, _ = self.states(copies.table[copies.first_table[:-1]] * self._seats)
        own = states.T[:, SEAT][:, None] + np.arange(self._seats)
        return (own % self.model.seats_at_table == seat).ravel()

    def taken(self, nodes: Ints, owner: Ints) -> Flags:
        """Only for best play."""
        place = np.arange(len(owner)) - np.searchsorted(owner, np.arange(len(nodes)))[owner]
        best = self._profile[0] if self._profile else self._play.best
        return (~self.is_choice[nodes])[owner] | (place == best[nodes][owner])

    def states(self, places: Ints) -> tuple[Ints, Ints]:
        keys = self.graph.tables.keys[self.tables_of(places)]
        return self.model.codec.unpack(keys), places % self._seats

    def tables_of(self, places: Ints) -> Ints:
        return places // self._seats

    def _lengths(self, event: int, done: Flags | None, mean: float) -> Floats:
        if done is not None and done[self.roots].all():
            return np.ones(1)
        if done is None and self._in_detail and np.count_nonzero(self.seen) < _FEW_NODES:
            return self._timeline(event)
        stops = (
            np.empty(0, np.bool_) if done is None else self._by_exit(done[self.turn_ends.target])
        )
        chances = self._forward.counts(event, _LONGEST * mean, stops)
        self.left_off_tables = max(self.left_off_tables, self._forward.table_error)
        left = chances[::-1].cumsum()[::-1]
        return chances[left * (1 + np.arange(len(left))) > TAIL]

    def _timeline(self, event: int) -> Floats:
        """On the nodes that play comes to. A long row would go round each cycle dozens of times."""
        graph, nodes = self.graph, np.flatnonzero(self.seen)
        moves = graph.moves_of(nodes)
        owner, kind, events, target = (one[self.taken(nodes, moves.owner)] for one in moves)
        place, goes_on = find(nodes, target)
        links = Links(
            np.append(graph.links.mover[graph.linked(nodes)], np.int8(NOBODY)),
            np.searchsorted(owner, np.arange(len(nodes) + 2)).astype(np.uint32),
            np.where(goes_on, place, len(nodes)).astype(np.uint32),
            (2 * kind + (events >> event & 1)).astype(np.uint16),
        )
        kinds = Kinds._make(column.repeat(2, axis=0) for column in graph.kinds)
        listed = Graph.unordered(self.model, links, kinds, np.append(nodes, 0))
        listed = in_solving_order(replace(listed, roots=find(nodes, graph.roots)[0]))[0]
        return timeline(listed, listed.links.kind % 2 == 1)

    @lazy
    def _ways(self) -> Ints:
        """The exits that play takes, each with a real seat."""
        return np.flatnonzero(self._flow.left_by)

    def _by_exit(self, stops: Flags) -> Flags:
        found = np.zeros(len(self._flow.left_by), np.bool_)
        found[self._ways[stops]] = True
        return found

    @lazy
    def turn_ends(self) -> TurnEnds:
        course, (exits, seat) = self._forward.course, np.divmod(self._ways, self._seats)
        copies = course.copies
        table = copies.table[
            copies.first_table[np.searchsorted(copies.first_exit, exits, "right") - 1]
        ]
        target = course.target[exits].astype(np.int64) * self._seats
        target += course.next_seat[course.kind[exits], seat]
        return TurnEnds(table * self._seats + seat, target, self._flow.left_by[self._ways])
