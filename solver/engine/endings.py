"""Where a game ends, what it pays there, and whether it has to end at all."""

from collections.abc import Callable

import numpy as np

from solver.arrays import Flags, Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE, NOBODY
from solver.engine.graph import FREE, Graph, Kinds, Links
from solver.engine.keys import codec_for, unpack
from solver.errors import GameFault
from solver.progress import STOP


def payoffs(graph: Graph, nodes: Ints) -> Floats:
    """What each seat gets at `nodes`, where the game is over."""
    model = graph.model
    paid = np.zeros((len(nodes), model.seats))
    state = np.zeros(model.game.fields.width, np.int32)
    keys = graph.keys[nodes]
    _pay.run("Solving", None, model.payoff, model.rules, codec_for(model), keys, state, paid)
    if not np.isfinite(paid).all():
        raise GameFault(f"{model.game.name} has a payoff that is not a finite number")
    return paid


@Kernel
def _pay(
    payoff: Callable[[Ints, Ints, int], float],
    rules: Ints,
    codec: Ints,
    keys: Ints,
    state: Ints,
    paid: Floats,
    pulse: Ints,
) -> None:
    for row in range(len(keys)):
        unpack(codec, keys[row], state)
        for seat in range(paid.shape[1]):
            paid[row, seat] = payoff(rules, state, seat)


def can_end(graph: Graph, choice: Ints) -> Flags:
    """The nodes from which play may reach a leaf, whatever is chosen where `choice` is FREE."""
    return leading_to(graph, choice, (graph.links.mover == NOBODY)[:, None])[:, 0]


def must_end(graph: Graph) -> bool:
    """Whether play ends with probability 1, even if all players try to keep it going."""
    return len(graph.cycles) == 0 or bool(can_end(graph, graph.free_choice()).all())


def leading_to(graph: Graph, choice: Ints, goals: Flags) -> Flags:
    """The nodes from which play has some chance of reaching one of the `goals`.

    With one column in `goals`, everyone follows `choice`. With a column for each seat, only that
    seat does, and the chance must be there whatever the others do.
    """
    marked = np.array(goals, order="C")
    _spread.run("Solving", None, graph.links, graph.kinds, graph.cycles, choice, marked)
    return marked


@Kernel
def _spread(
    links: Links, kinds: Kinds, cycles: Ints, choice: Ints, marked: Flags, pulse: Ints
) -> None:
    done = 0
    for run in range(2 * len(cycles) + 1):
        # Runs of nodes without cycles and with them take turns.
        stop = cycles[run // 2, run % 2] if run < 2 * len(cycles) else len(marked)
        again = True
        while again and not pulse[STOP]:
            news = waiting = False
            for node in range(done, stop):
                for lane in range(marked.shape[1]):
                    if not marked[node, lane]:
                        marked[node, lane] = _leads(links, kinds, choice, marked, node, lane)
                        news |= marked[node, lane]
                        waiting |= not marked[node, lane]
            again = news and waiting
        done = stop


@helper
def _leads(links: Links, kinds: Kinds, choice: Ints, marked: Flags, node: int, lane: int) -> bool:
    by_seat = marked.shape[1] > 1
    mover, begin, end = links.mover[node], int(links.first[node]), int(links.first[node + 1])
    if mover >= 0 and choice[node] != FREE and (lane == mover or not by_seat):
        begin += choice[node]
        end = begin + 1
    hits = 0
    for edge in range(begin, end):
        hits += marked[links.target[edge], kinds.seat[links.kind[edge], lane] if by_seat else 0]
    return hits > 0 if mover == CHANCE else hits == end - begin
