"""What the engine relies on in a game, beyond what the enumerator checks as it goes."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.graph.playout import one_move_on
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.survey import HOW_TO_END
from oddsmith.solver.engine.model.symmetry import check_symmetry
from oddsmith.solver.engine.model.trails import move_in_words
from oddsmith.solver.language.rules.moves import (
    AT_RANDOM,
    CHANCE,
    NOBODY,
)
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.streams import streams_for
from oddsmith.solver.runtime.progress import report

_WALKS, _LONGEST_WALK, _PIECE = 200, 2000, 20_000


def check_graph(graph: Graph, most_states: float) -> None:
    """Try the rules at up to so many states of the graph, and at those of random games."""
    # States that are merged for their values alone need not have the same moves.
    model = graph.model.merged_from or graph.model
    check_payoffs(model, np.ascontiguousarray(graph.states(graph.leaves).T))
    nodes = np.arange(0, len(graph), 1 + int(len(graph) // most_states))
    for start in range(0, len(nodes) if model.has_symmetry else 0, _PIECE):
        report("Checking the rules", start, len(nodes))
        check_symmetry(model, np.ascontiguousarray(graph.states(nodes[start : start + _PIECE]).T))
    walks = random_games(model, _WALKS) if model.has_symmetry else iter(())
    while moves := [*itertools.islice(walks, _PIECE // _WALKS)]:
        check_symmetry(model, np.vstack(moves))


def warn_of_one_decider(graph: Graph) -> None:
    """Say so if a game for several never passes the turn on."""
    model = graph.model
    if model.seats > 1 and graph.links.mover.max() == 0 and not graph.kinds.seat[:, 0].any():
        logging.getLogger("oddsmith").warning(
            "Only seat 1 ever decides in %s. If it should pass the turn on, return nothing from "
            "turn.",
            model.game.name,
        )


def check_payoffs(model: Model, ends: Ints) -> None:
    """Check that shares of a win lie from 0 to 1, and add up to at most 1."""
    ends = ends[~model.is_cut(ends)]
    paid = model.payoffs(ends)
    total = paid.sum(axis=1)
    if model.goal.is_share:
        for row in np.flatnonzero((paid.min(axis=1, initial=0) < 0) | (total > 1 + 1e-9))[:1]:
            raise model.fault(
                ends[row],
                f"the payoffs are {paid[row].tolist()}, but shares of a win lie from 0 to 1 and "
                "add up to at most 1; for players who win together, give a class of Rules its "
                "teams, and to play for a score, give goal=Goal('points')",
            )


def random_games(model: Model, games: int) -> Iterator[Ints]:
    """Play random games, and yield their states a move at a time.

    Real states can hold what the canonical form has dropped.
    """
    states = np.tile(model.opening(), (games, 1))
    for number in range(_LONGEST_WALK):
        yield states
        if len(states := states[model.expand(states, room=0).movers != NOBODY]) == 0:
            return
        streams = streams_for(0, number * games + np.arange(len(states)))
        states = one_move_on(model, states, np.full(len(states), AT_RANDOM), streams)


def check_endings(graph: Graph) -> None:
    """Check that there is always a way to an end, though players may be able to stall."""
    if graph.must_end:
        return
    anyhow = graph.links._replace(
        mover=np.where(graph.links.mover == NOBODY, NOBODY, CHANCE).astype(np.int8)
    )
    stuck = ~replace(graph, links=anyhow).can_end(graph.free_choice())
    # The first in solving order is in a cycle that nothing leaves.
    for node in np.flatnonzero(stuck)[:1]:
        state = graph.states(np.array([node]))[:, 0].copy()
        mover, moves = graph.model.moves(state)
        move = move_in_words(graph.model, state, moves[0].label)
        is_forced = mover == CHANCE and len(moves) == 1
        cause = "the game cannot end from here" + ("" if is_forced else f", by {move} or any other")
        raise graph.model.fault(state, f"{cause}; {HOW_TO_END}")
