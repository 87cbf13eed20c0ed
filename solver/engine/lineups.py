"""The exact value of fixed strategies, and the best response to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from solver.accuracy import Accuracy
from solver.arrays import Floats, Ints
from solver.compiling import Kernel
from solver.description.moves import CHANCE
from solver.engine.bounds import Bounds
from solver.engine.graph import Graph
from solver.engine.keys import codec_for, unpack
from solver.engine.links import FREE, Kinds, Links
from solver.engine.payoffs import payoffs
from solver.engine.play import best_play
from solver.engine.solve import proven
from solver.errors import GameFault
from solver.progress import STOP

AT_RANDOM = -2
"""In a strategy: pick any option, each as likely as the next."""


@dataclass(frozen=True)
class Result:
    values: Floats
    """For each seat, from the graph's root."""
    accuracy: Accuracy


def named_strategy(graph: Graph, name: str) -> Ints:
    """A choice at every node: `random`, or one of the strategies that the game declares."""
    if name == "random":
        return np.full(len(graph), AT_RANDOM, np.int16)
    model, nodes = graph.model, graph.decisions
    labels = np.empty(len(nodes), np.int64)
    state = np.zeros(model.game.fields.width, np.int32)
    codec, keys = codec_for(model), graph.keys[nodes]
    _ask.run("Solving", None, model.strategy(name), model.rules, codec, keys, state, labels)
    choice = np.zeros(len(graph), np.int16)
    choice[nodes] = places = places_of(graph, nodes, labels)
    if (places == FREE).any():
        raise GameFault(f"the strategy {name} picks an action that is not open to it")
    return choice


@Kernel
def _ask(
    strategy: Callable[[Ints, Ints], int],
    rules: Ints,
    codec: Ints,
    keys: Ints,
    state: Ints,
    labels: Ints,
    pulse: Ints,
) -> None:
    for row in range(len(keys)):
        if pulse[STOP]:
            return
        unpack(codec, keys[row], state)
        labels[row] = strategy(rules, state)


def places_of(graph: Graph, nodes: Ints, labels: Ints) -> Ints:
    """The place of each node's option that has the label; FREE if it has none."""
    edges, owner = graph.edges_of(nodes)
    match = graph.kinds.label[graph.links.kind[edges]] == labels[owner]
    places = np.full(len(nodes), FREE, np.int16)
    places[owner[match]] = edges[match] - graph.links.first[nodes[owner[match]]]
    return places


def evaluate(graph: Graph, lineup: Sequence[Ints]) -> Result:
    """The value of one strategy per seat. A seat whose strategy is FREE plays its best response."""
    seats = graph.model.seats
    seated, node, first_seat = _with_real_seats(graph)
    mover = seated.links.mover
    fixed = seated.free_choice()
    for seat, strategy in enumerate(lineup):
        fixed[mover == seat] = strategy[node[mover == seat]]
    seated = _left_to_chance(seated, np.flatnonzero(fixed == AT_RANDOM))
    fixed[fixed == AT_RANDOM] = FREE
    as_seen = (np.arange(seats) - first_seat[seated.leaves, None]) % seats
    paid = np.take_along_axis(payoffs(seated, seated.leaves), as_seen, axis=1)
    bounds = best_play(seated, Bounds(paid, paid), fixed).bounds
    return Result(bounds[seated.roots].middle[0], proven(seated, bounds))


def _with_real_seats(graph: Graph) -> tuple[Graph, Ints, Ints]:
    """Undo the renaming of seats, which holds only while they all play alike.

    Each node gets a copy for each real seat that its seat 0 may be. Returns the new graph, and
    for each of its nodes the old node and that real seat.
    """
    links, kinds, seats = graph.links, graph.kinds, graph.model.seats
    turn = (seats - kinds.seat[:, 0].astype(np.int64)) % seats
    if not turn.any():
        return graph, np.arange(len(graph)), np.zeros(len(graph), np.int64)
    node, first_seat = np.divmod(np.arange(len(graph) * seats), seats)
    edges, owner = graph.edges_of(node)
    mover, kind = links.mover[node], links.kind[edges]
    seated = Links(
        np.where(mover >= 0, (mover + first_seat) % seats, mover).astype(np.int8),
        np.searchsorted(owner, np.arange(len(node) + 1)).astype(np.uint32),
        (links.target[edges] * seats + (first_seat[owner] + turn[kind]) % seats).astype(np.uint32),
        kind,
    )
    unchanged = np.tile(np.arange(seats, dtype=np.uint8), (len(turn), 1))
    return (
        Graph(
            graph.model,
            seated,
            kinds._replace(seat=unchanged),
            graph.keys[node],
            graph.checkpoint[node],
            graph.roots * seats,
            graph.cycles * seats,
            (graph.feedback[:, None] * seats + np.arange(seats)).ravel(),
        ),
        node,
        first_seat,
    )


def _left_to_chance(graph: Graph, nodes: Ints) -> Graph:
    """Turn the decisions at `nodes` into fair draws among their options."""
    kinds = graph.kinds
    drawn = kinds._replace(chance=1 / kinds.options)
    mover, kind = graph.links.mover.copy(), graph.links.kind.copy()
    mover[nodes] = CHANCE
    kind[graph.edges_of(nodes)[0]] += len(kinds.chance)
    return replace(
        graph,
        links=graph.links._replace(mover=mover, kind=kind),
        kinds=Kinds._make(np.concatenate(both) for both in zip(kinds, drawn, strict=True)),
    )
