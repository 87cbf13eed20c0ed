"""The exact value of fixed strategies, and the best response to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from solver.accuracy import Accuracy
from solver.arrays import Floats, Ints
from solver.compiling import Kernel
from solver.description.moves import CHANCE
from solver.engine.bounds import Bounds, prove
from solver.engine.components import in_solving_order
from solver.engine.graph import Graph
from solver.engine.keys import codec_for, unpack
from solver.engine.links import FREE, Kinds, Links
from solver.engine.payoffs import payoffs
from solver.engine.play import best_play, opposed, proven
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
    return evaluate_rotated(graph, lineup, 1)[0]


def evaluate_rotated(graph: Graph, lineup: Sequence[Ints], turns: int) -> list[Result]:
    """The results as each strategy moves 0, 1, ... seats on, for the first so many `turns`."""
    seats = graph.model.seats
    if graph.kinds.seat[:, 0].any():
        # The game looks the same from every seat, so one graph holds all rotations.
        found = _evaluate(_with_real_seats(graph), lineup, -np.arange(turns) % seats)
        return [replace(one, values=np.roll(one.values, turn)) for turn, one in enumerate(found)]
    moved = ([lineup[(seat - turn) % seats] for seat in range(seats)] for turn in range(turns))
    return [_evaluate(graph, one, np.zeros(1, np.int64))[0] for one in moved]


def _evaluate(seated: Graph, lineup: Sequence[Ints], first_seats: Ints) -> list[Result]:
    seats, copies = seated.model.seats, len(seated) // len(lineup[0])
    fixed = seated.free_choice()
    for seat, strategy in enumerate(lineup):
        np.copyto(fixed, np.repeat(strategy, copies), where=seated.links.mover == seat)
    if (at_random := fixed == AT_RANDOM).any():
        seated = _left_to_chance(seated, np.flatnonzero(at_random))
        fixed[at_random] = FREE

    ends = seated.leaves
    as_seen = (np.arange(seats) - ends[:, None] % copies) % seats
    paid = np.take_along_axis(payoffs(seated, ends), as_seen, axis=1)
    # Numbering the nodes in their keys shows afterwards which of the ends are still reached.
    numbered = replace(seated, roots=seated.roots + first_seats, keys=np.arange(len(seated)))
    reached = in_solving_order(numbered, fixed)
    paid = paid[np.searchsorted(ends, reached.keys[reached.leaves])]
    leaves, free = Bounds(paid, paid), reached.free_choice()
    if opposed(reached.model) or len(reached.decisions) == 0:
        bounds = prove(reached, leaves, free)
    else:
        bounds = best_play(reached, leaves, free).bounds
    return [Result(values, proven(reached, bounds)) for values in bounds[reached.roots].middle]


def _with_real_seats(graph: Graph) -> Graph:
    """Undo the renaming of seats, which holds only while they all play alike.

    Each node gets a copy for each real seat that its seat 0 may be, in that order.
    """
    links, kinds, seats = graph.links, graph.kinds, graph.model.seats
    turn = (seats - kinds.seat[:, 0].astype(np.int64)) % seats
    node, first_seat = np.divmod(np.arange(len(graph) * seats), seats)
    edges, owner = graph.edges_of(node)
    mover, kind = links.mover[node], links.kind[edges]
    seated = Links(
        np.where(mover >= 0, (mover + first_seat) % seats, mover).astype(np.int8),
        np.append(0, np.cumsum(np.diff(links.first)[node], dtype=np.int64)).astype(np.uint32),
        (links.target[edges] * seats + (first_seat[owner] + turn[kind]) % seats).astype(np.uint32),
        kind,
    )
    unchanged = np.tile(np.arange(seats, dtype=np.uint8), (len(turn), 1))
    return Graph(
        graph.model,
        seated,
        kinds._replace(seat=unchanged),
        graph.keys[node],
        graph.checkpoint[node],
        graph.roots * seats,
        graph.cycles * seats,
        (graph.feedback[:, None] * seats + np.arange(seats)).ravel(),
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
