"""The exact value of fixed strategies, and the best response to them."""

from collections.abc import Iterator, Sequence

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.optimal import (
    Interests,
    interests_in,
    optimal_policy,
    proven,
    tail_doubt,
)
from oddsmith.solver.engine.exact.proof import expect, nothing_counted
from oddsmith.solver.engine.exact.stalling import prove
from oddsmith.solver.engine.exact.tails import doubt_at_leaves
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.play.graphs.origin import Result, in_real_seats
from oddsmith.solver.play.listed.induced import InducedGraph, copies_of, induce, without_traps
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints


def paid_at(induced: InducedGraph, nodes: Ints) -> Floats:
    """Return what each real seat gets at nodes where the game is over."""
    return in_real_seats(induced.graph.payoffs(nodes), induced.first_seat[nodes])


def evaluate(graph: Graph, profile: Sequence[Ints]) -> Result:
    """Return the value of one strategy per seat.

    A seat whose strategy is FREE plays its best response.
    """
    return results(induce(graph, profile, brief=True))[0]


def rotations(
    graph: Graph, profile: Sequence[Ints], banned: Flags | None = None, brief: bool = True
) -> Iterator[tuple[InducedGraph, int]]:
    """Yield the profile's graph as each player moves 0, 1, ... seats on, with a root for each, and
    how far they moved.
    """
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


def results(induced: InducedGraph, turn: int = 0) -> list[Result]:
    """Return a result for each root, with the values counted from the seat `turn`."""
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
    """Return the choices that do best for one seat wherever its strategy is FREE."""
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
