"""The choices that make the mean of one number as large as it can be, within a span.

What is best may depend on what has been counted so far, so a *place* is a node with its counts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from oddsmith.solver.play.spans.counting import Endings, Tally
from oddsmith.solver.play.spans.outcomes import Query, outcomes_of
from oddsmith.solver.play.spans.unfolding import Unfolded
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.numbering import Numbering
from oddsmith.solver.runtime.progress import report

_SETTLED, _AS_GOOD = 1e-15, 1e-12
"""Both tolerances are fractions of the largest merit."""
_MOST_WORK = 6e9
"""The search gives up after so many moves, counted over all its sweeps."""


class _Places(NamedTuple):
    rows: Ints
    """Each has a node, and then the counts."""
    moves: Ints
    """This says how many moves each place has."""
    edge: Ints
    target: Ints
    """These two are by move: its edge in the chain, and its place."""


def aimed(chain: Unfolded, query: Query, seats: list[int], most_moves: float) -> Unfolded | None:
    """Return a chain in which some seats, whose options were all open, take their best.

    That is by the query's merit. The result is None if there are too many places.
    """
    if not (places := _places(chain, query.tally, most_moves)):
        return None
    kind, owner = chain.kind[places.edge], np.arange(len(places.rows)).repeat(places.moves)
    is_own = np.isin(chain.facts.decider, seats)
    chances = (chain.facts.weight / chain.facts.total)[kind]
    if (worth := _worth(places, _merits(chain, query, places), chances, is_own[kind])) is None:
        return None
    is_best = worth[places.target] >= worth[owner] - _AS_GOOD * np.abs(worth).max()
    best = np.flatnonzero(is_best & is_own[kind])
    is_kept = ~is_own[kind]
    is_kept[best[np.diff(owner[best], prepend=-1) > 0]] = True
    is_reached = _is_reached(owner[is_kept], places.target[is_kept], len(worth))
    is_kept &= is_reached[owner]
    counts = np.bincount(owner[is_kept], minlength=len(worth))[is_reached]
    nodes, numbers = places.rows[is_reached, 0], is_reached.cumsum() - 1
    weight, total = (np.where(is_own, 1, own) for own in (chain.facts.weight, chain.facts.total))
    return replace(
        chain,
        rows=chain.rows[nodes],
        rests=chain.rests[nodes],
        is_cut=chain.is_cut[nodes],
        first=np.append(0, counts.cumsum()).astype(np.uint32),
        target=numbers[places.target[is_kept]].astype(np.uint32),
        kind=kind[is_kept],
        facts=chain.facts._replace(weight=weight, total=total),
    )


def _places(chain: Unfolded, tally: Tally, most_moves: float) -> _Places | None:
    steps, first = tally.steps(chain.walk.model, chain.facts), chain.first.astype(np.int64)
    met, listed, parts = Numbering(1 + len(tally.caps)), 0, []
    met.of(np.zeros((1, 1 + len(tally.caps)), np.int32))
    while listed < met.count:
        report("Looking ahead", listed)
        rows, listed = met.rows[listed : met.count].astype(np.int64), met.count
        nodes, counts = rows[:, 0], rows[:, 1:]
        is_end = (counts[:, 0] == tally.span.length) & chain.rests[nodes]
        moves = (first[nodes + 1] - first[nodes]) * ~is_end
        if (most_moves := most_moves - moves.sum()) < 0:
            return None
        owner = np.arange(len(nodes)).repeat(moves)
        edges = np.arange(len(owner)) + (first[nodes] - moves.cumsum() + moves)[owner]
        after = np.column_stack(
            [chain.target[edges], tally.after(counts[owner], steps[chain.kind[edges]])]
        )
        if np.abs(after).max(initial=0) >= 2**31:
            return None
        parts.append((moves, edges, met.of(np.ascontiguousarray(after, np.int32))))
    return _Places(met.rows.copy(), *map(np.concatenate, zip(*parts, strict=True)))


def _merits(chain: Unfolded, query: Query, places: _Places) -> Floats:
    """Return the merit of each place at which the span ends, and 0 for the others."""
    assert query.merit
    ends = np.flatnonzero((places.moves == 0) & ~chain.is_cut[places.rows[:, 0]])
    nodes, row = np.unique(places.rows[ends, 0], return_inverse=True)
    endings = Endings(chain.rows[nodes], row, places.rows[ends, 1:], np.ones(len(ends)))
    outcomes, which = outcomes_of(query, chain.walk, endings)
    found = np.zeros(len(places.rows))
    found[ends] = np.array([*map(query.merit, outcomes)], float)[which]
    return found


def _worth(places: _Places, merits: Floats, chances: Floats, is_own: Flags) -> Floats | None:
    """Find each place's best mean by value iteration, unless that takes too long."""
    inner = np.flatnonzero(places.moves)
    firsts, worth = (places.moves.cumsum() - places.moves)[inner], merits.copy()
    # From the worst end, so that to put the end off for ever never looks better than any.
    worth[inner] = merits.min(initial=0)
    for sweep in range(int(_MOST_WORK / max(1000, len(chances))) if len(inner) else 0):
        report("Going for it", sweep)
        onward, before = worth[places.target], worth[inner]
        best, mean = np.maximum.reduceat(onward, firsts), np.add.reduceat(onward * chances, firsts)
        worth[inner] = np.where(is_own[firsts], best, mean)
        if np.abs(worth[inner] - before).max() <= _SETTLED * np.abs(merits).max():
            return worth
    return None if len(inner) else worth


def _is_reached(sources: Ints, targets: Ints, count: int) -> Flags:
    graph = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (count, count))
    found = np.zeros(count, np.bool_)
    found[csgraph.breadth_first_order(graph, 0, return_predecessors=False)] = True
    return found


def first_action(chain: Unfolded) -> str | None:
    """Return the action that is taken first, if no dice come before it."""
    node = 0
    while chain.first[node + 1] - chain.first[node] == 1:
        kind, edge = chain.kind[chain.first[node]], chain.first[node]
        stand = chain.walk.stand(chain.rows[[node]], False)
        if chain.facts.decider[kind] >= 0 and stand.found.counts[0] > 1:
            return chain.walk.model.actions[int(chain.facts.label[kind])].name
        node = int(chain.target[edge])
    return None
