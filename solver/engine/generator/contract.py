"""What the engine relies on in a game, beyond what the enumerator checks as it goes."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.graph.playout import one_move_on
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import written_fields
from oddsmith.solver.engine.model.survey import HOW_TO_END
from oddsmith.solver.engine.model.trails import move_in_words
from oddsmith.solver.language.rules.moves import (
    AT_RANDOM,
    CHANCE,
    EVENTS,
    FIRST_FIELD,
    LABEL,
    NOBODY,
    WEIGHT,
)
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.streams import streams_for
from oddsmith.solver.runtime.progress import report

_WALKS, _LONGEST_WALK, _PIECE = 200, 2000, 20_000
_MIXERS = np.random.default_rng(0).integers(2**62, size=1024) * 2 + 1


def check_graph(graph: Graph, most_states: float) -> None:
    """Try the rules at up to so many states of the graph, and at those of random games."""
    # States that are merged for their values alone need not have the same moves.
    model = graph.model.merged_from or graph.model
    check_payoffs(model, np.ascontiguousarray(graph.states(graph.leaves).T))
    nodes = np.arange(0, len(graph), 1 + int(len(graph) // most_states))
    for start in range(0, len(nodes) if model.has_symmetry else 0, _PIECE):
        report("Checking the rules", start, len(nodes))
        check_symmetry(model, np.ascontiguousarray(graph.states(nodes[start : start + _PIECE]).T))
    _check_endings(graph)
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


def check_symmetry(model: Model, states: Ints) -> None:
    """Check that each state and its canonical form have the same mover, moves and payoffs."""
    forms, first = model.canonical(states)
    movers, counts, *_ = model.expand(states, room=0)
    their_movers, their_counts, *_ = model.expand(forms, room=0)

    def refuse(wrong: Flags, cause: str) -> None:
        for row in np.flatnonzero(wrong)[:1]:
            form = (
                f'the symmetry is wrong, as this is taken for "{written_fields(model, forms[row])}"'
            )
            raise model.fault(states[row], f"{form}, where {cause}")

    refuse(
        movers != np.where(their_movers < 0, their_movers, (their_movers + first) % model.seats),
        "someone else moves",
    )
    over = movers == NOBODY
    seats = (np.arange(model.seats) - first[over, None]) % model.seats
    unlike = np.zeros(len(states), np.bool_)
    unlike[over] = ~np.isclose(
        model.payoffs(states[over]), np.take_along_axis(model.payoffs(forms[over]), seats, 1)
    ).all(axis=1)
    refuse(unlike, "the payoffs differ")
    refuse((movers >= 0) & (counts != their_counts), "there are other options")

    after, owner, ours = _outcomes(model, states, 0 * first)
    _, their_owner, theirs = _outcomes(model, forms, first)
    sums = np.zeros((2, len(states)), np.int64)
    np.add.at(sums[0], owner, ours)
    np.add.at(sums[1], their_owner, theirs)
    for row in np.flatnonzero((sums[0] != sums[1]) & ~over)[:1]:
        lost = ~np.isin(ours[owner == row], theirs[their_owner == row])
        move = move_in_words(model, states[row], after[owner == row][lost.argmax(), LABEL])
        refuse(np.arange(len(states)) == row, f"{move} has another result")


def _outcomes(model: Model, states: Ints, first: Ints) -> tuple[Ints, Ints, Ints]:
    """The moves, their states' rows, and a hash of where each leads times its chance or place."""
    movers, _, after, owner, _ = model.expand(states)
    forms, turns = model.canonical(after)
    facts = np.column_stack(
        [forms[:, FIRST_FIELD:], after[:, EVENTS], (turns + first[owner]) % model.seats]
    )
    mixed = facts @ _MIXERS[: facts.shape[1]]
    mixed = (mixed ^ (mixed >> 31)) * _MIXERS[-1]
    chance = after[:, WEIGHT] / np.bincount(owner, after[:, WEIGHT], len(states))[owner]
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    times = np.where(
        movers[owner] == CHANCE, np.rint(chance * 2**50).astype(np.int64), 2 * place + 1
    )
    return after, owner, mixed * times


def _check_endings(graph: Graph) -> None:
    """Players may be able to stall, but there must always be a way to an end."""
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
