"""The graph of one profile: real seats, and only the moves that their strategies make.

The canonical form renames seats, which holds only while they all play alike. Here a node is a node
of the game's graph together with the real seat that its seat 0 stands for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.bounds import rewards_of
from oddsmith.solver.engine.graph.components import in_solving_order
from oddsmith.solver.engine.graph.links import FREE, Kinds, Links
from oddsmith.solver.engine.graph.memory import require_room
from oddsmith.solver.engine.graph.mixtures import MIXED, MIXTURES
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import AT_RANDOM, CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.numbering import Numbering
from oddsmith.solver.runtime.progress import DONE, STOP

_LONGEST_SKIP, _AT_ONCE = 32, 2**18


@dataclass(frozen=True)
class InducedGraph:
    """This is the graph of one profile, with the node of the game's graph behind each of
    its own.
    """

    graph: Graph
    origin: Ints
    """Each node's number in the game's graph."""
    first_seat: Ints


class _Orders(NamedTuple):
    profile: Ints
    banned: Flags
    """`banned[seat, label]`."""
    copies: int
    brief: bool
    mixtures: Floats


class _Growth(NamedTuple):
    links: Links
    number: Ints
    """One more than the new number of `node * copies + first_seat`, or 0."""
    source: Ints
    entry: Ints
    """For an edge that a mixture takes: one more than its entry in their table."""


def copies_of(graph: Graph) -> int:
    """Return how many real seats a node's seat 0 can stand for."""
    return graph.model.seats if graph.root_seat or graph.kinds.seat[:, 0].any() else 1


def induce(
    graph: Graph,
    profile: Sequence[Ints],
    roots: Ints | None = None,
    banned: Flags | None = None,
    brief: bool = False,
    is_seated: bool = True,
) -> InducedGraph:
    """Make the graph of what play can reach.

    A seat keeps its options where its strategy is FREE, less any `banned`.

    `roots` are distinct, and numbered `node * copies + first_seat`; by default the graph's own.
    A `brief` graph skips the choices that are fixed, with their events, unless results add up.
    If all play alike, the graph need not be `seated`: it then keeps the canonical form's seats.
    """
    model, copies, kinds = graph.model, copies_of(graph) if is_seated else 1, graph.kinds
    unchanged = np.tile(np.arange(model.seats, dtype=np.uint8), (len(kinds.chance), 1))
    turning, kinds = (kinds, kinds._replace(seat=unchanged))[:: 1 if is_seated else -1]
    roots = graph.roots * copies + graph.root_seat % copies if roots is None else roots
    banned = np.zeros((model.seats, len(model.actions)), np.bool_) if banned is None else banned
    room, edges = len(graph) * copies, len(graph.links.target) * copies
    require_room(model, room, edges)
    sizes = room, room + 1, edges, edges
    # Pages that stay untouched take no memory.
    blank = Links._make(np.zeros(n, old.dtype) for n, old in zip(sizes, graph.links, strict=True))
    growth = _Growth(blank, *(np.zeros(size, np.uint32) for size in (room, room, edges)))
    growth.source[: len(roots)], growth.number[roots] = roots, 1 + np.arange(len(roots))
    choices, brief = np.array(profile), brief and not rewards_of(graph).any()
    orders = _Orders(choices, banned, copies, brief, MIXTURES.chances)
    nodes = _grow.run("Seating the players", None, graph.links, turning, orders, len(roots), growth)

    # Each kind of edge comes again, for an option that is drawn at random.
    both = kinds, kinds._replace(chance=1 / kinds.options)
    kinds = Kinds._make(np.concatenate(pair) for pair in zip(*both, strict=True))
    edges, source = blank.first[nodes], growth.source[:nodes]
    kind = blank.kind[:edges]
    if choices.min(initial=0) <= MIXED:
        kinds, kind = _with_mixtures(kinds, kind, growth.entry[:edges])
    unordered = replace(
        graph,
        links=Links(blank.mover[:nodes], blank.first[: nodes + 1], blank.target[:edges], kind),
        kinds=kinds,
        keys=graph.keys[source // copies],
        checkpoint=graph.checkpoint[source // copies],
        roots=np.arange(len(roots)),
        root_seat=0,
    )
    del growth
    # Strategies hardly break up a game's main cycle, so a search for its parts would not pay.
    keeps_cycles = graph.main_cycle is not None and graph.must_end and 4 * nodes > len(graph)
    runs = graph.cycles * copies if keeps_cycles else None
    ordered, old = in_solving_order(unordered, source, runs)
    origin, first_seat = np.divmod(source[old], copies)
    return InducedGraph(ordered, origin, first_seat.astype(np.uint8))


def _with_mixtures(kinds: Kinds, kind: Ints, entry: Ints) -> tuple[Kinds, Ints]:
    """Make a new kind of edge for each chance with which an option is taken."""
    edges, pairs = np.flatnonzero(entry), Numbering(2)
    numbers = [
        len(kinds.chance) + pairs.of(np.column_stack([kind[some], entry[some] - 1]))
        for some in np.array_split(edges, 1 + len(edges) // _AT_ONCE)
    ]
    old, entries = pairs.rows.T
    new = Kinds._make(column[old] for column in kinds)._replace(chance=MIXTURES.chances[entries])
    kinds = Kinds._make(np.concatenate(pair) for pair in zip(kinds, new, strict=True))
    kind = kind.astype(np.promote_types(kind.dtype, np.min_scalar_type(len(kinds.chance))))
    kind[edges] = np.concatenate(numbers)
    return kinds, kind


def without_traps(graph: Graph) -> tuple[Graph, Flags]:
    """Make leaves of the nodes from which play can never end. Also says which leaves those are."""
    if graph.must_end:
        return graph, np.zeros(len(graph.leaves), np.bool_)
    trapped = ~graph.can_end(graph.free_choice())
    mover = np.where(trapped, np.int8(NOBODY), graph.links.mover)
    feedback = graph.feedback[~trapped[graph.feedback]]
    cut = replace(graph, links=graph.links._replace(mover=mover), feedback=feedback)
    return cut, trapped[cut.leaves]


@Kernel
def _grow(
    links: Links, kinds: Kinds, orders: _Orders, found: int, growth: _Growth, pulse: Ints
) -> int:
    seats, grown = len(orders.profile), growth.links
    done = edges = 0
    while done < found and not pulse[STOP]:
        node, first_seat = divmod(int(np.int64(growth.source[done])), orders.copies)
        mover = int(links.mover[node])
        begin, end = int(np.int64(links.first[node])), int(np.int64(links.first[node + 1]))
        choice = 0
        if mover >= 0:
            mover = _wrapped(mover + first_seat, seats)
            choice = orders.profile[mover, node] if end - begin > 1 else 0
            if choice >= 0:
                begin, end = begin + choice, begin + choice + 1
            elif choice == FREE and _all_banned(links, kinds, orders.banned[mover], begin, end):
                choice = AT_RANDOM
        grown.mover[done] = CHANCE if choice <= AT_RANDOM else mover
        for edge in range(begin, end):
            kind = links.kind[edge]
            if choice == FREE and orders.banned[mover, kinds.label[kind]]:
                continue
            if choice <= MIXED:
                if orders.mixtures[MIXED - choice + edge - begin] == 0:
                    continue
                growth.entry[edges] = 1 + MIXED - choice + edge - begin
            target = _target(links, kinds, orders, edge, first_seat)
            if growth.number[target] == 0:
                growth.source[found] = target
                found += 1
                growth.number[target] = found
            grown.target[edges] = growth.number[target] - 1
            grown.kind[edges] = kind + len(kinds.chance) * (choice == AT_RANDOM)
            edges += 1
        done += 1
        grown.first[done], pulse[DONE] = edges, done
    return found


@helper
def _wrapped(seat: int, seats: int) -> int:
    return seat - seats if seat >= seats else seat


@helper
def _target(links: Links, kinds: Kinds, orders: _Orders, edge: int, first_seat: int) -> int:
    seats, node = len(orders.profile), 0
    for _ in range(_LONGEST_SKIP if orders.brief else 1):
        first_seat = _wrapped(first_seat + seats - int(kinds.seat[links.kind[edge], 0]), seats)
        node = int(np.int64(links.target[edge]))
        if not orders.brief or links.mover[node] < 0:
            break
        choice = orders.profile[_wrapped(links.mover[node] + first_seat, seats), node]
        if choice < 0:
            break
        edge = int(np.int64(links.first[node])) + choice
    return node * orders.copies + first_seat


@helper
def _all_banned(links: Links, kinds: Kinds, banned: Flags, begin: int, end: int) -> bool:
    allowed = 0
    for edge in range(begin, end):
        allowed += not banned[kinds.label[links.kind[edge]]]
    return allowed == 0
