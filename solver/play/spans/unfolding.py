"""Every way that a span can go, as a Markov chain. Nothing is counted yet."""

from dataclasses import dataclass

import numpy as np

from oddsmith.solver.engine.graph.mixtures import MIXED, MIXTURES
from oddsmith.solver.language.rules.moves import AT_RANDOM
from oddsmith.solver.play.spans.counting import ROLLS, Facts
from oddsmith.solver.play.spans.walk import Choose, Walk, states_in
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.numbering import Numbering
from oddsmith.solver.runtime.progress import report

_REACH, _FURTHEST = (4, 32, 1024, 2**16, 2**28), 2**27
"""How much further than a solve an endless tail is followed, by depth; and how far at most."""
DEPTHS = range(len(_REACH))
_MOST_CELLS, _AT_ONCE = 1.5e8, 2**15


@dataclass(frozen=True, eq=False)
class Unfolded:
    """These are all the moves of a span. Node 0 is the start. A node with no edges is an end."""

    walk: Walk
    rows: Ints
    rests: Flags
    is_cut: Flags
    """These three are by node."""
    first: Ints
    target: Ints
    kind: Ints
    facts: Facts
    """By kind."""


def unfolded(walk: Walk, choose: Choose, most_moves: float, depth: int = 0) -> Unfolded | None:
    """List a span's moves, or return None if there are too many.

    A state is listed once, however much of the span is left.
    """
    growth, later = _Growth(walk, choose, most_moves, depth), list[Ints]([np.zeros(1, np.int32)])
    for used in range(walk.span.length + (walk.span.unit == ROLLS)):
        waiting, later = later, []
        while len(nodes := growth.unlisted(waiting)):
            waiting = []
            for start in range(0, len(nodes), _AT_ONCE):
                found = growth.grown(nodes[start : start + _AT_ONCE], used == walk.span.length)
                if found is None:
                    return None
                waiting.append(found[0][~found[1]])
                later.append(found[0][found[1]])
        if not later:
            break
    return growth.finished()


class _Growth:
    def __init__(self, walk: Walk, choose: Choose, most_moves: float, depth: int) -> None:
        self._walk, self._choose, self._left, limits = walk, choose, most_moves, walk.model.limits
        self._nodes, self._kinds = Numbering(walk.model.width), Numbering(len(Facts._fields))
        self._limits = None
        if len(limits):
            usual = _REACH[0] * np.maximum(limits, np.abs(walk.start))
            further = np.minimum(usual * (_REACH[depth] // _REACH[0]), _FURTHEST)
            self._limits = np.maximum(usual, further)
        self._is_listed = np.zeros(0, np.bool_)
        self._parts: list[tuple[Ints, Ints, Flags, Flags, Ints, Ints]] = []
        self._nodes.of(walk.opening())

    def unlisted(self, some: list[Ints]) -> Ints:
        if (count := self._nodes.count) > len(self._is_listed):
            self._is_listed = np.append(self._is_listed, np.zeros(count, np.bool_))
        nodes = np.concatenate([np.empty(0, np.int32), *some])
        nodes = np.sort(nodes[~self._is_listed[nodes]])
        self._is_listed[nodes] = True
        return nodes[np.diff(nodes, prepend=-1) > 0]

    def grown(self, nodes: Ints, is_due: bool) -> tuple[Ints, Flags] | None:
        """Where their moves lead, and which of those tick."""
        report("Looking ahead", self._nodes.count)
        walk, stand = self._walk, self._walk.stand(self._nodes.rows[nodes], True)
        _, options, after, owner, _ = stand.found
        is_end, is_cut = stand.is_end | (stand.rests & is_due), np.zeros(len(nodes), np.bool_)
        if self._limits is not None:
            is_cut = ~is_end & (np.abs(states_in(stand.rows)) > self._limits).any(axis=1)
        deciders = np.where(is_end | is_cut, -1, walk.deciders(stand))
        picked = walk.places(stand, deciders, self._choose)[owner]
        place = np.arange(len(owner)) - (np.cumsum(options) - options)[owner]
        is_mixed, entry = picked <= MIXED, MIXED - picked + place
        made = (picked == AT_RANDOM) | (place == picked)
        made[is_mixed] = MIXTURES.chances[entry[is_mixed]] > 0
        made &= ~(is_end | is_cut)[owner]
        self._left -= np.count_nonzero(made)
        if self._left < 0 or self._nodes.rows.size > _MOST_CELLS:
            return None
        facts, rows = walk.made(stand, deciders, owner[made], after[made])
        # A mixture's weights are too large for the table of kinds, so they are looked up last.
        facts.weight[is_mixed[made]] = ~entry[made & is_mixed]
        target, kind = self._nodes.of(rows), self._kinds.of(np.array(facts, np.int32).T)
        counts = np.bincount(owner[made], minlength=len(nodes))
        self._parts.append((nodes, counts, stand.rests, is_cut, target, kind))
        return target, facts.ticks == 1

    def finished(self) -> Unfolded:
        """With the nodes in the order in which they were listed."""
        nodes, counts, rests, is_cut, target, kind = (
            np.concatenate(column) for column in zip(*self._parts, strict=True)
        )
        self._parts.clear()
        order = np.append(nodes, self.unlisted([np.arange(self._nodes.count)]))
        number, more = np.empty(len(order), np.uint32), (0, len(order) - len(nodes))
        number[order] = np.arange(len(order))
        first = np.append(0, np.pad(counts, more).cumsum()).astype(np.uint32)
        facts = Facts._make(self._kinds.rows.T.astype(np.int64))
        mixed = np.flatnonzero(facts.weight < 0)
        facts.weight[mixed], facts.total[mixed] = MIXTURES.fractions[~facts.weight[mixed]].T
        return Unfolded(
            self._walk,
            self._nodes.rows[order],
            *(np.pad(rests, more), np.pad(is_cut, more), first, number[target], kind),
            facts,
        )
