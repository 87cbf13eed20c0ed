"""Strongly connected components, in the order in which they can be solved.

This is Pearce's form of Tarjan's algorithm. It lists each component's nodes in the order the
search left them, so that within a component, too, most edges lead to earlier nodes.
"""

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.links import Links
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.standing import has_standing, standings
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.progress import DONE, STOP
from oddsmith.solver.runtime.threads import thread_count

_UNSEEN, _PLACED = 0, 2**32 - 1
_NODE, _NEXT_EDGE, _RANK = range(3)
_LARGE, _PIECE = 2000, 2**18


class _Search(NamedTuple):
    low: Ints
    """For each node, the lowest rank that it is known to reach among unplaced nodes."""
    path: Ints
    left: Ints
    """Nodes that the search has left and whose component is still open."""
    order: Ints
    cycles: Ints


class _Numbers(NamedTuple):
    order: Ints
    new: Ints
    """For each old node."""
    old_first: Ints
    first: Ints


class _Nodes(NamedTuple):
    mover: Ints
    keys: Ints
    checkpoint: Flags


def in_solving_order(graph: Graph, ranks: Ints | None = None) -> tuple[Graph, Ints]:
    """Return what the roots can reach, renumbered and with its cycles found, and the old numbers.

    If nothing else holds the graph, each of its arrays is freed as soon as it has been copied.
    Any `ranks` give a good order for the nodes of a large component, and are all different.
    """
    order, new_number, cycles = ordered(graph, ranks)
    parts = max(1, min(thread_count(), len(order) // _PIECE))
    pieces = list(itertools.pairwise(len(order) * n // parts for n in range(parts + 1)))
    first, feedback = np.zeros(len(order) + 1, np.uint32), np.zeros(len(order), np.bool_)
    numbers = _Numbers(order, new_number, graph.links.first, first)

    def in_pieces(kernel: Kernel, *arrays: Any) -> None:
        kernel.run_all("Ordering states", None, [(numbers, *arrays, *piece) for piece in pieces])

    old = _Nodes(graph.links.mover, graph.keys, graph.checkpoint)
    new = _Nodes._make(np.empty(len(order), column.dtype) for column in old)
    in_pieces(_renumber_nodes, old, new)
    np.cumsum(first, out=first)
    old_target, old_kind = graph.links.target, graph.links.kind
    target, roots = np.empty(first[-1], np.uint32), new_number[graph.roots].astype(np.int64)
    links = Links(new.mover, first, target, old_kind)
    graph = replace(
        graph, links=links, keys=new.keys, checkpoint=new.checkpoint, roots=roots, cycles=cycles
    )
    del old
    in_pieces(_renumber_targets, old_target, target, feedback)
    del old_target
    kind = np.empty(len(target), old_kind.dtype)
    in_pieces(_move_kinds, old_kind, kind)
    return replace(graph, links=links._replace(kind=kind), feedback=np.flatnonzero(feedback)), order


def cut_at_checkpoints(graph: Graph) -> tuple[Graph, Ints]:
    """Return the graph with edges stopping at leaf copies of the checkpoints, and each node's
    place.
    """
    links, nodes = graph.links, len(graph)
    checkpoints = np.flatnonzero(graph.checkpoint)
    copies = len(checkpoints)
    redirect = np.arange(nodes, dtype=np.uint32)
    redirect[checkpoints] = nodes + np.arange(copies)
    cut = replace(
        graph,
        links=Links(
            np.pad(links.mover, (0, copies), constant_values=NOBODY),
            np.pad(links.first, (0, copies), mode="edge"),
            redirect[links.target],
            links.kind,
        ),
        keys=np.concatenate([graph.keys, graph.keys[checkpoints]]),
        checkpoint=np.arange(nodes + copies) >= nodes,
        roots=np.arange(nodes),
    )
    cut, _ = in_solving_order(cut)
    return cut, cut.roots


def ordered(graph: Graph, ranks: Ints | None = None) -> tuple[Ints, Ints, Ints]:
    """Return the nodes in order, a spare array with an entry for each old node, and the cycles."""
    nodes = len(graph)
    search = _Search(
        low=np.zeros(nodes, np.uint32),
        path=np.empty((nodes, 3), np.uint32),
        left=np.empty(nodes, np.uint32),
        order=np.empty(nodes, np.uint32),
        cycles=np.empty((nodes, 2), np.uint32),
    )
    nodes, found = _search.run("Ordering states", nodes, graph.links, graph.roots, search)
    order, cycles = search.order[:nodes], search.cycles[:found].astype(np.int64)
    for start, stop in cycles[np.diff(cycles)[:, 0] > _LARGE].tolist():
        members = order[start:stop]
        if ranks is None:
            _latest_first(graph, members, search)
        else:
            # One sort of plain numbers takes a fifth of the time of an `argsort`.
            members[:] = np.sort(ranks[members].astype(np.int64) << 32 | members) & _PLACED
    return order, search.low, cycles


def _latest_first(graph: Graph, members: Ints, search: _Search) -> None:
    """Order a component's checkpoints by how far the players have come, the furthest first.

    Play mostly goes forward, so one sweep then carries values all the way back from the end.
    """
    model = graph.model
    stops = members[graph.checkpoint[members]]
    if not has_standing(model) or len(stops) == 0:
        return
    pieces = (graph.states(stops[start : start + _PIECE]) for start in range(0, len(stops), _PIECE))
    order = [[model.codec.ranks(some), standings(model, some).sum(axis=0)] for some in pieces]
    stops = stops[np.lexsort(-np.hstack(order))]
    search.low[members] = _UNSEEN
    search.low[stops] = _PLACED
    _gather.run("Ordering states", None, graph.links, stops, search, members)


@Kernel
def _gather(links: Links, stops: Ints, search: _Search, members: Ints, pulse: Ints) -> None:
    """List each checkpoint after the unseen nodes that it leads to."""
    path, placed = search.path, 0
    for stop in stops:
        depth, child = -1, int(stop)
        while child >= 0 or depth >= 0:
            if child >= 0:
                depth += 1
                search.low[child] = _PLACED
                path[depth, _NODE], path[depth, _NEXT_EDGE] = child, links.first[child]
            child = _next_unseen(links, search, depth)
            if child < 0:
                members[placed] = path[depth, _NODE]
                placed += 1
                depth -= 1


@Kernel
def _search(links: Links, roots: Ints, search: _Search, pulse: Ints) -> tuple[int, int]:
    low, path = search.low, search.path
    seen = left = placed = cycles = 0
    for root in roots:
        depth = -1
        child = root if low[root] == _UNSEEN else -1
        while (child >= 0 or depth >= 0) and not pulse[STOP]:
            if child >= 0:
                depth += 1
                seen += 1
                low[child] = path[depth, _RANK] = seen
                path[depth, _NODE] = child
                path[depth, _NEXT_EDGE] = links.first[child]
            child = _next_unseen(links, search, depth)
            if child >= 0:
                continue
            node, rank = path[depth, _NODE], path[depth, _RANK]
            depth -= 1
            search.left[left] = node
            left += 1
            if low[node] == rank:
                size = _place_component(search, left, placed, rank)
                if size > 1 or _loops(links, node):
                    search.cycles[cycles, 0], search.cycles[cycles, 1] = placed, placed + size
                    cycles += 1
                left -= size
                placed = pulse[DONE] = placed + size
    return placed, cycles


@helper
def _next_unseen(links: Links, search: _Search, depth: int) -> int:
    """Go on along the edges of the node at `depth` to a child not yet seen; -1 if none is left."""
    node = search.path[depth, _NODE]
    for edge in range(search.path[depth, _NEXT_EDGE], links.first[node + 1]):
        child = links.target[edge]
        if search.low[child] == _UNSEEN:
            # The search comes back to this same edge, and then takes up what the child reached.
            search.path[depth, _NEXT_EDGE] = edge
            return int(child)
        search.low[node] = min(search.low[node], search.low[child])
    return -1


@helper
def _place_component(search: _Search, left: int, placed: int, rank: int) -> int:
    size = 1
    while size < left and search.low[search.left[left - size - 1]] >= rank:
        size += 1
    for member in range(size):
        node = search.order[placed + member] = search.left[left - size + member]
        search.low[node] = _PLACED
    return size


@helper
def _loops(links: Links, node: int) -> bool:
    loops = False
    for edge in range(links.first[node], links.first[node + 1]):
        loops |= links.target[edge] == node
    return loops


@Kernel
def _renumber_nodes(
    numbers: _Numbers, old: _Nodes, new: _Nodes, start: int, stop: int, pulse: Ints
) -> None:
    """Leaves each node's number of edges in the place after it in `first`."""
    for node in range(start, stop):
        was = numbers.order[node]
        numbers.new[was] = node
        new.mover[node], new.keys[node] = old.mover[was], old.keys[was]
        new.checkpoint[node] = old.checkpoint[was]
        edges = numbers.old_first[was + 1] - numbers.old_first[was]
        numbers.first[node + 1] = edges


@Kernel
def _renumber_targets(
    numbers: _Numbers, old: Ints, new: Ints, feedback: Flags, start: int, stop: int, pulse: Ints
) -> None:
    for node in range(start, stop):
        offset = np.int64(numbers.old_first[numbers.order[node]]) - numbers.first[node]
        for edge in range(numbers.first[node], numbers.first[node + 1]):
            target = new[edge] = numbers.new[old[edge + offset]]
            if target >= node:
                feedback[target] = True


@Kernel
def _move_kinds(
    numbers: _Numbers, old: Ints, new: Ints, start: int, stop: int, pulse: Ints
) -> None:
    for node in range(start, stop):
        offset = np.int64(numbers.old_first[numbers.order[node]]) - numbers.first[node]
        for edge in range(numbers.first[node], numbers.first[node + 1]):
            new[edge] = old[edge + offset]
