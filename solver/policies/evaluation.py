"""The exact value of fixed strategies, and the best response to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.description.presentation.traits import FIRST, LAST
from oddsmith.solver.exact.bounds import Bounds
from oddsmith.solver.exact.optimal import (
    Interests,
    interests_in,
    optimal_policy,
    proven,
    tail_doubt,
)
from oddsmith.solver.exact.proof import expect, nothing_counted, prove
from oddsmith.solver.exact.tails import doubt_at_leaves
from oddsmith.solver.graph.links import FREE, Links
from oddsmith.solver.graph.storage import AnyGraph, Graph
from oddsmith.solver.jit.compiling import Kernel
from oddsmith.solver.policies.induced import (
    InducedGraph,
    copies_of,
    in_real_seats,
    induce,
    without_traps,
)
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Result:
    values: Floats
    """For each seat, from the graph's root."""
    accuracy: Accuracy
    endless: float = 0.0
    """If every strategy is fixed: the chance that the game never ends."""


def places_of(graph: AnyGraph, nodes: Ints, labels: Ints) -> Ints:
    """The place of each node's option that has the label; FREE if it has none."""
    places = np.full(len(nodes), FREE, np.int16)
    prefer(graph, graph.linked(nodes), labels, places)
    return places


def prefer(graph: AnyGraph, linked: Ints, labels: Ints | int, places: Ints) -> None:
    """Where `places` are FREE, put that of the option with the label, or the FIRST or LAST."""
    wanted = np.array(labels, np.int64, ndmin=1)
    _prefer.call(
        graph.links, graph.kinds.label, linked.astype(np.int64, copy=False), wanted, places
    )


@Kernel
def _prefer(links: Links, label: Ints, nodes: Ints, labels: Ints, places: Ints) -> None:
    for row, node in enumerate(nodes):
        begin, end = np.int64(links.first[node]), np.int64(links.first[node + 1])
        if places[row] == FREE:
            wanted = labels[row if len(labels) > 1 else 0]
            place = 0 if wanted == FIRST else end - begin - 1 if wanted == LAST else FREE
            for edge in range(begin, end):
                place = edge - begin if label[links.kind[np.uint64(edge)]] == wanted else place
            places[row] = place


def paid_at(induced: InducedGraph, nodes: Ints) -> Floats:
    """What each real seat gets at nodes where the game is over."""
    return in_real_seats(induced.graph.payoffs(nodes), induced.first_seat[nodes])


def evaluate(graph: Graph, profile: Sequence[Ints]) -> Result:
    """The value of one strategy per seat. A seat whose strategy is FREE plays its best response."""
    return results(induce(graph, profile, brief=True))[0]


def rotations(
    graph: Graph, profile: Sequence[Ints], banned: Flags | None = None, brief: bool = True
) -> Iterator[tuple[InducedGraph, int]]:
    """The profile as each player moves 0, 1, ... seats on, a root for each; and how far."""
    seats = graph.model.seats
    if copies_of(graph) > 1:
        # The game looks the same from every seat, so it is enough to change who starts.
        roots = graph.roots * seats + -np.arange(seats) % seats
        yield induce(graph, profile, roots, banned, brief), 0
        return
    for turn in range(seats):
        moved = [profile[(place - turn) % seats] for place in range(seats)]
        bans = None if banned is None else np.roll(banned, turn, 0)
        yield induce(graph, moved, None, bans, brief), turn


def evaluate_rotated(
    graph: Graph, profile: Sequence[Ints], banned: Flags | None = None
) -> list[Result]:
    """The results as each player moves 0, 1, ... seats on. Values stay in the profile's order."""
    return [
        one for induced, turn in rotations(graph, profile, banned) for one in results(induced, turn)
    ]


def results(induced: InducedGraph, turn: int = 0) -> list[Result]:
    """One for each root, with the values counted from the seat `turn`."""
    graph = induced.graph
    paid = paid_at(induced, graph.leaves)
    leaves, free, unsure = Bounds(paid, paid), graph.free_choice(), doubt_at_leaves(graph)
    if len(graph.decisions):
        choice = None
        if (interests := interests_in(graph.model, paid)) == Interests.MIXED:
            policy = optimal_policy(graph, leaves, free, interests)
            bounds, choice = policy.bounds, policy.choice
        else:
            bounds = prove(graph, leaves, free, interests == Interests.SHARED)
        doubt = (
            tail_doubt(graph, leaves, unsure, interests, choice)[graph.roots].max()
            if unsure.any()
            else 0
        )
        return [
            Result(np.roll(values, -turn), proven(graph, bounds, doubt))
            for values in bounds[graph.roots].plainly
        ]
    ending, trapped = without_traps(graph)
    ends = np.zeros((len(trapped), graph.model.seats))
    ends[~trapped] = paid
    bounds = expect(ending, Bounds(ends, ends), None)
    accuracy, endless = (
        proven(graph, bounds, chance_of_cut(graph) * unsure.max(initial=0)),
        np.zeros(len(graph.roots)),
    )
    if trapped.any():
        ends = trapped[:, None].astype(float)
        stuck = expect(ending, Bounds(ends, ends), nothing_counted(graph))
        accuracy = weakest([accuracy, proven(graph, stuck)])
        endless = stuck[graph.roots].middle[:, 0]
    rows = zip(bounds[graph.roots].plainly, endless.tolist(), strict=True)
    return [Result(np.roll(values, -turn), accuracy, chance) for values, chance in rows]


def chance_of_cut(chain: Graph) -> float:
    """That play from any root gets to where a tail is cut off."""
    if len(chain.cut) == 0:
        return 0.0
    ending = without_traps(chain)[0]
    ends = np.isin(ending.leaves, chain.cut)[:, None].astype(float)
    return float(
        expect(ending, Bounds(ends, ends), nothing_counted(chain)).upper[chain.roots].max()
    )


def best_response(graph: Graph, profile: Sequence[Ints], player: int) -> Ints:
    """The choices that do best for one seat wherever its strategy is FREE."""
    induced = induce(graph, profile)
    paid = paid_at(induced, induced.graph.leaves)
    interests = interests_in(graph.model, paid)
    policy = optimal_policy(
        induced.graph, Bounds(paid, paid), induced.graph.free_choice(), interests
    )
    choice, own = (
        np.where(profile[player] == FREE, np.int16(0), profile[player]),
        induced.graph.decisions,
    )
    choice[induced.origin[own]] = policy.choice[own]
    return choice
