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
    """This has the new node of each *source*, which is `node * copies + first_seat`."""
    source: Ints
    """This has the source of each new node, in ascending order."""
    entry: Ints
    """For an edge that a mixture takes: one more than its entry in their table."""
    is_feedback: Flags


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
    Unless it `is_seated`, it keeps the canonical form's seats, which will do if all play alike.
    """
    model, copies, kinds = graph.model, copies_of(graph) if is_seated else 1, graph.kinds
    unchanged = np.tile(np.arange(model.seats, dtype=np.uint8), (len(kinds.chance), 1))
    # Seats are renamed either on the way through the game's graph, or by the new graph's edges.
    plain = kinds._replace(seat=unchanged)
    turning, kinds = (kinds, plain) if is_seated else (plain, kinds)
    roots = graph.roots * copies + graph.root_seat % copies if roots is None else roots
    banned = np.zeros((model.seats, len(model.actions)), np.bool_) if banned is None else banned
    room, edges = len(graph) * copies, len(graph.links.target) * copies
    require_room(model, room, edges)
    choices, brief = np.array(profile), brief and not rewards_of(graph).any()
    walk = graph.links, turning, _Orders(choices, banned, copies, brief, MIXTURES.chances)
    growth = _blank_growth(walk, roots, room)
    grown, source, nodes = growth.links, growth.source, len(growth.source)
    _grow.run("Seating the players", nodes, *walk, growth)

    # Each kind of edge comes again, for an option that is drawn at random.
    both = kinds, kinds._replace(chance=1 / kinds.options)
    kinds = Kinds._make(np.concatenate(pair) for pair in zip(*both, strict=True))
    if choices.min(initial=0) <= MIXED:
        kinds, kind = _with_mixtures(kinds, grown.kind, growth.entry)
        grown = grown._replace(kind=kind)
    cycles = np.searchsorted(source, graph.cycles * copies)
    induced = replace(
        graph,
        links=grown,
        kinds=kinds,
        keys=graph.keys[source // copies],
        checkpoint=graph.checkpoint[source // copies],
        roots=growth.number[roots].astype(np.int64),
        root_seat=0,
        cycles=cycles[cycles[:, 0] < cycles[:, 1]],
        feedback=np.flatnonzero(growth.is_feedback),
    )
    del growth, grown
    # Strategies hardly break up a game's main cycle, so a search for its parts would not pay.
    if graph.main_cycle is None or induced.main_cycle is None or not graph.must_end:
        induced, old = in_solving_order(induced, source)
        source = source[old]
    origin, first_seat = np.divmod(source, copies)
    return InducedGraph(induced, origin, first_seat.astype(np.uint8))


def _blank_growth(walk: tuple[Links, Kinds, _Orders], roots: Ints, room: int) -> _Growth:
    """Number the sources that play reaches, and make room for their edges."""
    # Pages that stay untouched take no memory.
    is_reached, (number, stack) = np.zeros(room, np.bool_), np.empty((2, room + 1), np.uint32)
    is_reached[roots] = True
    edges = _reach.run("Seating the players", None, *walk, is_reached, stack)
    source = np.flatnonzero(is_reached).astype(np.uint32)
    number[source] = np.arange(nodes := len(source))
    sizes = nodes, nodes + 1, edges, edges
    blank = Links._make(np.zeros(n, old.dtype) for n, old in zip(sizes, walk[0], strict=True))
    return _Growth(blank, number, source, np.zeros(edges, np.uint32), np.zeros(nodes, np.bool_))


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
def _reach(
    links: Links, kinds: Kinds, orders: _Orders, is_reached: Flags, stack: Ints, pulse: Ints
) -> int:
    """Mark all the sources that the marked ones lead to, and return how many edges they have.

    Most edges lead to earlier nodes, so it goes down through the game's own order.
    """
    edges = 0
    for top in range(len(is_reached) - 1, -1, -1):
        stack[0], waiting = top, int(is_reached[top])
        while waiting and not pulse[STOP]:
            waiting -= 1
            first_seat, mover, choice, begin, end = _at(links, kinds, orders, stack[waiting])
            for edge in range(begin, end):
                if _takes(kinds, orders, mover, choice, links.kind[edge], edge - begin):
                    target = _target(links, kinds, orders, edge, first_seat)
                    stack[waiting] = target
                    waiting += (target > top) & (not is_reached[target])
                    is_reached[target] = True
                    edges += 1
    return edges


@Kernel
def _grow(links: Links, kinds: Kinds, orders: _Orders, growth: _Growth, pulse: Ints) -> None:
    grown, edges = growth.links, 0
    for node, source in enumerate(growth.source):
        first_seat, mover, choice, begin, end = _at(links, kinds, orders, source)
        grown.mover[node] = CHANCE if choice <= AT_RANDOM else mover
        for edge in range(begin, end):
            if _takes(kinds, orders, mover, choice, links.kind[edge], edge - begin):
                if choice <= MIXED:
                    growth.entry[edges] = 1 + MIXED - choice + edge - begin
                target = growth.number[_target(links, kinds, orders, edge, first_seat)]
                growth.is_feedback[target] |= target >= node
                grown.target[edges] = target
                grown.kind[edges] = links.kind[edge] + len(kinds.chance) * (choice == AT_RANDOM)
                edges += 1
        grown.first[node + 1], pulse[DONE] = edges, node


@helper
def _at(links: Links, kinds: Kinds, orders: _Orders, source: int) -> tuple[int, int, int, int, int]:
    """Return a source's first seat, its real mover, their choice, and the range of its edges."""
    node, first_seat = divmod(int(np.int64(source)), orders.copies)
    mover, choice = int(links.mover[node]), 0
    begin, end = int(np.int64(links.first[node])), int(np.int64(links.first[node + 1]))
    if mover >= 0:
        mover = _wrapped(mover + first_seat, len(orders.profile))
        choice = orders.profile[mover, node] if end - begin > 1 else 0
        if choice >= 0:
            begin, end = begin + choice, begin + choice + 1
        elif choice == FREE and _all_banned(links, kinds, orders.banned[mover], begin, end):
            choice = AT_RANDOM
    return first_seat, mover, choice, begin, end


@helper
def _takes(kinds: Kinds, orders: _Orders, mover: int, choice: int, kind: int, place: int) -> bool:
    if choice == FREE:
        return not orders.banned[mover, kinds.label[kind]]
    return choice > MIXED or orders.mixtures[MIXED - choice + place] != 0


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
